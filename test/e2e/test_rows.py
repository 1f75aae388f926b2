"""Rows of random tables survive the round trip, and other programs read and write the same."""

import datetime
import decimal
import io
import json
import random
import uuid

import fastavro
import pytest

from governed import FORMATS

TYPES = """
CREATE TYPE mood AS ENUM ('ok', 'not ok', '', '1st', 'UNSPECIFIED', 'Ok', 'très', '_');
CREATE DOMAIN positive AS int CHECK (VALUE > 0);
CREATE DOMAIN price AS numeric(8, 2);
CREATE DOMAIN tags AS text[];
CREATE TYPE address AS ("Street Name" text, zip positive, since date, moods mood[]);
CREATE TYPE person AS (name varchar(20), home address, others address[], extra jsonb);
"""

# Each type's awkward values, as their text.
VALUES = {
    "boolean": ["t", "f"],
    "smallint": ["0", "-32768", "32767"],
    "integer": ["0", "-2147483648", "2147483647"],
    "bigint": ["0", "-9223372036854775808", "9223372036854775807"],
    "real": ["0.1", "-0", "3.4028235e38", "1e-45", "16777216", "NaN", "-Infinity"],
    "float8": ["0.1", "-0", "1.7976931348623157e308", "5e-324", "1e22", "NaN", "Infinity"],
    "numeric": ["0", "1.50", "-1e-30", "1e60", "0.000", "NaN", "Infinity", "-Infinity"],
    "numeric(12,3)": ["0", "-999999999.999", "0.001", "12.5"],
    "numeric(5,-2)": ["0", "1234500", "-100"],
    "numeric(2,5)": ["0.00012", "0"],
    "money": ["0", "-92233720368547758.08", "12.34"],
    "text": ["", "NULL", "null", 'a "b" \\ \n', "日本語 😀", "{}"],
    "varchar(5)": ["", "abcde", " a "],
    "char(3)": ["a", "abc"],
    "bytea": ["\\x", "\\x00ff10", "\\x5c78"],
    "uuid": ["095d71cf-1255-6b9d-5e33-0ad575b3df5d"],
    "date": ["2024-02-29", "0001-01-01", "4713-11-24 BC", "5874897-12-31", "infinity", "-infinity"],
    "time": ["00:00", "23:59:59.999999", "24:00"],
    "timetz": ["12:00:00.5+05:30", "24:00-15:59"],
    "timestamp": ["1969-12-31 23:59:59.999999", "0044-03-15 12:00 BC", "12000-01-01", "infinity"],
    "timestamptz": ["2024-02-29 13:45:10.5+02", "1800-01-01 00:00Z", "1000-01-01 BC", "-infinity"],
    "timestamp(0)": ["2000-01-01 10:00:01"],
    "interval": ["0", "1 year -2 mons 3 days -04:05:06.000007", "-178000000 years", "36:00"],
    "jsonb": ["null", "{}", '"text"', '{"a": [1.50, null, 1e40], "sql_literal": "x"}', "1"],
    "json": ['{"b": 1,  "b": 2}', "null"],
    "xml": ["<a>1</a> tail"],
    "inet": ["10.0.0.1/8", "::1"],
    "bit(3)": ["010"],
    "varbit": ["", "00101"],
    "point": ["(0.1,-1e300)"],
    "int4range": ["empty", "[1,)"],
    "tstzrange": ["[2024-01-01 10:00+02,infinity)"],
    "tsvector": ["a:1 'b c':2"],
    "oid": ["4294967295"],
    "mood": ["ok", "not ok", "", "1st", "UNSPECIFIED", "Ok", "très", "_"],
    "positive": ["1"],
    "price": ["19.90"],
    "tags": ["{}", "{a,NULL}", "{{a},{b}}"],
    "address": ["(,,,)", '("1 Main St",5,infinity,"{ok,NULL}")'],
    "person": ["(,,,)", '(Ann,"(x,1,2020-01-01,{})","{NULL,""(,,,)""}",null)'],
}
NAMES = [
    "id",
    "orderId",
    "order_id",
    "Order ID",
    "1st",
    "größe",
    "sql_literals",
    "select",
    "_x0041_",
]
NAMES += ["a.b", "sql_literal", "_", "ORDER_ID", '"', "after"]

# What a client may have set, none of which may change a row on its way.
ODD_SETTINGS = """
SET DateStyle = 'SQL, DMY'; SET IntervalStyle = sql_standard; SET extra_float_digits = -5;
SET TimeZone = 'Asia/Kathmandu'; SET bytea_output = escape; SET array_nulls = off;
SET xmloption = document
"""


def quoted(text, mark):
    return mark + text.replace(mark, mark * 2) + mark


def random_value(chance, kind, is_array, nullable):
    if nullable and chance.random() < 0.2:
        return "NULL"
    if not is_array:
        return f"{quoted(chance.choice(VALUES[kind]), chr(39))}::{kind}"
    items = ", ".join(random_value(chance, kind, False, True) for _ in range(chance.randrange(4)))
    array = f"ARRAY[{items}]::{kind}[]"
    shapes = [array] * 4
    if kind != "tags":
        one = random_value(chance, kind, False, False)
        shapes += [f"ARRAY[{array}, {array}]", f"array_fill({one}, ARRAY[2], ARRAY[0])"]
    return chance.choice(shapes)


