CREATE TABLE public.shipments (id bigint PRIMARY KEY, note text);
SELECT schemareg.bind_table('public.shipments', options => '{"name": "Shipment"}');
ALTER TABLE public.shipments ADD weight real;
