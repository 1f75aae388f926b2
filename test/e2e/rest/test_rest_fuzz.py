"""Seeded random requests, made from the OpenAPI description and then damaged.

SCHEMAREG_FUZZ_SEED and SCHEMAREG_FUZZ_REQUESTS ask for another or a longer run.
"""

import base64
import json
import os
import random
from collections import Counter
from http.client import HTTPConnection
from urllib.parse import quote, urlsplit

from api import SCHEMAS, record, referrer
from description import DESCRIPTION, OPERATIONS, described_route, validator
from google.protobuf.descriptor_pb2 import FileDescriptorProto
from real_postgrest import bearer

SEED = int(os.environ.get("SCHEMAREG_FUZZ_SEED", "1"))
REQUESTS = int(os.environ.get("SCHEMAREG_FUZZ_REQUESTS", "1000"))

SUBJECTS = ["a", "a", "a", "b", "inner", ":.c:a", ":.c:inner", ":.c:", ":.:", ":.__GLOBAL:"]
TEXTS = [
    *(("AVRO", text) for text in [record(), record("a"), record("a", "b!"), referrer(), '"int"']),
    ("AVRO", record("a", name="Inner")),
    ("JSON", '{"type":"object","properties":{"a":{"type":"string"}}}'),
    ("JSON", '{"$ref":"Inner"}'),
    ("JSON", (SCHEMAS / "money.json").read_text()),
    ("PROTOBUF", 'syntax = "proto3"; message R { int32 a = 1; }'),
    ("PROTOBUF", 'syntax = "proto3"; import "Inner"; message Outer { R a = 1; }'),
]
FIELD = {"name": "a", "number": 1, "type": "TYPE_INT32", "label": "LABEL_OPTIONAL"}
DESCRIPTOR = FileDescriptorProto(
    syntax="proto3", message_type=[{"name": "R", "field": [FIELD], "nested_type": [{"name": "N"}]}]
).SerializeToString()
MEDIA_TYPES = ["application/json", "*/*", "*; q=.2", "text/html, */*;q=1e999", ";", ",,", "*;q=nan"]

# Values that get past the first checks, by the name of the member or parameter.
WORDS = {
    **dict.fromkeys(["subject", "alias", "subjectPrefix"], SUBJECTS),
    "context": [".c", "c", ".", ":.d:"],
    "version": [1, 1, 2, 3, -1],
    "mode": ["READWRITE"] * 4 + ["IMPORT", "READONLY", None],
    "format": ["resolved", "serialized", "ignore_extensions"],
    "referenceFormat": ["qualified"],
    "findTags": ["*"],
    "entityPath": ["R", "R.a", "object.a"],
    "name": ["Inner", "r"],
    "guid": ["095d71cf-1255-6b9d-5e33-0ad575b3df5d"],
    "schema": [text for _, text in TEXTS],
}
ODD_TEXTS = [
    "",
    " ",
    "\0",
    "a\0b",
    "\ud800",
    "😀",
    "%",
    "%s%n",
    "$1",
    "'\"\\",
    "\r\n",
    "..",
    ":",
    ":.",
]
ODD_TEXTS += [":*:", "::.:", "__GLOBAL", "latest", "-0", "1e9", "9" * 40, "é" * 600, "\U0010ffff"]
ODD_VALUES = [None, True, 0, -2, 2**31 - 1, 2**31, -(2**63), 10**30, 0.5, 1e308, [], {}, [None]]
ODD_VALUES += [[[]], {"": {}}, {"\0": 1}, "x" * 70000, *ODD_TEXTS]


