\echo Use "CREATE EXTENSION pg_schemareg" to load this file. \quit

DO $$
BEGIN
    IF pg_catalog.getdatabaseencoding() <> 'UTF8' THEN
        RAISE EXCEPTION 'pg_schemareg needs a UTF8 database, and this one is %',
                pg_catalog.getdatabaseencoding()
            USING ERRCODE = 'feature_not_supported',
                HINT = 'Create a database with ENCODING ''UTF8''.';
    END IF;

    -- Roles belong to the cluster, so another database may have made them.
    IF pg_catalog.to_regrole('schemareg_reader') IS NULL THEN
        CREATE ROLE schemareg_reader NOLOGIN;
    END IF;
    IF pg_catalog.to_regrole('schemareg_writer') IS NULL THEN
        CREATE ROLE schemareg_writer NOLOGIN IN ROLE schemareg_reader;
    END IF;
    IF pg_catalog.to_regrole('schemareg_admin') IS NULL THEN
        CREATE ROLE schemareg_admin NOLOGIN IN ROLE schemareg_writer;
    END IF;
END
$$;

CREATE SCHEMA schemareg;
COMMENT ON SCHEMA schemareg IS 'A schema registry for Avro, Protobuf and JSON Schema';
-- Both tables stay empty. Every writer locks the first. Invalidating either
-- tells other processes to drop what they have cached.
CREATE TABLE schemareg.write_lock (unused boolean PRIMARY KEY CHECK (false));
COMMENT ON TABLE schemareg.write_lock IS 'Empty: the one writer holds its lock';
CREATE TABLE schemareg.id_changes (unused boolean PRIMARY KEY CHECK (false));
COMMENT ON TABLE schemareg.id_changes IS 'Empty: signals that answers about ids may have changed';

CREATE SEQUENCE schemareg.schema_ids AS integer;
COMMENT ON SEQUENCE schemareg.schema_ids IS 'Schema ids, for every context';

-- There are no foreign keys: a parallel restore loads tables in any order.
-- verify_audit() checks what they would.
CREATE TABLE schemareg.schemas (
    id           integer NOT NULL,
    context      text COLLATE "C" NOT NULL,
    guid         uuid NOT NULL,
    schema_type  text NOT NULL,
    schema       text,              -- NULL once erased
    sha256       text NOT NULL,     -- of the text
    refs         jsonb,
    ref_keys     bigint[],          -- versions.key of each reference, which outlives a purge
    metadata     jsonb,
    rule_set     jsonb,
    audit_seq    bigint NOT NULL,
    PRIMARY KEY (id, context)
);
CREATE INDEX schemas_by_guid ON schemareg.schemas (guid, context);
CREATE INDEX schemas_by_reference ON schemareg.schemas USING gin (ref_keys)
    WITH (fastupdate = off) WHERE ref_keys IS NOT NULL;
COMMENT ON TABLE schemareg.schemas IS 'What each id stands for';

CREATE TABLE schemareg.versions (
    key        bigint PRIMARY KEY,  -- the audit position of its registration
    subject    text COLLATE "C" NOT NULL,
    version    integer NOT NULL,
    context    text COLLATE "C" NOT NULL,
    id         integer NOT NULL,
    state      text NOT NULL,       -- live, deleted or purged
    imported   boolean NOT NULL,
    identity   bigint NOT NULL,     -- equal for equivalent schemas
    created_at timestamptz NOT NULL,
    created_by text NOT NULL,
    changed_at timestamptz NOT NULL,
    audit_seq  bigint NOT NULL
);
CREATE UNIQUE INDEX versions_by_number ON schemareg.versions (subject, version)
    WHERE state <> 'purged';
CREATE INDEX versions_by_identity ON schemareg.versions (identity, subject);
CREATE INDEX versions_by_id ON schemareg.versions (id, context, subject);
COMMENT ON TABLE schemareg.versions IS 'Every version ever registered';

CREATE TABLE schemareg.contexts (
    context   text COLLATE "C" PRIMARY KEY,
    audit_seq bigint NOT NULL
);
COMMENT ON TABLE schemareg.contexts IS 'The named contexts';

-- A scope is a subject, a context (:.ctx:), the default context (:.:) or all
-- contexts (:.__GLOBAL:).
CREATE TABLE schemareg.config (
    scope           text COLLATE "C" PRIMARY KEY,
    compatibility   text,
    temporary_level text,
    expires_at      timestamptz,
    settings        jsonb,          -- Confluent's other config fields
    audit_seq       bigint NOT NULL
);
COMMENT ON TABLE schemareg.config IS 'Compatibility levels and other settings, by scope';

CREATE TABLE schemareg.modes (
    scope     text COLLATE "C" PRIMARY KEY,
    mode      text NOT NULL,
    audit_seq bigint NOT NULL
);
COMMENT ON TABLE schemareg.modes IS 'Modes, by scope';

CREATE TABLE schemareg.audit_log (
    seq         bigint PRIMARY KEY, -- from 1, without gaps, in commit order
    at          timestamptz NOT NULL,
    actor       text NOT NULL,
    login       text NOT NULL,
    client_addr text,
    front       text NOT NULL,
    action      text NOT NULL,
    subject     text COLLATE "C",
    relation    text NOT NULL,
    before      jsonb,
    after       jsonb,
    old_level   text,               -- in effect for the subject, around a change of config
    new_level   text,
    reason      text,
    alert       boolean NOT NULL,   -- a level in effect got looser
    hash        bytea NOT NULL
);
CREATE INDEX audit_log_by_subject ON schemareg.audit_log (subject, seq);
CREATE INDEX audit_log_of_config ON schemareg.audit_log (seq) WHERE relation = 'config';
COMMENT ON TABLE schemareg.audit_log IS 'Every change, each row hashed with the one before';
CREATE VIEW schemareg.subject_versions AS
SELECT v.subject, v.version, v.id, s.schema_type, s.schema, s.refs, s.metadata, s.rule_set,
       s.guid, v.context, v.created_at, v.created_by
FROM schemareg.versions v
JOIN schemareg.schemas s USING (id, context)
WHERE v.state = 'live';
COMMENT ON VIEW schemareg.subject_versions IS 'Live versions; inserting a row registers it';

CREATE FUNCTION schemareg.insert_version() RETURNS trigger
    AS 'MODULE_PATHNAME', 'schemareg_insert_version' LANGUAGE c;
COMMENT ON FUNCTION schemareg.insert_version IS 'Registers a row inserted into subject_versions';

CREATE TRIGGER register INSTEAD OF INSERT ON schemareg.subject_versions
    FOR EACH ROW EXECUTE FUNCTION schemareg.insert_version();

CREATE VIEW schemareg.archive AS
SELECT v.subject, v.version, v.id, v.state, s.schema_type, s.schema, s.refs, s.metadata,
       s.rule_set, s.guid, v.context, v.created_at, v.created_by, v.changed_at, v.imported
