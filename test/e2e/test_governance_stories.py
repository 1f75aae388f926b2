"""Incidents that governance is there to stop, from start to end, and the manual's examples."""

import json
import os
import re
import subprocess
import sys

import psycopg
import pytest

from cluster import TOP, free_port, wait_until
from governed import Field, RefusedError, Rest, Sql, avro, record, schema, set_policy


def test_a_forgotten_none_expires_is_listed_and_its_rename_is_seen(http, http_db):
    db, rest, subject = http_db, Rest(http, http_db), "orders.placed-value"
    rest.register(subject, avro("id", Field("amount", required=True)))
    rest.declare(subject, "fraud")
    rest.register(subject, avro("id", "amount"))
    rest.declare(subject, "warehouse")
    rest.declare(subject, "finance", fields=["amount"])
    rest.declare(subject, "shipping", fields=["id"])

    set_policy(db, "%", "none_expires", {"after": "1 day"})
    rest.set_level(subject, "NONE", reason="INC-4711")
    [item] = http.ok("GET", "/schemareg/v1/attention?kind=level_none")
    assert (item["subject"], item["actor"], item["reason"]) == (subject, "anonymous", "INC-4711")
    assert item["expires_at"] > item["since"]
    [change] = [entry for entry in http.ok("GET", "/schemareg/v1/audit") if entry["alert"]]
    assert (change["actor"], change["front"], change["reason"]) == ("anonymous", "http", "INC-4711")

    cents = avro("id", Field("amount_cents", required=True))
    findings = rest.review(subject, cents)
    assert {"likely_rename", "unit_changed"} <= {finding.rule for finding in findings}
    named = [f.message.split('"')[1] for f in findings if f.rule == "consumer_affected"]
    assert named == ["finance", "fraud", "warehouse"]
    assert ("fraud", "amount", "breaks") in rest.impact(subject, cents)
    assert rest.is_compatible(subject, cents)

    set_policy(db, "%", "none_expires", {"after": "0.2 seconds"})
    rest.set_level(subject, "NONE")
    wait_until(lambda: not rest.is_compatible(subject, cents), "NONE to lapse")
    with pytest.raises(RefusedError):
        rest.register(subject, cents)
    assert http.ok("GET", "/schemareg/v1/attention?kind=level_none") == []


def test_a_regulated_payment_stream(http, http_db):
    db, subject = http_db, "prod.payments.transfer-value"
    decimal = {"type": "bytes", "logicalType": "decimal", "precision": 18, "scale": 5}
    amount = {"name": "instrAmt", "type": decimal}
    label = {"name": "pdplClassification", "type": "string"}
    memo = {"name": "memo", "type": "string", "default": ""}
    marked = {**memo, "doc": "DEPRECATED: use reference"}
    reference = {"name": "reference", "type": "string", "default": ""}

    for rule, options in [
        ("minimum_level", {"level": "FULL"}),
        ("no_float_money", {}),
        ("decimal_changed", {}),
        ("required_field", {"path": "pdplClassification"}),
        ("deprecate_before_remove", {"versions": 2}),
    ]:
        set_policy(db, "prod.payments.%", rule, options)
    ci_role = db.create_role("schemareg_reader", password="secret")
    developer_role = db.create_role("schemareg_writer", password="secret")
    db.execute("SELECT schemareg.grant_subjects('prod.%%', %s)", [ci_role])

    with db.cluster.http(auth=(developer_role, "secret")) as developer:
        body = {"schema": record(amount, label).text}
        assert developer.post(f"/subjects/{subject}/versions", json=body).status_code == 403
        developer.ok("POST", "/subjects/dev.payments.transfer-value/versions", body)

    with db.cluster.http(auth=(ci_role, "secret")) as client:
        ci = Rest(client, db)
        first = ci.register(subject, record(amount, label, memo))
        ci.register(subject, record(amount, label, marked))
        for fields, rule in [
            ([amount, marked], "required_field"),
            ([amount, label], "deprecate_before_remove"),
            ([amount, label, marked, {"name": "fee", "type": "double", "default": 0}], "float"),
            ([amount, label, marked, {"name": "iban", "type": "string"}], "iban"),
            ([{**amount, "type": {**decimal, "scale": 2}}, label, marked], "decimal_changed"),
        ]:
            with pytest.raises(RefusedError, match=rule):
                ci.register(subject, record(*fields))
        ci.register(subject, record(amount, label, marked, reference))
        ci.register(subject, record(amount, label, reference))
        ci.delete(subject)
        assert "memo" in client.ok("GET", f"/schemas/ids/{first}")["schema"]
        assert client.ok("GET", f"/subjects/{subject}/versions?deleted=true") == [1, 2, 3, 4]

    with pytest.raises(RefusedError, match="minimum"):
        Rest(http, db).set_level(subject, "NONE")
    start = len(db.cluster.log())
    db.execute("SET schemareg.log_audit = on")
    Sql(db).set_level("dev.payments.transfer-value", "NONE")
    [line] = re.findall("schemareg audit: (.*)", db.cluster.log()[start:])
    event = json.loads(line)
    assert (event["alert"], event["new_level"]) == (True, "NONE")
    verify = "SELECT * FROM schemareg.verify_audit(%s, decode(%s, 'hex'))"
    assert db.rows(verify, [event["seq"], event["hash"]]) == []
    actors = "SELECT DISTINCT created_by FROM schemareg.archive WHERE subject = %s"
    assert db.column(actors, [subject]) == [ci_role]


