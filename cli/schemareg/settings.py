"""The optional file schemareg.toml: roots, exclusions, and the subjects of files."""

import sys
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from pathspec import GitIgnoreSpec

from schemareg.terminal import Failure, shown

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

FILE_NAME = "schemareg.toml"
KEYS = ("roots", "exclude", "subjects")


@dataclass
class Settings:
    """Every path is relative to "base", the folder that holds the file or would hold it."""

    base: Path
    roots: list[str] = field(default_factory=list)
    exclude: GitIgnoreSpec = field(default_factory=lambda: GitIgnoreSpec.from_lines([]))
    subjects: dict[str, list[str]] = field(default_factory=dict)
    subject_patterns: list[tuple[GitIgnoreSpec, list[str]]] = field(default_factory=list)

    def root_of(self, path: str) -> str | None:
        """The innermost root that holds a file."""
        holders = (root for root in self.roots if not root or path.startswith(root + "/"))
        return max(holders, key=len, default=None)

    def includes(self, path: str) -> bool:
        in_a_root = not self.roots or self.root_of(path) is not None
        return in_a_root and not self.exclude.match_file(path)

    def subjects_of(self, path: str) -> list[str] | None:
        """None leaves the name to the registry."""
        if path in self.subjects:
            return self.subjects[path]
        for pattern, names in self.subject_patterns:
            if pattern.match_file(path):
                return [name.replace("{stem}", PurePosixPath(path).stem) for name in names]
        return None


def texts(value: Any, what: str) -> list[str]:
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(item, str) and item for item in items):
        raise ValueError(f"{what} must be a string or a list of strings, none of them empty")
    return items


def existing_path(base: Path, text: str, kind: str) -> str:
    """A misspelt path would silently register a file under another subject, or not at all."""
    path = PurePosixPath(text.replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts:
        raise ValueError(f"{shown(text)} must be a path inside {base}")
    if not ((base / path).is_dir() if kind == "folder" else (base / path).is_file()):
        raise ValueError(f"there is no {kind} {shown(text)} in {base}")
    return "/".join(path.parts)


def from_table(base: Path, table: dict[str, Any]) -> Settings:
    for key in table:
        if key not in KEYS:
            raise ValueError(f"unknown key {shown(key)}; the keys are {', '.join(KEYS)}")
    settings = Settings(
        base,
        [existing_path(base, root, "folder") for root in texts(table.get("roots", []), "roots")],
        GitIgnoreSpec.from_lines(texts(table.get("exclude", []), "exclude")),
    )
    subjects = table.get("subjects", {})
    if not isinstance(subjects, dict):
        raise ValueError('subjects must be a table, with lines such as "a.proto" = "orders-value"')
    for key, value in subjects.items():
        if isinstance(value, dict):
            raise ValueError(f"in [subjects], the path that starts with {shown(key)} needs quotes")
        if key in KEYS:
            raise ValueError(f"{key} must stand above [subjects]")
        if not (names := texts(value, f"the subject of {shown(key)}")):
            raise ValueError(f"{shown(key)} has no subject; to leave it out, add it to exclude")
        if any(wildcard in key for wildcard in "*?"):
            settings.subject_patterns.append((GitIgnoreSpec.from_lines([key]), names))
        else:
            settings.subjects[existing_path(base, key, "file")] = names
    return settings


def places(folder: Path) -> list[Path]:
    """The folder, and those above it up to the top of its git checkout or the current folder."""
    above = [folder, *folder.parents]
    tops = [place for place in above if (place / ".git").exists()] or [Path.cwd()]
    return above[: above.index(tops[0]) + 1] if tops[0] in above else [folder]


def find_settings(folder: Path) -> Settings:
    for place in places(folder):
        if (file := place / FILE_NAME).exists():
            try:
                return from_table(place, tomllib.loads(file.read_text(encoding="utf-8-sig")))
            except UnicodeDecodeError as error:
                raise Failure(f"{file} is not UTF-8: {error}") from error
            except ValueError as error:
                raise Failure(f"{file}: {error}") from error
    return Settings(folder)
