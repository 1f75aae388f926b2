\i test/sql/include/begin.sql
CREATE FUNCTION objections(subject text, schema text) RETURNS TABLE (severity text, rule text, path text)
BEGIN ATOMIC SELECT severity, rule, path FROM review(subject, schema, 'JSON') WHERE severity <> 'info'; END;

-- Numbers come back as they went in.
SELECT get_schema(register('n', '{"multipleOf":0.1,"default":1.50,"maximum":18446744073709551615}', 'JSON'));
SELECT value, is_valid('n', value)
FROM unnest('{18446744073709551615,18446744073709551615.1,0.3,0.35}'::jsonb[]) value;

-- An optional property in an open object is refused, with both remedies.
\set wider '{"properties": {"id": {"type": "string"}, "note": {"type": "string"}}}'
SELECT history('open', 'JSON', '{"properties": {"id": {"type": "string"}}}');
SELECT outcome(format($$SELECT register('open', %L, 'JSON')$$, :'wider'), pattern)
FROM unnest(ARRAY['"note"', '"additionalProperties": false', 'LENIENT']) pattern;
SELECT FROM set_subject_config('open', '{"compatibilityPolicy": "LENIENT"}');
SELECT * FROM objections('open', :'wider');

-- A property that returns with another type is warned of.
SELECT FROM set_subject_config('back', '{"compatibilityPolicy": "LENIENT"}');
SELECT history('back', 'JSON', '{"properties": {"a": {"type": "string"}}}', '{"type": "object"}');
SELECT * FROM objections('back', '{"properties": {"a": {"type": "string"}}}');
SELECT * FROM objections('back', '{"properties": {"a": {"type": "integer"}}}');

-- A narrowing that the check overlooks can be made an error.
\set narrower '{"type": "object", "required": ["id"]}'
SELECT * FROM objections(history('narrow', 'JSON', '{"type": "object"}'), :'narrower');
SELECT is_compatible('narrow', :'narrower', 'JSON');
SELECT set_policy('narrow', 'newly_required');
SELECT is_compatible('narrow', :'narrower', 'JSON');

-- A URL needs a reference of that name.
\set order '{"properties": {"total": {"$ref": "https://schemas.invalid/money.json"}}}'
SELECT outcome(format($$SELECT register('order', %L, 'JSON')$$, :'order'), 'never fetched');
SELECT history('money', 'JSON', '{"properties": {"cents": {"type": "integer"}}}');
SELECT FROM register('order', :'order', 'JSON',
    '[{"name": "https://schemas.invalid/money.json", "subject": "money", "version": 1}]');
SELECT path FROM validate('order', '{"total": {"cents": 1.5}}');

-- A zero byte in a schema is kept and listed.
SELECT get_schema(register('zero', '{"properties":{"a":{"enum":["\u0000"],"default":"\u0000","description":"x\u0000y"}}}', 'JSON'));
SELECT path FROM fields WHERE subject = 'zero';

-- Schemas that are built to explode get a verdict or an error of limit.
-- In a chain each definition holds the next, where its link has an @.
CREATE FUNCTION chain(length integer, link text, last text) RETURNS text
RETURN (SELECT format('{"$ref": "#/definitions/d0", "definitions": {%s, "d%s": {"type": "%s"}}}',
    string_agg(format('"d%s": %s', n - 1, replace(link, '@', format('{"$ref": "#/definitions/d%s"}', n))), ','),
    length, last) FROM generate_series(1, length) n);
SELECT name, is_compatible(history(name, 'JSON', chain(100, link, 'integer')), chain(100, link, 'number'), 'JSON') AS widened,
    is_compatible(name, chain(100, link, 'string'), 'JSON') AS retyped,
    outcome(format($$SELECT register(%L, %L, 'JSON')$$,
        history('deep ' || name, 'JSON', chain(5000, link, 'integer')), chain(5000, link, 'string')), 'levels deep') AS deep
FROM (VALUES
    ('unions', '{"oneOf": [{"items": @, "minItems": 0}, {"items": @, "minItems": 1}, {"items": @, "minItems": 2}]}'),
    ('diamonds', '{"properties": {"a": @, "b": @}}'),
    ('doubling', '{"allOf": [@, {"anyOf": [@]}]}')) links (name, link);

-- A schema of five megabytes registers and evolves.
SELECT length(properties) > 5000000 AS is_large, history('wide', 'JSON',
    format('{"additionalProperties": false, "properties": {%s}}', properties),
    format('{"additionalProperties": false, "properties": {%s, "another": {"type": "string"}}}', properties))
FROM (SELECT string_agg(format('"field%s":{"type":["string","null"],"description":"%s"}', n, repeat('x', 200)), ',')
    FROM generate_series(1, 21000) n) wide (properties);
SELECT count(*) FROM fields WHERE subject = 'wide' AND version = 2;

-- Any jsonb comes back equal. With a reader, the text goes through another parser.
SELECT register('any', '{}', 'JSON') AS id \gset
SELECT count(*), bool_and(back = value AND back @> value) AS come_back
FROM unnest(ARRAY['null', '"lone"', '{"b": 1, "aa": [], "a": {}, "": [null, true, false], "é": "名"}',
    '[9223372036854775807, -9223372036854775808, 9223372036854775808, 1.50, -0.001]',
    '[1e131071, -25e1000, 1e-16383, -0.0125e-900, 0e-2000, 1' || repeat('0', 300) || '.5]',
    (SELECT json_object_agg('k' || n * 7919 % 1000, n)::text FROM generate_series(0, 999) n),
    repeat('[', 500) || repeat(']', 500)]::jsonb[]) value,
    unnest('{NULL,any}'::text[]) reader, deserialize(serialize('any', 1, value), '.', reader) back;

-- A message may have a byte order mark, and a key twice.
SELECT deserialize(framed(:id, mark || convert_to(E'{"a": 1, "a": 2}\r\n', 'UTF8')))
FROM unnest(ARRAY['', '\xefbbbf']::bytea[]) mark;

-- What jsonb cannot hold is a valid message, and an error with its path.
SELECT payload, is_valid_message('any', message), outcome(format('SELECT deserialize(%L)', message), pattern)
FROM (VALUES ('{"lines": [1, {"sku": "a\u0000"}]}', 'zero byte.*"lines\[1\].sku"'),
    ('{"huge": 1e131072}', 'range of numeric, at "huge"'),
    ('{"tiny": 1e-16384}', 'range of numeric, at "tiny"')) cases (payload, pattern),
    framed(:id, convert_to(payload, 'UTF8')) message;
SELECT outcome(format('SELECT deserialize(%L)', framed(:id, convert_to('{"b\u0000": 1}', 'UTF8'))),
    'column 10: NUL byte in object key');
ROLLBACK;
