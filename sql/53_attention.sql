-- A condition on kind skips the work of the other kinds.
CREATE OR REPLACE VIEW schemareg.attention AS
SELECT kinds.kind, items.*
FROM (VALUES ('level_none'), ('override_lapsing'), ('policy_violation'), ('below_minimum_level'),
             ('imported_break'), ('consumer_on_deleted'), ('function_missing'),
             ('table_drift')) AS kinds (kind),
    schemareg.attention_items(kinds.kind) AS items;
COMMENT ON VIEW schemareg.attention IS 'What needs a look from whoever runs the registry';
