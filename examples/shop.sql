-- A small shop's registry, to browse in the console. A second run adds nothing.
SELECT NOT EXISTS (SELECT FROM schemareg.archive WHERE subject = 'shop.Money') AS is_new \gset
\if :is_new
BEGIN;
SET LOCAL search_path = schemareg, public;
SET LOCAL client_min_messages = error;
SELECT format('CREATE ROLE %I IN ROLE schemareg_reader', team)
FROM unnest(ARRAY['checkout_team', 'logistics_team']) team WHERE to_regrole(team) IS NULL \gexec

SELECT register('shop.Money', '{
  "type": "record", "name": "Money", "namespace": "shop",
  "fields": [
    {"name": "cents", "type": "long", "doc": "In the smallest unit of the currency."},
    {"name": "currency", "type": "string", "doc": "An ISO 4217 code."}
  ]
}', reason => 'one way to write a sum');

SELECT register('shop.Customer', '{
  "type": "record", "name": "Customer", "namespace": "shop",
  "fields": [
    {"name": "name", "type": "string", "confluent:tags": ["PII"]},
    {"name": "email", "type": "string", "doc": "Where the receipt goes.", "confluent:tags": ["PII"]}
  ]
}', reason => 'shared with support');

\set shared '[{"name": "shop.Money", "subject": "shop.Money", "version": 1}, {"name": "shop.Customer", "subject": "shop.Customer", "version": 1}]'
SELECT register('checkout.paid-value', format('{
  "type": "record", "name": "OrderPaid", "namespace": "shop",
  "doc": "The payment provider has confirmed an order.",
  "fields": [
    {"name": "order_id", "type": {"type": "string", "logicalType": "uuid"}},
    {"name": "paid_at", "type": {"type": "long", "logicalType": "timestamp-millis"}},
    {"name": "customer", "type": "Customer"},
    {"name": "total", "type": "Money", "doc": "With tax and shipping."},
    {"name": "weight", "type": "int", "doc": "Of the whole order (g)."}%s
  ]
}', more), refs => :'shared', reason => why)
FROM (VALUES ('', 'first release'), (',
    {"name": "coupon", "type": ["null", "string"], "default": null}', 'coupons launch'), (',
    {"name": "coupon", "type": ["null", "string"], "default": null},
    {"name": "gift", "type": "boolean", "default": false, "doc": "Leave the price off the slip."}',
    'gift wrapping')) AS versions (more, why);

SELECT register('checkout.refunded-value', '{
  "type": "record", "name": "Refund", "namespace": "shop",
  "fields": [{"name": "order_id", "type": "string"}, {"name": "amount", "type": "Money"}]
}', refs => jsonb_path_query_array(:'shared', '$[0]'));

SELECT register('parcels.scanned-value', format('syntax = "proto3";
package shop;

message Scan {
  string parcel_id = 1;
  Stage stage = 2; // Where the parcel is on its way.
  %s
}

enum Stage {
  STAGE_UNKNOWN = 0;
  STAGE_PACKED = 1;
  STAGE_DELIVERED = 2;
}
', last), 'PROTOBUF', reason => why)
FROM (VALUES ('int64 depot = 3;', 'first release'), ('int32 depot = 3;', 'smaller messages')) AS versions (last, why);

SELECT register(subject, '{
  "title": "PageView",
  "type": "object",
  "properties": {
    "url": {"type": "string", "format": "uri"},
    "visitor": {"type": "string", "description": "From a cookie.", "confluent:tags": ["PII"]},
    "seconds": {"type": "integer", "minimum": 0}
  },
  "required": ["url"],
  "additionalProperties": false
}', 'JSON') FROM unnest(ARRAY['site.clicks-value', 'site.views-value']) subject;

CREATE TABLE public.stock (sku text PRIMARY KEY, on_hand integer NOT NULL, bin text);
SELECT bind_table('public.stock');

SELECT grant_subjects('checkout.%', 'checkout_team', '#checkout'), grant_subjects('parcels.%', 'logistics_team', '#depot');
SELECT set_compatibility('checkout.paid-value', 'FULL', 'finance replays the topic');
SELECT set_policy('checkout.%', 'no_float_money', reason => 'sums must add up');
SELECT declare_consumer('checkout.paid-value', 'invoicing'), declare_consumer('site.clicks-value', 'dashboard'),
       declare_consumer('checkout.paid-value', 'warehouse', 1, '{order_id,weight}');
SELECT deprecate_subject('site.clicks-value', now() + interval '90 days', 'site.views-value', 'One topic is enough.');
SELECT promote('checkout.paid-value', ':.staging:');
COMMIT;
\endif
