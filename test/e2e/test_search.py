"""The index behind the view fields and search(), and the tags in it."""

import json
from random import Random

import psycopg
import pytest
from psycopg.types.json import Jsonb

from governed import FORMATS, Field, import_versions, record, schema
from writers import Writers, over_sql

PARSED = """SELECT v.subject, v.version, f.path, f.type, f.doc, f.tags
            FROM schemareg.subject_versions v,
                schemareg.version_fields(v.subject, v.version) WITH ORDINALITY f
            ORDER BY 1, 2, ordinality"""
INDEXED = "SELECT subject, version, path, type, doc, tags FROM schemareg.fields"
TAGGED = "SELECT path, tags FROM schemareg.fields WHERE subject = 's' AND tags <> '{}'"


def register(db, subject, text, kind="AVRO", refs=None, tags=None):
    query = "SELECT schemareg.register(%s, %s, %s, %s, metadata => %s)"
    return db.value(
        query, [subject, text, kind, refs and Jsonb(refs), tags and Jsonb({"tags": tags})]
    )


def found(db, query):
    return db.rows("SELECT subject, matched FROM schemareg.search(%s)", [query])


SHARED = {
    "AVRO": (
        "Person",
        record(
            {"name": "ssn", "type": "int"},
            {"name": "mail", "type": "int", "confluent:tags": ["PII"]},
            name="Person",
        ).text,
        record({"name": "ssn", "type": "int"}, {"name": "who", "type": "Person"}).text,
        "Order.who",
    ),
    "PROTOBUF": (
        "p.proto",
        """syntax = "proto3"; import "confluent/meta.proto";
           message Person { int32 ssn = 1;
                            int32 mail = 2 [(confluent.field_meta).tags = "PII"]; }""",
        'syntax = "proto3"; import "p.proto"; message Order { int32 ssn = 1; Person who = 2; }',
        "Order.who",
    ),
    "JSON": (
        "p.json",
        json.dumps({"properties": {"ssn": {}, "mail": {"confluent:tags": ["PII"]}}}),
        json.dumps({"properties": {"ssn": {}, "who": {"$ref": "p.json"}}}),
        "$.who",
    ),
}


@pytest.mark.parametrize("kind", FORMATS)
def test_tags_come_from_the_text_and_metadata_and_through_references(db, kind):
    name, person, order, who = SHARED[kind]
    register(db, "person", person, kind, tags={"*.ssn": ["SECRET"]})
    refs = [{"name": name, "subject": "person", "version": 1}]
    register(db, "s", order, kind, refs, {who: ["OWN"], "**.m?il": ["PII", "MAIL"], "mail": ["NO"]})
    assert [(path, set(tags)) for path, tags in db.rows(TAGGED)] == [
        ("who", {"OWN"}),
        ("who.ssn", {"SECRET"}),
        ("who.mail", {"PII", "MAIL"}),
    ]


def test_search_ranks_and_takes_prefixes(db):
    first = register(db, "billing.invoice-value", record({"name": "dueDate", "type": "int"}).text)
    register(
        db, "orders", record({"name": "invoice_id", "type": "int", "confluent:tags": ["PII"]}).text
    )
    register(db, "notes", record({"name": "text", "type": "int", "doc": "On an invoice."}).text)
    register(db, "ledger", '"int"')
    db.execute("SELECT schemareg.grant_subjects('led%', 'schemareg_admin', '#invoicing')")
    guid = db.value("SELECT guid::text FROM schemareg.schemas WHERE id = %s", [first])

    assert found(db, "INVOI") == [
        ("billing.invoice-value", "name"),
        ("orders", "field"),
        ("ledger", "owner"),
        ("notes", "doc"),
    ]
    for query, matched in [
        (" bill ", "name"),
        ("invoice due", "field"),
        (str(first), "id"),
        (guid, "guid"),
        (guid[:8].upper(), "guid"),
    ]:
        assert found(db, query) == [("billing.invoice-value", matched)], query
    assert found(db, "pii") == [("orders", "tag")]
    for query in ["", "%", "voice", "invoice nothing", "9" * 30, "\\", "é" * 5000]:
        assert found(db, query) == []
    assert len(db.rows("SELECT FROM schemareg.search('invoi', 2)")) == 2


