-- Readers may call every function and write to every view of schemareg_api, because the registry
-- checks rights itself: an owner of a pattern, or a consumer, needs no role beyond schemareg_reader.
--
-- An upgrade runs this part too, so it leaves alone each object on which a script of ours has
-- granted or revoked anything, which pg_init_privs records. Another grant there would undo a
-- DBA's revokes, and make the DBA's grants count as ours, which pg_dump then leaves out.
DO $$
DECLARE
    kind text;
    member text;
    privileges text;
BEGIN
    FOR kind, member, privileges IN
        SELECT CASE o.type WHEN 'view' THEN 'table' ELSE o.type END, o.identity,
               CASE WHEN o.type = 'function' THEN 'EXECUTE'
                    WHEN o.schema = 'schemareg_api' THEN 'SELECT, INSERT, UPDATE, DELETE'
                    ELSE 'SELECT' END
        FROM pg_catalog.pg_extension e
        JOIN pg_catalog.pg_depend d ON d.refobjid = e.oid AND d.deptype = 'e',
             pg_catalog.pg_identify_object(d.classid, d.objid, 0) o
        WHERE e.extname = 'pg_schemareg' AND o.type IN ('function', 'table', 'view', 'sequence')
          AND NOT EXISTS (SELECT FROM pg_catalog.pg_init_privs p
                          WHERE p.classoid = d.classid AND p.objoid = d.objid)
    LOOP
        EXECUTE pg_catalog.format('REVOKE ALL ON %s %s FROM PUBLIC', kind, member);
        -- Whoever may execute a trigger's function may put it on a table of their own.
        CONTINUE WHEN member IN ('schemareg.signal_replicated()', 'schemareg.derive_restored()',
                                 'schemareg.note_ddl()');
        EXECUTE pg_catalog.format('GRANT %s ON %s %s TO schemareg_reader', privileges, kind, member);
    END LOOP;
END
$$;
