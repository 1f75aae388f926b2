"""The OpenAPI description says what the route tables serve."""

import re
import subprocess
import sys

from description import DESCRIPTION, OPERATIONS
from openapi_spec_validator import validate

from cluster import TOP

SOURCE = "".join(path.read_text() for path in (TOP / "src" / "rest").rglob("*.c"))

ROUTES = {
    (method, path): takes
    for method, path, takes in re.findall(r'\{"([A-Z]+)",\s*"(/[^"]*)",\s*\w+,\s*(\w+)', SOURCE)
}


def query_parameters(operation):
    return {each["name"] for each in operation.get("parameters", []) if each["in"] == "query"}


def test_the_description_is_valid_openapi():
    validate(DESCRIPTION)


def test_its_rows_have_the_columns_that_sql_declares(db):
    subprocess.run(
        [sys.executable, TOP / "scripts/openapi", "--check", "--dsn", db.dsn], check=True
    )


def test_it_has_exactly_the_routes_of_the_tables():
    assert set(OPERATIONS) == set(ROUTES)


def test_it_agrees_on_which_routes_take_a_body_or_a_page():
    for route, takes in ROUTES.items():
        assert ("requestBody" in OPERATIONS[route]) == (takes in ("TAKES_BODY", "TAKES_OPTIONS")), (
            route
        )
        assert ("offset" in query_parameters(OPERATIONS[route])) == (takes == "TAKES_PAGE"), route


def test_every_change_takes_a_reason():
    for (method, path), operation in OPERATIONS.items():
        registers = method == "POST" and re.search(
            "/(restore|promote|acknowledge|waivers|associations)$|^/subjects/.*/(versions|tags)$"
            "|^/dek-registry/.*(?<!/test)$",
            path,
        )
        changes = method in ("PUT", "DELETE") or bool(registers)
        assert ("reason" in query_parameters(operation)) == changes, (method, path)


def test_it_has_exactly_the_parameters_that_handlers_read():
    read = set(re.findall(r'(?:query_\w+|read_page_number)\((?:\w+->)?call,\s*"(\w+)"', SOURCE))
    assert set().union(*map(query_parameters, OPERATIONS.values())) == read
