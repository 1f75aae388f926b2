"""A bound table is judged when DDL commits, whoever ran it and however it reached the table."""

import json
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from psycopg import errors

from cluster import wait_until

ORDERS = """
    CREATE TYPE state AS ENUM ('new', 'paid');
    CREATE DOMAIN label AS text;
    CREATE DOMAIN nickname AS label;
    CREATE TYPE address AS (street text, zip integer);
    CREATE FUNCTION seven() RETURNS integer RETURN 7;
    CREATE TABLE base (origin text);
    CREATE TABLE orders (
        id integer PRIMARY KEY, note text, total numeric(10, 2), states state[], nick nickname,
        ship address) INHERITS (base);
"""
CONNECTOR = json.dumps({"topic.prefix": "shop"})
VALUES = "shop.public.orders-value"
KEYS = "shop.public.orders-key"
BREAK = "ALTER TABLE orders ALTER note SET NOT NULL"
SAFE = "ALTER TABLE orders ADD extra text"


def bind_row(db, table="orders", subject="s", format="AVRO", on_change=None):
    call = "SELECT schemareg.bind_table(%s, %s, 'row', %s, on_change => %s)"
    return db.value(call, [table, subject, format, on_change])


def connector_registers(db, table="orders", style="debezium"):
    """What Debezium does with the table's next row."""
    for part in ("key", "value"):
        db.execute(
            "SELECT schemareg.register(%s, schemareg.table_schema(%s, %s, 'AVRO', %s, %s))",
            [f"shop.public.{table}-{part}", table, style, part, CONNECTOR],
        )


def bind_debezium(db, table="orders", style="debezium"):
    call = "SELECT schemareg.bind_table(%s, style => %s, options => %s)"
    return db.value(call, [table, style, CONNECTOR])


def versions(db, subject="s"):
    return db.value("SELECT count(*) FROM schemareg.subject_versions WHERE subject = %s", [subject])


def latest(db, subject="s"):
    return db.value("SELECT schema FROM schemareg.get_version(%s)", [subject])


def bindings(db):
    return db.rows("SELECT relation, subject FROM schemareg.table_bindings ORDER BY 2")


def drift(db):
    return db.column("SELECT rule FROM schemareg.attention WHERE kind = 'table_drift'")


def refusal(db, ddl):
    """Each statement succeeds, and the commit fails."""
    with db.connect(autocommit=False) as connection:
        connection.execute(ddl)
        with pytest.raises(errors.CheckViolation) as caught:
            connection.commit()
    return caught.value.diag


def warnings_of(db, ddl):
    heard = []
    with db.connect() as connection:
        connection.add_notice_handler(lambda n: heard.append((n.severity, n.message_primary)))
        connection.execute(ddl)
    return [message for severity, message in heard if severity == "WARNING"]


@pytest.fixture
def orders(db):
    db.execute(ORDERS)
    return db


@pytest.fixture
def bound(orders):
    bind_row(orders)
    return orders


@pytest.fixture
def published(orders):
    connector_registers(orders)
    assert bind_debezium(orders) == VALUES
    return orders


@pytest.fixture
def owner(orders):
    """The tables' owner, who has no role in the registry."""
    role = orders.create_role()
    orders.execute(f"ALTER TABLE orders OWNER TO {role}; GRANT CREATE ON SCHEMA public TO {role}")
    return orders.as_role(role)


@pytest.mark.parametrize("style", ["debezium", "debezium_flat"])
def test_the_migration_that_killed_the_connector_never_commits(orders, owner, style):
    connector_registers(orders, style=style)
    bind_debezium(orders, style=style)

    error = refusal(owner, BREAK)
    assert error.message_primary == (
        'column "note" of table public.orders is not BACKWARD compatible with version 1 of '
        f'"{VALUES}"'
    )
    assert error.message_detail.startswith('Column "note" becomes NOT NULL.')
    safe_way = "ALTER TABLE public.orders ADD CHECK (note IS NOT NULL)"
    assert safe_way in error.message_hint
    owner.execute(safe_way)
    connector_registers(orders, style=style)
    assert versions(orders, VALUES) == 1

    # Unbound, it commits, and the connector is refused.
    orders.execute("SELECT schemareg.unbind_table('orders')")
    owner.execute(BREAK)
    with pytest.raises(errors.CheckViolation):
        connector_registers(orders, style=style)