FROM schemareg.versions v
JOIN schemareg.schemas s USING (id, context);
COMMENT ON VIEW schemareg.archive IS 'Every version ever, with its state: live, deleted or purged';

CREATE FUNCTION schemareg.get_compatibility(subject text) RETURNS text
    AS 'MODULE_PATHNAME', 'schemareg_get_compatibility' LANGUAGE c STABLE;
COMMENT ON FUNCTION schemareg.get_compatibility IS 'The level in effect for a subject';

CREATE FUNCTION schemareg.get_mode(subject text) RETURNS text
    AS 'MODULE_PATHNAME', 'schemareg_get_mode' LANGUAGE c STABLE;
COMMENT ON FUNCTION schemareg.get_mode IS 'The mode in effect for a subject';

CREATE VIEW schemareg.subjects AS
SELECT subject, schemareg.get_compatibility(subject) AS compatibility,
       schemareg.get_mode(subject) AS mode, max(version) AS latest_version,
       count(*)::integer AS versions, min(context) AS context
FROM schemareg.versions
WHERE state = 'live'
GROUP BY subject;
COMMENT ON VIEW schemareg.subjects IS 'Each subject that has a live version, with its level and mode';

CREATE FUNCTION schemareg.schema_fields(id integer, context text DEFAULT '.')
    RETURNS TABLE (path text, name text, type text, nullable boolean, default_value text,
                   doc text, deprecated boolean)
    AS 'MODULE_PATHNAME', 'schemareg_schema_fields' LANGUAGE c STABLE ROWS 20;
COMMENT ON FUNCTION schemareg.schema_fields IS 'The fields of one schema, at every depth';

CREATE VIEW schemareg.fields AS
SELECT v.subject, v.version, f.*, v.id
FROM schemareg.versions v, LATERAL schemareg.schema_fields(v.id, v.context) f
WHERE v.state = 'live';
COMMENT ON VIEW schemareg.fields IS 'The fields of every live version';

CREATE VIEW schemareg.compatibility_changes AS
SELECT at, actor, subject, old_level, new_level, reason,
       (after ->> 'expires_at')::timestamptz AS expires_at, alert, front, seq
FROM schemareg.audit_log
WHERE relation = 'config'
  AND (old_level <> new_level
       OR coalesce(before - 'settings' - 'scope', '{}') <> coalesce(after - 'settings' - 'scope', '{}'));
COMMENT ON VIEW schemareg.compatibility_changes IS 'Who changed which level, when and why';
CREATE FUNCTION schemareg.register(
    subject text, schema text, schema_type text DEFAULT 'AVRO', refs jsonb DEFAULT NULL,
    reason text DEFAULT NULL, metadata jsonb DEFAULT NULL, rule_set jsonb DEFAULT NULL,
    "normalize" boolean DEFAULT false, version integer DEFAULT NULL, id integer DEFAULT NULL)
    RETURNS integer
    AS 'MODULE_PATHNAME', 'schemareg_register' LANGUAGE c;
COMMENT ON FUNCTION schemareg.register IS 'Check a schema, store it as the next version, and return its id';

CREATE FUNCTION schemareg.is_compatible(
    subject text, schema text, schema_type text DEFAULT 'AVRO', refs jsonb DEFAULT NULL,
    metadata jsonb DEFAULT NULL, rule_set jsonb DEFAULT NULL, "normalize" boolean DEFAULT false)
    RETURNS boolean
    AS 'MODULE_PATHNAME', 'schemareg_is_compatible' LANGUAGE c;
COMMENT ON FUNCTION schemareg.is_compatible IS 'The verdict that register would reach';

CREATE FUNCTION schemareg.review(
    subject text, schema text, schema_type text DEFAULT 'AVRO', refs jsonb DEFAULT NULL,
    metadata jsonb DEFAULT NULL, rule_set jsonb DEFAULT NULL, "normalize" boolean DEFAULT false)
    RETURNS TABLE (severity text, rule text, path text, version integer, message text, hint text)
    AS 'MODULE_PATHNAME', 'schemareg_review' LANGUAGE c ROWS 5;
COMMENT ON FUNCTION schemareg.review IS 'The errors and warnings that registering a schema would give';

CREATE FUNCTION schemareg.lookup(
    subject text, schema text, schema_type text DEFAULT 'AVRO', refs jsonb DEFAULT NULL,
    metadata jsonb DEFAULT NULL, rule_set jsonb DEFAULT NULL, "normalize" boolean DEFAULT false)
    RETURNS schemareg.subject_versions
    AS 'MODULE_PATHNAME', 'schemareg_lookup' LANGUAGE c STABLE;
COMMENT ON FUNCTION schemareg.lookup IS 'The live version that has this schema, or NULL';

CREATE FUNCTION schemareg.get_version(subject text, version integer DEFAULT -1)
    RETURNS schemareg.subject_versions
    AS 'MODULE_PATHNAME', 'schemareg_get_version' LANGUAGE c STABLE;
COMMENT ON FUNCTION schemareg.get_version IS 'A live version, -1 being the latest, or NULL';

CREATE FUNCTION schemareg.get_schema(id integer, context text DEFAULT '.') RETURNS text
    AS 'MODULE_PATHNAME', 'schemareg_get_schema' LANGUAGE c STABLE;
COMMENT ON FUNCTION schemareg.get_schema IS 'The text of an id, even after a permanent delete';

CREATE FUNCTION schemareg.delete_version(
    subject text, version integer, permanent boolean DEFAULT false, reason text DEFAULT NULL)
    RETURNS integer[]
    AS 'MODULE_PATHNAME', 'schemareg_delete_version' LANGUAGE c;
COMMENT ON FUNCTION schemareg.delete_version IS 'Delete a version, softly and then permanently';

CREATE FUNCTION schemareg.delete_subject(
    subject text, permanent boolean DEFAULT false, reason text DEFAULT NULL)
    RETURNS integer[]
    AS 'MODULE_PATHNAME', 'schemareg_delete_subject' LANGUAGE c;
COMMENT ON FUNCTION schemareg.delete_subject IS 'Delete all versions of a subject, softly and then permanently';

CREATE FUNCTION schemareg.delete_context(context text, reason text DEFAULT NULL) RETURNS void
    AS 'MODULE_PATHNAME', 'schemareg_delete_context' LANGUAGE c;
COMMENT ON FUNCTION schemareg.delete_context IS 'Stop listing an empty context';

CREATE FUNCTION schemareg.erase_schema(
    id integer, context text DEFAULT '.', reason text DEFAULT NULL)
    RETURNS void
    AS 'MODULE_PATHNAME', 'schemareg_erase_schema' LANGUAGE c;
