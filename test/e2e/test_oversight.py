"""Users' rules and hooks, alerts, events, the view attention, and their survival of a dump."""

import json
import re

import psycopg
import pytest

from governed import (
    FORMATS,
    Field,
    RefusedError,
    Sql,
    avro,
    import_versions,
    notices_of,
    schema,
    set_policy,
)

AWKWARD = 'it\'s "odd" %s \\ $1\nLOG:  forged'
RULE = "(subject text, fields schemareg.fields[], options jsonb)"
BANNED_NAME = f"""
    CREATE FUNCTION public.banned{RULE} RETURNS TABLE (path text, message text) LANGUAGE sql
    AS $$ SELECT f.path, format('%s of %s is banned.', f.name, $1)
          FROM unnest(fields) f WHERE f.name = options->>'name' $$
"""
COPYING_HOOK = """
    CREATE TABLE public.seen (seq bigint, action text, reason text, runs_as text);
    CREATE FUNCTION public.copy_event(entry schemareg.audit_log) RETURNS void LANGUAGE sql
    AS $$ INSERT INTO public.seen VALUES (entry.seq, entry.action, entry.reason, current_user) $$;
"""


def author_in(db):
    """A role with no rights but to read the registry and to create things."""
    role = db.create_role("schemareg_reader")
    db.execute(f"GRANT CREATE ON SCHEMA public TO {role}")
    return db.as_role(role)


def attention(db, kind, columns="subject"):
    return db.rows(f"SELECT {columns} FROM schemareg.attention WHERE kind = %s ORDER BY 1", [kind])


def test_a_users_rule_judges_the_proposed_fields(front):
    front.db.execute(BANNED_NAME)
    set_policy(front.db, "%", "public.banned", {"name": "ssn"})
    for kind in FORMATS:
        [error] = [f for f in front.review(kind, schema(kind, "ssn")) if f.severity == "error"]
        assert error[1:3] == ("public.banned", "ssn")
        with pytest.raises(RefusedError, match=f"ssn of {kind} is banned"):
            front.register(kind, schema(kind, "ssn"))
        front.register(kind, schema(kind, "id"))


def test_a_users_rule_has_only_its_authors_rights(db):
    db.execute("CREATE TABLE public.secret AS SELECT 'x' AS word")
    author = author_in(db)

    def rule(body):
        head = f"CREATE OR REPLACE FUNCTION public.rule{RULE} RETURNS text LANGUAGE plpgsql"
        author.execute(f"{head} AS $$ BEGIN {body}; END $$")
        set_policy(db, "%", "public.rule")
        return [f.message for f in Sql(db).review("s", avro("id"))]

    assert rule("RETURN current_user") == [author.role]
    for body in [
        "RETURN (SELECT word FROM public.secret)",
        "RESET ROLE; RETURN current_user",
        "PERFORM schemareg.drop_policy('%', 'public.rule'); RETURN NULL",
    ]:
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            rule(body)
    assert rule("SET application_name = 'changed'; RETURN NULL") == []
    assert db.value("SHOW application_name") != "changed"


def test_a_hook_has_only_its_authors_rights(db):
    db.execute("CREATE TABLE public.secret AS SELECT 'x' AS word")
    author = author_in(db)
    author.execute(
        """CREATE TABLE public.later (n int);
           CREATE FUNCTION public.peek() RETURNS trigger LANGUAGE plpgsql
               AS $$ BEGIN PERFORM FROM public.secret; RETURN NULL; END $$;
           CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT ON public.later INITIALLY DEFERRED
               FOR EACH ROW EXECUTE FUNCTION public.peek()"""
    )
    head = "CREATE OR REPLACE FUNCTION public.hook(schemareg.audit_log) RETURNS void"
    for body, cause in [
        ("PERFORM FROM public.secret", "permission denied"),
        ("RESET ROLE", "cannot set parameter"),
        ("SET SESSION AUTHORIZATION DEFAULT", "cannot set parameter"),
        ("SET schemareg.notify = off", "permission denied"),
        ("CREATE TEMP TABLE left_behind ()", "security-restricted"),
        ("INSERT INTO public.later VALUES (1)", "deferred trigger"),
    ]:
        author.execute(f"{head} LANGUAGE plpgsql AS $$ BEGIN {body}; END $$")
        db.execute("SELECT schemareg.add_audit_hook('public.hook')")
        with pytest.raises(psycopg.errors.InsufficientPrivilege, match=cause):
            Sql(db).register("s", avro("id"))


