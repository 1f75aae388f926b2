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
