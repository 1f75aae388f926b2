"""One call of each function and route, from the files in calls/."""

from collections import namedtuple

import yaml

from cluster import TOP

RIGHTS = ["anyone", "reader", "writer", "admin"]
FILES = [yaml.safe_load(path.read_text()) for path in sorted(TOP.glob("test/e2e/calls/*.yaml"))]

Function = namedtuple("Function", "right name arguments")
Route = namedtuple("Route", "right method target body")


def calls_in(file):
    for right in RIGHTS:
        for name, arguments in file.get(right, {}).get("functions", {}).items():
            yield Function(right, name, arguments)
        for line in file.get(right, {}).get("routes", "").splitlines():
            method, target, body = f"{line} ".split(" ", 2)
            yield Route(right, method, target, body.strip())


CALLS = [call for file in FILES for call in calls_in(file)]


def run_setups(db):
    for file in FILES:
        db.execute("SET search_path = schemareg, public")
        db.execute(file.get("setup", ""))
