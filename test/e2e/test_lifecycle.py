"""Restoring, promoting, retiring and acknowledging."""

import json

import pytest
from psycopg import errors
from psycopg.types.json import Jsonb

from governed import FORMATS, Field, Sql, import_versions, record, schema

V1 = "/schemareg/v1"
STATES = "SELECT version, state FROM history WHERE subject = 's' ORDER BY 1"


@pytest.fixture
def sql(db):
    db.execute("SET search_path = schemareg")
    return db


def register(db, subject, *texts, **named):
    more = "".join(f", {name} => %s" for name in named)
    for text in texts:
        db.execute(f"SELECT register(%s, %s{more})", [subject, text, *named.values()])


def avro(*fields):
    return schema("AVRO", *fields).text


def reference(subject, version, name="Money"):
    return Jsonb([{"name": name, "subject": subject, "version": version}])


def money(*fields):
    return record(*({"name": f, "type": "int", "default": 0} for f in fields), name="Money").text


HOLDER = record({"name": "total", "type": "Money"}).text


def test_a_subject_comes_back_as_it_was_without_what_went_before_it(http, http_db):
    db = http_db
    db.execute("SET search_path = schemareg")
    register(db, "s", avro("a"), avro("a", "b"), avro("a", "b", "c"))
    db.execute("SELECT set_compatibility('s', 'FULL')")
    before = [http.ok("GET", f"/subjects/s/versions/{n}") for n in (2, 3)]
    db.execute("SELECT delete_version('s', 1), delete_subject('s')")

    rows = http.ok("POST", f"{V1}/subjects/s/restore?reason=oops")
    assert [(r["version"], r["compatibility"], r["config"]) for r in rows] == [
        (n, "FULL", "It kept its own config.") for n in (2, 3)
    ]
    assert [http.ok("GET", f"/subjects/s/versions/{n}") for n in (2, 3)] == before
    assert db.rows("SELECT action, reason FROM audit_log ORDER BY seq DESC LIMIT 1") == [
        ("restore", "oops")
    ]
    assert http.post(f"{V1}/subjects/s/restore").status_code == 404

    db.execute("SELECT reset_compatibility('s')")
    assert 'removed by "postgres"' in db.value("SELECT config FROM restore_version('s', 1)")
    assert http.post(f"{V1}/subjects/s/versions/1/restore").status_code == 404
    assert db.rows("SELECT * FROM verify_audit()") == []


def test_an_imported_subject_that_was_deleted_comes_back_whole(sql):
    import_versions(
        sql,
        *(
            {"subject": "s", "version": n, "id": n, "schema": text, "deleted": True}
            for n, text in enumerate(['"int"', '"string"'], 1)
        ),
    )
    assert sql.column("SELECT version FROM restore_subject('s')") == [1, 2]


def test_the_gate_judges_only_versions_that_never_met(sql):
    sql.execute("SELECT set_compatibility('s', 'NONE')")
    register(sql, "s", '"int"', '"string"')
    sql.execute("SELECT set_compatibility('s', 'BACKWARD_TRANSITIVE')")
    sql.execute("SELECT delete_version('s', 2), delete_version('s', 1)")
    sql.execute("SELECT restore_version('s', 1); SELECT restore_version('s', 2)")
    sql.execute("SELECT delete_subject('s')")

    register(sql, "s", '"bytes"')
    with pytest.raises(
        errors.CheckViolation, match="version 3 is not BACKWARD_TRANSITIVE .* version 1"
    ):
        sql.execute("SELECT restore_subject('s')")
    assert sql.rows(STATES) == [(1, "deleted"), (2, "deleted"), (3, "live")]

    # Deleting the newcomer for a moment is no way round.
    sql.execute("SELECT delete_version('s', 3); SELECT restore_version('s', 1)")
    with pytest.raises(errors.CheckViolation):
        sql.execute("SELECT restore_version('s', 3)")

    sql.execute("SELECT delete_version('s', 1); SELECT restore_version('s', 3)")
    sql.execute("SELECT restore_version('s', 2)")
    assert sql.rows(STATES) == [(1, "deleted"), (2, "live"), (3, "live")]


def test_a_restore_needs_live_references_and_a_writable_mode(sql):
    register(sql, "money", money("a"))
    register(sql, "s", HOLDER, refs=reference("money", 1))
    sql.execute(
        "SELECT delete_subject('s'), delete_subject('money'), set_mode('money', 'READONLY')"
    )
    with pytest.raises(errors.ForeignKeyViolation, match='"money", which is deleted'):
        sql.execute("SELECT restore_subject('s')")
    with pytest.raises(errors.ObjectNotInPrerequisiteState):
        sql.execute("SELECT restore_subject('money')")


