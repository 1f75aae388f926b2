"""A model of the registry that a team is leaving: its state, its _schemas topic and its REST API.

It shares no code with the extension, so it can say what an import must come to.
"""

import base64
import json
import random
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

FORMATS = ("AVRO", "JSON", "PROTOBUF")


def context_of(subject):
    return subject.split(":")[1] if subject.startswith(":.") else "."


class OldRegistry:
    def __init__(self):
        self.versions = {}
        self.configs = {}
        self.modes = {}
        self.contexts = set()
        self.max_ids = {}
        self.topic = [({"keytype": "NOOP", "magic": 0}, None)]

    def _write(self, row, value):
        key = {"keytype": "SCHEMA", "subject": row["subject"], "version": row["version"]}
        self.topic.append(({**key, "magic": 1}, value))

    def register(self, subject, version, schema, schema_type="AVRO", id=None, **more):
        context = context_of(subject)
        if context != "." and context not in self.contexts:
            self.add_context(context)
        id = id or self.max_ids.get(context, 0) + 1
        self.max_ids[context] = max(id, self.max_ids.get(context, 0))
        row = {"subject": subject, "version": version, "id": id, "schema": schema, **more}
        row |= {"deleted": False} | ({"schemaType": schema_type} if schema_type != "AVRO" else {})
        self.versions[subject, version] = row
        self._write(row, dict(row))
        return id

    def add_context(self, context):
        self.contexts.add(context)
        value = {"tenant": "default", "context": context}
        self.topic.append(({"keytype": "CONTEXT", "magic": 0, **value}, value))

    def delete(self, subject, version):
        row = self.versions[subject, version]
        row["deleted"] = True
        self._write(row, dict(row))

    def delete_subject(self, subject):
        rows = [row for (name, _), row in self.versions.items() if name == subject]
        for row in rows:
            row["deleted"] = True
        value = {"subject": subject, "version": max(row["version"] for row in rows)}
        self.topic.append(({"keytype": "DELETE_SUBJECT", "subject": subject, "magic": 0}, value))

    def purge(self, subject, version):
        self._write(self.versions.pop((subject, version)), None)

    def _set(self, records, keytype, scope, value):
        records.pop(scope, None)
        records |= {scope: value} if value else {}
        self.topic.append(({"keytype": keytype, "subject": scope, "magic": 0}, value))

    def set_config(self, scope, level, **more):
        """The scope None is the default context, and the level None removes the record."""
        self._set(self.configs, "CONFIG", scope, level and {"compatibilityLevel": level, **more})

    def set_mode(self, scope, mode):
        self._set(self.modes, "MODE", scope, mode and {"mode": mode})

    def kcat_dump(self):
        return "".join(
            json.dumps(
                {"topic": "_schemas", "partition": 0, "offset": offset, "tstype": "create"}
                | {"ts": 1700000000000 + offset, "broker": 1, "key": json.dumps(key)}
                | {"payload": value and json.dumps(value, ensure_ascii=False)},
                ensure_ascii=False,
            )
            + "\n"
            for offset, (key, value) in enumerate(self.topic)
        )

    def console_dump(self, prefix="", separator="\t"):
        return "".join(
            f"{prefix}{json.dumps(key)}{separator}{json.dumps(value, ensure_ascii=False)}\n"
            for key, value in self.topic
        )

    def expected_rows(self):
        return [
            (*key, row["id"], row.get("schemaType", "AVRO"), row["schema"])
            + (row.get("references"), row.get("metadata"), "deleted" if row["deleted"] else "live")
            for key, row in sorted(self.versions.items())
        ]


def event_schema(schema_type, name, serial):
    """Spaced as no registry would print it, with the name of what it refers to."""
    if schema_type == "AVRO":
        fields = [{"name": "total", "type": "shop.Money"}, {"name": f"n{serial}", "type": "int"}]
        record = {"type": "record", "name": name, "doc": 'naïve \\ "☃"', "fields": fields}
        return json.dumps(record, ensure_ascii=False), "shop.Money"
    if schema_type == "JSON":
        properties = {"total": {"$ref": "money.json"}, f"n{serial}": {"type": "integer"}}
        return json.dumps({"title": name, "properties": properties}, indent="\t"), "money.json"
    body = f"message {name} {{ shop.Money total = 1;  int32 n{serial} = 2; }}"
    return f'syntax = "proto3";\r\nimport "money.proto";\r\n{body}\r\n', "money.proto"


MONEY = {
    "AVRO": '{"type": "record", "name": "shop.Money", '
    '"fields": [{"name": "cents", "type": "int"}]}',
    "JSON": '{"type": "object", "properties": {"cents": {"type": "integer"}}}',
    "PROTOBUF": 'syntax = "proto3"; package shop; message Money { int32 cents = 1; }',
}


