"""What was stored with an earlier release, and built on it, is there in this one."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import psycopg
import pytest
import yaml

import releases
from cluster import TOP, server_folder
from releases import COMMITS, MEMBERS, VERSION, columns, contents, fill

PROBLEMS = "SELECT relation, problem, detail FROM schemareg.verify_audit()"
UPDATE = "run ALTER EXTENSION pg_schemareg UPDATE"
READABLE = "schemareg.versions WHERE subject NOT LIKE 'leak%'"
ORDER = """'{"id": 1, "note": "n"}'"""

READS = [
    "SELECT schemareg.get_schema(id, context) FROM schemareg.archive WHERE subject <> 'leak'",
    "SELECT (public.latest(subject)).id FROM schemareg.subjects",
    "SELECT (schemareg.get_version('sales', 2)).schema",
    """SELECT subject, (schemareg.lookup(subject, schema, schema_type, refs, metadata, rule_set)).id
       FROM schemareg.subject_versions""",
    """SELECT subject,
              schemareg.register(subject, schema, schema_type, refs, NULL, metadata, rule_set)
       FROM schemareg.subject_versions""",
    f"SELECT schemareg.serialize('orders', 3, {ORDER})",
    f"SELECT schemareg.deserialize(schemareg.serialize('orders', 3, {ORDER}))",
    """SELECT path, version FROM public.objections('{"id": "one"}')""",
    "SELECT path, change FROM schemareg.diff('orders', 2, 3)",
    "SELECT schemareg.get_subject_config('money'), schemareg.get_mode('invoices')",
    "SELECT * FROM schemareg.export_registry()",
    "SELECT * FROM schemareg.audit_head()",
]


def http_reads(database):
    yield from [
        "/subjects?deleted=true",
        "/schemas",
        "/contexts",
        "/config/money",
        "/mode/invoices",
    ]
    for subject, version, id in database.rows(
        "SELECT subject, version, id FROM schemareg.subject_versions"
    ):
        yield f"/schemas/ids/{id}?subject={subject}"
        yield f"/schemas/ids/{id}/versions?subject={subject}"
        yield f"/subjects/{subject}/versions"
        yield f"/subjects/{subject}/versions/{version}"
        yield f"/subjects/{subject}/versions/latest"


def http_answers(cluster):
    with cluster.http() as http:
        answers = {target: http.ok("GET", target) for target in http_reads(cluster.database())}
        for target, version in list(answers.items()):
            if target.endswith("/latest"):
                body = {k: v for k, v in version.items() if k not in ("id", "version", "guid")}
                path = target.removesuffix("/latest")
                answers[f"POST {path}"] = http.ok("POST", path, body)["id"]
    return answers


def sql_answers(database):
    return {query: sorted(map(str, database.rows(query))) for query in READS}


def tamper(database, table, *statements):
    """Change a table behind the registry's back, and leave its triggers as they were."""
    modes = {"O": "", "A": "ALWAYS", "R": "REPLICA"}
    triggers = database.rows(
        "SELECT tgname, tgenabled FROM pg_trigger WHERE tgrelid = %s::regclass", [table]
    )
    database.execute(f"ALTER TABLE {table} DISABLE TRIGGER ALL")
    for statement in statements:
        database.execute(statement)
    for name, mode in triggers:
        database.execute(f"ALTER TABLE {table} ENABLE {modes[mode]} TRIGGER {name}")


def make_identities_stale(database):
    """As if the release had computed them otherwise.  Referrers end up first in the table."""
    keys = database.column(f"SELECT key FROM {READABLE} ORDER BY key DESC")
    update = "UPDATE schemareg.versions SET identity = key WHERE key = {}"
    tamper(database, "schemareg.versions", *map(update.format, keys))
    return len(keys)


@dataclass
class Before:
    """A filled registry as the old release showed it, and its stopped cluster."""

    release: str
    cluster: object
    relations: dict
    contents: dict
    answers: dict
    http_answers: dict
    interface: set
    privileges: dict
    calls: dict
    head: tuple


@pytest.fixture(scope="module", params=[release for release in COMMITS if release != VERSION])
def before(request, new_module_cluster):
    prefix = server_folder()
    request.addfinalizer(lambda: shutil.rmtree(prefix))
    cluster = new_module_cluster(bindir=releases.install(request.param, prefix)).serve()
    database = cluster.database()
    try:
        assert installed(database) == request.param
        fill(database, through=request.param)
        assert database.rows(PROBLEMS) == []
        relations = columns(database, "rvS")
        relations["schemareg.versions"].remove("identity")
        relations["schemareg.schema_ids"].remove("log_cnt")
        state = Before(
            request.param,
            cluster,
            relations,
            contents(database, relations),
            sql_answers(database),
            http_answers(cluster),
            releases.interface(database),
            releases.privileges(database),
            {call: releases.resolve(database, call) for call in releases.calls(database)},
            database.rows("SELECT * FROM schemareg.audit_head()")[0],
        )
        make_identities_stale(database)
        dump(database, cluster.folder / "old")
    finally:
        cluster.stop()
        cluster.bindir = Path(os.environ["SCHEMAREG_BINDIR"])
    return state


