-- The REST router as a function, and the two entry points that let PostgREST
-- serve Confluent's paths behind a proxy.

CREATE FUNCTION schemareg.rest(
    method text,
    target text,
    request_body bytea DEFAULT NULL,
    request_type text DEFAULT NULL,
    accept text DEFAULT NULL,
    read_only boolean DEFAULT false,
    OUT status integer,
    OUT content_type text,
    OUT body text
) LANGUAGE c AS 'MODULE_PATHNAME', 'schemareg_rest';
COMMENT ON FUNCTION schemareg.rest IS
    'Answer a REST request in this transaction; a refusal changes nothing and is returned, not raised';

CREATE SCHEMA schemareg_api;
COMMENT ON SCHEMA schemareg_api IS 'The schema registry, for PostgREST';

-- PostgREST sends a value of this type as it is, whatever the client accepts.
CREATE DOMAIN schemareg_api."*/*" AS bytea;
COMMENT ON DOMAIN schemareg_api."*/*" IS 'A response body of any media type';

CREATE FUNCTION schemareg_api.request(bytea) RETURNS schemareg_api."*/*"
LANGUAGE sql VOLATILE RETURN schemareg.answer_proxied($1, false);
COMMENT ON FUNCTION schemareg_api.request IS 'Answer any request of Confluent''s REST API';

CREATE FUNCTION schemareg_api.read_request(bytea) RETURNS schemareg_api."*/*"
LANGUAGE sql STABLE RETURN schemareg.answer_proxied($1, true);
COMMENT ON FUNCTION schemareg_api.read_request IS 'Answer a request that changes nothing';