COMMENT ON FUNCTION schemareg.erase_schema IS 'Remove a permanently deleted text from the archive';

CREATE FUNCTION schemareg.skip_ids(count integer, reason text DEFAULT NULL) RETURNS integer
    AS 'MODULE_PATHNAME', 'schemareg_skip_ids' LANGUAGE c;
COMMENT ON FUNCTION schemareg.skip_ids IS 'Use up ids that lost history may have issued, and return the last';
CREATE FUNCTION schemareg.set_compatibility(
    subject text, level text, reason text DEFAULT NULL, expires_at timestamptz DEFAULT NULL)
    RETURNS text
    AS 'MODULE_PATHNAME', 'schemareg_set_compatibility' LANGUAGE c;
COMMENT ON FUNCTION schemareg.set_compatibility IS 'Set a subject''s level, for good or until a time';

CREATE FUNCTION schemareg.reset_compatibility(subject text, reason text DEFAULT NULL) RETURNS text
    AS 'MODULE_PATHNAME', 'schemareg_reset_compatibility' LANGUAGE c;
COMMENT ON FUNCTION schemareg.reset_compatibility IS 'Remove a subject''s own level, and return the one in effect';

CREATE FUNCTION schemareg.get_subject_config(subject text) RETURNS jsonb
    AS 'MODULE_PATHNAME', 'schemareg_get_subject_config' LANGUAGE c STABLE;
COMMENT ON FUNCTION schemareg.get_subject_config IS 'The config in effect for a subject';

CREATE FUNCTION schemareg.set_subject_config(subject text, config jsonb, reason text DEFAULT NULL)
    RETURNS jsonb
    AS 'MODULE_PATHNAME', 'schemareg_set_subject_config' LANGUAGE c;
COMMENT ON FUNCTION schemareg.set_subject_config IS 'Patch a subject''s config; a null clears a field';

CREATE FUNCTION schemareg.reset_subject_config(subject text, reason text DEFAULT NULL) RETURNS jsonb
    AS 'MODULE_PATHNAME', 'schemareg_reset_subject_config' LANGUAGE c;
COMMENT ON FUNCTION schemareg.reset_subject_config IS 'Remove a subject''s own config, and return the one in effect';

CREATE FUNCTION schemareg.set_mode(
    subject text, mode text, force boolean DEFAULT false, reason text DEFAULT NULL)
    RETURNS text
    AS 'MODULE_PATHNAME', 'schemareg_set_mode' LANGUAGE c;
COMMENT ON FUNCTION schemareg.set_mode IS 'Set a subject''s mode';

CREATE FUNCTION schemareg.reset_mode(
    subject text, reason text DEFAULT NULL, recursive boolean DEFAULT false)
    RETURNS text
    AS 'MODULE_PATHNAME', 'schemareg_reset_mode' LANGUAGE c;
COMMENT ON FUNCTION schemareg.reset_mode IS 'Remove a subject''s own mode, and return the one in effect';

-- The same for the default context, whose scope is ":.:". These bodies are bound
-- when they are created, so the caller's search_path plays no part.
CREATE FUNCTION schemareg.get_default_compatibility() RETURNS text STABLE
    RETURN schemareg.get_compatibility(':.:');
COMMENT ON FUNCTION schemareg.get_default_compatibility IS 'The level of subjects without their own';

CREATE FUNCTION schemareg.set_default_compatibility(
    level text, reason text DEFAULT NULL, expires_at timestamptz DEFAULT NULL)
    RETURNS text
    RETURN schemareg.set_compatibility(':.:', level, reason, expires_at);
COMMENT ON FUNCTION schemareg.set_default_compatibility IS 'Set the level of subjects without their own';

CREATE FUNCTION schemareg.reset_default_compatibility(reason text DEFAULT NULL) RETURNS text
    RETURN schemareg.reset_compatibility(':.:', reason);
COMMENT ON FUNCTION schemareg.reset_default_compatibility IS 'Remove the default level';

CREATE FUNCTION schemareg.get_default_config() RETURNS jsonb STABLE
    RETURN schemareg.get_subject_config(':.:');
COMMENT ON FUNCTION schemareg.get_default_config IS 'The config of subjects without their own';

CREATE FUNCTION schemareg.set_default_config(config jsonb, reason text DEFAULT NULL) RETURNS jsonb
    RETURN schemareg.set_subject_config(':.:', config, reason);
COMMENT ON FUNCTION schemareg.set_default_config IS 'Patch the config of subjects without their own';

CREATE FUNCTION schemareg.reset_default_config(reason text DEFAULT NULL) RETURNS jsonb
    RETURN schemareg.reset_subject_config(':.:', reason);
COMMENT ON FUNCTION schemareg.reset_default_config IS 'Remove the default config';

CREATE FUNCTION schemareg.get_default_mode() RETURNS text STABLE
    RETURN schemareg.get_mode(':.:');
COMMENT ON FUNCTION schemareg.get_default_mode IS 'The mode of subjects without their own';

CREATE FUNCTION schemareg.set_default_mode(
    mode text, force boolean DEFAULT false, reason text DEFAULT NULL)
    RETURNS text
    RETURN schemareg.set_mode(':.:', mode, force, reason);
COMMENT ON FUNCTION schemareg.set_default_mode IS 'Set the mode of subjects without their own';

CREATE FUNCTION schemareg.reset_default_mode(
    reason text DEFAULT NULL, recursive boolean DEFAULT false)
    RETURNS text
    RETURN schemareg.reset_mode(':.:', reason, recursive);
COMMENT ON FUNCTION schemareg.reset_default_mode IS 'Remove the default mode';
CREATE FUNCTION schemareg.audit_head(OUT seq bigint, OUT hash bytea)
    AS 'MODULE_PATHNAME', 'schemareg_audit_head' LANGUAGE c STABLE;
COMMENT ON FUNCTION schemareg.audit_head IS 'The last row''s position and hash, to keep elsewhere';

CREATE FUNCTION schemareg.verify_audit(head_seq bigint DEFAULT NULL, head_hash bytea DEFAULT NULL)
    RETURNS TABLE (seq bigint, relation text, problem text, detail text)
    AS 'MODULE_PATHNAME', 'schemareg_verify_audit' LANGUAGE c ROWS 1;
COMMENT ON FUNCTION schemareg.verify_audit IS 'A row for each sign of tampering; none if the log is intact';

CREATE FUNCTION schemareg.guard_statement() RETURNS trigger
    AS 'MODULE_PATHNAME', 'schemareg_guard_statement' LANGUAGE c;
COMMENT ON FUNCTION schemareg.guard_statement IS 'Refuses direct writes to the registry''s tables';

CREATE FUNCTION schemareg.audit_row() RETURNS trigger
    AS 'MODULE_PATHNAME', 'schemareg_audit_row' LANGUAGE c;
