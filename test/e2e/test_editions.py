"""Protobuf editions, judged by a current protoc and its Python runtime on seeded files."""

import base64
from collections import Counter
from random import Random

import psycopg
import pytest
from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory
from grpc_tools import protoc
from psycopg.types.json import Jsonb

FILES = 400
FIELD_FEATURES = {
    "field_presence": ["EXPLICIT", "IMPLICIT", "LEGACY_REQUIRED"],
    "repeated_field_encoding": ["PACKED", "EXPANDED"],
    "utf8_validation": ["VERIFY", "NONE"],
    "message_encoding": ["LENGTH_PREFIXED", "DELIMITED"],
}
ENUM_FEATURES = {"enum_type": ["OPEN", "CLOSED"], "json_format": ["ALLOW", "LEGACY_BEST_EFFORT"]}
VALUES = {"int32": 0, "sint32": -3, "string": "é", "Part": {"size": 2}, "Kind": "KIND_B"}


def settings(random, features, chance):
    chosen = {name: random.choice(values) for name, values in features.items()}
    return [
        f"features.{name} = {value}" for name, value in chosen.items() if random.random() < chance
    ]


def statements(random, features, chance):
    return " ".join(f"option {each};" for each in settings(random, features, chance))


def invent(random):
    """A file, which protoc may refuse, and a value that sets each of its fields."""
    edition, fields, value = random.choice(["2023", "2024"]), [], {}
    for number in (1, 2, 3):
        type, shape = (
            random.choice(list(VALUES)),
            random.choice(["one", "one", "list", "map", "oneof"]),
        )
        options = settings(random, FIELD_FEATURES, 0.08)
        options += ["default = 4"] * (type == "int32" and random.random() < 0.2)
        spelled = {"list": f"repeated {type}", "map": f"map<string, {type}>"}.get(shape, type)
        text = f"{spelled} f{number} = {number}" + (f" [{', '.join(options)}];" if options else ";")
        fields.append(f"oneof o{number} {{ {text} }}" if shape == "oneof" else text)
        one = VALUES[type]
        value[f"f{number}"] = {"list": [one, one], "map": {"k": one or 1}}.get(shape, one)
    seen = random.choice(["", "export ", "local "]) if random.random() < 0.2 else ""
    text = f"""edition = "{edition}"; package pier;
        {statements(random, FIELD_FEATURES | ENUM_FEATURES, 0.25)}
        message Boat {{ reserved old, older; reserved 9; {" ".join(fields)} }}
        {seen}message Part {{ int32 size = 1; }}
        enum Kind {{ {statements(random, ENUM_FEATURES, 0.2)}
            KIND_A = {int(random.random() < 0.1)}; KIND_B = 2; }}"""
    return text, value


def compiled(folder, text):
    """None if protoc refuses it."""
    (folder / "default").write_text(text)
    if protoc.main(["protoc", f"-I{folder}", f"-o{folder}/out", "default"]) != 0:
        return None
    return descriptor_pb2.FileDescriptorSet.FromString((folder / "out").read_bytes()).file[0]


def boat_class(file):
    pool = descriptor_pool.DescriptorPool()
    return message_factory.GetMessageClass(pool.Add(file).message_types_by_name["Boat"])


def register(db, subject, text):
    return db.value("SELECT schemareg.register(%s, %s, 'PROTOBUF')", [subject, text])


def check_agreement(db, folder, subject, text, file, value):
    id = register(db, subject, text)
    descriptor = base64.b64encode(file.SerializeToString()).decode()
    assert register(db, subject, descriptor) == id

    theirs = json_format.ParseDict(value, boat_class(file)()).SerializeToString()
    from_descriptor = register(db, f"{subject} again", descriptor)
    for each, name in [(id, subject), (from_descriptor, f"{subject} again")]:
        message = db.value("SELECT schemareg.serialize(%s, 1, %s)", [name, Jsonb(value)])
        assert message[6:] == theirs
        assert db.value("SELECT schemareg.deserialize(%s)", [message]) == value
        formatted = "SELECT schemareg.format_schema(%s, %s)"
        served = base64.b64decode(db.value(formatted, [each, "serialized"]))
        served = descriptor_pb2.FileDescriptorProto.FromString(served)
        assert json_format.ParseDict(value, boat_class(served)()).SerializeToString() == theirs
    for style in ("canonical", "normalized"):
        printed = compiled(folder, db.value(formatted, [id, style]))
        assert json_format.ParseDict(value, boat_class(printed)()).SerializeToString() == theirs


def test_files_descriptors_and_messages_agree_with_protoc(db, tmp_path):
    accepted = Counter()
    for seed in range(FILES):
        text, value = invent(Random(seed))
        file = compiled(tmp_path, text)
        accepted[file is not None] += 1
        print(seed, text)
        if file is not None:
            check_agreement(db, tmp_path, f"s{seed}", text, file, value)
        else:
            with pytest.raises(psycopg.errors.InvalidParameterValue, match="line"):
                register(db, f"s{seed}", text)
    assert min(accepted[True], accepted[False]) > FILES / 4


