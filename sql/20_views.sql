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

CREATE FUNCTION schemareg.schema_fields(id integer, context text DEFAULT '.')
    RETURNS TABLE (path text, name text, type text, nullable boolean, default_value text,
                   doc text, deprecated boolean)
    AS 'MODULE_PATHNAME', 'schemareg_schema_fields' LANGUAGE c STABLE ROWS 20;
COMMENT ON FUNCTION schemareg.schema_fields IS 'The fields of one schema, at every depth';

CREATE VIEW schemareg.compatibility_changes AS
SELECT at, actor, subject, old_level, new_level, reason,
       (after ->> 'expires_at')::timestamptz AS expires_at, alert, front, seq
FROM schemareg.audit_log
WHERE relation = 'config'
  AND (old_level <> new_level
       OR coalesce(before - 'settings' - 'scope', '{}') <> coalesce(after - 'settings' - 'scope', '{}'));
COMMENT ON VIEW schemareg.compatibility_changes IS 'Who changed which level, when and why';
