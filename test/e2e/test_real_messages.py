"""Messages and files as producers really write them, and the options that respell them."""

import bz2
import io
import json
import lzma
from random import Random

import cramjam
import fastavro
import psycopg
import pytest
from psycopg.types.json import Jsonb

from avro_schemas import field, record, register
from differential import avro
from test_differential import make_pair

WRAPPED = Jsonb({"unions": "wrapped"})
AVRO_JSON = Jsonb({"encoding": "avro_json"})


def frame(id, payload):
    return b"\0" + id.to_bytes(4, "big") + payload


def read(db, message, options=None):
    return db.value("SELECT schemareg.deserialize(%s, options => %s)", [message, options])


def write(db, subject, value, options=None):
    query = "SELECT schemareg.serialize(%s, -1, %s, options => %s)"
    return db.value(query, [subject, Jsonb(value), options])


def test_every_step_of_the_public_bug_reports(http, http_db, corpus):
    reports = json.loads((corpus.parent / "faults/reports.json").read_text())
    assert reports
    for report in reports:
        for step in report["steps"]:
            if "sql" in step:
                rows = http_db.connect().execute(step["sql"]).pgresult
                printed = b"\n".join(rows.get_value(row, 0) for row in range(rows.ntuples))
                assert printed.decode() == step["expect"], report["id"]
            else:
                answer = http.request(step["method"], step["path"], json=step["body"])
                assert answer.status_code == step["expect_status"], report["id"]


@pytest.mark.parametrize(
    ("kind", "schema", "payload", "value"),
    [
        ("AVRO", '"int"', b"\x06\0\0", 3),
        ("AVRO", '{"type": "string", "logicalType": "uuid"}', b"\x02x", "x"),
        ("AVRO", '{"type": "int", "logicalType": "time-millis"}', b"\x01", -1),
        (
            "PROTOBUF",
            'syntax = "proto3"; message M { int32 a = 1; }',
            b"\0\x08\x01\x10\x05",
            {"a": 1},
        ),
        ("JSON", "{}", b'[NaN, -Infinity, "NaN"]', ["NaN", "-Infinity", "NaN"]),
    ],
)
def test_what_can_be_read_is_not_therefore_valid(db, kind, schema, payload, value):
    message = frame(register(db, "s", schema, kind), payload)
    assert read(db, message) == value
    assert not db.value("SELECT schemareg.is_valid_message('s', %s)", [message])


@pytest.mark.parametrize("options", [WRAPPED, AVRO_JSON], ids=["wrapped", "avro_json"])
def test_every_valid_avro_message_survives_a_round_trip(db, options):
    again = "SELECT schemareg.serialize(%s, 1, schemareg.deserialize(%s, %s), %s)"
    valid = 0
    for seed in range(150):
        random = Random(seed)
        schema, _ = make_pair(avro, random)
        id = register(db, f"s{seed}", schema.text)
        for payload in filter(None, (avro.write(random, schema) for _ in range(5))):
            message = frame(id, payload)
            if not db.value("SELECT schemareg.is_valid_message(%s, %s)", [f"s{seed}", message]):
                continue
            try:
                back = db.value(again, [f"s{seed}", message, options, options])
            except psycopg.errors.InvalidParameterValue as error:
                assert options is AVRO_JSON and "jsonb cannot hold" in str(error)
                continue
            valid += 1
            assert read(db, back, options) == read(db, message, options)
            # jsonb reorders a map's keys, and a decimal is written in its fewest bytes.
            assert sorted(back) == sorted(message) or "decimal" in schema.text
    assert valid > 400


def test_avro_json_is_what_fastavro_prints(db):
    inner = {"type": "fixed", "name": "a.Pair", "size": 2}
    day = {"type": "int", "logicalType": "date"}
    text = record(
        field("u", ["null", "string", "bytes"]), field("p", ["null", inner]), field("d", day)
    )
    register(db, "s", text)
    printed = io.StringIO()
    fastavro.json_writer(printed, json.loads(text), [{"u": b"k\xff", "p": b"\x80a", "d": 3}])
    value = json.loads(printed.getvalue())
    message = write(db, "s", value, AVRO_JSON)
    assert read(db, message, AVRO_JSON) == value
    plain = {"u": {"bytes": "\\x6bff"}, "p": {"a.Pair": "\\x8061"}, "d": "1970-01-04"}
    assert read(db, message, WRAPPED) == plain
    with pytest.raises(psycopg.Error, match='field "u" must name a branch'):
        write(db, "s", plain | {"u": "bare"}, WRAPPED)


def test_protobuf_fields_go_by_their_own_names(db):
    text = """syntax = "proto3"; import "google/protobuf/struct.proto";
        message M { int32 unit_price = 1; M next_one = 2; google.protobuf.Struct any_json = 3; }"""
    register(db, "s", text, "PROTOBUF")
    value = {"unit_price": 1, "next_one": {"unit_price": 2}, "any_json": {"aB": 1}}
    assert read(db, write(db, "s", value), Jsonb({"field_names": "proto"})) == value


