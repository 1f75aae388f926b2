-- A condition on kind skips the work of the other kinds, and so does a LIMIT that is met before
-- them. Those that judge stored versions afresh come last.
CREATE OR REPLACE VIEW schemareg.attention AS
SELECT 'accepted_warning' AS kind, v.subject COLLATE "default", v.version, w.warning ->> 'rule' AS rule,
       v.created_at AS since, v.created_by AS actor,
       (SELECT reason FROM schemareg.audit_log WHERE seq = v.key) AS reason,
       NULL::timestamptz AS expires_at, w.warning ->> 'message' AS detail
FROM schemareg.versions v, jsonb_array_elements(v.warnings::jsonb) AS w (warning)
WHERE v.warnings IS NOT NULL AND v.state = 'live'
UNION ALL
SELECT kinds.kind, items.*
FROM (VALUES ('level_none'), ('override_lapsing'), ('consumer_on_deleted'),
             ('consumer_on_deprecated'), ('function_missing'), ('table_drift'),
             ('below_minimum_level'), ('imported_break'), ('policy_violation')) AS kinds (kind),
    schemareg.attention_items(kinds.kind) AS items;
COMMENT ON VIEW schemareg.attention IS 'What needs a look from whoever runs the registry';
