"""The audit chain: what it catches, and that it survives a dump."""

import hashlib
import json

import pytest

from avro_schemas import field, record, register

PROBLEMS = "SELECT relation, problem FROM schemareg.verify_audit()"


def fill(db):
    """Some of every kind of row."""
    register(db, "money", record("currency", name="Money"))
    register(db, "orders", record("id"))
    register(db, "orders", record("id", field("note", default="", doc="примечание")))
    register(db, ":.dev:orders", record("id"))
    register(db, "secret", record("hunter2"))
    db.execute(
        "SELECT schemareg.register('invoices', %s, refs => %s, metadata => %s)",
        [
            record(field("total", "Money")),
            json.dumps([{"name": "Money", "subject": "money", "version": 1}]),
            json.dumps({"properties": {"owner": "billing", "z": "1"}}),
        ],
    )
    db.execute(
        """
        SELECT schemareg.set_compatibility('orders', 'FULL', E'a "quoted"\\nreason');
        SELECT schemareg.set_compatibility('money', 'NONE', 'incident', now() + '1 day');
        SELECT schemareg.set_default_config('{"normalize": true}');
        SELECT schemareg.set_mode('invoices', 'READONLY');
        SELECT schemareg.delete_version('orders', 1);
        SELECT schemareg.delete_subject('secret');
        SELECT schemareg.delete_subject('secret', permanent => true);
        SELECT schemareg.erase_schema(id, reason => 'a password')
        FROM schemareg.archive WHERE subject = 'secret';
        """
    )
    assert db.rows(PROBLEMS) == []


def contents(db):
    dumped = "SELECT relname FROM pg_class, pg_extension WHERE pg_class.oid = ANY (extconfig)"
    tables = [*db.column(f"{dumped} AND relkind = 'r'"), "fields"]
    return {t: sorted(db.column(f"SELECT t::text FROM schemareg.{t} t")) for t in tables}


def tamper(db, statement):
    for table in db.column("SELECT tgrelid::regclass::text FROM pg_trigger WHERE tgname = 'guard'"):
        db.execute(f"ALTER TABLE {table} DISABLE TRIGGER ALL")
    db.execute(statement)


def chain(db):
    """Each row's hash, computed as docs/audit.md describes."""
    db.execute("SET TimeZone = 'UTC'")
    previous = bytes(32)
    for row in db.rows(
        """SELECT seq, to_char(at, 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"'), actor, login, client_addr,
                  front, action, subject, relation, before, after, old_level, new_level, reason,
                  alert
           FROM schemareg.audit_log ORDER BY seq"""
    ):
        text = json.dumps(row, separators=(",", ":"), sort_keys=True, ensure_ascii=False)
        previous = hashlib.sha256(previous + text.encode()).digest()
        yield row[0], previous


def test_the_chain_can_be_checked_without_the_extension(db):
    fill(db)
    assert list(chain(db)) == db.rows("SELECT seq, hash FROM schemareg.audit_log ORDER BY seq")


def test_no_setting_changes_the_chain(db):
    db.execute("SET TimeZone = 'Asia/Kathmandu'; SET bytea_output = escape")
    fill(db)
    db.execute("SET TimeZone = 'America/St_Johns'; SET DateStyle = 'SQL, DMY'")
    assert db.rows(PROBLEMS) == []


def test_the_log_has_hashes_and_no_texts(db):
    fill(db)
    assert "hunter2" not in str(contents(db))
    schema = db.value("SELECT schemareg.get_schema(1)")
    logged = db.value("SELECT after ->> 'sha256' FROM schemareg.audit_log WHERE seq = 1")
    assert logged == hashlib.sha256(schema.encode()).hexdigest()


