"""The trigger validate_payload, on an outbox table."""

import threading

import pytest
from psycopg import errors
from psycopg.types.json import Jsonb

from cluster import wait_until
from test_messages import FITS_V1, FITS_V2, ORDERS, V1, V2, record, register

SUBJECT = "outbox.event.order-value"
INSERT = "INSERT INTO outbox (aggregatetype, payload) VALUES ('order', %s)"
TRIGGER = "CREATE TRIGGER guard {} EXECUTE FUNCTION schemareg.validate_payload({})"
EACH_ROW = "BEFORE INSERT OR UPDATE ON outbox FOR EACH ROW"


def create_outbox(db, type="jsonb", more_arguments="", when=EACH_ROW):
    db.execute(
        f"""
        CREATE TABLE outbox (id integer GENERATED ALWAYS AS IDENTITY, aggregatetype varchar(255),
                             payload {type}, published boolean);
        GRANT ALL ON outbox TO PUBLIC
        """
    )
    arguments = "'payload', 'outbox.event.{aggregatetype}-value'" + more_arguments
    db.execute(TRIGGER.format(when, arguments))


@pytest.mark.parametrize("schema_type", ORDERS)
def test_an_order_and_its_bad_outbox_row_roll_back_together(db, schema_type):
    register(db, SUBJECT, ORDERS[schema_type][0], schema_type)
    create_outbox(db)
    db.execute("CREATE TABLE orders (sku text); GRANT ALL ON orders TO PUBLIC")
    application = db.connect(db.create_role("schemareg_reader"))

    def place(event):
        with application.transaction():
            application.execute("INSERT INTO orders VALUES ('a')")
            application.execute(INSERT, [Jsonb(event)])

    place(FITS_V1)
    with pytest.raises(errors.CheckViolation, match=f'does not fit subject "{SUBJECT}"') as caught:
        place({"sku": "a", "count": "many"})
    assert caught.value.diag.message_detail.startswith("Against version 1:\ncount: ")
    assert db.rows("SELECT sku, payload FROM orders, outbox") == [("a", FITS_V1)]


def test_a_producer_keeps_inserting_while_versions_are_registered(db):
    register(db, SUBJECT, V1)
    create_outbox(db)
    producer, done, failures = db.connect(), threading.Event(), []
    producer.execute("SET lock_timeout = '1s'")

    def produce():
        try:
            while not done.is_set():
                producer.execute(INSERT, [Jsonb(FITS_V1)])
        except errors.Error as error:
            failures.append(error)

    def more_rows_arrive():
        count = "SELECT count(*) FROM outbox"
        before = db.value(count)
        wait_until(lambda: failures or db.value(count) > before + 2)

    thread = threading.Thread(target=produce)
    thread.start()
    try:
        for n in range(5):
            with db.connect(autocommit=False) as migration:
                register(migration, SUBJECT, record(("sku", "string"), (f"f{n}", "int", 0)))
                more_rows_arrive()
            more_rows_arrive()
    finally:
        done.set()
        thread.join()
    assert failures == []
    assert producer.execute(INSERT, [Jsonb({"sku": "a", "f4": 1})]).rowcount == 1


@pytest.mark.parametrize("style", ["plain", "custom"])
def test_a_guarded_outbox_dumps_and_restores_whole(db, cluster, style):
    register(db, SUBJECT, V1)
    create_outbox(db)
    db.execute(INSERT, [Jsonb(FITS_V1)])
    register(db, SUBJECT, V2)
    db.execute(INSERT, [Jsonb(FITS_V2)])
    db.execute("SELECT schemareg.delete_version(%s, 1)", [SUBJECT])

    restored = cluster.create_database(extension=False)
    cluster.run("pg_dump", f"--format={style}", "--file", restored.name, db.name)
    if style == "plain":
        cluster.run("psql", "-X", "-v", "ON_ERROR_STOP=1", "-f", restored.name, restored.name)
    else:
        cluster.run("pg_restore", "-j4", "--exit-on-error", "-d", restored.name, restored.name)
    assert restored.column("SELECT payload FROM outbox ORDER BY id") == [FITS_V1, FITS_V2]
    with pytest.raises(errors.CheckViolation):
        restored.execute(INSERT, [Jsonb(FITS_V1)])


def test_a_deferred_trigger_sees_a_schema_registered_later_in_its_transaction(db):
    db.execute(
        """
        CREATE TABLE outbox (aggregatetype text, payload jsonb);
        CREATE CONSTRAINT TRIGGER guard AFTER INSERT ON outbox INITIALLY DEFERRED FOR EACH ROW
            EXECUTE FUNCTION schemareg.validate_payload('payload', '{{{aggregatetype}}}')
        """
    )
    db.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
    db.execute(INSERT, [Jsonb(FITS_V1)])
    register(db, "{order}", V1)
    db.execute("COMMIT")
    with pytest.raises(errors.CheckViolation):
        db.execute(INSERT, [Jsonb(FITS_V2)])
