"""A schema in each format whose text grows in proportion to each of its dimensions.

The dimensions add up and do not multiply: one field has the long name, and one type has the doc,
aliases and symbols.  That type is used at many paths, which is where a product would hide.
"""

import json
import random
from typing import NamedTuple

SEED = 12


class Shape(NamedTuple):
    fields: int = 2
    depth: int = 2
    name: int = 8
    doc: int = 8
    aliases: int = 1
    symbols: int = 2
    branches: int = 2
    uses: int = 2
    references: int = 1
    versions: int = 2
    consumers: int = 1


class Stretched:
    """Revisions are compatible.  A broken one has text where the others have numbers."""

    def __init__(self, shape):
        self.shape = shape
        self.long_name = "n" * shape.name
        self.symbols = [f"S{i}" for i in range(shape.symbols)]
        chance = random.Random(SEED)
        self.plain = {f"f{i}": chance.random() < 0.5 for i in range(shape.fields)}

    def references(self):
        names = [f"Lib{i}" for i in range(self.shape.references)]
        return [{"name": name, "subject": name, "version": 1} for name in names]

    def value(self):
        nest = {self.long_name: 1}
        for _ in range(self.shape.depth):
            nest = {"n": nest}
        return {
            **{name: 1 if is_number else "x" for name, is_number in self.plain.items()},
            **{f"u{i}": {"amount": 1, "kind": self.symbols[-1]} for i in range(self.shape.uses)},
            **{f"r{i}": {"x": 1} for i in range(self.shape.references)},
            "nest": nest,
        }


class Avro(Stretched):
    type = "AVRO"

    @staticmethod
    def record(name, fields):
        return {"type": "record", "name": name, "fields": fields}

    def library(self, name):
        return json.dumps(self.record(name, [{"name": "x", "type": "int"}]))

    def text(self, revision, broken=False):
        shape, number = self.shape, "string" if broken else "int"
        nest = self.record("N0", [{"name": self.long_name, "type": number}])
        for i in range(shape.depth):
            nest = self.record(f"N{i + 1}", [{"name": "n", "type": nest}])
        amount = {"name": "sum" if broken else "amount", "type": number, "doc": "d" * shape.doc}
        amount["aliases"] = [f"a{i}" for i in range(shape.aliases)]
        kind = {"type": "enum", "name": "Kind", "symbols": self.symbols[: 1 if broken else None]}
        shared = self.record("Shared", [amount, {"name": "kind", "type": kind}])
        branches = [
            self.record(f"B{i}", [{"name": f"b{i}", "type": number}]) for i in range(shape.branches)
        ]
        types = {
            **{name: number if is_number else "string" for name, is_number in self.plain.items()},
            **{f"u{i}": "Shared" if i else shared for i in range(shape.uses)},
            **{f"r{i}": f"Lib{i}" for i in range(shape.references)},
            "nest": nest,
        }
        fields = [{"name": name, "type": kind} for name, kind in types.items()]
        fields.append({"name": "choice", "type": ["null", *branches], "default": None})
        fields.append({"name": f"late{revision}", "type": "int", "default": 0})
        return json.dumps(self.record("Top", fields))


class Protobuf(Stretched):
    type = "PROTOBUF"

    def library(self, name):
        return f'syntax = "proto3"; message {name} {{ int32 x = 1; }}'

    def text(self, revision, broken=False):
        shape, number = self.shape, "string" if broken else "int32"
        types = {
            **{name: number if is_number else "string" for name, is_number in self.plain.items()},
            **{f"u{i}": "Shared" for i in range(shape.uses)},
            **{f"r{i}": f"Lib{i}" for i in range(shape.references)},
            "nest": f"N{shape.depth}",
        }
        symbols = self.symbols[: 1 if broken else None]
        doc = f'(confluent.field_meta) = {{doc: "{"d" * shape.doc}"}}'
        lines = [
            'syntax = "proto3"; import "confluent/meta.proto";',
            *(f'import "Lib{i}";' for i in range(shape.references)),
            "message Top {",
            *(f"{kind} {name} = {i};" for i, (name, kind) in enumerate(types.items(), 1)),
            f"int32 late{revision} = {20000 + revision};",
            "oneof choice {",
            *(f"{number} b{i} = {30000 + i};" for i in range(shape.branches)),
            "}}",
            f"message Shared {{ {number} amount = 1 [{doc}]; Kind kind = 2; }}",
            "enum Kind {",
            *(f"{symbol} = {i};" for i, symbol in enumerate(symbols)),
            "}",
            f"message N0 {{ {number} {self.long_name} = 1; }}",
            *(f"message N{i + 1} {{ N{i} n = 1; }}" for i in range(shape.depth)),
        ]
        return "\n".join(lines)


class Json(Stretched):
    type = "JSON"

    @staticmethod
    def closed(properties):
        return {"type": "object", "properties": properties, "additionalProperties": False}

    def library(self, name):
        return json.dumps({"title": name, **self.closed({"x": {"type": "integer"}})})

    def text(self, revision, broken=False):
        shape, number = self.shape, {"type": "string" if broken else "integer"}
        nest = self.closed({self.long_name: number})
        for _ in range(shape.depth):
            nest = self.closed({"n": nest})
        amount = {**number, "description": "d" * shape.doc}
        kind = {"type": "string", "enum": self.symbols[: 1 if broken else None]}
        branches = [
            {**self.closed({f"b{i}": number}), "required": [f"b{i}"]} for i in range(shape.branches)
        ]
        properties = {
            **{name: number if n else {"type": "string"} for name, n in self.plain.items()},
            **{f"u{i}": {"$ref": "#/definitions/Shared"} for i in range(shape.uses)},
            **{f"r{i}": {"$ref": f"Lib{i}"} for i in range(shape.references)},
            "nest": nest,
            "choice": {"oneOf": branches},
        }
        definitions = {"Shared": self.closed({"amount": amount, "kind": kind})}
        top = {**self.closed(properties), "description": f"revision {revision}"}
        return json.dumps({**top, "definitions": definitions})
