-- Made-up messages: those that harm a reader, and plausible ones.

CREATE FUNCTION schemareg.counterexamples(subject text, schema text,
    schema_type text DEFAULT 'AVRO', refs jsonb DEFAULT NULL)
RETURNS TABLE (path text, version integer, direction text, effect text, value jsonb,
    payload bytea, detail text)
LANGUAGE c STABLE AS 'MODULE_PATHNAME', 'schemareg_counterexamples';
COMMENT ON FUNCTION schemareg.counterexamples IS
    'Small valid messages that would break, mislead or starve a reader, if a schema were registered';

CREATE FUNCTION schemareg.sample(subject text, version integer DEFAULT -1, seed bigint DEFAULT NULL)
RETURNS jsonb LANGUAGE c AS 'MODULE_PATHNAME', 'schemareg_sample';
COMMENT ON FUNCTION schemareg.sample IS
    'A valid, plausible value of a version; one seed always gives one value';