@pytest.fixture
def waiting(before, new_cluster):
    """A copy of the old cluster, serving with the new files, before ALTER EXTENSION."""
    before.cluster.start()
    try:
        cluster = new_cluster(copy_of=before.cluster)
    finally:
        before.cluster.stop()
    (cluster.data / "standby.signal").unlink()
    cluster.start().wait_for_http()
    assert installed(cluster.database()) == before.release
    return cluster


def installed(database):
    return database.value("SELECT extversion FROM pg_extension WHERE extname = 'pg_schemareg'")


def dump(database, stem):
    database.cluster.run("pg_dump", "-Fc", "-f", f"{stem}.dump", database.name)
    database.cluster.run("pg_dump", "--inserts", "-f", f"{stem}.sql", database.name)


STYLES = ["in order", "in reverse", "in parallel", "row by row"]


def restore(cluster, stem, style):
    copy = cluster.create_database(extension=False)
    if style == "row by row":
        cluster.run("psql", "-X", "-v", "ON_ERROR_STOP=1", "-f", f"{stem}.sql", copy.name)
        return copy
    options = ["-j4"] * (style == "in parallel")
    if style == "in reverse":
        entries = cluster.run("pg_restore", "--list", f"{stem}.dump").stdout.splitlines()
        tables = [entry for entry in entries if " TABLE DATA " in entry]
        entries = [tables.pop() if " TABLE DATA " in entry else entry for entry in entries]
        options = ["--use-list", cluster.write_file("order", "\n".join(entries))]
    cluster.run("pg_restore", "--exit-on-error", *options, "-d", copy.name, f"{stem}.dump")
    return copy


def check_all_is_there(database, before):
    assert installed(database) == VERSION
    assert database.rows(PROBLEMS) == []
    assert database.rows("SELECT * FROM schemareg.verify_audit(%s, %s)", before.head) == []
    assert contents(database, before.relations) == before.contents
    assert sql_answers(database) == before.answers
    assert before.interface - releases.interface(database) == set()
    privileges = releases.privileges(database)
    assert {name: privileges.get(name) for name in before.privileges} == before.privileges


def check_it_carries_on(database):
    """The user's rule, hook, policy and trigger all still act."""
    highest = database.value("SELECT last_value FROM schemareg.schema_ids")
    database.execute("""INSERT INTO proposals VALUES ('new', '"boolean"')""")
    assert database.value("SELECT (latest('new')).id") > highest
    assert database.value("SELECT action FROM events ORDER BY seq DESC LIMIT 1") == "register"
    secret = '{"type": "record", "name": "R", "fields": [{"name": "secret", "type": "string"}]}'
    with pytest.raises(psycopg.errors.CheckViolation, match="No secrets"):
        database.execute("SELECT schemareg.register('orders.new', %s)", [secret])
    with pytest.raises(psycopg.errors.CheckViolation, match="orders"):
        database.execute("INSERT INTO outbox VALUES ('[]')")
    database.execute("SELECT schemareg.delete_version('orders', 2)")
    assert database.rows(PROBLEMS) == []


def test_reads_go_on_until_the_update(before, waiting):
    database = waiting.database()
    assert http_answers(waiting) == before.http_answers
    assert sql_answers(database) == before.answers
    assert contents(database, before.relations) == before.contents
    database.execute(f"INSERT INTO outbox VALUES ({ORDER})")

    for statement in [
        """SELECT schemareg.register('new', '"boolean"')""",
        "SELECT schemareg.delete_subject('refunds')",
        "SELECT schemareg.declare_consumer('orders', 'audit')",
        "DELETE FROM schemareg.modes",
        PROBLEMS,
    ]:
        with pytest.raises(psycopg.errors.ObjectNotInPrerequisiteState, match=UPDATE):
            database.execute(statement)
    with waiting.http() as http:
        refusal = http.post("/subjects/new/versions", json={"schema": '"boolean"'})
    assert (refusal.status_code, refusal.json()["error_code"]) == (503, 50301)
    assert UPDATE in refusal.json()["message"]


def test_every_route_answers_or_asks_for_the_update(waiting):
    examples = {"subject": "orders", "context": ".moved", "guid": "0" * 32}
    paths = yaml.safe_load((TOP / "docs" / "openapi.yaml").read_text())["paths"]
    with waiting.http() as http:
        for path, item in paths.items():
            target = re.sub("{(.*?)}", lambda name: examples.get(name[1], "2"), path)
            for method in item.keys() - {"parameters"}:
                body = {"schema": '"boolean"'} if method in ("post", "put") else None
                answer = http.request(method, target, json=body)
                assert answer.status_code < 500 or UPDATE in answer.text, (method, target)