COMMENT ON FUNCTION schemareg.audit_row IS 'Checks a changed row and writes its audit row';

CREATE FUNCTION schemareg.audit_erasure() RETURNS trigger
    AS 'MODULE_PATHNAME', 'schemareg_audit_erasure' LANGUAGE c;
COMMENT ON FUNCTION schemareg.audit_erasure IS 'Writes the audit row of an erasure';

CREATE TRIGGER audit BEFORE UPDATE ON schemareg.schemas
    FOR EACH ROW EXECUTE FUNCTION schemareg.audit_erasure();
CREATE VIEW schemareg.referrers AS
SELECT target.subject, target.version, v.subject AS referrer_subject,
       v.version AS referrer_version, v.id AS referrer_id, v.state AS referrer_state
FROM schemareg.versions target
JOIN schemareg.schemas s ON s.ref_keys @> ARRAY[target.key]
JOIN schemareg.versions v ON v.id = s.id AND v.context = s.context
WHERE target.state <> 'purged' AND v.state <> 'purged';
COMMENT ON VIEW schemareg.referrers IS 'Each version, with each version that refers to it directly';

CREATE FUNCTION schemareg.format_schema(id integer, format text, context text DEFAULT '.')
    RETURNS text
    AS 'MODULE_PATHNAME', 'schemareg_format_schema' LANGUAGE c STABLE;
COMMENT ON FUNCTION schemareg.format_schema IS 'The text of an id as canonical, resolved, serialized or ignore_extensions';

CREATE FUNCTION schemareg.is_compatible_with(
    subject text, schema text, schema_type text DEFAULT 'AVRO', refs jsonb DEFAULT NULL,
    version integer DEFAULT -1)
    RETURNS boolean
    AS 'MODULE_PATHNAME', 'schemareg_is_compatible_with' LANGUAGE c;
COMMENT ON FUNCTION schemareg.is_compatible_with IS 'Whether a schema fits one version, at the subject''s level';

CREATE FUNCTION schemareg.tags(subject text, version integer DEFAULT -1)
    RETURNS TABLE (entity_path text, entity_type text, tag text)
    AS 'MODULE_PATHNAME', 'schemareg_tags' LANGUAGE c STABLE ROWS 5;
COMMENT ON FUNCTION schemareg.tags IS 'The tags inside a version''s text';

CREATE FUNCTION schemareg.edit_tags(
    subject text, edit jsonb, version integer DEFAULT -1, reason text DEFAULT NULL)
    RETURNS integer
    AS 'MODULE_PATHNAME', 'schemareg_edit_tags' LANGUAGE c;
COMMENT ON FUNCTION schemareg.edit_tags IS 'Register a version again with other tags, metadata or rules, and return the id';
-- Roles and functions are stored by name, since reg* columns break restores and pg_upgrade.

CREATE TABLE schemareg.policy_rules (
    pattern   text COLLATE "C" NOT NULL,
    rule      text COLLATE "C" NOT NULL,
    options   jsonb NOT NULL,
    severity  text NOT NULL,
    author    text,                 -- of a user's function: the only role that it runs as
    audit_seq bigint NOT NULL,
    PRIMARY KEY (pattern, rule)
);
COMMENT ON TABLE schemareg.policy_rules IS 'House rules, by subject pattern';

CREATE TABLE schemareg.schema_waivers (
    subject         text COLLATE "C" NOT NULL,
    fingerprint     text COLLATE "C" NOT NULL,
    reason          text NOT NULL,
    granted_by      text NOT NULL,
    granted_at      timestamptz NOT NULL,
    used_by_version integer,
    audit_seq       bigint NOT NULL,
    PRIMARY KEY (subject, fingerprint)
);
COMMENT ON TABLE schemareg.schema_waivers IS 'Schemas that may be registered once, whatever they break';

CREATE TABLE schemareg.subject_owners (
    pattern   text COLLATE "C" NOT NULL,
    role      text COLLATE "C" NOT NULL,
    contact   text,
    audit_seq bigint NOT NULL,
    PRIMARY KEY (pattern, role)
);
COMMENT ON TABLE schemareg.subject_owners IS 'Who may write, by subject pattern';

CREATE TABLE schemareg.subject_consumers (
    subject     text COLLATE "C" NOT NULL,
    consumer    text COLLATE "C" NOT NULL,
    version     integer NOT NULL,
    version_key bigint NOT NULL,    -- versions.key, which outlives a purge
    fields      text[],             -- NULL for the whole schema
    declared_by text NOT NULL,
    declared_at timestamptz NOT NULL,
    audit_seq   bigint NOT NULL,
    PRIMARY KEY (subject, consumer)
);
COMMENT ON TABLE schemareg.subject_consumers IS 'What each consumer has declared that it reads';

CREATE TABLE schemareg.audit_hooks (
    function  text COLLATE "C" PRIMARY KEY,
    author    text NOT NULL,
    audit_seq bigint NOT NULL
);
COMMENT ON TABLE schemareg.audit_hooks IS 'Functions that are called with each audit row';
-- Policies and waivers

CREATE FUNCTION schemareg.set_policy(pattern text, rule text, options jsonb DEFAULT '{}',
    severity text DEFAULT 'error', reason text DEFAULT NULL)
RETURNS void LANGUAGE c AS 'MODULE_PATHNAME', 'schemareg_set_policy';
COMMENT ON FUNCTION schemareg.set_policy IS 'Apply a house rule to the subjects like a pattern';

CREATE FUNCTION schemareg.drop_policy(pattern text, rule text, reason text DEFAULT NULL)
RETURNS void LANGUAGE c AS 'MODULE_PATHNAME', 'schemareg_drop_policy';
COMMENT ON FUNCTION schemareg.drop_policy IS 'Remove a house rule';

CREATE VIEW schemareg.policies AS
SELECT p.pattern, p.rule, p.options, p.severity, a.at AS set_at, a.actor AS set_by, a.reason
FROM schemareg.policy_rules p
LEFT JOIN schemareg.audit_log a ON a.seq = p.audit_seq;
COMMENT ON VIEW schemareg.policies IS 'House rules, with who set each and why';

CREATE FUNCTION schemareg.waive(subject text, schema text, reason text,
    schema_type text DEFAULT NULL, refs jsonb DEFAULT NULL)
RETURNS text LANGUAGE c AS 'MODULE_PATHNAME', 'schemareg_waive';
COMMENT ON FUNCTION schemareg.waive IS
    'Let one schema be registered once, whatever it breaks; returns the waiver''s fingerprint';

CREATE FUNCTION schemareg.drop_waiver(subject text, fingerprint text, reason text DEFAULT NULL)
RETURNS void LANGUAGE c AS 'MODULE_PATHNAME', 'schemareg_drop_waiver';
COMMENT ON FUNCTION schemareg.drop_waiver IS 'Withdraw a waiver';