class Generator(random.Random):
    def rarely(self, times=25):
        return self.randrange(times) == 0

    def value(self, schema, name=""):
        if self.rarely():
            return self.choice(ODD_VALUES)
        if "$ref" in schema:
            target = DESCRIPTION["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
            base = self.value(target, name)
            return {**base, **self.members(schema)} if isinstance(base, dict) else base
        if "enum" in schema:
            return self.choice(schema["enum"][: self.choice([1, 99])])
        if schema.get("type") == "array":
            return [self.value(schema["items"], name) for _ in range(self.randrange(3))]
        if isinstance(schema.get("additionalProperties"), dict):
            keys = ["k", "confluent:version", "confluent:reserved", self.choice(ODD_TEXTS)]
            return {self.choice(keys): self.value(schema["additionalProperties"])}
        if "properties" in schema:
            return self.members(schema)
        by_type = {"boolean": [True, False], "integer": range(1, 9)}
        return self.choice(WORDS.get(name) or by_type.get(str(schema.get("type")), ["a", "k", "1"]))

    def members(self, schema):
        members = {
            name: self.value(member, name)
            for name, member in schema.get("properties", {}).items()
            if name in schema.get("required", ["mode"]) or self.rarely(5)
        }
        if "schemaType" in schema.get("properties", {}) and not self.rarely(8):
            members["schemaType"], members["schema"] = self.schema()
        return members

    def schema(self):
        """Damage here leaves the request's JSON whole, so it reaches a format's parser."""
        kind, text = self.choice([*TEXTS, ("PROTOBUF", None)])
        data = text.encode() if text else DESCRIPTOR
        data = self.damaged(data) if self.rarely(5) else data
        return kind, data.decode(errors="replace") if text else base64.b64encode(data).decode()

    def headers(self):
        names = [name for name in ["Accept", "Content-Type", "X-Request-ID"] if self.rarely()]
        return {name: self.choice([*MEDIA_TYPES, "", "é", "%s" * 200]) for name in names}

    def in_url(self, parameter):
        value = self.value(parameter["schema"], parameter["name"])
        text = str(value[0] if isinstance(value, list) and value else value)[:1100]
        if self.rarely(60):
            return self.choice(["%", "%f", "%zz", "%ff", "%c0%af", "%00"])
        return quote(text.encode(errors="surrogatepass")[:1100], safe="")

    def damaged(self, data):
        at = self.randrange(len(data))
        insert = self.choice([b"", self.randbytes(1), b"[" * 600, b"\\u", b"1e999999999"])
        return data[:at] + insert + data[at + self.choice([0, 1, len(data)]) :]

    def request(self):
        writes = [route for route in OPERATIONS if route[0] == "POST" and "/v1/" not in route[1]]
        method, path = self.choice(writes if self.rarely(3) else list(OPERATIONS))
        operation = OPERATIONS[method, path]
        shared = DESCRIPTION["paths"][path].get("parameters", [])
        query = []
        for parameter in [*shared, *operation.get("parameters", [])]:
            if parameter["in"] == "path":
                path = path.replace(f"{{{parameter['name']}}}", self.in_url(parameter))
            elif self.rarely(3):
                query.append(f"{parameter['name']}={self.in_url(parameter)}")
        if self.rarely(10):
            path = "/contexts/" + self.in_url({"name": "context", "schema": {}}) + path

        body = None
        if described := operation.get("requestBody"):
            if "$ref" in described:
                described = DESCRIPTION["components"]["requestBodies"]["Submission"]
            body = json.dumps(
                self.value(described["content"]["application/json"]["schema"])
            ).encode()
            body = self.damaged(body) if self.rarely(10) else body
        if self.rarely(50):
            method = self.choice(["GET", "POST", "PUT", "DELETE", "PATCH", "OPTIONS"])
        return method, f"{path}?{'&'.join(query)}", body


# Chance seldom makes a conflict among so many routes.
OPENING = [
    ("POST", "/subjects/s/versions?", json.dumps({"schema": f'"{t}"'}).encode())
    for t in ("int", "null")
]


def test_no_request_gives_a_server_error(api):
    generator = Generator(SEED)
    connection = HTTPConnection(urlsplit(api.url).netloc)
    statuses = Counter()
    for number in range(REQUESTS):
        if number % 100 == 0:
            api.db.execute("DELETE FROM schemareg.modes; DELETE FROM schemareg.config")
        method, target, body = generator.request() if number >= len(OPENING) else OPENING[number]
        headers = (
            generator.headers() if number >= len(OPENING) else {"Content-Type": "application/json"}
        )
        connection.request(method, target, body, headers)
        response = connection.getresponse()
        answer = response.read()
        statuses[response.status] += 1
        assert response.status < 500, (
            number,
            method,
            target,
            headers,
            body and body[:2000],
            answer,
        )

        route = described_route(method, target)
        if (route or response.status >= 400) and (check := validator(route, response.status)):
            check.validate(json.loads(answer.decode()))
    connection.close()
    print(f"seed {SEED}, {api.front}: {dict(statuses)}")

    assert statuses[200] > REQUESTS / 5 and {400, 404, 409, 422} <= set(statuses), statuses
    assert api.db.rows("SELECT * FROM schemareg.verify_audit()") == []


def test_no_write_to_a_view_gives_a_server_error(postgrest):
    generator = Generator(SEED)
    shapes = {"versions": "Content", "config": "Settings", "mode": "Mode"}
    connection = HTTPConnection(urlsplit(postgrest.inner_url).netloc)
    statuses = Counter()
    for number in range(REQUESTS // 3):
        if number % 30 == 0:
            postgrest.db.execute("DELETE FROM schemareg.modes; DELETE FROM schemareg.config")
        view = generator.choice([*shapes, "versions"])
        row = generator.value({"$ref": shapes[view]})
        row = {**(row if isinstance(row, dict) else {}), "subject": generator.value({}, "subject")}
        method = generator.choice(["POST"] * 4 + ["PATCH", "DELETE"])
        view = generator.choice(["subjects", "schemas"]) if generator.rarely(10) else view
        target = f"/{view}?subject=eq.{generator.choice(SUBJECTS)}"
        body = None if method == "DELETE" else json.dumps(row)
        connection.request(method, target, body, bearer("operator"))
        response = connection.getresponse()
        answer = response.read()
        statuses[response.status] += 1
        assert response.status < 500, (number, method, target, body and body[:2000], answer)
    connection.close()
    print(f"seed {SEED}, views: {dict(statuses)}")

    assert statuses[201] > REQUESTS / 30 and {204, 400, 405, 422} <= set(statuses), statuses
    assert postgrest.db.rows("SELECT * FROM schemareg.verify_audit()") == []