def fill_random_table(db, chance, table, kinds):
    names = chance.sample(NAMES, len(kinds))
    columns = [(kind, chance.random() < 0.4, chance.random() < 0.7) for kind in kinds]
    definitions = [
        f"{quoted(name, chr(34))} {kind}{'[]' * is_array}{'' if nullable else ' NOT NULL'}"
        for name, (kind, is_array, nullable) in zip(names, columns, strict=True)
    ]
    db.execute(f"CREATE TABLE {table} (gone int, {', '.join(definitions)})")
    db.execute(f"ALTER TABLE {table} DROP gone")
    rows = [", ".join(random_value(chance, *column) for column in columns) for _ in range(25)]
    db.execute(f"INSERT INTO {table} VALUES ({'), ('.join(rows)})")


@pytest.mark.parametrize("schema_type", FORMATS)
def test_any_row_of_any_table_survives_the_round_trip(db, schema_type):
    chance = random.Random(14)
    db.execute(TYPES)
    kinds = [*VALUES] * 6
    chance.shuffle(kinds)
    for n, start in enumerate(range(0, len(kinds), 6)):
        table = f"t{n}"
        fill_random_table(db, chance, table, kinds[start : start + 6])
        db.execute("SELECT schemareg.bind_table(%s, %s, 'row', %s)", [table, table, schema_type])
        db.execute(ODD_SETTINGS if n % 2 else "SELECT")
        db.execute(
            f"CREATE TABLE back{n} AS SELECT t AS before, "
            f"schemareg.is_valid_message('{table}', m), "
            f"schemareg.deserialize_row(NULL::{table}, m) AS after "
            f"FROM {table} t, schemareg.serialize_row('{table}', t) m"
        )
        db.execute("RESET ALL")
        for before, is_valid, after in db.rows(
            f"SELECT before::text, is_valid_message, after::text FROM back{n}"
        ):
            assert (after, is_valid) == (before, True)


ORDERS = """
CREATE TABLE orders (id bigint NOT NULL, total numeric(10, 2), placed timestamptz, day date,
    token uuid, photo bytea, notes text[]);
INSERT INTO orders VALUES (7, -12.5, '2024-02-29 13:45:10.000123Z', '1969-07-20',
    '095d71cf-1255-6b9d-5e33-0ad575b3df5d', '\\x00ff', '{a,NULL}')
"""
ORDER = {
    "id": 7,
    "total": decimal.Decimal("-12.50"),
    "placed": datetime.datetime(2024, 2, 29, 13, 45, 10, 123, datetime.UTC),
    "day": datetime.date(1969, 7, 20),
    "token": uuid.UUID("095d71cf-1255-6b9d-5e33-0ad575b3df5d"),
    "photo": b"\0\xff",
    "notes": ["a", None],
}


def avro_message(db, subject, schema, value):
    id = db.value("SELECT schemareg.register(%s, %s)", [subject, json.dumps(schema)])
    payload = io.BytesIO()
    fastavro.schemaless_writer(payload, fastavro.parse_schema(schema), value)
    return b"\0" + id.to_bytes(4) + payload.getvalue()


def test_fastavro_reads_and_writes_the_same_row(db):
    db.execute(ORDERS)
    schema = json.loads(db.value("SELECT schemareg.table_schema('orders')"))
    theirs = avro_message(db, "orders", schema, ORDER)
    ours = db.value("SELECT schemareg.serialize_row('orders', o) FROM orders o")
    assert fastavro.schemaless_reader(io.BytesIO(ours[5:]), schema) == ORDER
    assert db.value(
        "SELECT schemareg.deserialize_row(NULL::orders, %s) = o FROM orders o", [theirs]
    )


CAPTURED = """
CREATE TABLE captured (id int PRIMARY KEY, day date, at time, local timestamp(3),
    zoned timestamptz, took interval, exact numeric(6, 2), free numeric, doc jsonb, token uuid,
    flags bit(10), place point)
"""


def test_a_change_event_of_debezium_arrives_as_sql_types(db):
    db.execute(CAPTURED)
    query = "SELECT schemareg.table_schema('captured', 'debezium', options => %s)"
    schema = json.loads(db.value(query, ['{"topic.prefix": "shop"}']))
    source = {"version": "", "connector": "", "name": "", "ts_ms": 0, "db": "", "schema": ""}
    row = {
        "id": 1,
        "day": 19782,
        "at": 3_600_000_001,
        "local": 1_709_214_310_500,
        "zoned": "2024-02-29T13:45:10.000123Z",
        "took": 90_000_000_000,
        "exact": decimal.Decimal("12.50"),
        "free": {"scale": 3, "value": (-1500).to_bytes(2, signed=True)},
        "doc": '{"a": 1}',
        "token": "095d71cf-1255-6b9d-5e33-0ad575b3df5d",
        "flags": b"\x01\x01",
        "place": {"x": 1.5, "y": -2.0},
    }
    event = {"after": row, "source": source | {"table": ""}, "op": "c"}
    insert = avro_message(db, "events", schema, event)
    delete = avro_message(db, "events", schema, event | {"after": None, "before": row, "op": "d"})

    db.execute("SET TimeZone = UTC; SELECT schemareg.sync_table('events', 'landed')")
    for table in ("captured", "landed"):
        read = f"SELECT schemareg.deserialize_row(NULL::{table}, %s)::text"
        assert db.value(read, [insert]) == (
            '(1,2024-02-29,01:00:00.000001,"2024-02-29 13:45:10.5","2024-02-29 13:45:10.000123+00",'
            '"1 day 01:00:00",12.50,-1.500,"{""a"": 1}",095d71cf-1255-6b9d-5e33-0ad575b3df5d,'
            '0100000001,"(1.5,-2)")'
        )
        assert db.value(read, [delete]) is None
    assert db.value("SELECT schemareg.table_ddl('events', 'captured')") == ""
