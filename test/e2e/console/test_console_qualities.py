"""What holds for every page: logins, URLs, safety, size and access.

With SCHEMAREG_SCREENSHOTS set to a folder, the test of access leaves a picture of each view there.
"""

import json
import os
from pathlib import Path
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from cluster import TOP, Http, free_port
from governed import record
from proxy import nginx
from rest.real_postgrest import bearer
from rest.stand_in import StandIn

pytestmark = pytest.mark.browser

PAID = "subject?name=checkout.paid-value"
VIEWS = {
    "list": "",
    "search": "?q=pii",
    "deleted": "?deleted=yes",
    **{
        tab: f"{PAID}&tab={tab}"
        for tab in ("fields", "source", "history", "compare", "references", "sample")
    },
    "review": "subject?name=parcels.scanned-value&tab=review",
    "deprecated": "subject?name=site.clicks-value",
    "propose": "propose?subject=checkout.paid-value",
    "read": "message",
    "write": "message?mode=write",
    "attention": "attention",
    "audit": "audit",
    "policies": "rules",
    "owners": "rules?tab=owners",
}
LOOKS = {
    "light": {"color_scheme": "light", "viewport": {"width": 1280, "height": 760}},
    "dark": {"color_scheme": "dark", "viewport": {"width": 1280, "height": 760}},
    "phone": {"color_scheme": "light", "viewport": {"width": 375, "height": 760}},
}


def check_access(visitor, name):
    visitor.settle()
    if folder := os.environ.get("SCHEMAREG_SCREENSHOTS"):
        visitor.page.screenshot(path=Path(folder, f"{name}.png"))
    assert visitor.serious_violations() == [], name
    assert visitor.page.evaluate("document.documentElement.scrollWidth <= innerWidth"), name


@pytest.mark.parametrize("look", LOOKS)
def test_every_view_is_accessible_and_fits(visit, shop, look):
    admin = visit(None, **LOOKS[look])
    check_access(admin, f"{look}-login")
    admin.log_in("admin")
    admin.sees("Subjects")
    for name, view in VIEWS.items():
        check_access(admin.open("none").sees("No such page").open(view), f"{look}-{name}")

    source = shop.value("SELECT schemareg.get_source('checkout.paid-value')")
    admin.open(VIEWS["propose"]).write_schema(source.replace('"int"', '"double"')).sees(
        "would refuse"
    )
    check_access(admin, f"{look}-refused")
    admin.open(PAID).button("Set level").click()
    check_access(admin, f"{look}-dialog")


