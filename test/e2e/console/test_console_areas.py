"""Each area of the console, as a reader, a writer and an admin."""

import base64
import re

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

PAID = "checkout.paid-value"
NO_WRITER = "The role reader may not write to this subject."


def source_of(shop, subject):
    return shop.value("SELECT schemareg.get_source(%s)", [subject])


def names_in(table):
    return table.locator("a.name")


def test_finding_by_typing_and_by_filters(visit, shop):
    reader = visit("reader")
    expect(names_in(reader.region("Subjects"))).to_have_count(
        shop.value("SELECT count(*) FROM schemareg.subjects")
    )
    id, guid = shop.rows(
        "SELECT id, guid::text FROM schemareg.get_version('checkout.refunded-value')"
    )[0]
    for query, subject in [
        ("refun", "checkout.refunded-value"),
        ("depot", "parcels.scanned-value"),
        (str(id), "checkout.refunded-value"),
        ("parcel_id", "parcels.scanned-value"),
        (guid, "checkout.refunded-value"),
    ]:
        reader.field("Search").fill(query)
        expect(names_in(reader.region("Search results"))).to_have_text([subject])

    reader.field("Search").fill("pii")
    reader.field("Format").select_option("JSON")
    expect(names_in(reader.region("Search results"))).to_have_text(
        ["site.clicks-value", "site.views-value"]
    )
    reader.page.go_back()
    reader.sees("shop.Customer").field("Search").fill("zebra")
    reader.sees("No subject matches")

    for label, value, count in [
        ("Context", ".staging", 3),
        ("Level", "FULL", 1),
        ("Owner", "checkout_team", 2),
    ]:
        reader.open("").field(label).select_option(value)
        expect(names_in(reader.region("Subjects"))).to_have_count(count)


def test_reading_a_subject(visit):
    reader = visit("reader").follow(PAID)
    reader.sees(
        "Where the receipt goes.", "PII", "FULL set on this subject", "checkout_team #checkout"
    )
    reader.sees("warehouse reads order_id, weight of v1", "no_float_money")
    reader.button("Fields of customer").click()
    expect(reader.region("Fields")).not_to_contain_text("email")

    reader.follow("Source").sees('"name": "OrderPaid"').follow("Sample").sees('"paid_at": "20')
    reader.follow("References").page.get_by_role("list", name="Uses").get_by_text(
        "shop.Money", exact=True
    ).click()
    expect(reader.page.get_by_role("list", name="Used by").get_by_role("link")).to_have_count(2)
    reader.open("subject?name=site.clicks-value").sees(
        "deprecated", "successor is site.views-value"
    )
    reader.open("subject?name=public.stock-value").sees("stock as row")
    reader.open("subject?name=nothing").sees("not found", "Search for it")


def test_history_and_comparing(visit):
    reader = visit("reader", f"subject?name={PAID}&tab=history").sees("coupons launch", "postgres")
    reader.follow("Changes")
    expect(reader.region("Changes").locator("tbody tr")).to_have_text([re.compile("gift.*added")])
    reader.field("From version").select_option("1")
    expect(reader.region("Changes").locator("tbody tr")).to_have_count(2)
    expect(reader.page.locator(".cm-merge-b .cm-changedLine").last).to_contain_text("gift")


def test_proposing_shows_the_line_the_example_and_the_consumer(visit, shop):
    writer = (
        visit("writer", f"subject?name={PAID}")
        .follow("Propose a change")
        .sees("version 3 as it stands")
    )
    source = source_of(shop, PAID)
    writer.write_schema(source.replace('"type": "int"', '"type": "string"'))
    writer.sees(
        "would refuse this", "line 9", "message that shows it", 'Consumer "warehouse" breaks'
    )
    expect(writer.page.locator(".cm-lintRange-error").first).to_be_visible()
    expect(writer.page.locator(".cm-line:has(.cm-lintRange-error)")).to_contain_text('"weight"')
    writer.is_barred("Register", "The review has errors.")

    writer.write_schema(source.replace("(g)", "(kg)")).sees("unit_changed")
    writer.confirm("Register", "version 4, with", Reason="kilograms").sees("version 4, the latest")
    assert shop.rows("SELECT created_by, reason FROM schemareg.history WHERE version = 4") == [
        ("writer", "kilograms")
    ]
    assert shop.value("SELECT jsonb_array_length(refs) FROM schemareg.get_version(%s)", [PAID]) == 2


