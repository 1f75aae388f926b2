setup: |
  SELECT register('undone', '"int"'), delete_subject('undone');
  SELECT register('retired', '"int"'), deprecate_subject('retired');
  SELECT register('warned', '"int"'), register('warned', '"float"');

arguments:
  target: ":.promoted:"

reader:
  functions:
    review_version: "'s'"
    search: "'s'"
  routes: |
    GET /schemareg/v1/audit/verification
    GET /schemareg/v1/deprecations
    POST /schemareg/v1/deserialize {"message": "000000000102"}
    GET /schemareg/v1/fields?subject=s
    GET /schemareg/v1/me
    GET /schemareg/v1/policies
    GET /schemareg/v1/search?query=s
    GET /schemareg/v1/stale_references
    GET /schemareg/v1/subjects/s
    GET /schemareg/v1/subjects/s/referrers
    POST /schemareg/v1/subjects/warned/serialize {"value": 1}
    POST /schemareg/v1/subjects/s/validate {"value": 1}
    GET /schemareg/v1/subjects/s/versions
    GET /schemareg/v1/subjects/s/versions/2/review
    GET /schemareg/v1/waivers

writer:
  functions:
    acknowledge: "'warned', 2"
    deprecate_subject: "'s'"
    promote: "'s', ':.promoted:'"
    restore_subject: "'undone'"
    restore_version: "'undone', 1"
    undeprecate_subject: "'retired'"
  routes: |
    PUT /schemareg/v1/subjects/s/deprecation
    DELETE /schemareg/v1/subjects/retired/deprecation
    POST /schemareg/v1/subjects/s/versions/1/promote {"target": ":.promoted:"}
    POST /schemareg/v1/subjects/undone/restore
    POST /schemareg/v1/subjects/undone/versions/1/restore
    POST /schemareg/v1/subjects/warned/versions/2/acknowledge

admin:
  routes: |
    PUT /schemareg/v1/owners {"pattern": "new%", "role": "schemareg_admin"}
    DELETE /schemareg/v1/owners?pattern=owned%25&role=schemareg_admin
    PUT /schemareg/v1/policies {"pattern": "new%", "rule": "no_delete"}
    DELETE /schemareg/v1/policies?pattern=kept%25&rule=no_delete
    POST /schemareg/v1/subjects/warned/waivers {"schema": "\"null\"", "reason": "agreed"}
    DELETE /schemareg/v1/subjects/s/waivers/{fingerprint}
