"""Ten times the input takes about ten times the work and memory, in every function, view and route.

Work is counted by the library (bytes allocated, steps and buffers visited), and never timed.
"""

import io
import json
import re
from collections import namedtuple

import fastavro
import psycopg
import pytest
from psycopg.types.json import Jsonb

from calls import CALLS, FILES, Function, Route, run_setups
from stretched import Avro, Json, Protobuf, Shape

# Each dimension at 1x.  A case takes them to 10x together, and leaves the others small.
SIZES = Shape(
    fields=100,
    depth=10,
    name=2000,
    doc=20000,
    aliases=200,
    symbols=200,
    branches=30,
    uses=40,
    references=20,
    versions=20,
    consumers=15,
)._asdict()
CASES = {name: [name] for name in SIZES if name != "aliases"} | {
    "aliases_at_each_use": ["aliases", "uses"],
    "symbols_at_each_use": ["symbols", "uses"],
    "branches_and_consumers": ["branches", "consumers"],
    "fields_and_consumers": ["fields", "consumers"],
}

# Linear growth gives 10 and quadratic 100.  Memory comes in blocks that double, from a small one.
WORK_RATIO = 16
MEMORY_RATIO = 24
SMALL_MEMORY = 512 * 1024
# Rows on one page cost one visit, and the same among the dead rows of rollbacks a visit each.
SMALL_WORK = 20_000

# A function that takes one of these is called on the stretched subject, with arguments by name.
STRETCHED = {"subject", "schema", "message", "value", "id", "records", "dump", "file", "relation"}
STRETCHED |= {"files"}
PLAIN = {name: value for file in FILES for name, value in file.get("arguments", {}).items()}

ROW = "(SELECT big FROM public.big)"
UNDO = """SELECT (SELECT count(*) FROM restore_subject(subject))
          FROM (SELECT 'big' AS subject FROM delete_subject('big') OFFSET 0) gone"""

# The calls that rightly end in a refusal, whose cost counts all the same.
REFUSED = (
    r"register/.*broken|POST /subjects/s$|DELETE .*/waivers/"
    r"|(drop_waiver|erase_schema|lookup|acknowledge|undeprecate_subject|restore_\w+)/"
    r"|(rewrap|delete|undelete)_dek/"
)

Cost = namedtuple("Cost", "outcome work memory")
Signature = namedtuple("Signature", "name types required")


@pytest.fixture(scope="module")
def db(new_module_cluster):
    database = new_module_cluster().start().create_database()
    run_setups(database)
    database.execute(
        # A cache that held the small history and not the large would pass for growth.
        "SET client_min_messages = error; SET schemareg.schema_cache_size = 0; "
        "CREATE FUNCTION public.counters(OUT work bigint, OUT memory bigint) "
        "LANGUAGE c AS 'pg_schemareg', 'schemareg_work_counters'"
    )
    return database


def signatures(db):
    rows = db.rows(
        "SELECT proname, coalesce(proargnames[:pronargs], '{}'), proargtypes::regtype[]::text[], "
        "pronargs - pronargdefaults FROM pg_proc "
        "WHERE pronamespace = 'schemareg'::regnamespace AND proname = ANY (%s) ORDER BY oid",
        [[call.name for call in CALLS if isinstance(call, Function)]],
    )
    return [
        Signature(name, dict(zip(names, types, strict=True)), names[:required])
        for name, names, types, required in rows
        if STRETCHED & set(names)
    ]


def avro_file(value):
    """A container file with a row as wide as the value."""
    fields = [{"name": name, "type": "int"} for name in value]
    file = io.BytesIO()
    schema = {"type": "record", "name": "Row", "fields": fields}
    fastavro.writer(file, schema, [dict.fromkeys(value, 1)])
    return file.getvalue()


