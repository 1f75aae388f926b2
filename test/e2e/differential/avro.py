"""Avro, judged by fastavro.

fastavro resolves the bytes.  It then applies the writer's logical type and keeps a float as a
double, where Java's library goes by the reader.  So each value that it reads is also passed
through the reader's own type, again by fastavro.
"""

import io
import itertools
import json
from types import SimpleNamespace

import fastavro

from differential import ALTERS, BREAKS, LACKS, InvalidError

PRIMITIVES = ["boolean", "int", "long", "float", "double", "string", "bytes"]
PROMOTIONS = {
    "int": ["long", "float", "double"],
    "long": ["float", "double"],
    "float": ["double"],
    "string": ["bytes"],
    "bytes": ["string"],
}
LOGICAL = [
    {"type": "int", "logicalType": "date"},
    {"type": "int", "logicalType": "time-millis"},
    {"type": "long", "logicalType": "timestamp-millis"},
    {"type": "long", "logicalType": "timestamp-micros"},
    {"type": "long", "logicalType": "local-timestamp-millis"},
    {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2},
    {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 4},
    {"type": "bytes", "logicalType": "decimal", "precision": 5, "scale": 2},
]
NAMES = ["crate", "dock", "bay", "yard", "seal", "lid", "route", "pallet", "stamp", "berth"]
SYMBOLS = ["OAK", "ELM", "ASH", "FIR", "YEW", "UNKNOWN"]
VALUES = {
    "null": [None],
    "boolean": [False, True],
    "int": [0, 7, -1, 2**24 + 3, 2**31 - 1],
    "long": [0, 7, -1, 2**24 + 3, 2**40 + 1, 2**63 - 1],
    "float": [0.0, 1.5, -2.25],
    "double": [0.0, 0.1, 1e300],
    "string": ["", "pine", "é"],
    "bytes": [b"", b"pine", b"\xfe\x80"],
}


def kind(type):
    return "union" if isinstance(type, list) else type if isinstance(type, str) else type["type"]


def default_of(type):
    first = type[0] if isinstance(type, list) else type
    if kind(first) == "enum":
        return first["symbols"][0]
    if kind(first) == "record":
        return {field["name"]: default_of(field["type"]) for field in first["fields"]}
    if kind(first) == "fixed":
        return "a" * first["size"]
    plain = {"null": None, "boolean": False, "array": [], "map": {}, "string": "", "bytes": "\1"}
    return plain.get(kind(first), 0)


def invent_field(random, name, depth):
    field = {"name": name, "type": invent_type(random, depth + 1)}
    if random.random() < 0.5 and field["type"] != "Root":
        field["default"] = default_of(field["type"])
    return field


def invent_record(random, name, depth):
    names = random.sample(NAMES, random.randint(1, 4))
    fields = [invent_field(random, each, depth) for each in names]
    return {"type": "record", "name": name, "fields": fields}


def invent_type(random, depth):
    name = f"T{random.randrange(10**6)}"
    choices = ["plain"] * 5 + ["logical", "enum", "enum", "fixed"]
    nested = ["union", "union", "optional", "array", "map", "record", "record", "recursive"]
    match random.choice(choices + nested * (depth < 3)):
        case "plain":
            return random.choice(PRIMITIVES)
        case "logical":
            return dict(random.choice(LOGICAL))
        case "enum":
            enum = {"type": "enum", "name": name, "symbols": random.sample(SYMBOLS, 3)}
            return enum | ({"default": enum["symbols"][0]} if random.random() < 0.5 else {})
        case "fixed":
            return {"type": "fixed", "name": name, "size": random.randint(1, 4)}
        case "union":
            return [invent_type(random, 3) for _ in range(random.randint(2, 3))]
        case "optional":
            inner = invent_type(random, depth + 1)
            return inner if isinstance(inner, list) else ["null", inner]
        case "array":
            return {"type": "array", "items": invent_type(random, depth + 1)}
        case "map":
            return {"type": "map", "values": invent_type(random, depth + 1)}
        case "recursive":
            return ["null", "Root"]
    return invent_record(random, name, depth)


def invent(random):
    return invent_record(random, "Root", 0)


def slots(type):
    """Each container and key under which a type stands."""
    found = []
    if kind(type) == "union":
        found = [(type, i) for i in range(len(type))]
    elif kind(type) == "record":
        found = [(field, "type") for field in type["fields"]]
    elif kind(type) in ("array", "map"):
        found = [(type, "items" if kind(type) == "array" else "values")]
    return found + [inner for holder, key in found for inner in slots(holder[key])]


