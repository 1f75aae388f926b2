\i test/sql/include/begin.sql
CREATE FUNCTION logical(type text, name text, more jsonb DEFAULT '{}') RETURNS jsonb
RETURN jsonb_build_object('type', type, 'logicalType', name) || more;

-- The JSON spelling of each type: what is written, and what is read back, or NULL for a refusal.
\set money '{"type": "record", "name": "shop.Money", "fields": [{"name": "cents", "type": "int"}]}'
\set uuid '"095d71cf-1255-6b9d-5e33-0ad575b3df5d"'
\set duration '{"days": 2, "months": 1, "milliseconds": 3}'
CREATE TABLE spellings (type, written, expected) AS VALUES
    (jsonb '"int"', '5.0', '5'),
    ('"int"', '5.5', NULL),
    ('"float"', '0.1', '0.1'),
    ('"float"', '16777217', NULL),
    ('"double"', '"-Infinity"', '"-Infinity"'),
    ('"bytes"', '"\\x00FF"', '"\\x00ff"'),
    ('["null", "int", "long"]', '{"long": 5}', '5'),
    (jsonb '["null"]' || :'money', '{"shop.Money": {"cents": 1}}', '{"cents": 1}'),
    (:'money', '{"cents": 1, "more": 2}', NULL),
    (logical('bytes', 'decimal', '{"precision": 4, "scale": 2}'), '12.5', '12.50'),
    (logical('bytes', 'decimal', '{"precision": 4, "scale": 2}'), '12.505', NULL),
    (logical('bytes', 'big-decimal'), '12.50', '12.5'),
    (logical('string', 'uuid'), :'uuid', :'uuid'),
    (logical('fixed', 'uuid', '{"name": "U", "size": 16}'), upper(:'uuid'), :'uuid'),
    (logical('int', 'date'), '19782', '"2024-02-29"'),
    (logical('int', 'date'), '3000000', '3000000'),
    (logical('int', 'time-millis'), '"13:45"', '"13:45:00.000"'),
    (logical('long', 'timestamp-millis'), '"2024-02-29 15:45:10.5+02:00"', '"2024-02-29T13:45:10.500Z"'),
    (logical('long', 'timestamp-millis'), '"2024-02-29T13:45:10"', '"2024-02-29T13:45:10.000Z"'),
    (logical('long', 'timestamp-millis'), '"2024-02-29T13:45:10.000001Z"', NULL),
    (logical('long', 'local-timestamp-millis'), '1500', '"1970-01-01T00:00:01.500"'),
    (logical('long', 'local-timestamp-millis'), '"2024-02-29T13:45:10Z"', NULL),
    (logical('fixed', 'duration', '{"name": "D", "size": 12}'), :'duration', :'duration'),
    (logical('int', 'unheard-of'), '5', '5');
\i test/sql/include/read_back.sql
SELECT type, written, got
FROM spellings, read_back(history(new_subject(), 'AVRO',
    rec(jsonb_build_array(jsonb_build_object('name', 'theField', 'type', type)))), 'theField', written) got
WHERE got IS DISTINCT FROM expected;

-- SQL types survive the round trip exactly.
SET LOCAL timezone = 'Asia/Kathmandu';
CREATE TABLE t (id uuid, big bigint, amount numeric, at timestamptz, day date, blob bytea, coupon text, tags text[]);
INSERT INTO t VALUES ('00000000-0000-0000-0000-000000000007', -9223372036854775808, 1234567890123456789012345.00001,
    '1969-12-31 23:59:59.999999+00', '2024-02-29', '\x00ff', NULL, '{名,""}');
SELECT history('t', 'AVRO', rec(jsonb_agg(jsonb_build_object('name', name, 'type', type)))) FROM (VALUES
    ('id', logical('string', 'uuid')), ('big', '"long"'),
    ('amount', logical('bytes', 'decimal', '{"precision": 30, "scale": 5}')),
    ('at', logical('long', 'timestamp-micros')), ('day', logical('int', 'date')), ('blob', '"bytes"'),
    ('coupon', '["null", "string"]'), ('tags', '{"type": "array", "items": "string"}')) field (name, type);
SELECT r::text = t::text AS is_same
FROM t, jsonb_populate_record(NULL::t, deserialize(serialize('t', -1, to_jsonb(t)))) r;

-- A reader sees defaults, aliases and promotions.
SELECT framed(register(':.eu:s', avro('sku:string! count:int!')), '\x026102') AS message \gset
SELECT history(':.eu:s', 'AVRO', rec('[{"name": "sku", "type": "string"},
    {"name": "note", "type": "string", "default": "none"},
    {"name": "quantity", "aliases": ["count"], "type": "double"}]'));
\set seen '{"sku": "a", "note": "none", "quantity": 1}'
SELECT deserialize(:'message', reader_subject => ':.eu:s') = :'seen' AS by_the_latest,
    deserialize(:'message', 'eu', 's', 1) AS by_the_first;
SELECT delete_version(':.eu:s', 2);
SELECT deserialize(:'message', reader_subject => ':.eu:s', reader_version => 2) = :'seen' AS by_a_deleted_one;
SELECT outcome(format('SELECT deserialize(%L)', :'message'), 'schema \d+ not found') AS in_another_context;
SELECT outcome(format('SELECT deserialize(%L, reader_subject => %L)', :'message', history(':.eu:json', 'JSON', '{}')),
    'is AVRO, and the reader''s is JSON') AS by_another_format;

-- A key with a zero byte is an error with its place.
SELECT register('map', rec('[{"name": "m", "type": {"type": "map", "values": "null"}}]')) AS id \gset
SELECT outcome(format('SELECT deserialize(%L)', framed(:id, '\x0204620000')), 'key with a zero byte.*"m.b');
ROLLBACK;
