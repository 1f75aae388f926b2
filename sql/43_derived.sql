CREATE FUNCTION schemareg.rebuild_derived() RETURNS bigint
    AS 'MODULE_PATHNAME', 'schemareg_rebuild_derived' LANGUAGE c;
COMMENT ON FUNCTION schemareg.rebuild_derived IS
    'Compute derived data again from the stored schemas, and return how many values were stale';

CREATE FUNCTION schemareg.derive_restored() RETURNS trigger
    AS 'MODULE_PATHNAME', 'schemareg_derive_restored' LANGUAGE c;
COMMENT ON FUNCTION schemareg.derive_restored IS 'Computes the derived data of restored rows';

CREATE TRIGGER derive AFTER INSERT ON schemareg.schemas REFERENCING NEW TABLE AS inserted
    FOR EACH STATEMENT EXECUTE FUNCTION schemareg.derive_restored();
CREATE TRIGGER derive AFTER INSERT ON schemareg.sources REFERENCING NEW TABLE AS inserted
    FOR EACH STATEMENT EXECUTE FUNCTION schemareg.derive_restored();
CREATE TRIGGER derive AFTER INSERT ON schemareg.versions REFERENCING NEW TABLE AS inserted
    FOR EACH STATEMENT EXECUTE FUNCTION schemareg.derive_restored();
