"""JSON Schema, judged by python-jsonschema."""

import json
from types import SimpleNamespace

import jsonschema

from differential import BREAKS, InvalidError

DRAFTS = [
    "http://json-schema.org/draft-07/schema#",
    "https://json-schema.org/draft/2019-09/schema",
]
NAMES = ["dock", "bay", "yard", "seal", "lid", "x_tag"]
STRINGS = ["", "a", "oak", "elm", "ash", "A-1", "2024", "x_1", "pinewood", "Pine Wood 12", "b" * 30]
NUMBERS = [-100, -3, -1, 0, 1, 2, 3, 4, 5, 6, 9, 10, 12, 30, 99, 100, 1000, 0.5, 2.5, -1.25, 7.75]
SCALARS = {
    "string": STRINGS,
    "number": NUMBERS,
    "integer": [n for n in NUMBERS if isinstance(n, int)],
    "boolean": [True, False],
    "null": [None],
}
PATTERNS = ["^[a-z]+$", "^[a-z]*$", "^[A-Z]-[0-9]$", "[0-9]", "^(oak|elm)$", "^.{2,8}$"]
NUMBER_KEYWORDS = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"]
KEYWORDS = {
    "string": ["minLength", "maxLength", "pattern", "enum", "const", "not"],
    "number": [*NUMBER_KEYWORDS, "enum"],
    "integer": [*NUMBER_KEYWORDS, "enum", "not"],
    "array": ["items", "items", "minItems", "maxItems", "uniqueItems", "contains"],
    "object": [
        *["required", "additionalProperties"] * 3,
        *["minProperties", "maxProperties", "patternProperties", "propertyNames"],
        *["dependencies", "if"],
    ],
}
COMBINATIONS = ["anyOf", "oneOf", "allOf"]


def set_keyword(random, node, keyword, depth):
    type = node["type"] if isinstance(node["type"], str) else node["type"][0]
    names = list(node.get("properties", [])) or NAMES

    def inner():
        return invent_node(random, depth + 1)

    def some(items):
        return random.sample(items, random.randint(1, min(3, len(items))))

    makers = {
        "pattern": lambda: random.choice(PATTERNS),
        "enum": lambda: some(SCALARS[type]),
        "const": lambda: random.choice(SCALARS[type]),
        "not": lambda: {"enum": some(SCALARS[type])},
        "multipleOf": lambda: random.choice([2, 3, 6, 0.5]),
        "items": lambda: inner() if random.random() < 0.8 else [inner(), inner()],
        "contains": lambda: invent_node(random, 3),
        "uniqueItems": lambda: True,
        "required": lambda: some(names),
        "additionalProperties": lambda: random.choice([False, False, True, invent_node(random, 3)]),
        "patternProperties": lambda: {"^x_": invent_node(random, 3)},
        "propertyNames": lambda: random.choice([{"maxLength": 4}, {"pattern": PATTERNS[0]}]),
        "dependencies": lambda: {random.choice(names): [random.choice(NAMES)]},
        "if": lambda: {"required": [random.choice(names)]},
    }
    if keyword in makers:
        node[keyword] = makers[keyword]()
    elif keyword in NUMBER_KEYWORDS:
        node[keyword] = random.choice([-3, 0, 1, 5] if "inimum" in keyword else [6, 10, 100])
    else:
        node[keyword] = random.randint(0, 2) if keyword.startswith("min") else random.randint(2, 5)
    if keyword == "if":
        node["then"] = {"required": [random.choice(names)]}


def invent_node(random, depth, type=None):
    if type is None and depth < 3 and random.random() < 0.15:
        branches = [invent_node(random, depth + 1) for _ in range(2)]
        return {random.choice(COMBINATIONS[:2]): branches}
    if type is None and depth < 3 and random.random() < 0.08:
        return {"$ref": "#/definitions/part"}
    nested = ["object", "object", "array", "array"] * (depth < 3)
    node = {"type": type or random.choice([*SCALARS, "string", "integer", *nested])}
    if node["type"] == "object":
        names = random.sample(NAMES, random.randint(1, 3))
        node["properties"] = {name: invent_node(random, depth + 1) for name in names}
    for _ in range(random.randint(0, 2) if node["type"] in KEYWORDS else 0):
        set_keyword(random, node, random.choice(KEYWORDS[node["type"]]), depth)
    return node


def invent(random):
    root = invent_node(random, 0, "object")
    return {
        "$schema": random.choice(DRAFTS),
        "definitions": {"part": invent_node(random, 3)},
    } | root


