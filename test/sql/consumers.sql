\i test/sql/include/begin.sql
-- A new subject with one version, and one consumer of it.
CREATE FUNCTION consumed(schema text, format text DEFAULT 'AVRO', fields text[] DEFAULT NULL) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    subject text := history(new_subject(), format, schema);
BEGIN
    PERFORM declare_consumer(subject, 'c', fields => fields);
    RETURN subject;
END $$;
CREATE FUNCTION harm(subject text, schema text, format text DEFAULT 'AVRO', refs jsonb DEFAULT NULL) RETURNS text[]
LANGUAGE sql AS $$ SELECT ARRAY(SELECT effect || ':' || path FROM impact(subject, schema, format, refs)) $$;

-- Declaring the same again writes nothing.
SELECT history('s', 'AVRO', avro('id')), declare_consumer('s', 'c', fields => '{id}'), declare_consumer('s', 'c', fields => '{id}');
SELECT action FROM audit_log ORDER BY seq;

-- A declaration of what does not exist is refused.
SELECT arguments, outcome(format('SELECT declare_consumer(%s)', arguments), cause) FROM (VALUES
    ($$'s', 'c', 1, '{idd}'$$, '"idd"'), ($$'s', 'c', 1, '{}'$$, 'at least one'), ($$'s', 'c', 1, '{id,NULL}'$$, 'null'),
    ($$'t', 'c'$$, ''), ($$'s', 'c', 2$$, '')) cases (arguments, cause);

-- A missing field that is required breaks a consumer, and so does a new format.
SELECT format, harm(consumed(shaped(format, 'id amount!'), format), shaped(format, 'id'), format)
FROM formats WHERE format <> 'PROTOBUF';
SELECT harm(consumed(avro('id'), fields => '{id}'), shaped('JSON', 'id'), 'JSON');

-- A new alias does not help an old consumer.
SELECT harm(consumed(rec('[{"name": "qty", "type": "int", "default": 0}]')),
    rec('[{"name": "quantity", "type": "int", "default": 0, "aliases": ["qty"]}]'));

-- A consumer misreads a new scale, unit or number, but not a new name.
\set money '{"type": "record", "name": "Order", "fields": [{"name": "amount", "type": {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": %s}}]}'
SELECT harm(consumed(format(:'money', 2)), format(:'money', 4));
SELECT old, new, harm(consumed(shaped('PROTOBUF', old), 'PROTOBUF'), shaped('PROTOBUF', new), 'PROTOBUF')
FROM (VALUES ('amount', 'amount_cents'), ('low high', 'high low'), ('qty', 'quantity')) cases (old, new);

-- A new Protobuf message harms nobody.
SELECT harm(consumed(old, 'PROTOBUF'), old || 'message Extra { int32 n = 1; }', 'PROTOBUF') FROM shaped('PROTOBUF', 'id') old;

-- A Protobuf consumer skips a new field, but misses a new choice.
\set order 'syntax = "proto2"; message Order { oneof by { string card = 1; %s } %s }'
SELECT harm(subject, format(:'order', '', 'message Tag {} required Tag tag = 2;'), 'PROTOBUF') AS field,
    harm(subject, format(:'order', 'string iban = 2;', ''), 'PROTOBUF') AS choice
FROM consumed(format(:'order', '', ''), 'PROTOBUF') subject;

-- A Protobuf message is followed when another takes first place.
\set file 'syntax = "proto3"; %s message Order { Line line = 1; int64 amount = 2; } message Line { %s }'
SELECT consumed(format(:'file', '', 'string sku = 1;'), 'PROTOBUF') AS subject \gset
SELECT set_policy(:'subject', 'deprecate_before_remove');
SELECT first, line, harm(:'subject', schema, 'PROTOBUF'), is_compatible(:'subject', schema, 'PROTOBUF')
FROM unnest(ARRAY['message Note { bool seen = 1; }', 'message Batch { repeated Order all = 1; }']) first,
    unnest(ARRAY['string sku = 1;', 'bool gift = 2;']) line, format(:'file', first, line) schema
ORDER BY 1, 2;
SELECT 'breaks:' = ANY (harm(:'subject', replace(format(:'file', '', 'string sku = 1;'), 'Order', 'Sale'), 'PROTOBUF')) AS renamed_breaks;

-- Only a break in an imported message breaks the fields that use it.
SELECT set_compatibility('tag', 'NONE');
SELECT count(register('tag', format('syntax = "proto3"; message Tag { oneof value { %s } }', choices), 'PROTOBUF'))
FROM unnest(ARRAY['string text = 1;', 'string text = 1; bool flag = 2;', 'bytes text = 1;']) choices;
\set tagged 'syntax = "proto3"; import "tag.proto"; message Order { Tag a = 1; Tag b = 2; }'
\set refs '[{"name": "tag.proto", "subject": "tag", "version": %s}]'
SELECT FROM register('tagged', :'tagged', 'PROTOBUF', format(:'refs', 1)::jsonb);
SELECT declare_consumer('tagged', 'c');
SELECT DISTINCT effect FROM impact('tagged', :'tagged', 'PROTOBUF', format(:'refs', 2)::jsonb);
SELECT declare_consumer('tagged', 'c', fields => '{b}');
SELECT DISTINCT effect FROM impact('tagged', :'tagged', 'PROTOBUF', format(:'refs', 3)::jsonb);

-- A change to a named type reaches every path to it.
\set addresses '{"type": "record", "name": "Order", "fields": [{"name": "billing", "type": {"type": "record", "name": "A", "fields": [{"name": "zip", "type": "%s"}]}}, {"name": "shipping", "type": "A"}]}'
SELECT harm(consumed(format(:'addresses', 'int'), fields => '{shipping}'), format(:'addresses', 'string'));
ROLLBACK;
