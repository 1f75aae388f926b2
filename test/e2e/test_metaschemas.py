"""References that need no document: a draft's metaschema, and a file's own name."""

import json
from random import Random

import jsonschema
import psycopg
import pytest
from jsonschema_specifications import REGISTRY

URIS = sorted(uri for uri in REGISTRY if "draft-03" not in uri)
VALUES = [
    *[None, True, 0, -1, 2, 1.5, "", "string", "a b", "a#b", "_a", "a:b"],
    *[[], ["a"], ["a", "a"], ["null"], [{}], [True], [1], [{"type": 1}]],
    *[{}, {"a": {}}, {"a": 1}, {"a": True}, {"a": []}, {"a": ["b"]}, {"a": {"type": 1}}],
]
KEYWORDS = sorted({name for uri in URIS for name in REGISTRY.contents(uri)["properties"]})
REGISTER = "SELECT schemareg.register(%s, %s, 'JSON')"


@pytest.mark.parametrize("uri", URIS)
def test_a_metaschema_accepts_what_the_published_one_does(db, uri):
    published = REGISTRY.contents(uri)
    judge = jsonschema.validators.validator_for(published)(published)
    random = Random(uri)
    values = VALUES + [{keyword: value} for keyword in KEYWORDS for value in VALUES]
    values += [{random.choice(["not", "items"]): value} for value in random.sample(values, 200)]
    values += [{"maximum": 1, "exclusiveMaximum": True}]

    db.value(REGISTER, ["meta", json.dumps({"$schema": published["$schema"], "$ref": uri})])
    verdicts = db.value(
        "SELECT array(SELECT schemareg.is_valid('meta', v) FROM jsonb_array_elements(%s) v)",
        [json.dumps(values)],
    )
    assert [v for v, ours in zip(values, verdicts, strict=True) if ours != judge.is_valid(v)] == []

    parts = [
        {"$ref": f"{uri}#/{section}/{name}"}
        for section in ("properties", "definitions", "$defs")
        for name in published.get(section, [])
    ]
    assert db.value(REGISTER, ["parts", json.dumps({"anyOf": parts})]) > 0


def test_no_other_address_resolves(db):
    for uri in (
        "https://json-schema.org/draft/2019-09/meta/unevaluated",
        "http://a.example/schema",
    ):
        with pytest.raises(psycopg.DataError, match="never fetched"):
            db.value(REGISTER, ["s", json.dumps({"$ref": uri})])


def test_a_file_may_point_into_itself_by_one_name(db):
    def naming(*files):
        properties = {name: {"$ref": f"file://{name}.json#/definitions/id"} for name in files}
        return json.dumps({"definitions": {"id": {"type": "string"}}, "properties": properties})

    warnings = (
        "SELECT array(SELECT rule FROM schemareg.review('s', %s, 'JSON') WHERE version IS NULL)"
    )
    assert db.value(warnings, [naming("crate")]) == ["own_file_assumed"]
    db.value(REGISTER, ["s", naming("crate")])
    assert not db.value("""SELECT schemareg.is_valid('s', '{"crate": 1}')""")
    assert db.value(warnings, [naming("crate")[:-1] + ', "title": "Crate"}']) == []
    with pytest.raises(psycopg.DataError, match=r"pallet\.json.*never fetched"):
        db.value(REGISTER, ["t", naming("crate", "pallet")])
