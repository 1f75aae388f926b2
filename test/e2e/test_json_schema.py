"""JSON Schema through SQL: third-party cases with known answers, policies and limits."""

import json
import re
from decimal import Decimal

import psycopg
import pytest

from cluster import TOP
from governed import Schema

METASCHEMAS = {
    "draft4": "http://json-schema.org/draft-04/schema#",
    "draft6": "http://json-schema.org/draft-06/schema#",
    "draft7": "http://json-schema.org/draft-07/schema#",
    "draft2019-09": "https://json-schema.org/draft/2019-09/schema",
    "draft2020-12": "https://json-schema.org/draft/2020-12/schema",
}
STRING = {"type": "string"}


def read(text):
    """Parse JSON without rounding its numbers."""
    return json.loads(text, parse_float=Decimal)


def compact(value, sort=False):
    """The text that Confluent stores.  A Decimal prints as Java's BigDecimal does."""
    if isinstance(value, dict):
        keys = sorted(value, key=lambda key: key.encode("utf-16-be")) if sort else value
        return "{" + ",".join(f"{compact(key)}:{compact(value[key], sort)}" for key in keys) + "}"
    if isinstance(value, list):
        return "[" + ",".join(compact(item, sort) for item in value) + "]"
    if isinstance(value, Decimal):
        return str(value if value else abs(value))
    text = json.dumps(value, ensure_ascii=False)
    return re.sub(r"\\(?:u(....)|.)", lambda m: f"\\u{m[1].upper()}" if m[1] else m[0], text)


def as_text(schema):
    return schema if isinstance(schema, str) else compact(schema)


def register(db, subject, schema, refs=None):
    query = "SELECT schemareg.register(%s, %s, 'JSON', %s::jsonb)"
    return db.value(query, [subject, as_text(schema), refs])


def is_compatible(db, subject, schema, refs=None):
    query = "SELECT schemareg.is_compatible(%s, %s, 'JSON', %s::jsonb)"
    return db.value(query, [subject, as_text(schema), refs])


def review(db, subject, schema):
    """The errors and warnings, as (severity, rule, path)."""
    query = """SELECT severity::text, rule, path FROM schemareg.review(%s, %s, 'JSON')
               WHERE severity <> 'info'"""
    return db.rows(query, [subject, as_text(schema)])


def configure(db, subject, **config):
    db.execute("SELECT schemareg.set_subject_config(%s, %s::jsonb)", [subject, json.dumps(config)])


def register_references(db, prefix, documents):
    """Register each {name, schema} under a subject of its own, and give the list for `refs`."""
    refs = []
    for document in documents:
        subject = f"{prefix}-{len(refs)}"
        register(db, subject, document["schema"], json.dumps(refs))
        refs.append({"name": document["name"], "subject": subject, "version": 1})
    return json.dumps(refs)


def test_verdicts_are_confluents_under_both_policies(db, corpus_cases):
    cases = corpus_cases("compat/json.jsonl")
    wrong = []
    for number, case in enumerate(cases):
        subject = f"pair{number}"
        old, new = (
            register_references(db, subject + side, case.get("references", {}).get(side, []))
            for side in ("old", "new")
        )
        strict = case["backward_compatible"]
        lenient = case.get("backward_compatible_lenient", strict)
        register(db, subject, case["old"], old)
        for policy, expected in (("STRICT", strict), ("LENIENT", lenient)):
            configure(db, subject, compatibilityPolicy=policy)
            if is_compatible(db, subject, case["new"], new) != expected:
                wrong.append((case["name"], policy))
    assert len(cases) >= 169
    assert wrong == []


@pytest.mark.parametrize("normalize", [False, True])
def test_real_schemas_register_and_come_back_as_confluent_stores_them(db, corpus_cases, normalize):
    cases = corpus_cases("accept/json.jsonl")
    for number, case in enumerate(cases):
        configure(db, f"s{number}", normalize=normalize)
        schema_id = register(db, f"s{number}", case["schema"])
        stored = db.value("SELECT schemareg.get_schema(%s)", [schema_id])
        assert stored == compact(read(case["schema"]), sort=normalize), case["name"]
        assert register(db, f"s{number}", stored) == schema_id, case["name"]
    assert len(cases) >= 184


def test_the_official_suite_passes_as_jsonb_and_as_messages(db, corpus):
    """jsonb cannot hold U+0000, so those values are checked as messages only."""
    wrong, beyond_jsonb, count = [], [], 0
    for draft, metaschema in METASCHEMAS.items():
        lines = (corpus / "json-validation" / f"{draft}.jsonl").read_bytes().splitlines()
        for number, group in enumerate(map(read, lines)):
            subject, schema = f"{draft}-{number}", group["schema"]
            if isinstance(schema, dict):
                schema.setdefault("$schema", metaschema)
            header = b"\0" + register(db, subject, schema).to_bytes(4, "big")
            for test in group["tests"]:
                name = f"{draft} {group['name']}: {test['description']}"
                text = compact(test["data"])
                message = header + text.encode()
                verdicts = db.column(
                    "SELECT schemareg.is_valid_message(%s, %s)", [subject, message]
                )
                try:
                    verdicts += db.rows(
                        """SELECT schemareg.is_valid(s, v),
                                  NOT EXISTS (SELECT FROM schemareg.validate(s, v))
                           FROM (VALUES (%s::text, %s::jsonb)) AS given (s, v)""",
                        [subject, text],
                    )[0]
                except psycopg.errors.UntranslatableCharacter:
                    assert "\\u0000" in text, name
                    beyond_jsonb.append(name)
                if set(verdicts) != {test["valid"]}:
                    wrong.append(name)
                count += 1
    print("Beyond jsonb:", *beyond_jsonb, sep="\n")
    assert count >= 4774
    assert wrong == []


def test_the_policy_is_set_over_http(http, front):
    wider = Schema(compact({"properties": {"note": STRING}}), "JSON")
    front.register("orders", Schema('{"type":"object"}', "JSON"))
    assert not front.is_compatible("orders", wider)
    http.ok("PUT", "/config/orders", {"compatibilityPolicy": "LENIENT"})
    assert front.is_compatible("orders", wider)


def test_the_manuals_examples_run(db):
    manual = (TOP / "docs" / "json-schema.md").read_text()
    for example in re.findall(r"```sql\n(.*?)```", manual, re.DOTALL):
        db.execute(example)
    query = """SELECT path FROM schemareg.validate('order-batches-value', '[{"total": 19.999}]')"""
    assert db.column(query) == ["[0].total", "[0].id"]
    assert is_compatible(db, "orders-value", {"additionalProperties": False})
