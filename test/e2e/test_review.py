"""The review's warnings that do not depend on the format, and diff()."""

from random import Random

import pytest

from governed import FORMATS, Field, Sql, avro, notices_of, record, schema, set_policy

REGISTER = "SELECT schemareg.register(%s, %s, %s)"


def warnings_of(front, subject, proposed):
    return [f for f in front.review(subject, proposed) if f.severity == "warning"]


def test_a_rename_with_a_change_of_unit_is_named_in_every_format(front):
    for kind in FORMATS:
        front.register(kind, schema(kind, "id", "amount"))
        found = warnings_of(front, kind, schema(kind, "id", Field("amount_cents", number=3)))
        expected = {("likely_rename", "amount_cents", 1), ("unit_changed", "amount_cents", 1)}
        assert expected <= {(f.rule, f.path, f.version) for f in found}


def test_a_break_with_a_version_that_the_level_skips_is_warned_of_once(front):
    front.register("s", avro("id", "x"))
    front.register("s", avro("id"))
    reused = avro("id", Field("x", "string"))
    [finding] = warnings_of(front, "s", reused)
    assert (finding.rule, finding.path, finding.version) == ("breaks_older_version", "x", 1)
    front.register("s", reused)
    assert warnings_of(front, "s", avro("id", Field("x", "string"), "y")) == []


def test_registration_looks_ten_versions_back_unless_a_policy_needs_more(db):
    front = Sql(db)
    front.register("s", avro("x"))
    for count in range(1, 11):
        front.register("s", avro(*(f"f{n}" for n in range(count))))
    reused = avro(*(f"f{n}" for n in range(10)), Field("x", "string"))
    assert [f.version for f in warnings_of(front, "s", reused)] == [1]
    set_policy(db, "s", "breaks_older_version")
    assert not front.is_compatible("s", reused)
    db.execute("SELECT schemareg.drop_policy('s', 'breaks_older_version')")
    assert notices_of(db, REGISTER, ["s", *reused]) == []


@pytest.mark.parametrize("level", ["BACKWARD", "FORWARD", "FULL"])
@pytest.mark.parametrize("kind", FORMATS)
def test_registration_warns_of_all_that_the_review_finds_in_a_short_history(db, kind, level):
    front, random, seen = Sql(db), Random(5), set()
    for n in range(12):
        subject, fields = f"s{n}", {}
        for _ in range(8):
            number = random.randint(1, 3)
            if fields.pop(number, None) is None or random.random() < 0.3:
                name, type = "abc"[number - 1] * 3, random.choice(["long", "string"])
                fields[number] = Field(name, type, number, required=random.random() < 0.2)
            proposed = schema(kind, *fields.values())
            front.set_level(subject, level)
            if not front.is_compatible(subject, proposed):
                front.set_level(subject, "NONE")
            found = warnings_of(front, subject, proposed)
            raised = notices_of(db, REGISTER, [subject, *proposed])
            warned = [message for severity, message in raised if severity == "WARNING"]
            assert warned == [f"{f.rule}: {f.message}" for f in found]
            seen |= {f.rule for f in found}
    # A closed JSON object breaks as soon as a property goes, which is then old news.
    assert ("unchecked_break" if kind == "JSON" else "breaks_older_version") in seen


def test_the_review_says_which_side_deploys_first(front):
    needed = Field("needed", required=True)
    front.register("s", avro("id", needed))
    for fields, order in [
        (["id", needed, "note"], "Deploy in any order"),
        (["id"], "Deploy consumers first"),
        (["id", needed, Field("more", required=True)], "Deploy producers first"),
        ([Field("id", "string"), needed], "No order"),
    ]:
        [note] = [f for f in front.review("s", avro(*fields)) if f.rule == "rollout_order"]
        assert (note.severity, note.message[: len(order)]) == ("info", order)


def test_a_schema_with_more_paths_than_could_be_listed_is_reviewed_and_registers(db):
    def diamond(last):
        inner = {"type": "record", "name": "R0", "fields": [{"name": "x", "type": last}]}
        for n in range(1, 40):
            fields = [{"name": "a", "type": inner}, {"name": "b", "type": f"R{n - 1}"}]
            inner = {"type": "record", "name": f"R{n}", "fields": fields}
        return record({"name": "top", "type": inner})

    Sql(db).register("s", diamond("int"))
    raised = notices_of(db, REGISTER, ["s", *diamond("long")])
    assert raised == []
    assert db.value("SELECT (schemareg.get_version('s')).version") == 2


def test_diff_lists_added_removed_and_changed_fields_in_every_format(front):
    front.set_default_level("NONE")
    for kind in FORMATS:
        front.register(kind, schema(kind, "id", "fax", Field("note", "string")))
        note = Field("note", "string", 3, deprecated=True)
        front.register(kind, schema(kind, Field("id", "string"), note, Field("city", "string", 4)))
        changes = {row[:2] for row in front.diff(kind, 1, 2) if row[1] != "doc"}
        assert changes == {
            ("id", "type"),
            ("fax", "removed"),
            ("note", "deprecated"),
            ("city", "added"),
        }
        assert ("city", "removed", "string", None) in front.diff(kind, -1, 1)
        assert front.diff(kind, 2, 2) == []
