"""The linter of layers notices each way of breaking them."""

import subprocess
import sys

import pytest

from cluster import TOP


def lint(source, files):
    for name, text in files.items():
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).write_text(text)
    command = [sys.executable, TOP / "scripts/lib/layers.py", source]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_a_lower_layer_and_postgresqls_headers_may_be_included(tmp_path):
    text = '#include "backend/a.h"\n#include "catalog/pg_type.h"\n'
    assert lint(tmp_path, {"backend/a.h": "", "audit/b.c": text}).returncode == 0


@pytest.mark.parametrize(
    ("folder", "header", "spelled"),
    [
        ("catalog", "registry/a.h", "registry/a.h"),
        ("review", "messages/a.h", "messages/a.h"),
        ("formats/avro", "formats/protobuf/a.h", "formats/protobuf/a.h"),
        ("audit", "rest/a.h", "../rest/a.h"),
    ],
)
def test_an_include_that_goes_up_or_sideways_fails(tmp_path, folder, header, spelled):
    result = lint(tmp_path, {header: "", f"{folder}/b.c": f'\n#include "{spelled}"\n'})
    assert result.returncode == 1
    assert f"b.c:2: {folder} may not include {spelled}" in result.stderr


def test_an_unknown_or_crowded_folder_fails(tmp_path):
    result = lint(tmp_path, {"misc/a.c": ""} | {f"rest/f{n}.c": "" for n in range(21)})
    assert result.returncode == 1
    assert "misc is not a layer" in result.stderr
    assert "21 C files" in result.stderr


def test_a_subfolder_belongs_to_its_layer_and_has_its_own_limit(tmp_path):
    files = {f"tables/{sub}f{n}.c": "" for n in range(20) for sub in ("", "binding/")}
    files |= {"tables/a.h": '#include "tables/binding/b.h"\n', "tables/binding/b.h": ""}
    assert lint(tmp_path, files).returncode == 0
    result = lint(
        tmp_path, {"audit/c.c": '#include "tables/binding/b.h"\n', "tables/binding/d.c": ""}
    )
    assert "audit may not include tables/binding/b.h" in result.stderr
    assert "binding: 21 C files" in result.stderr
