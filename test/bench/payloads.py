"""What reading, writing and guarding an order event of ten fields costs, in each format."""

import io
import json
import re
from pathlib import Path

import fastavro
from measure import COMPARISON, compare, pgbench, print_heading, print_row, registry, seconds_of

ROWS = 100_000
MANY_ROWS = 10_000_000

STATUSES = ["PLACED", "PAID", "SHIPPED"]
AVRO = {
    "order_id": "long",
    "customer_id": "long",
    "email": "string",
    "status": {"type": "enum", "name": "Status", "symbols": STATUSES},
    "amount": {"type": "bytes", "logicalType": "decimal", "precision": 12, "scale": 2},
    "currency": "string",
    "quantity": "int",
    "gift": "boolean",
    "coupon": ["null", "string"],
    "placed_at": {"type": "long", "logicalType": "timestamp-millis"},
}
PROTOBUF = """
    syntax = "proto3";
    import "google/protobuf/timestamp.proto";
    message Order {
        enum Status { PLACED = 0; PAID = 1; SHIPPED = 2; }
        int64 order_id = 1; int64 customer_id = 2; string email = 3; Status status = 4;
        double amount = 5; string currency = 6; int32 quantity = 7; bool gift = 8;
        optional string coupon = 9; google.protobuf.Timestamp placed_at = 10;
    }
"""
JSON = {
    "order_id": {"type": "integer"},
    "customer_id": {"type": "integer"},
    "email": {"type": "string", "maxLength": 200},
    "status": {"enum": STATUSES},
    "amount": {"type": "number", "minimum": 0},
    "currency": {"type": "string", "pattern": "^[A-Z]{3}$"},
    "quantity": {"type": "integer", "minimum": 1},
    "gift": {"type": "boolean"},
    "coupon": {"type": ["string", "null"]},
    "placed_at": {"type": "string"},
}
AVRO_SCHEMA = {
    "type": "record",
    "name": "Order",
    "fields": [{"name": name, "type": type} for name, type in AVRO.items()],
}
JSON_SCHEMA = {"properties": JSON, "required": list(JSON), "additionalProperties": False}

# Each subject is named after its format.
SCHEMAS = {
    "Avro": (json.dumps(AVRO_SCHEMA), "AVRO"),
    "Protobuf": (PROTOBUF, "PROTOBUF"),
    "JSON Schema": (json.dumps(JSON_SCHEMA), "JSON"),
}

EVENTS = f"""
    CREATE TABLE events AS
    SELECT to_jsonb(event) AS value FROM (
        SELECT 7000000000 + n AS order_id, n * 7919 % 1000003 AS customer_id,
            'customer' || n || '@example.com' AS email, (ARRAY{STATUSES})[1 + n % 3] AS status,
            (n * 37 % 100000 / 100.0)::numeric(12, 2) AS amount, 'EUR' AS currency,
            1 + n % 5 AS quantity, n % 10 = 0 AS gift,
            CASE WHEN n % 2 = 0 THEN 'SPRING' || n % 100 END AS coupon,
            timestamptz '2025-01-01' + n * interval '1.237 s' AS placed_at
        FROM generate_series(1::bigint, {ROWS}) n) event
"""

# With one word to a name and no decimal or enum, the way through jsonb works in each format.
ORDERS = """
    CREATE TABLE orders AS
    SELECT order_id AS id, customer_id AS customer, email, status, amount, currency, quantity, gift,
        coupon, placed_at AS placed
    FROM events, jsonb_to_record(value) AS (order_id bigint, customer_id bigint, email text,
        status text, amount float8, currency text, quantity int, gift boolean, coupon text,
        placed_at timestamptz)
"""
OUTBOX = "(id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, aggregatetype text, payload jsonb)"


def prepare(db):
    db.execute(f"SET max_parallel_workers_per_gather = 0; SET jit = off; {EVENTS}; {ORDERS}")
    db.execute(f"CREATE TABLE unguarded {OUTBOX}; CREATE TABLE guarded {OUTBOX}")
    db.execute(
        "CREATE TRIGGER guard BEFORE INSERT ON guarded FOR EACH ROW "
        "EXECUTE FUNCTION schemareg.validate_payload('payload', '{aggregatetype}')"
    )
    for name, (schema, schema_type) in SCHEMAS.items():
        db.execute("SELECT schemareg.register(%s, %s, %s)", [name, schema, schema_type])
        db.execute(
            f'CREATE TABLE "{name}" AS SELECT value, value::text AS text, '
            f"schemareg.serialize('{name}', 1, value) AS message FROM events"
        )
    db.execute("VACUUM ANALYZE")


