"""Who may hold the writer's lock, and what a reader's declarations do without it."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from avro_schemas import record, register
from cluster import wait_until

CONSUMERS = "SELECT consumer, version, fields FROM schemareg.consumers ORDER BY 1"
DECLARATIONS = (
    "SELECT action, actor, reason FROM schemareg.audit_log "
    "WHERE relation = 'subject_consumers' ORDER BY seq"
)


@pytest.fixture
def reader(db):
    """A reader's connection that is not in autocommit, to a registry with the subject s."""
    register(db, "s", record("a", "b"))
    return db.connect(db.create_role("schemareg_reader"), autocommit=False)


def declare(connection, name, fields=None, reason=None):
    query = "SELECT schemareg.declare_consumer('s', %s, fields => %s, reason => %s)"
    return connection.execute(query, [name, fields, reason]).fetchone()[0]


@pytest.mark.parametrize("call", ["register('s', '\"int\"')", "delete_subject('s')"])
def test_a_subject_that_gets_an_owner_during_the_wait_is_no_longer_anyones(db, call):
    register(db, "s", '"long"')
    writer = db.connect(db.create_role("schemareg_writer"))
    with ThreadPoolExecutor() as pool:
        with db.connect(autocommit=False) as admin:
            admin.execute("SELECT schemareg.grant_subjects('s', 'schemareg_admin')")
            write = pool.submit(writer.execute, f"SELECT schemareg.{call}")
            waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted"
            wait_until(lambda: db.value(waiting) == 1, "the writer to wait")
        with pytest.raises(psycopg.errors.InsufficientPrivilege, match="belongs to"):
            write.result()


def test_a_readers_open_declaration_keeps_no_writer_waiting(db, reader):
    assert declare(reader, "c", ["a"], "go live") == 1
    db.execute("SET lock_timeout = '2s'")
    register(db, "other", '"int"')
    assert db.rows(CONSUMERS) == []

    reader.commit()
    assert db.rows(CONSUMERS) == [("c", 1, ["a"])]
    assert db.rows(DECLARATIONS) == [("declare_consumer", reader.info.user, "go live")]
    assert db.rows("SELECT * FROM schemareg.verify_audit()") == []


def test_a_reader_sees_its_own_declarations_before_they_are_stored(db, reader):
    declare(reader, "kept")
    declare(reader, "dropped")
    reader.commit()

    declare(reader, "kept", ["b"])
    declare(reader, "new", ["a"])
    reader.execute("SELECT schemareg.drop_consumer('s', 'dropped')")
    with reader.transaction(force_rollback=True):
        declare(reader, "undone")
    expected = [("kept", 1, ["b"]), ("new", 1, ["a"])]
    assert reader.execute(CONSUMERS).fetchall() == expected
    impact = reader.execute("SELECT consumer FROM schemareg.impact('s', %s)", [record("b")])
    assert impact.fetchall() == [("new",)]

    reader.commit()
    assert db.rows(CONSUMERS) == expected


def test_a_declaration_is_stored_once_if_its_transaction_goes_on_to_write(db, reader):
    with db.connect(autocommit=False) as connection:
        connection.execute("SET LOCAL ROLE schemareg_reader")
        declare(connection, "c")
        connection.execute("RESET ROLE; SET LOCAL schemareg.reason = 'later'")
        with connection.transaction(force_rollback=True):
            register(connection, "undone", '"int"')
        register(connection, "done", '"int"')
        assert connection.execute(CONSUMERS).fetchall() == [("c", 1, None)]
    assert db.rows(DECLARATIONS) == [("declare_consumer", "schemareg_reader", None)]


def test_the_commit_fails_if_another_role_took_the_name_meanwhile(db, reader):
    declare(reader, "c", ["a"])
    declare(db, "c")
    with pytest.raises(psycopg.errors.InsufficientPrivilege, match="consumer"):
        reader.commit()
    assert db.rows(CONSUMERS) == [("c", 1, None)]


def test_a_hook_sees_and_may_refuse_a_declaration_at_the_commit(db, reader):
    db.execute(
        """
        CREATE FUNCTION hook(entry schemareg.audit_log) RETURNS void LANGUAGE plpgsql AS $$
        DECLARE left_open refcursor;
        BEGIN
            OPEN left_open FOR SELECT * FROM schemareg.versions;
            IF entry.reason = 'bad' THEN RAISE 'vetoed'; END IF;
        END $$;
        SELECT schemareg.add_audit_hook('hook')
        """
    )
    declare(reader, "refused", reason="bad")
    with pytest.raises(psycopg.errors.RaiseException, match="vetoed"):
        reader.commit()
    declare(reader, "c")
    reader.commit()
    assert reader.execute("SELECT count(*) FROM pg_cursors").fetchone() == (0,)
    assert db.rows(CONSUMERS) == [("c", 1, None)]


def test_a_reader_cannot_pile_up_work_for_its_commit(reader):
    with pytest.raises(psycopg.errors.ProgramLimitExceeded, match="1000 changes"):
        reader.execute(
            "SELECT schemareg.declare_consumer('s', 'c' || n) FROM generate_series(1, 1001) n"
        )


def test_a_reader_cannot_prepare_a_declaration(new_cluster):
    db = new_cluster({"max_prepared_transactions": 1}).start().create_database()
    register(db, "s", '"int"')
    with pytest.raises(psycopg.errors.FeatureNotSupported, match="not a writer"):
        db.execute(
            "BEGIN; SET LOCAL ROLE schemareg_reader; SELECT schemareg.declare_consumer('s', 'c'); "
            "PREPARE TRANSACTION 'held'"
        )


def test_a_reader_cannot_lock_a_table_or_its_rows(db, reader):
    db.execute(
        "SELECT schemareg.set_mode('s', 'READWRITE'), schemareg.set_compatibility('s', 'FULL')"
    )
    held = (
        "SELECT relation::regclass::text FROM pg_locks JOIN pg_class c ON c.oid = relation "
        "WHERE pid = pg_backend_pid() AND relkind = 'r' AND mode <> 'AccessShareLock'"
    )
    for name in db.column(
        "SELECT oid::regclass::text FROM pg_class "
        "WHERE relnamespace::regnamespace::text LIKE 'schemareg%' AND relkind IN ('r', 'v')"
    ):
        for statement in [f"LOCK {name} IN SHARE MODE", f"SELECT FROM {name} FOR SHARE"]:
            try:
                reader.execute(statement)
                assert reader.execute(held).fetchall() == [], statement
            except (psycopg.errors.InsufficientPrivilege, psycopg.errors.FeatureNotSupported):
                pass
            reader.rollback()


def test_a_change_waits_for_the_standby_whatever_its_caller_has_set(new_cluster):
    cluster = new_cluster().start()
    db = cluster.create_database()
    cluster.reload({"synchronous_standby_names": "absent"})
    writer = db.connect(options="-c synchronous_commit=local")
    waiting = "SELECT pid FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
    with ThreadPoolExecutor() as pool:
        pool.submit(register, writer, "s", '"int"')
        wait_until(lambda: db.rows(waiting), "the commit to wait")
        writer.cancel()
