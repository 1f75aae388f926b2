"""Protobuf, judged by Google's Python library.

A model is printed as text for the registry, and built into a descriptor for the library.
"""

from types import SimpleNamespace

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.message import DecodeError

from differential import ALTERS, BREAKS, LACKS, InvalidError

Field = descriptor_pb2.FieldDescriptorProto

SIGNED_32, SIGNED_64 = [0, 3, -2, 2**31 - 1], [0, 3, -2, 2**31 + 5, 2**40, -(2**40)]
UNSIGNED_32, UNSIGNED_64 = [0, 3, 2**32 - 1], [0, 3, 2**31 + 5, 2**40, 2**64 - 1]
VALUES = {
    **dict.fromkeys(["int32", "sint32", "sfixed32"], SIGNED_32),
    **dict.fromkeys(["int64", "sint64", "sfixed64"], SIGNED_64),
    **dict.fromkeys(["uint32", "fixed32"], UNSIGNED_32),
    **dict.fromkeys(["uint64", "fixed64"], UNSIGNED_64),
    "bool": [False, True],
    "float": [0.0, 2.5],
    "double": [0.0, 0.1],
    "string": ["", "pine", "é"],
    "bytes": [b"", b"pine", b"\xfe\x80"],
}
FAMILIES = [
    ["int32", "int64", "uint32", "uint64", "bool", "Wood"],
    ["sint32", "sint64"],
    ["fixed32", "sfixed32", "float"],
    ["fixed64", "sfixed64", "double"],
    ["string", "bytes", "Seal"],
]
TYPES = [*VALUES, "int32", "int64", "string", "Wood", "Wood", "Wood", "Lid", "Lid", "Seal"]
NAMES = ["dock", "bay", "yard", "seal", "lid", "route", "pallet", "stamp", "berth", "hold"]
SYMBOLS = ["OAK", "ELM", "ASH", "FIR", "YEW", "BOX"]
SHAPES = ["plain", "plain", "plain", "optional", "repeated", "required", "map", "either", "other"]
ONEOFS = ["either", "other"]


def invent_field(random, name, number, owner):
    type = random.choice(TYPES)
    if type in ("Lid", "Seal") and owner != "Crate":
        type = "Seal" if owner == "Lid" else "string"
    return {"name": name, "number": number, "type": type, "shape": random.choice(SHAPES)}


def invent(random):
    messages = {}
    for owner in ["Crate", "Lid", "Seal"]:
        names = random.sample(NAMES, random.randint(1, 5 if owner == "Crate" else 3))
        messages[owner] = [invent_field(random, n, i, owner) for i, n in enumerate(names, 1)]
    return {
        "syntax": random.choice(["proto2", "proto3"]),
        "messages": messages,
        "constants": [[name, i] for i, name in enumerate(random.sample(SYMBOLS, 3))],
        "reserved": {owner: [] for owner in [*messages, "Wood"]},
    }


def mutate_enum(random, model):
    constants = model["constants"]
    one, other = random.choice(constants), random.choice(constants)
    match random.choice(["add", "drop", "rename", "swap", "shuffle"]):
        case "add":
            constants.append([random.choice(SYMBOLS), random.randint(3, 6)])
        case "drop" if len(constants) > 1:
            constants.remove(one)
            model["reserved"]["Wood"] += [one[1]] * (random.random() < 0.7)
        case "rename":
            one[0] = random.choice(SYMBOLS)
        case "swap":
            one[0], other[0] = other[0], one[0]
        case _:
            random.shuffle(constants)


def mutate(random, model):
    owner = random.choice(["Crate", "Crate", "Crate", "Lid", "Seal"])
    fields = model["messages"][owner]
    one, other = random.choice(fields), random.choice(fields)
    changes = ["add", "drop", "rename", "renumber", "swap", "type", "default", "packed"]
    match random.choice(changes + ["relative", "shape", "enum"] * 3 + ["syntax"]):
        case "add":
            fields.append(invent_field(random, random.choice(NAMES), random.randint(4, 9), owner))
        case "drop" if len(fields) > 1:
            fields.remove(one)
            model["reserved"][owner] += [one["number"]] * (random.random() < 0.7)
        case "rename":
            one["name"] = random.choice(NAMES)
        case "renumber":
            one["number"] = random.randint(1, 9)
        case "swap":
            one["number"], other["number"] = other["number"], one["number"]
        case "type":
            one["type"] = invent_field(random, "", 0, owner)["type"]
        case "relative":
            family = next((f for f in FAMILIES if one["type"] in f), ["Seal"])
            one["type"] = random.choice(family)
        case "shape":
            one["shape"] = random.choice(SHAPES)
        case "default" | "packed" as option:
            one[option] = not one.get(option)
        case "syntax":
            model["syntax"] = "proto2" if model["syntax"] == "proto3" else "proto3"
        case _:
            mutate_enum(random, model)


