"""Sets of schema files, in SQL: references, places, all or none, and sources."""

import json
import random

import pytest
from psycopg import errors
from psycopg.types.json import Jsonb

from schema_files import MONEY, ORDER, SHOP, closed, json_schema, record

PROTO = {"shop/money.proto": MONEY, "shop/order.proto": ORDER}


@pytest.fixture
def db(db):
    db.execute("SET search_path = schemareg")
    return db


def register(db, files, reason=None):
    """Each subject's action and version."""
    query = "SELECT subject, action, version FROM register_files(%s, %s) WHERE subject IS NOT NULL"
    return {row[0]: row[1:] for row in db.rows(query, [Jsonb(files), reason])}


def findings(db, files, columns="file, line, rule", severity="error"):
    query = f"SELECT {columns} FROM review_files(%s) WHERE severity = %s"
    return db.rows(query, [Jsonb(files), severity])


def references(db, subject):
    query = "SELECT refs FROM subject_versions WHERE subject = %s ORDER BY version DESC LIMIT 1"
    return [
        tuple(ref[key] for key in ("name", "subject", "version"))
        for ref in db.value(query, [subject]) or []
    ]


def audit_size(db):
    return db.value("SELECT count(*) FROM audit_log")


def test_references_are_worked_out_in_each_format(db):
    assert set(register(db, SHOP, "release 7").values()) == {("created", 1)}
    assert references(db, "shop/order.proto") == [("shop/money.proto", "shop/money.proto", 1)]
    assert references(db, "shop.Customer") == [("shop.Address", "shop.Address", 1)]
    assert references(db, "json/refund.json") == [
        ("common/reason.json", "json/common/reason.json", 1)
    ]
    assert db.column("SELECT DISTINCT reason FROM audit_log") == ["release 7"]
    assert db.rows("SELECT * FROM verify_audit()") == []


def test_repeating_changes_nothing_however_the_files_were_saved(db):
    register(db, SHOP)
    before = audit_size(db)
    windows = {path: "\ufeff" + text.replace("\n", "\r\n") for path, text in SHOP.items()}
    for files in (SHOP, windows):
        assert set(register(db, files).values()) == {("unchanged", 1)}
    assert audit_size(db) == before


def test_a_ref_finds_a_file_by_its_id_and_a_file_may_refer_to_itself(db):
    node = {
        "next": {"$ref": "node.json"},
        "tag": {"$ref": "https://example.com/tag#/definitions/t"},
    }
    tag = {"$id": "https://example.com/tag", "definitions": {"t": {"type": "string"}}}
    register(db, {"node.json": closed(**node), "elsewhere/x.json": json_schema(**tag)})
    assert [subject for _, subject, _ in references(db, "node.json")] == ["elsewhere/x.json"]
    valid = "SELECT is_valid('node.json', %s::jsonb)"
    assert db.value(valid, ['{"next": {"next": {"tag": "a"}}}'])
    assert not db.value(valid, ['{"next": {"next": {"tag": 1}}}'])


def test_an_import_that_the_set_lacks_comes_from_the_registry(db):
    register(
        db,
        {
            path: text
            for path, text in SHOP.items()
            if "order" not in path and "customer" not in path and "refund" not in path
        },
    )
    for path in ("proto/shop/order.proto", "avro/customer.avsc", "json/refund.json"):
        ((subject, _),) = register(db, {path: SHOP[path]}).items()
        assert len(references(db, subject)) == 1


def test_a_change_may_span_two_files_and_an_importer_follows_its_import(db):
    register(db, PROTO | {"shop/bill.proto": ORDER.replace("Order", "Bill")})
    changed = {
        "shop/money.proto": MONEY + "message Tax { int32 percent = 1; }\n",
        "shop/order.proto": ORDER.replace("  string id = 1;", "  string id = 1; Tax tax = 4;"),
        "shop/bill.proto": ORDER.replace("Order", "Bill"),
    }
    assert findings(db, changed) == []
    assert db.value("SELECT max(version) FROM subject_versions") == 1
    assert set(register(db, changed).values()) == {("updated", 2)}
    assert references(db, "shop/bill.proto") == [("shop/money.proto", "shop/money.proto", 2)]