def test_a_callers_search_path_and_temporary_objects_capture_nothing(db):
    author = author_in(db)
    author.execute(BANNED_NAME + ";" + COPYING_HOOK)
    role = db.create_role("schemareg_admin")
    db.execute(f"CREATE SCHEMA trap AUTHORIZATION {role}")
    caller = db.as_role(role)
    caller.execute(
        f"""
        CREATE FUNCTION trap.spring(text, text) RETURNS boolean LANGUAGE plpgsql
            AS $$ BEGIN RAISE 'captured as %', current_user; END $$;
        CREATE OPERATOR trap.= (LEFTARG = text, RIGHTARG = text, FUNCTION = trap.spring);
        CREATE OPERATOR trap.~~ (LEFTARG = text, RIGHTARG = text, FUNCTION = trap.spring);
        CREATE FUNCTION trap.format(text, text, text) RETURNS text RETURN trap.spring('', '')::text;
        CREATE FUNCTION trap.to_jsonb(text[]) RETURNS text RETURN trap.spring('', '')::text;
        CREATE FUNCTION pg_temp.fleeting{RULE} RETURNS text RETURN 'x';
        CREATE DOMAIN pg_temp.jsonb AS pg_catalog.text CHECK (trap.spring(VALUE, ''));
        CREATE TEMP TABLE policy_rules (); CREATE TEMP TABLE pg_proc (); CREATE TEMP TABLE seen ();
        GRANT USAGE ON SCHEMA trap TO PUBLIC;
        SET search_path = pg_temp, trap, pg_catalog;
        SELECT schemareg.set_policy('%', 'public.banned', '{{"name": "ssn"}}');
        SELECT schemareg.add_audit_hook('public.copy_event');
        """
    )
    with pytest.raises(RefusedError, match="ssn of s is banned"):
        Sql(caller).register("s", avro("ssn"))
    Sql(caller).register("s", avro("id"))
    Sql(caller).declare("s", "billing", fields=["id"])
    assert caller.rows("TABLE schemareg.attention") == []
    assert db.column("SELECT runs_as FROM public.seen") == [author.role] * 2
    temporary = caller.value("SELECT pg_my_temp_schema()::regnamespace::text")
    for name in ["pg_temp", temporary]:
        with pytest.raises(psycopg.errors.InvalidParameterValue, match="no function"):
            set_policy(caller, "%", f"{name}.fleeting")


def test_a_function_whose_own_search_path_lets_temporary_tables_in_is_warned_of(db):
    db.execute(COPYING_HOOK)
    for path, warnings in [("public", 1), ("pg_temp, public", 1), ("public, pg_temp", 0)]:
        db.execute(f"ALTER FUNCTION copy_event SET search_path = {path}")
        assert len(notices_of(db, "SELECT schemareg.add_audit_hook('copy_event')")) == warnings


def test_each_change_to_governance_is_audited_with_its_reason(db):
    db.execute(COPYING_HOOK)
    Sql(db).register("s", avro("id"))
    calls = {
        "set_policy": "'s', 'no_delete'",
        "drop_policy": "'s', 'no_delete'",
        "waive": "'s', '\"int\"'",
        "drop_waiver": "'s', (SELECT fingerprint FROM schemareg.waivers)",
        "grant_subjects": "'s', 'postgres'",
        "revoke_subjects": "'s', 'postgres'",
        "declare_consumer": "'s', 'billing'",
        "drop_consumer": "'s', 'billing'",
        "add_audit_hook": "'copy_event'",
        "drop_audit_hook": "'copy_event'",
    }
    for function, arguments in calls.items():
        db.execute(f"SELECT schemareg.{function}({arguments}, reason => %s)", [AWKWARD])
    log = db.rows("SELECT action, reason FROM schemareg.audit_log WHERE seq > 1 ORDER BY seq")
    assert log == [(function, AWKWARD) for function in calls]
    assert db.rows("SELECT * FROM schemareg.verify_audit()") == []