def nodes_in(node):
    if not isinstance(node, dict):
        return []
    inner = [node.get(key) for key in ("items", "contains", "additionalProperties")]
    for key in ("properties", "patternProperties", "definitions"):
        inner += node.get(key, {}).values()
    for key in [*COMBINATIONS, "items"]:
        inner += node[key] if isinstance(node.get(key), list) else []
    return [node] + [each for child in inner for each in nodes_in(child)]


def mutate_type(random, node):
    type = node["type"] if isinstance(node["type"], str) else node["type"][0]
    match random.choice(["null", "relative", "drop", "wrap"]):
        case "null" if type != "null":
            node["type"] = [type, "null"] if node["type"] == type else type
        case "drop":
            del node["type"]
        case "wrap" if "$schema" not in node:
            branches = [dict(node), invent_node(random, 3)]
            node.clear()
            node[random.choice(COMBINATIONS)] = branches
        case _:
            relatives = {"integer": "number", "number": "integer"}
            node["type"] = relatives.get(type) or random.choice(list(SCALARS))


def mutate(random, model):
    node = random.choice([each for each in nodes_in(model) if "$ref" not in each])
    combination = next((key for key in COMBINATIONS if key in node), None)
    type = node.get("type")
    keywords = KEYWORDS.get(type[0] if isinstance(type, list) else type, [])
    present = [keyword for keyword in keywords if keyword in node]
    chance = random.random()

    if combination is not None:
        if chance < 0.4:
            node[combination].append(invent_node(random, 2))
        elif chance < 0.7 and len(node[combination]) > 1:
            node[combination].pop()
        else:
            node[random.choice(COMBINATIONS)] = node.pop(combination)
    elif "properties" in node and chance < 0.3:
        name = random.choice(NAMES)
        if node["properties"].pop(name, None) is None:
            node["properties"][name] = invent_node(random, 2)
    elif present and chance < 0.55:
        del node[random.choice(present)]
    elif keywords and chance < 0.85:
        set_keyword(random, node, random.choice(keywords + present * 2), 2)
    elif type is not None:
        mutate_type(random, node)


def load(model):
    if model["$schema"] != DRAFTS[0]:
        # The later draft has another name for it.
        model = json.loads(json.dumps(model).replace('"dependencies"', '"dependentRequired"'))
    validator = jsonschema.validators.validator_for(model)(model)
    return SimpleNamespace(text=json.dumps(model), model=model, validator=validator)


def make_any(random):
    scalar = random.choice(random.choice(list(SCALARS.values())))
    return random.choice([scalar] * 6 + [[], [scalar], {}, {random.choice(NAMES): scalar}])


def make_guess(random, node, writer):
    for key in COMBINATIONS:
        if key in node:
            return make_value(random, random.choice(node[key]), writer)
    if "const" in node or "enum" in node:
        return random.choice(node.get("enum") or [node["const"]])
    type = node.get("type")
    type = random.choice(type) if isinstance(type, list) else type
    if type is None and "properties" in node and random.random() < 0.7:
        type = "object"
    if type == "array":
        items = node.get("items", node.get("contains", {}) if random.random() < 0.7 else {})
        items = [*items, {}, {}, {}, {}] if isinstance(items, list) else [items] * 6
        return [make_value(random, item, writer) for item in items[: random.randint(0, 6)]]
    if type == "object":
        declared, rest = node.get("properties", {}), node.get("additionalProperties", {})
        names = [n for n in declared if random.random() < 0.7] + node.get("required", [])
        share = random.choice([0, 0.2, 0.8]) * (rest is not False)
        names += [n for n in [*NAMES, "x_1", "Spare part"] if random.random() < share]
        patterned = node.get("patternProperties", {}).get("^x_", rest)
        return {
            n: make_value(random, declared.get(n, patterned if n[:2] == "x_" else rest), writer)
            for n in names
        }
    return random.choice(SCALARS[type]) if type is not None else make_any(random)


def make_value(random, node, writer):
    """A value that is likely to fit the node."""
    if not isinstance(node, dict) or not node:
        return make_any(random)
    if "$ref" in node:
        return make_value(random, writer.model["definitions"]["part"], writer)
    if node.get("type") not in list(SCALARS):
        return make_guess(random, node, writer)
    guesses = (make_guess(random, node, writer) for _ in range(6))
    return next(filter(writer.validator.evolve(schema=node).is_valid, guesses), None)


def write(random, writer):
    value = make_value(random, writer.model, writer)
    return json.dumps(value).encode() if writer.validator.is_valid(value) else None


def judge(writer, reader, payload):
    value = json.loads(payload)
    if not writer.validator.is_valid(value):
        raise InvalidError
    return set() if reader.validator.is_valid(value) else {BREAKS}
