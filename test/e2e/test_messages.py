"""Reading, writing and validating messages in SQL."""

import base64
import json
from decimal import Decimal

import pytest
from psycopg import errors
from psycopg.types.json import Jsonb


def record(*fields, name="Order"):
    """An Avro record from (name, type) and (name, type, default)."""
    members = [dict(zip(("name", "type", "default"), field, strict=False)) for field in fields]
    return json.dumps({"type": "record", "name": name, "fields": members})


def register(db, subject, schema, schema_type="AVRO"):
    query = "SELECT schemareg.register(%s, %s, %s)"
    return db.execute(query, [subject, schema, schema_type]).fetchone()[0]


def framed(id, payload):
    return b"\0" + id.to_bytes(4, "big") + payload


def is_valid(db, subject, value, version=None):
    query = "SELECT schemareg.is_valid(%s, %s, %s)"
    return db.execute(query, [subject, Jsonb(value), version]).fetchone()[0]


def deserialize(db, message, **options):
    named = "".join(f", {name} => %({name})s" for name in options)
    query = f"SELECT schemareg.deserialize(%(message)s{named})::text"
    return json.loads(db.value(query, {"message": message, **options}), parse_float=Decimal)


V1 = record(("sku", "string"), ("count", "int"))
V2 = record(("sku", "string"), ("note", "string", "none"))
FITS_V1 = {"sku": "a", "count": 1}
FITS_V2 = {"sku": "a", "note": "b"}

# One event in each format, with its payload as each specification gives it.
ORDERS = {
    "AVRO": (V1, b"\x02a\x02"),
    "PROTOBUF": (
        'syntax = "proto3"; message Order { string sku = 1; int32 count = 2; }',
        b"\x00\x0a\x01a\x10\x01",
    ),
    "JSON": (
        '{"properties": {"sku": {"type": "string"}, "count": {"type": "integer"}}}',
        b'{"sku":"a","count":1}',
    ),
}


def test_messages_outlive_the_deletion_of_their_schema(db):
    message = framed(register(db, "s", V1), b"\x02a\x02")
    for permanent in (False, True):
        db.execute("SELECT schemareg.delete_subject('s', %s)", [permanent])
        assert deserialize(db.cluster.database(db.name), message) == FITS_V1


def test_an_open_transaction_hears_of_a_new_version(db):
    register(db, "s", V1)
    producer = db.connect(autocommit=False)
    assert not is_valid(producer, "s", FITS_V2)
    register(db, "s", V2)
    assert is_valid(producer, "s", FITS_V2)


@pytest.mark.parametrize("undo", ["ROLLBACK", "ROLLBACK TO before"])
def test_a_version_that_was_rolled_back_is_forgotten(db, undo):
    register(db, "s", V1)
    db.execute("BEGIN; SAVEPOINT before")
    message = framed(register(db, "s", V2), b"\x02a\x02b")
    assert is_valid(db, "s", FITS_V2) and deserialize(db, message) == FITS_V2
    db.execute(undo)
    assert not is_valid(db, "s", FITS_V2)
    with pytest.raises(errors.NoDataFound):
        deserialize(db, message)


@pytest.mark.parametrize("next_level", ["READ COMMITTED", "REPEATABLE READ"])
def test_what_an_old_snapshot_saw_does_not_outlive_it(db, next_level):
    register(db, "s", V1)
    producer = db.connect()
    producer.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    register(db, "s", V2)
    assert not is_valid(producer, "s", FITS_V2)
    producer.execute(f"COMMIT; BEGIN ISOLATION LEVEL {next_level}")
    assert is_valid(producer, "s", FITS_V2)


def test_the_cache_of_schemas_is_bounded_and_what_it_drops_is_read_again(db):
    db.execute("SET schemareg.schema_cache_size = '64kB'")
    ids = [register(db, f"s{n}", record((f"f{n}", "int"))) for n in range(100)]
    for n, id in [*enumerate(ids), *enumerate(ids)]:
        assert deserialize(db, framed(id, b"\x02")) == {f"f{n}": 1}
    held = "SELECT sum(total_bytes) FROM pg_backend_memory_contexts WHERE name = 'schemareg schema'"
    assert 0 < db.value(held) <= 64 * 1024


