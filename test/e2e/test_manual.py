"""The manual names all that users can call or set, its links hold, and its examples run."""

import io
import json
import re
import shlex
import subprocess
from pathlib import Path

import fastavro
import pytest
from psycopg import errors

from encrypting import produce
from manual import examples
from schema_files import SHOP, write_files

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("examples/**/*.md")]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def unmentioned(names):
    words = set(re.findall(r"\w+", "\n".join(page.read_text() for page in PAGES)))
    assert names
    return sorted(set(names) - words)


def test_links_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"]\(([^:)]+)\)", prose(page))]
    assert links
    assert [(page.name, link) for page, link in links if not leads_somewhere(page, link)] == []


def test_every_function_and_view_is_mentioned(db):
    names = db.column(
        """
        SELECT proname FROM pg_proc WHERE pronamespace = 'schemareg'::regnamespace
            AND has_function_privilege('schemareg_reader', oid, 'EXECUTE')
            AND NOT starts_with(coalesce(obj_description(oid), ''), 'Internal:')
        UNION SELECT viewname FROM pg_views WHERE schemaname IN ('schemareg', 'schemareg_api')
            AND obj_description(concat(schemaname, '.', viewname)::regclass) NOT LIKE 'Internal:%'
        """
    )
    assert unmentioned(names) == []


def test_every_setting_is_mentioned(http_db):
    names = http_db.column("SELECT substr(name, 11) FROM pg_settings WHERE name ~ '^schemareg[.]'")
    assert unmentioned(names) == []


def test_the_protobuf_example_gives_the_findings_shown(db):
    register, review = examples("protobuf.md")[0].split("\n\n")
    db.execute(register)
    assert {row for row in db.rows(review) if row[0] != "info"} == {
        ("error", "field_scalar_kind_changed", "id"),
        ("warning", "lossy_promotion", "total"),
        ("warning", "number_not_reserved", "note"),
    }


def test_the_outbox_example_gives_the_error_shown(db):
    script, shown = examples("outbox.md")
    with pytest.raises(errors.CheckViolation) as caught:
        db.execute(script)
    assert f"ERROR:  {caught.value}" == shown


def test_the_guide_to_bound_tables_runs_as_shown(db):
    bind, migration, shown, safe_way, rehearsal = examples("tables.md")
    db.execute(bind)
    with pytest.raises(errors.CheckViolation) as caught:
        db.execute(migration)
    assert f"ERROR:  {caught.value.diag.message_primary}" == shown
    db.execute(safe_way)

    begin, change, check, end = rehearsal.splitlines()
    db.execute(begin + change)
    assert db.rows(check)[0][:2] == ("error", "region")
    db.execute(end + examples("debezium.md")[0])


def test_the_guide_to_landing_a_topic_loads_all_but_the_poison(db):
    for script in examples("rows.md"):
        db.execute(script)
    assert db.rows("SELECT order_id, region FROM orders ORDER BY 1") == [(1, "EU"), (2, "US")]
    assert db.rows("SELECT message, error ~ 'wire format' FROM poison") == [
        (b"not a message", True)
    ]


def test_the_readme_shows_the_refusal_of_a_migration(db):
    script = next(s for s in examples("../README.md") if "bind_table" in s)
    setup, migration = script.split("\n\n")
    db.execute(setup)
    with pytest.raises(errors.CheckViolation) as caught:
        db.execute(migration)
    error, hint = re.findall(r"-- \w+:  (.*)", migration)
    assert caught.value.diag.message_primary == error
    assert caught.value.diag.message_hint.startswith(hint)


def test_the_guide_to_schemas_in_git_runs_as_shown(schemareg, tmp_path):
    _, money, order, push, check, shown, _, generate = examples("ci.md")
    pull, protoc = generate.splitlines()
    write_files(tmp_path / "schemas" / "shop", {"money.proto": money, "order.proto": order})
    schemareg(*shlex.split(push)[1:])
    write_files(tmp_path / "schemas" / "shop", {"money.proto": money.replace("int64", "string")})
    assert schemareg(*shlex.split(check)[1:], status=1).startswith(shown)
    schemareg(*shlex.split(pull)[1:])
    subprocess.run(shlex.split(protoc), cwd=tmp_path, check=True)
    assert (tmp_path / "vendor" / "shop" / "money.proto").read_text() == money


