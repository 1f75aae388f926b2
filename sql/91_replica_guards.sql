-- Under session_replication_role = replica no audit trigger fires, so the guard has to, and a
-- subscriber's caches have to hear of each row. An upgrade runs this part too.
DO $$
DECLARE
    member regclass;
BEGIN
    FOR member IN
        SELECT t.tgrelid FROM pg_catalog.pg_extension e
        JOIN pg_catalog.pg_depend d ON d.refobjid = e.oid AND d.deptype = 'e'
        JOIN pg_catalog.pg_trigger t ON t.tgrelid = d.objid AND t.tgname = 'guard'
        WHERE e.extname = 'pg_schemareg' AND NOT EXISTS (
            SELECT FROM pg_catalog.pg_trigger WHERE tgrelid = t.tgrelid AND tgname = 'replicated')
    LOOP
        EXECUTE pg_catalog.format(
            'CREATE TRIGGER replicated AFTER INSERT OR UPDATE OR DELETE ON %s '
            'FOR EACH ROW EXECUTE FUNCTION schemareg.signal_replicated()', member);
        EXECUTE pg_catalog.format(
            'ALTER TABLE %s ENABLE ALWAYS TRIGGER guard, ENABLE REPLICA TRIGGER replicated', member);
    END LOOP;
END
$$;
