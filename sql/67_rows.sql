CREATE FUNCTION schemareg.try_deserialize(
    message bytea,
    context text DEFAULT '.',
    reader_subject text DEFAULT NULL,
    reader_version integer DEFAULT -1,
    options jsonb DEFAULT NULL,
    OUT value jsonb,
    OUT error text
) LANGUAGE c STABLE PARALLEL SAFE COST 100 AS 'MODULE_PATHNAME', 'schemareg_try_deserialize';
COMMENT ON FUNCTION schemareg.try_deserialize IS
    'The value in a wire-format message, or else why it cannot be read';

CREATE FUNCTION schemareg.serialize_row(subject text, "row" anyelement, version integer DEFAULT -1)
    RETURNS bytea
    LANGUAGE c STABLE PARALLEL SAFE COST 100 AS 'MODULE_PATHNAME', 'schemareg_serialize_row';
COMMENT ON FUNCTION schemareg.serialize_row IS 'A row in Confluent''s wire format';

CREATE FUNCTION schemareg.deserialize_row(base anyelement, message bytea, context text DEFAULT '.')
    RETURNS anyelement
    LANGUAGE c STABLE PARALLEL SAFE COST 100 AS 'MODULE_PATHNAME', 'schemareg_deserialize_row';
COMMENT ON FUNCTION schemareg.deserialize_row IS
    'A wire-format message as a row of the first argument''s type';

CREATE FUNCTION schemareg.table_ddl(subject text, table_name text, version integer DEFAULT -1)
    RETURNS text
    LANGUAGE c STABLE AS 'MODULE_PATHNAME', 'schemareg_table_ddl';
COMMENT ON FUNCTION schemareg.table_ddl IS
    'The DDL that makes or widens a table so that it holds a subject''s messages';

CREATE FUNCTION schemareg.sync_table(subject text, table_name text, version integer DEFAULT -1)
    RETURNS text
    LANGUAGE c AS 'MODULE_PATHNAME', 'schemareg_sync_table';
COMMENT ON FUNCTION schemareg.sync_table IS
    'Run what table_ddl() gives, with the caller''s rights, and return it';
