"""The views of schemareg_api, the request functions, and what nginx adds."""

import json
import socket
from http.client import HTTPResponse
from urllib.parse import urlsplit

import psycopg
import pytest
from api import Api, properties, record, reference, referrer
from real_postgrest import bearer

from cluster import Http


@pytest.fixture
def views(postgrest):
    """Sends a request to PostgREST itself, and gives the status and the body."""
    with Http(postgrest.inner_url, verify=False) as http:

        def send(method, path, body=None, role="operator", prefer="return=representation"):
            response = http.request(
                method, path, json=body, headers=bearer(role) | {"Prefer": prefer}
            )
            return response.status_code, response.json() if response.content else None

        yield send


def refusal(outcome):
    """The status, and Confluent's code."""
    status, error = outcome
    return status, int(error["details"])


def test_versions(views, postgrest):
    status, (inner,) = views(
        "POST", "/versions", {"subject": "a/é %", "schema": record(name="Inner")}
    )
    assert (status, inner["subject"], inner["version"], inner["schemaType"]) == (
        201,
        "a/é %",
        1,
        "AVRO",
    )
    fields = {
        "references": [reference("a/é %")],
        "metadata": properties(k="v"),
        "schema": referrer(),
    }
    _, (outer,) = views("POST", "/versions", {"subject": "outer", **fields}, role="producer")
    assert outer == {**outer, **fields, "id": inner["id"] + 1}
    assert views("POST", "/versions", {"subject": "outer", **fields}) == (201, [outer])
    assert views("GET", "/versions?subject=eq.outer", role=None) == (200, [outer])

    def post(**row):
        return refusal(views("POST", "/versions", row))

    assert post(subject="outer", schema='"int"') == (409, 40901)
    assert post(subject="s", schema="{") == (422, 42201)
    assert post(subject="s", schema='"int"', version=2) == (422, 42201)
    assert post(subject="s", schema='"int"', id=9) == (422, 42205)
    assert post(subject="s" * 2000, schema='"int"') == (422, 42209)
    assert post(schema='"int"') == post(subject="", schema='"int"') == (422, 42208)
    assert refusal(views("PATCH", "/versions", {"schema": '"int"'})) == (405, 405)
    assert refusal(views("DELETE", f"/versions?id=eq.{inner['id']}")) == (422, 42206)

    assert views("DELETE", "/versions?subject=eq.outer", role="producer") == (200, [outer])
    assert views("GET", "/versions") == (200, [inner])
    audited = "SELECT actor, front FROM schemareg.audit_log WHERE subject = 'outer'"
    assert set(postgrest.db.rows(audited)) == {("registry_producer", "postgrest")}


def test_subjects_and_schemas(views, postgrest):
    for subject, field in [("s", "a"), ("s", "b"), (":.c:t", "a")]:
        views("POST", "/versions", {"subject": subject, "schema": record(field)})
    subject = {"subject": "s", "context": ".", "versions": [1, 2]}
    assert views("GET", "/subjects?context=eq..", role=None) == (200, [subject])
    for view, row in {"subjects": {"subject": "x"}, "schemas": {"schema": '"int"'}}.items():
        assert views("POST", f"/{view}", row)[0] == views("PATCH", f"/{view}", row)[0] == 405
    assert views("DELETE", "/schemas")[0] == 405

    views("POST", "/config", {"subject": "s", "alias": ":.c:t"})
    assert refusal(views("DELETE", "/subjects?subject=eq.s")) == (409, 409)
    views("DELETE", "/config")
    assert views("DELETE", "/subjects?subject=eq.s", role="producer") == (200, [subject])
    assert [row["subject"] for row in views("GET", "/subjects")[1]] == [":.c:t"]

    _, (schema,) = views("GET", "/schemas?id=eq.2", role=None)
    assert (schema["schema"], schema["schemaType"], schema["context"]) == (record("b"), "AVRO", ".")
    postgrest.db.execute("SELECT schemareg.delete_subject('s', permanent => true)")
    assert views("GET", "/schemas?id=eq.2") == (200, [])