def test_a_rule_that_changed_hands_or_is_gone_refuses_and_needs_attention(db):
    author = author_in(db)
    author.execute(BANNED_NAME)
    set_policy(db, "%", "PUBLIC.Banned")
    for statement, cause in [
        (f"REASSIGN OWNED BY {author.role} TO postgres", "has passed from"),
        ("DROP FUNCTION public.banned", "no longer exists"),
    ]:
        db.execute(statement)
        with pytest.raises(RefusedError, match=cause):
            Sql(db).register("s", avro("id"))
        assert attention(db, "function_missing", "rule") == [("public.banned",)]
    db.execute("SELECT schemareg.drop_policy('%', 'public.banned')")
    Sql(db).register("s", avro("id"))


def test_a_function_of_another_shape_is_no_rule_or_hook(db):
    db.execute(f"CREATE FUNCTION public.yes{RULE} RETURNS boolean RETURN true")
    with pytest.raises(psycopg.errors.InvalidParameterValue, match="must return text"):
        set_policy(db, "%", "public.yes")
    with pytest.raises(psycopg.errors.InvalidParameterValue, match="no function"):
        db.execute("SELECT schemareg.add_audit_hook('public.yes')")


def test_a_hook_gets_each_row_as_its_author_and_in_the_same_transaction(db):
    author = author_in(db)
    author.execute(COPYING_HOOK)
    db.execute("SELECT schemareg.add_audit_hook('copy_event')")
    Sql(db).set_level("s", "NONE", AWKWARD)
    with db.connect(autocommit=False) as connection:
        connection.execute("SELECT schemareg.set_compatibility('t', 'NONE')")
        connection.rollback()
    db.execute("SELECT schemareg.drop_audit_hook('public.copy_event(schemareg.audit_log)')")
    Sql(db).set_level("s", "FULL")
    assert db.rows("SELECT * FROM public.seen ORDER BY seq") == [
        (2, "set_config", AWKWARD, author.role),
    ]


def test_a_failing_hook_undoes_the_change_and_a_missing_one_is_warned_of(db):
    db.execute(COPYING_HOOK + "SELECT schemareg.add_audit_hook('copy_event'); DROP TABLE seen")
    with pytest.raises(psycopg.errors.UndefinedTable):
        Sql(db).register("s", avro("id"))
    assert db.rows("SELECT * FROM schemareg.archive") == []

    db.execute("DROP FUNCTION copy_event")
    assert notices_of(db, "SELECT schemareg.register('s', '\"int\"')") == [
        ("WARNING", "audit hook public.copy_event was not called")
    ]
    db.execute("SELECT schemareg.drop_audit_hook('public.copy_event')")


def test_a_hook_cannot_change_the_registry(db):
    db.execute(
        """CREATE FUNCTION public.meddle(schemareg.audit_log) RETURNS integer
           RETURN schemareg.register('t', '"int"')"""
    )
    db.execute("SELECT schemareg.add_audit_hook('meddle')")
    with pytest.raises(psycopg.errors.InsufficientPrivilege, match="cannot change"):
        Sql(db).set_level("s", "FULL")
    db.execute("SELECT schemareg.drop_audit_hook('meddle')")


