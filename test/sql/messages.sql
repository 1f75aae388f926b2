\i test/sql/include/begin.sql
\i test/sql/include/orders.sql
-- A row becomes bytes in the wire format, and comes back.
SELECT FROM setval('schemareg.schema_ids', 16909059);
SELECT format, encode(int4send(register(format, schema, format)), 'hex') AS id FROM orders;
SELECT format, serialize(format, 1, to_jsonb(r)) = message AS is_written, deserialize(message)
FROM orders, framed((get_version(format)).id, payload) message, (SELECT 'a' AS sku, 1 AS count) r;

-- validate() gives a row for each violation.
SELECT format, path, version FROM orders, validate(format, '{"sku": 5, "count": "many"}') ORDER BY 1, 2;
SELECT format, path FROM orders, validate(format, :'fits_v1');
SELECT format, outcome(format($$SELECT serialize(%L, 1, '{"sku": "a", "count": 1.5}')$$, format), 'count') FROM orders;
SELECT path FROM validate_message('JSON', framed((get_version('JSON')).id, '{"sku": 5, "count": "many"}')) ORDER BY 1;

-- A guid header names the schema.
SELECT register(':.eu:s', '"string"') AS id \gset
\set header '\\x01095d71cf12556b9d5e330ad575b3df5d'
SELECT deserialize(message), is_valid_message(':.eu:s', message) FROM decode(substr(:'header', 3) || '046869', 'hex') message;
SELECT message_id(:'header') IS NULL AS no_id, message_guid(:'header');
SELECT message_id(message) = :id AS has_id, message_guid(message) IS NULL AS no_guid FROM framed(:id, '\x046869') message;
SELECT outcome(format('SELECT deserialize(%L)', '\x01' || repeat('00', 17)), '00000000-0000-0000-0000-000000000000');

-- Bad framing is named.
SELECT problem, array_agg(outcome(format('SELECT %s(%L)', function, bad), problem)) AS errors,
    (SELECT message ~ problem FROM validate_message('AVRO', bad)) AS is_reported
FROM (VALUES (bytea '', 'is empty'), ('{"a": 1}', 'first byte is 0x7b'), ('\x00000000', 'ends inside its schema id'),
    (decode(repeat('01', 16), 'hex'), 'ends inside its schema guid')) cases (bad, problem),
    unnest('{deserialize,message_id,message_guid}'::text[]) function
GROUP BY problem, bad ORDER BY 1;

-- A null payload is a tombstone, and a null subject an error.
SELECT num_nulls(serialize('AVRO', 1, NULL), deserialize(NULL), is_valid('AVRO', NULL), is_valid_message('AVRO', NULL));
SELECT outcome($$SELECT is_valid(NULL, '{}')$$, 'subject'), outcome($$SELECT is_valid('typo', '{}')$$, 'typo');

-- A value may fit any live version, unless one is pinned.
SELECT register('s', :'v1') AS first, register('s', :'v2') AS second, register('t', '"int"') AS foreign \gset
SELECT pin, is_valid('s', :'fits_v1', pin) FROM unnest('{NULL,1,2,-1}'::int[]) pin;
SELECT DISTINCT version FROM validate('s', '[]');

-- A message must name a live version of the subject, and fit it.
CREATE FUNCTION problems(message bytea, version integer DEFAULT NULL, OUT valid boolean, OUT said text)
BEGIN ATOMIC
    SELECT is_valid_message('s', $1, $2), string_agg(v.message, ' ') FROM validate_message('s', $1, $2) v;
END;
SELECT valid, said IS NULL AS is_silent FROM problems(framed(:first, '\x026102'));
SELECT valid, said ~ 'count' AS says_why FROM problems(framed(:first, '\x0261'));
SELECT valid, said ~ 'version 2 is required' AS says_why FROM problems(framed(:first, '\x026102'), -1);
SELECT valid, said ~ 'does not belong to subject "s"' AS says_why FROM problems(framed(:foreign, '\x02'));
SELECT delete_version('s', 1);
SELECT valid, said ~ 'was deleted' AS says_why FROM problems(framed(:first, '\x026102'));
SELECT is_valid('s', :'fits_v1'), outcome(format($$SELECT is_valid('s', %L, 1)$$, :'fits_v1'), 'version 1');

-- An alias stands for its subject.
SELECT FROM set_subject_config('alias', '{"alias": "AVRO"}');
SELECT is_valid('alias', :'fits_v1');
SELECT FROM set_subject_config('alias', '{"alias": "s"}');
SELECT is_valid('alias', :'fits_v1');
ROLLBACK;