def test_an_erased_schema_leaves_every_cache(db):
    id = register(db, "s", V1)
    consumer = db.cluster.database(db.name)
    assert deserialize(consumer, framed(id, b"\x02a\x02")) == FITS_V1
    db.execute("SELECT schemareg.delete_subject('s'), schemareg.delete_subject('s', true)")
    db.execute("SELECT schemareg.erase_schema(%s, reason => 'it held a secret')", [id])
    with pytest.raises(errors.NoDataFound, match="erased"):
        deserialize(consumer, framed(id, b"\x02a\x02"))


def test_a_role_outside_the_registry_is_refused_even_when_the_cache_is_warm(db):
    message = framed(register(db, "s", V1), b"\x02a\x02")
    assert is_valid(db, "s", FITS_V1)
    stranger = db.create_role()
    db.execute(f"GRANT USAGE ON SCHEMA schemareg TO {stranger}")
    db.execute(f"GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA schemareg TO {stranger}")
    db.execute(f"SET ROLE {stranger}")
    with pytest.raises(errors.InsufficientPrivilege):
        is_valid(db, "s", FITS_V1)
    with pytest.raises(errors.InsufficientPrivilege):
        deserialize(db, message)


ROUND_TRIPS = """
    SELECT count(*) FROM events
    WHERE schemareg.is_valid(subject, value)
        AND schemareg.is_valid_message(subject, schemareg.serialize(subject, -1, value))
        AND schemareg.deserialize(schemareg.serialize(subject, 1, value), '.', subject) = value
"""


def create_events(db):
    for schema_type, (schema, _) in ORDERS.items():
        register(db, schema_type, schema, schema_type)
    db.execute(
        "CREATE TABLE events AS SELECT subject, jsonb_build_object('sku', 'a', 'count', n) value "
        "FROM generate_series(1, 1000) n, unnest('{AVRO,JSON,PROTOBUF}'::text[]) subject; "
        "GRANT SELECT ON events TO PUBLIC"
    )


@pytest.mark.parametrize("leader", ["on", "off"])
def test_parallel_workers_read_and_write_messages(db, leader):
    create_events(db)
    reader = db.as_role(db.create_role("schemareg_reader"))
    reader.execute(
        "SET parallel_setup_cost = 0; SET min_parallel_table_scan_size = 0; "
        f"SET parallel_leader_participation = {leader}"
    )
    assert reader.value(ROUND_TRIPS) == 3000
    assert "Workers Launched: 2" in "".join(reader.column("EXPLAIN ANALYZE " + ROUND_TRIPS))


def test_a_standby_reads_messages_and_follows_new_versions(new_cluster):
    primary = new_cluster().start()
    db = primary.create_database()
    create_events(db)
    standby = new_cluster(copy_of=primary).start()
    replica = standby.database(db.name)
    assert replica.value(ROUND_TRIPS) == 3000
    assert not is_valid(replica, "AVRO", FITS_V2)
    register(db, "AVRO", V2)
    standby.catch_up(primary)
    assert is_valid(replica, "AVRO", FITS_V2)


def unwrapped(schema, value):
    """Java wraps a union's value in its branch's name."""
    if isinstance(schema, list) and value is not None:
        ((name, value),) = value.items()
        named = {branch.get("name"): branch for branch in schema if isinstance(branch, dict)}
        schema = named.get(name.rpartition(".")[2])
    if isinstance(schema, dict) and "fields" in schema:
        return {f["name"]: unwrapped(f["type"], value[f["name"]]) for f in schema["fields"]}
    return value


def test_the_corpus_containers_hold_the_records_that_java_read(db, corpus_cases):
    cases = corpus_cases("avro-data.jsonl")
    assert sum(len(case["records"]) for case in cases) == 21
    for case in cases:
        id = register(db, case["name"], case["schema"])
        file = base64.b64decode(case["container_base64"])
        rows = db.column("SELECT schemareg.read_avro_file(%s)", [file])
        for row, expected in zip(rows, case["records"], strict=True):
            assert row == unwrapped(json.loads(case["schema"]), expected["json"])
            message = framed(id, bytes.fromhex(expected["hex"]))
            assert db.value("SELECT schemareg.deserialize(%s)", [message]) == row