def records_of(maker, subject, first_id):
    refs = maker.references()
    libraries = [
        {"subject": ref["subject"], "version": 1, "id": id, "schema": maker.library(ref["name"])}
        for id, ref in enumerate(refs, 50000)
    ]
    history = [
        {"subject": subject, "version": n, "id": id, "schema": maker.text(n), "references": refs}
        for id, n in enumerate(range(1, maker.shape.versions + 1), first_id)
    ]
    return [record | {"schemaType": maker.type} for record in history + libraries]


def files_of(maker):
    """The next version, whose imports the registry has under the names of its references."""
    ending = {"AVRO": "avsc", "PROTOBUF": "proto", "JSON": "schema.json"}[maker.type]
    text = maker.text(maker.shape.versions + 1)
    return [{"path": f"big.{ending}", "text": text, "subjects": ["big"]}]


def fill(db, maker):
    """Stores the stretched subject, and gives the arguments that name it or are made from it."""
    value = maker.value()
    records = [Jsonb(record) for record in records_of(maker, "big", 10000)]
    db.execute("SELECT import_registry(%s)", [records])
    db.execute("SELECT set_policy('big', 'unit_changed'), set_compatibility('big', 'BACKWARD')")
    db.execute("SELECT set_mode('big', 'READWRITE'), declare_consumer('big', 'old')")
    # These name a field, or the answer itself would have a row for each consumer and each harm.
    db.execute(
        "SELECT declare_consumer('big', 'c' || n, 1, '{nest}') FROM generate_series(1, %s) n",
        [maker.shape.consumers],
    )

    message = db.value("SELECT serialize('big', 1, %s)", [Jsonb(value)])
    db.execute("SELECT sync_table('big', 'public.big')")
    db.execute("INSERT INTO big SELECT * FROM deserialize_row(NULL::big, %s)", [message])
    db.execute("SELECT bind_table('big', 'of big', 'row', %s)", [maker.type])

    others = records_of(maker, "other", 20000)
    keys = [{"keytype": "SCHEMA", "subject": r["subject"], "version": r["version"]} for r in others]
    return PLAIN | {
        "subject": "big",
        "schema_type": maker.type,
        "refs": Jsonb(maker.references()),
        "version": maker.shape.versions,
        "from_version": 1,
        "to_version": maker.shape.versions,
        "id": 10000,
        "value": Jsonb(value),
        "message": message,
        "records": [Jsonb(record) for record in others],
        "dump": "\n".join(
            f"{json.dumps(key)}\t{json.dumps(record)}"
            for key, record in zip(keys, others, strict=True)
        ),
        "file": avro_file(value),
        "files": Jsonb(files_of(maker)),
        "relation": "public.big",
        "table_name": "public.big",
    }


def statements(db, maker, arguments, everything):
    """A label, a query and its parameters for each call."""
    revision = maker.shape.versions + 1
    proposals = {"": maker.text(revision), " (broken)": maker.text(revision, broken=True)}
    stretched = signatures(db)
    for name, types, required in stretched:
        missing = {key for key in required if types[key] != "anyelement"} - {*arguments, "schema"}
        assert not missing, f'give {missing} of {name} a value under "arguments" in test/e2e/calls'
        given = [key for key in types if key in [*required, "schema_type", "refs", "relation"]]
        listed = ", ".join(
            f'"{key}" => ' + (ROW if types[key] == "anyelement" else f"%({key})s::{types[key]}")
            for key in given
        )
        for label, text in list(proposals.items())[: 2 if "schema" in types else 1]:
            query = f"SELECT count(*) FROM (SELECT {name}({listed}) OFFSET 0) call"
            yield f"{name}/{len(types)}{label}", query, arguments | {"schema": text}
    yield "find", "SELECT count(*) FROM search('nest')", None
    if not everything:
        return

    names = {signature.name for signature in stretched}
    body = {"schema": proposals[""], "schemaType": maker.type, "references": maker.references()}
    for call in CALLS:
        if isinstance(call, Route):
            target = re.sub(r"/(subjects|config|mode)/s\b", r"/\1/big", call.target)
            target = target.format(
                guid=db.value("SELECT guid FROM schemas WHERE id = 10000"),
                fingerprint=db.value("SELECT fingerprint FROM waivers"),
            )
            sent = json.dumps(body) if "/big" in target and '"schema"' in call.body else call.body
            query = "SELECT status FROM rest(%s, %s, %s)"
            yield f"{call.method} {call.target}", query, [call.method, target, sent.encode()]
        elif call.name not in names:
            yield call.name, f"SELECT count(*) FROM {call.name}({call.arguments})", None
    views = "SELECT schemaname || '.' || viewname FROM pg_views WHERE schemaname ~ '^schemareg'"
    for view in db.column(views):
        yield view, f"SELECT count(v) FROM {view} v", None
    # Last, since its dead rows would count against the others.
    yield "undo", UNDO, None


