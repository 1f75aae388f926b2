openapi: 3.1.0
info:
  title: pg_schemareg
  version: 0.2.0
  description: >-
    The REST API, which rest.md explains. Every path may follow the prefix /contexts/{context}.
    Bodies are shown as application/json; application/vnd.schemaregistry.v1+json and
    application/vnd.schemaregistry+json are the same.
servers:
  - url: http://127.0.0.1:8081
security: [{}, {password: []}, {token: []}]

paths:
  /:
    get: &root
      summary: Check that the server answers
      responses: {"200": {$ref: "#/components/responses/Empty"}, default: &error {$ref: "#/components/responses/Error"}}
    post: *root

  /subjects:
    get:
      summary: List subjects, by default those of every context
      parameters:
        - &subjectPrefix {name: subjectPrefix, in: query, schema: &string {type: string}, description: "ab, :.context:ab, or :*:ab for every context"}
        - &deleted {name: deleted, in: query, schema: &boolean {type: boolean}, description: Include what is soft-deleted}
        - &deletedOnly {name: deletedOnly, in: query, schema: *boolean}
        - &offset {name: offset, in: query, schema: {type: integer, minimum: 0}}
        - &limit {name: limit, in: query, schema: &integer {type: integer}}
      responses: &names {"200": {$ref: "#/components/responses/Names"}, default: *error}
  /subjects/{subject}:
    parameters:
      - &subject {name: subject, in: path, required: true, schema: *string, description: "name or :.context:name"}
    post:
      summary: Find the version that has a schema
      parameters:
        - &normalize {name: normalize, in: query, schema: *boolean}
        - *deleted
        - &format {name: format, in: query, schema: *string, description: "resolved (Avro); serialized or ignore_extensions (Protobuf)"}
      requestBody: &submission {$ref: "#/components/requestBodies/Submission"}
      responses: &aVersion {"200": {$ref: "#/components/responses/Version"}, default: *error}
    delete:
      summary: Delete every version of a subject
      parameters:
        - &permanent {name: permanent, in: query, schema: *boolean}
        - &reason {name: reason, in: query, schema: *string, description: For the audit log}
      responses: &numbers {"200": {$ref: "#/components/responses/Numbers"}, default: *error}
  /subjects/{subject}/metadata:
    parameters: [*subject]
    get:
      summary: Get the highest version whose metadata has these properties
      parameters:
        - {name: key, in: query, schema: &strings {type: array, items: *string}}
        - {name: value, in: query, schema: *strings}
        - *deleted
        - *format
      responses: *aVersion
  /subjects/{subject}/versions:
    parameters: [*subject]
    get:
      summary: List a subject's versions
      parameters: [*deleted, *deletedOnly, {name: deletedAsNegative, in: query, schema: *boolean}, *offset, *limit]
      responses: *numbers
    post:
      summary: Register a schema
      parameters: [*normalize, *format, *reason]
      requestBody: *submission
      responses: &registered {"200": {$ref: "#/components/responses/Registered"}, default: *error}
  /subjects/{subject}/versions/{version}:
    parameters: &subjectAndVersion
      - *subject
      - {name: version, in: path, required: true, schema: *string, description: "A positive number, latest or -1"}
    get:
      summary: Get a version
      parameters:
        - *deleted
        - *format
        - &referenceFormat {name: referenceFormat, in: query, schema: *string, description: qualified gives references their context}
        - &findTags {name: findTags, in: query, schema: *strings, description: "Inline tags to report, or * for all"}
      responses: *aVersion
    delete:
      summary: Delete a version
      parameters: [*permanent, *reason]
      responses:
        "200": {description: The version's number, content: {application/json: {schema: *integer}}}
        default: *error
  /subjects/{subject}/versions/{version}/schema:
    parameters: *subjectAndVersion
    get:
      summary: Get a version's text
      parameters: [*deleted, *format]
      responses: &text {"200": {description: "The schema itself, which for Protobuf is not JSON"}, default: *error}
  /subjects/{subject}/versions/{version}/referencedby:
    parameters: *subjectAndVersion
    get:
      summary: List the ids of the schemas that refer to a version
      parameters: [*deleted, *offset, *limit]
      responses: *numbers
  /subjects/{subject}/versions/{version}/tags:
    parameters: *subjectAndVersion
    post:
      summary: Register a version again with other tags, metadata or rules
      parameters: [*reason]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/TagEdit"}}}}
      responses: *registered

  /compatibility/subjects/{subject}/versions:
    parameters: [*subject]
    post:
      summary: Check a schema against the versions that the level names
      parameters: &checkParameters [{name: verbose, in: query, schema: *boolean}, *normalize]
      requestBody: *submission
      responses: &verdict {"200": {$ref: "#/components/responses/Verdict"}, default: *error}
  /compatibility/subjects/{subject}/versions/{version}:
    parameters: *subjectAndVersion
    post:
      summary: Check a schema against one version
      parameters: *checkParameters
      requestBody: *submission
      responses: *verdict

  /schemas:
    get:
      summary: List up to 1,000 versions, by default of the default context
      parameters:
        - *subjectPrefix
        - *deleted
        - {name: latestOnly, in: query, schema: *boolean}
        - {name: aliases, in: query, schema: *boolean}
        - {name: ruleType, in: query, schema: *string}
        - {name: resourceType, in: query, schema: *string}
        - {name: associationType, in: query, schema: *string}
        - {name: lifecycle, in: query, schema: *string}
        - *offset
        - *limit
      responses:
        "200":
          description: Versions, by subject and number
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Version"}}}}
        default: *error
  /schemas/types:
    get:
      summary: List the schema types
      responses: *names
  /schemas/ids/{id}:
    parameters: &id [{name: id, in: path, required: true, schema: *integer}]
    get:
      summary: Get a schema by id
      parameters:
        - &holder {name: subject, in: query, schema: *string, description: The subject or context to look in}
        - *format
        - *referenceFormat
        - *findTags
        - {name: fetchMaxId, in: query, schema: *boolean}
      responses: &aSchema {"200": {$ref: "#/components/responses/Schema"}, default: *error}
  /schemas/ids/{id}/schema:
    parameters: *id
    get:
      summary: Get a schema's text by id
      parameters: [*holder, *format]
      responses: *text
  /schemas/ids/{id}/subjects:
    parameters: *id
    get:
      summary: List the subjects that hold an id
      parameters: [*holder, *deleted, *offset, *limit]
      responses: *names
  /schemas/ids/{id}/versions:
    parameters: *id
    get:
      summary: List the versions that hold an id
      parameters: [*holder, *deleted, *offset, *limit]
      responses:
        "200":
          description: One version per subject
          content:
            application/json:
              schema: {type: array, items: {required: [subject, version], properties: {subject: *string, version: *integer}}}
        default: *error
  /schemas/guids/{guid}:
    parameters: &guid [{name: guid, in: path, required: true, schema: *string}]
    get:
      summary: Get a schema by guid
      parameters: [*format]
      responses: *aSchema
  /schemas/guids/{guid}/ids:
    parameters: *guid
    get:
      summary: List a guid's id in each context
      responses:
        "200":
          description: Ids, by context
          content:
            application/json:
              schema: {type: array, items: {required: [context, id], properties: {context: *string, id: *integer}}}
        default: *error

  /config:
    get: &getConfig
      summary: Get a config record
      parameters: &inherit
        - {name: defaultToGlobal, in: query, schema: *boolean, description: Give what is in effect}
      responses: &aConfig {"200": {$ref: "#/components/responses/Config"}, default: *error}
    put: &putConfig
      summary: Patch a config record; null clears a field
      parameters: [*reason]
      requestBody: {required: true, content: &configUpdate {application/json: {schema: {$ref: "#/components/schemas/ConfigUpdate"}}}}
      responses: {"200": {description: The whole record, content: *configUpdate}, default: *error}
    delete: &deleteConfig
      summary: Remove a config record, and return it
      parameters: [*reason]
      responses: *aConfig
  /config/{subject}:
    parameters: [*subject]
    get: *getConfig
    put: *putConfig
    delete: *deleteConfig

  /mode:
    get: &getMode
      summary: Get a mode
      parameters: *inherit
      responses: &aMode
        "200": {description: The mode, content: &mode {application/json: {schema: {$ref: "#/components/schemas/Mode"}}}}
        default: *error
    put: &putMode
      summary: Set a mode; null clears it
      parameters: [{name: force, in: query, schema: *boolean, description: Enter IMPORT although versions exist}, *reason]
      requestBody: {required: true, content: *mode}
      responses: *aMode
    delete: &deleteMode
      summary: Remove a mode, and return it
      parameters: [{name: recursive, in: query, schema: *boolean, description: Clear a context's subjects too}, *reason]
      responses: *aMode
  /mode/{subject}:
    parameters: [*subject]
    get: *getMode
    put: *putMode
    delete: *deleteMode

  /contexts:
    get:
      summary: List the contexts
      parameters: [{name: contextPrefix, in: query, schema: *string}, *offset, *limit]
      responses: *names
  /contexts/{context}:
    parameters: [{name: context, in: path, required: true, schema: *string}]
    delete:
      summary: Remove a context that has no versions
      parameters: [*reason]
      responses: {"204": {description: It is gone}, default: *error}

  /v1/metadata/id:
    get:
      summary: Identify the cluster and the database
      responses:
        "200":
          description: The system identifier and the database's name
          content:
            application/json:
              schema:
                required: [scope]
                properties:
                  scope: {properties: {path: *strings, clusters: &stringMap {type: object, additionalProperties: *string}}}
        default: *error
  /v1/metadata/version:
    get:
      summary: Get the Confluent release that is followed, and the extension's version
      responses:
        "200":
          description: The two versions
          content: {application/json: {schema: {required: [version, commitId], properties: {version: *string, commitId: *string}}}}
        default: *error
  /v1/metadata/deployment:
    get:
      summary: Get the deployment's attributes, of which there are none
      responses:
        "200":
          description: An empty list
          content: {application/json: {schema: {required: [attributes], properties: {attributes: *strings}}}}
        default: *error

  /schemareg/v1/subjects/{subject}/review:
    parameters: [*subject]
    post:
      summary: Review a schema as registering it would, with warnings
      parameters: [*normalize]
      requestBody: *submission
      responses:
        "200":
          description: The verdict and the findings
          content:
            application/json:
              schema:
                type: object
                properties:
                  is_compatible: *boolean
                  findings: {type: array, items: {$ref: "#/components/schemas/row.review", properties: {severity: {enum: [error, warning, info]}}}}
        default: *error
  /schemareg/v1/subjects/{subject}/impact:
    parameters: [*subject]
    post:
      summary: List the consumers that a schema would harm
      requestBody: *submission
      responses:
        "200":
          description: A row for each consumer and field
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/row.impact", properties: {effect: {enum: [breaks, starves, misreads]}}}}}}
        default: *error
  /schemareg/v1/subjects/{subject}/counterexamples:
    parameters: [*subject]
    post:
      summary: Show messages that would harm a reader, if a schema were registered
      requestBody: *submission
      responses:
        "200":
          description: A row for each field, direction and effect, with its payload in hex
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/row.counterexamples", properties: {direction: {enum: [backward, forward]}, effect: {enum: [breaks, starves, misreads]}}}}}}
        default: *error
  /schemareg/v1/subjects/{subject}/versions/{version}/sample:
    parameters: *subjectAndVersion
    get:
      summary: Make up a valid value of a version
      parameters:
        - {name: seed, in: query, schema: {type: integer, format: int64}, description: One seed always gives one value}
      responses:
        "200":
          description: The value, as serialize() takes it
          content: {application/json: {schema: {type: object, required: [value], properties: {value: {}}}}}
        default: *error
  /schemareg/v1/subjects/{subject}/versions/{version}/ddl/{table}:
    parameters: *subjectAndVersion
    get:
      summary: Give the DDL that makes or widens a table so that it holds a version's messages
      parameters:
        - &table {name: table, in: path, required: true, schema: *string, description: "As in SQL, and in the schema public unless it names another"}
      responses:
        "200":
          description: The statements, or an empty text if the table is up to date
          content: {application/json: {schema: {type: object, required: [ddl], properties: {ddl: *string}}}}
        default: *error
  /schemareg/v1/tables:
    get:
      summary: List the tables that are bound to subjects
      responses:
        "200":
          description: The bindings
          content: {application/json: {schema: {type: array, items: &binding {$ref: "#/components/schemas/row.table_bindings"}}}}
        default: *error
  /schemareg/v1/tables/findings:
    get:
      summary: Judge every bound table as it is now
      responses: &tableFindings
        "200":
          description: The findings
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/row.check_tables"}}}}
        default: *error
  /schemareg/v1/tables/{table}/findings:
    parameters: [*table]
    get:
      summary: Judge one bound table as it is now
      responses: *tableFindings
  /schemareg/v1/tables/{table}/schema:
    parameters: [*table]
    get:
      summary: Give the schema of a table's rows or keys
      parameters:
        - {name: style, in: query, schema: &style {enum: [row, debezium, debezium_flat]}}
        - {name: schema_type, in: query, schema: *string}
        - {name: part, in: query, schema: {enum: [value, key]}}
        - {name: options, in: query, schema: *string, description: A JSON object}
      responses:
        "200":
          description: The schema
          content: {application/json: {schema: {type: object, required: [schema, schema_type], properties: {schema: *string, schema_type: *string}}}}
        default: *error
  /schemareg/v1/tables/{table}/binding:
    parameters: [*table]
    put:
      summary: Bind a table to a subject
      parameters: [*reason]
      requestBody:
        content: {application/json: {schema: {type: object, properties: {subject: *string, style: *style, schema_type: *string, options: {type: object}, on_change: {enum: [register, check, warn]}, reason: *string}}}}
      responses:
        "200":
          description: The binding
          content: {application/json: {schema: *binding}}
        default: *error
    delete:
      summary: Unbind a table
      parameters:
        - {name: subject, in: query, schema: *string, description: Only from this subject}
        - *reason
      responses:
        "200":
          description: How many bindings were removed
          content: {application/json: {schema: {type: object, required: [unbound], properties: {unbound: {type: integer}}}}}
        default: *error
  /schemareg/v1/files:
    get:
      summary: Get the latest sources and all that they import, each at its path
      parameters:
        - &pattern {name: pattern, in: query, schema: *string, description: "Of subjects, as for LIKE"}
      responses:
        "200":
          description: The files, by path
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/row.get_files"}}}}
        default: *error
  /schemareg/v1/files/review:
    post:
      summary: Judge a set of schema files as a whole, and store nothing
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [files]
              properties:
                files: &files
                  oneOf:
                    - {type: object, additionalProperties: *string, description: From paths to texts}
                    - {type: array, items: {type: object, required: [path, text], properties: {path: *string, text: *string, root: *string, subjects: *strings}}}
                diff: {type: boolean, description: Give each changed file a member "changes"}
      responses: &judgedFiles
        "200":
          description: What each file comes to, and the findings
          content:
            application/json:
              schema:
                type: object
                required: [is_compatible, files, findings]
                properties:
                  is_compatible: *boolean
                  files: {type: array, items: {$ref: "#/components/schemas/row.register_files"}}
                  findings: {type: array, items: {$ref: "#/components/schemas/row.review_files"}}
        default: *error
  /schemareg/v1/files/register:
    post:
      summary: Register a set of schema files, all or none. A refusal has the members of the answer too
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, required: [files], properties: {files: *files, reason: *string, dry_run: *boolean}}}}
      responses: *judgedFiles
  /schemareg/v1/subjects/{subject}/versions/{version}/source:
    parameters: *subjectAndVersion
    get:
      summary: Get a version's text as it was written
      responses:
        "200":
          description: The source, or the canonical text where none was kept
          content: {application/json: {schema: {type: object, required: [source], properties: {source: *string}}}}
        default: *error
  /schemareg/v1/subjects/{subject}/versions/{version}/fields:
    parameters: *subjectAndVersion
    get:
      summary: List a version's fields, with its comments as docs
      responses:
        "200":
          description: The fields, parents first
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/row.version_fields"}}}}
        default: *error
  /schemareg/v1/diff:
    get:
      summary: List how the latest versions of two contexts differ
      parameters:
        - {name: from, in: query, required: true, schema: *string}
        - {name: to, in: query, required: true, schema: *string}
        - *pattern
      responses:
        "200":
          description: The changes, by subject
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/row.diff_contexts"}}}}
        default: *error
  /schemareg/v1/subjects/{subject}/diff:
    parameters: [*subject]
    get:
      summary: List what changed between two versions
      parameters:
        - {name: from, in: query, required: true, schema: *string}
        - {name: to, in: query, schema: *string, description: By default the latest}
      responses:
        "200":
          description: A row for each change
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/row.diff"}}}}
        default: *error
  /schemareg/v1/consumers:
    get: &listConsumers
      summary: List declared consumers
      parameters: [*offset, *limit]
      responses:
        "200":
          description: Consumers, by subject and name
          content: {application/json: {schema: {type: array, items: &consumer {$ref: "#/components/schemas/row.consumers"}}}}
        default: *error
  /schemareg/v1/subjects/{subject}/consumers:
    parameters: [*subject]
    get: *listConsumers
  /schemareg/v1/subjects/{subject}/consumers/{consumer}:
    parameters: [*subject, {name: consumer, in: path, required: true, schema: *string}]
    put:
      summary: Declare the version and fields that a consumer reads
      parameters: [*reason]
      requestBody: {required: true, content: {application/json: {schema: {type: object, properties: {version: *integer, fields: *strings, reason: *string}}}}}
      responses: &aConsumer {"200": {description: The declaration, content: {application/json: {schema: *consumer}}}, default: *error}
    delete:
      summary: Forget a consumer
      parameters: [*reason]
      responses: *aConsumer
  /schemareg/v1/subjects:
    get:
      summary: Page through the live subjects, up to 1,000 at a time
      parameters:
        - {name: after, in: query, schema: *string, description: The last subject already seen}
        - {name: context, in: query, schema: *string, description: By default every context}
        - {name: pattern, in: query, schema: *string, description: A LIKE pattern for the name without its context}
        - {name: schema_type, in: query, schema: *string}
        - {name: level, in: query, schema: *string}
        - {name: owner, in: query, schema: *string}
        - *limit
      responses:
        "200":
          description: Rows of the view subjects, in order of subject
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/row.subjects"}}}}
        default: *error
  /schemareg/v1/config:
    put: &putLevel
      summary: Set a level, with a reason and an expiry
      parameters: [*reason]
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [compatibility], properties: {compatibility: {$ref: "#/components/schemas/Level"}, reason: *string, expires_at: &time {type: string, format: date-time}}}
      responses:
        "200":
          description: The level now in effect, and when it ends
          content: {application/json: {schema: {type: object, properties: {compatibility: *string, expires_at: &stringOrNull {type: [string, "null"]}}}}}
        default: *error
  /schemareg/v1/config/{subject}:
    parameters: [*subject]
    put: *putLevel
  /schemareg/v1/me:
    get:
      summary: Say who the caller is, and what it may do
      parameters:
        - {name: subject, in: query, schema: *string, description: "Also say whether it may write to this subject"}
      responses:
        "200":
          description: The caller
          content: {application/json: {schema: {type: object, required: [role, is_writer, is_admin], properties: {role: *string, is_writer: *boolean, is_admin: *boolean, may_write: *boolean}}}}
        default: *error
  /schemareg/v1/search:
    get:
      summary: Rank subjects by name, field, tag, doc, owner, id or guid
      parameters:
        - {name: query, in: query, required: true, schema: *string}
        - {name: context, in: query, schema: *string}
        - {name: pattern, in: query, schema: *string}
        - {name: schema_type, in: query, schema: *string}
        - {name: level, in: query, schema: *string}
        - {name: owner, in: query, schema: *string}
        - *limit
      responses:
        "200":
          description: The best first, 50 by default. The filters are those of the list of subjects, and choose among the best 1,000
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/row.search"}}}}
        default: *error
  /schemareg/v1/fields:
    get:
      summary: Find fields of live versions by at least one condition
      parameters:
        - {name: subject, in: query, schema: *string}
        - {name: name, in: query, schema: *string}
        - {name: path, in: query, schema: *string}
        - {name: tag, in: query, schema: *string}
        - *offset
        - *limit
      responses:
        "200":
          description: Rows of the view fields
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/row.fields"}}}}
        default: *error
  /schemareg/v1/subjects/{subject}:
    parameters: [*subject]
    get:
      summary: Describe a subject that has a live or soft-deleted version
      responses:
        "200":
          description: Its level, the scope that sets it (null for the built-in default), and more
          content: {application/json: {schema: {type: object, required: [subject, latest_version, versions, deleted_versions, compatibility, level_scope, level_expires_at, mode, may_write, deprecation], properties: {subject: *string, latest_version: {type: [integer, "null"]}, versions: *integer, deleted_versions: *integer, compatibility: *string, level_scope: *stringOrNull, level_expires_at: *stringOrNull, mode: *string, may_write: *boolean, deprecation: {oneOf: [{$ref: "#/components/schemas/row.deprecations"}, {type: "null"}]}}}}}
        default: *error
  /schemareg/v1/subjects/{subject}/versions:
    parameters: [*subject]
    get:
      summary: List who registered each version, when and why
      parameters:
        - *offset
        - *limit
      responses:
        "200":
          description: Rows of the view history, newest first
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/row.history"}}}}
        default: *error
  /schemareg/v1/subjects/{subject}/referrers:
    parameters: [*subject]
    get:
      summary: List the versions that refer to a subject directly
      parameters:
        - *offset
        - *limit
      responses:
        "200":
          description: Rows of the view referrers
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/row.referrers"}}}}
        default: *error
  /schemareg/v1/stale_references:
    get:
      summary: List versions that refer to an outdated one
      parameters:
        - {name: latest_only, in: query, schema: *boolean}
        - *offset
        - *limit
      responses:
        "200":
          description: Rows of the view stale_references
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/row.stale_references"}}}}
        default: *error
  /schemareg/v1/subjects/{subject}/restore:
    parameters: [*subject]
    post:
      summary: Bring back the versions that a subject's delete took
      parameters:
        - *reason
      requestBody:
        content: {application/json: {schema: {type: object, properties: {reason: *string}}}}
      responses:
        "200":
          description: A row for each version
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/row.restore_subject"}}}}
        default: *error
  /schemareg/v1/subjects/{subject}/versions/{version}/restore:
    parameters: *subjectAndVersion
    post:
      summary: Bring back a soft-deleted version
      parameters:
        - *reason
      requestBody:
        content: {application/json: {schema: {type: object, properties: {reason: *string}}}}
      responses:
        "200":
          description: One row
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/row.restore_version"}}}}
        default: *error
  /schemareg/v1/subjects/{subject}/versions/{version}/promote:
    parameters: *subjectAndVersion
    post:
      summary: Copy a version and its references to another subject or context
      parameters:
        - *reason
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, required: [target], properties: {target: *string, dry_run: *boolean, reason: *string}}}}
      responses:
        "200":
          description: A row for each reference, and last for the version
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/row.promote"}}}}
        default: *error
  /schemareg/v1/subjects/{subject}/versions/{version}/review:
    parameters: *subjectAndVersion
    get:
      summary: Review a stored version against those before it
      responses:
        "200":
          description: The findings
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/row.review_version"}}}}
        default: *error
  /schemareg/v1/subjects/{subject}/versions/{version}/acknowledge:
    parameters: *subjectAndVersion
    post:
      summary: Take a version's warnings off the list of what needs a look
      parameters:
        - *reason
      requestBody:
        content: {application/json: {schema: {type: object, properties: {reason: *string}}}}
      responses: {"200": {$ref: "#/components/responses/Empty"}, default: *error}
  /schemareg/v1/subjects/{subject}/deprecation:
    parameters: [*subject]
    put:
      summary: Deprecate a subject
      parameters:
        - *reason
      requestBody:
        content: {application/json: {schema: {type: object, properties: {sunset: *time, successor: *string, reason: *string}}}}
      responses:
        "200":
          description: The deprecation
          content: {application/json: {schema: {$ref: "#/components/schemas/row.deprecations"}}}
        default: *error
    delete:
      summary: Withdraw a deprecation
      parameters:
        - *reason
      responses: {"200": {$ref: "#/components/responses/Empty"}, default: *error}
  /schemareg/v1/deprecations:
    get:
      summary: List deprecated subjects
      parameters:
        - *offset
        - *limit
      responses:
        "200":
          description: Rows of the view deprecations
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/row.deprecations"}}}}
        default: *error
  /schemareg/v1/attention:
    get:
      summary: List what needs a look
      parameters:
        - {name: kind, in: query, schema: *string}
        - {name: subject, in: query, schema: *string, description: "Only those about this subject"}
        - *offset
        - *limit
      responses:
        "200":
          description: Rows of the view attention, all of them without a limit
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/row.attention"}}}}
        default: *error
  /schemareg/v1/audit:
    get:
      summary: Page through the audit log, up to 1,000 rows at a time
      parameters:
        - {name: after, in: query, schema: *integer, description: "Only rows with a higher seq"}
        - {name: before, in: query, schema: *integer, description: "Only rows with a lower seq"}
        - {name: newest_first, in: query, schema: *boolean}
        - {name: subject, in: query, schema: *string}
        - {name: actor, in: query, schema: *string}
        - {name: action, in: query, schema: *string}
        - {name: alerts, in: query, schema: *boolean, description: "Only alerts"}
        - *limit
      responses:
        "200":
          description: Rows of audit_log in order of seq, with the hash in hexadecimal
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/row.audit_log"}}}}
        default: *error
  /schemareg/v1/audit/verification:
    get:
      summary: Verify the audit chain, and the tables against it
      parameters:
        - {name: head_seq, in: query, schema: *integer, description: "Of a head that was kept elsewhere"}
        - {name: head_hash, in: query, schema: *string}
      responses:
        "200":
          description: The present head, and the first 1,000 signs of tampering
          content: {application/json: {schema: {type: object, required: [head, problems], properties: {head: {$ref: "#/components/schemas/row.audit_head"}, problems: {type: array, items: {$ref: "#/components/schemas/row.verify_audit"}}}}}}
        default: *error
  /schemareg/v1/policies:
    get:
      summary: List policies
      parameters:
        - {name: subject, in: query, schema: *string, description: "Only those that apply to this subject"}
        - *offset
        - *limit
      responses:
        "200":
          description: Rows of the view policies
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/row.policies"}}}}
        default: *error
    put:
      summary: Set a policy
      parameters:
        - *reason
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, required: [pattern, rule], properties: {pattern: *string, rule: *string, options: {type: object, additionalProperties: true}, severity: {enum: [error, warning, info]}, reason: *string}}}}
      responses: {"200": {$ref: "#/components/responses/Empty"}, default: *error}
    delete:
      summary: Drop a policy
      parameters:
        - {name: pattern, in: query, required: true, schema: *string}
        - {name: rule, in: query, required: true, schema: *string}
        - *reason
      responses: {"200": {$ref: "#/components/responses/Empty"}, default: *error}
  /schemareg/v1/waivers:
    get:
      summary: List waivers
      parameters:
        - {name: subject, in: query, schema: *string, description: "Only those about this subject"}
        - *offset
        - *limit
      responses:
        "200":
          description: Rows of the view waivers
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/row.waivers"}}}}
        default: *error
  /schemareg/v1/subjects/{subject}/waivers:
    parameters: [*subject]
    post:
      summary: Let one schema be registered once, whatever it breaks
      parameters:
        - *reason
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, required: [schema], properties: {schema: *string, schemaType: *string, references: {type: array, items: {}}, reason: *string}}}}
      responses:
        "200":
          description: The waiver
          content: {application/json: {schema: {$ref: "#/components/schemas/row.waivers"}}}
        default: *error
  /schemareg/v1/subjects/{subject}/waivers/{fingerprint}:
    parameters: [*subject, {name: fingerprint, in: path, required: true, schema: *string}]
    delete:
      summary: Withdraw a waiver
      parameters:
        - *reason
      responses: {"200": {$ref: "#/components/responses/Empty"}, default: *error}
  /schemareg/v1/owners:
    get:
      summary: List who owns which subjects
      parameters:
        - {name: subject, in: query, schema: *string, description: "Only this subject's owners"}
        - *offset
        - *limit
      responses:
        "200":
          description: Rows of the view owners
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/row.owners"}}}}
        default: *error
    put:
      summary: Give a role the subjects like a pattern
      parameters:
        - *reason
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, required: [pattern, role], properties: {pattern: *string, role: *string, contact: *string, reason: *string}}}}
      responses: {"200": {$ref: "#/components/responses/Empty"}, default: *error}
    delete:
      summary: Take them back
      parameters:
        - {name: pattern, in: query, required: true, schema: *string}
        - {name: role, in: query, required: true, schema: *string}
        - *reason
      responses: {"200": {$ref: "#/components/responses/Empty"}, default: *error}
  /schemareg/v1/subjects/{subject}/serialize:
    parameters: [*subject]
    post:
      summary: Write a value in Confluent's wire format
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, required: [value], properties: {value: {}, version: *integer, message_name: *string, options: {type: object}}}}}
      responses:
        "200":
          description: The message
          content: {application/json: {schema: {type: object, required: [message], properties: {message: {type: string, contentEncoding: base16}}}}}
        default: *error
  /schemareg/v1/subjects/{subject}/validate:
    parameters: [*subject]
    post:
      summary: Hold a value, or else a whole message, to one or all live versions
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, properties: {value: {}, message: *string, encoding: {enum: [hex, base64], default: hex}, version: *integer, message_name: *string}}}}
      responses:
        "200":
          description: The verdict
          content: {application/json: {schema: {type: object, required: [is_valid, violations], properties: {is_valid: *boolean, violations: {type: array, items: {$ref: "#/components/schemas/row.violation"}}}}}}
        default: *error
  /schemareg/v1/deserialize:
    post:
      summary: Read a message in Confluent's wire format
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, required: [message], properties: {message: *string, encoding: {enum: [hex, base64], default: hex}, reader_subject: *string, options: {type: object}, reader_version: *integer}}}}
      responses:
        "200":
          description: Its schema and its value
          content: {application/json: {schema: {type: object, required: [id, context, schema_type, value], properties: {id: *integer, context: *string, schema_type: *string, value: {}}}}}
        default: *error

  /dek-registry/v1/keks:
    get:
      summary: List KEKs
      parameters:
        - *subjectPrefix
        - *deleted
        - *offset
        - *limit
      responses:
        "200":
          description: Names
          content: {application/json: {schema: {type: array, items: *string}}}
        default: *error
    post:
      summary: Name a key of a KMS
      parameters:
        - *reason
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Kek"}}}
      responses:
        "200":
          description: The KEK
          content: {application/json: {schema: {$ref: "#/components/schemas/Kek"}}}
        default: *error
  /dek-registry/v1/keks/{name}:
    parameters: [{name: name, in: path, required: true, schema: *string}]
    get:
      summary: Get a KEK
      parameters:
        - *deleted
      responses:
        "200":
          description: The KEK
          content: {application/json: {schema: {$ref: "#/components/schemas/Kek"}}}
        default: *error
    put:
      summary: Change a KEK's properties or doc
      parameters:
        - *reason
      requestBody:
        required: true
        content: {application/json: {schema: {type: object}}}
      responses:
        "200":
          description: The KEK
          content: {application/json: {schema: {$ref: "#/components/schemas/Kek"}}}
        default: *error
    delete:
      summary: Delete a KEK
      parameters: [{name: permanent, in: query, schema: *boolean}, *reason]
      responses: {"204": {description: Done}, default: *error}
  /dek-registry/v1/keks/{name}/undelete:
    parameters: [{name: name, in: path, required: true, schema: *string}]
    post:
      summary: Undelete a KEK
      parameters: [*reason]
      responses: {"204": {description: Done}, default: *error}
  /dek-registry/v1/keks/{name}/test:
    parameters: [{name: name, in: path, required: true, schema: *string}]
    post:
      summary: Refused, since no KEK is shared
      responses: {default: *error}
  /dek-registry/v1/keks/{name}/deks:
    parameters: [{name: name, in: path, required: true, schema: *string}]
    get:
      summary: List the subjects that have a DEK
      parameters:
        - *deleted
        - *offset
        - *limit
      responses:
        "200":
          description: Names
          content: {application/json: {schema: {type: array, items: *string}}}
        default: *error
    post:
      summary: Store a DEK
      parameters:
        - {name: rewrap, in: query, schema: *boolean, description: "Replace the material of one that exists"}
        - *reason
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, required: [encryptedKeyMaterial], properties: {subject: *string, version: *integer, algorithm: {$ref: "#/components/schemas/Algorithm"}, encryptedKeyMaterial: *string, deleted: *boolean}}}}
      responses:
        "200":
          description: The DEK
          content: {application/json: {schema: {$ref: "#/components/schemas/Dek"}}}
        default: *error
  /dek-registry/v1/keks/{name}/deks/{subject}:
    parameters: [{name: name, in: path, required: true, schema: *string}, *subject]
    get:
      summary: Get version 1 of a DEK
      parameters:
        - {name: algorithm, in: query, schema: {$ref: "#/components/schemas/Algorithm"}}
        - *deleted
      responses:
        "200":
          description: The DEK
          content: {application/json: {schema: {$ref: "#/components/schemas/Dek"}}}
        default: *error
    post:
      summary: Store a DEK
      parameters:
        - {name: rewrap, in: query, schema: *boolean, description: "Replace the material of one that exists"}
        - *reason
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, required: [encryptedKeyMaterial], properties: {subject: *string, version: *integer, algorithm: {$ref: "#/components/schemas/Algorithm"}, encryptedKeyMaterial: *string, deleted: *boolean}}}}
      responses:
        "200":
          description: The DEK
          content: {application/json: {schema: {$ref: "#/components/schemas/Dek"}}}
        default: *error
    delete:
      summary: Delete every version of a DEK
      parameters: [{name: algorithm, in: query, schema: {$ref: "#/components/schemas/Algorithm"}}, {name: permanent, in: query, schema: *boolean}, *reason]
      responses: {"204": {description: Done}, default: *error}
  /dek-registry/v1/keks/{name}/deks/{subject}/undelete:
    parameters: [{name: name, in: path, required: true, schema: *string}, *subject]
    post:
      summary: Undelete every version of a DEK
      parameters: [{name: algorithm, in: query, schema: {$ref: "#/components/schemas/Algorithm"}}, *reason]
      responses: {"204": {description: Done}, default: *error}
  /dek-registry/v1/keks/{name}/deks/{subject}/versions:
    parameters: [{name: name, in: path, required: true, schema: *string}, *subject]
    get:
      summary: List a DEK's versions
      parameters:
        - {name: algorithm, in: query, schema: {$ref: "#/components/schemas/Algorithm"}}
        - *deleted
        - *offset
        - *limit
      responses:
        "200":
          description: Numbers
          content: {application/json: {schema: {type: array, items: *integer}}}
        default: *error
  /dek-registry/v1/keks/{name}/deks/{subject}/versions/{version}:
    parameters: [{name: name, in: path, required: true, schema: *string}, *subject, {name: version, in: path, required: true, schema: *string}]
    get:
      summary: Get a version of a DEK
      parameters:
        - {name: algorithm, in: query, schema: {$ref: "#/components/schemas/Algorithm"}}
        - *deleted
      responses:
        "200":
          description: The DEK
          content: {application/json: {schema: {$ref: "#/components/schemas/Dek"}}}
        default: *error
    delete:
      summary: Delete a version of a DEK
      parameters: [{name: algorithm, in: query, schema: {$ref: "#/components/schemas/Algorithm"}}, {name: permanent, in: query, schema: *boolean}, *reason]
      responses: {"204": {description: Done}, default: *error}
  /dek-registry/v1/keks/{name}/deks/{subject}/versions/{version}/undelete:
    parameters: [{name: name, in: path, required: true, schema: *string}, *subject, {name: version, in: path, required: true, schema: *string}]
    post:
      summary: Undelete a version of a DEK
      parameters: [{name: algorithm, in: query, schema: {$ref: "#/components/schemas/Algorithm"}}, *reason]
      responses: {"204": {description: Done}, default: *error}
  /associations:
    post:
      summary: Create WEAK associations
      parameters:
        - {name: context, in: query, schema: *string}
        - {name: dryRun, in: query, schema: *boolean}
        - *reason
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Resource"}}}
      responses:
        "200":
          description: The resource, with the associations that are new
          content: {application/json: {schema: {$ref: "#/components/schemas/Resource"}}}
        default: *error
  /associations/resources/{resourceNamespace}/{resourceName}:
    parameters: [{name: resourceNamespace, in: path, required: true, schema: *string}, {name: resourceName, in: path, required: true, schema: *string}]
    get:
      summary: List a topic's associations; - matches any
      parameters:
        - {name: resourceType, in: query, schema: *string}
        - {name: associationType, in: query, schema: *string}
        - {name: lifecycle, in: query, schema: *string}
        - *offset
        - *limit
      responses:
        "200":
          description: Associations
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Association"}}}}
        default: *error
  /associations/resources/{resourceId}:
    parameters: [{name: resourceId, in: path, required: true, schema: *string}]
    get:
      summary: List a resource's associations
      parameters:
        - {name: resourceType, in: query, schema: *string}
        - {name: associationType, in: query, schema: *string}
        - {name: lifecycle, in: query, schema: *string}
        - *offset
        - *limit
      responses:
        "200":
          description: Associations
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Association"}}}}
        default: *error
    put:
      summary: Create WEAK associations
      parameters:
        - {name: context, in: query, schema: *string}
        - {name: dryRun, in: query, schema: *boolean}
        - *reason
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Resource"}}}
      responses:
        "200":
          description: The resource, with the associations that are new
          content: {application/json: {schema: {$ref: "#/components/schemas/Resource"}}}
        default: *error
    delete:
      summary: Delete a resource's associations
      parameters: [{name: resourceType, in: query, schema: *string}, {name: associationType, in: query, schema: *string}, {name: dryRun, in: query, schema: *boolean}, *reason]
      responses: {"204": {description: Done}, default: *error}
  /associations/subjects/{subject}:
    parameters: [*subject]
    get:
      summary: List a subject's associations
      parameters:
        - {name: resourceType, in: query, schema: *string}
        - {name: associationType, in: query, schema: *string}
        - {name: lifecycle, in: query, schema: *string}
        - *offset
        - *limit
      responses:
        "200":
          description: Associations
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Association"}}}}
        default: *error
  /associations:batchGet:
    post:
      summary: Refused
      responses: {default: *error}
  /associations:batchMutate:
    post:
      summary: Refused
      responses: {default: *error}

