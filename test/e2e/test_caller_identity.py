"""Whatever a user's function raises, at whatever depth, the caller's session is as it was."""

import psycopg
import pytest

from avro_schemas import record, register

STATE = (
    "SELECT current_user, current_setting('search_path'), "
    "(SELECT count(*) FROM pg_cursors WHERE name <> '')"
)

FAILURES = {
    "a value that does not fit": """PERFORM schemareg.serialize('s', -1, '{"a": 1}')""",
    "a schema that does not parse": "PERFORM schemareg.is_compatible('other', '{')",
    "a refusal": "PERFORM schemareg.delete_subject('s')",
    "its own error": "RAISE 'no'",
    "inside a cursor": "PERFORM schemareg.deserialize('\\x0000000001ff') FROM schemareg.fields",
    "endless recursion": "PERFORM FROM schemareg.attention",
    "after a SET": "SET search_path = public; PERFORM schemareg.is_compatible('o', '')",
}

CALLS = [
    "SELECT count(*) FROM schemareg.attention",
    "SELECT count(*) FROM schemareg.review('s', '\"int\"')",
    "SELECT status FROM schemareg.rest('GET', '/schemareg/v1/attention')",
    """SELECT status FROM schemareg.rest('POST', '/compatibility/subjects/s/versions?verbose=true',
        '{"schema": "[]"}')""",
    "DO $$ BEGIN PERFORM schemareg.is_compatible('s', '\"int\"'); "
    "EXCEPTION WHEN OTHERS THEN END $$",
]


def add_rule(db, statement):
    register(db, "s", record("a"))
    db.execute(
        "CREATE FUNCTION rule(text, schemareg.fields[], jsonb) RETURNS text LANGUAGE plpgsql "
        f"AS $$ BEGIN {statement}; RETURN NULL; END $$"
    )
    db.execute(f"ALTER FUNCTION rule OWNER TO {db.create_role('schemareg_reader')}")
    db.execute("SELECT schemareg.set_policy('s', 'public.rule')")


@pytest.mark.parametrize("failure", FAILURES)
def test_a_failing_rule_changes_nothing_for_its_caller(db, failure):
    add_rule(db, FAILURES[failure])
    connection = db.connect(db.create_role("schemareg_reader"))
    warnings = []
    connection.add_notice_handler(lambda notice: warnings.append(notice.message_primary))
    before = connection.execute(STATE).fetchone()

    for call in CALLS:
        with connection.transaction():
            connection.execute("SAVEPOINT call")
            try:
                connection.execute(call)
            except psycopg.DatabaseError:
                connection.execute("ROLLBACK TO call")
            assert connection.execute(STATE).fetchone() == before, call

    # PostgreSQL warns at the commit of a snapshot or an SPI connection that was left open.
    assert warnings == []


def test_attention_reports_a_rule_that_fails(db):
    add_rule(db, "RAISE 'the catalogue is down'")
    assert db.rows("SELECT subject, rule, detail FROM schemareg.attention") == [
        ("s", "review_incomplete", "The review stopped early: the catalogue is down.")
    ]


def test_a_rule_may_catch_what_the_registry_raises_in_it(db):
    add_rule(
        db,
        f"BEGIN {FAILURES['a value that does not fit']}; "
        "EXCEPTION WHEN check_violation THEN RETURN 'caught'; END",
    )
    assert db.column("SELECT detail FROM schemareg.attention") == ["caught"]
