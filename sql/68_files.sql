CREATE FUNCTION schemareg.review_files(files jsonb, context text DEFAULT '.')
    RETURNS TABLE (file text, line integer, "column" integer, subject text, severity text, rule text,
                   path text, message text, hint text, consumer text, related jsonb, example jsonb)
    AS 'MODULE_PATHNAME', 'schemareg_review_files' LANGUAGE c ROWS 10;
COMMENT ON FUNCTION schemareg.review_files IS 'The findings on a set of schema files, each at its line';

CREATE FUNCTION schemareg.register_files(files jsonb, reason text DEFAULT NULL, context text DEFAULT '.')
    RETURNS TABLE (file text, subject text, schema_type text, action text, version integer, id integer)
    AS 'MODULE_PATHNAME', 'schemareg_register_files' LANGUAGE c ROWS 10;
COMMENT ON FUNCTION schemareg.register_files IS 'Register a set of schema files with their references, all or none';

CREATE FUNCTION schemareg.get_files(pattern text DEFAULT NULL)
    RETURNS TABLE (path text, subject text, version integer, id integer, schema_type text, source text,
                   displaces jsonb)
    AS 'MODULE_PATHNAME', 'schemareg_get_files' LANGUAGE c STABLE ROWS 100;
COMMENT ON FUNCTION schemareg.get_files IS 'The latest sources and all that they import, each at its path';

CREATE FUNCTION schemareg.diff_contexts(from_context text, to_context text, pattern text DEFAULT NULL)
    RETURNS TABLE (subject text, from_version integer, to_version integer, path text, change text,
                   before text, after text)
    AS 'MODULE_PATHNAME', 'schemareg_diff_contexts' LANGUAGE c STABLE ROWS 20;
COMMENT ON FUNCTION schemareg.diff_contexts IS 'How the latest versions of two contexts differ';
