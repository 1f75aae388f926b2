"""The two ways to a newer PostgreSQL: pg_upgrade and logical replication."""

import os

import pytest
from psycopg import sql

from cluster import wait_until
from writers import Writers, over_http, schema

pytestmark = pytest.mark.slow


def bindir_in(variable):
    if variable not in os.environ:
        pytest.skip("the two versions of PostgreSQL come from conda-forge, which needs micromamba")
    return os.environ[variable]


@pytest.fixture
def newer_bindir():
    return bindir_in("SCHEMAREG_NEWER_BINDIR")


@pytest.fixture
def old(new_cluster):
    """A serving cluster with something of every kind in its registry."""
    cluster = new_cluster({"wal_level": "logical"}, bindir_in("SCHEMAREG_OLDER_BINDIR")).serve()
    cluster.database().execute(
        """
        SELECT schemareg.register('avro', '{"type": "fixed", "name": "Hash", "size": 4}');
        SELECT schemareg.register('proto', 'syntax = "proto3"; message M {}', 'PROTOBUF');
        SELECT schemareg.register('json', '{"type": "object", "title": "注文"}', 'JSON');
        SELECT schemareg.register(':.test:purged', '"long"');
        SELECT schemareg.delete_subject(':.test:purged');
        SELECT schemareg.delete_subject(':.test:purged', permanent => true);
        SELECT schemareg.set_compatibility('avro', 'NONE', 'incident', now() + interval '1 day');
        SELECT schemareg.set_mode('proto', 'READONLY');
        SELECT schemareg.grant_subjects('team.%', 'anonymous');
        SELECT schemareg.declare_consumer('json', 'billing');
        CREATE TABLE outbox (payload jsonb);
        CREATE TRIGGER valid BEFORE INSERT ON outbox
            FOR EACH ROW EXECUTE FUNCTION schemareg.validate_payload('payload', 'json');
        """
    )
    return cluster


def contents(database):
    tables = database.column("SELECT tablename FROM pg_tables WHERE schemaname = 'schemareg'")
    query = sql.SQL("SELECT t::text FROM schemareg.{} t")
    return {table: sorted(database.column(query.format(sql.Identifier(table)))) for table in tables}


def check_it_carries_on(cluster, writers):
    database = cluster.database()
    highest = database.value("SELECT max(id) FROM schemareg.archive")
    with cluster.http() as http:
        subject, id, text = writers.acknowledged[0][0]
        assert http.ok("POST", f"/subjects/{subject}/versions", {"schema": text})["id"] == id
        assert http.ok("POST", "/subjects/s/versions", {"schema": schema("_new")})["id"] > highest
        assert http.post("/subjects/s/versions", json={"schema": '"int"'}).status_code == 409
    writers.check(database)


def test_pg_upgrade_keeps_everything(old, new_cluster, newer_bindir):
    with Writers(over_http(old.url)) as writers:
        writers.wait_for_progress()
    before = contents(old.database())
    old.stop()

    registry_settings = ("shared_preload_libraries", "schemareg.")
    settings = {k: v for k, v in old.settings.items() if k.startswith(registry_settings)}
    new = new_cluster(settings, bindir=newer_bindir)
    new.url = old.url
    new.run(
        "pg_upgrade",
        f"--old-bindir={old.bindir}",
        f"--old-datadir={old.data}",
        f"--new-datadir={new.data}",
        f"--old-port={old.port}",
        f"--new-port={new.port}",
        "--no-sync",
    )
    new.start().wait_for_http()

    database = new.database()
    assert database.value("SHOW server_version").startswith("18.")
    assert contents(database) == before
    check_it_carries_on(new, writers)
    with pytest.raises(Exception, match="json") as refusal:
        database.execute("INSERT INTO outbox VALUES ('[]')")
    assert refusal.value.sqlstate == "23514"


def test_logical_replication_carries_everything_over(old, new_cluster, newer_bindir):
    new = new_cluster(bindir=newer_bindir).serve()
    source, target = old.database(), new.database()
    source.execute("CREATE PUBLICATION registry FOR TABLES IN SCHEMA schemareg")
    with Writers(over_http(old.url)) as writers, new.http() as http:
        writers.wait_for_progress()
        assert http.ok("GET", "/subjects") == []
        subscribe = sql.SQL("CREATE SUBSCRIPTION registry CONNECTION {} PUBLICATION registry")
        target.execute(subscribe.format(source.dsn))
        copying = "SELECT count(*) FROM pg_subscription_rel WHERE srsubstate <> 'r'"
        wait_until(lambda: target.value(copying) == 0, "the first copy")
        assert "avro" in http.ok("GET", "/subjects")
        source.execute("SELECT schemareg.delete_subject('avro')")
        source.execute("SELECT schemareg.reset_mode('proto')")
        wait_until(lambda: "avro" not in http.ok("GET", "/subjects"), "the delete")
    wait_until(lambda: contents(target) == contents(source), "the subscriber to catch up")
    target.execute("DROP SUBSCRIPTION registry")
    check_it_carries_on(new, writers)