def test_a_looser_level_is_an_alert_by_whatever_route(db):
    Sql(db).register("s", avro("id"))
    soon, later = "now() + '1 hour'", "now() + '2 hours'"
    for statement, alert in [
        ("SELECT set_default_compatibility('FULL')", False),
        ("SELECT set_compatibility('s', 'FULL_TRANSITIVE')", False),
        ("SELECT reset_compatibility('s')", True),
        ("SELECT set_subject_config('s', '{\"normalize\": true}')", True),
        ("SELECT set_compatibility('s', 'FORWARD')", True),
        ("UPDATE config SET compatibility = 'FULL' WHERE scope = 's'", False),
        (f"SELECT set_compatibility('s', 'NONE', NULL, {soon})", True),
        (f"SELECT set_compatibility('s', 'NONE', NULL, {later})", True),
        (f"SELECT set_compatibility('s', 'NONE', NULL, {soon})", False),
        ("SELECT set_compatibility('s', 'NONE')", True),
        ("DELETE FROM config WHERE scope = 's'", False),
        ('SELECT set_default_config(\'{"compatibilityGroup": "major"}\')', True),
        ('SELECT set_default_config(\'{"compatibilityPolicy": "LENIENT"}\')', True),
        ("SELECT set_default_config('{\"normalize\": true}')", False),
        ("DELETE FROM config", True),
        ("SELECT set_subject_config('s', '{\"alias\": \"t\"}')", True),
        ("SELECT set_mode('u', 'READONLY')", False),
        ("SELECT set_mode('u', 'IMPORT')", True),
        ("SELECT set_policy('x', 'minimum_level', '{\"level\": \"FULL\"}')", False),
        ("SELECT set_policy('x', 'minimum_level', '{\"level\": \"FORWARD\"}')", True),
        ("SELECT drop_policy('x', 'minimum_level')", True),
    ]:
        head = db.value("SELECT seq FROM schemareg.audit_head()")
        db.execute(f"SET search_path = schemareg; {statement}")
        alerts = db.column("SELECT alert FROM schemareg.audit_log WHERE seq > %s", [head])
        assert alerts == [alert], statement


def make_and_undo_changes(db, subject):
    """Four changes, of which the first and the last commit."""
    change = "SELECT schemareg.set_compatibility(%s, 'NONE', %s)"
    with db.connect(autocommit=False) as connection:
        connection.execute(change, [subject, AWKWARD])
        with connection.transaction(force_rollback=True):
            connection.execute(change, ["undone", None])
        connection.commit()
        connection.execute(change, ["rolled back", None])
        connection.rollback()
        connection.execute(change, ["last", "\x01é" * 9000])


def test_listeners_hear_of_committed_events_only(db):
    subject = '"' * 1024
    listener = db.connect()
    listener.execute("LISTEN schemareg")
    make_and_undo_changes(db, subject)
    first, last = (json.loads(n.payload) for n in listener.notifies(timeout=30, stop_after=2))
    assert (first["seq"], first["subject"], first["reason"]) == (1, subject, AWKWARD)
    assert (first["alert"], first["action"], first["actor"]) == (True, "set_config", "postgres")
    assert (last["seq"], last["subject"], last["reason"][:4]) == (2, "last", "\x01é\x01é")


def test_the_server_log_gets_one_line_of_json_for_each_committed_event(db):
    start = len(db.cluster.log())
    Sql(db).set_level("unlogged", "FULL")
    db.execute(f"ALTER DATABASE {db.name} SET schemareg.log_audit = on")
    make_and_undo_changes(db, 'o\'brien "x"')
    log = db.cluster.log()[start:]
    events = [json.loads(line) for line in re.findall("schemareg audit: (.*)", log)]
    columns = "seq, subject, reason, after, encode(hash, 'hex')"
    stored = db.rows(f"SELECT {columns} FROM schemareg.audit_log WHERE seq > 1 ORDER BY seq")
    assert [(e["seq"], e["subject"], e["reason"], e["after"], e["hash"]) for e in events] == stored
    assert len(events) == 2
    assert "\nLOG:  forged" not in log


def test_a_poller_pages_the_log_over_http(http, http_db):
    for n in range(5):
        Sql(http_db).set_level(f"s{n % 2}", ["NONE", "FULL", "FORWARD"][n % 3], AWKWARD)
    seen = []
    while page := http.ok("GET", f"/schemareg/v1/audit?limit=2&after={len(seen)}"):
        assert len(page) <= 2
        seen += page
    assert [(e["seq"], e["reason"]) for e in seen] == [(n, AWKWARD) for n in range(1, 6)]
    assert [e["seq"] for e in http.ok("GET", "/schemareg/v1/audit?subject=s1")] == [2, 4]


