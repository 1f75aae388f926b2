"""No cache outlives what it was made from."""

import psycopg
import pytest
from psycopg import sql

from avro_schemas import field, record, register
from cluster import wait_until

WRITTEN_ID = "SELECT schemareg.message_id(schemareg.serialize('s', -1, '1'))"
ERASE = (
    "SELECT schemareg.delete_subject('s'), schemareg.delete_subject('s', true), "
    "schemareg.erase_schema(1, reason => 'leak')"
)
DOCS = "SELECT doc FROM schemareg.schema_fields(1)"


def test_what_a_hook_read_is_gone_once_the_change_is_stored(db):
    first = register(db, "s", '"int"')
    db.execute(
        "CREATE FUNCTION hook(schemareg.audit_log) RETURNS void LANGUAGE sql "
        "AS $$ SELECT schemareg.is_valid('s', '1') $$"
    )
    with db.connect(autocommit=False) as connection:
        connection.execute("SELECT schemareg.add_audit_hook('hook')")
        second = register(connection, "s", '"long"')
        assert connection.execute(WRITTEN_ID).fetchone() == (second,)
        connection.execute("SELECT schemareg.delete_version('s', -1)")
        assert connection.execute(WRITTEN_ID).fetchone() == (first,)

        other = register(connection, "other", '"double"')
        connection.execute(
            """INSERT INTO schemareg.config (scope, settings) VALUES ('s', '{"alias": "other"}')"""
        )
        assert connection.execute(WRITTEN_ID).fetchone() == (other,)


@pytest.mark.parametrize("snapshot", ["own, before any call", "own, after a call", "imported"])
def test_an_erased_text_is_not_kept_from_an_old_snapshot(db, snapshot):
    register(db, "s", record(field("a", doc="the secret")))
    exporter, connection = db.connect(), db.connect()
    if snapshot != "own, before any call":
        connection.execute("SELECT schemareg.get_default_mode()")

    old = exporter if snapshot == "imported" else connection
    old.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
    (name,) = old.execute("SELECT pg_export_snapshot()").fetchone()
    db.execute(ERASE)
    if snapshot == "imported":
        connection.execute("SELECT schemareg.get_default_mode()")
        connection.execute(
            f"BEGIN ISOLATION LEVEL REPEATABLE READ; SET TRANSACTION SNAPSHOT '{name}'"
        )

    assert connection.execute(DOCS).fetchall() == [("the secret",)]
    connection.execute("COMMIT")
    with pytest.raises(psycopg.Error, match="erased"):
        connection.execute(DOCS)


def test_an_open_transaction_hears_of_an_erasure(db):
    register(db, "s", '"int"')
    read = r"SELECT schemareg.deserialize('\x000000000102')"
    connection = db.connect(autocommit=False)
    assert connection.execute(read).fetchone() == (1,)
    db.execute(ERASE)
    with pytest.raises(psycopg.Error, match="erased"):
        connection.execute(read)


def test_an_answer_that_a_users_rule_gave_is_not_kept(http, http_db):
    rule = (
        "CREATE OR REPLACE FUNCTION rule(text, schemareg.fields[], jsonb) RETURNS text "
        "LANGUAGE sql RETURN {}::text"
    )
    http_db.execute(rule.format("NULL"))
    http_db.execute("SELECT schemareg.set_policy('s', 'public.rule')")
    check = ["POST", "/compatibility/subjects/s/versions", {"schema": '"int"'}]
    assert [http.ok(*check)["is_compatible"] for _ in range(2)] == [True, True]
    http_db.execute(rule.format("'no'"))
    assert not http.ok(*check)["is_compatible"]


def test_a_logical_subscriber_hears_of_every_row(new_cluster):
    source = new_cluster({"wal_level": "logical"}).start().create_database()
    subscriber = new_cluster().serve({"wal_retrieve_retry_interval": "50ms"})
    target = subscriber.database()
    first = register(source, "s", '"int"')
    source.execute("SELECT schemareg.set_compatibility('s', 'BACKWARD')")
    source.execute("CREATE PUBLICATION registry FOR TABLES IN SCHEMA schemareg")

    def catch_up():
        head = "SELECT count(*) FROM schemareg.audit_log"
        copying = "SELECT count(*) FROM pg_subscription_rel WHERE srsubstate <> 'r'"
        wait_until(lambda: (target.value(head), target.value(copying)) == (source.value(head), 0))

    with subscriber.http() as http:
        assert http.ok("GET", "/subjects") == []
        subscribe = sql.SQL("CREATE SUBSCRIPTION registry CONNECTION {} PUBLICATION registry")
        target.execute(subscribe.format(source.dsn))
        catch_up()
        assert (http.ok("GET", "/subjects/s/versions"), target.value(WRITTEN_ID)) == ([1], first)

        second = register(source, "s", '"long"')
        catch_up()
        assert target.value(WRITTEN_ID) == second
        wait_until(lambda: http.ok("GET", "/subjects/s/versions") == [1, 2], "the new version")

        assert http.get(f"/schemas/ids/{first}").status_code == 200
        source.execute(ERASE)
        catch_up()
        wait_until(lambda: http.get(f"/schemas/ids/{first}").status_code == 404, "the erasure")
    assert target.rows("SELECT * FROM schemareg.verify_audit()") == []
