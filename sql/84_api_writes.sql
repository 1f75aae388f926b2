-- A write to a view becomes the REST request that it stands for, so it meets the
-- same checks and fails with the same status.

-- PostgREST copies the message of a PTnnn error into the HTTP status line, line breaks and all.
-- It sends a PGRST error's message as the body, so that is how a refusal reaches it.
CREATE OR REPLACE FUNCTION schemareg.api_raise(status integer, message text, details text, hint text DEFAULT NULL)
RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    code text := 'PT' || status;
BEGIN
    -- PostgREST makes 42501 a 401 or a 403, by whether the caller has logged in.
    IF status = 403 THEN
        code := '42501';
    ELSIF current_setting('request.method', true) <> '' THEN
        RAISE SQLSTATE 'PGRST' USING
            MESSAGE = jsonb_build_object('code', code, 'message', message, 'details', details, 'hint', hint),
            DETAIL = jsonb_build_object('status', status, 'headers', '{}'::jsonb);
    END IF;

    IF hint IS NULL THEN
        RAISE USING ERRCODE = code, MESSAGE = message, DETAIL = details;
    END IF;
    RAISE USING ERRCODE = code, MESSAGE = message, DETAIL = details, HINT = hint;
END
$$;
COMMENT ON FUNCTION schemareg.api_raise IS 'Internal: raises a refusal with its HTTP status';

-- "path" has %s where the subject goes.
CREATE OR REPLACE FUNCTION schemareg.request_for_view(method text, path text, subject text, body jsonb DEFAULT NULL)
RETURNS jsonb LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    answer record;
BEGIN
    IF coalesce(subject, '') = '' THEN
        PERFORM schemareg.api_raise(422, 'subject must not be null or empty', '42208');
    END IF;

    SELECT r.status, r.body::jsonb INTO answer FROM schemareg.rest(
        method,
        format(path, regexp_replace(encode(convert_to(subject, 'UTF8'), 'hex'), '..', E'%\\&', 'g')),
        convert_to(request_for_view.body::text, 'UTF8')) AS r;

    IF answer.status <> 200 THEN
        PERFORM schemareg.api_raise(answer.status, answer.body ->> 'message', answer.body ->> 'error_code');
    END IF;
    RETURN answer.body;
END
$$;
COMMENT ON FUNCTION schemareg.request_for_view IS 'Internal: runs a request, and raises its refusal for PostgREST';

CREATE OR REPLACE FUNCTION schemareg.api_register() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    registered jsonb := schemareg.request_for_view('POST', '/subjects/%s/versions', NEW.subject, to_jsonb(NEW));
BEGIN
    -- Only a read gives the time, and the subject that an alias led to.
    RETURN jsonb_populate_record(NEW, schemareg.request_for_view(
        'GET', '/subjects/%s/versions/' || (registered ->> 'version'), NEW.subject));
END
$$;
COMMENT ON FUNCTION schemareg.api_register IS 'Internal: an INSERT into schemareg_api.versions';

CREATE OR REPLACE FUNCTION schemareg.api_delete() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    -- The request would follow the alias, and delete another row than this one.
    IF EXISTS (SELECT FROM schemareg_api.config WHERE subject = OLD.subject AND alias <> '') THEN
        PERFORM schemareg.api_raise(409, format('subject "%s" is an alias', OLD.subject), '409',
            'Remove the alias from its config first.');
    END IF;

    PERFORM schemareg.request_for_view(
        'DELETE', concat('/subjects/%s', '/versions/' || (to_jsonb(OLD) ->> 'version')), OLD.subject);
    RETURN OLD;
END
$$;
COMMENT ON FUNCTION schemareg.api_delete IS 'Internal: a DELETE from schemareg_api.versions or subjects';

-- For the views config and mode, whose names are their paths.
CREATE OR REPLACE FUNCTION schemareg.api_set_record() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    path text := '/' || TG_TABLE_NAME || '/%s';
    changes jsonb;
    stored jsonb;
BEGIN
    IF TG_OP = 'DELETE' THEN
        PERFORM schemareg.request_for_view('DELETE', path, OLD.subject);
        RETURN OLD;
    END IF;
    IF TG_OP = 'UPDATE' AND NEW.subject IS DISTINCT FROM OLD.subject THEN
        PERFORM schemareg.api_raise(422, 'the subject of a record cannot be changed', '422');
    END IF;

    IF TG_OP = 'INSERT' AND NEW.subject IS NOT NULL AND nullif(current_setting('request.headers', true), '')::json
        ->> 'prefer' ~ 'resolution=ignore-duplicates' THEN
        EXECUTE format('SELECT to_jsonb(r) FROM schemareg_api.%I r WHERE subject = $1', TG_TABLE_NAME)
        INTO stored USING NEW.subject;
        IF stored IS NOT NULL THEN
            RETURN NULL;
        END IF;
    END IF;

    -- Only what changed is sent, so that a temporary level does not become permanent.
    SELECT coalesce(jsonb_object_agg(replace(key, 'compatibilityLevel', 'compatibility'), value), '{}')
    INTO changes
    FROM jsonb_each(to_jsonb(NEW) - 'subject')
    WHERE value <> coalesce(to_jsonb(OLD) -> key, 'null');

    IF TG_OP = 'UPDATE' AND changes = '{}' THEN
        RETURN NEW;
    END IF;

    stored := schemareg.request_for_view('PUT', path, NEW.subject, changes);
    RETURN jsonb_populate_record(NEW, jsonb_object_agg(key, NULL) || stored || jsonb_build_object(
            'subject', NEW.subject,
            'compatibilityLevel', stored -> 'compatibility',
            'mode', upper(stored ->> 'mode')))
        FROM jsonb_object_keys(to_jsonb(NEW)) AS key;
END
$$;
COMMENT ON FUNCTION schemareg.api_set_record IS 'Internal: a write to schemareg_api.config or mode';

-- Without a trigger PostgreSQL would raise 55000, which PostgREST makes a 500.
CREATE OR REPLACE FUNCTION schemareg.api_refuse() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM schemareg.api_raise(405, format('%s is not possible on %s', TG_OP, TG_TABLE_NAME), '405',
        CASE WHEN TG_TABLE_NAME IN ('versions', 'subjects', 'schemas')
             THEN 'Schemas never change. POST a new one to /versions.' END);
END
$$;
COMMENT ON FUNCTION schemareg.api_refuse IS 'Internal: a write that a view of schemareg_api does not take';
