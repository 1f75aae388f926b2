\i test/sql/include/begin.sql
-- The errors of the review, which the check and registration must agree with.
CREATE FUNCTION refusals(subject text, schema text) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    errors text[] := ARRAY(SELECT DISTINCT rule || ':' || path FROM review(subject, schema) WHERE severity = 'error');
    head bigint := (audit_head()).seq;
BEGIN
    ASSERT accepts(subject, schema) = (errors = '{}');
    ASSERT ((audit_head()).seq = head) = (errors <> '{}');
    RETURN errors;
END $$;
SAVEPOINT empty;

-- no_float_money takes words or a regular expression.
SELECT set_policy('words', 'no_float_money', '{"names": ["premium", "sum insured"]}'),
    set_policy('regex', 'no_float_money', '{"names": "^(premium|suminsured)$"}');
SELECT subject, refusals(subject, avro('sumInsured:double')) AS named, refusals(subject, avro('price:double')) AS unnamed
FROM unnest('{words,regex}'::text[]) subject;

-- It looks inside records and arrays, and applies no longer once it is dropped.
SELECT set_policy('%', 'no_float_money');
SELECT rec('[{"name": "lines", "type": {"type": "array", "items": {"type": "record", "name": "L", "fields": [
    {"name": "price", "type": {"type": "record", "name": "M", "fields": [{"name": "value", "type": "float"}]}}]}}}]') AS nested \gset
SELECT refusals('s', :'nested');
SELECT drop_policy('%', 'no_float_money');
SELECT refusals('s', :'nested'), outcome($$SELECT drop_policy('%', 'no_float_money')$$) AS dropped_again;
ROLLBACK TO empty;

-- required_field takes several paths.
SELECT set_policy('%', 'required_field', '{"path": ["id", "at"], "type": ["long", "int"]}');
SELECT fields, refusals('s', avro(fields)) FROM unnest(ARRAY['id', 'id at:string', 'id at']) fields;
ROLLBACK TO empty;

-- Deleting the subject does not skip deprecation.
SELECT set_policy('%', 'deprecate_before_remove'), delete_subject(history('s', 'AVRO', avro('id fax')));
SELECT refusals('s', avro('id'));
ROLLBACK TO empty;

-- A consumer that is already starved does not block later versions.
SELECT declare_consumer(history('s', 'AVRO', avro('id amount')), 'billing'), history('s', 'AVRO', avro('id'));
SELECT set_policy('%', 'protect_consumers');
SELECT refusals('s', avro('id note'));
SELECT consumer, path, effect FROM impact('s', avro('id more'));
ROLLBACK TO empty;

-- A policy of severity "warning" only warns.
SELECT set_policy('%', 'no_float_money', severity => 'warning'), set_policy('%', 'no_delete', severity => 'warning');
SET LOCAL client_min_messages = warning;
\set VERBOSITY terse
SELECT delete_subject(history('s', 'AVRO', avro('price:double')));
SELECT count(*) FROM subject_versions;
ROLLBACK TO empty;

-- Every matching policy applies, to a plain INSERT too.
SELECT set_policy('%', 'no_float_money'), set_policy('prod.%', 'required_field', '{"path": "id"}');
SELECT outcome($$INSERT INTO subject_versions (subject, schema) VALUES ('prod.a', avro('price:double'))$$, named)
FROM unnest(ARRAY['"price"', '"id"']) named;
ROLLBACK TO empty;

-- minimum_level binds plain SQL and temporary levels.
SELECT set_policy('%', 'minimum_level', '{"level": "FULL"}'), set_compatibility('s', 'FULL');
SELECT outcome(statement) FROM unnest(ARRAY[
    $$UPDATE config SET compatibility = 'none'$$, 'DELETE FROM config',
    $$SELECT set_compatibility('s', 'NONE', expires_at => now() + '1 hour')$$,
    $$SELECT set_default_compatibility('NONE')$$]) statement;
