"""Column types, each with a value and with defaults, that the tests build tables from."""

# Debezium knows the types of PostGIS and pgvector by name alone, so these stand in for them.
STAND_INS = {
    "geometry": "0101000000000000000000F03F000000000000F03F",
    "geography": "0101000020E6100000000000000000F03F000000000000F03F",
    "vector": "[1,2]",
    "halfvec": "[1,2]",
    "sparsevec": "{1:2}/3",
}

SETUP = """
    CREATE EXTENSION citext; CREATE EXTENSION hstore; CREATE EXTENSION ltree; CREATE EXTENSION isn;
    CREATE SCHEMA other;
    CREATE TYPE mood AS ENUM ('sad', 'it''s ok', 'a,b', 'x::y');
    ALTER TYPE mood ADD VALUE 'low' BEFORE 'sad';
    CREATE TYPE other."Size" AS ENUM ('S', 'M');
    CREATE TYPE pair AS (a int, b text);
    CREATE TYPE floatrange AS RANGE (subtype = float8);
    CREATE DOMAIN positive AS int CHECK (VALUE > 0) DEFAULT 1;
    CREATE DOMAIN required AS text NOT NULL DEFAULT 'x';
    CREATE DOMAIN still_required AS required;
    CREATE DOMAIN price AS numeric(12, 3);
    CREATE DOMAIN other.net_price AS price;
    CREATE DOMAIN any_number AS numeric;
    CREATE DOMAIN coarse AS timestamp(2);
    CREATE DOMAIN flags AS varbit(9);
    CREATE DOMAIN any_flags AS varbit;
    CREATE DOMAIN prices AS numeric(6, 1)[];
    CREATE DOMAIN document AS jsonb;
    CREATE DOMAIN labels AS hstore;
    CREATE SEQUENCE counter;
    CREATE FUNCTION other.one() RETURNS int LANGUAGE sql RETURN 1;
    CREATE FUNCTION "Two"() RETURNS int LANGUAGE sql RETURN 2;
""" + "".join(
    f"""
    CREATE TYPE {name};
    CREATE FUNCTION {name}_in(cstring) RETURNS {name}
        IMMUTABLE STRICT LANGUAGE internal AS 'textin';
    CREATE FUNCTION {name}_out({name}) RETURNS cstring
        IMMUTABLE STRICT LANGUAGE internal AS 'textout';
    CREATE TYPE {name} (INPUT = {name}_in, OUTPUT = {name}_out, LIKE = text);
    """
    for name in STAND_INS
)

INTEGERS = [
    *("0", "7", "-7", "'12'", "+3", "1 + 2", "1.6", "NULL", "2::bigint", "'5'::text::int"),
    *("nextval('counter')", "other.one()", '"Two"()', "abs(-1) + 1", "1 + abs(-1)"),
    *("CASE WHEN true THEN 1 END", "coalesce(1, 2)", "-1 * 2", "extract(year FROM now())"),
]
FLOATS = [
    *("0", "1.1", "-2.5", "1e10", "1234567", "12345678", "0.001", "0.00012", "'1e-30'", "'-0'"),
    *("random()", "1.5::float8", "1 / 3.0", "pi()"),
]
NUMERICS = ["0", "1", "-1", "1.5", "128", "-129.5", "'2.5'", "'NaN'", "NULL", "1 + 2", "1e2"]
TEXTS = [
    *("''", "'a'", "'it''s'", r"E'a\nb'", r"E'a\\b\t\"'", "'größe 😀'", "NULL", "1", "' x '"),
    *("'a' || 'b'", "md5('x')", "current_user", "now()", "current_date", "'f(x)'", "'NULL::'"),
    *(r"E'a\nb' || 'c'", r"lower(E'a\nb')", r"U&'a\2028b'", "gen_random_uuid()::text", "'</'"),
    *("''''", "'''' || 'a'", "'' || 'a'", "'a''''b'"),
]
MOMENTS = [
    *("'2024-02-29 13:45:10.123456'", "'1969-12-31 23:59:59.5'", "'2000-01-01'", "'epoch'"),
    *("'0044-03-15 BC'", "'0001-01-01 BC'", "'12000-01-01'", "'1500-01-01'", "'9999-12-31'"),
    *("'infinity'", "'-infinity'", "NULL", "now()", "current_timestamp", "current_timestamp(3)"),
    *("current_date", "localtimestamp", "now() + '1 day'", "now() AT TIME ZONE 'utc'"),
    *("current_timestamp + '1 day'", "current_timestamp + '1 hour'", "current_date + 1"),
    *("current_timestamp AT TIME ZONE 'utc'", "'2020-05-05'::date", "'now'::text::date"),
    *("'2020-05-05 01:00+05:30'::timestamptz", "'2020-05-05 23:00:00-02'::text::timestamptz"),
]
TIMES = [
    *("'13:45:10.123456'", "'00:00'", "'24:00'", "'01:02:03.5'", "localtime", "current_time"),
    *("now()", "NULL", "'10:30'::text::time", "'1:30'::text::time", "localtime + '1 hour'"),
]
INTERVALS = [
    *("'0'", "'1 day'", "'1 year 2 mons 3 days 04:05:06.789'", "'-1 mon +2 days -00:00:01.5'"),
    *("'100 hours'", "'0.000001 s'", "'-0.25 s'", "'170000000 years'", "make_interval(1)"),
    *("NULL", "2 * '1 day'::interval", "'3 hours 5 min'::text::interval", "'1.1 s'"),
]
BITS = ["B'1'", "B'0'", "NULL", "1::bit(1)", "set_bit(B'0', 0, 1)"]
UUID = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"