CREATE VIEW schemareg.waivers AS
SELECT subject, fingerprint, reason, granted_by, granted_at, used_by_version
FROM schemareg.schema_waivers;
COMMENT ON VIEW schemareg.waivers IS 'Waivers, and the version that used each';

-- Owners and consumers

CREATE FUNCTION schemareg.grant_subjects(pattern text, role text, contact text DEFAULT NULL,
    reason text DEFAULT NULL)
RETURNS void LANGUAGE c AS 'MODULE_PATHNAME', 'schemareg_grant_subjects';
COMMENT ON FUNCTION schemareg.grant_subjects IS
    'Let a role write to the subjects like a pattern, which other writers then may not';

CREATE FUNCTION schemareg.revoke_subjects(pattern text, role text, reason text DEFAULT NULL)
RETURNS void LANGUAGE c AS 'MODULE_PATHNAME', 'schemareg_revoke_subjects';
COMMENT ON FUNCTION schemareg.revoke_subjects IS 'Undo grant_subjects';

CREATE VIEW schemareg.owners AS
SELECT o.pattern, o.role, o.contact, a.at AS granted_at, a.actor AS granted_by, a.reason
FROM schemareg.subject_owners o
LEFT JOIN schemareg.audit_log a ON a.seq = o.audit_seq;
COMMENT ON VIEW schemareg.owners IS 'Who owns which subjects, and how to reach them';

CREATE FUNCTION schemareg.declare_consumer(subject text, consumer text,
    version integer DEFAULT -1, fields text[] DEFAULT NULL, reason text DEFAULT NULL)
RETURNS integer LANGUAGE c AS 'MODULE_PATHNAME', 'schemareg_declare_consumer';
COMMENT ON FUNCTION schemareg.declare_consumer IS
    'Record the version that a consumer reads with, whole or cut down to fields; returns it';

CREATE FUNCTION schemareg.drop_consumer(subject text, consumer text, reason text DEFAULT NULL)
RETURNS void LANGUAGE c AS 'MODULE_PATHNAME', 'schemareg_drop_consumer';
COMMENT ON FUNCTION schemareg.drop_consumer IS 'Forget a consumer';

CREATE VIEW schemareg.consumers AS
SELECT subject, consumer, version, fields, declared_by, declared_at
FROM schemareg.subject_consumers;
COMMENT ON VIEW schemareg.consumers IS 'Who reads what';

CREATE FUNCTION schemareg.impact(subject text, schema text, schema_type text DEFAULT 'AVRO',
    refs jsonb DEFAULT NULL)
RETURNS TABLE (consumer text, path text, effect text, version integer, declared_by text,
    message text)
LANGUAGE c STABLE AS 'MODULE_PATHNAME', 'schemareg_impact';
COMMENT ON FUNCTION schemareg.impact IS
    'Each consumer that messages in a schema would break, starve or mislead, by field';

-- History and oversight

CREATE FUNCTION schemareg.diff(subject text, from_version integer, to_version integer)
RETURNS TABLE (path text, change text, before text, after text)
LANGUAGE c STABLE AS 'MODULE_PATHNAME', 'schemareg_diff';
COMMENT ON FUNCTION schemareg.diff IS 'What changed between two versions';

CREATE FUNCTION schemareg.add_audit_hook(function text, reason text DEFAULT NULL)
RETURNS void LANGUAGE c AS 'MODULE_PATHNAME', 'schemareg_add_audit_hook';
COMMENT ON FUNCTION schemareg.add_audit_hook IS 'Call a function with each new audit row';

CREATE FUNCTION schemareg.drop_audit_hook(function text, reason text DEFAULT NULL)
RETURNS void LANGUAGE c AS 'MODULE_PATHNAME', 'schemareg_drop_audit_hook';
COMMENT ON FUNCTION schemareg.drop_audit_hook IS 'Undo add_audit_hook';

CREATE FUNCTION schemareg.attention_items(kind text)
RETURNS TABLE (subject text, version integer, rule text, since timestamptz, actor text,
    reason text, expires_at timestamptz, detail text)
LANGUAGE c STABLE ROWS 10 AS 'MODULE_PATHNAME', 'schemareg_attention_items';
COMMENT ON FUNCTION schemareg.attention_items IS 'Internal: the rows of one kind in the view attention';

-- A condition on kind skips the work of the other kinds.
CREATE VIEW schemareg.attention AS
SELECT kinds.kind, items.*
FROM (VALUES ('level_none'), ('override_lapsing'), ('policy_violation'), ('below_minimum_level'),
             ('imported_break'), ('consumer_on_deleted'), ('function_missing')) AS kinds (kind),
    schemareg.attention_items(kinds.kind) AS items;
COMMENT ON VIEW schemareg.attention IS 'What needs a look from whoever runs the registry';
CREATE FUNCTION schemareg.serialize(
    subject text, version integer, value jsonb, message_name text DEFAULT NULL
) RETURNS bytea
    LANGUAGE c STABLE PARALLEL SAFE COST 100 AS 'MODULE_PATHNAME', 'schemareg_serialize';
COMMENT ON FUNCTION schemareg.serialize IS 'A value in Confluent''s wire format';

CREATE FUNCTION schemareg.deserialize(
    message bytea,
    context text DEFAULT '.',
    reader_subject text DEFAULT NULL,
    reader_version integer DEFAULT -1
) RETURNS jsonb
    LANGUAGE c STABLE PARALLEL SAFE COST 100 AS 'MODULE_PATHNAME', 'schemareg_deserialize';
COMMENT ON FUNCTION schemareg.deserialize IS
    'The value in a wire-format message, as written or as a reader would see it';

CREATE FUNCTION schemareg.message_id(message bytea) RETURNS integer
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'schemareg_message_id';
COMMENT ON FUNCTION schemareg.message_id IS
    'The schema id in a message or header; NULL if it names a guid';

CREATE FUNCTION schemareg.message_guid(message bytea) RETURNS uuid
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'schemareg_message_guid';
COMMENT ON FUNCTION schemareg.message_guid IS
    'The schema guid in a message or header; NULL if it names an id';

CREATE TYPE schemareg.violation AS (path text, message text, version integer);
COMMENT ON TYPE schemareg.violation IS 'One way in which a payload does not fit a version';

CREATE FUNCTION schemareg.is_valid(
    subject text, value jsonb, version integer DEFAULT NULL, message_name text DEFAULT NULL
) RETURNS boolean
    LANGUAGE c STABLE PARALLEL SAFE COST 100 AS 'MODULE_PATHNAME', 'schemareg_is_valid';
COMMENT ON FUNCTION schemareg.is_valid IS
    'Whether a value fits any live version of a subject, or the one given';

