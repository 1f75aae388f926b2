"""Bad schemas and untidy files, through SQL."""

import json
import socket

import psycopg
import pytest

from avro_schemas import field, record, register

BAD = [
    ("AVRO", '{"type": "record",\n "name": }', "22023", "line 2"),
    ("AVRO", record(field("count", "int", default="none")), "22023", "count"),
    ("AVRO", " \n", "22023", "empty"),
    ("AVRO", "[" * 100_000, "54000", "500"),
    ("AVRO", '"string"' + " " * 9_000_000, "54000", "max_schema_size"),
    ("JSON", '{"items":' * 100_000, "54000", "500"),
    ("PROTOBUF", 'syntax = "proto3";\nmessage A { int32 a = ; }', "22023", "line 2"),
    ("PROTOBUF", "message A {" * 100_000, "54000", "nest"),
    ("XML", "<a/>", "22023", "AVRO"),
]


def test_a_bad_schema_names_its_fault_and_stores_nothing(db):
    for schema_type, schema, sqlstate, words in BAD:
        with pytest.raises(psycopg.Error, match=words) as refusal:
            register(db, "s", schema, schema_type)
        assert refusal.value.sqlstate == sqlstate, schema[:40]
    assert db.rows("TABLE schemareg.audit_log") == []
    assert register(db, "s", '"string"') == 1


def test_a_url_is_never_fetched(db):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.json"
        with pytest.raises(psycopg.errors.InvalidParameterValue, match=url):
            register(db, "s", json.dumps({"$ref": url}), "JSON")
        with pytest.raises(BlockingIOError):
            server.accept()


CLEAN = {
    "AVRO": json.dumps(
        json.loads(record(field("a", doc="сумма 金额"))), indent=1, ensure_ascii=False
    ),
    "JSON": '{\n "type": "object",\n "description": "сумма 金额"\n}\n',
    "PROTOBUF": 'syntax = "proto3";\n// сумма 金额\nmessage A {\n  string a = 1;\n}\n',
}


@pytest.mark.parametrize("schema_type", CLEAN)
def test_a_file_as_editors_save_it_registers_as_the_clean_one(db, schema_type):
    clean = CLEAN[schema_type]
    variants = ["\ufeff" + clean, clean.replace("\n", "\r\n"), f"\n\n{clean}\n\n"]
    if schema_type != "JSON":
        variants += ["/* Licence\n */\n" + clean, "\ufeff// Licence\r\n" + clean]
    first = register(db, "clean", clean, schema_type)
    for n, variant in enumerate(variants):
        assert register(db, f"s{n}", variant, schema_type.lower()) == first


def reference(name, subject=None):
    return {"name": name, "subject": subject or name, "version": 1}


def test_references_stop_at_their_limit(db):
    """Each group reaches 41 schemas."""
    query = "SELECT schemareg.register(%s, %s, refs => %s)"
    for group in range(50):
        names = [f"T{group}_{n}" for n in range(40)]
        for name in names:
            register(db, name, record(name=name))
        refs = json.dumps([reference(name) for name in names])
        db.execute(query, [f"G{group}", record(name=f"G{group}"), refs])

    def over(groups):
        return ["all", record(name="All"), json.dumps([reference(f"G{g}") for g in range(groups)])]

    with pytest.raises(psycopg.errors.ProgramLimitExceeded, match="2000"):
        db.execute(query, over(50))
    db.execute(query, over(48))


def test_a_long_statement_can_be_cancelled(db):
    wide = record(*[f"f{n}" for n in range(50_000)])
    db.execute("SET statement_timeout = 1")
    with pytest.raises(psycopg.errors.QueryCanceled):
        register(db, "s", wide)
    db.connect().execute("SELECT schemareg.register('s', %s)", [wide])
