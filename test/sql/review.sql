\i test/sql/include/begin.sql
-- What the review warns of when a new subject goes from one schema to the other.
CREATE FUNCTION rules_after(old text, new text, format text DEFAULT 'AVRO', new_format text DEFAULT NULL)
RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    subject text := history(new_subject(), format, old);
BEGIN
    RETURN ARRAY(SELECT DISTINCT rule FROM review(subject, new, coalesce(new_format, format))
        WHERE severity = 'warning' ORDER BY 1);
END $$;

-- Names decide what is a rename or a change of unit. The new field is in another place, so only
-- its name and type speak. The rows are the cases that went wrong.
\set rename '{likely_rename}'
\set unit '{likely_rename,unit_changed}'
SELECT old, new, got FROM (VALUES
    ('qty', 'quantity', :'rename'::text[]), ('user_id', 'userId', :'rename'), ('email', 'email_address', :'rename'),
    ('recieved', 'received_at', '{}'), ('adress', 'address', :'rename'), ('timeout_ms', 'timeoutMillis', :'rename'),
    ('timeout_ms', 'timeout_s', :'unit'), ('weightKg', 'weightInGrams', :'unit'), ('priceCents', 'price', :'unit'),
    ('line1', 'line2', '{}'), ('fax', 'country', '{}'), ('min_price', 'max_price', '{}'),
    ('created_at', 'updated_at', '{}')) cases (old, new, expected),
    rules_after(avro(old || ' id'), avro('id ' || new)) got
WHERE got <> expected;

-- A field that takes the place of another is a likely rename, if it has its type.
SELECT rules_after(avro('customer id'), avro('client id')) AS same_type,
    rules_after(avro('customer id'), avro('client:string id')) AS other_type;

-- A change of unit is seen through an alias and through a number.
SELECT rules_after(avro('amount!'), rec('[{"name": "amount_cents", "type": "long", "aliases": ["amount"]}]'));
SELECT 'unit_changed' = ANY (rules_after(shaped('PROTOBUF', 'amount'), shaped('PROTOBUF', 'amount_cents'), 'PROTOBUF')) AS is_seen;

-- A changed default is warned of in every format, and one that is spelled otherwise is not.
SELECT format, rules_after(format(template, '1'), format(template, '2'), format) AS changed,
    rules_after(format(template, '1'), format(template, '1.0'), format) AS respelled
FROM (VALUES ('AVRO', '{"type":"record","name":"R","fields":[{"name":"n","type":"double","default":%s}]}'),
    ('PROTOBUF', 'syntax = "proto2"; message R { optional double n = 1 [default = %s]; }'),
    ('JSON', '{"type":"object","properties":{"n":{"type":"number","default":%s}}}')) cases (format, template);

-- A record's default may gain a member, and a map's may not.
CREATE FUNCTION holder(type jsonb, value jsonb) RETURNS text
RETURN rec(jsonb_build_array(jsonb_build_object('name', 'at', 'type', type, 'default', value)));
SELECT rec('[{"name": "x", "type": "int", "default": 0}]', 'Point') AS x,
    rec('[{"name": "x", "type": "int", "default": 0}, {"name": "y", "type": "int", "default": 0}]', 'Point') AS xy \gset
\set counts '{"type": "map", "values": "int"}'
SELECT rules_after(holder(:'x', '{"x": 1}'), holder(:'xy', '{"x": 1, "y": 0}')) AS gains,
    rules_after(holder(:'x', '{"x": 1}'), holder(:'xy', '{"x": 2, "y": 0}')) AS changes,
    rules_after(holder(:'counts', '{"x": 1}'), holder(:'counts', '{"x": 1, "y": 0}')) AS map_gains;

-- Adding or removing an optional field is quiet.
SELECT format, rules_after(shaped(format, 'id'), shaped(format, 'id note'), format) FROM formats;
SELECT rules_after(avro('id note'), avro('id'));

-- register() raises the warnings, and still registers.
SET LOCAL client_min_messages = notice;
\set VERBOSITY terse
SELECT history('warned', 'AVRO', avro('amount'));
SELECT history('warned', 'AVRO', avro('amount_cents'));
SELECT version FROM get_version('warned');
SET LOCAL client_min_messages = error;

-- diff() follows an alias into a renamed record.
SELECT history('moved', 'AVRO',
    rec(format('[{"name": "addr", "type": %s}]', rec('[{"name": "zip", "type": "int"}]', 'A'))::jsonb),
    rec(format('[{"name": "address", "aliases": ["addr"], "type": %s}]', rec('[{"name": "zip", "type": "long"}]', 'A'))::jsonb));
SELECT * FROM diff('moved', 1, 2);

-- It shows the texts when no field tells them apart.
SELECT history('text', 'JSON', '{"type":"string","maxLength":3}', '{"type":"string","maxLength":9}');
SELECT * FROM diff('text', 1, 2);
SELECT outcome($$SELECT diff('text', 1, 3)$$);

-- Under NONE a break is a warning.
SELECT set_default_compatibility('NONE');
SELECT format, 'unchecked_break' = ANY (rules_after(shaped(format, 'id'), shaped(format, 'id:string'), format)) AS is_warned
FROM formats;
SELECT rules_after(avro('id'), shaped('JSON', 'id'), 'AVRO', 'JSON');
ROLLBACK;
