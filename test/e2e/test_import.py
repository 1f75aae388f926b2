"""import_registry() and import_schemas_topic(), called from SQL."""

import json

import psycopg
import pytest
from psycopg import errors
from psycopg.rows import dict_row
from psycopg.types.json import Jsonb

from old_registry import MONEY, OldRegistry, event_schema, grown_registry

STORED = """
    SELECT v.subject, v.version, v.id, s.schema_type, s.schema, s.refs, s.metadata, v.state
    FROM schemareg.versions v JOIN schemareg.schemas s USING (id, context)
    WHERE v.state <> 'purged' ORDER BY 1, 2
"""


def call(db, function, argument, options):
    named = "".join(f", {name} => %({name})s" for name in options)
    cursor = db.execute(f"SELECT * FROM schemareg.{function}{named})", {"in": argument, **options})
    cursor.row_factory = dict_row
    return {name: count for name, count in cursor.fetchone().items() if count}


def load(db, *records, **options):
    """The counts that are not zero."""
    return call(db, "import_registry(%(in)s::jsonb[]", list(map(Jsonb, records)), options)


def load_dump(db, dump, **options):
    return call(db, "import_schemas_topic(%(in)s", dump, options)


def version(subject, number, id, schema='"string"', **more):
    return {"subject": subject, "version": number, "id": id, "schema": schema, **more}


def fingerprint(db):
    """Moves with any change to the registry, and with the id sequence."""
    return db.rows("SELECT * FROM schemareg.audit_head(), schemareg.schema_ids")


def test_text_is_kept_byte_for_byte_and_references_load_first(db):
    text, name = event_schema("PROTOBUF", "Order", 1)
    references = [{"name": name, "subject": "z", "version": 4}]
    order = version("a", 9, 3, text, schemaType="PROTOBUF", references=references)
    money = version("z", 4, 70, MONEY["PROTOBUF"], schemaType="PROTOBUF", deleted=True)
    assert load(db, order, money) == {"added": 2}
    assert db.rows(STORED) == [
        ("a", 9, 3, "PROTOBUF", text, references, None, "live"),
        ("z", 4, 70, "PROTOBUF", MONEY["PROTOBUF"], None, None, "deleted"),
    ]


def test_history_is_not_judged_by_levels_modes_or_strict_parsing(db):
    db.execute("SELECT schemareg.set_default_compatibility('FULL_TRANSITIVE')")
    db.execute("SELECT schemareg.set_mode('s', 'READONLY')")
    field = {"name": "n", "type": "int", "default": "not a number"}
    sloppy = json.dumps({"type": "record", "name": "R", "fields": [field]})
    assert load(db, version("s", 1, 1), version("s", 2, 2, sloppy)) == {"added": 2}


def test_what_would_break_a_policy_today_is_imported_and_listed_for_attention(db):
    db.execute("SELECT schemareg.set_policy('%', 'no_float_money')")
    schema = {"type": "record", "name": "R", "fields": [{"name": "price", "type": "double"}]}
    assert load(db, version("orders", 1, 1, json.dumps(schema))) == {"added": 1}
    assert "orders" in db.column("SELECT subject FROM schemareg.attention")


def test_an_import_is_audited(db):
    admin = db.create_role("schemareg_admin")
    records = version("s", 1, 5), {"subject": "s", "config": {"compatibilityLevel": "FULL"}}
    load(db.as_role(admin), *records, reason="moving in")
    audit = db.rows("SELECT relation, actor, reason FROM schemareg.audit_log ORDER BY seq")
    assert audit == [("versions", admin, "moving in"), ("config", admin, "moving in")]
    assert db.rows("SELECT * FROM schemareg.verify_audit()") == []


@pytest.mark.parametrize("role", ["schemareg_reader", "schemareg_writer"])
def test_only_an_admin_imports(db, role):
    user = db.as_role(db.create_role(role))
    with pytest.raises(errors.InsufficientPrivilege):
        load(user, version("s", 1, 1))
    with pytest.raises(errors.InsufficientPrivilege):
        load_dump(user, OldRegistry().kcat_dump())


def test_new_ids_start_above_the_highest_that_the_source_ever_gave(db):
    load(db, version("s", 1, 5), {"maxId": 900})
    load(db, {"maxId": 20})
    assert db.value("SELECT schemareg.register('new', '\"int\"')") == 901


def test_a_dry_run_counts_and_changes_nothing(db):
    before = fingerprint(db)
    records = version("s", 1, 5), {"mode": "READONLY"}, {"context": ".empty"}, {"maxId": 900}
    assert load(db, *records, dry_run=True) == {"added": 1, "modes": 1, "contexts": 1}
    assert fingerprint(db) == before
    assert load(db, *records) == {"added": 1, "modes": 1, "contexts": 1}


