"""schemareg diff"""

import difflib
import itertools
import json
from collections.abc import Iterator
from pathlib import Path

import click

from schemareg.client import Record, Registry
from schemareg.folder import read_folder
from schemareg.options import format_option, pattern_option, with_registry
from schemareg.report import located, print_finding
from schemareg.terminal import REFUSED, counted, print_json, printable

CHANGE = ("path", "change", "before", "after")
COLOURS = {"+": "green", "-": "red", "~": "yellow"}


def entry(subject: str, before: str | None, after: str | None, rows: list[Record]) -> Record:
    """How one subject differs.  "before" and "after" name its sides, and None is a missing one."""
    changes = [{key: row[key] for key in CHANGE} for row in rows] if before and after else []
    return {"subject": subject, "from": before, "to": after, "changes": changes}


def diff_versions(registry: Registry, subject: str, old: str, new: str = "latest") -> list[Record]:
    rows = registry.own("GET", "subjects", subject, "diff", **{"from": old, "to": new})
    return [entry(subject, f"version {old}", f"version {new}", rows)] if rows else []


def diff_contexts(registry: Registry, old: str, new: str, pattern: str | None) -> list[Record]:
    rows = registry.own("GET", "diff", **{"from": old, "to": new, "pattern": pattern})
    sides = itertools.groupby(rows, lambda r: (r["subject"], r["from_version"], r["to_version"]))
    return [
        entry(
            subject,
            before and f"version {before} in {old}",
            after and f"version {after} in {new}",
            list(changes),
        )
        for (subject, before, after), changes in sides
    ]


def diff_folder(
    registry: Registry, given: Path, pattern: str | None
) -> tuple[list[Record], Record]:
    """The differences, and the review, whose errors explain a file that cannot be compared."""
    folder = read_folder(given)
    review = located(folder.submit(registry, "review", diff=True), folder.base)
    entries = []
    for row in review["files"]:
        if row["action"] == "created":
            entries.append(entry(row["subject"], None, row["file"], []))
        elif row["action"] not in ("skipped", "unchanged"):
            entries.append(
                entry(row["subject"], "the registry", row["file"], row.get("changes") or [])
            )
            entries[-1]["action"] = row["action"]
    if review["files"]:
        ours = {row["subject"] for row in review["files"]}
        entries += [
            entry(row["subject"], f"version {row['latest_version']}", None, [])
            for row in registry.subjects(pattern)
            if row["subject"] not in ours
        ]
    return sorted(entries, key=lambda each: each["subject"] or ""), review


def lines_of(text: str) -> list[str]:
    """The registry keeps JSON on one line."""
    try:
        return json.dumps(json.loads(text), indent=2, ensure_ascii=False).splitlines()
    except ValueError:
        return text.splitlines()


def describe(change: Record) -> Iterator[str]:
    path, kind, before, after = (change[key] for key in CHANGE)
    if kind == "text":
        lines = difflib.unified_diff(lines_of(before), lines_of(after), n=1, lineterm="")
        yield from itertools.islice(lines, 2, None)
    elif kind in ("added", "removed"):
        yield f"+ {path}: {after}" if kind == "added" else f"- {path}: {before}"
    else:
        sides = " -> ".join("(none)" if side is None else side for side in (before, after))
        yield f"~ {path}: {kind} {sides}" if path else f"~ {kind} {sides}"


def print_entry(each: Record) -> None:
    if each["from"] and each["to"]:
        sides = f"{each['from']} -> {each['to']}"
    else:
        sides = f"added ({each['to']})" if each["to"] else f"removed ({each['from']})"
    click.secho(printable(f"{each['subject']}: {sides}"), bold=True)
    for line in itertools.chain.from_iterable(map(describe, each["changes"])):
        click.secho(f"  {printable(line)}", fg=COLOURS.get(line[:1]))
    if each.get("action") == "source_updated" and not each["changes"]:
        click.echo("  only comments, layout or the path")


@click.command()
@click.argument("what", nargs=-1, metavar="[DIR | SUBJECT FROM [TO]]")
@click.option("--contexts", nargs=2, metavar="FROM TO", help="Compare two contexts.")
@pattern_option
@click.option("--exit-code", is_flag=True, help="Exit with 1 if anything differs.")
@format_option("text", "json")
@with_registry
def diff(
    registry: Registry,
    what: tuple[str, ...],
    contexts: tuple[str, str] | None,
    pattern: str | None,
    exit_code: bool,
    style: str,
) -> int:
    """Compare a folder with the registry, two versions, or two contexts.

    \b
    schemareg diff schemas/
    schemareg diff orders-value 3 4
    schemareg diff --contexts .production .staging
    """
    errors = []
    if contexts and not what:
        entries = diff_contexts(registry, *contexts, pattern)
    elif not contexts and len(what) in (2, 3):
        entries = diff_versions(registry, *what)
    elif not contexts and len(what) < 2 and Path(*what).is_dir():
        entries, review = diff_folder(registry, Path(*what), pattern)
        errors = [finding for finding in review["findings"] if finding["severity"] == "error"]
    else:
        raise click.UsageError("Give a folder that exists, a subject and versions, or --contexts.")

    if style == "json":
        print_json({"subjects": entries, "findings": errors})
    else:
        for each in entries:
            print_entry(each)
        for finding in errors:
            print_finding(finding)
        if entries or not errors:
            click.echo(f"Differences in {counted(len(entries), 'subject')}.")
    return REFUSED if errors or (exit_code and entries) else 0
