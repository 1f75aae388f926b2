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