@pytest.mark.parametrize(
    ("path", "old", "new", "line", "column"),
    [
        ("proto/shop/money.proto", "int64 amount", "string amount", 7, 3),
        ("avro/parts/address.avsc", '"string"', '"int"', 6, 7),
        ("json/refund.json", '"$ref": "common/reason.json"', '"type": "integer"', 6, 5),
    ],
)
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_break_has_its_place_and_stops_the_whole_set(db, path, old, new, line, column, saved):
    register(db, SHOP)
    before = audit_size(db)
    files = SHOP | {path: saved(SHOP[path].replace(old, new)), "a.avsc": record("A", a="int")}
    assert (path, line, column) in findings(db, files, 'file, line, "column"')
    with pytest.raises(errors.CheckViolation) as caught:
        register(db, files)
    assert f"{path}:{line}:{column}: " in caught.value.diag.message_detail
    assert audit_size(db) == before


@pytest.mark.parametrize(
    ("path", "text", "line"),
    [
        ("a.proto", MONEY.replace("= 2;", "= ;"), 8),
        ("a.proto", MONEY.replace("string currency", "Absent currency"), 8),
        ("a.proto", MONEY.replace("= 2;", "= 1;"), 8),
        ("a.avsc", record("A", a="int").replace('"int"', "int"), 7),
        ("a.avsc", record("A", a="int", **{"b c": "int"}), 10),
        ("a.json", closed(a={"type": "whole"}), 6),
    ],
)
def test_an_invalid_file_is_named_with_its_line(db, path, text, line):
    assert findings(db, {path: text}, "file, line") == [(path, line)]


def test_a_cycle_names_its_files(db):
    files = {f"{a}.avsc": record(a, next=b) for a, b in ("AB", "BC", "CA")}
    ((rule, message),) = findings(db, files, "rule, message")
    assert rule == "import_cycle"
    assert '"A.avsc" -> "B.avsc" -> "C.avsc" -> "A.avsc"' in message


@pytest.mark.parametrize(
    ("path", "line"),
    [("proto/shop/order.proto", 5), ("avro/customer.avsc", 11), ("json/refund.json", 7)],
)
def test_a_missing_import_is_reported_where_it_is_asked_for(db, path, line):
    assert findings(db, {path: SHOP[path]}) == [(path, line, "missing_import")]
    with pytest.raises(errors.InvalidParameterValue):
        register(db, {path: SHOP[path]})


@pytest.mark.parametrize(("ending", "text"), [("proto", MONEY), ("avsc", record("A", a="int"))])
def test_a_name_defined_twice_names_both_files(db, ending, text):
    files = {
        f"a.{ending}": text,
        f"b.{ending}": text.replace("int", "sint" if text == MONEY else "long"),
    }
    ((file, rule, related),) = findings(db, files, "file, rule, related")
    assert (file, rule, related[0]["file"]) == (f"b.{ending}", "name_defined_twice", f"a.{ending}")


def test_a_harmed_consumer_is_shown_on_the_line_of_the_shared_file(db):
    register(db, PROTO)
    db.execute("SELECT declare_consumer('shop/order.proto', 'billing', 1, '{total.amount}')")
    files = PROTO | {"shop/money.proto": MONEY.replace("int64 amount", "sint64 amount")}
    query = "SELECT file, line, subject FROM review_files(%s) WHERE consumer = 'billing'"
    assert db.rows(query, [Jsonb(files)]) == [("shop/money.proto", 7, "shop/order.proto")]


