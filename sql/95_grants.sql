-- Where the first release's objects differ from the default. No upgrade runs this part, so a
-- later object that differs has its grants beside its definition.
GRANT USAGE ON SCHEMA schemareg, schemareg_api TO schemareg_reader;
REVOKE ALL ON DOMAIN schemareg_api."*/*" FROM PUBLIC;
GRANT USAGE ON DOMAIN schemareg_api."*/*" TO schemareg_reader;

REVOKE EXECUTE ON FUNCTION schemareg.guard_statement, schemareg.audit_row,
    schemareg.audit_erasure, schemareg.insert_version FROM schemareg_reader;

GRANT INSERT ON schemareg.subject_versions TO schemareg_reader;
GRANT INSERT, UPDATE, DELETE ON schemareg.config, schemareg.modes TO schemareg_admin;