@pytest.mark.parametrize("dry_run", [False, True])
@pytest.mark.parametrize(
    ("record", "message", "here", "there"),
    [
        (version("b", 3, 1, '"long"'), "id 1 in context", '"int"', '"long"'),
        (version("a", 1, 1, '"long"'), 'version 1 of subject "a"', '"int"', '"long"'),
        (version("a", 1, 8, '"int"'), 'version 1 of subject "a"', "id 1", "id 8"),
        (version("b", 1, 1, '"int"', metadata={"sensitive": ["x"]}), "id 1", "{}", "sensitive"),
    ],
)
def test_a_clash_names_both_sides_and_changes_nothing(db, record, message, here, there, dry_run):
    db.execute("SELECT schemareg.register('a', '\"int\"')")
    before = fingerprint(db)
    with pytest.raises(errors.ObjectNotInPrerequisiteState, match=message) as caught:
        load(db, version("0-loads-first", 1, 500), record, dry_run=dry_run)
    ours, theirs = caught.value.diag.message_detail.splitlines()
    assert 'Here, version 1 of "a"' in ours and here in ours
    assert f'version {record["version"]} of "{record["subject"]}"' in theirs and there in theirs
    assert fingerprint(db) == before


def test_a_purged_id_still_clashes(db):
    db.execute("SELECT schemareg.register('a', '\"int\"')")
    db.execute("SELECT schemareg.delete_subject('a'), schemareg.delete_subject('a', true)")
    with pytest.raises(errors.ObjectNotInPrerequisiteState, match="permanently deleted"):
        load(db, version("b", 1, 1))


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ([], "a record must be an object"),
        ({"version": 1, "id": 1, "schema": '"int"'}, 'no "subject"'),
        (version("s", 0, 1), '"version" as a number from 1'),
        ({"subject": "s", "version": 1, "schema": '"int"'}, '"id" as a number from 0'),
        (version("s", 1, 1, schemaType="THRIFT"), "THRIFT"),
        (version("ok", 1, 2), "given twice"),
        ({"mode": "ASLEEP"}, "ASLEEP"),
    ],
)
def test_a_bad_record_is_refused_with_its_position(db, record, message):
    with pytest.raises(errors.InvalidParameterValue, match=message) as caught:
        load(db, version("ok", 1, 1), record)
    assert "record 2 of the import" in caught.value.diag.context


def test_invalid_schemas_stop_the_import_unless_they_are_to_be_skipped(db):
    def referring(subject, id, target):
        return version(subject, 1, id, references=[{"name": "x", "subject": target, "version": 1}])

    records = [version("good", 1, 1), version("bad", 1, 9, "{"), referring("user", 3, "bad")]
    records += [referring("hen", 4, "egg"), referring("egg", 5, "hen")]
    with pytest.raises(errors.InvalidParameterValue) as caught:
        load(db, *records)
    assert 'importing version 1 of subject "bad"' in caught.value.diag.context
    assert load(db, *records, skip_invalid=True) == {"added": 1, "skipped": 4}
    assert db.value("SELECT schemareg.register('new', '\"int\"')") == 10


def test_export_registry_gives_what_import_registry_takes(db, cluster):
    old = grown_registry(120)
    load_dump(db, old.kcat_dump())
    records = db.column("SELECT schemareg.export_registry()")
    other = cluster.create_database()
    load(other, *records)
    assert other.rows(STORED) == old.expected_rows()
    assert other.column("SELECT schemareg.export_registry()") == records


DUMP_STYLES = {
    "kcat": lambda old: old.kcat_dump(),
    "kcat with its remarks": lambda old: old.kcat_dump() + "% Reached end of topic _schemas [0]\n",
    "console": lambda old: old.console_dump(),
    "console with labels": lambda old: old.console_dump("CreateTime:17\tNO_HEADERS\t"),
    "console with a separator": lambda old: old.console_dump(separator=" - "),
    "console with a total": lambda old: (
        f"{old.console_dump()}Processed a total of {len(old.topic)} messages"
    ),
    "saved on Windows": lambda old: "\ufeff" + old.console_dump().replace("\n", "\r\n\r\n"),
}


@pytest.mark.parametrize("style", DUMP_STYLES)
def test_each_style_of_dump_gives_the_same_registry(db, style):
    old = grown_registry(40)
    load_dump(db, DUMP_STYLES[style](old))
    assert db.rows(STORED) == old.expected_rows()
    assert db.value("SELECT schemareg.get_compatibility('any')") == "FORWARD"


