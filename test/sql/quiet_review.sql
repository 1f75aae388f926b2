\i test/sql/include/begin.sql
-- The review says a thing once, and only with cause. The rows are the cases that went wrong.

-- The warnings on the last of these schemas, as "rule path version", after the others.
CREATE FUNCTION warnings_on(format text, VARIADIC schemas text[]) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    subject text := new_subject();
BEGIN
    PERFORM set_compatibility(subject, 'NONE');
    PERFORM history(subject, format, VARIADIC trim_array(schemas, 1));
    PERFORM set_compatibility(subject, 'BACKWARD');
    RETURN (SELECT coalesce(string_agg(concat_ws(' ', rule, path, version), ', '), '')
            FROM review(subject, schemas[cardinality(schemas)], format) WHERE severity = 'warning');
END $$;

-- A unit comes from a field's name, or else from its doc.
CREATE FUNCTION measured(name text, doc text, type text DEFAULT 'int') RETURNS text
RETURN rec(jsonb_build_array(jsonb_strip_nulls(
    jsonb_build_object('name', name, 'type', type, 'default', 0, 'doc', doc))));
SELECT old, old_doc, new, new_doc FROM (VALUES
    ('tare', 'Tare (kg).', 'tare', 'Tare (g).', true),
    ('at', 'Seconds since 1970.', 'at', 'Time in milliseconds, UTC.', true),
    ('ttl', 'The number of days to keep it.', 'ttl', 'How long to keep it [h]', true),
    ('heat', 'Of the skin (°F).', 'heat', 'Of the skin (°C).', true),
    ('pace', 'Pace (km/h).', 'pace', 'Pace (m/s).', true),
    ('tareInGrams', 'Tare.', 'tare', 'Tare (kg).', true),
    ('ttl_s', 'In seconds.', 'ttl_ms', 'In seconds.', true),
    ('amount', 'What is owed.', 'amount_cents', 'What is owed.', true),
    ('timeout', NULL, 'timeout_ms', NULL, true),
    ('tareInGrams', 'Tare in grams.', 'tare', 'Tare in grams.', false),
    ('tareInGrams', 'Of the crate.', 'tare', 'Of the crate.', false),
    ('tare', 'Tare (g).', 'tare_grams', NULL, false),
    ('packed_unixnano', NULL, 'packed_unix_nano', NULL, false),
    ('tare', 'Tare (g).', 'tare', 'The tare in grams.', false),
    ('tare', 'Tare.', 'tare', 'Tare (g).', false),
    ('ttl_ms', 'In seconds.', 'ttl_ms', 'In milliseconds.', false),
    ('wait', 'In seconds.', 'wait', 'In seconds, and accurate in milliseconds.', false),
    ('wait', 'Often takes minutes.', 'wait', 'Often takes hours.', false),
    ('tries', 'The attempt(s) made.', 'tries', 'Attempts in hours of business.', false),
    ('depth', 'Depth (s).', 'depth', 'Depth (m).', false)) cases (old, old_doc, new, new_doc, changed)
WHERE (warnings_on('AVRO', measured(old, old_doc), measured(new, new_doc)) ~ 'unit_changed') <> changed;

SELECT message FROM review(history('crates', 'AVRO', measured('tare', 'Tare (kg).')), measured('tare', 'Tare (g).'))
WHERE severity = 'warning';

-- A consumer misreads what has another unit.
SELECT declare_consumer('crates', 'billing') \gset
SELECT consumer, path, effect FROM impact('crates', measured('tare', 'Tare (g).'));

-- A type that is used twice has one cause, and gets one finding.
CREATE FUNCTION twice(inner_type text) RETURNS text
RETURN rec(jsonb_build_array(jsonb_build_object('name', 'a', 'type', inner_type::jsonb),
                             '{"name": "b", "type": "Order"}'::jsonb), 'Pair');
SELECT warnings_on('AVRO', twice(measured('tare', 'Tare (kg).')), twice(measured('tare', 'Tare (g).')));

-- A break with an older version is said by the version that makes it.
CREATE FUNCTION open_object(properties jsonb, more jsonb DEFAULT '{}') RETURNS text
RETURN (jsonb_build_object('type', 'object', 'properties', properties) || more)::text;
\set p3 'syntax = "proto3"; '
\set closed '{"additionalProperties": false}'
SELECT name, got FROM (VALUES
    ('a name comes back', warnings_on('AVRO', avro('id x'), avro('id'), avro('id x:string')), 'breaks_older_version x 1'),
    ('the nearest version alone', warnings_on('AVRO', avro('x'), avro('id x'), avro('id'), avro('id x:string')),
        'breaks_older_version x 2'),
    ('beside an old break', warnings_on('AVRO', avro('x y'), avro('x:string'), avro('x:string y:string')),
        'breaks_older_version y 1'),
    ('a wrapper', warnings_on('PROTOBUF', :'p3' || 'message Crate { string mass = 1; }',
        :'p3' || 'message Crate { double mass = 1; }',
        :'p3' || 'message Pallet { repeated Crate crates = 1; } message Crate { double mass = 1; }'), ''),
    ('a new name', warnings_on('AVRO', avro('x!'), avro('x:string!'),
        rec('[{"name": "y", "type": "string", "aliases": ["x"]}]')), 'one_way_alias y 2'),
    ('under a broken place', warnings_on('JSON', open_object('{}'), open_object('{}', :'closed'),
        open_object('{"x": {"type": "string"}}', :'closed')), ''),
    ('refused already, by another rule', warnings_on('JSON', open_object('{}', :'closed'),
        open_object('{"x": {"type": "string"}}', :'closed'),
        open_object('{"x": {"type": "string"}}', :'closed'::jsonb || '{"required": ["x"]}')), '')
    ) cases (name, got, expected)
WHERE got <> expected;
ROLLBACK;
