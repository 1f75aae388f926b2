"""A JSON Schema, made fit to stand inside another document.

AsyncAPI's tools resolve every $ref against the whole document, fetch those that are URLs, and
hold each schema to draft 7.  So references are pointed at the document's own components, what
would change their base is dropped, and the spellings of drafts 3 and 4 are brought up to date.
"""

from collections.abc import Iterator
from typing import Any
from urllib.parse import quote, urldefrag, urljoin

from schemareg.client import Record

# Keywords whose value is a schema or a list of them, and those whose value maps names to schemas.
APPLICATORS = {
    *("additionalItems", "additionalProperties", "allOf", "anyOf", "contains", "contentSchema"),
    *("else", "if", "items", "not", "oneOf", "prefixItems", "propertyNames", "then"),
    *("unevaluatedItems", "unevaluatedProperties"),
}
MAPS = {
    "$defs",
    "definitions",
    "dependencies",
    "dependentSchemas",
    "patternProperties",
    "properties",
}


def subschemas(schema: Any, pointer: str = "", base: str = "") -> Iterator[tuple[Record, str, str]]:
    """Each schema object, with its JSON pointer and the base URI of its references."""
    if isinstance(schema, list):
        for index, item in enumerate(schema):
            yield from subschemas(item, f"{pointer}/{index}", base)
    elif isinstance(schema, dict):
        base = urldefrag(urljoin(base, identifier(schema))).url
        yield schema, pointer, base
        for key, value in schema.items():
            if key in APPLICATORS:
                yield from subschemas(value, f"{pointer}/{key}", base)
            elif key in MAPS and isinstance(value, dict):
                for name, item in value.items():
                    step = quote(name.replace("~", "~0").replace("/", "~1"), safe="")
                    yield from subschemas(item, f"{pointer}/{key}/{step}", base)


def identifier(schema: Record) -> str:
    value = schema.get("$id", schema.get("id"))
    return value if isinstance(value, str) else ""


def modernize(schema: Record) -> None:
    for key in ("$schema", "$id", "id"):
        schema.pop(key, None)
    for exclusive, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if isinstance(schema.get(exclusive), bool) and schema.pop(exclusive) and bound in schema:
            schema[exclusive] = schema.pop(bound)
    # Draft 3 has the first as a flag, and the others are anyone's word before draft 6.
    for key, kind in (("required", list), ("examples", list), ("readOnly", bool)):
        if not isinstance(schema.get(key, kind()), kind):
            schema[f"x-{key}"] = schema.pop(key)


def embed(schema: Any, place: str, imports: dict[str, str]) -> None:
    """Rewrite a schema that stands at "place".  "imports" gives the place of each reference."""
    parts = list(subschemas(schema))
    known: dict[str, str] = {}
    for part, pointer, base in parts:
        known.setdefault(base, place + pointer)
        for anchor in filter(None, (part.get("$anchor"), urldefrag(identifier(part)).fragment)):
            known.setdefault(f"{base}#{anchor}", place + pointer)
    for name, imported in imports.items():
        for spelling in (name, urljoin(parts[0][2], name)):
            known.setdefault(urldefrag(spelling).url, imported)

    for part, _, base in parts:
        modernize(part)
        if isinstance(ref := part.get("$ref"), str):
            url, fragment = urldefrag(ref)
            uri = urljoin(base, url) if url else base
            if fragment[:1] in ("", "/") and (found := known.get(uri) or known.get(url)):
                part["$ref"] = found + fragment
            elif found := known.get(f"{uri}#{fragment}"):
                part["$ref"] = found
            else:
                part["x-ref"] = part.pop("$ref")
