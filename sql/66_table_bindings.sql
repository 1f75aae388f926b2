-- Tables and roles are stored by name: a regclass would fail the restore of a dump that leaves
-- the table out. src/tables/binding/binding.c reads the first three columns by position.
CREATE TABLE schemareg.bound_tables (
    key             bigint PRIMARY KEY,               -- the audit position at which it was made
    schema_name     text COLLATE "C" NOT NULL,
    table_name      text COLLATE "C" NOT NULL,
    subject         text COLLATE "C" NOT NULL UNIQUE, -- of the values
    subject_follows boolean NOT NULL,                 -- the table's name, as Debezium's topic does
    style           text NOT NULL,
    schema_type     text NOT NULL,
    options         jsonb NOT NULL,
    on_change       text NOT NULL,
    digest          text NOT NULL,                    -- of its schemas, when they were last judged
    bound_by        text NOT NULL,
    bound_at        timestamptz NOT NULL,
    audit_seq       bigint NOT NULL
);
CREATE INDEX bound_tables_by_name ON schemareg.bound_tables (schema_name, table_name);
COMMENT ON TABLE schemareg.bound_tables IS 'The tables whose migrations are held to a subject';

CREATE VIEW schemareg.table_bindings AS
SELECT pg_catalog.format('%I.%I', schema_name, table_name) AS relation, subject,
       CASE WHEN style <> 'row' AND subject LIKE '%-value'
            THEN pg_catalog.left(subject, -6) || '-key' END AS key_subject,
       style, schema_type, options, on_change, bound_by, bound_at
FROM schemareg.bound_tables;
COMMENT ON VIEW schemareg.table_bindings IS 'Which tables are bound to which subjects, and how';

CREATE FUNCTION schemareg.bind_table(
    relation regclass, subject text DEFAULT NULL, style text DEFAULT 'row',
    schema_type text DEFAULT 'AVRO', options jsonb DEFAULT '{}', on_change text DEFAULT NULL,
    reason text DEFAULT NULL)
    RETURNS text
    AS 'MODULE_PATHNAME', 'schemareg_bind_table' LANGUAGE c;
COMMENT ON FUNCTION schemareg.bind_table IS
    'Judge each migration of a table against a subject, as it commits; returns the subject';

CREATE FUNCTION schemareg.unbind_table(
    relation regclass DEFAULT NULL, subject text DEFAULT NULL, reason text DEFAULT NULL)
    RETURNS integer
    AS 'MODULE_PATHNAME', 'schemareg_unbind_table' LANGUAGE c;
COMMENT ON FUNCTION schemareg.unbind_table IS
    'Remove the bindings of a table, or that of a subject; returns how many';

CREATE FUNCTION schemareg.check_tables(only_relation regclass DEFAULT NULL)
    RETURNS TABLE (relation text, subject text, severity text, rule text, column_name text,
                   path text, version integer, message text, hint text)
    AS 'MODULE_PATHNAME', 'schemareg_check_tables' LANGUAGE c STABLE ROWS 5;
COMMENT ON FUNCTION schemareg.check_tables IS
    'The findings on bound tables as they are now, uncommitted DDL included';

CREATE FUNCTION schemareg.note_ddl() RETURNS event_trigger
    AS 'MODULE_PATHNAME', 'schemareg_note_ddl' LANGUAGE c;
COMMENT ON FUNCTION schemareg.note_ddl IS 'Internal: notes what DDL touches, to be judged at commit';