def test_a_dump_is_replayed_as_its_registry_would(db):
    old = OldRegistry()
    for subject in ("reborn", "cleared", "kept", ":.eu:cleared"):
        old.register(subject, 1, f'{{"type": "fixed", "name": "F", "size": {len(subject)}}}')
        old.delete_subject(subject)
    old.register("reborn", 2, '"int"')
    for scope in ("cleared", ":.eu:"):
        old.topic.append(({"keytype": "CLEAR_SUBJECT", "subject": scope}, {"subject": scope}))
    old.topic.append(({"keytype": "CLEAR_SUBJECT", "magic": 0}, None))
    old.topic.append(({"keytype": "EXPORTER", "magic": 0}, {"subject": "kept"}))
    old.register("lost the race", 1, '"long"', id=3)
    old.register("gone", 1, '"float"', id=77)
    old.purge("gone", 1)
    old.set_config("kept", "NONE")
    old.set_config("kept", None)

    notices = []
    connection = db.connect()
    connection.add_notice_handler(lambda notice: notices.append(notice.message_primary))
    connection.execute("SELECT schemareg.import_schemas_topic(%s)", [old.kcat_dump()])

    states = [(row[0], row[1], row[-1]) for row in db.rows(STORED)]
    assert states == [("kept", 1, "deleted"), ("reborn", 1, "deleted"), ("reborn", 2, "live")]
    assert "EXPORTER" in notices[0] and "lost the race" in notices[1]
    assert db.value("SELECT count(*) FROM schemareg.config") == 0
    assert db.value("SELECT schemareg.register('new', '\"bytes\"')") == 78


def test_a_later_dump_picks_up_what_is_new(db):
    old = OldRegistry()
    for number, name in enumerate(["int", "long", "float"], 1):
        old.register("s", number, f'"{name}"')
    old.set_config("s", "NONE", normalize=True)
    old.set_mode(None, "READONLY")
    assert load_dump(db, old.kcat_dump()) == {"added": 3, "configs": 1, "modes": 1}
    before = db.rows("SELECT * FROM schemareg.audit_head()")
    assert load_dump(db, old.kcat_dump()) == {"unchanged": 3}
    assert db.rows("SELECT * FROM schemareg.audit_head()") == before

    old.delete("s", 2)
    old.purge("s", 3)
    old.register("s", 3, '"double"')
    old.set_config("s", "FULL")
    changes = {"added": 1, "deleted": 1, "purged": 1, "unchanged": 1, "configs": 1}
    assert load_dump(db, old.kcat_dump()) == changes
    assert load_dump(db, old.kcat_dump()) == {"unchanged": 3}
    assert db.rows(STORED) == old.expected_rows()
    assert db.rows("SELECT compatibility, settings FROM schemareg.config") == [("FULL", None)]
    assert db.rows("SELECT scope, mode FROM schemareg.modes") == [(":.:", "READONLY")]
    assert db.value("SELECT schemareg.deserialize('\\x00000000030000c03f')") == 1.5


def test_a_tombstone_leaves_alone_what_was_registered_here(db):
    db.execute("SELECT schemareg.register('s', '\"int\"')")
    assert load_dump(db, '{"keytype":"SCHEMA","subject":"s","version":1,"magic":1}\tnull') == {}


@pytest.mark.parametrize("style", ["kcat", "console"])
def test_a_dump_cut_anywhere_inside_a_line_is_refused(db, style):
    old = OldRegistry()
    old.register("s", 1, '{"type": "enum", "name": "E", "symbols": ["A"]}')
    old.purge("s", 1)
    dump = DUMP_STYLES[style](old)
    for length in range(1, len(dump)):
        if "\n" not in dump[length - 1 : length + 1]:
            line = dump.count("\n", 0, length) + 1
            with pytest.raises(errors.InvalidParameterValue, match=f"line {line} .* is cut short"):
                load_dump(db, dump[:length])
    assert db.rows(STORED) == []


KEY = '{"keytype":"SCHEMA","subject":"t","version":1}'


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("Exception in thread main", "line 3 of the dump is not a record"),
        ('{"subject":"t","version":1,"id":2,"schema":"\\"int\\""}', "line 3 .* has no key"),
        (KEY + '\t{"id":2,,}', "line 3 of the dump is malformed"),
        (KEY + '\t{"schema":"\\"int\\""}', '"id".*\n.*line 3 of the dump'),
        (KEY + '\t{"id":2,"schema":"1","metadata":{"properties":{"__enc__":"x"}}}', "encrypted"),
        ('{"offset":0,"key":"{}","payload":null}', "line 3 of the dump is out of order"),
        ("Processed a total of 9 messages", "records are missing"),
        ("% ERROR: Local: Broker transport failure", "kcat failed"),
    ],
)
def test_a_malformed_dump_names_the_cause_and_leaves_nothing(db, line, message):
    old = OldRegistry()
    old.register("s", 1, '"string"')
    before = fingerprint(db)
    with pytest.raises(errors.InvalidParameterValue, match=message):
        load_dump(db, old.kcat_dump() + line)
    assert fingerprint(db) == before


@pytest.mark.parametrize("dump", ["", "\n\n", None])
def test_an_empty_dump_is_refused(db, dump):
    with pytest.raises(psycopg.DataError, match="no records|must not be null"):
        load_dump(db, dump)
