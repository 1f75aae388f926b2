"""No setting that a caller can change alters what the registry checks, stores or audits."""

import psycopg
import pytest

# The hook and the rule put into their verdicts whatever a setting could change for them.
SETUP = r"""
    SET search_path = schemareg;
    CREATE TABLE public.seen (n serial, probe text);
    CREATE FUNCTION public.probe() RETURNS text LANGUAGE plpgsql AS $body$
    DECLARE
        result text;
    BEGIN
        EXECUTE $$ SELECT concat_ws(' | ', timestamptz '2020-01-02 03:04Z', date '01/02/2020',
            timestamptz '2020-01-02 03:04 EST', interval '1 day 2 hours', 0.1::float8 + 0.2,
            bytea '\x41', 1 = NULL, ('{NULL}'::text[])[1] IS NULL, 'a\tb', E'\'', quote_ident('a'),
            to_tsvector('the cats'), 1.5::money, xmlelement(name a, bytea 'A'), xml 'a',
            current_schemas(false)) $$ INTO result;
        BEGIN
            ASSERT false;
        EXCEPTION WHEN assert_failure THEN
            result := result || ' asserted';
        END;
        RETURN result;
    END $body$;
    CREATE FUNCTION public.hook(entry audit_log) RETURNS void LANGUAGE plpgsql AS $$
    BEGIN
        IF entry.subject = 'secret' THEN RAISE 'vetoed'; END IF;
        INSERT INTO public.seen (probe) VALUES (public.probe());
    END $$;
    CREATE FUNCTION public.rule(subject text, fields fields[], options jsonb) RETURNS SETOF text
    LANGUAGE sql AS $$ SELECT public.probe() FROM unnest(fields) f WHERE f.name = 'banned' $$;

    SELECT register('base', '{"type": "fixed", "name": "B", "size": 1}');
    SELECT register('ref' || n, format('{"type": "record", "name": "R%s", "fields": [
        {"name": "b", "type": "B"}]}', n),
        refs => '[{"name": "B", "subject": "base", "version": 1}]')
    FROM generate_series(1, 20) n;
    SELECT set_policy('ruled%', 'public.rule'), set_policy('ref2', 'no_delete'),
        add_audit_hook('public.hook');
    RESET search_path;
"""


def record(name):
    return (
        f"""'{{"type": "record", "name": "R", "fields": [{{"name": "{name}", "type": "int"}}]}}'"""
    )


# No step's own text depends on a setting.  A backslash comes from chr(92).
STEPS = [
    """SELECT schemareg.register('secret', '"int"') > 0""",
    "SELECT schemareg.delete_subject('base')::text",
    "SELECT schemareg.delete_subject('ref1')::text",
    "SELECT schemareg.delete_subject('ref2')::text",
    f"SELECT schemareg.register('ruled', {record('banned')}) > 0",
    f"SELECT schemareg.register('ruled', {record('a')}) > 0",
    f"SELECT schemareg.register('ruled', {record('b')}) > 0",
    "SELECT schemareg.declare_consumer('ruled', 'c', fields => ARRAY['a'])",
    "SELECT schemareg.set_compatibility('ruled', 'NONE', 'why', '2999-01-02 03:04Z')::text",
    "SELECT schemareg.waive('ruled', '\"int\"', 'agreed') IS NULL",
    "SELECT schemareg.grant_subjects('own%', 'schemareg_admin')::text",
    """SELECT status FROM schemareg.rest('PUT', '/schemareg/v1/config/timed',
        convert_to('{"compatibility": "FULL", "expires_at": "2999-01-02T03:04:00Z"}', 'UTF8'))""",
    """INSERT INTO schemareg_api.versions (subject, schema) VALUES ('a b', '"int"')
    RETURNING version""",
    # The second warns of a property whose name few encodings have.
    *(
        f"""SELECT schemareg.register('j', '{{"properties": {{"' || chr(28450) || '":
            {{"default": {default}}}}}}}', 'JSON') > 0"""
        for default in (1, 2)
    ),
    "SELECT schemareg.is_valid('ruled', '{\"a\": 1}')",
    "SELECT count(*) FROM schemareg.attention",
]

# Without what differs between any two runs: ids, times, and hashes of them.
STORED = """
    SELECT ARRAY(SELECT probe FROM public.seen ORDER BY n),
        ARRAY(SELECT problem FROM schemareg.verify_audit()),
        ARRAY(SELECT (to_jsonb(a) - '{at,hash,before,after}'::text[] || jsonb_build_object('after',
            after - '{id,created_at,changed_at,declared_at,granted_at}'::text[]))::text
            FROM schemareg.audit_log a ORDER BY seq)
"""