CREATE FUNCTION schemareg.validate(
    subject text, value jsonb, version integer DEFAULT NULL, message_name text DEFAULT NULL
) RETURNS SETOF schemareg.violation
    LANGUAGE c STABLE PARALLEL SAFE COST 100 ROWS 1 AS 'MODULE_PATHNAME', 'schemareg_validate';
COMMENT ON FUNCTION schemareg.validate IS 'Why is_valid is false: a row per violation';

CREATE FUNCTION schemareg.is_valid_message(
    subject text, message bytea, version integer DEFAULT NULL
) RETURNS boolean
    LANGUAGE c STABLE PARALLEL SAFE COST 100 AS 'MODULE_PATHNAME', 'schemareg_is_valid_message';
COMMENT ON FUNCTION schemareg.is_valid_message IS
    'Whether a wire-format message names a live version of a subject, and fits it';

CREATE FUNCTION schemareg.validate_message(
    subject text, message bytea, version integer DEFAULT NULL
) RETURNS SETOF schemareg.violation
    LANGUAGE c STABLE PARALLEL SAFE COST 100 ROWS 1
    AS 'MODULE_PATHNAME', 'schemareg_validate_message';
COMMENT ON FUNCTION schemareg.validate_message IS
    'Why is_valid_message is false: a row per violation';

CREATE FUNCTION schemareg.validate_payload() RETURNS trigger
    LANGUAGE c AS 'MODULE_PATHNAME', 'schemareg_validate_payload';
COMMENT ON FUNCTION schemareg.validate_payload IS
    'Row trigger (column, subject [, version [, message_name]]): refuses a payload that does not fit';

CREATE FUNCTION schemareg.read_avro_file(file bytea) RETURNS SETOF jsonb
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100
    AS 'MODULE_PATHNAME', 'schemareg_read_avro_file';
COMMENT ON FUNCTION schemareg.read_avro_file IS 'The records of an Avro object container file';
CREATE TYPE schemareg.import_result AS (
    added     integer,  -- the first five count versions
    deleted   integer,
    purged    integer,
    unchanged integer,
    skipped   integer,
    configs   integer,
    modes     integer,
    contexts  integer
);
COMMENT ON TYPE schemareg.import_result IS 'What an import changed';

CREATE FUNCTION schemareg.import_registry(
    records jsonb[],
    dry_run boolean DEFAULT false,
    skip_invalid boolean DEFAULT false,
    reason text DEFAULT NULL
) RETURNS schemareg.import_result
    LANGUAGE c AS 'MODULE_PATHNAME', 'schemareg_import_registry';
COMMENT ON FUNCTION schemareg.import_registry IS
    'Load another registry''s versions, configs and modes, with their ids';

CREATE FUNCTION schemareg.import_schemas_topic(
    dump text,
    dry_run boolean DEFAULT false,
    skip_invalid boolean DEFAULT false,
    reason text DEFAULT NULL
) RETURNS schemareg.import_result
    LANGUAGE c AS 'MODULE_PATHNAME', 'schemareg_import_schemas_topic';
COMMENT ON FUNCTION schemareg.import_schemas_topic IS
    'Load a dump of another registry''s _schemas topic';

-- A version's key is its audit position, so references come before their referrers.
CREATE FUNCTION schemareg.export_registry() RETURNS SETOF jsonb
    LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT record FROM (
        SELECT 1, audit_seq, jsonb_build_object('context', context) FROM schemareg.contexts
        UNION ALL
        SELECT 2, v.key, jsonb_build_object(
                'subject', v.subject, 'version', v.version, 'id', v.id,
                'schemaType', s.schema_type, 'schema', s.schema, 'references', s.refs,
                'metadata', s.metadata, 'ruleSet', s.rule_set,
                'deleted', v.state = 'deleted', 'imported', v.imported)
            FROM schemareg.versions v
            JOIN schemareg.schemas s ON s.id = v.id AND s.context = v.context
            WHERE v.state <> 'purged' AND s.schema IS NOT NULL
        UNION ALL
        SELECT 3, audit_seq, jsonb_build_object('subject', scope, 'config',
                coalesce(settings, '{}') ||
                jsonb_strip_nulls(jsonb_build_object('compatibilityLevel', compatibility)))
            FROM schemareg.config
            WHERE temporary_level IS NULL OR compatibility IS NOT NULL OR settings <> '{}'
        UNION ALL
        SELECT 4, audit_seq, jsonb_build_object('subject', scope, 'mode', mode) FROM schemareg.modes
        UNION ALL
        SELECT 5, 0, jsonb_build_object('maxId', last_value) FROM schemareg.schema_ids
            WHERE is_called
    ) AS records (kind, position, record)
    ORDER BY kind, position;
END;
COMMENT ON FUNCTION schemareg.export_registry IS
    'The registry as the records that import_registry takes';
-- The REST router as a function, and the two entry points that let PostgREST
-- serve Confluent's paths behind a proxy.

CREATE FUNCTION schemareg.rest(
    method text,
    target text,
    request_body bytea DEFAULT NULL,
    request_type text DEFAULT NULL,
    accept text DEFAULT NULL,
    read_only boolean DEFAULT false,
    OUT status integer,
    OUT content_type text,
    OUT body text
) LANGUAGE c AS 'MODULE_PATHNAME', 'schemareg_rest';
COMMENT ON FUNCTION schemareg.rest IS
    'Answer a REST request in this transaction; a refusal changes nothing and is returned, not raised';

CREATE SCHEMA schemareg_api;
COMMENT ON SCHEMA schemareg_api IS 'The schema registry, for PostgREST';

-- PostgREST sends a value of this type as it is, whatever the client accepts.
CREATE DOMAIN schemareg_api."*/*" AS bytea;
COMMENT ON DOMAIN schemareg_api."*/*" IS 'A response body of any media type';

-- The proxy makes every request a POST of raw bytes, and moves what that
-- replaces into headers.
CREATE FUNCTION schemareg.answer_proxied(request_body bytea, read_only boolean) RETURNS bytea
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    headers json := nullif(current_setting('request.headers', true), '');
    answer record;
BEGIN
    IF headers ->> 'x-schemareg-method' IS NULL OR headers ->> 'x-schemareg-target' IS NULL THEN
        RAISE SQLSTATE 'PT400' USING
            MESSAGE = 'the headers X-Schemareg-Method and X-Schemareg-Target are required',
            HINT = 'Call this function through the proxy that examples/postgrest/nginx.conf sets up.';
    END IF;

    SELECT * INTO answer FROM schemareg.rest(
        headers ->> 'x-schemareg-method', headers ->> 'x-schemareg-target', request_body,
        headers ->> 'x-schemareg-content-type', headers ->> 'x-schemareg-accept', read_only);

    PERFORM set_config('response.status', answer.status::text, true);
    IF answer.content_type IS NOT NULL THEN
        PERFORM set_config('response.headers',
            json_build_array(json_build_object('Content-Type', answer.content_type))::text, true);
    END IF;
    RETURN convert_to(answer.body, 'UTF8');
