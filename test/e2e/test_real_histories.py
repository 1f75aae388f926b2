"""How often the review speaks on the histories of public repositories."""

import re
from collections import Counter, defaultdict

import pytest
from psycopg.types.json import Jsonb


def references(db, kind, line):
    """Register what a schema imports, each under a subject of its own."""
    known = {}
    for each in line.get("imports", []):
        subject = f"{line['name']} {each['name']}"
        needed = Jsonb([known[name] for name in each.get("imports", [])])
        db.execute(
            "SELECT schemareg.register(%s, %s, %s, %s)", [subject, each["schema"], kind, needed]
        )
        known[each["name"]] = {"name": each["name"], "subject": subject, "version": 1}
    return Jsonb(list(known.values()))


def histories(lines):
    """The versions of each path, oldest first.  A name is source@version/path."""
    found = defaultdict(list)
    for line in lines:
        source, version, path = re.fullmatch(r"([^@]*)@([^/]*)/(.*)", line["name"]).groups()
        revision = re.findall(r"\d+-\d+-\d+$", path)
        order = [int(number) for number in re.findall(r"\d+", revision[0] if revision else version)]
        found[source, path.removesuffix(revision[0]) if revision else path].append((order, line))
    return [[line for _, line in sorted(each, key=lambda pair: pair[0])] for each in found.values()]


@pytest.mark.parametrize(
    ("file", "kind"), [("avro", "AVRO"), ("protobuf", "PROTOBUF"), ("json", "JSON")]
)
def test_a_break_with_an_older_version_and_a_new_unit_are_rare(db, corpus_cases, file, kind):
    steps, given = 0, Counter()
    for number, history in enumerate(histories(corpus_cases(f"accept/{file}.jsonl"))):
        subject = f"history{number}"
        for position, line in enumerate(history if len(history) > 1 else []):
            arguments = [subject, line["schema"], kind, references(db, kind, line)]
            if position > 0:
                steps += 1
                given.update(
                    db.column("SELECT rule FROM schemareg.review(%s, %s, %s, %s)", arguments)
                )
            db.execute("SELECT schemareg.set_compatibility(%s, 'NONE')", [subject])
            db.execute("SELECT schemareg.register(%s, %s, %s, %s)", arguments)
            db.execute("SELECT schemareg.set_compatibility(%s, 'BACKWARD')", [subject])
    print(kind, steps, given)
    assert steps > 0
    assert given["rollout_order"] == steps
    assert given["breaks_older_version"] + given["unit_changed"] == 0
