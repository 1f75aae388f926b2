"""A lost key is lost data: keys in the audit log, under policies, and on the move."""

import json

import psycopg
import pytest

from encrypting import CUSTOMER, SCHEMA, consume, encrypting_rules, produce
from test_migrate import migrate

SECRET = "c2VjcmV0"
ITEMS = (
    "SELECT record #- '{dek,ts}' FROM schemareg.export_registry() record "
    "WHERE record ?| '{kek,dek,association}' ORDER BY 1"
)


def fill(db):
    db.execute(f"""
        SET search_path = schemareg;
        SELECT create_kek('k', 'local-kms', 'id', '{{"secret": "{SECRET}"}}', 'é');
        SELECT create_dek('k', ':.eu:s', '{SECRET}'), create_dek('k', 's', 'AAAA', 2, 'AES256_SIV');
        SELECT delete_dek('k', 's', 2, 'AES256_SIV');
        SELECT create_kek('gone', 'local-kms', 'id'), delete_kek('gone');
        SELECT register('s', '"int"'), create_association('t', 's');
    """)


def test_the_log_has_each_change_and_no_secret(db):
    fill(db)
    db.execute(
        "SELECT rewrap_dek('k', ':.eu:s', 'BBBB'), delete_dek('k', 's', 2, 'AES256_SIV', true)"
    )
    assert db.rows("SELECT action, alert FROM audit_log WHERE relation = 'deks' ORDER BY seq") == [
        ("create_dek", False),
        ("create_dek", False),
        ("delete_dek", False),
        ("rewrap_dek", True),
        ("purge_dek", True),
    ]
    assert SECRET not in db.value("SELECT string_agg(a::text, '') FROM audit_log a")
    assert db.rows("SELECT * FROM verify_audit()") == []


def test_owners_and_policies_reach_keys(db):
    fill(db)
    owner, writer = db.create_role("schemareg_reader"), db.create_role("schemareg_writer")
    db.execute("SELECT grant_subjects('mine', %s), set_policy('mine', 'no_delete')", [owner])
    create = "SELECT schemareg.create_dek('own', 'mine', 'AAAA')"
    with db.connect(owner) as connection:
        connection.execute("SELECT schemareg.create_kek('own', 'local-kms', 'id')")
        connection.execute(create)
        with pytest.raises(psycopg.errors.CheckViolation, match="keys of .mine. may not"):
            connection.execute("SELECT schemareg.delete_dek('own', 'mine', 1)")
    with db.connect(writer) as connection, pytest.raises(psycopg.errors.InsufficientPrivilege):
        connection.execute(create)


def test_old_messages_are_readable_after_a_move_in_and_out(db, http_cluster, http_db):
    fill(http_db)
    rules = json.dumps(encrypting_rules())
    http_db.execute("SELECT register('customers-value', %s, rule_set => %s)", [SCHEMA, rules])
    url = http_cluster.url
    message = produce(url)
    items = http_db.column(ITEMS)

    assert 'kek "k": only there' in migrate(db, "--verify", url, status=1)
    migrate(db, url)
    assert db.column(ITEMS) == items
    migrate(db, "--verify", url)

    http_db.execute("DROP EXTENSION pg_schemareg; CREATE EXTENSION pg_schemareg")
    migrate(db, "--export", url)
    assert http_db.column(ITEMS) == items
    assert consume(url, message) == CUSTOMER


def test_a_dump_of_the_keys_topic_is_replayed_and_never_replaces_a_key(db):
    def load(*records):
        lines = [
            f"{json.dumps(key)}\t{json.dumps(value and key | value)}" for key, value in records
        ]
        db.execute("SELECT schemareg.import_schemas_topic(%s)", ["\n".join(lines)])

    kek = {"type": "KEK", "name": "k"}, {"kmsType": "local-kms", "kmsKeyId": "id"}
    dek = {"type": "DEK", "kekName": "k", "subject": "s", "algorithm": "AES256_GCM", "version": 1}
    other = dek | {"version": 2}
    material = {"encryptedKeyMaterial": "AAAA", "ts": 1_700_000_000_000}
    load(kek, (dek, material), (other, material), (other, None))
    stored = "SELECT version, extract(epoch FROM created_at) FROM schemareg.deks"
    assert db.rows(stored) == [(1, 1_700_000_000)]

    with pytest.raises(psycopg.Error, match="is another key in the source"):
        load((dek, {"encryptedKeyMaterial": "BBBB"}))
    with pytest.raises(psycopg.Error, match="is shared in the source"):
        load((kek[0], kek[1] | {"shared": True}))
    load((dek, None))
    assert db.rows(stored) == [(1, 1_700_000_000)]
