"""What the user is told.  Results go to standard output, and all else to standard error."""

import json
import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

import click

T = TypeVar("T")

REFUSED = 1
COULD_NOT_TELL = 2


class Failure(Exception):
    """Why the command could not do its work."""


def printable(text: str) -> str:
    """On one line, with nothing in it that a terminal or a CI runner would act on."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def shown(value: object, start: int = 0) -> str:
    """At most 200 characters of a value's JSON."""
    text = printable(json.dumps(value, ensure_ascii=False))
    return ("..." if start else "") + text[start : start + 200] + "..." * (len(text) > start + 200)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def say(text: str) -> None:
    click.echo(printable(text), err=True)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def with_progress(what: str, items: Iterable[T], total: int) -> Iterator[T]:
    """A bar on a terminal, and in a log a line every two seconds."""
    if total and sys.stderr.isatty():
        # Imported here, since it takes longer to load than a small check takes to run.
        from rich.console import Console
        from rich.progress import track

        yield from track(items, what, total, console=Console(stderr=True))
        return
    last = time.monotonic()
    for count, item in enumerate(items, 1):
        yield item
        if count == total or time.monotonic() > last + 2:
            say(f"{what}: {count} of {total}")
            last = time.monotonic()
