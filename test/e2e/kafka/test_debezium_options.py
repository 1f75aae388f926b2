"""Names, keys, filters and flattening, against what Debezium emits."""

import pytest
from debezium import UNWRAP, ConnectorFailed, failed, row_fields

pytestmark = pytest.mark.kafka

AVRO_CONVERTER = "io.confluent.connect.avro.AvroConverter"

NAMED_TABLES = {
    "plain_name": "id int PRIMARY KEY DEFAULT 1, _under_score text",
    '"MixedCase"': '"Id" int PRIMARY KEY DEFAULT 1, "select" text',
    '"with space"': "id int",
    '"with-hyphen"': "id int",
    '"with.dot"': "id int",
    '"größe😀"': "id int",
    '"2fast"': "id int",
    '"my schema".t': "id int",
    '"9".t': "id int",
    "space": "\"first name\" text PRIMARY KEY DEFAULT ''",
    "digit": '"1st" text',
    "dot": '"a.b" text',
    "dollar": "a$b text",
    "letters": '"größe" text, "Ωμέγα" text, "名前" text',
    "symbols": '"😀" text, "a\tb" text, "€" text',
}


def create_tables(db, tables):
    for table, columns in tables.items():
        db.execute(f"CREATE TABLE {table} ({columns})")
    return dict.fromkeys(tables)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"schema.name.adjustment.mode": "avro", "field.name.adjustment.mode": "avro"},
        {"schema.name.adjustment.mode": "avro", "topic.prefix": "1st-shop.eu"},
        {"schema.name.adjustment.mode": "avro_unicode", "topic.prefix": "1st_shop-eu"},
        {"field.name.adjustment.mode": "avro_unicode", "topic.delimiter": "_"},
        {"topic.prefix": "my-shop"},
        {
            "topic.prefix": "p" * 235,
            "schema.name.adjustment.mode": "avro",
            "value.converter": AVRO_CONVERTER,
        },
    ],
    ids=lambda options: "-".join(options.values())[-40:],
)
def test_names(db, connect, options):
    db.execute('CREATE SCHEMA "my schema"; CREATE SCHEMA "9"')
    tables = create_tables(db, NAMED_TABLES)
    with connect(options) as connector:
        connector.check(tables)


