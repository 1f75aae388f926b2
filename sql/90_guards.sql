-- Every table is guarded, and all but the derived ones are dumped, as is every sequence. Tables
-- with an audit position are audited, apart from schemas, whose rows the audit rows of versions
-- stand for. An upgrade runs this part too, which leaves alone what it has dealt with before.
DO $$
DECLARE
    member regclass;
    is_table boolean;
    audited boolean;
BEGIN
    FOR member, is_table, audited IN
        SELECT c.oid, c.relkind = 'r', c.relname <> 'schemas' AND EXISTS (
            SELECT FROM pg_catalog.pg_attribute a
            WHERE a.attrelid = c.oid AND a.attname = 'audit_seq')
        FROM pg_catalog.pg_extension e
        JOIN pg_catalog.pg_depend d ON d.refobjid = e.oid AND d.deptype = 'e'
        JOIN pg_catalog.pg_class c ON c.tableoid = d.classid AND c.oid = d.objid
        WHERE e.extname = 'pg_schemareg' AND c.relkind IN ('r', 'S')
          AND c.relname NOT IN ('write_lock', 'id_changes')
          AND c.oid <> ALL (coalesce(e.extconfig, '{}'))
          AND NOT EXISTS (SELECT FROM pg_catalog.pg_trigger WHERE tgrelid = c.oid AND tgname = 'guard')
        ORDER BY c.relkind DESC, c.relname
    LOOP
        IF pg_catalog.obj_description(member, 'pg_class') NOT LIKE 'Derived:%' THEN
            PERFORM pg_catalog.pg_extension_config_dump(member, '');
        END IF;
        IF is_table THEN
            EXECUTE pg_catalog.format(
                'CREATE TRIGGER guard BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON %s '
                'FOR EACH STATEMENT EXECUTE FUNCTION schemareg.guard_statement()', member);
        END IF;
        IF audited THEN
            EXECUTE pg_catalog.format(
                'CREATE TRIGGER audit BEFORE INSERT OR UPDATE OR DELETE ON %s '
                'FOR EACH ROW EXECUTE FUNCTION schemareg.audit_row()', member);
        END IF;
    END LOOP;
END
$$;