def per_row(db, name, expression):
    """Nanoseconds a row, the scan included."""

    def work():
        assert db.value(f'SELECT count({expression}) FROM "{name}"') == ROWS

    return lambda: seconds_of(work) * 1e9 / ROWS


def fastavro_per_row(db):
    schema = fastavro.parse_schema(AVRO_SCHEMA)
    payloads = [message[5:] for message in db.column('SELECT message FROM "Avro"')]

    def work():
        for payload in payloads:
            fastavro.schemaless_reader(io.BytesIO(payload), schema)

    return lambda: seconds_of(work) * 1e9 / ROWS


def conversions(db, name, options):
    def row(function, call, baseline, measure, target):
        label = (f"{name} `{function}`", baseline)
        ours = per_row(db, name, f"schemareg.{function}({call})")
        compare(label, ours, measure, options.rounds, " ns", target)

    parsing = per_row(db, name, "text::jsonb")
    row("deserialize", "message", "`text::jsonb`", parsing, "≤ 1")
    if name == "Avro":
        row("deserialize", "message", "fastavro's reader", fastavro_per_row(db), "≤ 1")
    row(
        "serialize",
        f"'{name}', 1, value",
        "`jsonb::text`",
        per_row(db, name, "value::text"),
        "≤ 1.2",
    )
    row("is_valid", f"'{name}', value", "`text::jsonb`", parsing, "≤ 1")
    row(
        "is_valid_message",
        f"'{name}', message",
        "`text::jsonb`",
        parsing,
        "≤ 1.3" if name == "JSON Schema" else "≤ 1",
    )


def rows(db, name, options):
    """Both sides use the schema that the table gives, in a subject of its own."""
    subject, table = f"rows of {name}", f'"rows of {name}"'
    schema_type = SCHEMAS[name][1]
    db.execute("SELECT schemareg.bind_table('orders', %s, 'row', %s)", [subject, schema_type])
    db.execute(
        f"CREATE TABLE {table} AS SELECT o, schemareg.serialize_row('{subject}', o) AS message "
        f"FROM orders o"
    )
    by_hand = {
        "serialize_row": (f"'{subject}', o", f"schemareg.serialize('{subject}', -1, to_jsonb(o))"),
        "deserialize_row": (
            "NULL::orders, message",
            "jsonb_populate_record(NULL::orders, schemareg.deserialize(message))",
        ),
    }
    for function, (arguments, baseline) in by_hand.items():
        ours = per_row(db, subject, f"schemareg.{function}({arguments})")
        label = (f"{name} `{function}`", "By way of jsonb")
        compare(label, ours, per_row(db, subject, baseline), options.rounds, " ns", "≤ 1")


def trigger(cluster, db, name, options):
    # pgbench takes the colons of a time for variables, even inside a literal.
    event = db.value("SELECT value::text FROM events OFFSET 1 LIMIT 1")
    event = re.sub(r":(?=\d)", r"\\u003a", event)

    def insert(table):
        script = f"INSERT INTO {table} (aggregatetype, payload) VALUES ('{name}', '{event}')"
        return lambda: 1e6 / pgbench(cluster, script, "-T", options.seconds)

    label = (f"{name} trigger, one committed INSERT", "No trigger")
    compare(label, insert("guarded"), insert("unguarded"), options.rounds, " µs", "≤ 1.25")


def memory(db, name):
    """The backend's peak memory, which only grows, once warm and after many more rows."""
    connection = db.connect()
    status = Path(f"/proc/{connection.info.backend_pid}/status")
    value = f"schemareg.deserialize(schemareg.serialize('{name}', 1, value))"
    peaks = []
    connection.execute("SET max_parallel_workers_per_gather = 0; SET jit = off")
    for rows in (ROWS, MANY_ROWS):
        query = (
            f"SELECT count(*) FILTER (WHERE schemareg.is_valid('{name}', {value})) "
            f"FROM (SELECT value, generate_series(1, {rows // ROWS}) FROM events) repeated"
        )
        assert connection.execute(query).fetchone() == (rows,)
        peaks.append(int(re.search(r"VmPeak:\s*(\d+)", status.read_text())[1]))
    print_row(name, f"{peaks[1] - peaks[0]:,} kB")


def run(options):
    with registry() as cluster:
        db = cluster.database()
        prepare(db)
        print_heading(*COMPARISON)
        for name in SCHEMAS:
            conversions(db, name, options)
            rows(db, name, options)
            trigger(cluster, db, name, options)
        print_heading("Format", f"Growth of peak memory over {MANY_ROWS:,} round trips")
        for name in SCHEMAS:
            memory(db, name)
