"""Moving in from Apicurio and Karapace, against models of the answers that they give."""

import pytest

from old_registry import Handler, OldRegistry, grown_registry, serving
from test_import import STORED
from test_migrate import migrate, settings


class Karapace(Handler):
    """A live subject's mode is the global one."""

    def answer(self, *path):
        match path:
            case ["mode", subject]:
                return super().answer("mode") if self.rows(lambda s, _: s == subject) else None
        return super().answer(*path)


class Apicurio32(Handler):
    def answer(self, *path):
        old = self.server.old
        match path:
            case ["contexts"]:
                return [":.:"]
            case ["schemas"]:
                return [{"schema": row["schema"]} for row in super().answer(*path)]
            case ["config", subject]:
                inherits = self.server.honours_flag and self.query.get("defaultToGlobal")
                stock = old.configs[None] if inherits else {"compatibilityLevel": "NONE"}
                return old.configs.get(subject, stock)
            case ["mode", subject]:
                return old.modes.get(subject, old.modes[None])
        return super().answer(*path)


class Apicurio30(Apicurio32):
    def do_GET(self):
        if not self.path.startswith("/mode/"):
            return super().do_GET()
        self.send_response(204)
        self.end_headers()

    def answer(self, *path):
        return None if path[0] in ("mode", "schemas") else super().answer(*path)


@pytest.fixture
def old():
    old = OldRegistry()
    for number, subject in enumerate(["plain", "strict", "loose", "gone"], 1):
        old.register(subject, 1, f'{{"type": "fixed", "name": "F", "size": {number}}}')
    old.delete_subject("gone")
    old.set_config(None, "FULL")
    old.set_config("strict", "FULL_TRANSITIVE")
    old.set_config("loose", "NONE")
    old.set_mode(None, "READONLY")
    return old


def test_karapaces_global_mode_does_not_become_each_subjects_own(db, old):
    with serving(old, handler=Karapace, release=7) as url:
        assert "which subjects have a mode of their own" in migrate(db, url)
        migrate(db, "--verify", url)
    levels = {":.:": "FULL", "strict": "FULL_TRANSITIVE", "loose": "NONE"}
    assert settings(db) == (levels, {":.:": "READONLY"})


@pytest.mark.parametrize("handler", [Apicurio30, Apicurio32])
def test_apicurios_versions_all_arrive(db, handler):
    old = grown_registry(60, contexts=("",))
    old.set_mode(None, "READONLY")
    with serving(old, handler=handler, release=7, honours_flag=False) as url:
        migrate(db, url)
        migrate(db, "--verify", url)
    assert db.rows(STORED) == old.expected_rows()
    assert db.column("SELECT context FROM schemareg.contexts WHERE context <> '.'") == []


def test_a_none_that_may_mean_no_setting_is_named_and_not_copied(db, old):
    old.set_mode("strict", "READWRITE")
    with serving(old, handler=Apicurio32, release=7, honours_flag=False) as url:
        output = migrate(db, url)
        assert "answers NONE for 3 subjects, which here follow the default, FULL" in output
        assert '["gone", "loose", "plain"]' in output
        assert settings(db) == (
            {":.:": "FULL", "strict": "FULL_TRANSITIVE"},
            {":.:": "READONLY", "strict": "READWRITE"},
        )
        db.execute("SELECT schemareg.set_default_mode('READWRITE')")
        db.execute("SELECT schemareg.set_compatibility('loose', 'NONE')")
        db.execute("SELECT schemareg.set_default_mode('READONLY')")
        migrate(db, "--verify", url)


def test_a_none_is_copied_where_the_source_shows_that_it_is_meant(db, old):
    with serving(old, handler=Apicurio32, release=7, honours_flag=True) as url:
        assert "a config of their own" not in migrate(db, url)
    assert settings(db)[0] == {":.:": "FULL", "strict": "FULL_TRANSITIVE", "loose": "NONE"}


def test_a_source_without_modes_says_so(db, old):
    with serving(old, handler=Apicurio30, release=7, honours_flag=False) as url:
        assert "does not tell its default mode" in migrate(db, url)
    assert settings(db) == ({":.:": "FULL", "strict": "FULL_TRANSITIVE"}, {})


def test_a_source_that_can_say_no_setting_is_believed_even_if_every_subject_has_one(
    db, http_cluster, http_db
):
    http_db.execute("SELECT schemareg.register('a', '\"int\"')")
    http_db.execute("SELECT schemareg.set_compatibility('a', 'NONE')")
    with http_cluster.http() as http:
        http.ok("PUT", "/mode/a", {"mode": "READWRITE"})
    assert "Warning" not in migrate(db, "--url", http_cluster.url)
    assert settings(db) == ({"a": "NONE"}, {"a": "READWRITE"})
