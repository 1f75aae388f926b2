"""The database's side of a move, through psql."""

import codecs
import json
import os
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from schemareg.migrate.contents import BUILT_IN, IDENTITY, Contents
from schemareg.terminal import Failure


@dataclass(frozen=True)
class ImportOptions:
    dry_run: bool
    skip_invalid: bool
    reason: str


def psql(script: Iterable[str], **variables: str) -> list[Any]:
    """Run a script as one transaction, and return the JSON that it prints."""
    command = ["psql", "--no-psqlrc", "--quiet", "--no-align", "--tuples-only"]
    command += [f"--set={name}={value}" for name, value in variables.items()]
    result = subprocess.run(
        [*command, "--set=ON_ERROR_STOP=1", "--single-transaction", "--file=-"],
        input="".join(script).encode(),
        stdout=subprocess.PIPE,
        env={**os.environ, "PGCLIENTENCODING": "UTF8"},
        check=False,
    )
    if result.returncode != 0:
        raise Failure("psql failed, for the reason above")
    return [json.loads(line) for line in result.stdout.splitlines()]


def read_database() -> Contents:
    contents = Contents()
    for record in psql(["SELECT schemareg.export_registry();"]):
        if "version" in record:
            version = {key: value for key, value in record.items() if value is not None}
            contents.versions[record["subject"], record["version"]] = version
        elif "context" in record:
            contents.contexts.add(record["context"])
        for kind in BUILT_IN.keys() & record.keys():
            contents.settings[kind, record["subject"]] = record[kind]
        for kind in IDENTITY.keys() & record.keys():
            contents.add_item(kind, record[kind])
    return contents


def reprints() -> dict[tuple[str, int], str]:
    """The imported texts as Confluent would print them."""
    query = """
        SELECT json_build_array(subject, version, schemareg.format_schema(id, 'canonical', context))
        FROM schemareg.versions WHERE imported AND state <> 'purged';
    """
    return {(subject, number): text for subject, number, text in psql([query])}


def run_import(call: str, rows: Iterable[str], options: ImportOptions) -> None:
    """Send the rows through COPY, so that they are only ever data, and make the call on them."""
    escapes = str.maketrans({"\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"})
    (result,) = psql(
        [
            "CREATE TEMPORARY TABLE input (item text) ON COMMIT DROP;\nCOPY input FROM STDIN;\n",
            *(row.translate(escapes) + "\n" for row in rows),
            f"\\.\nSELECT to_json(schemareg.{call}, :'dry_run', :'skip_invalid', :'reason'));\n",
        ],
        dry_run=str(options.dry_run),
        skip_invalid=str(options.skip_invalid),
        reason=options.reason,
    )
    print(
        "{} {added} versions; {deleted} deleted, {purged} purged, {unchanged} unchanged, "
        "{skipped} skipped; {configs} configs, {modes} modes, {contexts} contexts.".format(
            "Would import" if options.dry_run else "Imported", **result
        )
    )


def read_dump(name: str) -> str:
    """PowerShell's redirection writes UTF-16."""
    data = sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()
    encoding = "utf-16" if data[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding).count("\n") + 1
        raise Failure(f"line {line} of the dump is not {encoding}: {error.reason}") from error
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise Failure(f"line {line} of the dump has a zero byte")
    return text
