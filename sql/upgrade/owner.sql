-- The registry runs as the owner of its tables, and another superuser may be updating it.
-- A sequence comes after its table, which it has to follow.
DO $$
DECLARE
    registry_owner regrole := (SELECT relowner FROM pg_catalog.pg_class
                               WHERE oid = 'schemareg.write_lock'::regclass);
    kind text;
    member text;
BEGIN
    FOR kind, member IN
        SELECT o.type, o.identity
        FROM (SELECT tableoid, oid, relowner FROM pg_catalog.pg_class
              UNION ALL SELECT tableoid, oid, proowner FROM pg_catalog.pg_proc
              UNION ALL SELECT t.tableoid, t.oid, t.typowner FROM pg_catalog.pg_type t
                  LEFT JOIN pg_catalog.pg_class c ON c.oid = t.typrelid
                  WHERE t.typarray <> 0 AND coalesce(c.relkind, 'c') = 'c'
             ) AS object (classid, objid, owner)
        JOIN pg_catalog.pg_depend d USING (classid, objid)
        JOIN pg_catalog.pg_extension e ON d.refobjid = e.oid AND d.deptype = 'e',
             pg_catalog.pg_identify_object(d.classid, d.objid, 0) o
        WHERE e.extname = 'pg_schemareg' AND object.owner <> registry_owner
          AND pg_catalog.pg_get_userbyid(object.owner) = current_user
        ORDER BY o.type = 'sequence'
    LOOP
        EXECUTE pg_catalog.format('ALTER %s %s OWNER TO %s', kind, member, registry_owner);
    END LOOP;
END
$$;