# A type, a value of it, and defaults beside that value.
SCALARS = [
    ("boolean", "t", ["true", "false", "NULL", "1 = 1", "random() > 0.5", "'true'::text::bool"]),
    ("smallint", "1", [*INTEGERS, "-32768", "32768"]),
    ("integer", "1", [*INTEGERS, "2147483647", "2147483648"]),
    ("bigint", "1", [*INTEGERS, "9223372036854775807", "-9223372036854775808"]),
    ("oid", "1", []),
    ("real", "1.5", FLOATS),
    ("double precision", "1.5", [*FLOATS, "'1.7976931348623157e308'", "0.1234567890123456789"]),
    *((name, "NaN", ["'Infinity'", "'-Infinity'"]) for name in ("float4", "float8")),
    ("numeric", "1.5", [*NUMERICS, "random()", "1.500", "12345678901234567890.123"]),
    (
        "numeric(10,2)",
        "1.5",
        [*NUMERICS, "random()", "nextval('counter')", "-0.01", "1.255", "1.250"],
    ),
    ("numeric(38,10)", "1.5", ["1234567890123456789012345678.0123456789"]),
    ("numeric(5)", "1", ["0", "255", "-128", "0.5", "random()"]),
    ("numeric(5,-2)", "0", []),
    ("numeric(2,5)", "0.0001", ["0"]),
    ("money", "1.50", []),
    ("text", "a", TEXTS),
    ("varchar", "a", TEXTS[:4]),
    ("varchar(40)", "a", TEXTS),
    ("char(40)", "a", TEXTS),
    ('"char"', "a", []),
    ("name", "a", []),
    ("citext", "a", []),
    ("inet", "10.0.0.1", []),
    ("cidr", "10.0.0.0/8", []),
    ("macaddr", "08:00:2b:01:02:03", []),
    ("macaddr8", "08:00:2b:01:02:03:04:05", []),
    *((name, "[1,2)", []) for name in ("int4range", "int8range", "numrange", "floatrange")),
    *((name, "[2020-01-01,)", []) for name in ("daterange", "tsrange", "tstzrange")),
    ("int4multirange", "{[1,2)}", []),
    ("uuid", UUID, ["gen_random_uuid()", "NULL", f"'{UUID.upper()}'::text::uuid"]),
    ("json", "{}", ["'{\"a\":  1}'", "json_build_object()", "'\"it''s\"'", "NULL"]),
    ("jsonb", "[]", ['\'{"b":1,"a":[]}\'', "jsonb_build_array()", "'null'"]),
    ("jsonpath", "$.a", []),
    ("xml", "<a/>", ["xmlcomment('x')"]),
    ("ltree", "a.b", []),
    ("isbn", "978-0-393-04002-9", []),
    ("tsvector", "a", []),
    ("tsquery", "a", []),
    ("hstore", "a=>b", []),
    ("bytea", r"\x01", []),
    ("bit(1)", "1", BITS),
    ("varbit(1)", "1", BITS),
    ("bit(10)", "1000000001", ["B'0000000000'", "B'0011111111'", "5::bit(10)", "NULL"]),
    ("varbit(10)", "101", BITS),
    ("varbit", "101", [*BITS, "B''", "X'80FF01'"]),
    ("date", "2024-02-29", MOMENTS),
    *((f"time{p}", "13:45:10", TIMES) for p in ("", "(0)", "(3)", "(4)")),
    *((f"timestamp{p}", "2024-02-29 13:45", MOMENTS) for p in ("", "(3)", "(4)")),
    *((f"timestamptz{p}", "2024-02-29 13:45Z", MOMENTS) for p in ("", "(0)", "(2)")),
    ("timetz", "13:45+02", ["current_time"]),
    ("interval", "1 day", INTERVALS),
    ("interval day to second(2)", "1 day", INTERVALS[:3]),
    ("point", "(1,2)", []),
    ("box", "(1,2),(3,4)", []),
    ("circle", "<(1,2),3>", []),
    ("line", "{1,2,3}", []),
    ("lseg", "[(1,2),(3,4)]", []),
    ("path", "[(1,2),(3,4)]", []),
    ("polygon", "((1,2),(3,4),(5,0))", []),
    ("pg_lsn", "0/1", []),
    ("regclass", "pg_class", []),
    ("refcursor", "a", []),
    ("xid8", "1", []),
    ("int2vector", "1 2", []),
    (
        "mood",
        "sad",
        ["'it''s ok'", "'x::y'", "NULL", "'sad'::text::mood", "enum_last('sad'::mood)"],
    ),
    ('other."Size"', "M", []),
    ("pair", "(1,a)", []),
    ("positive", "1", []),
    ("required", "a", []),
    ("still_required", "a", []),
    *((name, "1.5", []) for name in ("price", "other.net_price", "any_number")),
    ("coarse", "2024-02-29", []),
    ("flags", "101", []),
    ("any_flags", "101", []),
    ("prices", "{1.5}", []),
    ("document", "{}", []),
    ("labels", "a=>b", []),
    *((name, value, []) for name, value in STAND_INS.items()),
]


def literal(text):
    return "'" + text.replace("'", "''") + "'"


# A type, an expression for a value of it, and its defaults.
TYPES = [
    *((name, literal(value), [literal(value), *more]) for name, value, more in SCALARS),
    *((f"{name}[]", "'{}'", ["'{}'"]) for name, _, _ in SCALARS),
]

# Debezium cannot convert a value of these, and fails unless it may send null instead.
ONLY_NULLABLE = {"bit(1)[]", "bit(10)[]"}


def create_table(db, table, columns):
    """Create it from (name, definition, value), and give the rest of an INSERT of those values."""
    definitions = ", ".join(f"{name} {definition}" for name, definition, _ in columns)
    db.execute(f"CREATE TABLE {table} ({definitions})")
    return f"VALUES ({', '.join(value for _, _, value in columns)})"
