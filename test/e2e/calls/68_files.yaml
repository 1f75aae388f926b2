reader:
  functions:
    diff_contexts: "'.', '.other'"
    get_files: ""
    get_source: "'s'"
    review_files: |
      '{"new.avsc": "\"int\""}'
    version_fields: "'rec'"
  routes: |
    GET /schemareg/v1/diff?from=.&to=.other
    GET /schemareg/v1/files
    GET /schemareg/v1/owners
    GET /schemareg/v1/subjects
    POST /schemareg/v1/files/review {"files": {"new.avsc": "\"int\""}}
    GET /schemareg/v1/subjects/s/versions/1/fields
    GET /schemareg/v1/subjects/s/versions/1/source

writer:
  functions:
    register_files: |
      '{"new.avsc": "\"int\""}'
  routes: |
    POST /schemareg/v1/files/register {"files": {"new.avsc": "\"int\""}}
