"""What holds for every function and route.  The files in calls/ give one call of each."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psycopg
import pytest
import yaml

from calls import CALLS, FILES, RIGHTS, Function, Route, run_setups
from cluster import TOP, wait_until


def each(*rights):
    def label(call):
        return call.name if isinstance(call, Function) else f"{call.method} {call.target}"

    return pytest.mark.parametrize("call", [c for c in CALLS if c.right in rights], ids=label)


class Registry:
    """The registry of the files' setups, and a role for each right."""

    def __init__(self, db):
        self.db = db
        run_setups(db)
        self.names = {
            "guid": db.value("SELECT guid::text FROM schemareg.schemas WHERE id = 1"),
            "fingerprint": db.value("SELECT fingerprint FROM schemareg.waivers"),
        }
        self.roles = {right: db.create_role(f"schemareg_{right}") for right in RIGHTS[1:]}

        # PostgreSQL lets this one call everything, so that only the registry stands in its way.
        self.roles["anyone"] = outsider = db.create_role()
        db.execute(f"GRANT USAGE ON SCHEMA schemareg TO {outsider}")
        db.execute(f"GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA schemareg TO {outsider}")
        self.connections = {right: db.connect(role) for right, role in self.roles.items()}

    @contextmanager
    def transaction(self, right):
        with self.connections[right].transaction(force_rollback=True):
            yield self.connections[right]

    @contextmanager
    def locked(self):
        with self.db.connect() as holder, holder.transaction():
            holder.execute("LOCK schemareg.write_lock IN EXCLUSIVE MODE")
            yield holder

    def is_allowed(self, connection, call):
        """Makes the call.  Any failure but a missing right is raised."""
        try:
            with connection.transaction():
                if isinstance(call, Function):
                    connection.execute(f"SELECT * FROM schemareg.{call.name}({call.arguments})")
                    return True
                request = [call.method, call.target.format(**self.names), call.body.encode()]
                query = "SELECT status, body FROM schemareg.rest(%s, %s, %s)"
                status, body = connection.execute(query, request).fetchone()
        except psycopg.errors.InsufficientPrivilege:
            return False
        assert status < 300 or status == 403, body
        return status != 403


@pytest.fixture(scope="module")
def registry(new_module_cluster):
    return Registry(new_module_cluster().start().create_database())


def session_state(connection):
    return connection.execute(
        "SELECT current_user, session_user, (SELECT count(*) FROM pg_cursors WHERE name <> ''), "
        "(SELECT jsonb_object_agg(name, setting) FROM pg_settings WHERE name NOT LIKE '%.%')"
    ).fetchone()


def test_every_function_is_listed(registry):
    public = registry.db.column(
        "SELECT proname FROM pg_proc p JOIN pg_depend d ON d.objid = p.oid AND d.deptype = 'e' "
        "JOIN pg_extension e ON e.oid = d.refobjid AND extname = 'pg_schemareg' "
        "WHERE prorettype NOT IN ('trigger'::regtype, 'event_trigger'::regtype) "
        "AND has_function_privilege('schemareg_admin', p.oid, 'EXECUTE')"
    )
    listed = {call.name for call in CALLS if isinstance(call, Function)}
    routers = {
        name for file in FILES for name in file.get("routers", []) + file.get("relationships", [])
    }
    assert set(public) == listed | routers, "add each new function to a file in test/e2e/calls"


def test_every_route_is_listed():
    paths = yaml.safe_load((TOP / "docs" / "openapi.yaml").read_text())["paths"]
    listed = [f"{c.method} {c.target.partition('?')[0]}" for c in CALLS if isinstance(c, Route)]
    listed += [line for file in FILES for line in file.get("refused", "").splitlines()]
    routes = [f"{m.upper()} {path}" for path in paths for m in paths[path] if m != "parameters"]
    missing = [
        route
        for route in routes
        if not any(re.fullmatch(re.sub("{.*?}", "[^/]+", route), line) for line in listed)
    ]
    assert missing == [], "add each new route to a file in test/e2e/calls"


@each(*RIGHTS)
def test_it_needs_exactly_its_right_and_leaves_the_session_as_it_was(registry, call):
    for right in RIGHTS[: RIGHTS.index(call.right) + 1]:
        with registry.transaction(right) as connection:
            before = session_state(connection)
            assert registry.is_allowed(connection, call) == (right == call.right), right
            assert session_state(connection) == before


@each(*RIGHTS)
def test_a_reader_neither_takes_nor_queues_for_a_lock_that_a_writer_needs(registry, call):
    with registry.locked(), registry.transaction("reader") as connection:
        connection.execute("SET LOCAL lock_timeout = '2s'")
        registry.is_allowed(connection, call)
        modes = "SELECT mode FROM pg_locks WHERE pid = pg_backend_pid() AND locktype = 'relation'"
        assert set(connection.execute(modes)) == {("AccessShareLock",)}


@each("writer", "admin")
def test_a_change_is_audited_with_its_caller(registry, call):
    head = registry.db.value("SELECT seq FROM schemareg.audit_head()")
    with registry.transaction(call.right) as connection:
        assert registry.is_allowed(connection, call)
        actors = connection.execute("SELECT actor FROM schemareg.audit_log WHERE seq > %s", [head])
        silent = any(
            isinstance(call, Function) and call.name in file.get("unaudited", []) for file in FILES
        )
        assert set(actors) == (set() if silent else {(registry.roles[call.right],)})


@each("writer", "admin")
def test_a_right_that_is_lost_while_waiting_for_the_lock_does_not_count(registry, call):
    role = registry.db.create_role("schemareg_reader", f"schemareg_{call.right}")
    waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted"
    with registry.db.connect(role, autocommit=False) as connection, ThreadPoolExecutor() as pool:
        connection.execute("SELECT")
        with registry.locked() as holder:
            allowed = pool.submit(registry.is_allowed, connection, call)
            wait_until(lambda: registry.db.value(waiting) == 1, "the call to wait")
            holder.execute(f"REVOKE schemareg_{call.right} FROM {role}")
        try:
            assert not allowed.result()
        finally:
            connection.rollback()