KEYS = {
    "none": "",
    "in_key_order": "ALTER TABLE {0} ADD PRIMARY KEY (c, a) INCLUDE (b), ADD UNIQUE (b)",
    "deferred": "ALTER TABLE {0} ADD PRIMARY KEY (a) DEFERRABLE",
    "not_unique": "CREATE INDEX ON {0} (a)",
    "by_name": 'CREATE UNIQUE INDEX n1 ON {0} (a); CREATE UNIQUE INDEX "N2" ON {0} (c, b DESC)',
    "clustered": """
        CREATE UNIQUE INDEX c1 ON {0} (a); CREATE UNIQUE INDEX c2 ON {0} (b); CLUSTER {0} USING c2
    """,
    "included": "CREATE UNIQUE INDEX ON {0} (a) INCLUDE (b)",
    "partial": "CREATE UNIQUE INDEX ON {0} (b) WHERE a > 0",
    "only_a_call": "CREATE UNIQUE INDEX ON {0} (a, lower(b))",
    "after_expressions": """
        CREATE UNIQUE INDEX e1 ON {0} (a, lower(b)); CREATE UNIQUE INDEX e2 ON {0} ((a + 1), b);
        CREATE UNIQUE INDEX e3 ON {0} (c); CREATE UNIQUE INDEX e4 ON {0} (upper(b))
    """,
    "a_cast": "CREATE UNIQUE INDEX ON {0} (b, (a::text))",
    "quoted": 'CREATE UNIQUE INDEX ON {0} ("Order")',
    "left_out_type": "ALTER TABLE {0} ADD PRIMARY KEY (unknown)",
    "generated": "ALTER TABLE {0} ADD PRIMARY KEY (twice, b)",
    "replica_identity": """
        ALTER TABLE {0} ADD PRIMARY KEY (c); CREATE UNIQUE INDEX r ON {0} (a);
        ALTER TABLE {0} REPLICA IDENTITY USING INDEX r
    """,
}
KEY_COLUMNS = """
    a int NOT NULL DEFAULT 1, b text DEFAULT 'b', c numeric DEFAULT 1, "Order" int,
    unknown pg_lsn DEFAULT '0/1', twice int GENERATED ALWAYS AS (2 * a) STORED
"""


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"message.key.columns": r"public.none:c, B;public\.(by|in)_.*:order;public.partial:z"},
        {"column.exclude.list": r"public\..*\.A, public.no.*\.[bc]{1\,2},b"},
        {"column.include.list": r".*\.(b|order),public.none.a", "key.converter": AVRO_CONVERTER},
        {"key.converter.connect.meta.data": "false"},
    ],
    ids=lambda options: next(iter(options), ""),
)
def test_keys_and_column_filters(db, connect, options):
    tables = create_tables(db, dict.fromkeys(KEYS, KEY_COLUMNS))
    with connect(options) as connector:
        for table, ddl in KEYS.items():
            db.execute(ddl.format(table))
        connector.check(tables)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {
            "delete.tombstone.handling.mode": "rewrite",
            "add.fields": "op, table,source.lsn,ts_ms,source.ts_ms,snapshot,db:base,missing,id",
        },
        {
            "delete.tombstone.handling.mode": "rewrite-with-tombstone",
            "add.fields": "transaction.total_order,source.op,txId,origin",
            "add.fields.prefix": "meta_",
        },
        {"delete.tombstone.handling.mode": "drop", "add.fields": "op", "add.fields.prefix": ""},
    ],
    ids=lambda options: options.get("delete.tombstone.handling.mode", ""),
)
def test_flattening(db, connect, options):
    tables = create_tables(db, {"orders": "id serial PRIMARY KEY, a numeric, b numeric DEFAULT 1"})
    settings = {f"transforms.unwrap.{name}": value for name, value in options.items()}
    with connect({**UNWRAP, **settings}) as connector:
        connector.check(tables)
        assert not failed(connector.predict("orders", "value"))


def test_a_publication_decides_the_columns_and_whose_topic_a_partition_uses(db, connect):
    db.execute("""
        CREATE TABLE listed (id serial PRIMARY KEY, secret text, note text);
        CREATE TABLE root (id serial PRIMARY KEY) PARTITION BY RANGE (id);
        CREATE TABLE leaf PARTITION OF root DEFAULT;
        CREATE PUBLICATION some_columns FOR TABLE listed (note, id), root
    """)
    with connect({"publication.name": "some_columns"}) as connector:
        connector.check({"listed": None, "leaf": None})
        assert list(row_fields(connector.predict("listed", "value"))) == ["id", "note"]
        db.execute("ALTER PUBLICATION some_columns SET (publish_via_partition_root)")
        connector.check({"root": None})


@pytest.mark.parametrize(
    "columns, options, cause",
    [
        ('id int, "ID" int', {}, "differ only by case"),
        ('"a b" int, a_b int', {"field.name.adjustment.mode": "avro"}, "duplication"),
        ("__op int", {**UNWRAP, "transforms.unwrap.add.fields": "op"}, "duplication"),
    ],
)
def test_a_table_that_ends_the_task_is_refused(db, connect, columns, options, cause):
    with connect(options) as connector:
        tables = create_tables(db, {"t": columns})
        assert failed(connector.predict("t", "value"))
        with pytest.raises(ConnectorFailed, match=cause):
            connector.check(tables)


def test_a_difference_is_noticed(db, connect):
    tables = create_tables(db, {"t": "n numeric(4,1)"})
    with connect({}) as connector:
        connector.settings["decimal.handling.mode"] = "double"
        with pytest.raises(pytest.fail.Exception, match='Debezium has .*"decimal"'):
            connector.check(tables)