def test_search_follows_the_latest_live_version_in_the_same_transaction(db):
    db.execute("BEGIN")
    register(db, "s", schema("AVRO", "alpha").text)
    register(db, "s", schema("AVRO", "beta").text)
    assert (found(db, "alpha"), found(db, "beta")) == ([], [("s", "field")])
    db.execute("SELECT schemareg.delete_version('s', 2)")
    assert (found(db, "alpha"), found(db, "beta")) == ([("s", "field")], [])
    db.execute("ROLLBACK")
    assert found(db, "s") == db.rows("TABLE schemareg.search_words") == []


@pytest.mark.parametrize(
    "condition",
    ["name = 'f77'", "path = 'f77'", "name LIKE 'f77%'", "'T' = ANY (tags)", "tags @> '{T}'"],
)
def test_a_condition_is_answered_without_reading_the_other_fields(db, condition):
    def version(n):
        fields = [{"name": f"f{n}", "type": "int"} | ({"confluent:tags": ["T"]} if n == 77 else {})]
        fields += [{"name": f"g{i}", "type": "int"} for i in range(20)]
        return {"subject": f"s{n}", "version": 1, "id": n, "schema": record(*fields).text}

    import_versions(db, *map(version, range(1, 700)))
    db.execute("ANALYZE")
    query = f"SELECT subject FROM schemareg.fields WHERE {condition}"
    assert db.column(query) == ["s77"]
    plan = "\n".join(db.column(f"EXPLAIN {query}"))
    assert "Seq Scan on plain_fields" not in plan


def test_a_version_too_large_for_the_index_is_still_listed(db):
    register(db, "s", schema("AVRO", "a").text)
    register(db, "s", schema("AVRO", "a", "b" * 5000).text)
    register(db, "s", schema("AVRO", "a", "c").text)
    assert db.value("SELECT count(*) FROM schemareg.unindexed_versions") == 1
    assert db.rows(INDEXED) == db.rows(PARSED)
    assert db.column("SELECT version FROM schemareg.fields WHERE name = 'a'") == [1, 2, 3]


def test_an_erased_text_leaves_nothing_in_the_index(db):
    register(db, "s", schema("AVRO", "a").text)
    secret = register(db, "s", schema("AVRO", "a", "hunter").text)
    db.execute("SELECT schemareg.delete_version('s', 2), schemareg.delete_version('s', 2, true)")
    db.execute("SELECT schemareg.erase_schema(%s, reason => 'leak')", [secret])
    for table in ("field_spans", "search_words"):
        assert "hunter" not in str(db.rows(f"TABLE schemareg.{table}"))
    assert found(db, "a") == [("s", "field")]


def test_a_new_comment_reaches_the_fields_of_referrers(db):
    def push(comment):
        files = {
            "p.proto": f'syntax = "proto3"; message P {{ int32 a = 1; // {comment}\n }}',
            "o.proto": 'syntax = "proto3"; import "p.proto"; message O { P p = 1; }',
        }
        db.execute("SELECT schemareg.register_files(%s)", [Jsonb(files)])

    push("old")
    push("fresh")
    assert db.column("SELECT doc FROM schemareg.fields WHERE name = 'a'") == ["fresh", "fresh"]


def test_a_forged_index_is_reported_and_rebuilt(db):
    register(db, "s", schema("AVRO", "a").text)
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        db.execute("UPDATE schemareg.plain_fields SET name = 'b'")
    db.execute("ALTER TABLE schemareg.plain_fields DISABLE TRIGGER guard")
    db.execute("UPDATE schemareg.plain_fields SET name = 'b'")
    assert db.rows("SELECT relation, problem FROM schemareg.verify_audit()") == [
        ("fields", "stale")
    ]
    assert db.value("SELECT schemareg.rebuild_derived()") == 1
    assert db.column("SELECT name FROM schemareg.fields") == ["a"]


