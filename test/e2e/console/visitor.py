"""A person at the console, who finds things by their labels."""

from playwright.sync_api import expect

from cluster import TOP

AXE = TOP / "test/node_modules/axe-core/axe.min.js"
PASTE = """(editor, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    editor.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true}));
}"""

expect.set_options(timeout=15_000)


class Visitor:
    def __init__(self, page, url):
        self.page, self.url, self.faults = page, url, []
        page.set_default_timeout(15_000)
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on(
            "console",
            lambda line: (
                "Content Security Policy" in line.text
                and self.faults.append((line.text, line.location))
            ),
        )
        page.on("request", lambda sent: sent.url.startswith(url) or self.faults.append(sent.url))

    def open(self, view, role=None):
        self.page.goto(f"{self.url}/console/#/{view}")
        if role is not None:
            self.log_in(role)
            expect(self.button("Log out")).to_be_visible()
        return self

    def log_in(self, role, password=None):
        self.page.get_by_label("PostgreSQL role").fill(role)
        self.page.get_by_label("Password").fill(password or f"{role} é")
        self.page.keyboard.press("Enter")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True).first

    def follow(self, name):
        self.page.get_by_role("link", name=name, exact=True).first.click()
        return self

    def region(self, name):
        return self.page.get_by_role("region", name=name, exact=True)

    def field(self, label):
        return self.page.get_by_role("main").get_by_label(label).first

    def sees(self, *texts):
        for text in texts:
            expect(self.page.get_by_role("main")).to_contain_text(text)
        return self

    def is_barred(self, name, reason):
        expect(self.button(name)).to_be_disabled()
        expect(self.button(name)).to_have_accessible_description(reason)

    def confirm(self, name, promise, **entries):
        """Press a button, see what its dialog promises, and confirm."""
        self.button(name).click()
        dialog = self.page.get_by_role("dialog")
        for label, value in entries.items():
            control = dialog.get_by_label(label)
            is_list = control.evaluate("element => element.tagName") == "SELECT"
            (control.select_option if is_list else control.fill)(value)
        expect(dialog).to_contain_text(promise)
        dialog.get_by_role("button", name=name, exact=True).click()
        return self

    def write_schema(self, text):
        editor = self.page.get_by_role("textbox", name="Schema text")
        editor.click()
        self.page.keyboard.press("Control+A")
        editor.evaluate(PASTE, text)
        return self

    def settle(self):
        expect(self.page.locator("h1")).to_be_visible()
        expect(self.page.locator("[aria-busy=true]")).to_have_count(0)
        for code in self.page.locator(".code").all():
            expect(code.locator(".cm-content").first).to_be_visible()
        return self

    def serious_violations(self):
        self.page.evaluate(AXE.read_text())
        found = self.page.evaluate("axe.run({preload: false})")["violations"]
        return [
            (each["id"], each["nodes"][0]["html"], each["nodes"][0]["failureSummary"])
            for each in found
            if each["impact"] in ("serious", "critical")
        ]
