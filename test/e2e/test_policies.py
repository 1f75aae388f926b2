"""Each house rule passes and refuses, in every format that it applies to, on SQL and HTTP."""

import json
from datetime import timedelta

import psycopg
import pytest

from cluster import wait_until
from governed import (
    FORMATS,
    Field,
    RefusedError,
    Schema,
    Sql,
    avro,
    schema,
    set_policy,
)


def assert_refused(front, subject, proposed, rule, path=None):
    """The review, the check and registration agree, and nothing is stored."""
    head = front.db.value("SELECT seq FROM schemareg.audit_head()")
    errors = [f for f in front.review(subject, proposed) if f.severity == "error"]
    assert {f.rule for f in errors} == {rule}
    assert path is None or {f.path for f in errors} == {path}
    assert not front.is_compatible(subject, proposed)
    with pytest.raises(RefusedError, match=rule):
        front.register(subject, proposed)
    assert front.db.value("SELECT seq FROM schemareg.audit_head()") == head


def assert_passes(front, subject, proposed):
    assert [f for f in front.review(subject, proposed) if f.severity == "error"] == []
    assert front.is_compatible(subject, proposed)
    assert front.register(subject, proposed) > 0


def level_of(db, subject):
    return db.value("SELECT schemareg.get_compatibility(%s)", [subject])


def retyped(kind):
    """Two schemas that no level but NONE lets follow each other."""
    return schema(kind, Field("id", "long")), schema(kind, Field("id", "string"))


def test_no_float_money_knows_names_for_money(front):
    set_policy(front.db, "prod.%", "no_float_money")
    for kind in FORMATS:
        for name in ["price", "total_amount", "instrAmt", "FEE", "total"]:
            proposed = schema(kind, Field(name, "double"))
            assert_refused(front, f"prod.{kind}", proposed, "no_float_money", name)
        innocent = [Field(name, "double") for name in ["tax_rate", "latitude", "coffee", "dreamt"]]
        assert_passes(front, f"prod.{kind}", schema(kind, "price", *innocent))
        assert_passes(front, f"dev.{kind}", schema(kind, Field("price", "double")))


def test_required_field_checks_path_type_and_symbols(front):
    options = {"path": "label", "type": "enum", "symbols": ["OPEN", "SECRET"]}
    set_policy(front.db, "%", "required_field", options)
    for kind in FORMATS:
        for wrong in ["other", "label", Field("label", ("OPEN",)), Field("label", ("OPEN", "X"))]:
            assert_refused(front, kind, schema(kind, wrong), "required_field", "label")
        assert_passes(front, kind, schema(kind, Field("label", ("SECRET", "OPEN"))))


def test_a_field_is_deprecated_for_enough_versions_before_it_goes(front):
    set_policy(front.db, "%", "deprecate_before_remove", {"versions": 2})
    front.set_default_level("NONE")
    marked = Field("fax", deprecated=True)
    for kind in FORMATS:
        for fields in [["fax"], [marked]]:
            assert_passes(front, kind, schema(kind, "id", *fields))
            assert_refused(front, kind, schema(kind, "id"), "deprecate_before_remove", "fax")
        assert_passes(front, kind, schema(kind, "id", marked, "extra"))
        assert_passes(front, kind, schema(kind, "id", Field("extra", number=3)))


def test_protect_consumers_guards_what_is_declared(front):
    set_policy(front.db, "%", "protect_consumers")
    front.set_default_level("NONE")
    for kind in FORMATS:
        front.register(kind, schema(kind, "id", "amount", "note"))
        front.declare(kind, "billing", fields=["amount"])
        assert_refused(front, kind, schema(kind, "id"), "protect_consumers", "amount")
        assert_passes(front, kind, schema(kind, "id", "amount"))
        with pytest.raises(RefusedError, match="billing"):
            front.delete_version(kind, 1)
        front.delete_version(kind, 2)


def test_a_warning_can_be_made_an_error_or_a_note(front):
    set_policy(front.db, "prod.%", "unit_changed")
    set_policy(front.db, "%", "unit_changed", severity="info")
    front.set_default_level("NONE")
    for kind in FORMATS:
        front.register(f"prod.{kind}", schema(kind, "amount"))
        front.register(f"dev.{kind}", schema(kind, "amount"))
        renamed = schema(kind, "amount_cents")
        assert_refused(front, f"prod.{kind}", renamed, "unit_changed", "amount_cents")
        assert_passes(front, f"prod.{kind}", schema(kind, "amount", "amount_cents"))
        assert ("info", "unit_changed") in [f[:2] for f in front.review(f"dev.{kind}", renamed)]


