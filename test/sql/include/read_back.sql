\set ECHO none
-- What "theField" holds after a round trip, or NULL if writing it is refused by its key.
CREATE FUNCTION read_back(subject text, key text, written text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    RETURN deserialize(serialize(subject, 1, jsonb_build_object(key, written::jsonb))) -> 'theField';
EXCEPTION WHEN check_violation THEN
    RETURN CASE WHEN outcome(format('SELECT serialize(%L, 1, %L)', subject,
        jsonb_build_object(key, written::jsonb)), key) <> '23514' THEN SQLERRM END;
END $$;
\set ECHO all