def test_an_update_keeps_everything(before, waiting):
    database = waiting.database()
    members = set(database.rows(MEMBERS))
    places = "SELECT ctid, xmin FROM schemareg.audit_log ORDER BY seq"
    log = database.rows(places)
    assert http_answers(waiting) == before.http_answers

    # One that is rolled back leaves the session as it was.
    database.execute("BEGIN; ALTER EXTENSION pg_schemareg UPDATE; ROLLBACK")
    with pytest.raises(psycopg.Error, match=UPDATE):
        database.execute("SELECT schemareg.skip_ids(1)")

    # Not the superuser who installed it.
    other = database.create_role()
    database.execute(f"ALTER ROLE {other} SUPERUSER")
    database.as_role(other).execute("ALTER EXTENSION pg_schemareg UPDATE")
    database.execute(f"DROP ROLE {other}")

    assert members <= set(database.rows(MEMBERS))
    assert database.rows(places) == log
    check_all_is_there(database, before)
    assert {call: releases.resolve(database, call) for call in before.calls} == before.calls
    assert http_answers(waiting) == before.http_answers
    check_it_carries_on(database)
    with waiting.http() as http:
        http.ok("POST", "/subjects/newer/versions", {"schema": '"boolean"'})


def test_an_old_dump_restores_into_this_release(before, waiting):
    for style in STYLES:
        copy = restore(waiting, before.cluster.folder / "old", style)
        check_all_is_there(copy, before)
        check_it_carries_on(copy)


INDEX_TABLES = {
    f"schemareg.{name}"
    for name in ("plain_fields", "tagged_fields", "unindexed_versions", "search_words")
}


def registry_tables(database):
    """All but the two that stay empty."""
    return {
        table: names
        for table, names in columns(database, "r").items()
        if table.startswith("schemareg") and names != ["unused"]
    }


def test_an_updated_registry_with_every_table_filled_dumps_and_restores(before, waiting):
    database = waiting.database()
    database.execute("ALTER EXTENSION pg_schemareg UPDATE")
    fill(database, after=before.release)
    unfilled = [
        f"{table}.{name}"
        for table, names in registry_tables(database).items()
        for name in names
        if database.value(f'SELECT count("{name}") FROM {table}') == 0
    ]
    assert unfilled == [], f"fill these in a file of test/releases/{VERSION}/"
    assert database.rows(PROBLEMS) == []

    # The index is made anew, and need only give the same answers.
    tables = {t: names for t, names in columns(database, "r").items() if t not in INDEX_TABLES}
    tables["schemareg.fields"] = columns(database, "v")["schemareg.fields"]
    dump(database, waiting.folder / "new")
    for style in STYLES:
        copy = restore(waiting, waiting.folder / "new", style)
        assert contents(copy, tables) == contents(database, tables), style
        assert releases.privileges(copy) == releases.privileges(database), style
        assert copy.rows(PROBLEMS) == [], style


def test_a_column_that_an_upgrade_adds_leaves_the_chain_whole(db):
    fill(db)
    for table in registry_tables(db):
        db.execute(f"ALTER TABLE {table} ADD COLUMN added integer NOT NULL DEFAULT 7")
    assert db.rows(PROBLEMS) == []
    check_it_carries_on(db)


# Another value of each type
ALTERED = {
    "text": "{} || 'x'",
    "integer": "{} + 100000",
    "bigint": "{} # (1::bigint << 40)",
    "boolean": "NOT {}",
    "uuid": "md5({}::text)::uuid",
    "bytea": "sha256({})",
    "jsonb": "jsonb_build_array({})",
    "timestamp with time zone": "{} + '1 second'",
    "ARRAY": "{0} || {0}",
}


def test_every_column_is_audited_or_checked_against_its_source(db):
    fill(db)
    unnoticed = []
    for table in registry_tables(db):
        for name, kind in db.rows(
            """SELECT quote_ident(column_name), data_type FROM information_schema.columns
               WHERE table_schema || '.' || table_name = %s""",
            [table],
        ):
            db.execute("BEGIN")
            tamper(db, table, f"UPDATE {table} SET {name} = {ALTERED[kind].format(name)}")
            if not db.rows(PROBLEMS):
                unnoticed.append(f"{table}.{name}")
            db.execute("ROLLBACK")
    # Moving every position keeps their order, and a version not known to pass is judged.
    harmless = ['plain_fields."position"', 'tagged_fields."position"', "versions.passes_backward"]
    assert sorted(unnoticed) == [f"schemareg.{name}" for name in harmless]


def test_stale_derived_data_is_reported_and_rebuilt(db):
    fill(db, through="0.1.0")
    tables = columns(db, "r")
    stored = contents(db, tables)
    assert db.value("SELECT schemareg.rebuild_derived()") == 0

    readable = make_identities_stale(db)
    assert [row[:2] for row in db.rows(PROBLEMS)] == [("versions", "stale")] * readable
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        db.as_role(db.create_role("schemareg_writer")).execute("SELECT schemareg.rebuild_derived()")

    admin = db.as_role(db.create_role("schemareg_admin"))
    assert admin.value("SELECT schemareg.rebuild_derived()") == readable
    assert contents(db, tables) == stored
    assert db.rows(PROBLEMS) == []
