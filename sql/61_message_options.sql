-- Overloads of released functions. "options" has no default, and stands where the older function
-- takes text, which PostgreSQL prefers for an untyped argument: so every older call resolves as it
-- did. For the same reason no other position has text here and another type there.
CREATE FUNCTION schemareg.serialize(
    subject text, version integer, value jsonb, options jsonb, message_name text DEFAULT NULL
) RETURNS bytea
    LANGUAGE c STABLE PARALLEL SAFE COST 100 AS 'MODULE_PATHNAME', 'schemareg_serialize_with';
COMMENT ON FUNCTION schemareg.serialize(text, integer, jsonb, jsonb, text) IS
    'A value, spelled as the options say, in Confluent''s wire format';

CREATE FUNCTION schemareg.deserialize(
    message bytea,
    options jsonb,
    reader_subject text DEFAULT NULL,
    reader_version integer DEFAULT -1,
    context text DEFAULT '.'
) RETURNS jsonb
    LANGUAGE c STABLE PARALLEL SAFE COST 100 AS 'MODULE_PATHNAME', 'schemareg_deserialize_with';
COMMENT ON FUNCTION schemareg.deserialize(bytea, jsonb, text, integer, text) IS
    'The value in a wire-format message, spelled as the options say';