def mutate_record(random, record):
    fields = record["fields"]
    field = random.choice(fields)
    match random.choice(["add", "add", "drop", "rename", "alias", "default", "shuffle"]):
        case "add":
            fields.append(invent_field(random, random.choice(NAMES), 1))
        case "drop" if len(fields) > 1:
            fields.remove(field)
        case "rename":
            field["name"] = random.choice(NAMES)
        case "alias":
            field["aliases"], field["name"] = [field["name"]], random.choice(NAMES)
        case "default":
            if field.pop("default", ...) is ...:
                field["default"] = default_of(field["type"])
        case _:
            random.shuffle(fields)


def mutate_enum(random, enum):
    match random.choice(["add", "drop", "default", "shuffle"]):
        case "add":
            enum["symbols"].append(random.choice(SYMBOLS))
        case "drop" if len(enum["symbols"]) > 1:
            enum["symbols"].remove(random.choice(enum["symbols"]))
        case "default":
            enum["default"] = random.choice(enum["symbols"])
        case _:
            random.shuffle(enum["symbols"])


def mutated_type(random, type):
    if kind(type) == "union":
        branches = [*type, invent_type(random, 3)] if random.random() < 0.6 else type[:]
        random.shuffle(branches)
        return branches if len(branches) < 2 or random.random() < 0.7 else branches[1:]
    if kind(type) == "enum" and random.random() < 0.8:
        mutate_enum(random, type)
        return type
    if isinstance(type, dict) and "name" in type and random.random() < 0.7:
        if "size" in type and random.random() < 0.5:
            return type | {"size": type["size"] + 1}
        aliases = {"aliases": [type["name"]]} if random.random() < 0.5 else {}
        return type | {"name": type["name"] + "x"} | aliases
    relatives = [each for each in LOGICAL if each["type"] == kind(type)]
    relatives += PROMOTIONS.get(kind(type), []) * 2
    relatives += [narrow for narrow, wide in PROMOTIONS.items() if kind(type) in wide] * 2
    other = json.loads(json.dumps(random.choice(relatives or PRIMITIVES)))
    return random.choice([other] * 4 + [["null", type], [other, type], invent_type(random, 2)])


def mutate(random, model):
    places = slots(model)
    if random.random() < 0.35:
        records = [holder[key] for holder, key in places if kind(holder[key]) == "record"]
        mutate_record(random, random.choice([model, *records]))
    else:
        holder, key = random.choice(places)
        holder[key] = mutated_type(random, holder[key])
    for field in (field for field, _ in slots(model) if "default" in field and "name" in field):
        field["default"] = default_of(field["type"])


def rebuilt(type, counter=None):
    """Without logical types.  With a counter, each branch is in a record that tells which it is."""
    if kind(type) == "union":
        branches = [rebuilt(branch, counter) for branch in type]
        if counter is None:
            return branches
        return [
            {
                "type": "record",
                "name": f"B{next(counter)}",
                "fields": [{"name": f"b{i}", "type": b}],
            }
            for i, b in enumerate(branches)
        ]
    if kind(type) == "record":
        dropped = () if counter is None else ("default",)
        fields = [
            {k: v for k, v in f.items() if k not in dropped} | {"type": rebuilt(f["type"], counter)}
            for f in type["fields"]
        ]
        return type | {"fields": fields}
    if kind(type) in ("array", "map"):
        key = "items" if kind(type) == "array" else "values"
        return type | {key: rebuilt(type[key], counter)}
    return type["type"] if "logicalType" in type else type


def is_well_formed(model):
    """What fastavro does not check."""
    types = [model] + [holder[key] for holder, key in slots(model)]
    if any(key == "type" and holder[key] == "Root" for holder, key in slots(model)):
        return False
    for type in types:
        names = []
        if kind(type) == "union":
            names = [b["name"] if "name" in b else kind(b) for b in type]
        elif kind(type) == "record":
            names = [name for f in type["fields"] for name in [f["name"], *f.get("aliases", [])]]
        # A default is of a union's first branch, and Root has none that is simple.
        if len(set(names)) < len(names) or "union" in names or names[:1] == ["Root"]:
            return False
    return True


def load(model):
    if not is_well_formed(model):
        raise InvalidError
    marked = rebuilt(model, itertools.count())
    try:
        plain, parsed = fastavro.parse_schema(rebuilt(model)), fastavro.parse_schema(marked)
    except fastavro.schema.SchemaParseException as error:
        raise InvalidError from error
    twin = fastavro.parse_schema(rebuilt(model) | {"doc": "The same."})
    return SimpleNamespace(
        text=json.dumps(model), model=model, plain=plain, marked=marked, parsed=parsed, twin=twin
    )


