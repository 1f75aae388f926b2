"""Chromium, on the console of a registry that holds the example shop."""

import shutil

import pytest
from playwright.sync_api import sync_playwright
from visitor import Visitor

from cluster import TOP


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture(scope="session")
def server(new_session_cluster):
    cluster = new_session_cluster().serve({"schemareg.http_anonymous_role": ""})
    for right in ("reader", "writer", "admin"):
        cluster.database().create_role(f"schemareg_{right}", name=right, password=f"{right} é")
    return cluster


@pytest.fixture
def shop(server):
    db = server.database()
    db.execute(
        "DROP EXTENSION pg_schemareg CASCADE; DROP TABLE IF EXISTS stock; "
        "CREATE EXTENSION pg_schemareg"
    )
    server.run(
        "psql",
        "-Xq",
        "-v",
        "ON_ERROR_STOP=1",
        db.name,
        input=(TOP / "examples/shop.sql").read_text(),
    )
    db.execute("GRANT checkout_team TO writer")
    return db


@pytest.fixture
def visit(browser, server, shop):
    """Opens a view, logged in as a role.  A script's error or a blocked load fails the test."""
    visitors = []

    def open_view(role, view="", url=server.url, **options):
        visitors.append(Visitor(browser.new_context(**options).new_page(), url))
        return visitors[-1].open(view, role)

    yield open_view
    for visitor in visitors:
        visitor.page.context.close()
        assert visitor.faults == []
