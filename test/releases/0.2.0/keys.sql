SELECT schemareg.create_kek('pii', 'local-kms', 'key-1', '{"region": "eu", "a": "é"}', 'For e-mail addresses');
SELECT schemareg.create_dek('pii', 'customer', 'AAAA'), schemareg.create_dek('pii', 'customer', 'BBBB', 2);
SELECT schemareg.delete_dek('pii', 'customer', 1);
SELECT schemareg.register('customer', '"string"'), schemareg.create_association('customers', 'customer');