def test_connects_types_are_spelled_as_values(db):
    day = {"type": "int", "connect.name": "io.debezium.time.Date"}
    amount = {"type": "bytes", "connect.name": "org.apache.kafka.connect.data.Decimal"}
    amount["connect.parameters"] = {"scale": "2"}
    register(db, "s", record(field("day", ["null", day]), field("amount", amount)))
    options, value = Jsonb({"connect_types": True}), {"day": "1970-01-04", "amount": 12.34}
    message = write(db, "s", value, options)
    assert read(db, message) == {"day": 3, "amount": "\\x04d2"}
    assert read(db, message, options) == value
    assert db.value("SELECT schemareg.deserialize(%s, %s, 's')", [message, options]) == value


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"union": "wrapped"}, 'unknown option "union"'),
        ({"unions": True}, 'must be "plain" or "wrapped"'),
        ({"unions": "wrapped", "connect_types": True}, "cannot go with"),
        ([], "options"),
    ],
)
def test_a_wrong_option_is_named(db, options, cause):
    with pytest.raises(psycopg.errors.InvalidParameterValue, match=cause):
        read(db, b"", Jsonb(options))


def test_older_calls_resolve_as_they_did(db):
    register(db, "s", '"int"')
    message = write(db, "s", 3)
    for arguments in [
        "'.'",
        "'.', 's'",
        "'.', 's', '1'",
        "'.', NULL, '-1'",
        "reader_subject => 's'",
        "'.', 's', reader_version => '1'",
        "context => '.'",
    ]:
        assert db.value(f"SELECT schemareg.deserialize(%s, {arguments})", [message]) == 3
    for arguments in ["", ", NULL", ", 'M'", ", message_name => 'M'"]:
        assert db.value(f"SELECT schemareg.serialize('s', '1', '3'{arguments})") == message


def container(codec, compress, count):
    """A file of one block, which holds so many zeros."""
    header = io.BytesIO()
    fastavro.writer(header, "int", [], sync_marker=b"s" * 16)
    file = io.BytesIO()
    file.write(header.getvalue().replace(b"\x08null", bytes([2 * len(codec)]) + codec.encode()))
    fastavro.schemaless_writer(file, "long", count)
    fastavro.schemaless_writer(file, "bytes", bytes(compress(bytes(count))))
    return file.getvalue() + b"s" * 16


@pytest.mark.parametrize("codec", ["bzip2", "xz", "zstandard"])
def test_container_files_in_each_codec(db, codec):
    compress = {"bzip2": bz2, "xz": lzma, "zstandard": cramjam.zstd}[codec].compress
    count = "SELECT count(*) FROM schemareg.read_avro_file(%s) v WHERE v = '0'"
    assert db.value(count, [container(codec, compress, 100_000)]) == 100_000
    with pytest.raises(psycopg.Error, match=f"block 1 is not valid {codec}"):
        db.value(count, [container(codec, lambda data: bytes(compress(data))[:-9], 100_000)])
    with pytest.raises(psycopg.errors.ProgramLimitExceeded, match="64 MiB"):
        db.value(count, [container(codec, compress, 65 << 20)])


FORMATS = {
    "date-time": (
        ["1998-12-31t15:59:60.1-08:00", "2024-02-29T00:00:00Z"],
        ["2023-02-29T00:00:00Z", "2024-01-01T00:00:00", "1998-12-31T22:59:60Z"],
    ),
    "date": (["2024-02-29"], ["2024-2-9", "2024-02-29 "]),
    "time": (["23:59:60Z"], ["24:00:00Z", "08:30:06+24:00"]),
    "duration": (["P1Y2DT3S", "P2W"], ["P", "PT", "P1D2Y", "P1Y2W", "P1S"]),
    "uuid": (["2EB8AA08-aa98-11ea-b4aa-73b441d16380"], ["2eb8aa08aa9811eab4aa73b441d16380"]),
    "email": (['"a b"@example.com', "a.b@[IPv6:::1]"], ["a..b@example.com", "a@", "a@b_c"]),
    "hostname": (["a-1.example.com"], ["-a", "a..b", "a" * 64]),
    "ipv4": (["192.0.2.1"], ["192.0.2.01", "192.0.2"]),
    "ipv6": (["::ffff:192.0.2.1"], ["::1%eth0", ":::"]),
    "uri": (
        ["ldap://u:p@[2001:db8::7]:1/c=GB?a#b", "urn:a:%41"],
        ["//a/b", "a:b c", "a:é", "a://b:c/", "a:%4"],
    ),
    "uri-reference": (["", "../a?b#c"], ["#a#b", "1:a"]),
    "iri": (["a:é"], ["é"]),
    "json-pointer": (["", "/a~1b"], ["a", "/~2"]),
    "relative-json-pointer": (["0#", "12/a"], ["01", "/a"]),
    "regex": (["^a+$"], ["(a"]),
    "of-our-own": (["anything"], []),
}


def test_formats_are_rules_only_where_the_config_says_so(db):
    properties = {name: {"format": name} for name in FORMATS}
    id = register(db, "s", json.dumps({"properties": properties}), "JSON")
    cases = [({n: t}, t in good) for n, (good, bad) in FORMATS.items() for t in good + bad]
    valid = "SELECT schemareg.is_valid('s', %s), schemareg.is_valid_message('s', %s)"
    for is_on in (False, True):
        db.execute(
            "SELECT schemareg.set_subject_config('s', %s)", [Jsonb({"validateFormats": is_on})]
        )
        for value, fits in cases:
            arguments = [Jsonb(value), frame(id, json.dumps(value).encode())]
            assert db.rows(valid, arguments) == [(fits or not is_on,) * 2], value
    with pytest.raises(psycopg.Error, match='does not have the format "date"'):
        write(db, "s", {"date": "soon"})