END
$$;
COMMENT ON FUNCTION schemareg.answer_proxied IS 'Internal: answers the request in PostgREST''s settings';

CREATE FUNCTION schemareg_api.request(bytea) RETURNS schemareg_api."*/*"
LANGUAGE sql VOLATILE RETURN schemareg.answer_proxied($1, false);
COMMENT ON FUNCTION schemareg_api.request IS 'Answer any request of Confluent''s REST API';

CREATE FUNCTION schemareg_api.read_request(bytea) RETURNS schemareg_api."*/*"
LANGUAGE sql STABLE RETURN schemareg.answer_proxied($1, true);
COMMENT ON FUNCTION schemareg_api.read_request IS 'Answer a request that changes nothing';
-- The REST resources as views, with Confluent's field names. They run with the
-- caller's rights.

CREATE VIEW schemareg_api.versions WITH (security_invoker) AS
SELECT v.subject, v.version, v.id, s.guid, s.schema_type AS "schemaType", s.schema,
    s.refs AS "references", s.metadata, s.rule_set AS "ruleSet",
    floor(extract(epoch FROM v.changed_at) * 1000)::bigint AS ts
FROM schemareg.versions AS v
JOIN schemareg.schemas AS s ON s.id = v.id AND s.context = v.context
WHERE v.state = 'live';
COMMENT ON VIEW schemareg_api.versions IS 'Live versions. POST registers one, and DELETE soft-deletes';

CREATE VIEW schemareg_api.subjects WITH (security_invoker) AS
SELECT subject, context, array_agg(version ORDER BY version) AS versions
FROM schemareg.versions
WHERE state = 'live'
GROUP BY subject, context;
COMMENT ON VIEW schemareg_api.subjects IS 'Subjects that have a live version. DELETE soft-deletes';

-- The join keeps PostgreSQL from passing a write on to the table.
CREATE VIEW schemareg_api.schemas WITH (security_invoker) AS
SELECT s.id, s.context, s.guid, s.schema_type AS "schemaType", s.schema,
    s.refs AS "references", s.metadata, s.rule_set AS "ruleSet"
FROM schemareg.schemas AS s,
    LATERAL (SELECT FROM schemareg.versions AS v
             WHERE v.id = s.id AND v.context = s.context AND v.state <> 'purged' LIMIT 1) AS held;
COMMENT ON VIEW schemareg_api.schemas IS 'What each id stands for, while any version holds it';

CREATE VIEW schemareg_api.config WITH (security_invoker) AS
SELECT c.scope AS subject, l.level AS "compatibilityLevel",
    c.settings ->> 'alias' AS alias,
    c.settings ->> 'aliasForDeks' AS "aliasForDeks",
    (c.settings -> 'normalize')::boolean AS "normalize",
    (c.settings -> 'validateFields')::boolean AS "validateFields",
    (c.settings -> 'validateNewSchemas')::boolean AS "validateNewSchemas",
    (c.settings -> 'validateRules')::boolean AS "validateRules",
    c.settings ->> 'compatibilityPolicy' AS "compatibilityPolicy",
    c.settings ->> 'compatibilityGroup' AS "compatibilityGroup",
    c.settings -> 'defaultMetadata' AS "defaultMetadata",
    c.settings -> 'overrideMetadata' AS "overrideMetadata",
    c.settings -> 'defaultRuleSet' AS "defaultRuleSet",
    c.settings -> 'overrideRuleSet' AS "overrideRuleSet"
FROM schemareg.config AS c,
    LATERAL (SELECT CASE WHEN c.expires_at > clock_timestamp() THEN c.temporary_level
                         ELSE c.compatibility END) AS l (level)
WHERE l.level IS NOT NULL OR c.expires_at IS NULL OR c.settings IS NOT NULL;
COMMENT ON VIEW schemareg_api.config IS 'Config records. The subject :.: is the default context';

CREATE VIEW schemareg_api.mode WITH (security_invoker) AS
SELECT scope AS subject, mode FROM schemareg.modes;
COMMENT ON VIEW schemareg_api.mode IS 'Mode records. The subject :.: is the default context';
-- A write to a view becomes the REST request that it stands for, so it meets the
-- same checks and fails with the same status.

-- "path" has %s where the subject goes.
CREATE FUNCTION schemareg.request_for_view(method text, path text, subject text, body jsonb DEFAULT NULL)
RETURNS jsonb LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    answer record;
BEGIN
    IF coalesce(subject, '') = '' THEN
        RAISE SQLSTATE 'PT422' USING MESSAGE = 'subject must not be null or empty', DETAIL = '42208';
    END IF;

    SELECT r.status, r.body::jsonb INTO answer FROM schemareg.rest(
        method,
        format(path, regexp_replace(encode(convert_to(subject, 'UTF8'), 'hex'), '..', '%\&', 'g')),
        convert_to(request_for_view.body::text, 'UTF8')) AS r;

    -- PostgREST makes 42501 a 401 or a 403, by whether the caller has logged in.
    IF answer.status <> 200 THEN
        RAISE USING ERRCODE = CASE answer.status WHEN 403 THEN '42501' ELSE 'PT' || answer.status END,
            MESSAGE = answer.body ->> 'message', DETAIL = answer.body ->> 'error_code';
    END IF;
    RETURN answer.body;
END
$$;
COMMENT ON FUNCTION schemareg.request_for_view IS 'Internal: runs a request, and raises its refusal for PostgREST';

CREATE FUNCTION schemareg.api_register() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    registered jsonb := schemareg.request_for_view('POST', '/subjects/%s/versions', NEW.subject, to_jsonb(NEW));
BEGIN
    -- Only a read gives the time, and the subject that an alias led to.
    RETURN jsonb_populate_record(NEW, schemareg.request_for_view(
        'GET', '/subjects/%s/versions/' || (registered ->> 'version'), NEW.subject));
END
$$;
COMMENT ON FUNCTION schemareg.api_register IS 'Internal: an INSERT into schemareg_api.versions';

CREATE FUNCTION schemareg.api_delete() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    -- The request would follow the alias, and delete another row than this one.
    IF EXISTS (SELECT FROM schemareg_api.config WHERE subject = OLD.subject AND alias <> '') THEN
        RAISE SQLSTATE 'PT409' USING MESSAGE = format('subject "%s" is an alias', OLD.subject),
            DETAIL = '409', HINT = 'Remove the alias from its config first.';
    END IF;

    PERFORM schemareg.request_for_view(
        'DELETE', concat('/subjects/%s', '/versions/' || (to_jsonb(OLD) ->> 'version')), OLD.subject);
    RETURN OLD;