def test_the_example_of_a_set_of_files_registers_imports_first(db):
    assert db.rows(examples("files.md")[0]) == [
        ("money.avsc", "shop.Money", "created"),
        ("order.avsc", "shop.Order", "created"),
    ]


def test_the_counterexample_is_the_one_shown(db):
    script, shown = examples("counterexamples.md")[:2]
    setup, query = script.split("\n\n")
    db.execute(setup)
    rows = db.rows(query.replace("value,", "value::text,", 1))
    assert [" | ".join(row) for row in rows] == [shown]


def printed(db, script):
    """The rows of each statement that has columns and is not a delete, a line for each."""
    cursor = db.execute(script)
    return [
        " | ".join("t" if value is True else str(value) for value in row)
        for result in cursor.results()
        if result.description and result.description[0].name != "delete_subject"
        for row in result.fetchall()
    ]


def test_the_guide_to_living_with_subjects_runs_as_shown(db):
    setup, *steps = examples("subjects.md")
    db.execute("SET TimeZone = UTC;" + setup)
    for script, shown in zip(steps[::2], steps[1::2], strict=True):
        assert printed(db, script) == shown.splitlines()
    assert db.rows("SELECT * FROM verify_audit()") == []


def test_the_guide_to_keys_gives_a_subject_that_clients_encrypt_for(http, http_db):
    rule, association = examples("keys.md")
    http_db.execute(rule)
    assert printed(http_db, association)[1:] == ["eu.customers | value | customers-value"]
    assert b"example.com" not in produce(http.url, "eu.customers")


def test_the_first_steps_give_what_they_say(db):
    register, ask, register_again, read = examples("start.md")
    db.execute(register)
    assert [row[:2] for row in db.rows(ask)] == [("region", "breaks")]
    db.execute(register_again)
    assert f"`{json.dumps(db.value(read))}`" in prose(ROOT / "docs/start.md")


@pytest.mark.parametrize("page", ["audit", "avro", "compatibility", "rest", "sql"])
def test_the_sql_of_a_reference_page_runs(db, page):
    db.execute(examples("start.md")[0])
    ((seq, hash),) = db.rows("SELECT seq, hash::text FROM schemareg.audit_head()")
    scripts = re.findall(r"```sql\n(.*?)```", (ROOT / f"docs/{page}.md").read_text(), re.DOTALL)
    assert scripts
    for script in scripts:
        db.execute(script.replace(":seq", str(seq)).replace(":'hash'", f"'{hash}'"))


def test_the_first_lines_on_messages_run(db):
    schema = {"type": "record", "name": "Order", "fields": [{"name": "sku", "type": "string"}]}
    order, file = {"sku": "A-1"}, io.BytesIO()
    fastavro.writer(file, schema, [order])
    db.cluster.write_file("data/orders.avro", file.getvalue())
    db.execute("SELECT schemareg.register('orders-value', %s)", [json.dumps(schema)])
    db.execute("CREATE TABLE outbox AS SELECT %s::jsonb AS payload", [json.dumps(order)])

    serialize, deserialize, read_file = examples("messages.md")[0].splitlines()
    db.execute(f"CREATE TABLE captured (value) AS {serialize}")
    assert (db.value(deserialize), db.value(read_file)) == ("A-1", order)


def test_the_example_of_schemareg_toml_chooses_files_and_subjects(schemareg, http, tmp_path):
    drafts = {"avro/draft_cart.avsc": "{"}
    write_files(tmp_path, {**SHOP, **drafts, "schemareg.toml": examples("cli.md")[0]})
    schemareg("push")
    subjects = set(http.ok("GET", "/subjects"))
    assert {"orders-value", "orders.retry-value", "customer-value"} < subjects
    assert not any("refund" in subject for subject in subjects)
