-- PostgREST infers a view's key from its table's, and would then send an upsert as ON CONFLICT,
-- which a view cannot take. A subject with COLLATE is an expression to it, and still uses the index.

CREATE OR REPLACE VIEW schemareg_api.config WITH (security_invoker) AS
SELECT c.scope COLLATE "C" AS subject, l.level AS "compatibilityLevel",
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
    c.settings -> 'overrideRuleSet' AS "overrideRuleSet",
    (c.settings -> 'validateFormats')::boolean AS "validateFormats"
FROM schemareg.config AS c,
    LATERAL (SELECT CASE WHEN c.expires_at > clock_timestamp() THEN c.temporary_level
                         ELSE c.compatibility END) AS l (level)
WHERE l.level IS NOT NULL OR c.expires_at IS NULL OR c.settings IS NOT NULL;
COMMENT ON VIEW schemareg_api.config IS 'Config records. The subject :.: is the default context';

CREATE OR REPLACE VIEW schemareg_api.mode WITH (security_invoker) AS
SELECT scope COLLATE "C" AS subject, mode FROM schemareg.modes;
COMMENT ON VIEW schemareg_api.mode IS 'Mode records. The subject :.: is the default context';
