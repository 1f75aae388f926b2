"""The two fronts of the REST router: the listener, and nginx before PostgREST or its stand-in."""

import shutil
import subprocess
import tomllib
from contextlib import ExitStack
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from api import SCHEMAS, Api
from confluent_kafka.schema_registry import SchemaRegistryClient
from real_postgrest import PostgRest
from stand_in import StandIn

from cluster import free_port
from proxy import EXAMPLES, nginx


@pytest.fixture(scope="session")
def postgrest_stack(new_session_cluster):
    """The files in examples/postgrest, on a cluster that does not preload the library."""
    settings = tomllib.loads((EXAMPLES / "postgrest.conf").read_text())
    login = urlsplit(settings["db-uri"])
    db = new_session_cluster().start().create_database(login.path.lstrip("/"))
    db.execute((EXAMPLES / "roles.sql").read_text())

    port, inner_port = free_port(), free_port()
    authenticator = db.as_role(login.username)
    server = PostgRest if shutil.which("postgrest") else StandIn
    stand_in = server(inner_port, authenticator, settings["db-schemas"], settings["db-anon-role"])
    with stand_in, nginx(port, inner_port):
        yield SimpleNamespace(
            db=db,
            stand_in=stand_in,
            anonymous_role=settings["db-anon-role"],
            url=f"http://127.0.0.1:{port}",
            inner_url=f"http://127.0.0.1:{inner_port}",
        )


@pytest.fixture
def postgrest(postgrest_stack):
    """The stack with an empty registry, and the example's rights."""
    postgrest_stack.db.execute("DROP EXTENSION pg_schemareg CASCADE; CREATE EXTENSION pg_schemareg")
    postgrest_stack.stand_in.anonymous_role = postgrest_stack.anonymous_role
    return postgrest_stack


@pytest.fixture(params=["listener", "postgrest"])
def api(request):
    """A client of an empty registry with an administrator's rights, on each front in turn."""
    if request.param == "listener":
        db = request.getfixturevalue("http_db")
        url = db.cluster.url
    else:
        stack = request.getfixturevalue("postgrest")
        stack.stand_in.anonymous_role = "registry_operator"
        db, url = stack.db, stack.url
    with Api(url, db, request.param) as client:
        yield client


@pytest.fixture
def new_client(api):
    """Makes clients of Confluent's for Python, each with empty caches."""
    with ExitStack() as stack:
        yield lambda path="": stack.enter_context(
            SchemaRegistryClient({"url": api.url + path, "max.retries": 0})
        )


@pytest.fixture(scope="session")
def descriptors(tmp_path_factory):
    """A file with what protoc makes of the order's .proto and its imports."""
    path = tmp_path_factory.mktemp("protoc") / "order.pb"
    options = ["--include_imports", f"--descriptor_set_out={path}", f"--proto_path={SCHEMAS}"]
    subprocess.run(["protoc", *options, "shop/order.proto"], check=True)
    return path