TAMPERING = {
    "UPDATE audit_log SET actor = 'x' WHERE seq = 2": ("audit_log", "changed"),
    "UPDATE audit_log SET reason = NULL WHERE reason = 'incident'": ("audit_log", "changed"),
    "DELETE FROM audit_log WHERE seq = 1": ("audit_log", "removed"),
    "DELETE FROM audit_log WHERE seq = 3": ("audit_log", "removed"),
    "UPDATE versions SET state = 'live' WHERE state = 'deleted'": ("versions", "changed"),
    "UPDATE versions SET state = 'live', audit_seq = key WHERE state = 'deleted'": (
        "versions",
        "forged",
    ),
    "DELETE FROM versions WHERE subject = 'invoices'": ("versions", "removed"),
    "INSERT INTO versions SELECT 99, 'x', 1, context, id, state, imported, identity, created_at, "
    "created_by, changed_at, audit_seq FROM versions WHERE key = 1": ("versions", "changed"),
    "UPDATE schemas SET schema = '\"int\"' WHERE id = 1": ("schemas", "changed"),
    "UPDATE schemas SET schema = '\"int\"', sha256 = encode(sha256('\"int\"'), 'hex') "
    "WHERE id = 1": ("versions", "changed"),
    "UPDATE schemas SET schema = NULL WHERE id = 1": ("schemas", "changed"),
    "UPDATE schemas SET metadata = NULL": ("versions", "changed"),
    "DELETE FROM schemas WHERE id = 1": ("versions", "changed"),
    "UPDATE config SET compatibility = 'NONE' WHERE scope = 'orders'": ("config", "changed"),
    "INSERT INTO config (scope, compatibility, audit_seq) VALUES ('x', 'NONE', 99)": (
        "config",
        "forged",
    ),
    "DELETE FROM modes": ("modes", "removed"),
}


def test_a_changed_removed_or_forged_row_is_reported(db):
    fill(db)
    for statement, problem in TAMPERING.items():
        db.execute("BEGIN; SET LOCAL search_path = schemareg")
        tamper(db, statement)
        assert problem in db.rows(PROBLEMS), statement
        db.execute("ROLLBACK")


def test_a_head_kept_elsewhere_exposes_a_rewritten_or_shortened_log(db):
    register(db, "s", record("a"))
    db.execute("SELECT schemareg.set_compatibility('s', 'NONE', 'shameful')")
    head = db.rows("SELECT * FROM schemareg.audit_head()")[0]
    against_head = "SELECT problem FROM schemareg.verify_audit(%s, %s)"
    assert db.column(against_head, head) == []

    tamper(db, "UPDATE schemareg.audit_log SET reason = 'approved' WHERE seq = 2")
    forged = dict(chain(db))[2].hex()
    tamper(db, f"UPDATE schemareg.audit_log SET hash = '\\x{forged}' WHERE seq = 2")
    assert db.rows(PROBLEMS) == []
    assert db.column(against_head, head) == ["rewritten"]

    tamper(db, "DELETE FROM schemareg.audit_log WHERE seq = 2; DELETE FROM schemareg.config")
    assert db.rows(PROBLEMS) == []
    assert db.column(against_head, head) == ["shortened"]


@pytest.mark.parametrize("style", ["plain", "inserts", "custom", "parallel"])
def test_a_dump_restores_every_row(cluster, db, style):
    fill(db)
    with db.connect(autocommit=False) as connection:
        highest = register(connection, "lost", record("lost"))
        connection.rollback()

    copy = cluster.create_database(extension=False)
    file = f"{db.name}.dump"
    if style in ("plain", "inserts"):
        cluster.run("pg_dump", *["--inserts"] * (style == "inserts"), "-f", file, db.name)
        cluster.run("psql", "-v", "ON_ERROR_STOP=1", "-f", file, copy.name)
    else:
        cluster.run("pg_dump", "-Fc", "-f", file, db.name)
        jobs = "-j4" if style == "parallel" else "-j1"
        cluster.run("pg_restore", "--exit-on-error", jobs, "-d", copy.name, file)

    assert contents(copy) == contents(db)
    assert register(copy, "new", record("new")) > highest
    assert copy.rows(PROBLEMS) == []


def test_a_reader_can_dump_the_database(cluster, db):
    fill(db)
    reader = db.create_role("schemareg_reader")
    assert "примечание" in cluster.run("pg_dump", "-U", reader, db.name).stdout


def test_ids_move_past_stored_ones_and_can_be_skipped(db):
    first = register(db, "a", record("a"))
    db.execute("SELECT setval('schemareg.schema_ids', 1, false)")
    assert register(db, "b", record("b")) == first + 1
    assert db.value("SELECT schemareg.skip_ids(1000, 'failover')") == first + 1001
    assert register(db, "c", record("c")) == first + 1002
    assert (
        db.value("SELECT reason FROM schemareg.audit_log WHERE action = 'skip_ids'") == "failover"
    )
    assert db.rows(PROBLEMS) == []
