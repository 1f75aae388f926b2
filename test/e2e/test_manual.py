"""The manual names all that users can call or set, its links hold, and its examples run."""

import re
from pathlib import Path

import pytest
from psycopg import errors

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
        """
    )
    assert unmentioned(names) == []


def test_every_setting_is_mentioned(http_db):
    names = http_db.column("SELECT substr(name, 11) FROM pg_settings WHERE name ~ '^schemareg[.]'")
    assert unmentioned(names) == []


def examples(page):
    return re.findall(r"```\w*\n(.*?)\n```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def test_the_protobuf_example_gives_the_findings_shown(db):
    register, review = examples("protobuf.md")[0].split("\n\n")
    db.execute(register)
    assert {row for row in db.rows(review) if row[0] != "info"} == {
        ("error", "field_scalar_kind_changed", "id"),
        ("warning", "lossy_promotion", "total"),
        ("warning", "number_not_reserved", "note"),
    }


def test_the_outbox_example_gives_the_error_shown(db):
    script, shown = examples("messages.md")[:2]
    with pytest.raises(errors.CheckViolation) as caught:
        db.execute(script)
    assert f"ERROR:  {caught.value}" == shown
