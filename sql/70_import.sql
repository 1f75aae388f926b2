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