@pytest.mark.parametrize(
    ("ddl", "column", "change"),
    [
        (BREAK, "note", "becomes NOT NULL"),
        ("ALTER TABLE orders ADD n integer NOT NULL", "n", "is new"),
        ("ALTER TABLE orders ADD n integer NOT NULL DEFAULT seven()", "n", "is new"),
        ('ALTER TABLE orders ADD "ü x" integer NOT NULL', "ü x", "is new"),
        ("ALTER TABLE orders ALTER id TYPE text", "id", "changes its type"),
        ("ALTER TABLE orders RENAME id TO number", "number", 'is renamed from "id"'),
        ("ALTER DOMAIN label SET NOT NULL", "nick", "becomes NOT NULL"),
        ("ALTER TYPE state RENAME VALUE 'paid' TO 'settled'", "states", "loses an enum label"),
        ("ALTER TABLE base ALTER origin SET NOT NULL", "origin", "becomes NOT NULL"),
        ("ALTER TYPE address DROP ATTRIBUTE zip, ADD ATTRIBUTE zip text", "ship", "its type"),
        (f"DO $$BEGIN {BREAK}; END$$", "note", "becomes NOT NULL"),
        (f"SET session_replication_role = replica; {BREAK}", "note", "becomes NOT NULL"),
        (f"ALTER TABLE orders RENAME TO o; {BREAK.replace('orders', 'o')}", "note", "NOT NULL"),
        ("DROP TABLE orders; CREATE TABLE orders (id text NOT NULL)", "id", "changes its type"),
        (
            "CREATE TABLE next (id text NOT NULL); ALTER TABLE orders RENAME TO old; "
            "ALTER TABLE next RENAME TO orders",
            "id",
            "changes its type",
        ),
    ],
)
def test_a_break_names_its_column_however_it_came(bound, ddl, column, change):
    error = refusal(bound, ddl)
    assert error.message_primary.startswith(f'column "{column}" of table')
    assert change in error.message_detail
    assert versions(bound) == 1


@pytest.mark.parametrize(
    "ddl",
    [
        SAFE,
        "ALTER TABLE orders ADD n integer NOT NULL DEFAULT 1",
        "ALTER TABLE orders ALTER id TYPE bigint",
        "ALTER TABLE orders DROP note",
        "ALTER TABLE base ADD extra text",
        "ALTER TYPE state ADD VALUE 'sent'",
        "ALTER TYPE address ADD ATTRIBUTE city text",
        "DROP DOMAIN label CASCADE",
        "DROP TYPE state CASCADE",
        "COMMENT ON COLUMN orders.note IS 'From the buyer'",
    ],
)
@pytest.mark.parametrize("format", ["AVRO", "PROTOBUF", "JSON"])
def test_a_safe_change_registers_the_tables_new_schema(orders, format, ddl):
    bind_row(orders, format=format)
    orders.execute(ddl)
    assert versions(orders) == 2
    schema = orders.value("SELECT schemareg.table_schema('orders', 'row', %s)", [format])
    assert orders.value("SELECT version FROM schemareg.lookup('s', %s, %s)", [schema, format]) == 2
    assert orders.rows("SELECT * FROM schemareg.check_tables()") == []


def test_only_the_final_state_counts(bound):
    bound.execute(f"BEGIN; {BREAK}; SET CONSTRAINTS ALL IMMEDIATE; ALTER TABLE orders DROP note")
    bound.execute(f"{SAFE}; SAVEPOINT s; ALTER TABLE orders ADD n int NOT NULL; ROLLBACK TO s")
    bound.execute("COMMIT")
    assert versions(bound) == 2
    refusal(bound, "ALTER TABLE orders ADD n int; ALTER TABLE orders ALTER n SET NOT NULL")


def test_a_procedure_is_judged_at_each_of_its_commits(bound):
    with pytest.raises(errors.CheckViolation):
        bound.execute(f"DO $$BEGIN {SAFE}; COMMIT; {BREAK}; COMMIT; END$$")
    assert versions(bound) == 2


