"""Small repositories of schema files, and the command that takes them."""

import json
import os
import subprocess
import sys

from cluster import TOP

MONEY = """\
syntax = "proto3";
package shop;

// An amount in one currency.
message Money {
  // In cents.
  int64 amount = 1;
  string currency = 2; // ISO 4217.
}
"""
ORDER = """\
syntax = "proto3";
package shop;

import "google/protobuf/timestamp.proto";
import "shop/money.proto";

message Order {
  string id = 1;
  Money total = 2;
  google.protobuf.Timestamp placed = 3;
}
"""


def record(name, /, **types):
    """Its first field's name is on line 6, and each further one four lines below."""
    fields = [{"name": field, "type": type} for field, type in types.items()]
    return json.dumps({"type": "record", "name": name, "fields": fields}, indent=2)


def json_schema(**members):
    return json.dumps({"$schema": "http://json-schema.org/draft-07/schema#", **members}, indent=2)


def closed(**properties):
    return json_schema(type="object", additionalProperties=False, properties=properties)


SHOP = {
    "proto/shop/order.proto": ORDER,
    "proto/shop/money.proto": MONEY,
    "avro/customer.avsc": record("shop.Customer", name="string", home="Address"),
    "avro/parts/address.avsc": record("shop.Address", city="string"),
    "json/refund.json": closed(reason={"$ref": "common/reason.json"}),
    "json/common/reason.json": json_schema(enum=["late", "broken"]),
}


def write_files(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def read_files(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes().decode() for path in files}


class Command:
    """Runs scripts/schemareg in a folder, with the registry named by the environment."""

    def __init__(self, url, folder):
        self.program = [sys.executable, TOP / "scripts" / "schemareg"]
        self.folder = folder
        self.environment = os.environ | {"SCHEMA_REGISTRY_URL": url, "NO_PROXY": "127.0.0.1"}

    def __call__(self, *arguments, status=0, **environment):
        """What it printed, on both streams."""
        result = subprocess.run(
            [*self.program, *arguments],
            cwd=self.folder,
            env=self.environment | environment,
            capture_output=True,
            text=True,
            check=False,
        )
        assert result.returncode == status, result.stdout + result.stderr
        assert "Traceback" not in result.stderr
        return result.stdout + result.stderr

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--format=json", **options))