def make_value(random, type, marked, writer, depth):
    if type == "Root":
        type, marked = writer.model, writer.marked

    def inner(type, marked):
        return make_value(random, type, marked, writer, depth + 1)

    match kind(type):
        case "union":
            usable = [i for i, b in enumerate(type) if b != "Root" or depth < 4]
            i = random.choice(usable)
            return marked[i]["name"], {f"b{i}": inner(type[i], marked[i]["fields"][0]["type"])}
        case "record":
            pairs = zip(type["fields"], marked["fields"], strict=True)
            return {f["name"]: inner(f["type"], m["type"]) for f, m in pairs}
        case "array":
            return [inner(type["items"], marked["items"]) for _ in range(random.randint(0, 2))]
        case "map":
            return {key: inner(type["values"], marked["values"]) for key in "pq"[: depth % 3 or 1]}
        case "enum":
            return random.choice(type["symbols"])
        case "fixed":
            return random.randbytes(type["size"])
    if "precision" in type:
        unscaled = random.choice([0, 1250, 10 ** type["precision"] - 1])
        return unscaled.to_bytes(4, "big", signed=True)
    return random.choice([0, 19_000] if "logicalType" in type else VALUES[type])


def encoded(schema, value):
    out = io.BytesIO()
    fastavro.schemaless_writer(out, schema, value)
    return out.getvalue()


def write(random, writer):
    try:
        payload = encoded(writer.parsed, make_value(random, writer.model, writer.marked, writer, 0))
    except (IndexError, RecursionError):
        return None
    # What fastavro spoils when only a doc has changed is not the doing of a change.
    twin = SimpleNamespace(model=writer.model, plain=writer.twin)
    return None if judge(writer, twin, payload) else payload


def meant(type, value):
    """A value of a type that holds no other, as a program on that type has it."""
    if not isinstance(type, str) and "logicalType" not in type:
        return value
    if kind(type) == "bytes" and isinstance(value, str):
        value = value.encode()
    if "precision" in type:
        # No library holds a value to the reader's precision.
        type = type | {"precision": 99}
    value = fastavro.schemaless_reader(io.BytesIO(encoded(rebuilt(type), value)), type)
    return value.encode() if isinstance(value, str) else value


def matches(writer, reader):
    if "name" in writer and "name" in reader:
        names = [reader["name"], *reader.get("aliases", [])]
        return kind(writer) == kind(reader) and writer["name"] in names
    return kind(reader) in [kind(writer), *PROMOTIONS.get(kind(writer), [])]


def compare(roots, writer, written, reader, read):
    writer = roots[0] if writer == "Root" else writer
    if kind(writer) == "union":
        [(mark, value)] = written.items()
        return compare(roots, writer[int(mark[1:])], value, reader, read)
    branches = [
        roots[1] if b == "Root" else b for b in (reader if kind(reader) == "union" else [reader])
    ]
    reader = next(branch for branch in branches if matches(writer, branch))

    if kind(writer) == "record":
        sources, found = {field["name"]: field for field in writer["fields"]}, set()
        for field in reader["fields"]:
            name = next((n for n in [field["name"], *field.get("aliases", [])] if n in sources), 0)
            found |= (
                compare(
                    roots, sources[name]["type"], written[name], field["type"], read[field["name"]]
                )
                if name
                else {LACKS}
            )
        return found
    if kind(writer) in ("array", "map"):
        key = "items" if kind(writer) == "array" else "values"
        places = range(len(written)) if key == "items" else written
        return set().union(
            *(compare(roots, writer[key], written[at], reader[key], read[at]) for at in places)
        )
    try:
        return set() if meant(writer, written) == meant(reader, read) else {ALTERS}
    except (ValueError, OverflowError):
        # Python's dates end in the year 9999, and its times at midnight.  Java's go on.
        return {ALTERS}


def judge(writer, reader, payload):
    stream = io.BytesIO(payload)
    try:
        written = fastavro.schemaless_reader(stream, writer.parsed)
    except Exception as error:
        raise InvalidError from error
    if stream.read():
        raise InvalidError
    try:
        read = fastavro.schemaless_reader(io.BytesIO(payload), writer.plain, reader.plain)
    except (fastavro.read.SchemaResolutionError, UnicodeDecodeError):
        return {BREAKS}
    return compare((writer.model, reader.model), writer.model, written, reader.model, read)