def test_a_table_that_returns_to_an_earlier_shape_gets_a_new_version(bound):
    for count, ddl in enumerate([SAFE, "ALTER TABLE orders DROP extra", SAFE], 2):
        bound.execute(ddl)
        assert versions(bound) == count
        assert ("extra" in latest(bound)) == (ddl == SAFE)
        assert drift(bound) == []


def test_a_table_can_be_made_bound_and_changed_in_one_transaction(db):
    start = "CREATE TABLE t (a int); SELECT schemareg.bind_table('t'); ALTER TABLE t RENAME TO u;"
    refusal(db, f"{start} ALTER TABLE u ADD b int NOT NULL")
    db.execute(f"{start} ALTER TABLE u ADD b int")
    assert bindings(db) == [("public.u", "public.t-value")]
    assert versions(db, "public.t-value") == 2


def test_policies_consumers_and_modes_have_their_say(bound):
    bound.execute("SELECT schemareg.declare_consumer('s', 'billing', fields => '{total}')")
    bound.execute("SELECT schemareg.set_policy('s', 'protect_consumers')")
    assert "billing" in refusal(bound, "ALTER TABLE orders DROP total").message_detail
    bound.execute("ALTER TABLE orders DROP note")
    bound.execute("SELECT schemareg.set_mode('s', 'READONLY')")
    assert "READONLY" in refusal(bound, SAFE).message_detail


@pytest.mark.parametrize("fixture", ["bound", "published"])
def test_what_the_review_warns_of_is_a_warning(request, fixture):
    db = request.getfixturevalue(fixture)
    (warning,) = warnings_of(db, "ALTER TABLE orders ALTER total TYPE numeric(10, 4)")
    assert 'Column "total"' in warning and "scale" in warning


def test_check_registers_nothing_and_warn_refuses_nothing(orders):
    bind_row(orders)
    bind_row(orders, on_change="check")
    orders.execute(SAFE)
    refusal(orders, BREAK)
    assert drift(orders) == []

    bind_row(orders, on_change="WARN")
    (warning,) = warnings_of(orders, BREAK)
    assert warning.startswith('column "note"')
    assert versions(orders) == 1
    assert len(drift(orders)) == 1


def test_the_binder_vouches_and_the_log_names_who_ran_the_ddl(orders, owner):
    binder = orders.create_role("schemareg_writer", owner.role)
    bind_row(orders.as_role(binder))
    owner.execute(SAFE)
    log = "SELECT action, actor, reason FROM schemareg.audit_log WHERE subject = 's' ORDER BY seq"
    assert orders.rows(log) == [
        ("register", binder, None),
        ("bind_table", binder, None),
        ("register", owner.role, "DDL on public.orders"),
        ("migrate_table", owner.role, "DDL on public.orders"),
    ]
    assert orders.rows("SELECT * FROM schemareg.verify_audit()") == []

    orders.execute("SELECT schemareg.grant_subjects('s', %s)", [orders.create_role()])
    with pytest.raises(errors.InsufficientPrivilege, match=binder):
        owner.execute("ALTER TABLE orders ADD more text")
    orders.execute("SELECT schemareg.grant_subjects('s', %s)", [binder])
    owner.execute("ALTER TABLE orders ADD more text")
    assert versions(orders) == 3


def test_binding_and_unbinding_need_rights_on_both_sides(orders, owner):
    writer = orders.as_role(orders.create_role("schemareg_writer"))
    reader = orders.as_role(orders.create_role("schemareg_reader", owner.role))
    for db in (writer, reader):
        with pytest.raises(errors.InsufficientPrivilege):
            bind_row(db, on_change="check")
    bind_row(orders)
    for db in (writer, reader):
        with pytest.raises(errors.InsufficientPrivilege):
            db.execute("SELECT schemareg.unbind_table('orders')")
    with pytest.raises(errors.InsufficientPrivilege):
        writer.execute("SELECT schemareg.table_schema('orders')")

    admin = orders.as_role(orders.create_role("schemareg_admin"))
    assert admin.value("SELECT schemareg.unbind_table(subject => 's', reason => 'moved')") == 1
    log = "SELECT actor, reason FROM schemareg.audit_log WHERE action = 'unbind_table'"
    assert orders.rows(log) == [(admin.role, "moved")]
    assert orders.value("SELECT count(*) FROM pg_event_trigger") == 0