def test_a_set_meets_the_same_gate_as_one_schema(db):
    db.execute("SELECT set_policy('shop/%', 'no_float_money')")
    assert findings(db, PROTO) == []
    floating = {"shop/money.proto": MONEY.replace("int64", "float")}
    assert findings(db, floating) == [("shop/money.proto", 7, "no_float_money")]

    db.execute("SELECT set_mode('shop/order.proto', 'READONLY')")
    with pytest.raises(errors.ObjectNotInPrerequisiteState):
        register(db, PROTO)
    assert db.rows("SELECT FROM subject_versions") == []


def test_a_comment_counts_for_the_rule_that_reads_docs(db):
    db.execute("SELECT set_policy('shop/%', 'deprecate_before_remove')")
    without = {"shop/money.proto": MONEY.replace("string currency = 2;", "reserved 2;")}
    register(db, {"shop/money.proto": MONEY})
    assert [rule for *_, rule in findings(db, without)] == ["deprecate_before_remove"]
    register(db, {"shop/money.proto": MONEY.replace("ISO 4217.", "DEPRECATED")})
    assert findings(db, without) == []


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_comments_are_docs_however_lines_end(db, line_end):
    text = MONEY.replace("// In cents.", "/* In\n   * cents. */").replace("\n", line_end)
    register(db, {"a.proto": text})
    assert db.column("SELECT doc FROM fields") == ["In\ncents.", "ISO 4217."]


@pytest.mark.parametrize("escape", ["%89", "%00"])
def test_a_reference_whose_escapes_are_not_text_names_no_file(db, escape):
    files = {"a.json": closed(a={"$ref": f"b.json{escape}"}), "b.json": closed()}
    assert [rule for *_, rule in findings(db, files)] == ["missing_import"]


def test_another_teams_file_may_be_in_the_set_while_it_stays_as_it_is(db):
    register(db, {"shop/money.proto": MONEY})
    db.execute("SELECT grant_subjects('shop/money%%', %s)", [db.create_role("schemareg_writer")])
    team = db.as_role(db.create_role("schemareg_writer"))
    team.execute("SET search_path = schemareg")
    assert register(team, PROTO)["shop/order.proto"] == ("created", 1)
    with pytest.raises(errors.InsufficientPrivilege):
        register(team, PROTO | {"shop/money.proto": MONEY.replace("cents", "dollars")})


def test_the_source_is_kept_and_changes_no_id(db):
    plain = (
        'syntax = "proto3"; package shop; message Money { int64 amount = 1; string currency = 2; }'
    )
    ids = db.rows(
        "SELECT register('a', %s, 'PROTOBUF'), register('b', %s, 'PROTOBUF')", [MONEY, plain]
    )
    assert ids == [(1, 1)]
    assert db.rows("SELECT get_source('a'), get_source('b', 1), get_source('c')") == [
        (MONEY, plain, None)
    ]
    assert "//" not in db.value("SELECT get_schema(1)")
    docs = "SELECT subject, path, doc FROM fields WHERE doc IS NOT NULL ORDER BY 2"
    assert db.rows(docs) == [("a", "amount", "In cents."), ("a", "currency", "ISO 4217.")]


def test_a_new_comment_is_audited_and_makes_no_version(db):
    register(db, PROTO)
    text = MONEY.replace("ISO 4217", "Three letters")
    assert register(db, PROTO | {"shop/money.proto": text}, "typo") == {
        "shop/money.proto": ("source_updated", 1),
        "shop/order.proto": ("unchanged", 1),
    }
    assert db.value("SELECT get_source('shop/money.proto')") == text
    assert db.value("SELECT doc FROM fields WHERE path = 'total.currency'") == "Three letters."
    assert db.column("SELECT action FROM audit_log WHERE reason = 'typo'") == ["update_source"]
    assert db.rows("SELECT * FROM verify_audit()") == []