ROLLBACK TO empty;

-- A deleted version does not hide the live one below it.
SELECT delete_version(history('s', 'AVRO', avro('id x'), avro('id')), 2), set_compatibility('s', 'NONE');
SELECT set_policy('%', 'minimum_level', '{"level": "BACKWARD"}');
SELECT refusals('s', avro('id x:string'));
ROLLBACK TO empty;

-- A bulk import is no way round a policy.
SELECT jsonb_build_object('subject', 's', 'version', 1, 'id', 7, 'schema', avro('id')) AS first \gset
SELECT FROM import_registry(ARRAY[:'first'::jsonb]);
SELECT declare_consumer('s', 'billing');
SELECT rule, outcome(format($$SELECT set_policy('s', %L, %L), import_registry(%L), drop_policy('s', %1$L)$$,
        rule, options, ARRAY[:'first'::jsonb])) AS repeated,
    outcome(format($$SELECT set_policy('s', %L, %L), import_registry(%L)$$,
        rule, options, ARRAY[:'first'::jsonb || change]), rule) AS changed
FROM (VALUES ('minimum_level', '{"level": "FULL"}', jsonb_build_object('version', 2, 'id', 8, 'schema', avro('id:string'))),
    ('no_delete', '{}', '{"deleted": true}'), ('protect_consumers', '{}', '{"deleted": true}')) cases (rule, options, change);
SELECT state FROM archive;
ROLLBACK TO empty;

-- none_expires cuts a later expiry, and keeps an earlier one.
SELECT set_policy('prod.%', 'none_expires', '{"after": "2 hours"}');
SELECT count(set_compatibility(subject, 'NONE', NULL, now() + span))
FROM (VALUES ('prod.a', interval '1 year'), ('prod.b', '1 hour'), ('dev.a', '9 hours')) cases (subject, span);
INSERT INTO config (scope, compatibility) VALUES (':.:', 'NONE');
SELECT set_compatibility(':.other:', 'NONE');
SELECT scope, round(extract(epoch FROM expires_at - now()) / 3600) AS hours FROM config ORDER BY 1;
ROLLBACK TO empty;

-- A bad rule or option is refused when it is set.
SELECT arguments, got FROM (VALUES
    ($$'%', 'no_floats'$$, 'no rule "no_floats"'),
    ($$'%', 'public.nowhere'$$, 'no function public.nowhere'),
    ($$'%', 'minimum_level'$$, '"level"'),
    ($$'%', 'minimum_level', '{"level": "STRICT"}'$$, 'STRICT'),
    ($$'%', 'minimum_level', '{"levle": "FULL"}'$$, 'no option "levle"'),
    ($$'%', 'none_expires', '{"after": "-1 day"}'$$, '"after"'),
    ($$'%', 'none_expires', '{"after": "soon"}'$$, 'soon'),
    ($$'%', 'deprecate_before_remove', '{"versions": 0}'$$, '"versions"'),
    ($$'%', 'no_float_money', '{"names": []}'$$, '"names"'),
    ($$'%', 'no_float_money', '{"names": "("}'$$, 'regular expression'),
    ($$'%', 'required_field', '{"type": "long"}'$$, '"path"'),
    ($$'%', 'reason_required', '{"for": ["lunch"]}'$$, '"for"'),
    ($$'%', 'likely_rename', '{"x": 1}'$$, 'no option "x"'),
    ($$'%', 'no_delete', '[1]'$$, 'must be an object'),
    ($$'%', 'no_delete', '{}', 'fatal'$$, 'severity'),
    ($$'prod\', 'no_delete'$$, 'escape'),
    ($$'', 'no_delete'$$, 'pattern')) cases (arguments, cause),
    outcome(format('SELECT set_policy(%s)', arguments), cause) got
WHERE got <> '22023';
SELECT count(*) FROM policies;
ROLLBACK;