def cost_of(db, query, parameters):
    before = db.value("SELECT work FROM counters()")
    db.execute("SAVEPOINT call")
    try:
        answer = db.value(query, parameters)
        outcome = f"HTTP {answer}" if "FROM rest(" in query else "answered"
    except psycopg.Error as error:
        outcome = error.sqlstate
    db.execute("ROLLBACK TO call; RELEASE call")
    ((work, memory),) = db.rows("SELECT * FROM counters()")
    return Cost(outcome, work - before, memory)


def costs(db, kind, dimensions, scale):
    maker = kind(Shape(**{name: SIZES[name] * scale for name in dimensions}))
    everything = dimensions in (["versions"], ["fields", "consumers"])
    db.execute("BEGIN")
    try:
        calls = statements(db, maker, fill(db, maker), everything)
        return {label: cost_of(db, query, parameters) for label, query, parameters in calls}
    finally:
        db.execute("ROLLBACK")


def is_in_proportion(small, large):
    return (
        small.outcome == large.outcome
        and not re.match("54|XX|HTTP 5", large.outcome)
        and large.work <= WORK_RATIO * max(small.work, SMALL_WORK)
        and large.memory <= MEMORY_RATIO * max(small.memory, SMALL_MEMORY)
    )


@pytest.mark.parametrize("kind", [Avro, Protobuf, Json], ids=lambda kind: kind.type)
@pytest.mark.parametrize("case", CASES)
def test_work_and_memory_grow_no_faster_than_the_input(db, case, kind):
    small, large = (costs(db, kind, CASES[case], scale) for scale in (1, 10))
    assert [
        f"{label}: {cost.outcome}"
        for label, cost in large.items()
        if not re.match("answered|HTTP 2", cost.outcome) and not re.match(REFUSED, label)
    ] == []
    assert large["register/10"].work > small["register/10"].work / 2 > 0
    too_much = [
        f"{label}: from {tuple(small[label])} to {tuple(large[label])}"
        for label in small
        if not is_in_proportion(small[label], large[label])
    ]
    assert not too_much, "\n".join(too_much)


def test_a_call_past_max_work_memory_is_refused_by_name_and_the_session_goes_on(db):
    text = Avro(Shape(fields=20_000, references=0)).text(1)
    with db.connect() as connection:
        connection.execute("SET schemareg.max_work_memory = '8MB'")
        with pytest.raises(psycopg.errors.ProgramLimitExceeded, match="max_work_memory.*8192 kB"):
            connection.execute("SELECT schemareg.register('wide', %s)", [text])
        connection.execute("RESET schemareg.max_work_memory")
        assert connection.execute("SELECT schemareg.is_compatible('wide', %s)", [text]).fetchone()[
            0
        ]


def test_only_a_superuser_changes_max_work_memory(db):
    with db.connect(db.create_role("schemareg_admin")) as admin:
        admin.execute("SELECT schemareg.get_default_mode()")
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            admin.execute("SET schemareg.max_work_memory = '1GB'")
