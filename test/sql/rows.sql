\i test/sql/include/begin.sql
SET LOCAL TimeZone = UTC;
SET LOCAL DateStyle = ISO;

-- A subject lands in a table that is made for it.
SELECT register('orders', $${"type": "record", "name": "Order", "fields": [
    {"name": "orderId", "type": "int", "doc": "It's unique"},
    {"name": "total", "type": {"type": "bytes", "logicalType": "decimal", "precision": 6, "scale": 2}},
    {"name": "placedAt", "type": {"type": "long", "logicalType": "timestamp-millis"}},
    {"name": "state", "type": {"type": "enum", "name": "State", "symbols": ["NEW", "PAID"]}, "default": "NEW"},
    {"name": "tags", "type": {"type": "array", "items": "string"}, "default": []},
    {"name": "to", "type": ["null", {"type": "record", "name": "Address", "fields": [{"name": "city", "type": "string"}]}], "default": null}]}$$) > 0 AS registered;
SELECT sync_table('orders', 'public."My Orders"');
CREATE TABLE topic AS SELECT serialize('orders', 1,
    '{"orderId": 1, "total": 12.5, "placedAt": "2024-02-29T13:45:10.5Z", "to": {"city": "Oslo"}}') AS message;
INSERT INTO public."My Orders" SELECT o.* FROM topic, deserialize_row(NULL::public."My Orders", message) o RETURNING *;
SELECT serialize_row('orders', o) = message AS same_bytes FROM public."My Orders" o, topic;
SELECT table_ddl('orders', 'public."My Orders"') = '' AS up_to_date;

-- A new version adds and widens.  An old message gets a new column's default.
SELECT register('orders', $${"type": "record", "name": "Order", "fields": [
    {"name": "orderId", "type": "long"},
    {"name": "total", "type": ["null", {"type": "bytes", "logicalType": "decimal", "precision": 6, "scale": 2}]},
    {"name": "note", "type": "string", "default": "it's; DROP TABLE topic"}]}$$) > 0 AS registered;
SELECT sync_table('orders', 'public."My Orders"');
SELECT o.order_id, o.note FROM topic, deserialize_row(NULL::public."My Orders", message) o;

-- What would lose data is refused.
CREATE TABLE narrow (order_id boolean);
SELECT sync_table('orders', 'narrow');

-- The DDL is the caller's own.
SET LOCAL ROLE schemareg_reader;
SELECT sync_table('orders', 'pg_catalog.pg_am');
RESET ROLE;

-- An enum and a composite type grow with the schema.
CREATE TYPE public.state AS ENUM ('new');
CREATE TYPE public.address AS ();
CREATE TABLE public.typed (order_id int, total numeric(4, 3), placed_at date, state state, tags varchar(3)[], "to" address);
SELECT table_ddl('orders', 'typed', 1);

-- A query's row needs no table.  Names match across spellings, and by alias.
SELECT register('people', $${"type": "record", "name": "Person", "fields": [
    {"name": "firstName", "type": "string"}, {"name": "age", "type": "int", "aliases": ["years"], "default": 0},
    {"name": "seen", "type": {"type": "long", "logicalType": "timestamp-millis"}, "default": 0}]}$$) > 0 AS registered;
SELECT deserialize(serialize_row('people', p)) FROM (SELECT 'Ann' AS first_name, 30 AS years) p;
SELECT serialize_row('people', p) FROM (SELECT 'Ann' AS first_name, 1 AS other) p;
SELECT serialize_row('people', p) FROM (SELECT 'Ann' AS first_name, timestamptz '2024-01-01 00:00:00.0001Z' AS seen) p;
SELECT serialize_row('people', p) FROM (SELECT NULL::text AS first_name) p;
SELECT serialize_row('people', 5);
SELECT serialize_row('people', NULL::topic) IS NULL AS tombstone, deserialize_row(NULL::topic, NULL) IS NULL AS tombstone;

-- A column's own limits hold, and the first argument fills what the message lacks.
CREATE DOMAIN adult AS int CHECK (VALUE >= 18);
CREATE TYPE person AS (first_name varchar(3), age adult, source text);
SELECT deserialize_row((NULL, NULL, 'kafka')::person, serialize('people', 1, '{"firstName": "Ann", "age": 30}'));
SELECT deserialize_row(NULL::person, serialize('people', 1, '{"firstName": "Ann", "age": 3}'));
SELECT deserialize_row(NULL::person, serialize('people', 1, '{"firstName": "Anne", "age": 30}'));

-- A function sees a type as it is now, though it last ran in this transaction.
CREATE FUNCTION as_person(message bytea) RETURNS text LANGUAGE plpgsql AS $$ BEGIN RETURN deserialize_row(NULL::person, message); END $$;
SELECT as_person(serialize('people', 1, '{"firstName": "Ann", "age": 30}'));
ALTER TYPE person DROP ATTRIBUTE age, ADD ATTRIBUTE seen date;
SELECT as_person(serialize('people', 1, '{"firstName": "Ann", "age": 30}'));

-- Protobuf and JSON Schema land too.
SELECT register('p', 'syntax = "proto3"; import "google/protobuf/timestamp.proto";
    message M { uint64 big = 1; Kind kind = 2; google.protobuf.Timestamp at = 3; map<string, int32> counts = 4; repeated bytes blobs = 5; }
    enum Kind { KIND_UNSPECIFIED = 0; KIND_A = 1; }', 'PROTOBUF') > 0 AS registered;
SELECT sync_table('p', 'public.p');
SELECT (deserialize_row(NULL::p, serialize('p', 1, '{"big": 18446744073709551615, "kind": "KIND_A", "counts": {"a": 1}, "blobs": ["AP8="]}'))).*;
SELECT register('j', '{"type": "object", "required": ["id"], "properties": {"id": {"type": "integer"},
    "At": {"type": "string", "format": "date-time"}, "at": {"type": ["number", "null"]}}}', 'JSON') > 0 AS registered;
SELECT sync_table('j', 'public.j');
SELECT (deserialize_row(NULL::j, serialize('j', 1, '{"id": 5.0, "At": "2024-01-01T00:00:00+02:00", "at": 1.50}'))).*;

-- A poison message gives its reason, and the others their values.
SELECT r.* FROM unnest(ARRAY[serialize('people', 1, '{"firstName": "Ann"}'), '\x', '\x7b7d', '\x007fffffff00',
    serialize('people', 1, '{"firstName": "Ann"}') || '\x00'::bytea, NULL]) message, try_deserialize(message) r;
SELECT * FROM try_deserialize('\x', reader_subject => 'no such');
ROLLBACK;
