"""Fixtures for the tests that run Kafka's Java programs."""

from functools import partial

import pytest
from debezium import java, running_connector


@pytest.fixture(scope="session")
def logical_cluster(new_session_cluster):
    """A cluster with logical decoding."""
    return new_session_cluster({"wal_level": "logical", "max_replication_slots": 50}).start()


@pytest.fixture
def db(logical_cluster):
    """A new database with the extension, on that cluster."""
    yield logical_cluster.create_database()
    logical_cluster.disconnect()


@pytest.fixture(scope="session")
def connectors_jvm():
    """The one JVM in which every connector runs.  Its errors go to pytest's capture."""
    with java("Connectors") as jvm:
        yield jvm


@pytest.fixture
def connect(connectors_jvm, db):
    """`with connect(settings) as connector` streams db, from that moment on."""
    return partial(running_connector, connectors_jvm, db)