@pytest.mark.parametrize(
    ("file", "kind"), [("avro", "AVRO"), ("protobuf", "PROTOBUF"), ("json", "JSON")]
)
def test_real_schemas_are_shown(visit, shop, corpus_cases, file, kind):
    cases = sorted(
        (c for c in corpus_cases(f"accept/{file}.jsonl") if not c.get("imports")),
        key=lambda c: len(c["schema"]),
    )
    case = cases[len(cases) * 9 // 10]
    shop.execute("SELECT schemareg.register(%s, %s, %s)", [case["name"], case["schema"], kind])
    reader = visit("reader", **LOOKS["light"])
    for view in ("subject?tab=fields&name", "subject?tab=source&name", "propose?subject"):
        reader.open("none").sees("No such page").open(f"{view}={quote(case['name'])}")
        check_access(
            reader, f"{file}-{view.partition('&')[0].rpartition('=')[2].partition('?')[0]}"
        )
        expect(reader.page.get_by_role("alert")).to_have_count(0)
    reader.sees("version 1")


def test_logging_in_and_out_keeps_no_password(visit):
    visitor = visit(None, f"{PAID}&tab=history")
    visitor.log_in("reader", "wrong")
    expect(visitor.page.get_by_role("alert")).to_be_visible()
    visitor.log_in("reader")
    visitor.sees("coupons launch")
    expect(visitor.page.get_by_role("banner")).to_contain_text("reader")
    assert visitor.page.evaluate(
        "[localStorage.length, sessionStorage.length, document.cookie]"
    ) == [0, 0, ""]

    visitor.page.reload()
    visitor.log_in("reader")
    visitor.sees("coupons launch").button("Log out").click()
    visitor.sees("PostgreSQL role")


def test_a_draft_outlives_a_stray_click_a_reload_and_a_failure(visit):
    writer = visit("writer", "propose?subject=fresh").write_schema('"double"').sees("version 1")
    writer.follow("Attention").page.go_back()
    writer.page.reload()
    writer.log_in("writer")
    writer.sees("would become version 1").page.route(
        "**/files/register", lambda route: route.abort()
    )
    writer.confirm("Register", "fresh", Reason="mine").sees("did not answer")
    writer.page.unroute_all()
    writer.page.keyboard.press("Escape")
    writer.confirm("Register", "fresh").sees("version 1, the latest").follow("Source").sees(
        '"double"'
    )
    writer.follow("History").sees("mine")


def test_the_keyboard_is_enough(visit):
    writer = visit("writer", "?q=site.views").settle()

    def press(name):
        for _ in range(40):
            writer.page.keyboard.press("Tab")
            if writer.page.evaluate("document.activeElement.textContent") == name:
                return writer.page.keyboard.press("Enter")
        raise AssertionError(f"Tab does not reach {name}")

    press("site.views-value")
    writer.sees("From a cookie.")
    press("Deprecate")
    writer.sees("Nothing stops working")
    press("Deprecate")
    writer.sees("This subject is deprecated")


@pytest.mark.parametrize("subject", ['<img src=x onerror="alert(1)">/a?b#c&d=%41', ".."])
def test_users_text_stays_text(visit, shop, subject):
    markup = "<script>throw 1</script><b>bold</b>"
    text = record({"name": "a", "type": "int", "doc": markup, "confluent:tags": [markup]}).text
    shop.execute("SELECT schemareg.register(%s, %s, reason => %s)", [subject, text, markup])
    reader = visit("reader").follow(subject).sees(markup)
    for tab in ("Source", "History", "Its audit log"):
        reader.follow(tab).sees(markup)
        expect(reader.page.locator("main :is(b, img[src=x], script)")).to_have_count(0)


def test_a_large_registry_is_fetched_and_drawn_in_parts(visit, shop):
    wide = record(*({"name": f"f{n}", "type": "int"} for n in range(5000))).text
    shop.execute("SELECT schemareg.register('wide', %s)", [wide])
    shop.execute(
        """SELECT schemareg.import_registry(array(SELECT jsonb_build_object(
               'subject', CASE WHEN n <= 1000 THEN 'long' ELSE 'many' || n END,
               'version', CASE WHEN n <= 1000 THEN n ELSE 1 END, 'id', 1000, 'schema', '"int"')
           FROM generate_series(1, 4000) n))"""
    )
    reader = visit("reader")
    for view, label, rows in [
        ("", "Subjects", 50),
        ("?q=many", "Search results", 50),
        ("subject?name=long&tab=history", "Versions", 50),
        ("subject?name=wide", "Fields", 200),
    ]:
        expect(reader.open(view).region(label).locator("tbody tr")).to_have_count(rows)
    reader.field("Filter 5000 fields").fill("f4999")
    expect(reader.region("Fields").locator("tbody tr")).to_have_count(1)
    reader.open("subject?name=long&tab=history").follow("Next page").sees("v950")


def test_the_first_page_is_light_and_the_editor_comes_later(visit):
    reader = visit("reader").sees("shop.Money")
    loaded = "performance.getEntries().filter(e => 'encodedBodySize' in e)"
    loaded += ".map(e => [e.name, e.encodedBodySize])"
    sizes = dict(reader.page.evaluate(loaded))
    assert 10_000 < sum(sizes.values()) <= 150_000
    assert "codemirror" not in json.dumps(sizes)
    reader.open("propose").settle()
    assert "codemirror" in json.dumps(reader.page.evaluate(loaded))


def test_the_same_files_work_behind_nginx_and_postgrest(visit, shop, server):
    shop.execute((TOP / "examples/postgrest/roles.sql").read_text())
    port, inner = free_port(), free_port()
    url = f"http://127.0.0.1:{port}"
    with (
        StandIn(inner, shop.as_role("authenticator"), "schemareg_api", "registry_anonymous"),
        nginx(port, inner),
    ):
        visitor = visit(None, "subject?name=site.views-value", url=url)
        visitor.is_barred("Deprecate", "The role registry_anonymous may not write to this subject.")
        visitor.button("Log in").click()
        visitor.button("Use a token").click()
        visitor.field("Bearer token").fill(bearer("producer")["Authorization"].split()[1])
        visitor.page.keyboard.press("Enter")
        visitor.sees("From a cookie.").page.reload()
        visitor.confirm("Deprecate", "Nothing stops").sees("This subject is deprecated")

        with Http(url) as proxied, server.http() as direct:
            policies = {
                http.get("/console/").headers["content-security-policy"]
                for http in (proxied, direct)
            }
        assert len(policies) == 1