@pytest.mark.parametrize(("fixture", "subject"), [("bound", "s"), ("published", VALUES)])
def test_the_waiver_in_the_hint_gets_a_migration_through(request, fixture, subject):
    db = request.getfixturevalue(fixture)
    waiver = refusal(db, BREAK).message_hint.partition("end the transaction with ")[2].rstrip(".")
    assert warnings_of(db, f"{BREAK}; {waiver}")
    if subject == VALUES:
        connector_registers(db)
    assert versions(db, subject) == 2
    assert {"waive", "use_waiver"} < set(db.column("SELECT action FROM schemareg.audit_log"))


def test_a_row_binding_follows_its_table_and_keeps_its_subject(bound):
    for ddl, name in [
        ("ALTER TABLE orders RENAME TO sales", "public.sales"),
        ("CREATE SCHEMA a; ALTER TABLE sales SET SCHEMA a", "a.sales"),
        ('ALTER SCHEMA a RENAME TO "B b"', '"B b".sales'),
    ]:
        bound.execute(f"{ddl}; ALTER TYPE state RENAME TO s; ALTER TYPE s RENAME TO state")
        assert bindings(bound) == [(name, "s")]
        refusal(bound, BREAK.replace("orders", name))
    bound.execute("ALTER TYPE state RENAME TO status")
    assert versions(bound) == 1


def test_a_debezium_binding_moves_with_its_topic(published):
    (warning,) = warnings_of(published, "ALTER TABLE orders RENAME TO sales")
    assert "shop.public.sales-value" in warning
    assert bindings(published) == [("public.sales", "shop.public.sales-value")]


@pytest.mark.parametrize(
    "ddl", ["DROP TABLE orders", "DROP TABLE base CASCADE", "DROP SCHEMA public CASCADE"]
)
def test_dropping_the_table_unbinds_it(bound, ddl):
    assert warnings_of(bound, ddl) == ['table public.orders is no longer bound to "s"']
    assert (bindings(bound), versions(bound)) == ([], 1)


def test_debeziums_key_is_judged_too(published):
    swap = "ALTER TABLE orders DROP CONSTRAINT orders_pkey"
    published.execute("ALTER TABLE orders ADD line integer NOT NULL DEFAULT 0")
    error = refusal(published, f"{swap}; ALTER TABLE orders ADD n integer PRIMARY KEY")
    assert 'column "n"' in error.message_primary
    published.execute("SELECT schemareg.set_compatibility(%s, 'FULL')", [KEYS])
    assert KEYS in refusal(published, f"{swap}, ADD PRIMARY KEY (line)").message_primary
    assert [w.partition(":")[0] for w in warnings_of(published, swap)] == ["key_removed"]
    assert KEYS in refusal(published, "CREATE UNIQUE INDEX ON orders (line)").message_primary


def test_a_table_that_debezium_would_die_on_is_refused(published):
    error = refusal(published, 'ALTER TABLE orders ADD "NOTE" text')
    assert "differ only by case" in error.message_detail


def test_a_partition_with_a_topic_of_its_own_is_judged(db):
    db.execute(
        """
        CREATE TABLE events (id integer PRIMARY KEY, note text) PARTITION BY RANGE (id);
        CREATE TABLE old PARTITION OF events FOR VALUES FROM (0) TO (10);
        CREATE TABLE idle PARTITION OF events FOR VALUES FROM (10) TO (20);
        """
    )
    connector_registers(db, "old")
    bind_debezium(db, "events")
    for table in ("events", "old"):
        error = refusal(db, f"ALTER TABLE {table} ALTER note SET NOT NULL")
        assert "shop.public.old-value" in error.message_primary
    db.execute("ALTER TABLE idle ALTER note SET NOT NULL")
    db.execute("ALTER TABLE events DETACH PARTITION old CONCURRENTLY")
    db.execute("ALTER TABLE old ALTER note SET NOT NULL")


