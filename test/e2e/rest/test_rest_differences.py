"""Rows of docs/differences.md that no route's own tests reach."""

from api import properties, record, rule


def test_one_sequence_serves_every_context(api):
    ids = [api.register(subject, '"int"')["id"] for subject in ["s", ":.c:s", ":.d:s"]]
    assert ids == [1, 2, 3]
    assert api.code("GET", "/contexts/.c/schemas/ids/1") == 40403


def test_an_import_replaces_nothing(api):
    api.set_mode("", "IMPORT")
    api.register("s", '"int"', id=5, version=1)
    api.remove("/subjects/s")
    code, message = api.refusal(
        "POST", "/subjects/s/versions", {"schema": '"long"', "id": 6, "version": 1}
    )
    assert (code, "soft-deleted, with id 5" in message) == (42205, True)

    api.remove("/subjects/s?permanent=true")
    assert api.register_code("s", '"long"', id=5, version=1) == 42205
    assert api.register("s", '"int"', id=5, version=1)["id"] == 5


def test_content_with_one_guid_gets_two_ids(api):
    # The guid's recipe joins keys and values with nothing between them.
    first = api.register("s", '"int"', metadata=properties(a="bc"))
    second = api.register("s", '"int"', metadata=properties(ab="c"))
    assert (second["guid"], second["id"], second["version"]) == (first["guid"], first["id"] + 1, 2)


def test_the_server_runs_no_rule_and_hides_no_property(api):
    fields = {
        "metadata": {**properties(key="secret"), "sensitive": ["key"]},
        "ruleSet": {
            "domainRules": [rule("r", kind="CONDITION", expr="false")],
            "enableAt": "SERVER",
        },
    }
    api.register("s", '"int"', **fields)
    stored = api.db.rows("SELECT metadata, rule_set FROM schemareg.subject_versions")
    assert stored == [tuple(fields.values())]
    assert api.db.value("SELECT schemareg.is_valid('s', '1')")


def test_names_that_stand_for_contexts_are_no_subjects(api):
    for name in [":.c:", ":.:", ":*:", ":*:s"]:
        assert api.register_code(name, '"int"') == 42208


def test_subjects_are_listed_by_code_point(api):
    names = ["z", "\uff21", "\U0001f600"]
    for name in reversed(names):
        api.register(name, '"int"')
    assert api.read("/subjects") == names


def test_a_known_schema_is_found_in_read_only_mode_under_configured_metadata(api):
    api.configure("s", defaultMetadata=properties(k="v"))
    registered = api.register("s", record("a"))
    api.set_mode("s", "READONLY")
    assert api.register("s", record("a")) == registered
    assert api.register_code("s", record("b")) == 42205


def test_only_nginx_compresses(api):
    api.register("s", record(doc="x" * 5000))
    response = api.get("/schemas/ids/1", headers={"Accept-Encoding": "gzip"})
    encoding = {"listener": None, "postgrest": "gzip"}[api.front]
    assert response.headers.get("Content-Encoding") == encoding
    assert response.json()["schema"] == record(doc="x" * 5000)