def settled(field, model):
    """The field with only what its syntax, shape and type allow."""
    proto3, type, shape = model["syntax"] == "proto3", field["type"], field["shape"]
    is_message = type in model["messages"]
    shape = (
        {"required": "plain"}.get(shape, shape)
        if proto3
        else {"plain": "optional"}.get(shape, shape)
    )
    default = packed = None
    if field.get("default") and not proto3 and shape == "optional" and not is_message:
        spellings = {"bool": "true", "string": "x", "bytes": "x", "Wood": model["constants"][-1][0]}
        default = spellings.get(type, "12")
    if field.get("packed") and shape == "repeated" and type not in FAMILIES[-1] and not is_message:
        packed = not proto3
    return SimpleNamespace(**field | {"shape": shape, "default": default, "packed": packed})


def field_text(field):
    label = f"{field.shape} " if field.shape in ("optional", "repeated", "required") else ""
    type = f"map<string, {field.type}>" if field.shape == "map" else field.type
    option = ""
    if field.default is not None:
        quote = '"' * (field.type in ("string", "bytes"))
        option = f" [default = {quote}{field.default}{quote}]"
    elif field.packed is not None:
        option = f" [packed = {str(field.packed).lower()}]"
    return f"{label}{type} {field.name} = {field.number}{option};"


def set_type(described, type):
    if type in VALUES:
        described.type = Field.Type.Value(f"TYPE_{type.upper()}")
    else:
        described.type = Field.TYPE_ENUM if type == "Wood" else Field.TYPE_MESSAGE
        described.type_name = f".{type}"


def describe_field(message, field, proto3):
    labels = {"repeated": "REPEATED", "map": "REPEATED", "required": "REQUIRED"}
    label = Field.Label.Value(f"LABEL_{labels.get(field.shape, 'OPTIONAL')}")
    described = message.field.add(name=field.name, number=field.number, label=label)
    if field.shape == "map":
        entry = message.nested_type.add(name=f"{field.name.title()}Entry")
        entry.options.map_entry = True
        set_type(entry.field.add(name="key", number=1, label=Field.LABEL_OPTIONAL), "string")
        set_type(entry.field.add(name="value", number=2, label=Field.LABEL_OPTIONAL), field.type)
    set_type(described, f"{message.name}.{entry.name}" if field.shape == "map" else field.type)
    if field.default is not None:
        described.default_value = field.default
    if field.packed is not None:
        described.options.packed = field.packed

    described.proto3_optional = proto3 and field.shape == "optional"
    oneof = f"_{field.name}" if described.proto3_optional else field.shape
    if described.proto3_optional or oneof in ONEOFS:
        if oneof not in [each.name for each in message.oneof_decl]:
            message.oneof_decl.add(name=oneof)
        described.oneof_index = [each.name for each in message.oneof_decl].index(oneof)


def check_distinct(*lists):
    if any(len(set(items)) < len(items) for items in lists):
        raise InvalidError


def reserved_text(model, owner):
    return [f"reserved {number};" for number in model["reserved"][owner]]


def load(model):
    file = descriptor_pb2.FileDescriptorProto(name="crate.proto", syntax=model["syntax"])
    lines = [f'syntax = "{model["syntax"]}";']
    for owner, members in model["messages"].items():
        fields = [settled(field, model) for field in members]
        check_distinct(
            [f.name for f in fields], [f.number for f in fields] + model["reserved"][owner]
        )
        message = file.message_type.add(name=owner)
        lines += [f"message {owner} {{", *reserved_text(model, owner)]
        for oneof in [*ONEOFS, None]:
            inside = [f for f in fields if (f.shape if f.shape in ONEOFS else None) == oneof]
            for field in inside:
                describe_field(message, field, model["syntax"] == "proto3")
            texts = [field_text(field) for field in inside]
            lines += [f"oneof {oneof} {{", *texts, "}"] if oneof and inside else texts
        lines.append("}")

    names, numbers = zip(*model["constants"], strict=True)
    check_distinct(names, [*numbers, *model["reserved"]["Wood"]])
    enum = file.enum_type.add(name="Wood")
    lines += ["enum Wood {", *reserved_text(model, "Wood")]
    for name, number in model["constants"]:
        enum.value.add(name=name, number=number)
        lines.append(f"{name} = {number};")

    # protoc asks this of an enum in any map, and the library only in proto3.
    fields = [field for members in model["messages"].values() for field in members]
    if numbers[0] != 0 and any((f["shape"], f["type"]) == ("map", "Wood") for f in fields):
        raise InvalidError
    pool = descriptor_pool.DescriptorPool()
    try:
        pool.Add(file)
    except TypeError as error:
        raise InvalidError from error
    crate = message_factory.GetMessageClass(pool.FindMessageTypeByName("Crate"))
    return SimpleNamespace(text=" ".join([*lines, "}"]), pool=pool, crate=crate)