def edition(body, year=2023):
    return f'edition = "{year}"; message M {{ {body} }} message P {{ int32 n = 1; }}'


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (edition("optional int32 a = 1;"), "field_presence in place of"),
        (edition("group G = 1 {}"), "message_encoding in place of"),
        (edition("repeated int32 a = 1 [packed = true];"), "repeated_field_encoding in place of"),
        (edition('reserved "a";'), "without quotes"),
        (edition("option features.field_presence = IMPLICIT;"), "cannot be set in"),
        (edition("int32 a = 1 [features.presence = IMPLICIT];"), 'no feature "presence"'),
        (edition("int32 a = 1 [features.field_presence = NO];"), "takes a value such as"),
        (edition("string a = 1 [ctype = CORD];", 2024), 'no option "ctype"'),
        (edition("int32 a_b = 1; int32 aB = 2;"), "same JSON name"),
        (edition("", 2030), "neither"),
    ],
)
def test_what_protoc_refuses_is_refused_by_its_cause(db, tmp_path, text, cause):
    assert compiled(tmp_path, text) is None
    with pytest.raises(psycopg.errors.InvalidParameterValue, match=cause):
        register(db, "s", text)


@pytest.mark.parametrize(
    ("where", "options", "cause"),
    [
        ("field", {"features": {"enum_type": "CLOSED"}}, '"enum_type" cannot be set in'),
        ("message", {"features": {"field_presence": "IMPLICIT"}}, "cannot be set in"),
        ("file", {"features": {"field_presence": "LEGACY_REQUIRED"}}, "not for a whole file"),
        ("field", {"packed": True}, "repeated_field_encoding in place of"),
        ("file", {"java_multiple_files": True}, 'no option "java_multiple_files"'),
    ],
)
def test_a_descriptor_is_held_to_its_editions_rules(db, tmp_path, where, options, cause):
    file = compiled(tmp_path, edition("repeated int32 a = 1;", 2024))
    places = {"file": file, "message": file.message_type[0], "field": file.message_type[0].field[0]}
    json_format.ParseDict(options, places[where].options)
    files = descriptor_pb2.FileDescriptorSet(file=[file])
    (tmp_path / "in").write_bytes(files.SerializeToString())
    arguments = [f"--descriptor_set_in={tmp_path}/in", f"-o{tmp_path}/out", "default"]
    assert protoc.main(["protoc", *arguments]) != 0
    with pytest.raises(psycopg.errors.InvalidParameterValue, match=cause):
        register(db, "s", base64.b64encode(file.SerializeToString()).decode())


def test_a_standard_options_unknown_constant_is_set_aside(db, tmp_path):
    text = edition("string a = 1;")
    file = compiled(tmp_path, text)
    options = file.message_type[0].field[0].options
    options.MergeFromString(b"\x08\x09")  # ctype = 9
    assert not options.HasField("ctype")
    id = register(db, "s", base64.b64encode(file.SerializeToString()).decode())
    stored = db.value("SELECT schemareg.format_schema(%s, 'canonical')", [id])
    assert compiled(tmp_path, stored) is not None
    assert register(db, "again", stored) == id


PROTO3 = 'syntax = "proto3"; message M { %s } message P { int32 n = 1; }'
ENUM = "enum E { %s A = 0; } E a = 1;"


@pytest.mark.parametrize(
    ("old", "new", "rules"),
    [
        (PROTO3 % "int32 a = 1;", edition("int32 a = 1 [features.field_presence = IMPLICIT];"), []),
        (PROTO3 % "optional int32 a = 1;", edition("int32 a = 1;", 2024), []),
        (
            edition("int32 a = 1;"),
            edition("int32 a = 1 [features.field_presence = IMPLICIT];"),
            ["presence_lost"],
        ),
        (
            edition(""),
            edition("int32 a = 1 [features.field_presence = LEGACY_REQUIRED];"),
            ["REQUIRED_FIELD_ADDED"],
        ),
        (
            edition("P a = 1;"),
            edition("P a = 1 [features.message_encoding = DELIMITED];"),
            ["FIELD_KIND_CHANGED"],
        ),
        (
            edition("string a = 1 [features.utf8_validation = NONE];"),
            edition("string a = 1;"),
            ["utf8_enforced"],
        ),
        (
            edition(ENUM % ""),
            edition(ENUM % "option features.enum_type = CLOSED;"),
            ["enum_closed"],
        ),
        (
            edition("repeated int32 a = 1;"),
            edition("repeated int32 a = 1 [features = {repeated_field_encoding: EXPANDED}];"),
            [],
        ),
    ],
)
def test_a_change_of_features_is_judged_by_what_it_does(db, old, new, rules):
    register(db, "s", old)
    review = (
        "SELECT lower(rule) FROM schemareg.review('s', %s, 'PROTOBUF') WHERE severity <> 'info'"
    )
    assert db.column(review, [new]) == [rule.lower() for rule in rules]