def test_each_warning_that_every_format_has_can_be_made_an_error(front):
    moved = Field("quantity", number=3)
    for rule, level, history, harmful in [
        ("likely_rename", "NONE", [["id", "qty"]], ["id", moved]),
        ("consumer_affected", "NONE", [["id", "qty"]], ["id"]),
        ("unchecked_break", "NONE", [["id"]], [Field("id", "string")]),
        ("breaks_older_version", "BACKWARD", [["id", "x"], ["id"]], ["id", Field("x", "string")]),
    ]:
        # A closed JSON object has broken with version 1 already, when "x" went.
        for kind in FORMATS[:2] if rule == "breaks_older_version" else FORMATS:
            subject = f"{rule}.{kind}"
            front.set_level(subject, "NONE")
            for fields in history:
                front.register(subject, schema(kind, *fields))
            front.declare(subject, "billing", fields=history[-1])
            front.set_level(subject, level)
            set_policy(front.db, subject, rule)
            assert_refused(front, subject, schema(kind, *harmful), rule)
            assert_passes(front, subject, schema(kind, *history[-1], Field("note", number=9)))


def test_a_changed_default_can_be_made_an_error(front):
    set_policy(front.db, "%", "default_changed")
    for kind, template in [
        (
            "AVRO",
            '{"type":"record","name":"R","fields":[{"name":"n","type":"double","default":%s}]}',
        ),
        ("PROTOBUF", 'syntax = "proto2"; message R { optional double n = 1 [default = %s]; }'),
        ("JSON", '{"type":"object","properties":{"n":{"type":"number","default":%s}}}'),
    ]:
        front.register(kind, Schema(template % "1", kind))
        assert_refused(front, kind, Schema(template % "2", kind), "default_changed", "n")
        assert_passes(front, kind, Schema(template % "1.0", kind))


def test_a_formats_own_warning_can_be_made_an_error(front):
    def loose(*required):
        return Schema(json.dumps({"type": "object", "required": required}), "JSON")

    def proto(*fields):
        return schema("PROTOBUF", *fields)

    reserving = Schema(proto("id").text.replace("}", "reserved 2; }"), "PROTOBUF")
    for rule, old, harmful, harmless in [
        ("lossy_promotion", avro("n"), avro(Field("n", "double")), avro("n", "m")),
        ("number_not_reserved", proto("id", "fax"), proto("id"), reserving),
        ("newly_required", loose("a"), loose("a", "b"), loose()),
    ]:
        set_policy(front.db, rule, rule)
        front.register(rule, old)
        assert_refused(front, rule, harmful, rule)
        assert_passes(front, rule, harmless)


def test_the_first_policy_reaches_sessions_that_have_seen_none(db):
    floating = avro(Field("price", "double"))
    check = "SELECT schemareg.is_compatible('s', %s, %s)"
    with db.connect(autocommit=False) as waiting, db.connect(autocommit=False) as stale:
        assert waiting.execute(check, floating).fetchone() == (True,)
        stale.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        stale.execute("SELECT 1")
        set_policy(db, "%", "no_float_money")
        assert waiting.execute(check, floating).fetchone() == (False,)
        assert stale.execute(check, floating).fetchone() == (True,)
        stale.commit()
        assert stale.execute(check, floating).fetchone() == (False,)


def test_a_policy_applies_within_its_transaction_and_after_an_undone_drop(db):
    floating = avro(Field("price", "double"))
    check = "SELECT schemareg.is_compatible('s', %s, %s)"
    with db.connect(autocommit=False) as session:
        session.execute("SELECT schemareg.set_compatibility('s', 'FULL')")
        assert session.execute(check, floating).fetchone() == (True,)
        session.execute("SELECT schemareg.set_policy('%', 'no_float_money')")
        assert session.execute(check, floating).fetchone() == (False,)
        with session.transaction(force_rollback=True):
            session.execute("SELECT schemareg.drop_policy('%', 'no_float_money')")
            session.execute("SELECT schemareg.set_compatibility('s', 'NONE')")
            assert session.execute(check, floating).fetchone() == (True,)
        assert session.execute(check, floating).fetchone() == (False,)


def test_a_version_from_before_the_policy_still_passes(front):
    old = avro(Field("price", "double"))
    id = front.register("s", old)
    set_policy(front.db, "%", "no_float_money")
    assert front.is_compatible("s", old)
    assert front.register("s", old) == id


def test_minimum_level_refuses_a_level_that_checks_less(front):
    set_policy(front.db, "prod.%", "minimum_level", {"level": "BACKWARD_TRANSITIVE"})
    for level in ["NONE", "BACKWARD", "FULL", "FORWARD_TRANSITIVE"]:
        with pytest.raises(RefusedError, match="BACKWARD_TRANSITIVE"):
            front.set_level("prod.a", level)
        front.set_level("dev.a", level)
    front.set_level("prod.a", "FULL_TRANSITIVE")
    front.set_level("prod.a", "BACKWARD_TRANSITIVE")
    assert level_of(front.db, "prod.a") == "BACKWARD_TRANSITIVE"


