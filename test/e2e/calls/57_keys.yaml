setup: |
  SELECT create_kek('k', 'local-kms', 'id'), create_kek('spare', 'local-kms', 'id');
  SELECT create_kek('gone', 'local-kms', 'id'), delete_kek('gone');
  SELECT create_dek('k', 's', 'AAAA'), create_dek('k', 'gone', 'AAAA'), delete_dek('k', 'gone', 1);
  SELECT register('associated', '"int"'), create_association('t', 'associated', resource_id => 'r');

arguments:
  kek_name: k
  encrypted_key_material: AAAA
  topic: stretched
  algorithm: AES256_GCM
  options: "{}"

refused: |
  POST /dek-registry/v1/keks/k/test
  POST /associations:batchGet
  POST /associations:batchMutate

reader:
  routes: |
    GET /dek-registry/v1/keks
    GET /dek-registry/v1/keks/k
    GET /dek-registry/v1/keks/k/deks
    GET /dek-registry/v1/keks/k/deks/s
    GET /dek-registry/v1/keks/k/deks/s/versions
    GET /dek-registry/v1/keks/k/deks/s/versions/1
    GET /associations/resources/-/t
    GET /associations/resources/r
    GET /associations/subjects/associated

writer:
  functions:
    create_association: "'u', 'associated'"
    create_dek: "'k', 'new', 'AAAA'"
    create_kek: "'new', 'local-kms', 'id'"
    delete_association: "'r'"
    delete_dek: "'k', 's', 1"
    undelete_dek: "'k', 'gone', 1"
  routes: |
    POST /dek-registry/v1/keks {"name": "new", "kmsType": "local-kms", "kmsKeyId": "id"}
    POST /dek-registry/v1/keks/k/deks {"subject": "new", "encryptedKeyMaterial": "AAAA"}
    POST /dek-registry/v1/keks/k/deks/new {"encryptedKeyMaterial": "AAAA"}
    DELETE /dek-registry/v1/keks/k/deks/s
    DELETE /dek-registry/v1/keks/k/deks/s/versions/1
    POST /dek-registry/v1/keks/k/deks/gone/undelete
    POST /dek-registry/v1/keks/k/deks/gone/versions/1/undelete
    POST /associations {"resourceName": "u", "resourceNamespace": "n", "resourceId": "u", "associations": [{"subject": "associated"}]}
    PUT /associations/resources/u {"resourceName": "u", "resourceNamespace": "n", "associations": [{"subject": "associated"}]}
    DELETE /associations/resources/r

admin:
  functions:
    delete_kek: "'spare'"
    rewrap_dek: "'k', 's', 'BBBB'"
    undelete_kek: "'gone'"
    update_kek: "'k', doc => 'd'"
  routes: |
    PUT /dek-registry/v1/keks/k {"doc": "d"}
    DELETE /dek-registry/v1/keks/spare
    DELETE /dek-registry/v1/keks/gone?permanent=true
    POST /dek-registry/v1/keks/gone/undelete
    POST /dek-registry/v1/keks/k/deks/s?rewrap=true {"encryptedKeyMaterial": "BBBB"}
    DELETE /dek-registry/v1/keks/k/deks/gone?permanent=true
