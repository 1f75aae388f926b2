\set ECHO none
-- Two versions of an event, a value that fits each alone, and the first version in each format
-- with its payload as that format's specification gives it.
SELECT avro('sku:string! count:int!') AS v1,
    rec('[{"name": "sku", "type": "string"}, {"name": "note", "type": "string", "default": "none"}]') AS v2 \gset
\set fits_v1 '{"sku": "a", "count": 1}'
\set fits_v2 '{"sku": "a", "note": "b"}'
CREATE VIEW orders (format, schema, payload) AS VALUES
    ('AVRO', :'v1', '\x026102'::bytea),
    ('PROTOBUF', 'syntax = "proto3"; message Order { string sku = 1; int32 count = 2; }', '\x000a01611001'),
    ('JSON', '{"properties": {"sku": {"type": "string"}, "count": {"type": "integer"}}}', '{"sku":"a","count":1}');
\set ECHO all
