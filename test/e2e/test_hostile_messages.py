"""Bytes made to hurt get an error, in a backend whose memory and time are capped."""

import json
import lzma
import os
import random
import re
import subprocess
import zlib
from contextlib import suppress
from pathlib import Path

import psycopg
import pytest

from cluster import AS_SERVER
from test_messages import ORDERS, framed, record, register

MEMORY_CAP = 256 * 1024 * 1024
INVALID_OR_OVER_LIMIT = ("23514", "54000")


def varint(number):
    low, rest = number & 0x7F, number >> 7
    return bytes([low | 0x80]) + varint(rest) if rest else bytes([low])


def long(number):
    return varint(number << 1)


def sized(data):
    return long(len(data)) + data


def nested_protobuf(depth):
    heads, length = [], 0
    for _ in range(depth):
        heads.append(b"\x0a" + varint(length))
        length += len(heads[-1])
    return b"\0" + b"".join(reversed(heads))


def container(schema, codec, count, block):
    sync = bytes(range(16))
    header = b"Obj\x01" + long(2) + sized(b"avro.schema") + sized(schema.encode())
    header += sized(b"avro.codec") + sized(codec.encode()) + long(0) + sync
    return header + long(count) + sized(block) + sync


def deflated_zeros(megabytes):
    """After a full flush the same bytes stand for the same megabyte, however often they come."""
    packer = zlib.compressobj(9, wbits=-15)
    megabyte = packer.compress(bytes(1 << 20)) + packer.flush(zlib.Z_FULL_FLUSH)
    return megabyte * megabytes + packer.flush()


def lzma_zeros(megabytes):
    """Each piece resets the decoder, so pieces can be joined once their end marks are cut off."""
    filters = [{"id": lzma.FILTER_LZMA2, "preset": 0}]
    return lzma.compress(bytes(1 << 20), lzma.FORMAT_RAW, filters=filters)[:-1] * megabytes + b"\0"


NULLS = '{"type": "array", "items": "null"}'
LIST = record(("next", ["null", "Order"]))
ENUM = '{"type": "enum", "name": "E", "symbols": ["A"]}'
PROTO = """
    syntax = "proto3";
    message Node { Node next = 1; string text = 2; repeated int32 numbers = 3; }
"""
NULLS_IN_NULLS = json.dumps({"type": "array", "items": json.loads(NULLS)})

MESSAGES = {
    "Avro, truncated": ("AVRO", ORDERS["AVRO"][0], b"\x02a"),
    "Avro, a length of 2^60": ("AVRO", '"string"', long(2**60) + b"x"),
    "Avro, a negative length": ("AVRO", '"string"', b"\x01x"),
    "Avro, an endless number": ("AVRO", '"long"', b"\xff" * 1000),
    "Avro, a billion nulls": ("AVRO", NULLS, long(10**9) + b"\0"),
    "Avro, a billion nulls in small blocks": ("AVRO", NULLS, long(10**4) * 10**5 + b"\0"),
    "Avro, a billion nulls in small arrays": (
        "AVRO",
        NULLS_IN_NULLS,
        long(10**5) + (long(10**4) + b"\0") * 10**5 + b"\0",
    ),
    "Avro, 100,000 deep": ("AVRO", LIST, b"\x02" * 100_000 + b"\0"),
    "Avro, a bad enum index": ("AVRO", ENUM, long(1)),
    "Avro, a bad union index": ("AVRO", LIST, long(2)),
    "Avro, invalid UTF-8": ("AVRO", '"string"', sized(b"\xed\xa0\x80")),
    "Protobuf, truncated": ("PROTOBUF", PROTO, b"\0\x12\x05ab"),
    "Protobuf, trailing": ("PROTOBUF", PROTO, b"\0\x12\x01a\x00"),
    "Protobuf, a length of 2^60": ("PROTOBUF", PROTO, b"\0\x1a" + varint(2**60) + b"x"),
    "Protobuf, a billion indexes": ("PROTOBUF", PROTO, long(10**9) + b"\0"),
    "Protobuf, a bad index": ("PROTOBUF", PROTO, long(1) + long(1)),
    "Protobuf, 100,000 deep": ("PROTOBUF", PROTO, nested_protobuf(100_000)),
    "Protobuf, 100,000 groups deep": ("PROTOBUF", PROTO, b"\0" + b"\x7b" * 100_000),
    "Protobuf, invalid UTF-8": ("PROTOBUF", PROTO, b"\0\x12\x02\xc3\x28"),
    "JSON, truncated": ("JSON", "{}", b'{"a": [1'),
    "JSON, trailing": ("JSON", "{}", b"{} {}"),
    "JSON, 100,000 deep": ("JSON", "{}", b"[" * 100_000 + b"]" * 100_000),
    "JSON, 501 deep": ("JSON", "{}", b"[" * 501 + b"]" * 501),
    "JSON, a zero byte": ("JSON", "{}", b"1\0"),
    "JSON, half a surrogate pair": ("JSON", "{}", b'"\\ud800"'),
    "JSON, invalid UTF-8": ("JSON", "{}", b'"\xc3\x28"'),
}

