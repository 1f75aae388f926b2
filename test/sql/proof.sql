\i test/sql/include/begin.sql
-- The review looks each way that the level promises, and impact() agrees with the reader's library.
CREATE FUNCTION judged(level text, format text, old text, new text, OUT warnings text, OUT impact text)
LANGUAGE plpgsql AS $$
DECLARE
    subject text := history(new_subject(), format, old);
BEGIN
    PERFORM set_compatibility(subject, level);
    warnings := (SELECT string_agg(rule, ' ') FROM review(subject, new, format) WHERE severity <> 'info');
    PERFORM declare_consumer(subject, 'reader');
    impact := (SELECT string_agg(DISTINCT effect, ' ') FROM impact(subject, new, format));
END $$;

SELECT old, new, got.* FROM (VALUES
    (3, 'int32 a = 1;', 'int64 a = 1;', 'harms_old_consumers', 'misreads'),
    (3, 'int32 a = 1;', 'repeated int32 a = 1;', 'harms_old_consumers', 'starves'),
    (2, 'required string a = 1;', 'optional string a = 1;', 'harms_old_consumers', 'breaks'),
    (3, 'E a = 1; enum E { X = 0; }', 'E a = 1; enum E { X = 0; Y = 1; }', NULL, NULL),
    (2, 'required E a = 1; enum E { X = 0; }', 'required E a = 1; enum E { X = 0; Y = 1; }',
        'harms_old_consumers', 'breaks'),
    (3, 'optional int32 a = 1;', 'int32 a = 1;', 'presence_lost', NULL),
    (2, 'optional int32 a = 1 [default = 12];', 'optional int32 a = 1;', 'default_changed', 'misreads'),
    (3, 'string a = 1;', 'string b = 1;', 'json_name_changed', NULL),
    (3, 'string a = 1;', 'string b = 1 [json_name = "a"];', NULL, NULL),
    (3, 'reserved "a";', '', 'reservation_dropped', NULL)) cases (syntax, old, new, warnings, impact),
    judged('FULL', 'PROTOBUF', format('syntax = "proto%s"; message M { %s }', syntax, old),
           format('syntax = "proto%s"; message M { %s }', syntax, new)) got
WHERE (got.warnings, got.impact) IS DISTINCT FROM (cases.warnings, cases.impact);

\set wood '{"type": "enum", "name": "Wood", "default": "OAK", "symbols": ["OAK"%s]}'
SELECT old, new, got.* FROM (VALUES
    ('FORWARD', 'AVRO', '"float"', '"long"', 'harms_old_consumers', 'misreads'),
    ('FORWARD', 'AVRO', '"string"', '"bytes"', 'harms_old_consumers', 'breaks'),
    ('FULL', 'AVRO', format(:'wood', ''), format(:'wood', ', "ASH"'), 'harms_old_consumers', 'misreads'),
    ('BACKWARD', 'AVRO', '"long"', '["float", "long"]', 'wrong_union_branch', 'breaks'),
    ('FULL', 'JSON', '{"type": "array", "contains": {"type": "string"}}', '{"type": "array"}',
        'harms_old_consumers', 'breaks'),
    ('BACKWARD', 'JSON', '{"type": "array", "minItems": 3}',
        '{"type": "array", "minItems": 3, "contains": {"type": "string"}}', 'hidden_narrowing', NULL)
    ) cases (level, format, old, new, warnings, impact), judged(level, format, old, new) got
WHERE (got.warnings, got.impact) IS DISTINCT FROM (cases.warnings, cases.impact);

-- A map's entry is two fields, which a packed list takes for numbers.
SELECT impact FROM judged('NONE', 'PROTOBUF', 'syntax = "proto3"; message M { repeated sfixed32 a = 1; }',
                          'syntax = "proto3"; message M { map<string, sfixed32> a = 1; }');

-- A payload has its length even where the schema is only bytes.
SELECT direction, effect, payload FROM counterexamples(history('raw', 'AVRO', '"bytes"'), '"string"');
SELECT bool_and(is_valid('raw', sample('raw', seed => n))) FROM generate_series(1, 5) n;

-- A refusal that harms nobody says so.
SELECT severity, rule FROM review(history('closed', 'JSON', '{"const": 1}'), '{"type": "integer"}', 'JSON')
WHERE rule <> 'rollout_order';
ROLLBACK;
