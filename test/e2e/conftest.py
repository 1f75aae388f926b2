"""Fixtures for the end-to-end tests.  docs/development.md lists them."""

import json
import os
from contextlib import ExitStack

import pytest

from cluster import CRASH, TOP, Cluster
from governed import Rest, Sql
from schema_files import Command

# Every cluster that exists now, so that its log is checked after each test.
CLUSTERS = []


def pytest_configure():
    if "SCHEMAREG_BINDIR" not in os.environ:
        raise pytest.UsageError("run these tests with scripts/test e2e")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(call):
    """A crash in any server's log fails the test; a failure comes with the logs."""
    report = yield
    if call.when == "call" or report.failed:
        for cluster in CLUSTERS:
            log = cluster.take_new_log()
            if (crash := CRASH.search(log)) and not report.failed:
                report.outcome, report.longrepr = "failed", f"the server crashed: {crash[0]}"
            if log and report.failed:
                report.sections.append((f"log of the server on port {cluster.port}", log[-4000:]))
    return report


def pytest_terminal_summary(terminalreporter):
    passed, failed, errors, skipped = (
        len(terminalreporter.stats.get(outcome, []))
        for outcome in ("passed", "failed", "error", "skipped")
    )
    summary = f"e2e: {passed} passed, {failed + errors} failed"
    terminalreporter.write_line(summary + (f", {skipped} skipped" if skipped else ""))


def pytest_sessionfinish(session):
    """In CI everything is installed, so a skip is a failure."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def destroy(cluster):
    CLUSTERS.remove(cluster)
    crash = CRASH.search(cluster.take_new_log())
    cluster.destroy()
    assert not crash, f"the server crashed: {crash[0]}"


def cluster_factory():
    with ExitStack() as stack:

        def create(*arguments, **options):
            cluster = Cluster(*arguments, **options)
            CLUSTERS.append(cluster)
            stack.callback(destroy, cluster)
            return cluster

        yield create


# Each gives a function with Cluster's arguments.  Its clusters last as long as the scope.
new_cluster = pytest.fixture(cluster_factory, name="new_cluster")
new_module_cluster = pytest.fixture(cluster_factory, name="new_module_cluster", scope="module")
new_session_cluster = pytest.fixture(cluster_factory, name="new_session_cluster", scope="session")


@pytest.fixture(scope="session")
def cluster(new_session_cluster):
    """A shared cluster that does not preload the library."""
    return new_session_cluster().start()


@pytest.fixture
def db(cluster):
    """A new database with the extension, on the shared cluster."""
    database = cluster.create_database()
    yield database
    cluster.disconnect()
    cluster.database("postgres").execute(f"DROP DATABASE IF EXISTS {database.name} (FORCE)")


@pytest.fixture(scope="session")
def http_cluster(new_session_cluster):
    """A shared cluster that serves HTTP.  To change a setting, use new_cluster().serve()."""
    return new_session_cluster().serve()


@pytest.fixture
def http_db(http_cluster):
    """The database that http_cluster serves, with an empty registry and public schema."""
    database = http_cluster.database()
    database.execute(
        """
        DROP SCHEMA public CASCADE;
        CREATE SCHEMA public;
        GRANT USAGE ON SCHEMA public TO PUBLIC;
        DROP EXTENSION IF EXISTS pg_schemareg CASCADE;
        CREATE EXTENSION pg_schemareg
        """
    )
    yield database
    http_cluster.disconnect()


@pytest.fixture
def http(http_cluster, http_db):
    """A client of the empty registry in http_db, with an administrator's rights."""
    with http_cluster.http() as client:
        yield client


@pytest.fixture(scope="session")
def corpus():
    """The folder of third-party schemas, which is not part of the repository."""
    folder = TOP.parent / "shared" / "corpus"
    if not folder.is_dir():
        pytest.skip(f"there is no corpus at {folder}")
    return folder


@pytest.fixture(scope="session")
def corpus_cases(corpus):
    """A function from a file's name, such as "compat/avro.jsonl", to its cases."""
    return lambda name: [json.loads(line) for line in (corpus / name).read_bytes().splitlines()]


@pytest.fixture(params=["sql", "http"])
def front(request, http, http_db):
    """The registry in http_db, through each front in turn."""
    return Sql(http_db) if request.param == "sql" else Rest(http, http_db)


@pytest.fixture
def schemareg(http, tmp_path):
    """The command, run in tmp_path against the registry in http_db."""
    return Command(http.url, tmp_path)
