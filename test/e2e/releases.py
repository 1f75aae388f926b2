"""Earlier releases, built from the repository's history, and what each stores and offers."""

import re
import subprocess

import psycopg
import pytest
from psycopg import sql

from builds import install_tree
from cluster import TOP

VERSION = re.search(r"default_version = '(.*)'", (TOP / "pg_schemareg.control").read_text())[1]

# Oldest first
COMMITS = {"0.1.0": "01e154d395995cf56cc9a89eb202073adee07a71"}

MEMBERS = """
    SELECT d.classid, d.objid FROM pg_depend d JOIN pg_extension e ON e.oid = d.refobjid
    WHERE e.extname = 'pg_schemareg' AND d.deptype = 'e'
"""


def install(release, prefix):
    """As install_tree, for a release."""
    tree = TOP / "build" / "releases" / COMMITS[release]
    if not (tree / "Makefile").exists():
        archive = subprocess.run(
            ["git", "-C", TOP, "archive", COMMITS[release]], capture_output=True, check=False
        )
        if archive.returncode != 0:
            pytest.skip(f"building {release} needs the git history: {archive.stderr.decode()}")
        tree.mkdir(parents=True, exist_ok=True)
        subprocess.run(["tar", "-xC", tree], input=archive.stdout, check=True)
    # Unoptimized, it builds in a fraction of the time.
    return install_tree(tree, prefix, COPT="-O0", SANITIZE="", WERROR="", ASSERTS="")


def fill(database, after=None, through=VERSION):
    """Run test/releases/RELEASE/*.sql, for each release in a range."""
    releases = list(dict.fromkeys([*COMMITS, VERSION]))
    for release in releases[
        releases.index(after) + 1 if after else 0 : releases.index(through) + 1
    ]:
        for script in sorted(TOP.glob(f"test/releases/{release}/*.sql")):
            database.cluster.run(
                "psql", "-Xq", "-v", "ON_ERROR_STOP=1", database.name, input=script.read_text()
            )


def columns(database, kinds):
    """The columns of the extension's relations, and the user's in public, of those relkinds."""
    return dict(
        database.rows(
            f"""SELECT c.oid::regclass::text, array_agg(a.attname::text ORDER BY a.attnum)
                FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid
                WHERE strpos(%s, c.relkind::text) > 0 AND a.attnum > 0 AND NOT a.attisdropped
                  AND ((c.tableoid, c.oid) IN ({MEMBERS})
                       OR c.relnamespace = 'public'::regnamespace)
                GROUP BY c.oid""",
            [kinds],
        )
    )


def contents(database, relations):
    """The rows of relations, given as columns() gives them."""
    return {
        relation: sorted(
            database.column(
                sql.SQL("SELECT ROW({})::text FROM {}").format(
                    sql.SQL(", ").join(map(sql.Identifier, names)), sql.SQL(relation)
                )
            )
        )
        for relation, names in relations.items()
    }


def interface(database):
    """What a user's program may name: functions, columns and settings, with their types."""
    database.execute("LOAD 'pg_schemareg'")
    return set(
        database.rows(
            f"""SELECT oid::regprocedure::text,
                       concat_ws(' ', pg_get_function_arguments(oid), pg_get_function_result(oid))
                FROM pg_proc WHERE (tableoid, oid) IN ({MEMBERS})
                UNION ALL
                SELECT c.oid::regclass::text,
                       concat_ws(' ', a.attnum, a.attname, format_type(a.atttypid, a.atttypmod))
                FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0
                WHERE (c.tableoid, c.oid) IN ({MEMBERS})
                   OR ('pg_type'::regclass, c.reltype) IN ({MEMBERS})
                UNION ALL
                SELECT name, concat_ws(' ', vartype, unit) FROM pg_settings
                WHERE name LIKE 'schemareg.%'"""
        )
    )


def privileges(database):
    """Who may do what with each function, relation and schema of the extension."""
    return dict(
        database.rows(
            f"""SELECT pg_describe_object(classid, objid, 0),
                       ARRAY(SELECT unnest(acl)::text ORDER BY 1)
                FROM (SELECT tableoid, oid, proacl FROM pg_proc
                      UNION ALL SELECT tableoid, oid, relacl FROM pg_class
                      UNION ALL SELECT tableoid, oid, nspacl FROM pg_namespace
                     ) AS objects (classid, objid, acl)
                WHERE (classid, objid) IN ({MEMBERS})"""
        )
    )


def calls(database):
    """Each function's calls with untyped arguments: of every length, and by name."""
    for name, names, total, optional in database.rows(
        f"""SELECT pronamespace::regnamespace || '.' || proname,
                   proargnames, pronargs, pronargdefaults
            FROM pg_proc WHERE (tableoid, oid) IN ({MEMBERS})
              AND prorettype NOT IN ('trigger'::regtype, 'event_trigger'::regtype)"""
    ):
        required = total - optional
        named = [f'"{argument}" => NULL' for argument in (names or [])[:total]]
        lists = [["NULL"] * length for length in range(required, total + 1)]
        if len(named) == total:
            lists += [named[:required], named]
            lists += [[*named[:required], one] for one in named[required:]]
        yield from (f"{name}({', '.join(arguments)})" for arguments in lists)


def resolve(database, call):
    """The function that a call reaches, or why it reaches none."""
    try:
        cursor = database.execute(
            f"""CREATE TEMP VIEW probe AS SELECT 1 FROM {call};
                SELECT d.refobjid::regprocedure::text
                FROM pg_depend d JOIN pg_rewrite r ON r.tableoid = d.classid AND r.oid = d.objid
                WHERE r.ev_class = 'probe'::regclass AND d.refclassid = 'pg_proc'::regclass;
                DROP VIEW probe"""
        )
    except psycopg.ProgrammingError as error:
        return error.diag.message_primary
    cursor.nextset()
    return cursor.fetchone()[0]
