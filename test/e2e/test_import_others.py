"""Dumps of the _schemas topic as Redpanda and Karapace write it."""

import json

import pytest

from test_import import STORED


def schema(subject, id, text, deleted=False, schema_type="AVRO", **key):
    value = {"subject": subject, "version": 1, "id": id, "schema": text, "deleted": deleted}
    key = {"keytype": "SCHEMA", "subject": subject, "version": 1, "magic": 1, **key}
    return key, value | {"schemaType": schema_type}


def envelope(offset, key, **value):
    return json.dumps({"topic": "_schemas", "key": json.dumps(key), **value, "offset": offset})


TOOLS = {
    "kcat": lambda n, key, value: envelope(n, key, payload=value and json.dumps(value)),
    "rpk": lambda n, key, value: envelope(n, key, **{"value": json.dumps(value)} if value else {}),
    "console": lambda n, key, value: f"{json.dumps(key)}\t{json.dumps(value)}",
    "labelled": lambda n, key, value: f"Offset:{n}\t{json.dumps(key)}\t{json.dumps(value)}",
}


def replay(db, tool, records):
    """The warnings.  A record that is None has been compacted away."""
    dump = "\n".join(TOOLS[tool](n, *record) for n, record in enumerate(records) if record)
    notices = []
    connection = db.connect()
    connection.add_notice_handler(lambda notice: notices.append(notice.message_primary))
    connection.execute("SELECT schemareg.import_schemas_topic(%s)", [dump])
    return notices


def held(db):
    return [(row[0], row[2], row[-1]) for row in db.rows(STORED)]


@pytest.mark.parametrize("tool", TOOLS)
def test_redpandas_topic_is_replayed_as_redpanda_does(db, tool):
    purged = schema("purged", 3, '"bytes"', seq=4)
    notices = replay(
        db,
        tool,
        [
            schema("winner", 1, '"int"', seq=0),
            schema("loser", 1, '"long"', seq=0),
            ({"keytype": "CONFIG", "subject": None, "seq": 1}, {"compatibilityLevel": "NONE"}),
            schema("loser", 2, '"long"', seq=3),
            purged,
            (purged[0], None),
            ({"keytype": "DELETE_SUBJECT", "subject": "winner", "seq": 6}, {"subject": "winner"}),
        ],
    )
    assert held(db) == [("loser", 2, "live"), ("winner", 1, "deleted")]
    assert db.value("SELECT schemareg.get_default_compatibility()") == "BACKWARD"
    assert ["as Redpanda left it out" in notice for notice in notices] == [True, True]


@pytest.mark.parametrize("tool", TOOLS)
def test_after_compaction_only_offsets_tell_who_lost(db, tool):
    records = [None, None, schema("loser", 1, '"int"', seq=1), schema("winner", 2, '"long"', seq=3)]
    (notice,) = replay(db, tool, records)
    if tool == "console":
        assert "gaps and no offsets" in notice
    else:
        assert held(db) == [("winner", 2, "live")]


@pytest.mark.parametrize(
    ("schema_type", "first", "again"),
    [
        ("AVRO", '{"type":"fixed","name":"F","size":1}', '{"name":"F","size":1,"type":"fixed"}'),
        ("JSON", '{"type":"object","title":"T"}', '{"title": "T", "type": "object"}'),
        (
            "PROTOBUF",
            'syntax = "proto3";\nmessage M {\n  int32 a = 1;\n}\n',
            'syntax = "proto3";\n\nmessage M { int32 a = 1; }',
        ),
    ],
)
def test_a_text_that_karapace_printed_again_is_the_same_schema(db, schema_type, first, again):
    records = [
        schema("a", 1, first, schema_type=schema_type),
        schema("b", 1, again, schema_type=schema_type),
        schema("a", 1, again, deleted=True, schema_type=schema_type),
        schema("c", 1, again.replace("1", "2").replace("T", "U"), schema_type=schema_type),
    ]
    (notice,) = replay(db, "console", records)
    assert '"c" is left out' in notice
    assert held(db) == [("a", 1, "deleted"), ("b", 1, "live")]
    assert db.column("SELECT schema FROM schemareg.schemas") == [first]
