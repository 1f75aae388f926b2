-- The proxy makes every request a POST of raw bytes, and moves what that
-- replaces into headers.
CREATE OR REPLACE FUNCTION schemareg.answer_proxied(request_body bytea, read_only boolean) RETURNS bytea
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    headers json := nullif(current_setting('request.headers', true), '');
    answer record;
BEGIN
    IF headers ->> 'x-schemareg-method' IS NULL OR headers ->> 'x-schemareg-target' IS NULL THEN
        RAISE SQLSTATE 'PT400' USING
            MESSAGE = 'the headers X-Schemareg-Method and X-Schemareg-Target are required',
            HINT = 'Call this function through the proxy that examples/postgrest/nginx.conf sets up.';
    END IF;

    SELECT * INTO answer FROM schemareg.rest(
        headers ->> 'x-schemareg-method', headers ->> 'x-schemareg-target', request_body,
        headers ->> 'x-schemareg-content-type', headers ->> 'x-schemareg-accept', read_only);

    PERFORM set_config('response.status', answer.status::text, true);
    IF answer.content_type IS NOT NULL THEN
        -- rest() leaves any further headers in this setting.
        PERFORM set_config('response.headers',
            (coalesce(nullif(current_setting('response.headers', true), ''), '[]')::jsonb
             || jsonb_build_object('Content-Type', answer.content_type))::text, true);
    END IF;
    RETURN convert_to(answer.body, 'UTF8');
END
$$;
COMMENT ON FUNCTION schemareg.answer_proxied IS 'Internal: answers the request in PostgREST''s settings';