def promoted(db, subject="s", target=":.prod:"):
    return db.rows("SELECT to_subject, to_version, action FROM promote(%s, %s)", [subject, target])


def test_a_reference_is_matched_by_content_and_not_by_number(sql):
    register(sql, "money", money("a"))
    register(sql, ":.prod:money", money("z"), money("a"), money("a", "b"))
    source = json.dumps(json.loads(HOLDER), indent=2)
    metadata = {"properties": {"team": "sales"}}
    register(sql, "s", source, refs=reference("money", 1), metadata=Jsonb(metadata))

    assert promoted(sql) == [(":.prod:money", 2, "unchanged"), (":.prod:s", 1, "created")]
    assert sql.rows("SELECT refs, metadata, get_source(subject) FROM get_version(':.prod:s')") == [
        (reference("money", 2).obj, metadata, source)
    ]
    assert promoted(sql)[-1] == (":.prod:s", 1, "unchanged")
    assert promoted(sql, target="t") == [("t", 1, "created")]

    register(sql, ":.eu:common", money("a"))
    assert promoted(sql, target=":.eu:")[0] == (":.eu:common", 1, "unchanged")


def test_a_promotion_is_all_or_nothing_and_its_rehearsal_agrees(sql):
    register(sql, "money", money("a"))
    register(sql, "s", HOLDER, refs=reference("money", 1))
    register(sql, ":.prod:s", '"int"')
    head = sql.value("SELECT seq FROM audit_head()")
    for dry_run in (True, False):
        with pytest.raises(errors.CheckViolation, match=":.prod:s"):
            sql.execute("SELECT promote('s', ':.prod:', dry_run => %s)", [dry_run])
    assert sql.column("SELECT id FROM promote('s', ':.eu:', dry_run => true)") == [None, None]
    assert sql.value("SELECT seq FROM audit_head()") == head
    with pytest.raises(errors.InvalidParameterValue, match="itself"):
        promoted(sql, target=":.:")


def test_promoting_needs_the_right_to_each_subject_that_it_writes(sql):
    register(sql, "money", money("a"))
    register(sql, "s", HOLDER, refs=reference("money", 1))
    sql.execute("SELECT grant_subjects(':.prod:money', 'schemareg_admin')")
    writer = sql.as_role(sql.create_role("schemareg_writer"))
    with pytest.raises(errors.InsufficientPrivilege, match="money"):
        writer.execute("SELECT schemareg.promote('s', ':.prod:')")
    promoted(sql, "money")
    assert writer.value("SELECT count(*) FROM schemareg.promote('s', ':.prod:')") == 2


def test_a_deprecated_subject_says_so_and_keeps_working(http, http_db):
    front = Sql(http_db)
    http.ok("POST", "/subjects/money/versions", {"schema": money("a")})
    assert "deprecation" not in http.get("/subjects/money/versions/1").headers
    stored = http.ok(
        "PUT",
        f"{V1}/subjects/money/deprecation",
        {"sunset": "2040-01-31T18:00:00Z", "reason": "old"},
    )
    assert (stored["reason"], http.ok("GET", f"{V1}/deprecations")) == ("old", [stored])

    for _ in ("computed", "cached"):
        headers = http.get("/subjects/money/versions/1").headers
        assert headers["sunset"] == "Tue, 31 Jan 2040 18:00:00 GMT"
        since = http_db.value(
            "SELECT floor(extract(epoch FROM deprecated_at)) FROM schemareg.deprecations"
        )
        assert headers["deprecation"] == f"@{since}"

    holder = {"schema": HOLDER, "references": reference("money", 1).obj}
    http.ok("POST", "/subjects/money/versions", {"schema": money("a", "b")})
    http.ok("POST", "/subjects/s/versions", holder)
    http.ok("POST", "/subjects/s/versions", holder | {"references": reference("money", 2).obj})
    waiting = http.ok("GET", f"{V1}/attention?kind=accepted_warning")
    assert [(row["subject"], row["version"], row["rule"]) for row in waiting] == [
        ("money", 2, "subject_deprecated"),
        ("s", 1, "reference_deprecated"),
    ]

    http_db.execute("SELECT schemareg.set_policy('money', 'subject_deprecated')")
    assert not front.is_compatible("money", (money("c"), "AVRO"))
    http.ok("DELETE", f"{V1}/subjects/money/deprecation")
    assert "deprecation" not in http.get("/subjects/money/versions/1").headers
    for body, status in [
        ({"successor": "none"}, 404),
        ({"successor": "money"}, 400),
        ({"sunst": 1}, 400),
    ]:
        assert http.put(f"{V1}/subjects/money/deprecation", json=body).status_code == status


