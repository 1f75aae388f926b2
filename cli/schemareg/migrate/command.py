"""schemareg migrate"""

import json
from dataclasses import replace
from typing import Any

import click
from click.core import ParameterSource

from schemareg.client import Connection, Registry
from schemareg.migrate.compare import ignore_spelling, verify
from schemareg.migrate.contents import removals
from schemareg.migrate.database import ImportOptions, read_database, read_dump, run_import
from schemareg.migrate.export import export
from schemareg.migrate.source import read_remote
from schemareg.options import login_options, take_connection
from schemareg.terminal import Failure, say

# Not the other commands' variables: those log in to this registry, and these to the other one.
ENVIRONMENT = "REGISTRY"
ACTIONS = ("verify", "dump", "export", "prune")


@click.command()
@click.argument("source", required=False)
@click.option("--verify", is_flag=True, help="Compare both sides and print the differences.")
@click.option("--dump", is_flag=True, help="SOURCE is a dump of the _schemas topic, or -.")
@click.option("--export", is_flag=True, help="Copy from the database to SOURCE.")
@click.option("--prune", is_flag=True, help="Import, and remove what the source has removed.")
@click.option("--dry-run", is_flag=True, help="Say what would be copied, and change nothing.")
@click.option("--skip-invalid", is_flag=True, help="Leave out schemas that do not parse.")
@click.option("--reason", default="imported by scripts/migrate", help="For the audit log.")
@click.option("--scope", multiple=True, help="A subject that has settings but no versions.")
@login_options(ENVIRONMENT, timeout=60)
def migrate(source: str | None, scope: tuple[str, ...], **options: Any) -> int:
    """Copy another registry into PostgreSQL, or back out, with its ids.

    SOURCE, or --url, is the other registry. The database is the one that libpq's variables
    (PGHOST, PGDATABASE and so on) name, and psql must be on PATH. The exit status is 1 if
    --verify finds differences.
    """
    actions = [name for name in ACTIONS if options.pop(name)]
    if len(actions) > 1:
        raise click.UsageError(f"--{actions[0]} and --{actions[1]} exclude each other.")
    has_url = click.get_current_context().get_parameter_source("url") == ParameterSource.COMMANDLINE
    if not (source or options["url"]) or (source and has_url):
        raise click.UsageError(
            "Name the other registry once, as SOURCE or with --url. "
            "PGHOST and PGDATABASE name the database."
        )
    connection = take_connection(options, ENVIRONMENT)
    connection = replace(connection, url=source or connection.url, use_proxies=False)
    how = ImportOptions(**options)
    if actions == ["dump"]:
        run_import(
            "import_schemas_topic((SELECT item FROM input)", [read_dump(connection.url)], how
        )
        return 0
    return move(connection, actions[0] if actions else "import", scope, how)


def move(connection: Connection, action: str, scopes: tuple[str, ...], how: ImportOptions) -> int:
    if not connection.url.lower().startswith(("http://", "https://")):
        raise Failure("the source must be an http:// or https:// URL, or a file with --dump")
    remote = Registry(connection)
    here = read_database()
    try:
        there = read_remote(remote, [*scopes, *(scope for _, scope in here.settings)])
    except (KeyError, TypeError, AttributeError) as error:
        raise Failure(f"{remote.address} does not answer as a registry does: {error!r}") from error
    if action in ("verify", "export"):
        ignore_spelling(remote, there, here)
    if action == "verify":
        return verify(there, here)
    if action == "export":
        export(remote, there, here, how.dry_run)
        return 0

    say(f"Loading {len(there.versions)} versions")
    records = [*(removals(there, here) if action == "prune" else ()), *there.records()]
    run_import(
        "import_registry(ARRAY(SELECT item::jsonb FROM input)", map(json.dumps, records), how
    )
    return 0