def test_views_can_be_bound(orders):
    orders.execute("CREATE VIEW v AS SELECT id FROM orders")
    bind_row(orders, "v")
    orders.execute("CREATE OR REPLACE VIEW v AS SELECT id, note FROM orders")
    assert "note" in latest(orders)
    refusal(orders, "DROP VIEW v; CREATE VIEW v AS SELECT id::text FROM orders")


def test_ddl_that_changes_no_schema_does_not_wait_for_the_registry(bound, owner):
    with bound.connect() as holder, holder.transaction():
        holder.execute("LOCK schemareg.write_lock IN EXCLUSIVE MODE")
        owner.execute("SET lock_timeout = '2s'")
        for ddl in [
            "CREATE TYPE e AS ENUM (); CREATE TABLE t (a e); ALTER TYPE e ADD VALUE 'x'",
            "CREATE TEMP TABLE u (a int); ALTER TABLE t RENAME TO v; DROP TYPE e CASCADE",
            "CREATE INDEX i ON orders (note); GRANT SELECT ON orders TO PUBLIC",
            "DROP INDEX i; ALTER TABLE orders SET (fillfactor = 50), ADD CHECK (id > 0)",
        ]:
            owner.execute(ddl)
        with pytest.raises(errors.CheckViolation):
            owner.execute(BREAK)
        with pytest.raises(errors.LockNotAvailable):
            owner.execute(SAFE)


def test_a_migration_is_judged_again_after_the_writer_that_it_waited_for(bound):
    waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted"
    with ThreadPoolExecutor() as pool, bound.connect() as other:
        with other.transaction():
            other.execute("SELECT schemareg.set_compatibility('s', 'FULL')")
            migration = pool.submit(bound.connect().execute, "ALTER TABLE orders DROP id")
            wait_until(lambda: bound.value(waiting) == 1, "the commit to wait")
        with pytest.raises(errors.CheckViolation, match="FULL"):
            migration.result()


def test_an_old_snapshot_does_not_hide_a_binding(orders):
    orders.execute("SELECT schemareg.bind_table('base')")
    with orders.connect() as connection:
        connection.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        bind_row(orders)
        connection.execute(BREAK)
        with pytest.raises(errors.SerializationFailure):
            connection.execute("COMMIT")


def test_checking_waits_for_no_table_and_keeps_no_lock(bound):
    with bound.connect() as other, other.transaction():
        other.execute("SELECT * FROM schemareg.check_tables()")
        bound.execute("SET lock_timeout = '2s'; BEGIN; LOCK orders")
        other.execute("SET lock_timeout = '2s'")
        rules = other.execute("SELECT rule FROM schemareg.check_tables()").fetchall()
        assert rules == [("table_locked",)]


def test_drift_behind_the_triggers_back_shows_in_attention(bound):
    bound.execute(f"ALTER EVENT TRIGGER schemareg_ddl DISABLE; {SAFE}")
    assert drift(bound) == ["not_watched", "not_registered"]
    bind_row(bound)
    assert (drift(bound), versions(bound)) == ([], 2)

    bound.execute(f"ALTER EVENT TRIGGER schemareg_ddl DISABLE; {BREAK}")
    bound.execute("ALTER EVENT TRIGGER schemareg_ddl ENABLE")
    assert len(drift(bound)) == 1


def test_until_the_extension_is_updated_only_a_bound_tables_migration_waits(bound, owner):
    bound.execute("UPDATE pg_extension SET extversion = '0.1.0' WHERE extname = 'pg_schemareg'")
    owner.execute("CREATE TABLE t (a int); DROP TABLE t; CREATE INDEX ON orders (note)")
    with pytest.raises(psycopg.Error, match="ALTER EXTENSION"):
        owner.execute(SAFE)


def test_the_extension_can_be_dropped_with_tables_bound(bound):
    bound.execute(f"{BREAK}; DROP EXTENSION pg_schemareg CASCADE; {SAFE}")
    assert bound.value("SELECT count(*) FROM pg_event_trigger") == 0