# Each ends the caller's transaction, is meant to be audited, or has tests of its own below.
NOT_TRIED = {
    "exit_on_error",
    "transaction_read_only",
    "session_replication_role",
    "schemareg.reason",
    "statement_timeout",
    "transaction_timeout",
    "idle_in_transaction_session_timeout",
    "pre_auth_delay",
}

# A text setting has no range to take another value from.
TEXTS = {
    "client_encoding": ["LATIN1"],
    "DateStyle": ["SQL, DMY"],
    "default_text_search_config": ["pg_catalog.simple", "pg_catalog.german"],
    "lc_messages": ["C.UTF-8"],
    "lc_monetary": ["C.UTF-8"],
    "lc_numeric": ["C.UTF-8"],
    "lc_time": ["C.UTF-8"],
    "plpgsql.extra_errors": ["all"],
    "plpgsql.extra_warnings": ["all"],
    "restrict_nonsystem_relation_kind": ["foreign-table"],
    "search_path": ["", "public, pg_catalog"],
    "TimeZone": ["Asia/Kathmandu"],
    "timezone_abbreviations": ["Australia"],
    "createrole_self_grant": ["set"],
    "debug_io_direct": [],
    "wal_consistency_checking": ["all"],
    "default_table_access_method": [],
    "default_tablespace": ["pg_default"],
    "temp_tablespaces": ["pg_default"],
}


def other_values(name, kind, setting, low, high, choices):
    if kind == "bool":
        return ["on" if setting == "off" else "off"]
    if kind == "enum":
        return [choice for choice in choices if choice != setting]
    if kind == "string":
        return TEXTS.get(name, ["other"])
    return [
        value for value in {low, high, "1"} - {setting} if float(low) <= float(value) <= float(high)
    ]


def outcome(connection, step):
    try:
        with connection.transaction():
            return connection.execute(step).fetchall()
    except psycopg.Error as error:
        return error.sqlstate, error.diag.message_primary, error.diag.message_detail


def run_scenario(connection, name=None, value=None, steps=STEPS):
    with connection.transaction(force_rollback=True):
        if name is not None:
            # As the first statement, which is when an isolation level can be set.
            value = psycopg.sql.Literal(value).as_string(connection)
            value = value if name != "search_path" or value == "''" else value.strip("'")
            connection.execute(f"SET LOCAL {name} = {value}")
        connection.execute("SET LOCAL ROLE schemareg_admin")
        outcomes = [outcome(connection, step) for step in steps]
        connection.execute("RESET ROLE; RESET ALL")
        return outcomes, connection.execute(STORED).fetchall()


@pytest.fixture
def connection(new_cluster):
    """A superuser's, so that every setting is its to change."""
    db = new_cluster().start().create_database()
    db.execute(SETUP)
    connection = db.connect(prepare_threshold=None)
    connection.execute("SELECT public.probe(), schemareg.get_default_mode()")
    return connection


def test_no_setting_changes_the_outcome(connection):
    expected = run_scenario(connection)
    refusals = [result[0] for result in expected[0] if isinstance(result, tuple)]
    assert refusals == ["P0001", "23503", "23514", "23514", "23514"]

    settings = connection.execute(
        "SELECT name, vartype, setting, min_val, max_val, enumvals FROM pg_settings "
        "WHERE context IN ('user', 'superuser')"
    ).fetchall()
    tried, differing = set(), []
    for name, *facts in settings:
        for value in [] if name in NOT_TRIED else other_values(name, *facts):
            try:
                result = run_scenario(connection, name, value)
            except psycopg.errors.InvalidParameterValue:
                continue
            tried.add(name)
            if result != expected:
                differing.append((name, value, [r for r in result[0] if r not in expected[0]][:1]))
    assert differing == []
    assert len(tried) > 0.9 * len(settings)


def test_the_functions_audit_as_usual_under_the_replica_role(connection):
    # There PostgreSQL fires no view's trigger, so a write to a view does nothing.
    calls = [step for step in STEPS if step.startswith("SELECT")]
    replica = run_scenario(connection, "session_replication_role", "replica")
    assert replica[1] == run_scenario(connection, steps=calls)[1]


def test_a_direct_write_under_the_replica_role_is_refused(db):
    db.execute(
        "SELECT schemareg.set_compatibility('s', 'FULL'), schemareg.register('s', '\"int\"')"
    )
    db.execute("SET session_replication_role = replica")
    for statement in [
        "UPDATE schemareg.config SET compatibility = 'NONE'",
        "DELETE FROM schemareg.config",
        "DELETE FROM schemareg.versions",
        "TRUNCATE schemareg.audit_log",
        "SET ROLE schemareg_admin; INSERT INTO schemareg.modes VALUES ('s', 'IMPORT', 1)",
    ]:
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            db.execute(statement)
