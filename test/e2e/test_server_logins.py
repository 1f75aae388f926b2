"""Basic logins with a role's own password."""

import base64
import select
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from psycopg import sql

from serving import cached, connect, read_response, register, schema

SECRET = "s3cr3t: pässword"


def basic(user, password):
    return "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()


def get_subjects(cluster, authorization):
    request = f"GET /subjects HTTP/1.1\r\nHost: x\r\nAuthorization: {authorization}\r\n\r\n"
    return connect(cluster, request.encode())


def test_a_caller_has_the_rights_of_its_role_and_is_audited(http_cluster, http_db):
    reader = http_db.create_role("schemareg_reader", password=SECRET)
    writer = http_db.create_role("schemareg_writer", name='Zoë "ci"', password=SECRET)
    with http_cluster.http() as http:
        assert register(http, "s", schema(), auth=(reader, SECRET)).status_code == 403
        assert register(http, "s", schema(), auth=(writer, SECRET)).status_code == 200
        assert http.get("/subjects", auth=(reader, SECRET)).json() == ["s"]
        level = {"compatibility": "NONE"}
        assert http.put("/config", json=level, auth=(writer, SECRET)).status_code == 403
    audit = "SELECT DISTINCT actor, login, client_addr, front FROM schemareg.audit_log"
    assert http_db.rows(audit) == [(writer, writer, "127.0.0.1", "http")]


def test_what_ends_a_login_applies_to_the_next_request(http_cluster, http_db):
    changes = {
        "ALTER ROLE {} PASSWORD 'another'": "password does not match",
        "ALTER ROLE {} PASSWORD NULL": "has no password",
        f"SET password_encryption = md5; ALTER ROLE {{}} PASSWORD '{SECRET}';"
        " RESET password_encryption": "not stored as SCRAM",
        "ALTER ROLE {} NOLOGIN": "lacks LOGIN",
        "ALTER ROLE {} SUPERUSER": "is a superuser",
        "ALTER ROLE {} VALID UNTIL '2001-01-01'": "VALID UNTIL has passed",
        "REVOKE schemareg_reader FROM {}": "does not belong to schemareg_reader",
        "ALTER ROLE {} RENAME TO renamed": "does not exist",
        "DROP ROLE {}": "does not exist",
    }
    refused = []
    for change, reason in changes.items():
        role = http_db.create_role("schemareg_reader", password=SECRET)
        connection = get_subjects(http_cluster, basic(role, SECRET))
        assert read_response(connection) == (200, b"[]")
        http_db.execute(sql.SQL(change).format(sql.Identifier(role)))
        request = f"GET /subjects HTTP/1.1\r\nHost: x\r\nAuthorization: {basic(role, SECRET)}"
        connection.sendall(f"{request}\r\n\r\n".encode())
        http_cluster.wait_for_log(f'failed for role "{role}" from 127.0.0.1\n.*{reason}')
        refused.append(connection)

    responses = {read_response(connection) for connection in refused}
    assert [status for status, _ in responses] == [401], "a stranger must not learn the reason"
    assert "s3cr3t" not in http_cluster.log()
    for connection in refused:
        connection.close()


def test_revoking_connect_ends_a_login(http_cluster, http_db):
    role = http_db.create_role("schemareg_reader", password=SECRET)
    with http_cluster.http(auth=(role, SECRET)) as http:
        assert cached(http, "/subjects") == []
        http_db.execute("REVOKE CONNECT ON DATABASE registry FROM PUBLIC")
        try:
            assert http.get("/subjects").status_code == 401
        finally:
            http_db.execute("GRANT CONNECT ON DATABASE registry TO PUBLIC")
        assert http.get("/subjects").status_code == 200


def test_a_login_lapses_without_any_commit(http_cluster, http_db):
    role = http_db.create_role("schemareg_reader", password=SECRET)
    expiry = http_db.value("SELECT (clock_timestamp() + '1.5 s')::text")
    http_db.execute(f"ALTER ROLE {role} VALID UNTIL '{expiry}'")
    with http_cluster.http(auth=(role, SECRET)) as http:
        assert http.get("/subjects").status_code == 200
        http_db.execute("SELECT pg_sleep_until(%s)", [expiry])
        response = http.get("/subjects")
    assert response.status_code == 401
    assert response.headers["WWW-Authenticate"].startswith("Basic realm=")


def test_a_revoke_from_the_anonymous_role_reaches_cached_answers(http, http_db):
    path = f"/schemas/ids/{register(http, 's', schema()).json()['id']}"
    cached(http, path)
    http_db.execute("REVOKE schemareg_admin FROM anonymous")
    try:
        assert [http.get(each).status_code for each in (path, "/metrics")] == [403, 403]
    finally:
        http_db.execute("GRANT schemareg_admin TO anonymous")
    assert http.get(path).status_code == 200


@pytest.mark.parametrize(
    "authorization",
    [
        "Digest abc",
        "Basic",
        "Basic !!!!",
        "Basic " + base64.b64encode(b"no colon").decode(),
        "Basic " + base64.b64encode(b"\xff:x").decode(),
        basic("anonymous\0", "x"),
        basic("r" * 64, "x"),
        basic("r", "x" * 1025),
        basic("r", "x" * 5000),
    ],
    ids=lambda header: f"{header[:12]}-{len(header)}",
)
def test_unreadable_credentials_do_not_become_anonymous(http, authorization):
    response = http.get("/subjects", headers={"Authorization": authorization})
    assert (response.status_code, response.json()["error_code"]) == (401, 401)
    assert "cannot be read" in response.json()["message"]


def test_a_name_stays_on_its_line_in_the_log(http_cluster, http):
    assert http.get("/subjects", auth=('x"\nFORGED', "y")).status_code == 401
    assert r'failed for role "x\"\nFORGED" from' in http_cluster.log()


def test_many_connections_can_log_in_at_once(http_cluster, http_db):
    role = http_db.create_role("schemareg_reader", password=SECRET)
    with ThreadPoolExecutor(50) as threads, http_cluster.http(auth=(role, SECRET)) as http:
        assert set(threads.map(lambda _: http.get("/subjects").status_code, range(100))) == {200}


def test_guessing_is_slowed_and_stalls_nobody(http_cluster, http_db):
    victim, other = (http_db.create_role("schemareg_reader", password=SECRET) for _ in range(2))
    elsewhere = httpx.HTTPTransport(local_address="127.0.0.2")
    with http_cluster.http(auth=(victim, SECRET)) as logged_in:
        assert logged_in.get("/subjects").status_code == 200
        guesses = [get_subjects(http_cluster, basic(victim, n)) for n in range(20)]
        while len(select.select(guesses, [], [])[0]) < 12:
            pass

        # The right password, which the listener knows, is not told from a wrong one.
        with get_subjects(http_cluster, basic(victim, SECRET)) as lucky:
            assert read_response(lucky)[0] == 429
        assert logged_in.get("/subjects?uncached").status_code == 200
    with get_subjects(http_cluster, basic(other, SECRET)) as bystander:
        assert read_response(bystander)[0] == 200
    with http_cluster.http(auth=(victim, SECRET), transport=elsewhere) as http:
        assert http.get("/subjects").status_code == 200

    assert sorted(read_response(guess)[0] for guess in guesses) == [401] * 8 + [429] * 12
    for guess in guesses:
        guess.close()
    with get_subjects(http_cluster, basic(victim, SECRET)) as later:
        assert read_response(later)[0] == 200