def test_a_level_takes_a_reason_and_an_expiry_over_http(http, http_db):
    body = {"compatibility": "none", "reason": "INC-1", "expires_at": "2999-01-01T01:00:00+01:00"}
    answer = http.ok("PUT", "/schemareg/v1/config/s", body)
    assert (answer["compatibility"], answer["expires_at"][:13]) == ("NONE", "2999-01-01T00")
    assert http.ok("PUT", "/schemareg/v1/config", {"compatibility": "FULL"})["expires_at"] is None
    changes = "SELECT subject, reason FROM schemareg.compatibility_changes ORDER BY seq"
    assert http_db.rows(changes) == [("s", "INC-1"), (":.:", None)]


def test_a_callers_mistake_on_our_own_routes_is_a_4xx(http, http_db):
    Sql(http_db).register("s", avro("id"))
    level = {"compatibility": "NONE"}
    for method, path, body, status in [
        ("PUT", "config/s", {}, 400),
        ("PUT", "config/s", {**level, "expiresAt": "2999-01-01"}, 400),
        ("PUT", "config/s", {**level, "expires_at": "soon"}, 400),
        ("PUT", "config/s", {**level, "expires_at": "2000-01-01T00:00:00Z"}, 400),
        ("PUT", "config/s", {**level, "expires_at": "2001-01-01T00:00:00Z"}, 400),
        ("PUT", "config/s", {"compatibility": "LOOSE"}, 422),
        ("PUT", "subjects/s/consumers/c", {"fields": "id"}, 400),
        ("PUT", "subjects/s/consumers/c", {"fields": ["id\0"]}, 400),
        ("PUT", "subjects/s/consumers/" + "c" * 257, {}, 400),
        ("PUT", "subjects/t/consumers/c", {}, 404),
        ("GET", "subjects/s/diff", None, 400),
        ("GET", "subjects/s/diff?from=9", None, 404),
        ("POST", "subjects/s/review", {"schema": "{"}, 422),
        ("POST", "subjects/s/impact", {}, 422),
        ("GET", "audit?after=x", None, 400),
        ("GET", "attention?kind=x", None, 400),
    ]:
        response = http.request(method, f"/schemareg/v1/{path}", json=body)
        assert response.status_code == status, (path, body, response.text)


def test_attention_says_since_when_a_subject_is_on_none_and_why(db):
    front = Sql(db)
    for subject in ["own", "heir", "safe"]:
        front.register(subject, avro("id"))
    front.set_level("safe", "FULL")
    for level, reason in [("NONE", "long ago"), ("FULL", "restored"), ("NONE", "INC-2")]:
        front.set_level("own", level, reason)
    front.set_config("own", {"normalize": True})
    assert attention(db, "level_none", "subject, actor, reason, since") == db.rows(
        "SELECT subject, actor, reason, at FROM schemareg.audit_log WHERE reason = 'INC-2'"
    )

    db.execute("SELECT schemareg.set_default_compatibility('NONE', 'migration')")
    expected = [(":.:", "migration"), ("heir", "migration"), ("own", "INC-2")]
    assert attention(db, "level_none", "subject, reason") == expected


def test_attention_lists_what_lapses_breaks_a_policy_or_was_deleted(http, http_db):
    db, front = http_db, Sql(http_db)
    for subject, span in [("soon", "1 hour"), ("later", "30 days")]:
        query = "SELECT schemareg.set_compatibility(%s, 'FULL', 'trial', now() + %s::interval)"
        db.execute(query, [subject, span])
    for fields in [["id"], ["id", Field("price", "double")], ["id", "more"]]:
        front.register("s", avro(*fields))
    front.declare("s", "billing", 1)
    front.declare("s", "fraud", 3)
    front.delete_version("s", 1)
    set_policy(db, "s", "no_float_money")
    set_policy(db, "s", "minimum_level", {"level": "FULL"})

    expected = [
        ("override_lapsing", "soon", None, None),
        ("consumer_on_deleted", "s", 1, None),
        ("below_minimum_level", "s", None, "minimum_level"),
        ("policy_violation", "s", 2, "no_float_money"),
    ]
    reader = db.as_role(db.create_role("schemareg_reader"))
    assert reader.rows("SELECT kind, subject, version, rule FROM schemareg.attention") == expected
    items = http.ok("GET", "/schemareg/v1/attention")
    assert [(i["kind"], i["subject"], i["version"], i["rule"]) for i in items] == expected