def test_config(views, postgrest):
    path = "/config?subject=eq.s"
    status, (row,) = views("POST", "/config", {"subject": "s", "compatibilityLevel": "full"})
    assert (status, row["compatibilityLevel"], row["normalize"]) == (201, "FULL", None)
    settings = {"normalize": True, "defaultMetadata": properties(k="v")}
    assert views("PATCH", path, settings) == views("GET", path) == (200, [{**row, **settings}])
    assert views("PATCH", path, dict.fromkeys(settings)) == views("GET", path) == (200, [row])

    assert refusal(views("PATCH", path, {"compatibilityLevel": "X"})) == (422, 42203)
    assert refusal(views("PATCH", path, {"subject": "t"})) == (422, 422)
    assert refusal(views("POST", "/config", {"subject": "a\tb"})) == (422, 42208)
    assert views("DELETE", path) == (200, [row])
    assert views("GET", "/config") == (200, [])

    views("POST", "/config", {"subject": ":.:", "compatibilityLevel": "FORWARD"})
    assert postgrest.db.value("SELECT schemareg.get_default_compatibility()") == "FORWARD"


def test_a_write_of_several_rows_is_all_or_nothing(postgrest):
    insert = "INSERT INTO schemareg_api.versions (subject, schema) VALUES ('s', %s), ('s', %s)"
    with pytest.raises(psycopg.Error) as caught:
        postgrest.db.execute(insert, ['"long"', '"int"'])
    assert (caught.value.sqlstate, postgrest.db.rows("TABLE schemareg.archive")) == ("PT409", [])
    postgrest.db.execute(insert, ['"int"', '"long"'])
    assert postgrest.db.column("SELECT versions FROM schemareg_api.subjects") == [[1, 2]]


def test_a_temporary_level_stays_temporary(views, postgrest):
    db = postgrest.db
    db.execute("SELECT schemareg.set_compatibility('s', 'NONE', 'why', now() + interval '1 hour')")
    assert views("PATCH", "/config", {"normalize": True})[1][0]["compatibilityLevel"] == "NONE"
    levels = db.rows("SELECT compatibility, temporary_level FROM schemareg.config")
    assert levels == [(None, "NONE")]

    db.execute("SELECT schemareg.set_compatibility('t', 'NONE', 'why', now() + interval '0.3 s')")
    db.execute("SELECT pg_sleep(0.3)")
    assert views("GET", "/config?subject=eq.t") == (200, [])


def test_mode(views):
    views("POST", "/versions", {"subject": "s", "schema": record("a")})
    row = {"subject": "s", "mode": "READONLY"}
    assert views("POST", "/mode", {"subject": "s", "mode": "readonly"}) == (201, [row])
    assert views("GET", "/mode", role=None) == (200, [row])
    assert refusal(views("POST", "/versions", {"subject": "s", "schema": record()})) == (422, 42205)
    assert refusal(views("DELETE", "/subjects")) == (422, 42205)
    assert refusal(views("PATCH", "/mode", {"mode": "IMPORT"})) == (422, 42205)
    assert refusal(views("PATCH", "/mode", {"mode": "X"})) == (422, 42204)
    assert refusal(views("POST", "/mode", {"subject": "t"})) == (422, 42204)
    row["mode"] = "READWRITE"
    assert (
        views("PATCH", "/mode", {"mode": "READWRITE"}) == views("DELETE", "/mode") == (200, [row])
    )


def test_the_views_respect_the_callers_rights(views, postgrest):
    version = {"subject": "s", "schema": '"int"'}
    views("POST", "/versions", version)
    assert views("POST", "/versions", {**version, "subject": "t"}, role=None)[0] == 401
    assert views("DELETE", "/versions", role="anonymous")[0] == 401
    assert views("DELETE", "/subjects", role="anonymous")[0] == 401
    level = {"subject": "s", "compatibilityLevel": "NONE"}
    assert views("POST", "/config", level, role="producer")[0] == 403
    assert views("POST", "/mode", {"subject": "s", "mode": "READONLY"}, role="producer")[0] == 403

    outsider = postgrest.db.as_role(postgrest.db.create_role())
    for source in [
        "subjects",
        "versions",
        "schemas",
        "config",
        "mode",
        "request('')",
        "audit",
        "attention",
        "fields",
        "consumers",
        "diff('s', 1)",
    ]:
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            outsider.execute(f"SELECT FROM schemareg_api.{source}")


