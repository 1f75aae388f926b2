#!/usr/bin/env python3
"""Review each file of a folder alone, as the subject that it is named for.

A file is orders-value.avsc, orders-value.proto or orders-value.json, and orders-value.refs beside
it holds its references, as the JSON array that the REST API takes.  "schemareg check" needs
neither, and judges the files together.  The login is that of "schemareg".

Exits with 0 if all would register, 1 if any would not, and 2 if it could not tell.
"""

import json
import sys
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))
from schemareg.checkout import require_libraries

require_libraries()

import click  # noqa: E402

from schemareg.client import ErrorAnswer, Registry  # noqa: E402
from schemareg.folder import read_text  # noqa: E402
from schemareg.main import run  # noqa: E402
from schemareg.options import ENVIRONMENT, login_options, take_connection  # noqa: E402
from schemareg.terminal import REFUSED  # noqa: E402

SCHEMA_TYPES = {".avsc": "AVRO", ".proto": "PROTOBUF", ".json": "JSON"}


def read_request(file: Path) -> dict[str, Any]:
    refs = file.with_suffix(".refs")
    try:
        references = json.loads(refs.read_bytes()) if refs.exists() else []
    except ValueError as error:
        raise ValueError(f"{refs.name} is not JSON: {error}") from error
    schema_type = SCHEMA_TYPES[file.suffix.lower()]
    return {"schema": read_text(file), "schemaType": schema_type, "references": references}


def passes(registry: Registry, file: Path, fatal: set[str]) -> bool:
    """Print what the registry says of one file."""
    try:
        body = read_request(file)
        findings = registry.own("POST", "subjects", file.stem, "review", body=body)["findings"]
        impacts = registry.own("POST", "subjects", file.stem, "impact", body=body)
    except (ValueError, ErrorAnswer) as error:
        if isinstance(error, ErrorAnswer) and error.status not in (400, 422):
            raise
        print(f"{file}: FAILED\n  error: {getattr(error, 'message', error)}")
        return False

    passed = not any(finding["severity"] in fatal for finding in findings)
    print(f"{file}: {'ok' if passed else 'FAILED'}")
    for finding in findings:
        if finding["rule"] != "consumer_affected":
            print(f"  {finding['severity']}: {finding['rule']}: {finding['message']}")
            if finding["hint"]:
                print(f"    {finding['hint']}")
    for impact in impacts:
        print(f"  consumer {impact['consumer']} {impact['effect']}: {impact['message']}")
    return passed


@click.command("ci_gate.py", help=__doc__)
@click.argument("registry")
@click.argument("folder", type=Path)
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@login_options(ENVIRONMENT, timeout=120)
def gate(registry: str, folder: Path, strict: bool, **login: Any) -> int:
    files = sorted(p for p in folder.rglob("*") if p.suffix.lower() in SCHEMA_TYPES and p.is_file())
    if not files:
        raise click.UsageError(f"{folder} holds no .avsc, .proto or .json file")
    client = Registry(take_connection(login | {"url": registry}, ENVIRONMENT))
    fatal = {"error", "warning"} if strict else {"error"}
    results = [passes(client, file, fatal) for file in files]
    print(f"{sum(results)} of {len(results)} schemas pass")
    return 0 if all(results) else REFUSED


if __name__ == "__main__":
    run(gate)
