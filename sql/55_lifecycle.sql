-- Undoing a delete, promoting, retiring, and warnings that wait for someone.

ALTER TABLE schemareg.versions
    -- Of a soft delete: a number that the versions of one delete_subject() share, or 0 if it went
    -- alone. NULL if an import or release 0.1.0 deleted it.
    ADD COLUMN deleted_with bigint,
    ADD COLUMN warnings text,           -- a JSON array, from its registration until acknowledged
    ADD COLUMN passes_backward boolean; -- derived: whether an import can read the number before it
CREATE INDEX versions_with_warnings ON schemareg.versions (subject, version)
    WHERE warnings IS NOT NULL AND state = 'live';
CREATE INDEX versions_that_may_break ON schemareg.versions (key)
    WHERE imported AND passes_backward IS NOT TRUE;
CREATE INDEX versions_not_live ON schemareg.versions (subject, version) WHERE state <> 'live';

CREATE FUNCTION schemareg.restore_version(subject text, version integer, reason text DEFAULT NULL)
RETURNS TABLE (version integer, id integer, created_at timestamptz, compatibility text,
    config text)
LANGUAGE c ROWS 1 AS 'MODULE_PATHNAME', 'schemareg_restore_version';
COMMENT ON FUNCTION schemareg.restore_version IS 'Bring back a soft-deleted version as it was';

CREATE FUNCTION schemareg.restore_subject(subject text, reason text DEFAULT NULL)
RETURNS TABLE (version integer, id integer, created_at timestamptz, compatibility text, config text)
LANGUAGE c ROWS 5 AS 'MODULE_PATHNAME', 'schemareg_restore_subject';
COMMENT ON FUNCTION schemareg.restore_subject IS 'Bring back the versions that a subject''s delete took';

CREATE FUNCTION schemareg.promote(subject text, target text, version integer DEFAULT -1,
    reason text DEFAULT NULL, dry_run boolean DEFAULT false)
RETURNS TABLE (from_subject text, from_version integer, to_subject text, to_version integer,
    id integer, action text)
LANGUAGE c ROWS 2 AS 'MODULE_PATHNAME', 'schemareg_promote';
COMMENT ON FUNCTION schemareg.promote IS 'Copy a version and its references to another subject or context';

CREATE TABLE schemareg.subject_deprecations (
    subject       text COLLATE "C" PRIMARY KEY,
    sunset        timestamptz,
    successor     text COLLATE "C",
    deprecated_at timestamptz NOT NULL,
    audit_seq     bigint NOT NULL
);
COMMENT ON TABLE schemareg.subject_deprecations IS 'Subjects that are on their way out';

CREATE VIEW schemareg.deprecations AS
SELECT d.subject, d.sunset, d.successor, d.deprecated_at, a.actor AS deprecated_by, a.reason
FROM schemareg.subject_deprecations d
LEFT JOIN schemareg.audit_log a ON a.seq = d.audit_seq;
COMMENT ON VIEW schemareg.deprecations IS 'Deprecated subjects, with their dates and successors';

CREATE FUNCTION schemareg.deprecate_subject(subject text, sunset timestamptz DEFAULT NULL,
    successor text DEFAULT NULL, reason text DEFAULT NULL)
RETURNS void LANGUAGE c AS 'MODULE_PATHNAME', 'schemareg_deprecate_subject';
COMMENT ON FUNCTION schemareg.deprecate_subject IS 'Announce that a subject will go; nothing stops working';

CREATE FUNCTION schemareg.undeprecate_subject(subject text, reason text DEFAULT NULL)
RETURNS void LANGUAGE c AS 'MODULE_PATHNAME', 'schemareg_undeprecate_subject';
COMMENT ON FUNCTION schemareg.undeprecate_subject IS 'Undo deprecate_subject';

CREATE FUNCTION schemareg.acknowledge(subject text, version integer, reason text DEFAULT NULL)
RETURNS void LANGUAGE c AS 'MODULE_PATHNAME', 'schemareg_acknowledge';
COMMENT ON FUNCTION schemareg.acknowledge IS 'Take a version''s warnings off the view attention';

CREATE FUNCTION schemareg.review_version(subject text, version integer DEFAULT -1)
RETURNS TABLE (severity text, rule text, path text, version integer, message text, hint text)
LANGUAGE c ROWS 5 AS 'MODULE_PATHNAME', 'schemareg_review_version';
COMMENT ON FUNCTION schemareg.review_version IS 'The review of a stored version against those before it';

CREATE VIEW schemareg.stale_references AS
SELECT v.subject, v.version, s.refs -> (r.position::integer - 1) ->> 'name' AS name,
       target.subject AS referenced_subject, target.version AS referenced_version,
       latest.version AS latest_version,
       NOT EXISTS (SELECT FROM schemareg.versions later WHERE later.subject = v.subject
                   AND later.version > v.version AND later.state = 'live') AS is_latest
FROM schemareg.versions v
JOIN schemareg.schemas s ON s.id = v.id AND s.context = v.context AND s.ref_keys IS NOT NULL
CROSS JOIN LATERAL unnest(s.ref_keys) WITH ORDINALITY AS r (key, position)
JOIN schemareg.versions target ON target.key = r.key
CROSS JOIN LATERAL (SELECT max(version) AS version FROM schemareg.versions
                    WHERE subject = target.subject AND state = 'live') AS latest
WHERE v.state = 'live' AND latest.version > target.version;
COMMENT ON VIEW schemareg.stale_references IS 'Live versions that refer to a version which is no longer the latest';

CREATE VIEW schemareg.history AS
SELECT v.subject, v.version, v.id, s.guid, s.schema_type, v.state, v.created_at, v.created_by,
       (SELECT reason FROM schemareg.audit_log WHERE seq = v.key) AS reason, v.changed_at,
       v.warnings IS NOT NULL AS has_warnings
FROM schemareg.versions v
JOIN schemareg.schemas s USING (id, context)
WHERE v.state <> 'purged';
COMMENT ON VIEW schemareg.history IS 'Live and soft-deleted versions, with who registered each and why';
