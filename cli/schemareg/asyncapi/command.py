"""schemareg asyncapi"""

import json
import re
from pathlib import Path

import click
import yaml

from schemareg.asyncapi.document import describe_topics
from schemareg.client import Record, Registry
from schemareg.options import pattern_option, with_registry
from schemareg.terminal import say


class Dumper(yaml.SafeDumper):
    """PyYAML writes YAML 1.1, and leaves bare some strings that 1.2 reads as numbers."""


Dumper.add_implicit_resolver(
    "tag:yaml.org,2002:float",
    re.compile(r"[-+]?(0o[0-7]+|(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?)$"),
    list("-+.0123456789"),
)


@click.command()
@pattern_option
@click.option(
    "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Write to this file."
)
@click.option(
    "--format",
    "style",
    type=click.Choice(["yaml", "json"]),
    help="By default YAML, unless the file ends in .json.",
)
@click.option("--title", default="Kafka topics", show_default=True, help="The document's title.")
@click.option("--api-version", default="1.0.0", show_default=True, help="Its version.")
@click.option("--broker", metavar="HOST:PORT", help="Name this Kafka server in it.")
@with_registry
def asyncapi(
    registry: Registry,
    pattern: str | None,
    output: Path | None,
    style: str | None,
    title: str,
    api_version: str,
    broker: str | None,
) -> int:
    """Describe topics, messages, owners and consumers as an AsyncAPI 3 document."""
    document: Record = {"asyncapi": "3.0.0", "info": {"title": title, "version": api_version}}
    if broker:
        binding = {"kafka": {"schemaRegistryUrl": registry.origin + registry.base}}
        document["servers"] = {"kafka": {"host": broker, "protocol": "kafka", "bindings": binding}}
    document |= describe_topics(registry, pattern)
    if not document["channels"]:
        say("Warning: found no subject named TOPIC-value or TOPIC-key, so there are no channels.")

    if style == "json" or (style is None and output and output.suffix.lower() == ".json"):
        text = json.dumps(document, indent=2, ensure_ascii=False) + "\n"
    else:
        text = yaml.dump(document, Dumper=Dumper, sort_keys=False, allow_unicode=True)
    if output:
        output.write_text(text, encoding="utf-8")
    else:
        click.echo(text.encode(), nl=False)
    return 0
