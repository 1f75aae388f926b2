-- What Confluent lacks, for PostgREST: views to read, functions to call, and embedding.

CREATE VIEW schemareg_api.audit WITH (security_invoker) AS SELECT * FROM schemareg.audit_log;
COMMENT ON VIEW schemareg_api.audit IS 'Every change';
CREATE TRIGGER refuse INSTEAD OF INSERT OR UPDATE OR DELETE ON schemareg_api.audit
    FOR EACH ROW EXECUTE FUNCTION schemareg.api_refuse();

CREATE VIEW schemareg_api.attention WITH (security_invoker) AS SELECT * FROM schemareg.attention;
COMMENT ON VIEW schemareg_api.attention IS 'What needs a look';
CREATE TRIGGER refuse INSTEAD OF INSERT OR UPDATE OR DELETE ON schemareg_api.attention
    FOR EACH ROW EXECUTE FUNCTION schemareg.api_refuse();

CREATE VIEW schemareg_api.fields WITH (security_invoker) AS SELECT * FROM schemareg.fields;
COMMENT ON VIEW schemareg_api.fields IS 'The fields of every live version';
CREATE TRIGGER refuse INSTEAD OF INSERT OR UPDATE OR DELETE ON schemareg_api.fields
    FOR EACH ROW EXECUTE FUNCTION schemareg.api_refuse();

CREATE VIEW schemareg_api.consumers WITH (security_invoker) AS SELECT * FROM schemareg.consumers;
COMMENT ON VIEW schemareg_api.consumers IS 'Who reads what';
CREATE TRIGGER refuse INSTEAD OF INSERT OR UPDATE OR DELETE ON schemareg_api.consumers
    FOR EACH ROW EXECUTE FUNCTION schemareg.api_refuse();

-- These go through the router, since PostgREST would make "not found" a 500.

CREATE FUNCTION schemareg_api.review(subject text, schema text, "schemaType" text DEFAULT 'AVRO',
    "references" jsonb DEFAULT NULL)
RETURNS TABLE (severity text, rule text, path text, version integer, message text, hint text)
LANGUAGE sql STABLE BEGIN ATOMIC
    SELECT * FROM jsonb_to_recordset(
        schemareg.request_for_view('POST', '/schemareg/v1/subjects/%s/review', subject, 
            jsonb_build_object('schema', schema, 'schemaType', "schemaType", 'references', "references")) -> 'findings')
        AS answer (severity text, rule text, path text, version integer, message text, hint text);
END;
COMMENT ON FUNCTION schemareg_api.review IS 'The errors and warnings that registering a schema would give';

CREATE FUNCTION schemareg_api.impact(subject text, schema text, "schemaType" text DEFAULT 'AVRO',
    "references" jsonb DEFAULT NULL)
RETURNS TABLE (consumer text, path text, effect text, version integer, declared_by text,
    message text)
LANGUAGE sql STABLE BEGIN ATOMIC
    SELECT * FROM jsonb_to_recordset(
        schemareg.request_for_view('POST', '/schemareg/v1/subjects/%s/impact', subject, 
            jsonb_build_object('schema', schema, 'schemaType', "schemaType", 'references', "references")))
        AS answer (consumer text, path text, effect text, version integer, declared_by text,
    message text);
END;
COMMENT ON FUNCTION schemareg_api.impact IS 'The consumers that a schema would harm';

CREATE FUNCTION schemareg_api.diff(subject text, from_version integer, to_version integer DEFAULT -1)
RETURNS TABLE (path text, change text, before text, after text)
LANGUAGE sql STABLE BEGIN ATOMIC
    SELECT * FROM jsonb_to_recordset(
        schemareg.request_for_view('GET', concat('/schemareg/v1/subjects/%s/diff?from=', from_version,
            '&to=', to_version), subject))
        AS answer (path text, change text, before text, after text);
END;
COMMENT ON FUNCTION schemareg_api.diff IS 'What changed between two versions';

-- Computed relationships. Their bodies are quoted, so that the planner can inline them.

CREATE FUNCTION schemareg_api.versions(schemareg_api.subjects) RETURNS SETOF schemareg_api.versions
LANGUAGE sql STABLE AS $$ SELECT * FROM schemareg_api.versions WHERE subject = $1.subject $$;
COMMENT ON FUNCTION schemareg_api.versions(schemareg_api.subjects) IS 'Embeds a subject''s live versions';

CREATE FUNCTION schemareg_api.consumers(schemareg_api.subjects) RETURNS SETOF schemareg_api.consumers
LANGUAGE sql STABLE AS $$ SELECT * FROM schemareg_api.consumers WHERE subject = $1.subject $$;
COMMENT ON FUNCTION schemareg_api.consumers(schemareg_api.subjects) IS 'Embeds a subject''s consumers';

CREATE FUNCTION schemareg_api.config(schemareg_api.subjects) RETURNS SETOF schemareg_api.config
LANGUAGE sql STABLE ROWS 1 AS $$ SELECT * FROM schemareg_api.config WHERE subject = $1.subject $$;
COMMENT ON FUNCTION schemareg_api.config(schemareg_api.subjects) IS 'Embeds a subject''s own config';

CREATE FUNCTION schemareg_api.subjects(schemareg_api.versions) RETURNS SETOF schemareg_api.subjects
LANGUAGE sql STABLE ROWS 1 AS $$ SELECT * FROM schemareg_api.subjects WHERE subject = $1.subject $$;
COMMENT ON FUNCTION schemareg_api.subjects(schemareg_api.versions) IS 'Embeds a version''s subject';

CREATE FUNCTION schemareg_api.fields(schemareg_api.versions) RETURNS SETOF schemareg_api.fields
LANGUAGE sql STABLE AS $$ SELECT * FROM schemareg_api.fields WHERE subject = $1.subject AND version = $1.version $$;
COMMENT ON FUNCTION schemareg_api.fields(schemareg_api.versions) IS 'Embeds a version''s fields';

-- A running PostgREST keeps prepared statements and a picture of the schema.
NOTIFY pgrst, 'reload schema';
