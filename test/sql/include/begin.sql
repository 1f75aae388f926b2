\set ECHO none
-- Opens a test: an empty registry in a transaction, which the test rolls back, and its helpers.
\pset format unaligned
\pset footer off
\set ON_ERROR_ROLLBACK on
\set SHOW_CONTEXT never
BEGIN;
CREATE EXTENSION pg_schemareg;
SET LOCAL search_path = public, schemareg;
SET LOCAL client_min_messages = error;

-- An Avro record of field objects.
CREATE FUNCTION rec(fields jsonb, name text DEFAULT 'Order') RETURNS text
RETURN jsonb_build_object('type', 'record', 'name', name, 'fields', fields);

-- The same fields in any format. A field is name[:type][#number][!]: an optional long, unless it
-- has another type (double or string), or "!" for required.
CREATE FUNCTION shaped(format text, fields text) RETURNS text LANGUAGE sql AS $$
    WITH field AS (
        SELECT part[1] AS name, coalesce(part[2], 'long') AS type,
               coalesce(part[3]::int, n) AS number, part[4] IS NOT NULL AS required
        FROM regexp_matches(fields, '(\w+)(?::(\w+))?(?:#(\d+))?(!)?', 'g') WITH ORDINALITY m (part, n))
    SELECT CASE format
        WHEN 'AVRO' THEN rec(coalesce(jsonb_agg(CASE
            WHEN required THEN jsonb_build_object('name', name, 'type', type)
            ELSE jsonb_build_object('name', name, 'type', ARRAY['null', type], 'default', NULL) END), '[]'))
        WHEN 'PROTOBUF' THEN concat('syntax = "proto3"; message Order { ',
            string_agg(format('%s %s = %s; ', replace(type, 'long', 'int64'), name, number), ''), '}')
        WHEN 'JSON' THEN json_build_object('type', 'object', 'additionalProperties', false,
            'properties', coalesce(json_object_agg(name, json_build_object('type',
                CASE type WHEN 'long' THEN 'integer' WHEN 'double' THEN 'number' ELSE type END)), '{}'),
            'required', coalesce(json_agg(name) FILTER (WHERE required), '[]'))::text END
    FROM field
$$;
CREATE FUNCTION avro(fields text) RETURNS text RETURN shaped('AVRO', fields);
CREATE VIEW formats (format) AS VALUES ('AVRO'), ('PROTOBUF'), ('JSON');

-- Registers each schema in turn, and gives the subject.
CREATE FUNCTION history(subject text, format text, VARIADIC schemas text[]) RETURNS text
BEGIN ATOMIC
    SELECT register(subject, schema, format) FROM unnest(schemas) schema;
    SELECT subject;
END;
CREATE SEQUENCE subject_numbers;
CREATE FUNCTION new_subject() RETURNS text RETURN 'subject' || nextval('subject_numbers');

-- "ok", or the SQLSTATE of the statement's error. With a pattern, an error that does not match it
-- is given in full.
CREATE FUNCTION outcome(statement text, pattern text DEFAULT '') RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    detail text;
    hint text;
BEGIN
    EXECUTE statement;
    RETURN 'ok';
EXCEPTION WHEN OTHERS THEN
    GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT;
    detail := concat_ws(E'\n', SQLERRM, detail, hint);
    RETURN SQLSTATE || CASE WHEN detail ~ pattern THEN '' ELSE ', but: ' || detail END;
END $$;

-- Whether a schema registers, which is_compatible() and review() must have foretold.
CREATE FUNCTION accepts(subject text, schema text, format text DEFAULT 'AVRO') RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    foretold boolean := is_compatible(subject, schema, format);
    faulted boolean := EXISTS (SELECT FROM review(subject, schema, format) WHERE severity = 'error');
    result text := outcome(format('SELECT register(%L, %L, %L)', subject, schema, format));
BEGIN
    ASSERT result = CASE WHEN foretold THEN 'ok' ELSE '23514' END AND faulted <> foretold, result;
    RETURN foretold;
END $$;

CREATE FUNCTION framed(id integer, payload bytea) RETURNS bytea
RETURN '\x00'::bytea || int4send(id) || payload;
\set ECHO all