def test_a_file_that_went_back_to_an_earlier_version_says_so(db):
    register(db, {"a.avsc": record("A", a="int")})
    register(db, {"a.avsc": record("A", a="long")})
    assert findings(db, {"a.avsc": record("A", a="int")}, "rule", "info") == [
        ("already_registered",)
    ]


def test_erasing_a_schema_erases_its_source(db):
    register(db, {"a.proto": MONEY.replace("cents", "secret")})
    db.execute("SELECT delete_subject('a.proto'), delete_subject('a.proto', true)")
    db.execute("SELECT erase_schema(1, reason => 'leak')")
    assert db.rows("SELECT * FROM verify_audit()") == []
    assert "secret" not in db.cluster.run("pg_dump", db.name).stdout


def test_a_source_cannot_be_changed_by_hand(db):
    register(db, PROTO)
    with pytest.raises(errors.InsufficientPrivilege):
        db.execute("UPDATE sources SET source = 'x'")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"../a.avsc": '"int"'}, "must be relative"),
        ({"/a.avsc": '"int"'}, "must be relative"),
        ({"a.avsc": '"int"', "./a.avsc": '"int"'}, "given twice"),
        ([{"path": "a.avsc"}], "file 1 needs a path and a text"),
        ([{"path": "a.avsc", "text": '"int"', "subject": "s"}], 'unknown member "subject"'),
        ([{"path": "a.avsc", "text": '"int"', "root": "b"}], "not under its root"),
        ("a.avsc", "must be an array"),
        ({f"{n}.txt": "" for n in range(20_001)}, "the limit is 20000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_set_is_refused_with_its_cause(db, files, message):
    with pytest.raises((errors.InvalidParameterValue, errors.ProgramLimitExceeded), match=message):
        register(db, files)


def random_files(rng, kind, revisions):
    """File n imports some below n, and has as many fields of its own as its revision."""
    files = {}
    for n, revision in enumerate(revisions):
        imports = sorted(rng.sample(range(n), min(n, rng.randrange(3))))
        if kind == "proto":
            lines = [f'import "d{i % 3}/f{i}.proto";' for i in imports] + [f"message M{n} {{"]
            lines += [f"M{i} m{i} = {i + 1};" for i in imports]
            lines += [f"int32 r{r} = {r + 100};" for r in range(revision)]
            text = "\n".join(['syntax = "proto3";', *lines, "}"])
        elif kind == "avsc":
            fields = [{"name": f"m{i}", "type": f"M{i}"} for i in imports]
            fields += [{"name": f"r{r}", "type": "int", "default": 0} for r in range(revision)]
            text = json.dumps({"type": "record", "name": f"M{n}", "fields": fields})
        else:
            refs = {f"m{i}": {"$ref": f"../d{i % 3}/f{i}.json"} for i in imports}
            text = closed(**refs, **{f"r{r}": {"type": "integer"} for r in range(revision)})
        files[f"d{n % 3}/f{n}.{kind}"] = text, imports
    return files


@pytest.mark.parametrize("kind", ["proto", "avsc", "json"])
@pytest.mark.parametrize("seed", range(5))
def test_exactly_the_changed_files_and_their_importers_get_versions(db, kind, seed):
    changed = set(random.Random(seed).sample(range(15), 2))
    before = random_files(random.Random(seed), kind, [1] * 15)
    after = random_files(random.Random(seed), kind, [1 + (n in changed) for n in range(15)])
    for n, (_, imports) in enumerate(after.values()):
        changed |= {n} if changed & set(imports) else set()

    register(db, {path: text for path, (text, _) in before.items()})
    texts = {path: text for path, (text, _) in after.items()}
    updated = "SELECT file FROM register_files(%s) WHERE action = 'updated'"
    assert set(db.column(updated, [Jsonb(texts)])) == {list(texts)[n] for n in changed}
    assert dict(db.rows("SELECT path, source FROM get_files() WHERE displaces IS NULL")) == texts
    assert {action for action, _ in register(db, texts).values()} == {"unchanged"}
