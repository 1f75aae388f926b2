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
