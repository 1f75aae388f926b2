CREATE EXTENSION pg_schemareg;
\pset format unaligned
\pset footer off
SET client_min_messages = error;
\set v1 '{"type":"record","name":"Order","fields":[{"name":"id","type":"string"},{"name":"amount","type":"long"}]}'
\set v2 '{"type":"record","name":"Order","fields":[{"name":"id","type":"string"},{"name":"amount","type":"long"},{"name":"note","type":["null","string"],"default":null}]}'
\set broken '{"type":"record","name":"Order","fields":[{"name":"id","type":"string"},{"name":"amount_cents","type":"long"}]}'

-- Ids count up, and a known schema keeps its id in any subject.
SELECT schemareg.register('orders-value', :'v1');
SELECT schemareg.register('orders-value', :'v2', reason => 'add a note');
SELECT schemareg.register('orders-value', :'v1');
SELECT schemareg.register('copies-value', :'v2');
SELECT subject, version, id, schema_type FROM schemareg.subject_versions ORDER BY 1, 2;
SELECT subject, compatibility, mode, latest_version, versions, context FROM schemareg.subjects ORDER BY subject;
SELECT path, type, nullable, default_value FROM schemareg.fields WHERE subject = 'copies-value';

-- A function and a plain INSERT are refused alike.
SELECT schemareg.is_compatible('orders-value', :'broken');
SELECT schemareg.register('orders-value', :'broken');
INSERT INTO schemareg.subject_versions (subject, schema) VALUES ('orders-value', :'broken');
SELECT rule, path, version FROM schemareg.review('orders-value', :'broken') WHERE severity = 'error';
INSERT INTO schemareg.subject_versions (subject, schema) VALUES ('keys', '{"type": "string"}')
RETURNING subject, version, id, schema, guid;

-- Finding versions.
SELECT version, id FROM schemareg.lookup('orders-value', :'v1');
SELECT schemareg.lookup('orders-value', :'broken') IS NULL AS absent;
SELECT version, id FROM schemareg.get_version('orders-value');
SELECT schemareg.get_schema(1);
SELECT schemareg.get_schema(99);

-- Levels, by function and by plain UPDATE.
SELECT schemareg.set_compatibility('orders-value', 'full', 'tighten');
SET schemareg.reason = 'incident 42';
UPDATE schemareg.config SET compatibility = 'none' WHERE scope = 'orders-value';
RESET schemareg.reason;
SELECT schemareg.reset_compatibility('orders-value');
SELECT subject, old_level, new_level, reason FROM schemareg.compatibility_changes ORDER BY seq;

-- Deletes are soft first, and the text outlives a permanent one.
SELECT schemareg.delete_subject('orders-value', permanent => true);
SELECT schemareg.delete_subject('orders-value');
SELECT schemareg.delete_version('orders-value', 1, permanent => true);
SELECT version, state FROM schemareg.archive WHERE subject = 'orders-value' ORDER BY version;
SELECT schemareg.get_schema(1) = :'v1' AS kept;

SELECT seq, front, action, subject, reason FROM schemareg.audit_log ORDER BY seq;
SELECT * FROM schemareg.verify_audit();
DROP EXTENSION pg_schemareg;
