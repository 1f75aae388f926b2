\i test/sql/include/begin.sql
-- A descriptor may be nested to the limit and no further.
CREATE FUNCTION varint(n integer) RETURNS bytea LANGUAGE plpgsql AS $$ BEGIN
    RETURN CASE WHEN n < 128 THEN set_byte('\x00', 0, n)
        ELSE set_byte('\x00', 0, n & 127 | 128) || varint(n >> 7) END;
END $$;
-- A FileDescriptorProto of messages named M, each inside the last.
CREATE FUNCTION nested_descriptor(depth integer) RETURNS text LANGUAGE sql AS $$
    WITH RECURSIVE level (n, head, size) AS (
        SELECT 1, '\x0a014d'::bytea, 3
        UNION ALL
        SELECT n + 1, '\x0a014d1a' || varint(size), size + 4 + length(varint(size)) FROM level WHERE n < depth)
    SELECT translate(encode('\x22' || varint(max(size)) || string_agg(head, '' ORDER BY n DESC), 'base64'), E'\n', '')
    FROM level
$$;
SELECT register('deep', nested_descriptor(500), 'PROTOBUF')
    = register('deep', repeat('message M {', 500) || repeat('}', 500), 'PROTOBUF') AS same_id;
SELECT depth, outcome(format($$SELECT register('deeper', nested_descriptor(%s), 'PROTOBUF')$$, depth), '500 levels')
FROM unnest('{501,100000}'::int[]) depth;

-- A schema of five megabytes registers and evolves.
SET LOCAL schemareg.max_work_memory = '512MB';
CREATE TABLE wide AS SELECT string_agg(format('string what_the_customer_asked_for_in_line_%s = %s;', n, n), E'\n') AS fields
FROM generate_series(20000, 119999) n;
SELECT length(fields) > 5000000 AS is_large, history('wide', 'PROTOBUF',
    'syntax = "proto3"; message M {' || fields || '}',
    'syntax = "proto3"; message M {' || fields || 'bool late = 1; }') FROM wide;
SELECT count(*) FROM schemareg.fields WHERE subject = 'wide' AND version = 2;

-- A message is chosen by name.
SELECT register('s', 'syntax = "proto3"; message A {} message B { message C { int32 n = 1; } }', 'PROTOBUF') AS id \gset
SELECT message = framed(:id, '\x0402000805') AS has_its_indexes, deserialize(message), is_valid_message('s', message)
FROM serialize('s', 1, '{"n": 5}', 'B.C') message;
SELECT set_compatibility('s', 'NONE'), history('s', 'PROTOBUF', 'syntax = "proto3"; message A {}');
SELECT is_valid('s', '{"n": 5}', message_name => 'B.C');
SELECT outcome($$SELECT is_valid('s', '{"n": 5}', message_name => 'Typo')$$, 'Typo');

-- The JSON spelling of each type: what is written, and what is read back, or NULL for a refusal.
CREATE TABLE spellings (type, written, expected) AS VALUES
    ('int64', '"9007199254740993"', '9007199254740993'),
    ('uint64', '18446744073709551615', '18446744073709551615'),
    ('uint32', '-1', NULL),
    ('string', 'null', '""'),
    ('repeated bool', 'null', '[]'),
    ('double', '"0.5"', '0.5'),
    ('bytes', '"\\x00ff"', '"AP8="'),
    ('Colour', '1', '"RED"'),
    ('Colour', '7', '7'),
    ('Colour', '"PINK"', NULL),
    ('map<int32, bool>', '{"5": true}', '{"5": true}'),
    ('google.protobuf.Timestamp', '"2024-02-29 15:45:10.5+02"', '"2024-02-29T13:45:10.500Z"'),
    ('google.protobuf.Duration', '"1.5s"', '"1.500s"'),
    ('google.protobuf.FieldMask', '"id,user.displayName"', '"id,user.displayName"'),
    ('google.protobuf.Int32Value', '0', '0'),
    ('google.protobuf.Struct', '{"a": [1.5, null]}', '{"a": [1.5, null]}'),
    ('google.protobuf.Any', '{"@type": "x/Event", "theField": {}}', '{"@type": "x/Event", "theField": {}}'),
    ('google.protobuf.Any', '{"@type": "x/google.protobuf.Duration", "value": "1s"}',
        '{"@type": "x/google.protobuf.Duration", "value": "1s"}'),
    ('google.protobuf.Any', '{"@type": "x/Foreign", "@bytes": "CAE="}', '{"@type": "x/Foreign", "@bytes": "CAE="}'),
    ('confluent.type.Decimal', '12.50', '12.50');
SELECT 'syntax = "proto3"; import "confluent/type/decimal.proto"; enum Colour { NONE = 0; RED = 1; }'
    || string_agg(format('import "google/protobuf/%s.proto";', file), '') AS head
FROM unnest('{timestamp,duration,field_mask,wrappers,struct,any}'::text[]) file \gset
\i test/sql/include/read_back.sql
SELECT type, written, key, got
FROM spellings, unnest('{the_field,theField}'::text[]) key,
    read_back(history(new_subject(), 'PROTOBUF', :'head' || format('message Event { %s the_field = 1; }', type)),
        key, written) got
WHERE got IS DISTINCT FROM expected;
ROLLBACK;