END
$$;
COMMENT ON FUNCTION schemareg.api_delete IS 'Internal: a DELETE from schemareg_api.versions or subjects';

-- For the views config and mode, whose names are their paths.
CREATE FUNCTION schemareg.api_set_record() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    path text := '/' || TG_TABLE_NAME || '/%s';
    changes jsonb;
    stored jsonb;
BEGIN
    IF TG_OP = 'DELETE' THEN
        PERFORM schemareg.request_for_view('DELETE', path, OLD.subject);
        RETURN OLD;
    END IF;
    IF TG_OP = 'UPDATE' AND NEW.subject IS DISTINCT FROM OLD.subject THEN
        RAISE SQLSTATE 'PT422' USING MESSAGE = 'the subject of a record cannot be changed', DETAIL = '422';
    END IF;

    -- Only what changed is sent, so that a temporary level does not become permanent.
    SELECT coalesce(jsonb_object_agg(replace(key, 'compatibilityLevel', 'compatibility'), value), '{}')
    INTO changes
    FROM jsonb_each(to_jsonb(NEW) - 'subject')
    WHERE value <> coalesce(to_jsonb(OLD) -> key, 'null');

    IF TG_OP = 'UPDATE' AND changes = '{}' THEN
        RETURN NEW;
    END IF;

    stored := schemareg.request_for_view('PUT', path, NEW.subject, changes);
    RETURN jsonb_populate_record(NEW, jsonb_object_agg(key, NULL) || stored || jsonb_build_object(
            'subject', NEW.subject,
            'compatibilityLevel', stored -> 'compatibility',
            'mode', upper(stored ->> 'mode')))
        FROM jsonb_object_keys(to_jsonb(NEW)) AS key;
END
$$;
COMMENT ON FUNCTION schemareg.api_set_record IS 'Internal: a write to schemareg_api.config or mode';

-- Without a trigger PostgreSQL would raise 55000, which PostgREST makes a 500.
CREATE FUNCTION schemareg.api_refuse() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RAISE SQLSTATE 'PT405' USING MESSAGE = format('%s is not possible on %s', TG_OP, TG_TABLE_NAME),
        DETAIL = '405', HINT = 'Schemas never change. POST a new one to /versions.';
END
$$;
COMMENT ON FUNCTION schemareg.api_refuse IS 'Internal: a write that a view of schemareg_api does not take';

CREATE TRIGGER register INSTEAD OF INSERT ON schemareg_api.versions
    FOR EACH ROW EXECUTE FUNCTION schemareg.api_register();
CREATE TRIGGER soft_delete INSTEAD OF DELETE ON schemareg_api.versions
    FOR EACH ROW EXECUTE FUNCTION schemareg.api_delete();
CREATE TRIGGER soft_delete INSTEAD OF DELETE ON schemareg_api.subjects
    FOR EACH ROW EXECUTE FUNCTION schemareg.api_delete();
CREATE TRIGGER set_record INSTEAD OF INSERT OR UPDATE OR DELETE ON schemareg_api.config
    FOR EACH ROW EXECUTE FUNCTION schemareg.api_set_record();
CREATE TRIGGER set_record INSTEAD OF INSERT OR UPDATE OR DELETE ON schemareg_api.mode
    FOR EACH ROW EXECUTE FUNCTION schemareg.api_set_record();
CREATE TRIGGER refuse INSTEAD OF UPDATE ON schemareg_api.versions
    FOR EACH ROW EXECUTE FUNCTION schemareg.api_refuse();
CREATE TRIGGER refuse INSTEAD OF INSERT OR UPDATE ON schemareg_api.subjects
    FOR EACH ROW EXECUTE FUNCTION schemareg.api_refuse();
CREATE TRIGGER refuse INSTEAD OF INSERT OR UPDATE OR DELETE ON schemareg_api.schemas
    FOR EACH ROW EXECUTE FUNCTION schemareg.api_refuse();
REVOKE ALL ON ALL FUNCTIONS IN SCHEMA schemareg_api FROM PUBLIC;
REVOKE ALL ON DOMAIN schemareg_api."*/*" FROM PUBLIC;

GRANT USAGE ON SCHEMA schemareg_api TO schemareg_reader;
GRANT USAGE ON DOMAIN schemareg_api."*/*" TO schemareg_reader;
GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA schemareg_api TO schemareg_reader;

-- The registry decides who may write: the owner of some subjects may be only a reader.
GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA schemareg_api TO schemareg_reader;
-- Every table is guarded and dumped. Those with an audit position are audited,
-- apart from schemas, whose rows the audit rows of versions stand for.
DO $$
DECLARE
    tbl regclass;
    audited boolean;
BEGIN
    FOR tbl, audited IN
        SELECT c.oid, c.relname <> 'schemas' AND EXISTS (
            SELECT FROM pg_catalog.pg_attribute a
            WHERE a.attrelid = c.oid AND a.attname = 'audit_seq')
        FROM pg_catalog.pg_class c
        WHERE c.relnamespace = 'schemareg'::regnamespace AND c.relkind = 'r'
          AND c.relname NOT IN ('write_lock', 'id_changes')
        ORDER BY c.relname
    LOOP
        PERFORM pg_catalog.pg_extension_config_dump(tbl, '');
        EXECUTE pg_catalog.format(
            'CREATE TRIGGER guard BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON %s '
            'FOR EACH STATEMENT EXECUTE FUNCTION schemareg.guard_statement()', tbl);
        IF audited THEN
            EXECUTE pg_catalog.format(
                'CREATE TRIGGER audit BEFORE INSERT OR UPDATE OR DELETE ON %s '
                'FOR EACH ROW EXECUTE FUNCTION schemareg.audit_row()', tbl);
        END IF;
    END LOOP;
END
$$;

SELECT pg_catalog.pg_extension_config_dump('schemareg.schema_ids', '');
-- Readers may call every function, because the functions check rights themselves:
-- an owner of a pattern, or a consumer, needs no role beyond schemareg_reader.
REVOKE ALL ON ALL FUNCTIONS IN SCHEMA schemareg FROM PUBLIC;
GRANT USAGE ON SCHEMA schemareg TO schemareg_reader;
GRANT SELECT ON ALL TABLES IN SCHEMA schemareg TO schemareg_reader;
GRANT SELECT ON ALL SEQUENCES IN SCHEMA schemareg TO schemareg_reader;
GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA schemareg TO schemareg_reader;
REVOKE EXECUTE ON FUNCTION schemareg.guard_statement, schemareg.audit_row,
    schemareg.audit_erasure, schemareg.insert_version FROM schemareg_reader;

GRANT INSERT ON schemareg.subject_versions TO schemareg_reader;
GRANT INSERT, UPDATE, DELETE ON schemareg.config, schemareg.modes TO schemareg_admin;