def test_an_owner_learns_who_reads_and_consumers_hear_of_each_version(db):
    owner, billing, search = (Sql(db.as_role(db.create_role("schemareg_reader"))) for _ in range(3))
    db.execute("SELECT schemareg.grant_subjects('users%%', %s, '#users')", [owner.db.role])
    owner.register("users", avro("id", "email", "fax"))
    billing.declare("users", "billing", fields=["id", "email"])
    search.declare("users", "search")
    listener = billing.db.connect()
    listener.execute("LISTEN schemareg")

    assert owner.impact("users", avro("id", "email")) == [("search", "fax", "starves")]
    contacts = "SELECT contact FROM schemareg.owners WHERE 'users' LIKE pattern"
    assert search.db.column(contacts) == ["#users"]
    set_policy(db, "users", "protect_consumers")
    with pytest.raises(RefusedError, match="search"):
        owner.register("users", avro("id", "email"))
    search.declare("users", "search", fields=["id"])
    owner.register("users", avro("id", "email"))

    *_, event = (json.loads(n.payload) for n in listener.notifies(timeout=30, stop_after=3))
    assert (event["action"], event["subject"], event["version"]) == ("register", "users", 2)
    assert billing.diff("users", 1, event["version"]) == [("fax", "removed", "long", None)]


def test_a_dbas_quarterly_questions_have_answers(db):
    admin = Sql(db.as_role(db.create_role("schemareg_admin")))
    for kind, name in [("AVRO", "email"), ("PROTOBUF", "email"), ("JSON", "phone")]:
        admin.register(kind, schema(kind, name))
    admin.set_level("JSON", "NONE", "prototype")
    admin.delete("AVRO")
    admin.register("AVRO", avro("id", "email"))

    reader = db.as_role(db.create_role("schemareg_reader"))
    on_none = "SELECT subject, actor, since <= now() FROM schemareg.attention"
    assert reader.rows(on_none) == [("JSON", admin.db.role, True)]
    emails = "SELECT subject, version FROM schemareg.fields WHERE name = 'email' ORDER BY 1"
    assert reader.rows(emails) == [("AVRO", 2), ("PROTOBUF", 1)]
    head = reader.rows("SELECT seq, hash FROM schemareg.audit_head()")[0]
    assert reader.rows("SELECT * FROM schemareg.verify_audit(%s, %s)", head) == []

    copy = db.cluster.create_database(extension=False)
    dump = db.cluster.run("pg_dump", db.name).stdout
    db.cluster.run("psql", "-v", "ON_ERROR_STOP=1", copy.name, input=dump)
    ids = "SELECT id, subject, version, schema FROM schemareg.archive ORDER BY 1"
    assert copy.rows(ids) == db.rows(ids)
    assert copy.rows("SELECT * FROM schemareg.verify_audit(%s, %s)", head) == []
    assert copy.rows(on_none) == reader.rows(on_none)
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        copy.execute("DELETE FROM schemareg.audit_log")