FILES = {
    "not a container": lambda: b"PK\x03\x04",
    "truncated": lambda: container('"int"', "null", 1, b"\x02")[:-20],
    "trailing": lambda: container('"int"', "null", 1, b"\x02") + b"\x02",
    "a block of 2^60 bytes": lambda: container('"int"', "null", 1, b"")[:-17] + long(2**60),
    "a billion nulls": lambda: container('"null"', "null", 10**9, b""),
    "100,000 deep": lambda: container(LIST, "null", 1, b"\x02" * 100_000 + b"\0"),
    "a deep schema": lambda: container("[" * 100_000, "null", 0, b""),
    "an unknown codec": lambda: container('"int"', "rot13", 1, b"\x02"),
    "a deflate bomb": lambda: container('"int"', "deflate", 4 << 30, deflated_zeros(4096)),
    "a snappy bomb": lambda: container('"int"', "snappy", 1, varint(2**32 - 1) + bytes(9)),
    "an lzma bomb": lambda: container('"int"', "lzma", 4 << 30, lzma_zeros(4096)),
}


@pytest.fixture
def capped(db):
    """The database, with a backend that cannot grow by more than the cap."""
    pid = db.value("SELECT pg_backend_pid()")
    db.execute("SET statement_timeout = '20s'")
    if os.environ.get("SANITIZE"):
        return db  # ASan's allocator aborts under a cap.
    size = int(re.search(r"VmSize:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024
    # Without a capability, only a process of the same user may set another's limits.
    limit = f"--as={size + MEMORY_CAP}"
    subprocess.run(["prlimit", f"--pid={pid}", limit], check=True, **AS_SERVER)
    return db


def refusal(db, query, argument):
    with pytest.raises(psycopg.Error) as caught:
        db.execute(query, [argument])
    return caught.value


@pytest.mark.memory
def test_the_cap_holds(capped):
    error = refusal(capped, "SELECT length(repeat('x', %s))", 2 * MEMORY_CAP)
    assert isinstance(error, psycopg.errors.OutOfMemory)


def test_hostile_messages_are_refused(capped):
    for name, (schema_type, schema, payload) in MESSAGES.items():
        message = framed(register(capped, name, schema, schema_type), payload)
        error = refusal(capped, "SELECT schemareg.deserialize(%s)", message)
        assert error.sqlstate in INVALID_OR_OVER_LIMIT, f"{name}: {error}"
        assert not capped.value("SELECT schemareg.is_valid_message(%s, %s)", [name, message]), name


def test_hostile_files_are_refused(capped):
    query = "SELECT count(*) FROM (SELECT schemareg.read_avro_file(%s)) AS records"
    assert (
        capped.value(query, [container('"int"', "deflate", 1 << 20, deflated_zeros(1))]) == 1 << 20
    )
    for name, file in FILES.items():
        error = refusal(capped, query, file())
        assert error.sqlstate in INVALID_OR_OVER_LIMIT, f"{name}: {error}"


def test_hostile_values_are_refused(capped):
    register(capped, "s", LIST)
    register(capped, "numbers", '{"type": "array", "items": "long"}')
    deep = '{"next":' * 5000 + "null" + "}" * 5000
    assert refusal(capped, "SELECT schemareg.is_valid('s', %s::jsonb)", deep).sqlstate == "54000"
    # Printed in full, these would take twice the cap.
    wide = "[" + ",".join(["1e131071"] * 4000) + "]"
    assert not capped.value("SELECT schemareg.is_valid('numbers', %s::jsonb)", [wide])


@pytest.mark.parametrize("schema_type", ["AVRO", "PROTOBUF"])
def test_a_damaged_message_is_read_if_it_is_valid_and_else_refused_cleanly(capped, schema_type):
    schema, payload = ORDERS[schema_type]
    id, chance = register(capped, "s", schema, schema_type), random.Random(schema_type)
    verdicts = set()
    for _ in range(300):
        at = chance.randrange(len(payload))
        damage = bytes(chance.choices(range(1, 256), k=chance.randint(0, 2)))
        message = framed(id, payload[:at] + damage + payload[at + 1 :])
        verdicts.add(valid := capped.value("SELECT schemareg.is_valid_message('s', %s)", [message]))
        if valid:
            assert capped.value(
                "SELECT schemareg.is_valid('s', schemareg.deserialize(%s))", [message]
            )
        else:
            with suppress(psycopg.errors.CheckViolation):
                capped.execute("SELECT schemareg.deserialize(%s)", [message])
    assert verdicts == {True, False}
