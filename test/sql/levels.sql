\i test/sql/include/begin.sql
-- The levels, learnt on an RSVP record with six required fields.
\set five 'event_id! member_id! response! venue! city!'
CREATE VIEW changes (change, schema, allowed_by) AS VALUES
    ('remove a required field', avro(:'five'), '{BACKWARD,NONE}'::text[]),
    ('add a required field', avro(:'five' || ' country! guests!'), '{FORWARD,NONE}'),
    ('add a field with a default', avro(:'five' || ' country! guests'), '{BACKWARD,FORWARD,FULL,NONE}');
CREATE FUNCTION at_level(level text, VARIADIC schemas text[]) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    subject text := new_subject();
BEGIN
    PERFORM set_compatibility(subject, level);
    RETURN history(subject, 'AVRO', VARIADIC schemas);
END $$;

-- Each level allows its own changes.
SELECT count(*) AS cases, bool_and(
    accepts(at_level(level, avro(:'five' || ' country!')), schema) = (level = ANY (allowed_by))) AS as_expected
FROM changes, unnest('{BACKWARD,FORWARD,FULL,NONE}'::text[]) level;

-- A transitive level looks past the latest version.
CREATE FUNCTION with_b(b text) RETURNS text RETURN rec(jsonb '[{"name": "a", "type": "string"}]' || CASE b
    WHEN 'absent' THEN '[]' WHEN 'required' THEN jsonb '[{"name": "b", "type": "string"}]'
    ELSE '[{"name": "b", "type": "string", "default": ""}]' END);
SELECT level, accepts(at_level(level, with_b(first), with_b('defaulted')), with_b(last)) AS plain,
    outcome(format('SELECT register(%L, %L)',
        at_level(level || '_TRANSITIVE', with_b(first), with_b('defaulted')), with_b(last)),
        'compatible with version 1 of') AS transitive
FROM (VALUES ('BACKWARD', 'absent', 'required'), ('FORWARD', 'required', 'absent'),
    ('FULL', 'absent', 'required')) cases (level, first, last);

-- A refusal says who cannot read, and who deploys first.
SELECT history('rsvp', 'AVRO', avro(:'five' || ' country!'));
SELECT register('rsvp', schema) FROM changes WHERE change = 'add a required field';
SELECT set_compatibility('rsvp', 'FORWARD');
SELECT register('rsvp', schema) FROM changes WHERE change = 'remove a required field';

-- A subject changes format only under NONE.
SELECT history('s', 'AVRO', '"string"');
SELECT outcome($$SELECT register('s', '{"type":"string"}', 'JSON')$$, 'is JSON and version 1 is AVRO');
SELECT set_compatibility('s', 'NONE');
SELECT history('s', 'JSON', '{"type":"string"}');
SELECT schema_type FROM get_version('s');
ROLLBACK;
