"""The first message of a Protobuf schema, as a JSON Schema of its fields.

AsyncAPI can carry Protobuf's own text, but its parser refuses a file that imports another or has
two messages at the top, as most do.
"""

import re

from schemareg.client import Record

INTEGERS = re.compile(r"(u?int|sint|s?fixed)(32|64)")
SCALARS: dict[str, Record] = {
    "bool": {"type": "boolean"},
    "bytes": {"type": "string", "contentEncoding": "base64"},
    "double": {"type": "number"},
    "float": {"type": "number"},
    "string": {"type": "string"},
    "google.protobuf.Timestamp": {"type": "string", "format": "date-time"},
}


def value_schema(name: str) -> Record:
    """An enum, or a message whose fields follow, is known by its name."""
    if INTEGERS.fullmatch(name):
        return {"type": "integer", "format": name}
    return dict(SCALARS.get(name, {"title": name}))


def outline(fields: list[Record]) -> Record:
    """From the rows of the view "fields", in which a parent comes before its children."""
    top: Record = {"type": "object"}
    holders = {"": top}
    for field in fields:
        path, kind = field["path"], field["type"]
        # The fields of the file's other messages hang from a name that is no field.
        if (holder := holders.get(path.rpartition(".")[0])) is None:
            continue
        if repeated := re.fullmatch(r"repeated (.*)", kind):
            holders[path + "[]"] = value_schema(repeated[1])
            schema = {"type": "array", "items": holders[path + "[]"]}
        elif mapped := re.fullmatch(r"map<.*, (.*)>", kind):
            holders[path + "{}"] = value_schema(mapped[1])
            schema = {"type": "object", "additionalProperties": holders[path + "{}"]}
        else:
            schema = holders[path] = value_schema(kind)
        notes = {"description": field["doc"], "deprecated": field["deprecated"]}
        schema |= {key: value for key, value in notes.items() if value}
        holder["type"] = "object"
        holder.setdefault("properties", {})[field["name"]] = schema
    return top
