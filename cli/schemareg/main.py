"""The command "schemareg", and its exit statuses."""

import sys
import traceback
from collections.abc import Sequence
from typing import NoReturn

import click

from schemareg import __version__
from schemareg.asyncapi.command import asyncapi
from schemareg.check import check, push
from schemareg.diff import diff
from schemareg.migrate.command import migrate
from schemareg.pull import pull
from schemareg.subjects import promote, restore, search
from schemareg.terminal import COULD_NOT_TELL, Failure, say

INTERRUPTED = 130


@click.group(commands=[check, push, pull, diff, search, promote, restore, asyncapi, migrate])
@click.version_option(__version__)
def schemareg() -> None:
    """Keep a repository of Avro, Protobuf and JSON Schema files in step with pg_schemareg.

    The exit status is 0 if all is well, 1 if something is refused, and 2 if it could not tell.
    """


def run(command: click.Command, arguments: Sequence[str] | None = None) -> NoReturn:
    """Status 1 is a verdict, so nothing that merely went wrong may end with it."""
    status = COULD_NOT_TELL
    try:
        status = command.main(
            arguments, command.name, standalone_mode=False, help_option_names=["-h", "--help"]
        )
    except click.ClickException as error:
        error.show()
    except click.Abort:
        say(f"{command.name}: interrupted")
        status = INTERRUPTED
    except (Failure, OSError, ValueError) as failure:
        say(f"{command.name}: {failure}")
    except Exception:
        traceback.print_exc()
    sys.exit(status)


def main() -> NoReturn:
    run(schemareg)