def grown_registry(size, contexts=("", ":.eu:"), seed=7):
    """About ten versions a subject, with gaps, deletes, and references that sort last."""
    chance = random.Random(seed)
    old = OldRegistry()
    for context in contexts:
        for schema_type, text in MONEY.items():
            old.register(f"{context}zz/money {schema_type}", 2, text, schema_type)
    number = 0
    while len(old.versions) < size:
        number += 1
        schema_type = FORMATS[number % 3]
        subject = f"{chance.choice(contexts)}topic{number}-value"
        for version in sorted(chance.sample(range(1, 16), min(10, size - len(old.versions)))):
            text, name = event_schema(schema_type, f"Event{number}", version)
            references = [{"name": name, "subject": f"zz/money {schema_type}", "version": 2}]
            more = {"metadata": {"properties": {"team": "it's"}}} if chance.random() < 0.1 else {}
            old.register(subject, version, text, schema_type, references=references, **more)
            if chance.random() < 0.1:
                old.delete(subject, version)
        if number % 20 == 0:
            old.delete_subject(subject)
        if number % 7 == 0:
            old.set_config(subject, chance.choice(["NONE", "FULL_TRANSITIVE"]), normalize=True)
        if number % 11 == 0:
            old.set_mode(subject, "READONLY")
    old.set_config(None, "FORWARD")
    return old


class Handler(BaseHTTPRequestHandler):
    """The read routes.  "release" is 8, 7, 6 (no contexts or modes) or 5 (no GET /schemas)."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        pass

    def do_GET(self):
        server, url = self.server, urlsplit(self.path)
        self.query = dict(parse_qsl(url.query))
        if any(self.headers[name] != value for name, value in server.needs.items()):
            status, answer = 401, {"error_code": 401, "message": "Unauthorized"}
        elif (answer := self.answer(*map(unquote, url.path.split("/")[1:]))) is None:
            status, answer = 404, {"error_code": 404, "message": "HTTP 404 Not Found"}
        else:
            status = 200
        body = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.close_connection = server.drops(self.path)
        self.wfile.write(body[: len(body) // 2] if self.close_connection else body)

    def rows(self, wanted):
        rows = (row for key, row in self.server.old.versions.items() if wanted(*key))
        rows = (row for row in rows if self.query.get("deleted") == "true" or not row["deleted"])
        return sorted(rows, key=lambda row: (row["subject"], row["version"]))

    def entity(self, row):
        if self.server.release >= 8:
            return {"schemaType": "AVRO", "guid": "00000000-0000-0000-0000-000000000000", **row}
        return {key: value for key, value in row.items() if key != "deleted"}

    def page(self, items):
        return items[int(self.query.get("offset", 0)) :] if self.server.release >= 8 else items

    def setting(self, records, scope, default):
        inherits = scope is None or (scope == ":.__GLOBAL:" and self.server.release >= 8)
        inherits |= self.query.get("defaultToGlobal") == "true"
        return records.get(scope, default if inherits else None)

    def answer(self, *path):
        old, release = self.server.old, self.server.release
        match path:
            case ["contexts"] if release >= 7:
                return self.page([".", *sorted(old.contexts)])
            case ["subjects"]:
                return self.page(sorted({row["subject"] for row in self.rows(lambda *_: True)}))
            case ["subjects", subject, "versions"]:
                numbers = [row["version"] for row in self.rows(lambda s, _: s == subject)]
                return self.page(numbers) if numbers else None
            case ["subjects", subject, "versions", number]:
                rows = self.rows(lambda *key: key == (subject, int(number)))
                return self.entity(rows[0]) if rows else None
            case ["schemas"] if release >= 6:
                context = context_of(self.query.get("subjectPrefix", ""))
                rows = self.rows(lambda subject, _: context_of(subject) == context)
                start = int(self.query.get("offset", 0))
                return [self.entity(row) for row in rows[start : start + self.server.page_size]]
            case ["schemas", "ids", _]:
                return {"maxId": old.max_ids[context_of(self.query["subject"])]}
            case ["config", *scope]:
                default = {"compatibilityLevel": self.server.startup_level}
                return self.setting(old.configs, scope[0] if scope else None, default)
            case ["mode", *scope] if release >= 7:
                return self.setting(old.modes, scope[0] if scope else None, {"mode": "READWRITE"})
        return None


@contextmanager
def serving(old, login=None, tls=None, handler=Handler, **options):
    """Serve the registry on a loopback port, and give its URL.  It "needs" certain headers."""
    needs = {"Authorization": "Basic " + base64.b64encode(login.encode()).decode()} if login else {}
    defaults = {"release": 8, "needs": needs, "page_size": 1000, "startup_level": "BACKWARD"}
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        vars(server).update(defaults | {"old": old, "drops": lambda _: False} | options)
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield f"http{'s' if tls else ''}://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
