\i test/sql/include/begin.sql
SET LOCAL schemareg.max_work_memory = '48MB';
CREATE FUNCTION many(item text, n int, separator text DEFAULT ',') RETURNS text
RETURN (SELECT string_agg(replace(item, '@', i::text), separator) FROM generate_series(1, n) i);

-- A review holds one earlier version at a time.
SELECT added FROM import_registry(ARRAY(
    SELECT jsonb_build_object('subject', 'long', 'version', v, 'id', 1000 + v, 'schema',
        format('{"type":"record","name":"R","doc":"%s","fields":[%s]}', v, many('{"name":"f@","type":"int"}', 400)))
    FROM generate_series(1, 200) v));
SELECT rule FROM review('long', format('{"type":"record","name":"R","fields":[%s]}', many('{"name":"f@","type":"int"}', 400)));

-- Protobuf versions that differ only in a common option are told apart without being parsed.
SELECT count(register('options', format('syntax = "proto3"; import "confluent/meta.proto"; %s', body), 'PROTOBUF'))
FROM unnest(ARRAY['message M { int32 a = 1; }',
    'option java_package = "x"; message M { int32 a = 1; }',
    'message M { int32 a = 1 [deprecated = true]; }',
    'message M { int32 a = 1 [(confluent.field_meta).doc = "x"]; }',
    'message M { int32 a = 1 [(confluent.field_meta).tags = "PII"]; }']) body;
SELECT count(DISTINCT identity) FROM schemareg.versions WHERE subject = 'options';

-- Checking a message does not build the fields that it leaves out.
SELECT register('sparse', 'syntax = "proto3"; message M { repeated W w = 1; } message W {' || many('int32 f@ = @;', 30, ' ') || '}', 'PROTOBUF') AS id \gset
SELECT is_valid_message('sparse', framed(:id, '\x00'::bytea || decode(repeat('0a00', 100000), 'hex')));

-- A referenced schema counts once for each of its names.
SET LOCAL schemareg.max_schema_size = '64kB';
SELECT register('library', format('{"type":"record","name":"L","fields":[%s]}', many('{"name":"f@","type":"int"}', 400))) > 0 AS registered;
SELECT is_compatible('user', '"L"', 'AVRO', format('[%s]', many('{"name":"n@","subject":"library","version":1}', 5))::jsonb);
SELECT is_compatible('user', '"L"', 'AVRO', format('[%s]', many('{"name":"n@","subject":"library","version":1}', 6))::jsonb);

-- A schema with millions of paths lists each record once, and a search finds the others.
DO $$
DECLARE
    nested text := '{"type":"record","name":"T0","fields":[{"name":"email","type":"int"}]}';
BEGIN
    FOR i IN 1..22 LOOP
        nested := format('{"type":"record","name":"T%s","fields":[{"name":"a","type":%s},{"name":"b","type":"T%s"}]}', i, nested, i - 1);
    END LOOP;
    PERFORM register('doubling', nested), register('plain', '{"type":"record","name":"P","fields":[{"name":"email","type":"string"}]}');
END $$;
SELECT subject, count(*) FROM schemareg.fields WHERE name = 'email' GROUP BY 1 ORDER BY 1;

-- A path that a consumer repeats is stored once.
SELECT declare_consumer('plain', 'mailer', 1, array_fill('email'::text, ARRAY[1000]));
SELECT fields FROM schemareg.consumers WHERE consumer = 'mailer';
ROLLBACK;
