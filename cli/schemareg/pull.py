"""schemareg pull"""

from pathlib import Path, PureWindowsPath

import click

from schemareg.client import Record, Registry
from schemareg.options import pattern_option, with_registry
from schemareg.terminal import Failure, counted, printable, say, shown


def place_in(folder: Path, row: Record) -> Path:
    """The path is a registry user's text, and the folder may hold links that lead out of it."""
    # This reading knows both separators, and drives.
    path = PureWindowsPath(row["path"])
    target: Path = (folder / row["path"]).resolve()
    whose = f"the path {shown(row['path'])} of subject {shown(row['subject'])}"
    if path.anchor or ".." in path.parts or folder not in target.parents:
        raise Failure(f"nothing was written, since {whose} leads out of {folder}")
    if ".git" in (part.lower() for part in target.relative_to(folder).parts):
        raise Failure(f"nothing was written, since {whose} leads into git's own files")
    if target.is_dir() or any(parent.is_file() for parent in target.parents):
        raise Failure(f"nothing was written, since a file or folder is in the way of {whose}")
    return target


def plan(folder: Path, rows: list[Record]) -> dict[Path, Record]:
    """Where each file goes.  All are checked before any is written."""
    targets = {place_in(folder, row): row for row in rows}
    for target, row in targets.items():
        for parent in filter(targets.__contains__, target.parents):
            raise Failure(
                f"nothing was written, since {shown(targets[parent]['path'])} is both a file and "
                f"the folder of {shown(row['path'])}; leave one out with --pattern"
            )
    return targets


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@pattern_option
@with_registry
def pull(registry: Registry, folder: Path, pattern: str | None) -> int:
    """Write the latest sources, and what they import, under DIR at their import paths."""
    rows = registry.own("GET", "files", pattern=pattern)
    if not rows and pattern is not None:
        raise Failure(f"no subject matches {shown(pattern)}; % stands for any text")

    written = 0
    for target, row in plan(folder.resolve(), rows).items():
        data = row["source"].encode()
        # A file that is up to date keeps its time, so that a build does not run again.
        if not target.exists() or target.read_bytes() != data:
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(data)
            written += 1
            origin = f"{row['subject']} version {row['version']}" if row["subject"] else "built in"
            click.echo(printable(f"{folder / row['path']}: {origin}"))
        for other in row["displaces"] or ():
            say(
                f"Warning: {row['path']} holds version {row['version']} of {row['subject']}, "
                f"in place of version {other['version']} of {other['subject']}."
            )
    click.echo(
        f"{counted(len(rows), 'file')}: {written} written, {len(rows) - written} up to date."
    )
    return 0
