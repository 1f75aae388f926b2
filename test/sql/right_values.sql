\set VERBOSITY terse
\pset format unaligned
\pset tuples_only on
BEGIN;
SET LOCAL client_min_messages = warning;
CREATE EXTENSION IF NOT EXISTS pg_schemareg;
SET LOCAL search_path = schemareg, public;

-- A message that is only bytes has no length, as Confluent's serializers write it.
SELECT register('raw', '"bytes"') > 0,
       register('amount', '{"type": "bytes", "logicalType": "decimal", "precision": 6, "scale": 2}') > 0,
       register('optional', '["null", "bytes"]') > 0, register('word', '"string"') > 0;
SELECT subject, substr(message, 6), deserialize(message), is_valid_message(subject, message)
FROM (VALUES ('raw', '"\\x0268"'), ('raw', '"\\x"'), ('amount', '2.56'), ('optional', '"\\x68"')) v (subject, value),
     serialize(subject, -1, value::jsonb) AS message;
SELECT deserialize(serialize('raw', -1, '"\\x6869"'), reader_subject => 'word'),
       deserialize(serialize('word', -1, '"hi"'), reader_subject => 'raw');

-- A payload that is written back as it was is no change, however it is stored.
SELECT register('event', '{"type": "object"}', 'JSON') > 0;
CREATE TABLE public.events (size integer, payload jsonb);
CREATE TRIGGER guard BEFORE INSERT OR UPDATE ON events
    FOR EACH ROW EXECUTE FUNCTION validate_payload('payload', 'event');
INSERT INTO events
SELECT size, jsonb_build_object('a', (SELECT string_agg(md5((n % 500)::text), '') FROM generate_series(1, size) n))
FROM unnest('{1,100,100000}'::integer[]) size;
SELECT delete_subject('event');
WITH same AS (UPDATE events SET payload = payload::text::jsonb RETURNING 1) SELECT count(*) FROM same;
SAVEPOINT changed;
UPDATE events SET payload = payload || '{"b": 1}' WHERE size = 100000;
ROLLBACK TO changed;
ROLLBACK;
