-- A version's key is its audit position, so references come before their referrers.
CREATE OR REPLACE FUNCTION schemareg.export_registry() RETURNS SETOF jsonb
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
        UNION ALL
        SELECT 6, audit_seq, jsonb_build_object('kek', jsonb_strip_nulls(jsonb_build_object(
                'name', name, 'kmsType', kms_type, 'kmsKeyId', kms_key_id, 'kmsProps', kms_props,
                'doc', doc, 'deleted', deleted)))
            FROM schemareg.keks
        UNION ALL
        SELECT 7, audit_seq, jsonb_build_object('dek', jsonb_build_object(
                'kekName', kek_name, 'subject', subject, 'algorithm', algorithm, 'version', version,
                'encryptedKeyMaterial', encrypted_key_material, 'deleted', deleted,
                'ts', floor(extract(epoch FROM created_at) * 1000)))
            FROM schemareg.deks
        UNION ALL
        SELECT 8, audit_seq, jsonb_build_object('association', jsonb_build_object(
                'resourceId', resource_id, 'resourceName', topic, 'resourceNamespace', namespace,
                'associationType', association_type, 'subject', subject))
            FROM schemareg.associations
    ) AS records (kind, position, record)
    ORDER BY kind, position;
END;
COMMENT ON FUNCTION schemareg.export_registry IS
    'The registry as the records that import_registry takes';