def test_warnings_wait_on_every_front_until_their_owner_has_seen_them(front):
    db = front.db
    for kind in FORMATS:
        front.set_level(kind, "NONE")
        front.register(kind, schema(kind, "id", "qty"))
        front.register(kind, schema(kind, "id", Field("quantity", number=3)))
    waiting = "SELECT subject FROM schemareg.attention WHERE rule = 'likely_rename' ORDER BY 1"
    assert db.column(waiting) == sorted(FORMATS)

    owner = db.create_role("schemareg_reader")
    db.execute("SELECT schemareg.grant_subjects('AVRO', %s)", [owner])
    with pytest.raises(errors.InsufficientPrivilege):
        db.as_role(db.create_role("schemareg_writer")).execute(
            "SELECT schemareg.acknowledge('AVRO', 2)"
        )
    db.as_role(owner).execute("SELECT schemareg.acknowledge('AVRO', 2, 'meant')")
    front.delete("JSON")
    assert db.column(waiting) == ["PROTOBUF"]
    assert db.rows(
        "SELECT actor, reason FROM schemareg.audit_log WHERE action = 'acknowledge'"
    ) == [(owner, "meant")]
    assert "likely_rename" in db.column("SELECT rule FROM schemareg.review_version('AVRO', 2)")
    assert db.rows("SELECT * FROM schemareg.review_version('AVRO', 1)") == []


def test_a_shared_type_is_followed_through_the_types_between(sql):
    register(sql, "money", money("a", "b"))
    register(
        sql,
        "line",
        record({"name": "price", "type": "Money"}, name="Line").text,
        refs=reference("money", 1),
    )
    register(
        sql, "s", record({"name": "line", "type": "Line"}).text, refs=reference("line", 1, "Line")
    )
    sql.execute("SELECT declare_consumer('s', 'a', fields => '{line.price.a}')")
    sql.execute("SELECT declare_consumer('s', 'all')")
    sql.execute("SELECT set_policy('%', 'protect_consumers')")

    [(consumer, path, effect, message)] = sql.rows(
        "SELECT consumer, path, effect, message FROM impact('money', %s)", [money("a")]
    )
    assert (consumer, path, effect, '"s"' in message) == ("all", "line.price.b", "starves", True)
    rules = "SELECT rule FROM review('money', %s) WHERE rule <> 'rollout_order'"
    assert sql.column(rules, [money("a")]) == ["consumer_affected", "embedded_in", "embedded_in"]
    assert sql.column(rules, [money("a").replace("Money", "Cash")]).count("breaks_referrer") == 2

    register(sql, "money", money("a"))
    assert sql.rows(
        "SELECT subject, name, referenced_version, latest_version FROM stale_references"
    ) == [("line", "Money", 1, 2)]


def test_messages_over_http(http):
    http.ok("POST", "/subjects/s/versions", {"schema": '["null", "long"]'})
    assert http.ok("POST", f"{V1}/subjects/s/serialize", {"value": None}) == {
        "message": "000000000100"
    }
    read = {"id": 1, "context": ".", "schema_type": "AVRO", "value": 1}
    assert http.ok("POST", f"{V1}/deserialize", {"message": "00000000010202"}) == read
    assert (
        http.ok("POST", f"{V1}/deserialize", {"message": "AAAAAAECAg==", "encoding": "base64"})
        == read
    )
    for message, status, cause in [
        ("0z", 400, "hex"),
        ("07", 422, "wire format"),
        ("0000000009", 404, "not found"),
    ]:
        answer = http.post(f"{V1}/deserialize", json={"message": message})
        assert (answer.status_code, cause in answer.json()["message"]) == (status, True), (
            answer.text
        )
    for body, is_valid in [
        ({"value": 1}, True),
        ({"value": "x"}, False),
        ({"message": "0000000001"}, False),
    ]:
        answer = http.ok("POST", f"{V1}/subjects/s/validate", body)
        assert (answer["is_valid"], not answer["violations"]) == (is_valid, is_valid)


def test_the_command_restores_promotes_and_searches(schemareg, http):
    http.ok("POST", "/subjects/s/versions", {"schema": avro("email")})
    http.ok("POST", "/subjects/t/versions", {"schema": '"int"'})
    http.ok("DELETE", "/subjects/s")
    assert schemareg("restore", "s").startswith(
        "s: restored version 1, id 1\nThe level is BACKWARD."
    )
    assert "would become :.prod:s version 1" in schemareg("promote", "s", ":.prod:", "--dry-run")
    assert "incompatible" in schemareg("promote", "s", "t", status=1)
    assert schemareg("search", "ema") == "s  version 1, id 1  field: email\n"