@pytest.mark.parametrize(
    ("name", "text", "kind"),
    [
        ("A.PROTO", '\ufeffsyntax = "proto3";\r\nmessage A { int32 a = 1; }\r\n', "PROTOBUF"),
        ("a.json", '{"type": "string"}', "JSON"),
        ("a.avsc", '{"type": "array", "items": "shop.Money"}', "AVRO"),
    ],
)
def test_a_file_becomes_a_new_subject(visit, shop, name, text, kind):
    writer = visit("writer", "propose").sees("Name a subject")
    writer.field("Or drop a file").set_input_files(
        {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
    )
    writer.field("Subject").fill("new one")
    writer.sees("would become version 1").confirm("Register", "new one").sees(
        "version 1, the latest"
    )
    assert shop.value("SELECT schema_type FROM schemareg.get_version('new one')") == kind
    writer.follow("Propose a change").sees("version 1 as it stands")


def test_a_mistake_has_its_line_and_a_reader_may_only_look(visit):
    reader = visit("reader", "propose?subject=parcels.scanned-value")
    reader.write_schema('syntax = "proto3";\n\nmessage Scan { strin }').sees(
        "would refuse", "line 3"
    )
    reader.is_barred("Register", NO_WRITER)
    reader.page.keyboard.press("Backspace")
    reader.page.keyboard.type("parcel_id = 1; }", delay=5)
    expect(reader.page.get_by_role("textbox", name="Schema text")).to_contain_text(
        "strin parcel_id = 1; }"
    )
    reader.is_barred("Waive", re.compile("needs schemareg_admin"))


def test_messages(visit, shop):
    reader = visit("reader", "message?mode=write&subject=shop.Money")
    reader.field("Value, in JSON").fill('{"cents": "many", "currency": "EUR"}')
    expect(reader.region("Violations")).to_contain_text("cents")
    reader.field("Value, in JSON").fill('{"cents": 9007199254740993, "currency": "EUR"}')
    message = bytes.fromhex(reader.region("Hex").inner_text())
    assert (
        shop.value("SELECT schemareg.deserialize(%s) ->> 'cents'", [message]) == "9007199254740993"
    )

    reader.follow("Read bytes")
    for pasted, shown in [
        (f"\\x{message.hex()}", "9007199254740993"),
        (message[:-1].hex(" "), "currency"),
        (base64.b64encode(message).decode(), "version 1 of shop.Money"),
        ("00000003e7", "999 not found"),
    ]:
        reader.field("Message, in hex").fill(pasted)
        reader.sees(shown)
    expect(reader.page.get_by_role("alert")).to_be_visible()


def test_working_through_attention(visit, shop):
    visit("writer", "attention").sees("lossy_promotion", "dashboard").is_barred(
        "Acknowledge", re.compile("may not")
    )
    admin = visit("admin", "attention?kind=accepted_warning")
    admin.confirm("Acknowledge", "parcels.scanned-value", Reason="few depots").sees(
        "Nothing needs a look"
    )
    assert (
        shop.value("SELECT reason FROM schemareg.audit_log WHERE action = 'acknowledge'")
        == "few depots"
    )


def test_the_audit_log_is_filtered_and_verified(visit, shop):
    reader = visit("reader", "audit")
    reader.field("Action").fill("set_config")
    expect(reader.region("Changes").locator("tbody tr")).to_have_text(
        [re.compile("BACKWARD → FULL.*finance", re.DOTALL)]
    )
    reader.button("Verify the chain").click()
    reader.sees("The chain is intact")
    shop.execute("ALTER TABLE schemareg.audit_log DISABLE TRIGGER guard")
    shop.execute("UPDATE schemareg.audit_log SET actor = 'nobody' WHERE seq = 2")
    reader.button("Verify the chain").click()
    reader.sees("1 sign of tampering")


def test_a_level_with_a_reason_and_an_expiry(visit, shop):
    visit("writer", f"subject?name={PAID}").is_barred(
        "Set level", re.compile("needs schemareg_admin")
    )
    admin = visit("admin", f"subject?name={PAID}", timezone_id="Europe/Berlin")
    admin.confirm(
        "Set level", "not be checked at all", Level="NONE", Until="2040-01-31T19:00", Reason="INC-1"
    )
    admin.sees("The level is now NONE", "Until Jan 31, 2040")
    assert shop.rows(
        "SELECT reason, expires_at = '2040-01-31 18:00Z' "
        "FROM schemareg.compatibility_changes WHERE actor = 'admin'"
    ) == [("INC-1", True)]


def test_policies_owners_and_waivers(visit, shop):
    visit("writer", "rules").is_barred("Drop", re.compile("needs schemareg_admin"))
    admin = (
        visit("admin", "rules")
        .confirm("Drop", "no longer be held to no_float_money")
        .sees("There are no policies")
    )
    admin.confirm("Set a policy", "every new version", Pattern="site.%", Rule="no_such_rule")
    expect(admin.page.get_by_role("dialog").get_by_role("alert")).to_contain_text("no_such_rule")
    admin.page.keyboard.press("Escape")
    admin.confirm("Set a policy", "every new version", Rule="no_delete").sees(
        "no_delete now applies to site.%"
    )

    admin.follow("Owners").confirm("Add an owner", "Only owners", Pattern="a%", Role="writer").sees(
        "writer now owns"
    )
    expect(admin.region("Owners")).to_contain_text("a%")
    admin.confirm("Revoke", "writer will no longer own a%").sees("revoked")

    admin.open(f"propose?subject={PAID}").write_schema(
        source_of(shop, PAID).replace('"int"', '"string"')
    )
    admin.confirm("Waive", "registered once", Reason="agreed").sees("would become version 4")
    admin.open("rules?tab=waivers").sees("agreed").confirm("Withdraw", "judged as any other").sees(
        "no waivers"
    )


def test_deleting_restoring_promoting_and_deprecating(visit, shop):
    reader = visit("reader", f"subject?name={PAID}")
    for name in ("Delete subject", "Deprecate"):
        reader.is_barred(name, NO_WRITER)

    writer = visit("writer", "subject?name=shop.Money").confirm("Delete subject", "soft-deleted")
    expect(writer.page.get_by_role("dialog").get_by_role("alert")).to_contain_text("reference")
    writer.open(f"subject?name={PAID}&tab=history").confirm(
        "Delete", "It is read by invoicing"
    ).sees("version 2, the latest")
    writer.confirm("Restore", "same numbers").sees("version 3, the latest")
    writer.confirm("Delete subject", "Every version").sees("This subject is deleted")
    writer.follow("Subjects").follow("Deleted subjects").follow(PAID)
    writer.confirm("Restore subject", "same numbers").sees(
        "Restored 3 versions. It kept its own config."
    )

    writer.confirm(
        "Promote", "shop.Money v1 will become :.prod:shop.Money v1", Target=":.prod:"
    ).sees(f"of :.prod:{PAID}")
    writer.confirm("Deprecate", "Nothing stops working", Successor="shop.Money").sees(
        "Its successor is shop.Money"
    )
    writer.confirm("Withdraw deprecation", "no longer").sees("withdrawn")
    assert shop.rows("SELECT * FROM schemareg.verify_audit()") == []


def test_an_example_keeps_every_digit(visit, shop):
    shop.execute("""SELECT schemareg.register('n', '"long"')""")
    reader = visit("reader", "propose?subject=n").write_schema('"double"')
    expect(reader.page.locator(".example > code")).to_have_text("9007199254740993")
