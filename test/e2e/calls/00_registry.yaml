# A call that succeeds, for each function and route, under the least right that it needs.
# test_every_call.py reads every file here, runs their setups in name order as a superuser, and
# fails if the catalog or docs/openapi.yaml has something that none of them lists.
#
# A function is "name: arguments".  A route is "METHOD target", with a JSON body after a space.
# "anyone" is for a function that reads nothing of the registry.

setup: |
  SELECT register('s', '"int"'), register('s', '"long"');
  SELECT register('rec', '{"type": "record", "name": "R", "fields": [{"name": "a", "type": "int"}]}',
      metadata => '{"properties": {"k": "v"}}');
  SELECT register('gone', '"float"'), delete_subject('gone'), delete_subject('gone', true);
  SELECT register(':.empty:s', '"int"'), delete_subject(':.empty:s'), delete_subject(':.empty:s', true);
  SELECT set_compatibility('s', 'BACKWARD'), set_mode('s', 'READWRITE');
  SELECT set_default_compatibility('BACKWARD'), set_default_mode('READWRITE');
  SELECT set_policy('kept%', 'no_delete'), grant_subjects('owned%', 'schemareg_admin');
  SELECT waive('s', '"string"', 'agreed');
  CREATE FUNCTION public.old_hook(schemareg.audit_log) RETURNS void LANGUAGE sql AS '';
  CREATE FUNCTION public.new_hook(schemareg.audit_log) RETURNS void LANGUAGE sql AS '';
  SELECT add_audit_hook('public.old_hook');
  SET ROLE schemareg_reader;
  SELECT declare_consumer('s', 'old');
  RESET ROLE;

# test_growth.py calls each function that takes a subject, a schema or a message on large ones.
# These are for its other arguments, by name.
arguments:
  config: '{"normalize": true}'
  consumer: c1
  edit: '{"metadata": {"properties": {"k": "v"}}}'
  fingerprint: none
  format: canonical
  level: FULL
  method: GET
  mode: READONLY
  path: /subjects/%s/versions
  reason: growth

anyone:
  functions:
    deferred_consumers: ""
    message_guid: '''\x000000000102'''
    message_id: '''\x000000000102'''
    read_avro_file: "NULL"

reader:
  functions:
    attention_items: "'level_none'"
    audit_head: ""
    declare_consumer: "'s', 'new'"
    deserialize: '''\x000000000102'''
    diff: "'s', 1, 2"
    drop_consumer: "'s', 'old'"
    export_registry: ""
    format_schema: "1, 'canonical'"
    get_compatibility: "'s'"
    get_default_compatibility: ""
    get_default_config: ""
    get_default_mode: ""
    get_mode: "'s'"
    get_schema: "1"
    get_subject_config: "'s'"
    get_version: "'s'"
    impact: |
      's', '"double"'
    is_compatible: |
      's', '"double"'
    is_compatible_with: |
      's', '"double"'
    is_valid: "'s', '1'"
    is_valid_message: '''s'', ''\x000000000102'''
    lookup: |
      's', '"int"'
    request_for_view: "'GET', '/subjects/%s/versions', 's'"
    review: |
      's', '"double"'
    schema_fields: "1"
    serialize: "'s', 1, '1'"
    tags: "'rec'"
    validate: "'s', '1'"
    validate_message: '''s'', ''\x000000000102'''
    verify_audit: ""
  routes: |
    GET /
    POST /
    GET /subjects
    POST /subjects/s {"schema": "\"int\""}
    GET /subjects/rec/metadata?key=k&value=v
    GET /subjects/s/versions
    GET /subjects/s/versions/1
    GET /subjects/s/versions/1/schema
    GET /subjects/s/versions/1/referencedby
    POST /compatibility/subjects/s/versions {"schema": "\"double\""}
    POST /compatibility/subjects/s/versions/1 {"schema": "\"double\""}
    GET /schemas
    GET /schemas/types
    GET /schemas/ids/1
    GET /schemas/ids/1/schema
    GET /schemas/ids/1/subjects
    GET /schemas/ids/1/versions
    GET /schemas/guids/{guid}
    GET /schemas/guids/{guid}/ids
    GET /config
    GET /config/s
    GET /mode
    GET /mode/s
    GET /contexts
    GET /v1/metadata/id
    GET /v1/metadata/version
    GET /v1/metadata/deployment
    POST /schemareg/v1/subjects/s/review {"schema": "\"double\""}
    POST /schemareg/v1/subjects/s/impact {"schema": "\"double\""}
    GET /schemareg/v1/subjects/s/diff?from=1&to=2
    GET /schemareg/v1/consumers
    GET /schemareg/v1/subjects/s/consumers
    PUT /schemareg/v1/subjects/s/consumers/new {}
    DELETE /schemareg/v1/subjects/s/consumers/old
    GET /schemareg/v1/attention
    GET /schemareg/v1/audit

