\i test/sql/include/begin.sql
\i test/sql/include/orders.sql
-- Makes the table anew, with the trigger.
CREATE PROCEDURE create_outbox(type text DEFAULT 'jsonb', more_arguments text DEFAULT '') LANGUAGE plpgsql AS $$ BEGIN
    DROP TABLE IF EXISTS outbox;
    EXECUTE format('CREATE TABLE outbox (aggregatetype varchar(255), payload %s, published boolean)', type);
    EXECUTE format($t$CREATE TRIGGER guard BEFORE INSERT OR UPDATE ON outbox FOR EACH ROW
        EXECUTE FUNCTION validate_payload('payload', 'outbox.event.{aggregatetype}-value'%s)$t$, more_arguments);
END $$;
CREATE FUNCTION inserting(payload text, pattern text DEFAULT '') RETURNS text
RETURN outcome(format($$INSERT INTO outbox VALUES ('order', %L)$$, payload), pattern);

-- A tombstone passes, and an unknown subject does not.
CALL create_outbox();
SELECT inserting(NULL) AS tombstone, inserting(:'fits_v1', 'outbox.event.order-value') AS unknown,
    outcome($$INSERT INTO outbox (payload) VALUES ('{}')$$, 'aggregatetype') AS unnamed;

-- JSON may be kept in other types.
SELECT register('outbox.event.order-value', :'v1') AS own, register('outbox.event.refund-value', :'v2') AS foreign \gset
CREATE DOMAIN event AS jsonb;
\set both 'SELECT inserting(:''fits_v1'') AS v1, inserting(:''fits_v2'') AS v2'
CALL create_outbox('json');
:both;
CALL create_outbox('text');
:both;
CALL create_outbox('varchar(4000)');
:both;
CALL create_outbox('event');
:both;

-- A bytea column holds messages of its subject.
CALL create_outbox('bytea');
SELECT inserting(framed(:own, '\x026102')::text) AS whole, inserting(framed(:own, '\x0261')::text) AS cut,
    inserting(framed(:foreign, '\x02610262')::text) AS foreign, inserting('junk') AS junk;

-- COPY into partitions with their own order of columns is checked.
CREATE TABLE parted (aggregatetype text, payload jsonb) PARTITION BY LIST (aggregatetype);
CREATE TABLE part (payload jsonb, aggregatetype text);
ALTER TABLE parted ATTACH PARTITION part DEFAULT;
CREATE TRIGGER guard BEFORE INSERT OR UPDATE ON parted FOR EACH ROW
    EXECUTE FUNCTION validate_payload('payload', 'outbox.event.{aggregatetype}-value');
\set SHOW_CONTEXT errors
COPY parted FROM STDIN;
order	{"sku": "a", "count": 1}
order	{"sku": "a", "count": 1}
order	{"sku": "a", "note": "b"}
\.
\set SHOW_CONTEXT never

-- A version can be pinned.
SELECT history('outbox.event.order-value', 'AVRO', :'v2');
CALL create_outbox(more_arguments => ', ''1''');
:both;
CALL create_outbox(more_arguments => ', ''latest''');
:both;

-- An UPDATE is checked only if it changes the payload or its subject.
CALL create_outbox();
SELECT inserting(jsonb_build_object('sku', repeat('a', 1000000), 'count', 1)::text);
SELECT delete_version('outbox.event.order-value', 1);
SELECT change, outcome('UPDATE outbox SET ' || change)
FROM unnest(ARRAY['published = true', $$aggregatetype = 'refund'$$, $$payload = payload || '{"count": 2}'$$]) change;
SELECT published FROM outbox;

-- A badly defined trigger says what is wrong.
CREATE TABLE odd (payload jsonb, n int, made jsonb GENERATED ALWAYS AS (payload -> 'a') STORED);
SELECT problem, outcome(format($$CREATE TRIGGER guard BEFORE INSERT ON odd FOR EACH %s
    EXECUTE FUNCTION validate_payload(%s); INSERT INTO odd VALUES ('{}', 1)$$, each, arguments), problem)
FROM (VALUES ('STATEMENT', $$'payload', 's'$$, 'must fire for each row'),
    ('ROW', $$'payload'$$, 'two to four arguments'),
    ('ROW', $$'body', 's'$$, 'column "body", which does not exist'),
    ('ROW', $$'payload', '{topic}'$$, 'column "topic", which does not exist'),
    ('ROW', $$'payload', 's{'$$, 'without a'),
    ('ROW', $$'payload', 's', 'newest'$$, 'the version "newest"'),
    ('ROW', $$'n', 's'$$, '"n" is integer'),
    ('ROW', $$'made', 's'$$, 'generated column "made"')) cases (each, arguments, problem);
ROLLBACK;
