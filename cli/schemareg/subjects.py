"""schemareg restore, promote and search"""

from collections.abc import Iterator
from contextlib import contextmanager

import click

from schemareg.client import ErrorAnswer, Registry
from schemareg.options import format_option, with_registry
from schemareg.terminal import REFUSED, print_json, printable, say

reason_option = click.option("--reason", metavar="TEXT", help="For the audit log.")


@contextmanager
def refusal_as_verdict() -> Iterator[None]:
    try:
        yield
    except ErrorAnswer as error:
        if error.status != 409:
            raise
        say(f"Refused: {error.message}")
        raise click.exceptions.Exit(REFUSED) from error


@click.command()
@click.argument("subject")
@click.option(
    "--version", type=int, help="Only this one, and not all that the subject's delete took."
)
@reason_option
@with_registry
def restore(registry: Registry, subject: str, version: int | None, reason: str | None) -> int:
    """Bring back a soft-deleted subject or version, with its numbers, ids and times."""
    one = () if version is None else ("versions", version)
    with refusal_as_verdict():
        rows = registry.own("POST", "subjects", subject, *one, "restore", body={"reason": reason})
    for row in rows:
        click.echo(printable(f"{subject}: restored version {row['version']}, id {row['id']}"))
    click.echo(printable(f"The level is {rows[0]['compatibility']}. {rows[0]['config']}"))
    return 0


@click.command()
@click.argument("subject")
@click.argument("target")
@click.option("--version", type=int, default=-1, help="By default the latest.")
@click.option("--dry-run", is_flag=True, help="Say what would happen, and store nothing.")
@reason_option
@with_registry
def promote(
    registry: Registry, subject: str, target: str, version: int, dry_run: bool, reason: str | None
) -> int:
    """Copy a version and its references to TARGET: a subject, or a context such as :.prod:."""
    body = {"target": target, "dry_run": dry_run, "reason": reason}
    with refusal_as_verdict():
        rows = registry.own("POST", "subjects", subject, "versions", version, "promote", body=body)
    verbs = {"created": "would become" if dry_run else "is now", "unchanged": "was already"}
    for row in rows:
        click.echo(
            printable(
                f"{row['from_subject']} version {row['from_version']} {verbs[row['action']]} "
                f"{row['to_subject']} version {row['to_version']}"
            )
        )
    return 0


@click.command()
@click.argument("words", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(1, 1000), default=50, show_default=True)
@format_option("text", "json")
@with_registry
def search(registry: Registry, words: tuple[str, ...], limit: int, style: str) -> int:
    """Find subjects by name, field, tag, doc, owner, id or guid.  A word may be cut short."""
    rows = registry.own("GET", "search", query=" ".join(words), limit=limit)
    if style == "json":
        print_json(rows)
        return 0
    for row in rows:
        why = f"  {row['matched']}: {row['detail']}" if row["detail"] else ""
        click.echo(printable(f"{row['subject']}  version {row['version']}, id {row['id']}{why}"))
    if not rows:
        say("No subject matches.")
    return 0
