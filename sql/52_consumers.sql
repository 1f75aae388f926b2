-- A reader's declaration is stored when its transaction commits, which sees it here meanwhile.
CREATE FUNCTION schemareg.deferred_consumers() RETURNS jsonb
LANGUAGE c STABLE PARALLEL RESTRICTED AS 'MODULE_PATHNAME', 'schemareg_deferred_consumers';
COMMENT ON FUNCTION schemareg.deferred_consumers IS
    'Internal: this transaction''s changes to consumers that wait for its commit';

CREATE OR REPLACE VIEW schemareg.consumers AS
WITH deferred AS (
    SELECT * FROM jsonb_to_recordset(schemareg.deferred_consumers()) AS change (
        subject text COLLATE "C", consumer text COLLATE "C", version integer, fields text[],
        declared_by text, declared_at timestamptz))
SELECT subject, consumer, version, fields, declared_by, declared_at
FROM schemareg.subject_consumers AS stored
WHERE NOT EXISTS (
    SELECT FROM deferred WHERE subject = stored.subject AND consumer = stored.consumer)
UNION ALL
SELECT * FROM deferred WHERE version IS NOT NULL;
COMMENT ON VIEW schemareg.consumers IS 'Who reads what';