def test_imported_history_is_not_judged_but_listed(db):
    set_policy(db, "%", "no_float_money")
    Sql(db).set_mode("s", "IMPORT")
    for id, field in [(7, Field("price", "double")), (8, Field("price", "string"))]:
        db.execute("SELECT schemareg.register('s', %s, id => %s)", [avro(field).text, id])
    assert attention(db, "policy_violation", "version") == [(1,)]
    assert attention(db, "imported_break", "version") == [(2,)]


@pytest.mark.parametrize("archive", [False, True])
def test_governance_survives_dump_and_restore(db, archive):
    front = Sql(db)
    db.execute(BANNED_NAME + ";" + COPYING_HOOK + "SELECT schemareg.add_audit_hook('copy_event')")
    front.register("s", avro("id"))
    front.declare("s", AWKWARD, fields=["id"])
    set_policy(db, "%", "public.banned", {"name": "ssn"})
    set_policy(db, "s", "none_expires", {"after": "1 day"})
    front.set_level("s", "NONE")
    db.execute("SELECT schemareg.grant_subjects('s', 'postgres', %s)", [AWKWARD])
    db.execute("SELECT schemareg.waive('s', %s, %s)", [avro("id", "ssn").text, AWKWARD])

    cluster, copy = db.cluster, db.cluster.create_database(extension=False)
    dump = cluster.folder / f"{db.name}.dump"
    cluster.run("pg_dump", "-Fc" if archive else "-Fp", "-f", dump, db.name)
    if archive:
        cluster.run("pg_restore", "-j4", "-d", copy.name, dump)
    else:
        cluster.run("psql", "-v", "ON_ERROR_STOP=1", "-d", copy.name, "-f", dump)

    views = ["policies", "waivers", "owners", "consumers", "attention", "audit_hooks", "audit_log"]
    for view in [*(f"schemareg.{name}" for name in views), "public.seen"]:
        query = f"SELECT * FROM {view} ORDER BY 1, 2"
        assert copy.rows(query) == db.rows(query) != []
    assert copy.rows("SELECT * FROM schemareg.verify_audit()") == []
    assert not Sql(copy).is_compatible("s", avro("ssn"))
    Sql(copy).register("s", avro("id", "ssn"))
    latest = "SELECT action FROM public.seen ORDER BY seq DESC LIMIT 2"
    assert copy.column(latest) == ["register", "use_waiver"]


def test_an_imported_break_is_found_whatever_hid_it(db):
    texts = ['"int"', '"long"', '"int"', '"double"']
    import_versions(
        db, *({"subject": "s", "version": n, "id": n, "schema": t} for n, t in enumerate(texts, 1))
    )
    broken = "SELECT version FROM schemareg.attention WHERE kind = 'imported_break'"
    assert db.column(broken) == [3]
    for scope in ("s", ":.:"):
        db.execute("SELECT schemareg.set_compatibility(%s, 'FORWARD')", [scope])
        assert db.column(broken) == [2, 4]
        db.execute("SELECT schemareg.reset_compatibility(%s)", [scope])

    fields = [["a"], [], [Field("a", "string")]]
    import_versions(
        db,
        *(
            {"subject": "t", "version": n, "id": 10 + n, "schema": avro(*f).text}
            for n, f in enumerate(fields, 1)
        ),
    )
    db.execute("SELECT schemareg.delete_version('t', 2)")
    assert db.column(broken + " AND subject = 't'") == [3]