class Model:
    """What each subject holds, by version: its fields, and None or the delete that took it."""

    def __init__(self, db, random):
        self.db, self.random, self.deletes = db, random, 0
        self.subjects = {name: {} for name in ("a", "b", ":.p:a", ":.p:b")}
        self.deprecated = set()

    def run(self, call, *arguments):
        marks = ", ".join(["%s"] * len(arguments))
        try:
            self.db.execute(f"SELECT * FROM schemareg.{call}({marks})", arguments)
        except psycopg.errors.NoDataFound:
            return False
        return True

    def live(self, subject):
        return {n: fields for n, (fields, gone) in self.subjects[subject].items() if gone is None}

    def add(self, subject, fields):
        versions = self.subjects[subject]
        if fields not in self.live(subject).values():
            number = max(versions, default=0) + 1
            for old in [n for n in versions if versions[n][0] == fields]:
                del versions[old]
            versions[number] = fields, None

    def register(self, subject, _):
        fields = tuple(self.random.sample("abcdefg", self.random.randint(1, 5)))
        assert self.run("register", subject, schema("AVRO", *map(Field, fields)).text)
        self.add(subject, fields)

    def promote(self, subject, number):
        target = self.random.choice([name for name in self.subjects if name != subject])
        assert self.run("promote", subject, target, number) == (number in self.live(subject))
        if number in self.live(subject):
            self.add(target, self.live(subject)[number])

    def mark(self, subject, numbers, gone):
        for number in numbers:
            self.subjects[subject][number] = self.subjects[subject][number][0], gone

    def delete_version(self, subject, number):
        assert self.run("delete_version", subject, number) == (number in self.live(subject))
        self.mark(subject, {number} & set(self.live(subject)), 0)

    def delete_subject(self, subject, _):
        self.deletes += 1
        assert self.run("delete_subject", subject) == bool(self.live(subject))
        self.mark(subject, self.live(subject), self.deletes)

    def restore_version(self, subject, number):
        gone = {number} & set(self.subjects[subject]) - set(self.live(subject))
        assert self.run("restore_version", subject, number) == bool(gone)
        self.mark(subject, gone, None)

    def restore_subject(self, subject, _):
        versions = self.subjects[subject]
        last = max((gone or 0 for _, gone in versions.values()), default=0)
        if last > 0:
            assert self.run("restore_subject", subject)
            self.mark(subject, [n for n in versions if versions[n][1] == last], None)

    def deprecate(self, subject, _):
        if subject in self.deprecated:
            assert self.run("undeprecate_subject", subject)
            self.deprecated.remove(subject)
        elif self.run("deprecate_subject", subject):
            self.deprecated.add(subject)

    def acknowledge(self, subject, number):
        waiting = "SELECT count(*) FROM schemareg.attention WHERE subject = %s AND version = %s"
        had_some = self.db.value(waiting, [subject, number]) > 0
        assert self.run("acknowledge", subject, number) == had_some
        assert self.db.value(waiting, [subject, number]) == 0

    def step(self):
        subject = self.random.choice(list(self.subjects))
        actions = [self.register] * 4 + [self.promote, self.delete_version, self.delete_subject]
        actions += [self.restore_version, self.restore_subject, self.deprecate, self.acknowledge]
        self.random.choice(actions)(subject, self.random.choice([*self.subjects[subject], 99]))

    def check(self, db):
        assert db.rows("SELECT subject, version, name FROM schemareg.fields") == [
            (subject, number, name)
            for subject in sorted(self.subjects)
            for number, fields in sorted(self.live(subject).items())
            for name in fields
        ]
        assert {subject for subject, _ in found(db, "g")} == {
            subject
            for subject in self.subjects
            if "g" in max(self.live(subject).items(), default=(0, ()))[1]
        }
        assert set(db.column("SELECT subject FROM schemareg.deprecations")) == self.deprecated


@pytest.mark.parametrize(("seed", "options"), [(1, []), (2, ["--inserts"]), (3, [])])
def test_a_model_foretells_any_mix_of_changes_and_their_dump(db, seed, options):
    model = Model(db, Random(seed))
    for _ in range(200):
        model.step()
        model.check(db)

    copy = db.cluster.create_database(extension=False)
    dump = db.cluster.run("pg_dump", *options, db.name).stdout
    db.cluster.run("psql", "-Xq", "-v", "ON_ERROR_STOP=1", copy.name, input=dump)
    model.check(copy)
    assert sorted(copy.rows("TABLE schemareg.attention")) == sorted(
        db.rows("TABLE schemareg.attention")
    )
    for each in (db, copy):
        assert each.rows("SELECT * FROM schemareg.verify_audit()") == []


def test_verifying_beside_writers_finds_nothing_stale(db):
    with Writers(over_sql(db.dsn), over_sql(db.dsn)) as writers:
        for _ in range(30):
            writers.wait_for_progress()
            writers.check(db)
