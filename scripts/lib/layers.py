"""Fails on an include that goes up or sideways, and on a layer that has grown too large."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

# From the bottom.  A folder may include itself and the folders of earlier rows.
LAYERS = [
    ["formats/base"],
    ["formats/avro", "formats/protobuf", "formats/jsonschema"],
    ["backend"],
    ["audit"],
    ["catalog"],
    ["review", "messages"],
    ["governance", "search"],
    ["registry", "keys"],
    ["tables", "files", "import"],
    ["rest"],
    ["server"],
    ["."],
]
HEIGHT = {folder: height for height, row in enumerate(LAYERS) for folder in row}
MAX_C_FILES = 20
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)')


def layer_of(source: Path, file: Path) -> str:
    """A subfolder belongs to the layer that holds it."""
    folder = file.resolve().parent.relative_to(source.resolve())
    holders = (path.as_posix() for path in (folder, *folder.parents[:-1]))
    return next((name for name in holders if name in HEIGHT), folder.as_posix())


def include_problems(source: Path, file: Path) -> Iterator[str]:
    folder = layer_of(source, file)
    if folder not in HEIGHT:
        yield f"{file}: {folder} is not a layer"
        return
    for number, line in enumerate(file.read_text().splitlines(), 1):
        if not (include := INCLUDE.match(line)):
            continue
        # PostgreSQL has a folder called catalog too, so a header is ours only if it exists.
        for header in (file.parent / include[1], source / include[1]):
            if header.is_file():
                target = layer_of(source, header)
                if target != folder and HEIGHT.get(target, len(LAYERS)) >= HEIGHT[folder]:
                    yield f"{file}:{number}: {folder} may not include {include[1]}"
                break


def problems(source: Path) -> Iterator[str]:
    for file in sorted(source.rglob("*.[ch]")):
        yield from include_problems(source, file)
    for folder, count in sorted(Counter(file.parent for file in source.rglob("*.c")).items()):
        if count > MAX_C_FILES and not folder.is_relative_to(source / "formats"):
            yield f"{folder}: {count} C files, and the limit is {MAX_C_FILES}"


if __name__ == "__main__":
    sys.exit("\n".join(problems(Path(sys.argv[1]))) or None)
