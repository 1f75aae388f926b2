"""Owners, consumers, and what a proposed schema would do to each."""

import psycopg
import pytest

from governed import FORMATS, Field, Sql, avro, schema

DENIED = psycopg.errors.InsufficientPrivilege


def test_an_owned_subject_is_closed_to_other_writers(db):
    team = db.create_role("schemareg_reader")
    member = Sql(db.as_role(db.create_role(team)))
    writer = Sql(db.as_role(db.create_role("schemareg_writer")))
    db.execute("SELECT schemareg.grant_subjects('pay.%%', %s, 'pay@example.com')", [team])

    member.register("pay.a", avro("id"))
    writer.register("other", avro("id"))
    insert = "INSERT INTO schemareg.subject_versions (subject, schema) VALUES ('pay.b', '\"int\"')"
    Sql(db).set_config("side", {"alias": "pay.a"})
    for trespass in [
        lambda: writer.register("pay.a", avro("id", "more")),
        lambda: writer.register(":.:pay.a", avro("id", "more")),
        lambda: writer.register("side", avro("id", "more")),
        lambda: writer.db.execute(insert),
        lambda: writer.delete("pay.a"),
    ]:
        with pytest.raises(DENIED, match=r"pay@example\.com"):
            trespass()
    for overreach in [
        lambda: member.register("other", avro("id", "more")),
        lambda: member.set_level("pay.a", "NONE"),
        lambda: member.db.execute("SELECT schemareg.grant_subjects('%', current_user)"),
    ]:
        with pytest.raises(DENIED):
            overreach()
    member.db.execute(insert)
    member.delete("pay.b")
    member.set_level("pay.a", "BACKWARD")

    db.execute("SELECT schemareg.revoke_subjects('pay.%%', %s)", [team])
    writer.register("pay.a", avro("id", "more"))
    with pytest.raises(DENIED):
        member.register("pay.a", avro("id", "more", "again"))


def test_the_first_owner_closes_a_subject_to_a_writer_that_is_connected(http_cluster, http_db):
    role = http_db.create_role("schemareg_writer", password="secret")
    session = Sql(http_db.as_role(role))
    with http_cluster.http(auth=(role, "secret")) as client:
        session.register("s", avro("id"))
        client.ok("POST", "/subjects/s/versions", {"schema": avro("id", "a").text})
        http_db.execute("SELECT schemareg.grant_subjects('s', 'postgres')")
        with pytest.raises(DENIED):
            session.register("s", avro("id", "b"))
        body = {"schema": avro("id", "b").text}
        assert client.post("/subjects/s/versions", json=body).status_code == 403
        assert client.delete("/subjects/s").status_code == 403


def test_an_owner_must_exist_and_a_dropped_one_lets_nobody_in(db):
    with pytest.raises(psycopg.errors.InvalidParameterValue, match="does not exist"):
        db.execute("SELECT schemareg.grant_subjects('%', 'nobody_at_all')")
    team = db.create_role()
    db.execute("SELECT schemareg.grant_subjects('s', %s)", [team])
    db.execute(f"DROP ROLE {team}")
    with pytest.raises(DENIED):
        Sql(db.as_role(db.create_role("schemareg_writer"))).register("s", avro("id"))


def test_a_reader_declares_and_only_it_or_an_admin_changes_that(db):
    Sql(db).register("s", avro("id", "amount"))
    reader, other = (Sql(db.as_role(db.create_role("schemareg_reader"))) for _ in range(2))
    reader.declare("s", "billing", fields=["amount"])
    Sql(db).register("s", avro("id", "amount", "note"))
    listed = "SELECT consumer, version, fields, declared_by FROM schemareg.consumers"
    assert db.rows(listed) == [("billing", 1, ["amount"], reader.db.role)]

    drop = "SELECT schemareg.drop_consumer('s', 'billing')"
    with pytest.raises(DENIED):
        other.declare("s", "billing")
    with pytest.raises(DENIED):
        other.db.execute(drop)
    Sql(db).declare("s", "billing")
    assert db.rows(listed) == [("billing", 2, None, reader.db.role)]
    reader.db.execute(drop)
    assert db.rows(listed) == []


def test_impact_names_who_breaks_and_who_starves_even_under_none(front):
    front.set_default_level("NONE")
    for kind in FORMATS:
        front.register(kind, schema(kind, "id", "code", "amount"))
        front.declare(kind, "all")
        for name in ["id", "code", "amount"]:
            front.declare(kind, f"reads {name}", fields=[name])
        # A Protobuf reader skips a field of another wire type.
        retyped = "starves" if kind == "PROTOBUF" else "breaks"
        assert sorted(front.impact(kind, schema(kind, "id", Field("code", "string")))) == [
            ("all", "amount", "starves"),
            ("all", "code", retyped),
            ("reads amount", "amount", "starves"),
            ("reads code", "code", retyped),
        ]
        assert front.impact(kind, schema(kind, "id", "code", "amount")) == []


def test_consumers_are_listed_and_dropped_over_http(http, http_db):
    Sql(http_db).register("s", avro("id"))
    path = "/schemareg/v1/subjects/s/consumers"
    declared = http.ok("PUT", f"{path}/a%2Fb", {"fields": ["id"], "reason": "new service"})
    assert (declared["consumer"], declared["version"], declared["fields"]) == ("a/b", 1, ["id"])
    assert http.ok("GET", path) == http.ok("GET", "/schemareg/v1/consumers") == [declared]
    assert http.ok("DELETE", f"{path}/a%2Fb") == declared
    assert http.ok("GET", path) == []
    assert http.delete(f"{path}/a%2Fb").status_code == 404
