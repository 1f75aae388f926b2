"""The options that several commands take."""

import functools
import os
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from schemareg.client import Connection, Registry

Command = Callable[..., int]

ENVIRONMENT = "SCHEMA_REGISTRY"

existing_folder = click.Path(exists=True, file_okay=False, path_type=Path)
pattern_option = click.option(
    "--pattern", metavar="PATTERN", help="Only these subjects, as for SQL's LIKE: 'orders%'."
)


def format_option(*styles: str) -> Callable[[Command], Command]:
    choice = click.Choice(styles)
    return click.option("--format", "style", type=choice, default=styles[0], show_default=True)


def login_options(prefix: str, timeout: float) -> Callable[[Command], Command]:
    """Secrets have no option, since a command line is open to every user of the machine."""

    def option(name: str, metavar: str, text: str) -> Callable[[Command], Command]:
        variable = f"{prefix}_{name.upper()}"
        return click.option(
            f"--{name}", metavar=metavar, help=text, envvar=variable, show_envvar=True
        )

    options: list[Callable[[Command], Command]] = [
        option("url", "URL", "The registry."),
        option("user", "NAME", f"Log in, with {prefix}_PASSWORD. Or set {prefix}_TOKEN."),
        option("cacert", "FILE", "Trust these certificates."),
        option("cert", "FILE", "A client certificate."),
        option("key", "FILE", "Its key, if that is in a file of its own."),
        click.option("--header", multiple=True, metavar="'NAME: VALUE'", help="Send it as well."),
        click.option(
            "--timeout",
            type=float,
            default=timeout,
            show_default=True,
            metavar="SECONDS",
            help="For each answer.",
        ),
    ]
    return lambda command: functools.reduce(lambda c, add: add(c), reversed(options), command)


def take_connection(options: dict[str, Any], prefix: str) -> Connection:
    """Remove the login's options from a command's, and add the secrets."""
    given = {f.name: options.pop(f.name) for f in fields(Connection) if f.name in options}
    password, token = (os.environ.get(f"{prefix}_{name}") for name in ("PASSWORD", "TOKEN"))
    return Connection(**given, password=password, token=token)


def with_registry(command: Command) -> Command:
    """Give a command those options, and call it with a Registry in their place."""

    @functools.wraps(command)
    def connected(**options: Any) -> int:
        if not options["url"]:
            raise click.UsageError(f"Name the registry with --url or {ENVIRONMENT}_URL.")
        return command(Registry(take_connection(options, ENVIRONMENT)), **options)

    context_option = click.option(
        "--context",
        metavar="NAME",
        envvar=f"{ENVIRONMENT}_CONTEXT",
        show_envvar=True,
        help="Work in this context, such as .staging.",
    )
    return login_options(ENVIRONMENT, timeout=120)(context_option(connected))
