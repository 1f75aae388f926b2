-- A deleted subject, a deprecated one, a warning that waits, and tagged fields.
SET search_path = schemareg;
SET client_min_messages = error;
SELECT register('undone', '"int"'), register('undone', '"long"'), delete_version('undone', 1),
       delete_subject('undone');
SELECT register('warned', '"int"'), register('warned', '"float"');
SELECT register('people', '{"type": "record", "name": "Person", "fields": [
    {"name": "email", "type": "string", "confluent:tags": ["PII"]}, {"name": "age", "type": "int"}]}');
SELECT deprecate_subject('warned', '2040-01-31T00:00:00Z', 'people', 'replaced');
SELECT promote('people', ':.promoted:');
SELECT register('people', format('{"type": "record", "name": "Person", "fields": [
    {"name": "email", "type": "string", "default": "", "doc": "Checked.", "confluent:tags": ["PII"]},
    {"name": "%s", "type": "int", "default": 0}]}', name)) FROM unnest(ARRAY[repeat('x', 3000), 'age']) name;
SELECT import_registry(ARRAY['{"subject": ":.arrived:s", "version": 1, "id": 1, "schema": "\"int\""}'::jsonb]);
