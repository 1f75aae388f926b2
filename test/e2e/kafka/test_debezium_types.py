"""Every type and default under every mode, against what Debezium emits."""

import re

import pytest
from columns import ONLY_NULLABLE, SETUP, TYPES, create_table
from debezium import UNWRAP

pytestmark = pytest.mark.kafka

# The modes are independent of each other, so each connector tries several.
MODES = [
    {},
    {
        "time.precision.mode": "adaptive_time_microseconds",
        "decimal.handling.mode": "double",
        "binary.handling.mode": "base64",
        "include.unknown.datatypes": "true",
    },
    {
        "time.precision.mode": "microseconds",
        "decimal.handling.mode": "string",
        "binary.handling.mode": "hex",
        "interval.handling.mode": "string",
    },
    {
        "time.precision.mode": "nanoseconds",
        "hstore.handling.mode": "map",
        "money.fraction.digits": "4",
        "include.unknown.datatypes": "true",
        **UNWRAP,
    },
    {"time.precision.mode": "ISOSTRING", "binary.handling.mode": "base64-url-safe"},
    {"time.precision.mode": "connect", "money.fraction.digits": "0"},
    {"time.precision.mode": "connect", "value.converter.connect.meta.data": "false"},
]


def table_of(db, name, value, defaults):
    """A table with the type nullable and not, without a default and with each."""
    clauses = ["", *(f"DEFAULT ({default})" for default in defaults)]
    columns = [
        (f"{prefix}{number}", f"{name} {clause} {null}", value)
        for number, clause in enumerate(clauses)
        for prefix, null in (("nullable_", ""), ("required_", "NOT NULL"))
        if not (null and name in ONLY_NULLABLE)
    ]
    table = "t_" + re.sub(r"\W", "_", name.lower().replace("[]", "_array"))
    return table, create_table(db, table, columns)


@pytest.mark.parametrize("modes", MODES, ids=lambda modes: "-".join(modes.values())[:40])
def test_every_type_and_default(db, connect, modes):
    db.execute(SETUP)
    tables = dict(table_of(db, *entry) for entry in TYPES)
    with connect(modes) as connector:
        connector.check(tables)
        refused = [t for t in tables if connector.ends_the_task(connector.predict(t, "value"))]
    # Avro's library writes a default of NaN in a union, but does not read it back.
    assert refused == ["t_float4", "t_float8"]


def test_columns_that_fill_themselves(db, connect):
    db.execute("""
        CREATE TABLE filled (
            a smallserial, b serial, c bigserial, d int GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
            dropped int, e int GENERATED ALWAYS AS (a + 1) STORED, f text);
        ALTER TABLE filled DROP dropped;
        COMMENT ON COLUMN filled.f IS 'Only a snapshot carries this.'
    """)
    with connect({"include.schema.comments": "true"}) as connector:
        connector.check({"filled": None})