def test_the_manuals_examples_print_what_it_shows(new_cluster):
    """A block of SQL prints the block of text after it or, without one, succeeds."""
    cluster = new_cluster().start()
    db = cluster.create_database()
    page = (TOP / "docs" / "governance.md").read_text()
    examples = re.findall(r"```sql\n(.*?)```(?:\s*```text\n(.*?)```)?", page, re.DOTALL)
    assert sum(bool(shown) for _, shown in examples) >= 6
    for commands, shown in examples:
        stop = f"ON_ERROR_STOP={int(not shown)}"
        result = cluster.run("psql", "-Xq", "-P", "footer=off", "-v", stop, db.name, input=commands)
        if shown:
            assert sorted((result.stdout + result.stderr).split()) == sorted(shown.split()), (
                result.stdout + result.stderr
            )


def run_gate(url, folder, *options, **environment):
    result = subprocess.run(
        [sys.executable, TOP / "examples" / "ci_gate.py", url, folder, *options],
        env={**os.environ, "no_proxy": "*", **environment},
        capture_output=True,
        text=True,
        check=False,
    )
    return result.returncode, result.stdout + result.stderr


def test_the_ci_gate_prints_findings_and_consumers_and_fails_on_errors(http, http_db, tmp_path):
    front = Sql(http_db)
    front.register("orders 100%", avro("id", "amount"))
    front.declare("orders 100%", "finance")
    front.register("money", record({"name": "units", "type": "long"}, name="Money"))
    (tmp_path / "orders 100%.AVSC").write_text(f"\ufeff{avro('id', 'amount_cents').text}\r\n")
    (tmp_path / "nested").mkdir()
    (tmp_path / "nested" / "events.proto").write_text(schema("PROTOBUF", "id").text)
    (tmp_path / "pay.avsc").write_text(record({"name": "sum", "type": "Money"}).text)
    (tmp_path / "pay.refs").write_text('[{"name": "Money", "subject": "money", "version": 1}]')

    status, output = run_gate(http.url, tmp_path)
    assert status == 0, output
    for expected in ["warning: likely_rename", "consumer finance starves", "3 of 3"]:
        assert expected in output
    assert run_gate(http.url, tmp_path, "--strict")[0] == 1

    set_policy(http_db, "%", "protect_consumers")
    (tmp_path / "broken.json").write_text("{")
    (tmp_path / "wide.json").write_text("{}", encoding="utf-16")
    status, output = run_gate(http.url, tmp_path)
    assert status == 1
    for expected in ["error: protect_consumers", "broken.json: FAILED", "not UTF-8", "2 of 5"]:
        assert expected in output
    assert http_db.value("SELECT count(*) FROM schemareg.archive") == 2


def test_the_ci_gate_does_not_pass_what_it_could_not_check(http, http_db, tmp_path):
    assert run_gate(http.url, tmp_path)[0] == 2
    (tmp_path / "s.avsc").write_text('"int"')
    assert run_gate(f"http://127.0.0.1:{free_port()}", tmp_path)[0] == 2
    user = http_db.create_role("schemareg_reader", password="right")
    for password, expected in [("wrong", 2), ("right", 0)]:
        login = {"SCHEMA_REGISTRY_USER": user, "SCHEMA_REGISTRY_PASSWORD": password}
        assert run_gate(http.url, tmp_path, **login)[0] == expected
