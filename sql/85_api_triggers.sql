CREATE TRIGGER register INSTEAD OF INSERT ON schemareg_api.versions
    FOR EACH ROW EXECUTE FUNCTION schemareg.api_register();
CREATE TRIGGER soft_delete INSTEAD OF DELETE ON schemareg_api.versions
    FOR EACH ROW EXECUTE FUNCTION schemareg.api_delete();
CREATE TRIGGER soft_delete INSTEAD OF DELETE ON schemareg_api.subjects
    FOR EACH ROW EXECUTE FUNCTION schemareg.api_delete();
CREATE TRIGGER set_record INSTEAD OF INSERT OR UPDATE OR DELETE ON schemareg_api.config
    FOR EACH ROW EXECUTE FUNCTION schemareg.api_set_record();
CREATE TRIGGER set_record INSTEAD OF INSERT OR UPDATE OR DELETE ON schemareg_api.mode
    FOR EACH ROW EXECUTE FUNCTION schemareg.api_set_record();
CREATE TRIGGER refuse INSTEAD OF UPDATE ON schemareg_api.versions
    FOR EACH ROW EXECUTE FUNCTION schemareg.api_refuse();
CREATE TRIGGER refuse INSTEAD OF INSERT OR UPDATE ON schemareg_api.subjects
    FOR EACH ROW EXECUTE FUNCTION schemareg.api_refuse();
CREATE TRIGGER refuse INSTEAD OF INSERT OR UPDATE OR DELETE ON schemareg_api.schemas
    FOR EACH ROW EXECUTE FUNCTION schemareg.api_refuse();
