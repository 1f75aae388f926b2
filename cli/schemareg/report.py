"""Printing the registry's findings on a set of files: for people, for programs, and for GitHub."""

import json
import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click

from schemareg.client import Record
from schemareg.terminal import counted, printable

COLOURS = {"error": "red", "warning": "yellow", "info": "blue"}
GITHUB_LEVELS = {"error": "error", "warning": "warning", "info": "notice"}
GITHUB_ESCAPES: dict[str, str | int | None] = {"%": "%25", "\r": "%0D", "\n": "%0A"}
# The registry's actions, as a summary words them.
ACTIONS = {
    "created": "new",
    "updated": "changed",
    "source_updated": "changed in comments or layout",
    "unchanged": "unchanged",
    "refused": "refused",
    "blocked": "held up by an import",
}
CHANGES = ("created", "updated", "source_updated")


def located(answer: Record, base: Path) -> Record:
    """With each file named as it opens from the current folder."""

    def locate(row: Record) -> Record:
        related = {"related": list(map(locate, row["related"]))} if row.get("related") else {}
        return row | related | {"file": (base / row["file"]).as_posix()}

    return {key: list(map(locate, answer[key])) for key in ("files", "findings")}


def details(finding: Record) -> Iterator[str]:
    """The lines under a finding."""
    if finding.get("consumer"):
        yield f"consumer: {finding['consumer']} (of {finding['subject']})"
    if example := finding.get("example"):
        yield f"example: {json.dumps(example['value'], ensure_ascii=False)}"
        yield f"  {example['detail']}"
    for place in finding.get("related") or ():
        yield f"see also: {place['file']}:{place['line']}"
    if finding.get("hint"):
        yield f"hint: {finding['hint']}"


def print_finding(finding: Record) -> None:
    place = click.style(printable(f"{finding['file']}:{finding['line']}:"), bold=True)
    severity = click.style(f"{finding['severity']}:", fg=COLOURS.get(finding["severity"]))
    rule = click.style(printable(f"[{finding['rule']}]"), dim=True)
    click.echo(f"{place} {severity} {printable(finding['message'])} {rule}")
    for line in details(finding):
        click.echo(f"    {printable(line)}")


def print_annotation(finding: Record) -> None:
    """GitHub wants a path from the top of the checkout, wherever the step runs."""
    properties = {
        "file": Path(
            os.path.relpath(finding["file"], os.getenv("GITHUB_WORKSPACE") or ".")
        ).as_posix(),
        "line": finding["line"],
        "col": finding["column"],
        "title": finding["rule"],
    }
    escapes = str.maketrans(GITHUB_ESCAPES | {":": "%3A", ",": "%2C"})
    where = ",".join(f"{key}={str(value).translate(escapes)}" for key, value in properties.items())
    text = "\n".join(map(printable, [finding["message"], *details(finding)]))
    level = GITHUB_LEVELS.get(finding["severity"], "notice")
    click.echo(f"::{level} {where}::{text.translate(str.maketrans(GITHUB_ESCAPES))}")


def print_change(row: Record) -> None:
    held = f"version {row['version']}" + (f", id {row['id']}" if row["id"] is not None else "")
    click.echo(printable(f"{row['file']}: {ACTIONS[row['action']]}: {row['subject']} {held}"))


def summary(answer: Record) -> str:
    actions = Counter(row["action"] for row in answer["files"])
    skipped = actions.pop("skipped", 0)
    severities = Counter(finding["severity"] for finding in answer["findings"])
    consumers = sorted({each["consumer"] for each in answer["findings"] if each.get("consumer")})
    parts = []
    if actions:
        tally = ", ".join(f"{actions[key]} {word}" for key, word in ACTIONS.items() if actions[key])
        parts.append(f"{counted(actions.total(), 'subject')}: {tally}.")
    if skipped:
        parts.append(f"{counted(skipped, 'other file')} passed over.")
    parts.append(", ".join(counted(severities[name], name) for name in ("error", "warning")) + ".")
    if consumers:
        parts.append(f"Consumers harmed: {', '.join(consumers)}.")
    return printable(" ".join(parts))