def test_a_token_reaches_the_router_through_nginx(postgrest):
    with Api(postgrest.url, postgrest.db, "postgrest") as api:
        assert api.register_code("s", '"int"') == 40301
        api.headers.update(bearer("producer"))
        api.register("s", '"int"')
        assert api.code("PUT", "/config/s", {"compatibility": "NONE"}) == 40301

        # A client cannot turn its GET into something else.
        assert api.ok("GET", "/subjects", headers={"X-Schemareg-Method": "DELETE"}) == ["s"]
    audited = postgrest.db.rows("SELECT DISTINCT actor, login, front FROM schemareg.audit_log")
    assert audited == [("registry_producer", "authenticator", "postgrest")]


def test_a_producer_may_restate_only_the_level_in_effect(postgrest):
    with Api(postgrest.url, postgrest.db, "postgrest") as api:
        api.headers.update(bearer("producer"))
        assert api.configure("s", compatibility="BACKWARD") == {"compatibility": "BACKWARD"}
        assert api.code("GET", "/config/s") == 40408
        assert api.code("PUT", "/config/s", {"compatibility": "FULL"}) == 40301


@pytest.mark.slow
def test_a_write_behind_an_open_transaction_is_retriable(postgrest):
    db = postgrest.db
    with db.connect(autocommit=False) as holder, Api(postgrest.url, db, "postgrest") as api:
        holder.execute("SELECT schemareg.register('t', %s)", [record()])
        api.headers.update(bearer("producer"))
        response = api.post("/subjects/s/versions", json={"schema": record()}, timeout=60)
        assert (response.status_code, response.json()["error_code"]) == (503, 50002)
        assert api.read("/subjects") == []


def test_the_stable_twin_changes_nothing(postgrest):
    db = postgrest.db
    db.execute("SELECT schemareg.register('s', '\"int\"')")
    headers = {"x-schemareg-method": "DELETE", "x-schemareg-target": "/subjects/s"}
    with db.connect(autocommit=False) as connection:
        connection.execute("SELECT set_config('request.headers', %s, true)", [json.dumps(headers)])
        for function, status in [("read_request", "503"), ("request", "200")]:
            connection.execute(f"SELECT schemareg_api.{function}('')")
            assert connection.execute("SHOW response.status").fetchone() == (status,)
    with pytest.raises(psycopg.Error, match="X-Schemareg-Method"):
        db.execute("SELECT schemareg_api.request('')")


def test_what_nginx_refuses_has_confluents_shape(postgrest):
    address = urlsplit(postgrest.url)
    for head, code in [
        (b"GET /subjects/\xff HTTP/1.0", 400),
        (b"GET /subjects/%zz HTTP/1.0", 400),
        (b"GET /subjects/..%2F..%2Fa/versions HTTP/1.0", 400),
        (b"GET /subjects HTTP/1.0\r\nAccept: \xff", 400),
        (b"GET /subjects HTTP/1.0\r\nCookie: " + b"x" * 9000, 400),
        (b"POST /subjects/s HTTP/1.0\r\nContent-Length: 17000000", 413),
    ]:
        with socket.create_connection((address.hostname, address.port)) as connection:
            connection.sendall(head + b"\r\n\r\n")
            response = HTTPResponse(connection)
            response.begin()
            assert response.status == json.load(response)["error_code"] == code, head[:40]


