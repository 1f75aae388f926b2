CREATE FUNCTION schemareg.table_schema(
    relation regclass, style text DEFAULT 'row', schema_type text DEFAULT 'AVRO',
    part text DEFAULT 'value', options jsonb DEFAULT '{}')
    RETURNS text
    AS 'MODULE_PATHNAME', 'schemareg_table_schema' LANGUAGE c STABLE;
COMMENT ON FUNCTION schemareg.table_schema IS 'The schema of a table''s rows, or of their keys';
