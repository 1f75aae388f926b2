-- Something in every column of every table, and a user's objects that depend on ours.

CREATE TABLE public.events (seq bigint, action text);
CREATE FUNCTION public.keep_event(entry schemareg.audit_log) RETURNS void LANGUAGE sql AS $$
    INSERT INTO public.events VALUES (entry.seq, entry.action)
$$;
SELECT schemareg.add_audit_hook('public.keep_event');

CREATE FUNCTION public.no_secrets(subject text, fields schemareg.fields[], options jsonb)
RETURNS SETOF text LANGUAGE sql AS $$
    SELECT 'No secrets.' FROM unnest(fields) f WHERE f.name = 'secret'
$$;
SELECT schemareg.set_policy('orders%', 'public.no_secrets', reason => 'data standard 7');
SELECT schemareg.set_policy('orders%', 'none_expires', '{"after": "4 hours"}');

-- References two deep, in each format
SELECT schemareg.register('currency', '{"type": "fixed", "name": "Currency", "size": 3}');
SELECT schemareg.register('money',
    '{"type": "record", "name": "Money", "fields": [{"name": "currency", "type": "Currency"}]}',
    refs => '[{"name": "Currency", "subject": "currency", "version": 1}]');
SELECT schemareg.register('invoices',
    '{"type": "record", "name": "Invoice", "fields": [{"name": "total", "type": "Money"}]}',
    refs => '[{"name": "Money", "subject": "money", "version": 1}]',
    metadata => '{"properties": {"owner": "billing"}}',
    rule_set => '{"domainRules": [{"name": "r", "kind": "CONDITION", "mode": "WRITE", "type": "CEL"}]}');

SELECT schemareg.register('unit.proto', 'syntax = "proto3"; package shop; enum Unit { PIECE = 0; }',
    'PROTOBUF');
SELECT schemareg.register('amount.proto',
    'syntax = "proto3"; package shop; import "unit.proto"; message Amount { Unit unit = 1; }',
    'PROTOBUF', '[{"name": "unit.proto", "subject": "unit.proto", "version": 1}]');
SELECT schemareg.register('stock',
    'syntax = "proto3"; import "amount.proto"; message Stock { map<string, shop.Amount> left = 1; }',
    'PROTOBUF', '[{"name": "amount.proto", "subject": "amount.proto", "version": 1}]');

SELECT schemareg.register('zip', '{"type": "string", "title": "郵便番号"}', 'JSON');
SELECT schemareg.register('address', '{"type": "object", "properties": {"zip": {"$ref": "zip.json"}}}',
    'JSON', '[{"name": "zip.json", "subject": "zip", "version": 1}]');
SELECT schemareg.register('customers',
    '{"type": "object", "properties": {"home": {"$ref": "address.json"}}}',
    'JSON', '[{"name": "address.json", "subject": "address", "version": 1}]');

-- A history, with a soft delete and a waived break
SELECT schemareg.register('orders', '{"type": "record", "name": "Order", "fields": []}');
SELECT schemareg.register('orders',
    '{"type": "record", "name": "Order", "fields": [{"name": "id", "type": "long", "default": 0}]}');
SELECT schemareg.delete_version('orders', 1, reason => 'never used');
SELECT schemareg.waive('orders', schema, 'agreed with billing'), schemareg.register('orders', schema)
FROM (VALUES ('{"type": "record", "name": "Order", "fields": [{"name": "id", "type": "long"},
                {"name": "note", "type": "string"}]}')) AS proposed (schema);
SELECT schemareg.declare_consumer('orders', 'billing', fields => '{id}');

-- An id that two subjects share, an import, a purge, and the erasure of a reference
SELECT schemareg.register('refunds', schemareg.get_schema(1));
SELECT schemareg.set_mode(':.moved:', 'IMPORT');
SELECT schemareg.register(':.moved:clicks', '"long"', version => 7, id => 500);
SELECT schemareg.register('leak', '{"type": "fixed", "name": "Leak", "size": 1, "doc": "hunter2"}');
SELECT schemareg.register('leaky', '{"type": "array", "items": "Leak"}',
    refs => '[{"name": "Leak", "subject": "leak", "version": 1}]');
SELECT schemareg.delete_subject(subject), schemareg.delete_subject(subject, permanent => true)
FROM (VALUES ('leaky'), ('leak')) AS gone (subject);
SELECT schemareg.erase_schema(id, reason => 'a password') FROM schemareg.archive WHERE subject = 'leak';
SELECT schemareg.skip_ids(1000, 'failover');

SELECT schemareg.set_compatibility('money', 'FULL');
SELECT schemareg.set_compatibility('money', 'NONE', 'incident', now() + '1 year');
SELECT schemareg.set_subject_config('sales', '{"alias": "orders"}');
SELECT schemareg.set_mode('invoices', 'READONLY');
SELECT schemareg.grant_subjects('team.%', 'pg_monitor', 'team@example.com');

CREATE VIEW public.catalogue AS
SELECT v.subject, v.version, s.compatibility, schemareg.get_schema(v.id, v.context),
       (SELECT count(*) FROM schemareg.schema_fields(v.id, v.context)) AS fields
FROM schemareg.subject_versions v JOIN schemareg.subjects s USING (subject);
CREATE VIEW public.published AS SELECT subject, version, "schemaType" FROM schemareg_api.versions;
CREATE FUNCTION public.latest(subject text) RETURNS schemareg.subject_versions
    RETURN schemareg.get_version(subject);
CREATE FUNCTION public.objections(value jsonb) RETURNS SETOF schemareg.violation
BEGIN ATOMIC
    SELECT * FROM schemareg.validate('orders', value);
END;

CREATE TABLE public.proposals (subject text, schema text);
CREATE RULE register AS ON INSERT TO public.proposals
    DO ALSO SELECT schemareg.register(NEW.subject, NEW.schema);

CREATE TABLE public.outbox (payload jsonb);
CREATE TRIGGER valid BEFORE INSERT ON public.outbox
    FOR EACH ROW EXECUTE FUNCTION schemareg.validate_payload('payload', 'orders');
INSERT INTO public.outbox VALUES ('{"id": 1, "note": "first"}');

GRANT USAGE ON SCHEMA schemareg TO pg_monitor;
GRANT SELECT ON schemareg.subjects, schemareg.audit_log TO pg_monitor;
GRANT EXECUTE ON FUNCTION schemareg.get_mode(text) TO pg_monitor;
REVOKE SELECT ON schemareg.schema_waivers, schemareg.owners FROM schemareg_reader;
REVOKE DELETE ON schemareg_api.subjects FROM schemareg_reader;
REVOKE EXECUTE ON FUNCTION schemareg.export_registry() FROM schemareg_reader;
