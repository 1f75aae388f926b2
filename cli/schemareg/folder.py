"""Gathering a folder's files, in the shape that the registry takes a set of files."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from pathspec import GitIgnoreSpec

from schemareg.client import ErrorAnswer, Record, Registry
from schemareg.settings import Settings, find_settings
from schemareg.terminal import Failure, say

SCHEMA_SUFFIXES = (".proto", ".avsc", ".jsonschema")
# The registry's own limit on a schema.
MAX_SCHEMA_BYTES = 8 << 20
# Iglu names a schema for its version, as in jsonschema/1-0-0.
NO_SUFFIX = re.compile(r"(\.[\d-]+)?")
STARTS_AS_AN_OBJECT = re.compile(rb"(\xef\xbb\xbf)?\s*\{")

# The .gitignore files that apply, innermost first, each with its folder.
Ignores = list[tuple[Path, GitIgnoreSpec]]


class NotText(ValueError):
    def __init__(self, data: bytes, position: int) -> None:
        self.line = data.count(b"\n", 0, position) + 1
        super().__init__(f"the file is not UTF-8 text: it has the byte 0x{data[position]:02X}")


def read_text(file: Path) -> str:
    """As it is on disk.  The registry copes with a byte order mark and CRLF."""
    data = file.read_bytes()
    try:
        text = data.decode()
    except UnicodeDecodeError as error:
        raise NotText(data, error.start) from error
    if "\0" in text:
        raise NotText(data, data.index(0))
    return text


def is_ignored(path: Path, is_folder: bool, ignores: Ignores) -> bool:
    for folder, patterns in ignores:
        name = path.relative_to(folder).as_posix() + "/" * is_folder
        if (verdict := patterns.check_file(name).include) is not None:
            return verdict
    return False


def walk(folder: Path, settings: Settings, ignores: Ignores) -> Iterator[Path]:
    """Builds copy schemas into their output, so what git ignores is left out."""
    if (file := folder / ".gitignore").is_file():
        lines = file.read_text(encoding="utf-8-sig", errors="replace").splitlines()
        ignores = [(folder, GitIgnoreSpec.from_lines(lines)), *ignores]
    for path in sorted(folder.iterdir()):
        is_folder = path.is_dir()
        name = path.relative_to(settings.base).as_posix()
        if path.name.startswith(".") or is_ignored(path, is_folder, ignores):
            continue
        if not is_folder:
            yield from [path] if settings.includes(name) else []
        elif path.name == "node_modules" or settings.exclude.match_file(name + "/"):
            continue
        elif path.is_symlink():
            say(f"Passed over {name}, which is a link to a folder.")
        else:
            yield from walk(path, settings, ignores)


def may_be_a_schema(file: Path) -> bool:
    """Whether it is one, the registry decides."""
    suffix = file.suffix.lower()
    if suffix in SCHEMA_SUFFIXES:
        return True
    if suffix != ".json":
        if not (NO_SUFFIX.fullmatch(suffix) and file.is_file()):
            return False
        with file.open("rb") as stream:
            if not STARTS_AS_AN_OBJECT.match(stream.read(1024)):
                return False
    if too_large := file.stat().st_size > MAX_SCHEMA_BYTES:
        say(f"Passed over {file}, which is larger than a schema can be.")
    return not too_large


@dataclass
class Folder:
    """Paths are relative to "base", which is spelled so that the user's tools can open them."""

    base: Path
    files: list[Record] = field(default_factory=list)
    unreadable: list[Record] = field(default_factory=list)  # as findings

    def add(self, file: Path, settings: Settings) -> None:
        path = file.relative_to(settings.base).as_posix()
        subjects = settings.subjects_of(path)
        if path not in settings.subjects and not may_be_a_schema(file):
            return
        try:
            text = read_text(file)
        except NotText as error:
            self.unreadable.append(
                {"file": path, "line": error.line, "column": 1, "severity": "error"}
                | {"rule": "not_utf8", "message": str(error)}
                | {"hint": "Save it as UTF-8, or exclude it in schemareg.toml."}
            )
            return
        given = {"path": path, "text": text, "root": settings.root_of(path), "subjects": subjects}
        self.files.append({key: value for key, value in given.items() if value is not None})

    def submit(self, registry: Registry, action: str, **more: object) -> Record:
        """The registry's files and findings, whether it accepts the set or not."""
        if self.unreadable:
            return {"is_compatible": False, "files": [], "findings": self.unreadable}
        answer: Record = {"files": []}
        try:
            if self.files:
                answer = registry.own("POST", "files", action, body={"files": self.files, **more})
        except ErrorAnswer as error:
            if error.status == 413:
                largest = max(self.files, key=lambda file: len(file["text"]))["path"]
                advice = f"exclude what is no schema in schemareg.toml; the largest is {largest}"
                raise Failure(f"{error}; {advice}") from error
            if "findings" not in error.body:
                raise
            answer = error.body
        if all(row["action"] == "skipped" for row in answer["files"]) and not answer.get(
            "findings"
        ):
            raise Failure(f"found no Avro, Protobuf or JSON Schema file under {self.base}")
        return answer


def read_folder(given: Path) -> Folder:
    top = given.resolve()
    settings = find_settings(top)
    folder = Folder(given if settings.base == top else Path(os.path.relpath(settings.base)))
    for file in walk(top, settings, []):
        folder.add(file, settings)
    return folder
