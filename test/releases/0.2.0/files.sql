SELECT count(*) FROM schemareg.register_files(jsonb_build_object(
    'proto/shop/price.proto', E'syntax = "proto3";\n// In cents.\nmessage Price { int64 cents = 1; }',
    'shop/Sku.avsc', '{"type": "fixed", "name": "shop.Sku", "size": 8}'), 'from git');