def test_a_callers_text_reaches_only_the_body_of_a_refusal(postgrest):
    text = "x\r\nSet-Cookie: taken"
    with Http(postgrest.inner_url, headers=bearer("operator"), verify=False) as http:
        assert http.post("/versions", json={"subject": "s", "schema": '"int"'}).status_code == 201
        for body, status, reason in [
            ({"schema": '"string"'}, 409, "Conflict"),
            ({"schema": '"int"', "schemaType": text}, 422, "Unprocessable"),
        ]:
            response = http.post("/versions", json={"subject": "s", **body})
            assert (response.status_code, response.json()["code"]) == (status, f"PT{status}")
            assert response.reason_phrase.startswith(reason)
            assert "set-cookie" not in response.headers
        assert text in response.json()["message"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "https://example.com"}, 403),
        ({"Origin": "null", "Sec-Fetch-Site": "none"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "none"}, 200),
        ({"Origin": "http://127.0.0.1:81", "Host": "127.0.0.1:81"}, 200),
        ({"Origin": "http://localhost", "Host": "localhost"}, 200),
        ({"Origin": "http://[::1]:81", "Host": "[::1]:81"}, 200),
        ({"Origin": "http://127.0.0.1:82", "Host": "127.0.0.1:81"}, 403),
        ({"Origin": "http://rebound.example", "Host": "rebound.example"}, 403),
        ({"Origin": "http://127.0.0.1.example", "Host": "127.0.0.1.example"}, 403),
        ({"Origin": "http://localhost.example", "Host": "localhost.example"}, 403),
    ],
)
def test_both_fronts_let_a_web_page_only_read(api, headers, status):
    with Http(api.url, headers=headers, verify=False) as http:
        response = http.post("/subjects/s/versions", json={"schema": '"int"'})
        assert response.status_code == status
        assert response.json().get("error_code") == (403 if status == 403 else None)
        assert http.ok("GET", "/subjects") == (["s"] if status == 200 else [])


def test_a_write_has_no_body_unless_one_is_asked_for(views):
    assert views("POST", "/versions", {"subject": "s", "schema": '"int"'}, prefer="") == (201, None)
    assert views("DELETE", "/versions", prefer="") == (204, None)


@pytest.mark.parametrize(
    ("view", "column", "first", "second"),
    [("config", "compatibilityLevel", "FULL", "NONE"), ("mode", "mode", "READWRITE", "READONLY")],
)
def test_an_upsert_merges_or_is_ignored(views, view, column, first, second):
    for value, resolution, stored in [
        (first, "ignore", first),
        (second, "ignore", first),
        (second, "merge", second),
    ]:
        row = {"subject": "s", column: value}
        assert views("POST", f"/{view}", row, prefer=f"resolution={resolution}-duplicates")[0] < 300
        assert views("GET", f"/{view}?select={column}") == (200, [{column: stored}])


def test_embedding(views, postgrest):
    views("POST", "/versions", {"subject": "s", "schema": record("a")})
    views("POST", "/config", {"subject": "s", "compatibilityLevel": "FULL"})
    postgrest.db.execute("SELECT schemareg.declare_consumer('s', 'billing')")
    select = "versions(version),consumers(consumer),config(compatibilityLevel)"
    assert views("GET", f"/subjects?select={select}", role=None)[1] == [
        {
            "versions": [{"version": 1}],
            "consumers": [{"consumer": "billing"}],
            "config": {"compatibilityLevel": "FULL"},
        }
    ]
    assert views("GET", "/versions?select=subjects(context),fields(name)", role=None)[1] == [
        {"subjects": {"context": "."}, "fields": [{"name": "a"}]}
    ]


def test_the_views_and_functions_of_oversight(views, postgrest):
    for schema in (record("a"), record("a", "b")):
        views("POST", "/versions", {"subject": "s", "schema": schema})
    postgrest.db.execute(
        "SELECT schemareg.declare_consumer('s', 'c'), schemareg.set_compatibility('s', 'NONE')"
    )

    def read(method, path, body=None):
        status, rows = views(method, path, body, role=None)
        assert status == 200, rows
        return rows

    assert read("GET", "/audit?seq=eq.1&select=action") == [{"action": "register"}]
    assert read("GET", "/attention?select=kind") == [{"kind": "level_none"}]
    assert read("GET", "/fields?name=eq.b&select=version,tags") == [{"version": 2, "tags": []}]
    assert read("GET", "/consumers?select=consumer") == [{"consumer": "c"}]
    for view in ("audit", "attention", "fields", "consumers"):
        assert views("DELETE", f"/{view}")[0] == 405

    proposal = {"subject": "s", "schema": record("a", "c")}
    assert "consumer_affected" in [row["rule"] for row in read("POST", "/rpc/review", proposal)]
    assert [row["path"] for row in read("POST", "/rpc/impact", proposal)] == ["b"]
    assert [row["change"] for row in read("GET", "/rpc/diff?subject=s&from_version=1")] == ["added"]
    assert refusal(views("GET", "/rpc/diff?subject=none&from_version=1")) == (404, 40401)
    assert refusal(views("POST", "/rpc/review", proposal | {"schema": "{"})) == (422, 42201)