writer:
  functions:
    delete_subject: "'s'"
    delete_version: "'s', 1"
    edit_tags: |
      'rec', '{"tagsToAdd": [{"schemaEntity": {"entityPath": "R.a", "entityType": "sr_field"}, "tags": ["PII"]}]}'
    register: |
      's', '"double"'
  routes: |
    POST /subjects/s/versions {"schema": "\"double\""}
    POST /subjects/rec/versions/1/tags {"metadata": {"properties": {"k": "w"}}}
    DELETE /subjects/s
    DELETE /subjects/s/versions/1

admin:
  functions:
    add_audit_hook: "'public.new_hook'"
    delete_context: "'.empty'"
    drop_audit_hook: "'public.old_hook'"
    drop_policy: "'kept%', 'no_delete'"
    drop_waiver: "'s', (SELECT fingerprint FROM schemareg.schema_waivers WHERE subject = 's')"
    erase_schema: "4, reason => 'leak'"
    grant_subjects: "'s%', 'schemareg_writer'"
    import_registry: |
      ARRAY['{"subject": "in", "version": 1, "id": 9000, "schema": "\"int\""}'::jsonb]
    import_schemas_topic: |
      E'{"keytype": "CONFIG", "subject": "in", "magic": 0}\t{"compatibilityLevel": "FULL"}'
    rebuild_derived: ""
    reset_compatibility: "'s'"
    reset_default_compatibility: ""
    reset_default_config: ""
    reset_default_mode: ""
    reset_mode: "'s'"
    reset_subject_config: "'s'"
    revoke_subjects: "'owned%', 'schemareg_admin'"
    set_compatibility: "'s', 'FULL'"
    set_default_compatibility: "'FULL'"
    set_default_config: |
      '{"normalize": true}'
    set_default_mode: "'READONLY'"
    set_mode: "'s', 'READONLY'"
    set_policy: "'s', 'no_delete'"
    set_subject_config: |
      's', '{"normalize": true}'
    skip_ids: "1"
    waive: |
      's', '"boolean"', 'agreed'
  routes: |
    PUT /config {"compatibility": "FULL"}
    DELETE /config
    PUT /config/s {"compatibility": "FULL"}
    DELETE /config/s
    PUT /mode {"mode": "READONLY"}
    DELETE /mode
    PUT /mode/s {"mode": "READONLY"}
    DELETE /mode/s
    DELETE /contexts/.empty
    PUT /schemareg/v1/config {"compatibility": "FULL"}
    PUT /schemareg/v1/config/s {"compatibility": "FULL"}

# These take the lock, and change only what is computed from audited rows.
unaudited: [rebuild_derived]

# Each only passes a request to the router, whose routes are above, or raises the router's refusal.
routers: [rest, request, read_request, answer_proxied, api_raise]

# These select from a view of schemareg_api with the caller's rights.
relationships: [config, consumers, fields, subjects, versions]
