"""Public repositories go through check, push, pull and asyncapi with no configuration."""

import subprocess
from collections import defaultdict
from pathlib import Path

import pytest
import yaml

from schema_files import SHOP, read_files, write_files

REPOSITORIES = [
    *("googleapis@f8291d2", "protocompile@v0.14.1"),
    *(f"opentelemetry@v{version}" for version in ("0.9.0", "0.19.0", "1.3.2", "1.11.0")),
    *("gobblin@0.17.0", "gobblin@c10ae0b", "radar@v0.2.3", "radar@v0.5.15", "radar@v0.8.16"),
    *("iglu@r183", "schemastore@3b6446a"),
]


@pytest.fixture(scope="module")
def repositories(corpus_cases):
    """The corpus gives an Avro import by its name alone, so that gets a file of its own."""
    found = defaultdict(dict)
    for kind in ("avro", "protobuf", "json"):
        cases = corpus_cases(f"accept/{kind}.jsonl")
        for case in cases:
            repository, _, path = case["name"].partition("/")
            found[repository][path] = case["schema"]
        for case in cases:
            files = found[case["name"].partition("/")[0]]
            for each in case.get("imports", []):
                if each["schema"] not in files.values():
                    files[each["name"] + ".avsc" * (kind == "avro")] = each["schema"]
    return found


@pytest.mark.parametrize("name", REPOSITORIES)
def test_a_repository_comes_back_as_it_went_in(schemareg, repositories, tmp_path, name):
    files = repositories[name]
    write_files(tmp_path / "in", files)
    assert f"{len(files)} new." in schemareg("check", "in")
    schemareg("push", "in")
    schemareg("pull", "out")
    pulled = read_files(tmp_path / "out")
    assert {path: pulled[path] for path in files} == files
    assert all(path.startswith("google/type/") for path in pulled.keys() - files.keys())
    if protos := [path for path in files if path.endswith(".proto")]:
        compile = ["protoc", "-I.", "-I/usr/include", "-o/dev/null", *protos]
        subprocess.run(compile, cwd=tmp_path / "out", check=True)

    windows = {
        path: "\ufeff" + text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\n", "\r\n")
        for path, text in files.items()
    }
    write_files(tmp_path / "windows", windows)
    assert f"{len(files)} unchanged." in schemareg("check", "windows")


def parser_errors(file):
    script = Path(__file__).with_name("asyncapi.cjs")
    return subprocess.run(["node", script, file], capture_output=True, text=True, check=True).stdout


def test_asyncapis_parser_accepts_topics_owners_and_consumers(schemareg, http_db, tmp_path):
    settings = """[subjects]
        "proto/shop/order.proto" = "orders-value"
        "avro/parts/address.avsc" = "customers-key"
        "avro/customer.avsc" = "customers-value"
        "json/refund.json" = "refunds-value"
    """
    write_files(tmp_path, SHOP | {"schemareg.toml": settings})
    schemareg("push")
    http_db.execute(
        "SELECT schemareg.grant_subjects('orders%', 'schemareg_writer', '#orders'), "
        "schemareg.declare_consumer('orders-value', 'billing & co', 1, '{total}')"
    )
    schemareg("asyncapi", "-o", "topics.yaml", "--broker", "kafka:9092")
    assert parser_errors(tmp_path / "topics.yaml") == ""

    text = (tmp_path / "topics.yaml").read_text()
    document = yaml.safe_load(text)
    assert set(document["channels"]) == {"customers", "orders", "refunds"}
    assert document["channels"]["orders"]["tags"] == [
        {"name": "owner:schemareg_writer", "description": "#orders"}
    ]
    assert [each["title"] for each in document["operations"].values()] == [
        "billing & co reads orders"
    ]
    assert "In cents." in text

    (tmp_path / "topics.yaml").write_text(text.replace("action: receive", "action: hear"))
    assert parser_errors(tmp_path / "topics.yaml") != ""


@pytest.mark.parametrize(
    "name", ["opentelemetry@v1.3.2", "radar@v0.5.15", "iglu@r183", "schemastore@3b6446a"]
)
def test_asyncapis_parser_accepts_public_schemas(schemareg, repositories, tmp_path, name):
    files = repositories[name]
    topics = "".join(f'"{path}" = "t{n}-value"\n' for n, path in enumerate(files))
    write_files(tmp_path, files | {"schemareg.toml": "[subjects]\n" + topics})
    schemareg("push")
    schemareg("asyncapi", "-o", "topics.json")
    assert parser_errors(tmp_path / "topics.json") == ""