def test_minimum_level_closes_the_side_doors(front):
    front.set_default_level("FULL")
    set_policy(front.db, "prod.%", "minimum_level", {"level": "FULL"})
    front.register("prod.a", avro("id"))
    for door in [
        lambda: front.set_config("prod.a", {"normalize": True}),
        lambda: front.set_config("prod.a", {"compatibility": "FULL", "alias": "dev.a"}),
        lambda: front.set_config("prod.a", {"compatibility": "FULL", "compatibilityGroup": "g"}),
        lambda: front.set_default_level("BACKWARD"),
        lambda: front.set_mode("prod.a", "IMPORT"),
        lambda: front.set_mode(":.:", "IMPORT"),
        lambda: front.set_mode(":.__GLOBAL:", "FORWARD"),
    ]:
        with pytest.raises(RefusedError, match="minimum"):
            door()

    front.set_config("prod.a", {"compatibility": "FULL", "normalize": True})
    front.set_default_level("NONE")
    with pytest.raises(RefusedError, match="minimum"):
        front.reset_level("prod.a")
    front.delete("prod.a")
    with pytest.raises(RefusedError, match="minimum"):
        front.delete("prod.a", permanent=True)


def test_minimum_level_counts_soft_deleted_versions(front):
    set_policy(front.db, "%", "minimum_level", {"level": "BACKWARD"})
    for kind in FORMATS:
        old, new = retyped(kind)
        front.register(kind, old)
        front.delete(kind)
        assert_refused(front, kind, new, "minimum_level", "id")
        assert_passes(front, kind, schema(kind, "id", "more"))


def test_minimum_level_holds_over_a_config_and_mode_from_before_it(http, http_db):
    old, new = retyped("AVRO")
    for subject in ["grouped", "imported"]:
        Sql(http_db).register(subject, old)
    http.ok("PUT", "/config/grouped", {"compatibilityGroup": "major"})
    http.ok("PUT", "/mode/imported?force=true", {"mode": "IMPORT"})
    set_policy(http_db, "%", "minimum_level", {"level": "BACKWARD"})
    for subject, more in [
        ("grouped", {"metadata": {"properties": {"major": "2"}}}),
        ("imported", {"id": 77}),
    ]:
        answer = http.post(f"/subjects/{subject}/versions", json={"schema": new.text, **more})
        assert (answer.status_code, "minimum_level" in answer.text) == (409, True)


def test_none_gets_a_deadline_and_the_level_before_it_returns(front):
    front.set_level("s", "FULL")
    set_policy(front.db, "%", "none_expires", {"after": "1 hour"})
    front.set_level("s", "NONE")
    permanent, left = front.db.rows(
        "SELECT compatibility, expires_at - now() FROM schemareg.config WHERE scope = 's'"
    )[0]
    assert (level_of(front.db, "s"), permanent) == ("NONE", "FULL")
    assert timedelta(minutes=50) < left <= timedelta(hours=1)

    set_policy(front.db, "s", "none_expires", {"after": "0.2 seconds"})
    front.set_level("s", "NONE")
    wait_until(lambda: level_of(front.db, "s") == "FULL", "NONE to lapse")


def test_none_expires_does_not_let_a_subject_fall_back_on_an_endless_none(front):
    front.set_default_level("NONE")
    front.set_level("s", "FULL")
    set_policy(front.db, "s", "none_expires", {"after": "1 hour"})
    with pytest.raises(RefusedError, match="no end"):
        front.reset_level("s")


def test_reason_required_covers_levels_modes_and_deletes(front):
    set_policy(front.db, "prod.%", "reason_required")
    front.register("prod.a", avro("id"))
    for act in [
        lambda: front.set_level("prod.a", "NONE"),
        lambda: front.set_level("prod.a", "NONE", reason="  "),
        lambda: front.set_default_level("NONE"),
        lambda: front.set_mode("prod.a", "READONLY"),
        lambda: front.delete("prod.a"),
    ]:
        with pytest.raises(RefusedError, match="needs a reason"):
            act()
    front.set_level("dev.a", "NONE")
    front.set_level("prod.a", "NONE", reason="INC-7")
    front.delete("prod.a", reason="retired")
    reasons = "SELECT reason FROM schemareg.audit_log WHERE reason IS NOT NULL ORDER BY seq"
    assert front.db.column(reasons) == ["INC-7", "retired"]

    set_policy(front.db, "prod.%", "reason_required", {"for": ["delete"]})
    front.set_level("prod.a", "FULL")