components:
  securitySchemes:
    password: {type: http, scheme: basic, description: A PostgreSQL role and its password}
    token: {type: http, scheme: bearer, bearerFormat: JWT}

  requestBodies:
    Submission:
      required: true
      content: {application/json: {schema: {$ref: "#/components/schemas/Submission"}}}

  responses:
    Error:
      description: A refusal. The first three digits of the code are the status, except in a 503.
      content:
        application/json:
          schema: {type: object, required: [error_code, message], properties: {error_code: *integer, message: *string}}
    Empty:
      description: An empty object
      content: {application/json: {schema: {type: object, maxProperties: 0}}}
    Names:
      description: Names, in order
      content: {application/json: {schema: *strings}}
    Numbers:
      description: Numbers, in order
      content: {application/json: {schema: {type: array, items: *integer}}}
    Version:
      description: A version
      content: {application/json: {schema: {$ref: "#/components/schemas/Version"}}}
    Registered:
      description: The new version, or the one that already had the schema
      content: {application/json: {schema: {$ref: "#/components/schemas/Stored", required: [id, version, schema]}}}
    Schema:
      description: A schema, without its id
      content: {application/json: {schema: {$ref: "#/components/schemas/Stored", required: [schema, ts, deleted]}}}
    Verdict:
      description: The verdict, with its reasons if verbose
      content:
        application/json:
          schema: {type: object, required: [is_compatible], properties: {is_compatible: *boolean, messages: *strings}}
    Config:
      description: A config record
      content:
        application/json:
          schema:
            allOf: [{$ref: "#/components/schemas/Settings"}]
            required: [compatibilityLevel]
            properties: {compatibilityLevel: &level {$ref: "#/components/schemas/Level"}}
            unevaluatedProperties: false

  schemas:
    Content:
      type: object
      properties:
        schema: *string
        schemaType: {enum: [AVRO, JSON, PROTOBUF], default: AVRO}
        references:
          type: array
          items: {required: [name, subject, version], properties: {name: *string, subject: *string, version: *integer}}
        metadata: &metadata {$ref: "#/components/schemas/Metadata"}
        ruleSet: &ruleSet {$ref: "#/components/schemas/RuleSet"}
    Submission:
      allOf: [{$ref: "#/components/schemas/Content"}]
      properties:
        version: {type: integer, description: "The number that it must get, or -1 to compare with the latest only"}
        id: {type: integer, description: Only in IMPORT mode}
        schemaTagsToAdd: &tags {$ref: "#/components/schemas/Tags"}
        schemaTagsToRemove: *tags
        propagateSchemaTags: *boolean
    Stored:
      allOf: [{$ref: "#/components/schemas/Content"}]
      required: [guid, schemaType]
      properties:
        subject: *string
        version: *integer
        id: *integer
        guid: {type: string, format: uuid}
        associations: {type: array, items: {$ref: "#/components/schemas/Association"}}
        ts: {type: integer, description: "When it last changed, in milliseconds since 1970"}
        deleted: *boolean
        schemaTags: *tags
        aliases: *strings
        maxId: *integer
      unevaluatedProperties: false
    Version:
      allOf: [{$ref: "#/components/schemas/Stored"}]
      required: [subject, version, id, schemaType]
      properties: {subject: *string, version: *integer, id: *integer, schemaType: *string}
    Metadata:
      type: object
      properties:
        tags: {type: object, additionalProperties: *strings}
        properties: *stringMap
        sensitive: *strings
    RuleSet:
      type: object
      properties:
        migrationRules: &rules {type: array, items: {$ref: "#/components/schemas/Rule"}}
        domainRules: *rules
        encodingRules: *rules
        enableAt: {enum: [ALL, CLIENT, GATEWAY, SERVER, NONE]}
    Rule:
      type: object
      required: [name, type]
      properties:
        name: *string
        doc: *string
        kind: {enum: [TRANSFORM, CONDITION], default: TRANSFORM}
        mode: {enum: [WRITEREAD, WRITE, READ, UPGRADE, DOWNGRADE, UPDOWN], default: WRITEREAD}
        type: *string
        tags: *strings
        params: *stringMap
        expr: *string
        onSuccess: *string
        onFailure: *string
        disabled: *boolean
    Tags:
      type: array
      items:
        required: [schemaEntity]
        properties:
          schemaEntity:
            required: [entityPath, entityType]
            properties: {entityPath: *string, entityType: {enum: [sr_record, sr_field]}}
          tags: *strings
    TagEdit:
      type: object
      properties:
        newVersion: *integer
        tagsToAdd: *tags
        tagsToRemove: *tags
        metadata: *metadata
        ruleSet: *ruleSet
        rulesToMerge: *ruleSet
        rulesToRemove: *strings
    Algorithm: {enum: [AES128_GCM, AES256_GCM, AES256_SIV], default: AES256_GCM}
    Kek: {type: object, required: [name, kmsType, kmsKeyId], properties: {name: *string, kmsType: *string, kmsKeyId: *string, kmsProps: {type: object}, doc: *string, shared: *boolean, ts: *integer, deleted: *boolean}}
    Dek: {type: object, required: [kekName, subject, version, algorithm, encryptedKeyMaterial, ts], properties: {kekName: *string, subject: *string, version: *integer, algorithm: {$ref: "#/components/schemas/Algorithm"}, encryptedKeyMaterial: *string, ts: *integer, deleted: *boolean}}
    Resource: {type: object, required: [resourceName, resourceNamespace], properties: {resourceName: *string, resourceNamespace: *string, resourceId: *string, resourceType: *string, associations: {type: array, items: {type: object, properties: {subject: *string, associationType: {enum: [key, value]}, lifecycle: *string, frozen: *boolean}}}}}
    Association: {type: object, required: [resourceName, resourceNamespace, resourceId, resourceType, subject, associationType, lifecycle, frozen, guid, createTs, updateTs], properties: {resourceName: *string, resourceNamespace: *string, resourceId: *string, resourceType: *string, subject: *string, associationType: {enum: [key, value]}, lifecycle: *string, frozen: *boolean, guid: *string, createTs: *integer, updateTs: *integer}}
    Level:
      enum: [NONE, BACKWARD, BACKWARD_TRANSITIVE, FORWARD, FORWARD_TRANSITIVE, FULL, FULL_TRANSITIVE]
    Settings:
      type: object
      properties:
        alias: *string
        aliasForDeks: *string
        normalize: *boolean
        validateFields: *boolean
        validateFormats: *boolean
        validateNewSchemas: *boolean
        validateRules: *boolean
        compatibilityPolicy: {enum: [STRICT, LENIENT]}
        compatibilityGroup: *string
        defaultMetadata: *metadata
        overrideMetadata: *metadata
        defaultRuleSet: *ruleSet
        overrideRuleSet: *ruleSet
    ConfigUpdate:
      allOf: [{$ref: "#/components/schemas/Settings"}]
      properties: {compatibility: *level}
    Mode:
      type: object
      properties:
        mode: {type: [string, "null"], description: "READWRITE, READONLY, READONLY_OVERRIDE, IMPORT or FORWARD"}
    # From here on, scripts/openapi writes this file.
    row.attention:
      type: object
      required: ["kind", "subject", "version", "rule", "since", "actor", "reason", "expires_at", "detail"]
      properties:
        kind: {type: [string, "null"]}
        subject: {type: [string, "null"]}
        version: {type: [integer, "null"]}
        rule: {type: [string, "null"]}
        since: {type: [string, "null"], format: date-time}
        actor: {type: [string, "null"]}
        reason: {type: [string, "null"]}
        expires_at: {type: [string, "null"], format: date-time}
        detail: {type: [string, "null"]}
    row.audit_head:
      type: object
      required: ["seq", "hash"]
      properties:
        seq: {type: [integer, "null"]}
        hash: {type: [string, "null"], contentEncoding: base16}
    row.audit_log:
      type: object
      required: ["seq", "at", "actor", "login", "client_addr", "front", "action", "subject", "relation", "before", "after", "old_level", "new_level", "reason", "alert", "hash"]
      properties:
        seq: {type: [integer, "null"]}
        at: {type: [string, "null"], format: date-time}
        actor: {type: [string, "null"]}
        login: {type: [string, "null"]}
        client_addr: {type: [string, "null"]}
        front: {type: [string, "null"]}
        action: {type: [string, "null"]}
        subject: {type: [string, "null"]}
        relation: {type: [string, "null"]}
        before: {}
        after: {}
        old_level: {type: [string, "null"]}
        new_level: {type: [string, "null"]}
        reason: {type: [string, "null"]}
        alert: {type: [boolean, "null"]}
        hash: {type: [string, "null"], contentEncoding: base16}
    row.check_tables:
      type: object
      required: ["relation", "subject", "severity", "rule", "column_name", "path", "version", "message", "hint"]
      properties:
        relation: {type: [string, "null"]}
        subject: {type: [string, "null"]}
        severity: {type: [string, "null"]}
        rule: {type: [string, "null"]}
        column_name: {type: [string, "null"]}
        path: {type: [string, "null"]}
        version: {type: [integer, "null"]}
        message: {type: [string, "null"]}
        hint: {type: [string, "null"]}
    row.consumers:
      type: object
      required: ["subject", "consumer", "version", "fields", "declared_by", "declared_at"]
      properties:
        subject: {type: [string, "null"]}
        consumer: {type: [string, "null"]}
        version: {type: [integer, "null"]}
        fields: {type: [array, "null"], items: {type: [string, "null"]}}
        declared_by: {type: [string, "null"]}
        declared_at: {type: [string, "null"], format: date-time}
    row.counterexamples:
      type: object
      required: ["path", "version", "direction", "effect", "value", "payload", "detail"]
      properties:
        path: {type: [string, "null"]}
        version: {type: [integer, "null"]}
        direction: {type: [string, "null"]}
        effect: {type: [string, "null"]}
        value: {}
        payload: {type: [string, "null"], contentEncoding: base16}
        detail: {type: [string, "null"]}
    row.deprecations:
      type: object
      required: ["subject", "sunset", "successor", "deprecated_at", "deprecated_by", "reason"]
      properties:
        subject: {type: [string, "null"]}
        sunset: {type: [string, "null"], format: date-time}
        successor: {type: [string, "null"]}
        deprecated_at: {type: [string, "null"], format: date-time}
        deprecated_by: {type: [string, "null"]}
        reason: {type: [string, "null"]}
    row.diff:
      type: object
      required: ["path", "change", "before", "after"]
      properties:
        path: {type: [string, "null"]}
        change: {type: [string, "null"]}
        before: {type: [string, "null"]}
        after: {type: [string, "null"]}
    row.diff_contexts:
      type: object
      required: ["subject", "from_version", "to_version", "path", "change", "before", "after"]
      properties:
        subject: {type: [string, "null"]}
        from_version: {type: [integer, "null"]}
        to_version: {type: [integer, "null"]}
        path: {type: [string, "null"]}
        change: {type: [string, "null"]}
        before: {type: [string, "null"]}
        after: {type: [string, "null"]}
    row.fields:
      type: object
      required: ["subject", "version", "path", "name", "type", "nullable", "default_value", "doc", "deprecated", "id", "tags"]
      properties:
        subject: {type: [string, "null"]}
        version: {type: [integer, "null"]}
        path: {type: [string, "null"]}
        name: {type: [string, "null"]}
        type: {type: [string, "null"]}
        nullable: {type: [boolean, "null"]}
        default_value: {type: [string, "null"]}
        doc: {type: [string, "null"]}
        deprecated: {type: [boolean, "null"]}
        id: {type: [integer, "null"]}
        tags: {type: [array, "null"], items: {type: [string, "null"]}}
    row.get_files:
      type: object
      required: ["path", "subject", "version", "id", "schema_type", "source", "displaces"]
      properties:
        path: {type: [string, "null"]}
        subject: {type: [string, "null"]}
        version: {type: [integer, "null"]}
        id: {type: [integer, "null"]}
        schema_type: {type: [string, "null"]}
        source: {type: [string, "null"]}
        displaces: {}
    row.history:
      type: object
      required: ["subject", "version", "id", "guid", "schema_type", "state", "created_at", "created_by", "reason", "changed_at", "has_warnings"]
      properties:
        subject: {type: [string, "null"]}
        version: {type: [integer, "null"]}
        id: {type: [integer, "null"]}
        guid: {type: [string, "null"], format: uuid}
        schema_type: {type: [string, "null"]}
        state: {type: [string, "null"]}
        created_at: {type: [string, "null"], format: date-time}
        created_by: {type: [string, "null"]}
        reason: {type: [string, "null"]}
        changed_at: {type: [string, "null"], format: date-time}
        has_warnings: {type: [boolean, "null"]}
    row.impact:
      type: object
      required: ["consumer", "path", "effect", "version", "declared_by", "message"]
      properties:
        consumer: {type: [string, "null"]}
        path: {type: [string, "null"]}
        effect: {type: [string, "null"]}
        version: {type: [integer, "null"]}
        declared_by: {type: [string, "null"]}
        message: {type: [string, "null"]}
    row.owners:
      type: object
      required: ["pattern", "role", "contact", "granted_at", "granted_by", "reason"]
      properties:
        pattern: {type: [string, "null"]}
        role: {type: [string, "null"]}
        contact: {type: [string, "null"]}
        granted_at: {type: [string, "null"], format: date-time}
        granted_by: {type: [string, "null"]}
        reason: {type: [string, "null"]}
    row.policies:
      type: object
      required: ["pattern", "rule", "options", "severity", "set_at", "set_by", "reason"]
      properties:
        pattern: {type: [string, "null"]}
        rule: {type: [string, "null"]}
        options: {}
        severity: {type: [string, "null"]}
        set_at: {type: [string, "null"], format: date-time}
        set_by: {type: [string, "null"]}
        reason: {type: [string, "null"]}
    row.promote:
      type: object
      required: ["from_subject", "from_version", "to_subject", "to_version", "id", "action"]
      properties:
        from_subject: {type: [string, "null"]}
        from_version: {type: [integer, "null"]}
        to_subject: {type: [string, "null"]}
        to_version: {type: [integer, "null"]}
        id: {type: [integer, "null"]}
        action: {type: [string, "null"]}
    row.referrers:
      type: object
      required: ["subject", "version", "referrer_subject", "referrer_version", "referrer_id", "referrer_state"]
      properties:
        subject: {type: [string, "null"]}
        version: {type: [integer, "null"]}
        referrer_subject: {type: [string, "null"]}
        referrer_version: {type: [integer, "null"]}
        referrer_id: {type: [integer, "null"]}
        referrer_state: {type: [string, "null"]}
    row.register_files:
      type: object
      required: ["file", "subject", "schema_type", "action", "version", "id"]
      properties:
        file: {type: [string, "null"]}
        subject: {type: [string, "null"]}
        schema_type: {type: [string, "null"]}
        action: {type: [string, "null"]}
        version: {type: [integer, "null"]}
        id: {type: [integer, "null"]}
    row.restore_subject:
      type: object
      required: ["version", "id", "created_at", "compatibility", "config"]
      properties:
        version: {type: [integer, "null"]}
        id: {type: [integer, "null"]}
        created_at: {type: [string, "null"], format: date-time}
        compatibility: {type: [string, "null"]}
        config: {type: [string, "null"]}
    row.restore_version:
      type: object
      required: ["version", "id", "created_at", "compatibility", "config"]
      properties:
        version: {type: [integer, "null"]}
        id: {type: [integer, "null"]}
        created_at: {type: [string, "null"], format: date-time}
        compatibility: {type: [string, "null"]}
        config: {type: [string, "null"]}
    row.review:
      type: object
      required: ["severity", "rule", "path", "version", "message", "hint"]
      properties:
        severity: {type: [string, "null"]}
        rule: {type: [string, "null"]}
        path: {type: [string, "null"]}
        version: {type: [integer, "null"]}
        message: {type: [string, "null"]}
        hint: {type: [string, "null"]}
    row.review_files:
      type: object
      required: ["file", "line", "column", "subject", "severity", "rule", "path", "message", "hint", "consumer", "related", "example"]
      properties:
        file: {type: [string, "null"]}
        line: {type: [integer, "null"]}
        column: {type: [integer, "null"]}
        subject: {type: [string, "null"]}
        severity: {type: [string, "null"]}
        rule: {type: [string, "null"]}
        path: {type: [string, "null"]}
        message: {type: [string, "null"]}
        hint: {type: [string, "null"]}
        consumer: {type: [string, "null"]}
        related: {}
        example: {}
    row.review_version:
      type: object
      required: ["severity", "rule", "path", "version", "message", "hint"]
      properties:
        severity: {type: [string, "null"]}
        rule: {type: [string, "null"]}
        path: {type: [string, "null"]}
        version: {type: [integer, "null"]}
        message: {type: [string, "null"]}
        hint: {type: [string, "null"]}
    row.search:
      type: object
      required: ["subject", "version", "id", "schema_type", "matched", "detail", "rank"]
      properties:
        subject: {type: [string, "null"]}
        version: {type: [integer, "null"]}
        id: {type: [integer, "null"]}
        schema_type: {type: [string, "null"]}
        matched: {type: [string, "null"]}
        detail: {type: [string, "null"]}
        rank: {type: [integer, "null"]}
    row.stale_references:
      type: object
      required: ["subject", "version", "name", "referenced_subject", "referenced_version", "latest_version", "is_latest"]
      properties:
        subject: {type: [string, "null"]}
        version: {type: [integer, "null"]}
        name: {type: [string, "null"]}
        referenced_subject: {type: [string, "null"]}
        referenced_version: {type: [integer, "null"]}
        latest_version: {type: [integer, "null"]}
        is_latest: {type: [boolean, "null"]}
    row.subjects:
      type: object
      required: ["subject", "compatibility", "mode", "latest_version", "versions", "context", "schema_type", "updated_at", "owners"]
      properties:
        subject: {type: [string, "null"]}
        compatibility: {type: [string, "null"]}
        mode: {type: [string, "null"]}
        latest_version: {type: [integer, "null"]}
        versions: {type: [integer, "null"]}
        context: {type: [string, "null"]}
        schema_type: {type: [string, "null"]}
        updated_at: {type: [string, "null"], format: date-time}
        owners: {type: [array, "null"], items: {type: [string, "null"]}}
    row.table_bindings:
      type: object
      required: ["relation", "subject", "key_subject", "style", "schema_type", "options", "on_change", "bound_by", "bound_at"]
      properties:
        relation: {type: [string, "null"]}
        subject: {type: [string, "null"]}
        key_subject: {type: [string, "null"]}
        style: {type: [string, "null"]}
        schema_type: {type: [string, "null"]}
        options: {}
        on_change: {type: [string, "null"]}
        bound_by: {type: [string, "null"]}
        bound_at: {type: [string, "null"], format: date-time}
    row.verify_audit:
      type: object
      required: ["seq", "relation", "problem", "detail"]
      properties:
        seq: {type: [integer, "null"]}
        relation: {type: [string, "null"]}
        problem: {type: [string, "null"]}
        detail: {type: [string, "null"]}
    row.version_fields:
      type: object
      required: ["path", "name", "type", "nullable", "default_value", "doc", "deprecated", "tags"]
      properties:
        path: {type: [string, "null"]}
        name: {type: [string, "null"]}
        type: {type: [string, "null"]}
        nullable: {type: [boolean, "null"]}
        default_value: {type: [string, "null"]}
        doc: {type: [string, "null"]}
        deprecated: {type: [boolean, "null"]}
        tags: {type: [array, "null"], items: {type: [string, "null"]}}
    row.violation:
      type: object
      required: ["path", "message", "version"]
      properties:
        path: {type: [string, "null"]}
        message: {type: [string, "null"]}
        version: {type: [integer, "null"]}
    row.waivers:
      type: object
      required: ["subject", "fingerprint", "reason", "granted_by", "granted_at", "used_by_version"]
      properties:
        subject: {type: [string, "null"]}
        fingerprint: {type: [string, "null"]}
        reason: {type: [string, "null"]}
        granted_by: {type: [string, "null"]}
        granted_at: {type: [string, "null"], format: date-time}
        used_by_version: {type: [integer, "null"]}