def test_only_a_bound_tables_migration_cannot_be_prepared(new_cluster):
    db = new_cluster({"max_prepared_transactions": 2}).start().create_database()
    db.execute(ORDERS)
    bind_row(db)
    db.execute("BEGIN; CREATE TABLE t (); PREPARE TRANSACTION 'a'")
    db.execute("COMMIT PREPARED 'a'")
    with pytest.raises(errors.CheckViolation):
        db.execute(f"BEGIN; {BREAK}; PREPARE TRANSACTION 'b'")
    with pytest.raises(errors.FeatureNotSupported):
        db.execute(f"BEGIN; {SAFE}; PREPARE TRANSACTION 'c'")


@pytest.mark.parametrize("flags", [["--jobs=3"], ["--single-transaction"]])
def test_bindings_and_protobuf_numbers_survive_a_restore(published, flags):
    bind_row(published, format="PROTOBUF")
    published.execute(f"ALTER TABLE orders DROP note; {SAFE}; ALTER TABLE orders DROP nick")
    published.execute("CREATE MATERIALIZED VIEW m AS SELECT id FROM orders")
    bind_row(published, "m", "m")
    cluster = published.cluster
    dump = cluster.folder / f"{published.name}.dump"
    cluster.run("pg_dump", "--format=custom", f"--file={dump}", published.name)
    published.execute(f"CREATE DATABASE {published.name}_copy")
    copy = cluster.database(f"{published.name}_copy")
    cluster.run("pg_restore", *flags, "--exit-on-error", f"--dbname={copy.name}", dump)

    for query in [
        "SELECT * FROM schemareg.table_bindings ORDER BY subject",
        "SELECT * FROM schemareg.audit_head()",
        "SELECT schemareg.table_schema('orders', 'row', 'PROTOBUF')",
    ]:
        assert copy.rows(query) == published.rows(query)
    assert (drift(copy), copy.rows("SELECT * FROM schemareg.verify_audit()")) == ([], [])
    assert VALUES in refusal(copy, "ALTER TABLE orders ALTER total SET NOT NULL").message_primary

    copy.execute("ALTER TABLE orders ADD last text")
    for line in ("total = 4;", "extra = 8;", "last = 9;", "reserved 3;", "reserved 6;"):
        assert line in latest(copy)


def test_tables_are_bound_and_checked_over_rest(http, http_db):
    http_db.execute('DROP SCHEMA IF EXISTS "a b" CASCADE; CREATE SCHEMA "a b"')
    http_db.execute(
        'CREATE TABLE "a b".t (id int PRIMARY KEY); ALTER TABLE "a b".t OWNER TO anonymous'
    )
    table = '/schemareg/v1/tables/"a b".t'
    schema = http.ok("GET", f"{table}/schema?schema_type=json&part=key")
    assert (schema["schema_type"], json.loads(schema["schema"])["required"]) == ("JSON", ["id"])
    for query in ("options=1", "options={", "style=x", "part=x"):
        assert http.get(f"{table}/schema?{query}").status_code == 400, query
    assert http.get(f"{table}/schema?schema_type=x").status_code == 422
    assert http.get("/schemareg/v1/tables/absent/schema").status_code == 404
    assert http.put(f"{table}/binding", json={"onChange": "warn"}).status_code == 400

    binding = http.ok("PUT", f"{table}/binding", {"subject": "t"})
    assert (binding["relation"], binding["on_change"]) == ('"a b".t', "register")
    assert http.ok("GET", "/schemareg/v1/tables") == [binding]
    assert http.ok("GET", "/subjects/t/versions") == [1]
    http_db.execute('ALTER TABLE "a b".t ADD note text')
    assert http.ok("GET", "/subjects/t/versions") == [1, 2]

    http.ok("PUT", f"{table}/binding", {"subject": "t", "on_change": "warn"})
    http_db.execute('ALTER TABLE "a b".t ADD n int NOT NULL')
    first = http.ok("GET", f"{table}/findings")[0]
    assert (first["severity"], first["column_name"]) == ("error", "n")
    assert http.ok("GET", "/schemareg/v1/tables/findings")[0] == first
    assert http.ok("GET", "/schemareg/v1/attention?kind=table_drift")[0]["subject"] == "t"
    assert http.put(f"{table}/binding", json={"subject": "t"}).status_code == 409
    assert http.ok("DELETE", f"{table}/binding") == {"unbound": 1}
    assert http.delete(f"{table}/binding").status_code == 404
