"""The examples that set up, restore and move a registry, with their hosts replaced by our own."""

import json
import os
import re
import ssl
import subprocess
import sys

import httpx
from psycopg import sql

import tokens
from cluster import AS_SERVER, TOP, wait_until
from manual import examples
from old_registry import grown_registry
from test_import import STORED
from test_server_tls import AUTHORITY, Identity, client, server_identity


def shell(script, db, hosts=None, cwd=TOP, **options):
    """What it prints.  "hosts" maps the manual's URLs to those of the test."""
    for theirs, ours in (hosts or {}).items():
        script = script.replace(theirs, ours)
    assert not re.search(r"://(?!127\.0\.0\.1:(?!8081)|/)", script), script

    cluster = db.cluster
    libpq = {"PGHOST": "127.0.0.1", "PGPORT": str(cluster.port), "PGDATA": str(cluster.data)}
    libpq |= {"PGUSER": db.role, "PGDATABASE": db.name}
    path = f"{cluster.bindir}:{os.path.dirname(sys.executable)}:{os.environ['PATH']}"
    result = subprocess.run(
        ["bash", "-e"],
        input=script,
        env=os.environ | libpq | {"PATH": path, "no_proxy": "*"},
        cwd=cwd,
        capture_output=True,
        text=True,
        check=False,
        **options,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def add_settings(cluster, lines):
    with open(cluster.data / "postgresql.conf", "a") as conf:
        conf.write(lines + "\n")


def test_the_server_is_set_up_step_by_step(new_cluster):
    preload, role, login, oauth, fetch_keys, tls, mutual_tls = examples("server.md")
    cluster = new_cluster()
    add_settings(cluster, preload)
    db = cluster.start().create_database("registry")
    db.execute(role + "SELECT schemareg.register('s', '\"int\"')")
    with cluster.http() as http:
        wait_until(lambda: http.get("/health").is_success, ignoring=httpx.TransportError)
        assert shell(login, db, {"http://127.0.0.1:8081": cluster.url}) == '["s"]'

        key = tokens.Key("first")
        published = cluster.write_file("certs", json.dumps({"keys": [key.public]}))
        db.execute("CREATE ROLE registry_writers IN ROLE schemareg_writer")
        add_settings(cluster, oauth)
        provider = {f"{tokens.ISSUER}/protocol/openid-connect/certs": published.as_uri()}
        shell(fetch_keys, db, provider, cwd="/", **AS_SERVER)
        developer = tokens.bearer(key.token(groups=["developers"]))
        wait_until(lambda: http.get("/subjects", headers=developer).is_success, "the token")

    identity, ci = server_identity(), Identity("ci", issuer=AUTHORITY)
    cluster.write_file("data/registry.crt", identity.pem)
    cluster.write_file("data/registry.key", identity.key_pem)
    cluster.write_file("data/clients-ca.crt", AUTHORITY.pem)
    cluster.write_file("data/clients.crl", AUTHORITY.revocation_list())
    for lines, caller in [
        (tls.replace("'*'", "'127.0.0.1'"), client(cluster, headers=developer)),
        (mutual_tls, client(cluster, ci, headers={"Connection": "close"})),
    ]:
        add_settings(cluster, lines)
        cluster.reload()
        with caller:
            wait_until(
                lambda caller=caller: caller.get("/subjects").text == '["s"]',
                ignoring=(httpx.TransportError, ssl.SSLError),
            )


def test_the_sql_of_operations_runs(new_cluster):
    _, create, role, skip, replicate = examples("operations.md")
    source, target = (
        new_cluster({"wal_level": "logical"}).start().create_database(extension=False)
        for _ in range(2)
    )
    source.execute(create + role + skip)
    assert source.as_role("ci").value("SELECT schemareg.register('s', '\"int\"')") > 100_000

    _, publish, _, subscribe = replicate.splitlines()
    source.execute(publish)
    target.execute(create)
    target.execute(subscribe.replace("'...'", sql.quote(source.dsn)))
    wait_until(lambda: target.rows(STORED) == source.rows(STORED), "the copy")


def test_the_packages_to_install_are_the_ones_that_debian_builds_with():
    listed = set(examples("operations.md")[0].split())
    needed = (TOP / "debian/control.in").read_text().partition("\n\n")[0]
    libraries = set(re.findall(r"lib\S+-dev|protobuf\S*-compiler", needed))
    assert libraries and libraries <= listed


def test_the_move_and_the_way_back_run(db, http_db, new_cluster):
    rehearse, freeze, copy, verify, reopen, close, export, *_ = examples("migrating.md")
    other = new_cluster().serve()
    hosts = {"https://old-registry:8081": http_db.cluster.url}
    hosts["https://other-registry:8081"] = other.url
    http_db.execute("SELECT schemareg.register(n::text, '\"int\"') FROM generate_series(1, 3) n")

    shell(rehearse, db, hosts)
    assert db.rows(STORED) == []
    shell(freeze, db, hosts)
    for session in (copy, verify):
        command, shown = session.removeprefix("$ ").splitlines()
        assert re.fullmatch(re.sub(r"\d+", r"\\d+", shown) + "\n", shell(command, db, hosts))
    db.execute(reopen + "\n; SELECT schemareg.register('new', '\"long\"')")

    db.execute(close)
    shell(export, db, hosts)
    assert other.database().rows(STORED) == db.rows(STORED)
    assert len(db.rows(STORED)) == 4


def test_a_dump_is_imported_in_psql(db, tmp_path):
    old = grown_registry(20)
    (tmp_path / "schemas.dump").write_text(old.kcat_dump())
    (tmp_path / "import.sql").write_text(examples("migrating.md")[-1])
    shell("psql -X -v ON_ERROR_STOP=1 -f import.sql", db, cwd=tmp_path)
    assert db.rows(STORED) == old.expected_rows()
