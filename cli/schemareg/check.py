"""schemareg check, and schemareg push"""

from pathlib import Path

import click

from schemareg.client import ErrorAnswer, Record, Registry
from schemareg.folder import read_folder
from schemareg.options import existing_folder, format_option, with_registry
from schemareg.report import (
    CHANGES,
    located,
    print_annotation,
    print_change,
    print_finding,
    summary,
)
from schemareg.terminal import REFUSED, print_json, say

strict_option = click.option("--strict", is_flag=True, help="Fail on warnings too.")
report_format_option = format_option("text", "json", "github")


def passes(answer: Record, strict: bool) -> bool:
    warned = any(finding["severity"] == "warning" for finding in answer["findings"])
    return bool(answer["is_compatible"]) and not (strict and warned)


def report(answer: Record, base: Path, passed: bool, style: str, outcome: str | None = None) -> int:
    """With an outcome, which ends the summary, what changes is listed too."""
    answer = located(answer, base)
    if style == "json":
        print_json({"passed": passed, **answer})
    else:
        for finding in answer["findings"]:
            (print_annotation if style == "github" else print_finding)(finding)
        for row in answer["files"]:
            if outcome and passed and row["action"] in CHANGES:
                print_change(row)
        click.echo(" ".join(filter(None, (summary(answer), outcome))))
    return 0 if passed else REFUSED


@click.command()
@click.argument("folder", metavar="[DIR]", type=existing_folder, default=".")
@strict_option
@report_format_option
@with_registry
def check(registry: Registry, folder: Path, strict: bool, style: str) -> int:
    """Review the schemas under DIR as one set, and store nothing."""
    files = read_folder(folder)
    answer = files.submit(registry, "review")
    return report(answer, files.base, passes(answer, strict), style)


@click.command()
@click.argument("folder", metavar="[DIR]", type=existing_folder, default=".")
@click.option("--reason", metavar="TEXT", help="For the audit log.")
@click.option("--dry-run", is_flag=True, help="Say what would happen, and store nothing.")
@strict_option
@report_format_option
@with_registry
def push(
    registry: Registry, folder: Path, reason: str | None, dry_run: bool, strict: bool, style: str
) -> int:
    """Register all of the schemas under DIR, or none."""
    files = read_folder(folder)
    try:
        answer = files.submit(registry, "register", reason=reason, dry_run=dry_run or strict)
        passed = passes(answer, strict)
        if passed and strict and not dry_run:
            answer = files.submit(registry, "register", reason=reason)
            passed = passes(answer, strict=False)
    except ErrorAnswer as error:
        if error.status not in (403, 409, 422):
            raise
        say(f"schemareg: nothing was registered: {error.message}")
        return REFUSED

    if dry_run or not passed:
        outcome = "Nothing was registered."
    elif any(row["action"] in CHANGES for row in answer["files"]):
        outcome = "Registered."
    else:
        outcome = "The registry has them all."
    return report(answer, files.base, passed, style, outcome)