def is_map(field):
    return field.message_type is not None and field.message_type.GetOptions().map_entry


def make_scalar(random, field):
    if field.enum_type is not None:
        return random.choice(field.enum_type.values).number
    return random.choice(VALUES[Field.Type.Name(field.type).removeprefix("TYPE_").lower()])


def fill(random, message, depth):
    message.SetInParent()
    fields = list(message.DESCRIPTOR.fields)
    random.shuffle(fields)
    for field in fields:
        if not field.is_required and (random.random() < 0.3 or depth > 3):
            continue
        held = getattr(message, field.name)
        for key in "pq"[: random.randint(1, 2) if field.is_repeated else 1]:
            value = field.message_type.fields_by_name["value"] if is_map(field) else field
            if value.message_type is not None:
                inner = held[key] if is_map(field) else held.add() if field.is_repeated else held
                fill(random, inner, depth + 1)
            elif is_map(field):
                held[key] = make_scalar(random, value)
            elif field.is_repeated:
                held.append(make_scalar(random, field))
            else:
                setattr(message, field.name, make_scalar(random, field))


def write(random, writer):
    message = writer.crate()
    try:
        fill(random, message, 0)
    except RecursionError:
        return None
    return message.SerializeToString()


def values_of(message, field):
    """A field's values as a list, and the field that describes each."""
    held = getattr(message, field.name)
    if is_map(field):
        return [held[key] for key in sorted(held)], field.message_type.fields_by_name["value"]
    if field.is_repeated:
        return list(held), field
    is_a_choice = field.containing_oneof is not None and field.containing_oneof.name in ONEOFS
    has_no_value = field.message_type is not None or is_a_choice
    return [] if has_no_value and not message.HasField(field.name) else [held], field


def is_same_constant(source, field, number):
    """A new name for a number means the same, unless either name has another number too."""
    names = [
        getattr(f.enum_type.values_by_number.get(number), "name", None) for f in (source, field)
    ]
    return all(
        f.enum_type.values_by_name[name].number == number
        for f in (source, field)
        for name in names
        if name is not None and name in f.enum_type.values_by_name
    )


def compare_value(source, written, field, read):
    if source.message_type is not None and field.message_type is not None:
        return compare(written, read)
    if source.message_type is not None or field.message_type is not None:
        return {ALTERS}
    if field.type == Field.TYPE_STRING and isinstance(read, bytes):
        return {ALTERS}
    if source.enum_type and field.enum_type and not is_same_constant(source, field, written):
        return {ALTERS}
    written, read = (v.encode() if isinstance(v, str) else v for v in (written, read))
    return set() if written == read else {ALTERS}


def compare_field(written, source, read, field):
    is_set = source in dict(written.ListFields())
    (before, source_value), (after, field_value) = (
        values_of(written, source),
        values_of(read, field),
    )
    if not is_set:
        # What each side takes an absent field for.
        if before and after and type(before[0]) is type(after[0]):
            return compare_value(source_value, before[0], field_value, after[0])
        return set()
    if len(before) != len(after) or is_map(source) != is_map(field):
        return {ALTERS}
    if field.has_presence and not read.HasField(field.name):
        return {ALTERS}
    pairs = zip(before, after, strict=True)
    return set().union(*(compare_value(source_value, a, field_value, b) for a, b in pairs))


def compare(written, read):
    sources, fields = written.DESCRIPTOR, read.DESCRIPTOR
    found = {LACKS} if set(fields.fields_by_number) - set(sources.fields_by_number) else set()
    for source in sources.fields:
        heir = fields.fields_by_number.get(source.number)
        namesake = fields.fields_by_name.get(source.name)
        is_set = source in dict(written.ListFields())
        oneof = source.containing_oneof
        if heir is not None:
            found |= compare_field(written, source, read, heir)
        if not is_set:
            continue
        if namesake is not None and namesake is not heir:
            # The reader looks for the value under another number.
            found.add(ALTERS)
        elif heir is not None and heir.name != source.name and heir.name in sources.fields_by_name:
            found.add(ALTERS)
        elif heir is None and oneof is not None and oneof.name in ONEOFS:
            # A choice was made, and the reader sees none.
            found |= {ALTERS} if oneof.name in fields.oneofs_by_name else set()
    return found


def parsed(type, payload):
    try:
        message = type.FromString(payload)
    except DecodeError:
        return None
    return message if message.IsInitialized() else None


def judge(writer, reader, payload, name="Crate"):
    written, read = (
        parsed(message_factory.GetMessageClass(side.pool.FindMessageTypeByName(name)), payload)
        for side in (writer, reader)
    )
    if written is None:
        raise InvalidError
    try:
        return {BREAKS} if read is None else compare(written, read)
    except UnicodeDecodeError:
        # A proto2 map's keys are decoded when they are first used.
        return {BREAKS}
