"""Debezium's embedded engine on a database, and the comparison of its events with table_schema."""

import itertools
import json
import os
import subprocess
from contextlib import contextmanager

import psycopg
import pytest
from psycopg.types.json import Jsonb

from cluster import wait_until

RELEASE = os.environ.get("SCHEMAREG_DEBEZIUM", "0.0")
FAILED = "failed: "
UNWRAP = {
    "transforms": "unwrap",
    "transforms.unwrap.type": "io.debezium.transforms.ExtractNewRecordState",
}

_slots = itertools.count(1)


def java(program):
    """Start a program of java/, with a JVM that is tuned for a short life."""
    options = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmx1g -Duser.timezone=UTC"
    return subprocess.Popen(
        ["java", *options.split(), "-Dorg.slf4j.simpleLogger.defaultLogLevel=error", program],
        env={**os.environ, "CLASSPATH": os.environ["SCHEMAREG_CLASSPATH"]},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="utf-8",
        bufsize=1,
    )


class ConnectorFailed(Exception):
    pass


class Connector:
    """A running connector.  Each row that is inserted must be followed by one next_event()."""

    def __init__(self, jvm, db, settings):
        self.jvm = jvm
        self.db = db
        self.settings = settings
        self.ended = False

    def next_event(self, table):
        event = json.loads(self.jvm.stdout.readline())
        if "ended" in event:
            self.ended = True
            raise ConnectorFailed(f"at {table}: {event['ended']}")
        return event

    def ends_the_task(self, schema):
        """Whether it could not be converted, or the registry refuses it."""
        try:
            if schema and not failed(schema):
                self.db.execute("SELECT schemareg.register(md5(%s), %s)", [schema, schema])
        except psycopg.errors.DataError:
            return True
        return failed(schema)

    def predict(self, table, part):
        """table_schema, given the whole of the connector's settings; FAILED if it refuses."""
        style = "debezium_flat" if "transforms" in self.settings else "debezium"
        options = Jsonb({**self.settings, "debezium.version": RELEASE})
        try:
            return self.db.value(
                "SELECT schemareg.table_schema(%s::regclass, %s, part => %s, options => %s)",
                [table, style, part, options],
            )
        except psycopg.errors.InvalidParameterValue as error:
            if "has no key" in str(error):
                return None
            if "Debezium would fail" not in str(error):
                raise
            return FAILED + str(error)

    def differences(self, table):
        """Where the prediction is not, to the letter, what the next event carries."""
        event = self.next_event(table)
        found = []
        for part in ("key", "value"):
            real, predicted = event[part], self.predict(table, part)
            if real != predicted and not (failed(predicted) and self.ends_the_task(real)):
                found += [f"{table} {part}: {line}" for line in contrast(real, predicted)]
        return found

    def check(self, tables):
        """Insert into each table its row, or one of defaults, and fail on what then differs."""
        for table, row in tables.items():
            self.db.execute(f"INSERT INTO {table} {row or 'DEFAULT VALUES'}")
        found = [line for table in tables for line in self.differences(table)]
        if found:
            pytest.fail("\n".join(found), pytrace=False)


def failed(schema):
    return schema is not None and schema.startswith(FAILED)


def row_fields(schema):
    """The fields of a key, of a flat value or of an envelope's row, by name."""
    fields = json.loads(schema)["fields"]
    if fields and fields[0]["name"] == "before":
        fields = fields[0]["type"][1]["fields"]
    return {field["name"]: json.dumps(field) for field in fields}


def contrast(real, predicted):
    """Lines on how two unequal schemas differ, field by field where that shows it."""
    lines = []
    if real and predicted and not failed(real) and not failed(predicted):
        theirs, ours = row_fields(real), row_fields(predicted)
        lines = [
            f"Debezium has {theirs.get(name)}, not {ours.get(name)}"
            for name in theirs | ours
            if theirs.get(name) != ours.get(name)
        ]
    return lines or [f"Debezium has {real}, not {predicted}"]


@contextmanager
def running_connector(jvm, db, options):
    slot = f"slot_{next(_slots)}"
    settings = {
        "name": slot,
        "connector.class": "io.debezium.connector.postgresql.PostgresConnector",
        "database.hostname": "127.0.0.1",
        "database.port": str(db.cluster.port),
        "database.user": "postgres",
        "database.password": "trusted",
        "database.dbname": db.name,
        "plugin.name": "pgoutput",
        "slot.name": slot,
        "slot.drop.on.stop": "true",
        "snapshot.mode": "no_data",
        "schema.exclude.list": "schemareg",
        "offset.storage": "org.apache.kafka.connect.storage.MemoryOffsetBackingStore",
        "errors.max.retries": "0",
        "poll.interval.ms": "5",
        "topic.prefix": "shop",
        **options,
    }
    connector = Connector(jvm, db, settings)
    streaming = """
        SELECT count(*) FROM pg_replication_slots JOIN pg_stat_replication ON pid = active_pid
        WHERE slot_name = %s AND state = 'streaming'
    """
    jvm.stdin.write(json.dumps(settings) + "\n")
    try:
        wait_until(lambda: db.value(streaming, [slot]), "the connector to stream")
        yield connector
    finally:
        jvm.stdin.write("stop\n")
        while not connector.ended:
            connector.ended = "ended" in json.loads(jvm.stdout.readline())