def test_no_delete_refuses_either_kind_or_only_permanent_ones(front):
    set_policy(front.db, "prod.%", "no_delete")
    for kind in FORMATS:
        front.register(f"prod.{kind}", schema(kind, "id"))
        front.register(f"dev.{kind}", schema(kind, "id"))
        front.delete(f"dev.{kind}")
        with pytest.raises(RefusedError, match="no_delete"):
            front.delete(f"prod.{kind}")
        with pytest.raises(RefusedError, match="no_delete"):
            front.delete_version(f"prod.{kind}", 1)

    set_policy(front.db, "prod.%", "no_delete", {"allow_soft": True})
    front.delete("prod.AVRO")
    with pytest.raises(RefusedError, match="no_delete"):
        front.delete("prod.AVRO", permanent=True)
    with pytest.raises(psycopg.errors.CheckViolation, match="no_delete"):
        front.db.execute("SELECT schemareg.set_mode('prod.AVRO', 'IMPORT')")


def test_no_delete_keeps_a_deleted_version_whose_schema_is_registered_again(front):
    set_policy(front.db, "kept", "no_delete", {"allow_soft": True})
    for subject, expected in [("kept", ["deleted", "live"]), ("plain", ["purged", "live"])]:
        front.register(subject, avro("id"))
        front.delete(subject)
        front.register(subject, avro("id"))
        states = "SELECT state FROM schemareg.archive WHERE subject = %s ORDER BY version"
        assert front.db.column(states, [subject]) == expected


def test_check_as_registration_makes_the_usual_check_transitive(http, http_db):
    front = Sql(http_db)

    def check(proposed):
        path = f"/compatibility/subjects/{proposed.type}/versions/latest"
        body = {"schema": proposed.text, "schemaType": proposed.type}
        return http.ok("POST", path, body)["is_compatible"]

    for kind in FORMATS:
        front.set_level(kind, "NONE")
        front.register(kind, schema(kind, "id", "x"))
        front.register(kind, schema(kind, "id"))
        front.set_level(kind, "BACKWARD_TRANSITIVE")
        reuse = schema(kind, "id", Field("x", "string"))
        assert check(reuse)
        set_policy(http_db, kind, "check_as_registration")
        assert not check(reuse)
        assert check(schema(kind, "id", "x", "y"))


def test_a_waiver_lets_one_exact_schema_in_once(front):
    set_policy(front.db, "%", "minimum_level", {"level": "BACKWARD"})
    for kind in FORMATS:
        old, new = retyped(kind)
        front.register(kind, old)
        front.register(f"other.{kind}", old)
        front.db.execute(
            "SELECT schemareg.waive(%s, %s, 'CHG-42')", [kind, f"\ufeff{new.text}\r\n"]
        )

        assert not front.is_compatible(kind, schema(kind, Field("id", "string"), "more"))
        assert not front.is_compatible(f"other.{kind}", new)
        assert any("CHG-42" in (f.hint or "") for f in front.review(kind, new))
        assert_passes(front, kind, new)

        front.delete_version(kind, 2)
        with pytest.raises(RefusedError):
            front.register(kind, new)

    assert front.db.column("SELECT used_by_version FROM schemareg.waivers") == [2, 2, 2]
    used = "SELECT count(*) FROM schemareg.audit_log WHERE action = 'use_waiver'"
    assert front.db.value(used) == 3


def test_a_waiver_needs_an_admin_and_a_reason_and_can_be_withdrawn(db):
    old, new = retyped("AVRO")
    Sql(db).register("s", old)
    waive = "SELECT schemareg.waive('s', %s, %s)"
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        db.as_role(db.create_role("schemareg_writer")).execute(waive, [new.text, "please"])
    with pytest.raises(psycopg.errors.InvalidParameterValue, match="reason"):
        db.execute(waive, [new.text, " "])
    fingerprint = db.value(waive, [new.text, "CHG-1"])
    assert Sql(db).is_compatible("s", new)
    db.execute("SELECT schemareg.drop_waiver('s', %s)", [fingerprint])
    assert not Sql(db).is_compatible("s", new)


def test_only_an_admin_sets_policies_and_never_by_plain_sql(db):
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        set_policy(db.as_role(db.create_role("schemareg_writer")), "%", "no_delete")
    admin = db.as_role(db.create_role("schemareg_admin", "pg_write_all_data"))
    set_policy(admin, "%", "no_delete")
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        admin.execute("DELETE FROM schemareg.policy_rules")
    assert db.column("SELECT set_by FROM schemareg.policies") == [admin.role]
