"""The command schemareg: check, push, pull and diff, its settings and its logins."""

import subprocess
import sys

import pytest

import tokens
from cluster import TOP, free_port, wait_until
from schema_files import MONEY, ORDER, SHOP, Command, read_files, record, write_files

BROKEN_MONEY = MONEY.replace("int64 amount", "string amount")


def subjects(db):
    return db.column("SELECT DISTINCT subject FROM schemareg.subject_versions ORDER BY 1")


def test_schemas_live_in_git(schemareg, http_db, tmp_path):
    """Two hundred files, a change that spans two, a break, and a consumer's classes."""
    events = {f"proto/shop/e{n}.proto": ORDER.replace("Order", f"E{n}") for n in range(198)}
    repository = write_files(tmp_path / "schemas", SHOP | events)
    assert "204 subjects: 204 new." in schemareg("check", "schemas")
    assert subjects(http_db) == []
    schemareg("push", "schemas", "--reason", "first import")
    http_db.execute("SELECT schemareg.declare_consumer('shop/order.proto', 'billing')")

    tax = "message Tax { int32 percent = 1; }\n"
    order = ORDER.replace("  string id = 1;", "  string id = 1;\n  Tax tax = 4;")
    pull_request = {"proto/shop/money.proto": BROKEN_MONEY + tax, "proto/shop/order.proto": order}
    write_files(repository, pull_request)
    annotations = schemareg("check", "schemas", "--format", "github", status=1).splitlines()
    on_the_line = [a for a in annotations if "file=schemas/proto/shop/money.proto,line=7," in a]
    assert on_the_line[0].startswith("::error ")
    assert any("consumer: billing" in annotation for annotation in on_the_line)
    assert "Nothing was registered." in schemareg("push", "schemas", status=1)
    assert http_db.value("SELECT max(version) FROM schemareg.subject_versions") == 1

    write_files(repository, {"proto/shop/money.proto": MONEY + tax})
    assert "200 changed, 4 unchanged" in schemareg("push", "schemas", "--reason", "PR 12")
    assert "The registry has them all." in schemareg("push", "schemas")

    schemareg("pull", "vendor", "--pattern", "shop/order%")
    assert read_files(tmp_path / "vendor") == {
        "shop/order.proto": order,
        "shop/money.proto": MONEY + tax,
    }
    generate = ["protoc", "-Ivendor", "--python_out=.", "shop/order.proto", "shop/money.proto"]
    subprocess.run(generate, cwd=tmp_path, check=True)
    assert (tmp_path / "shop" / "order_pb2.py").exists()


def test_a_finding_is_printed_at_its_line_with_an_example(schemareg, tmp_path):
    write_files(tmp_path, {"a.avsc": record("A", n="long")})
    schemareg("push")
    write_files(tmp_path, {"a.avsc": record("A", n="int")})
    first, example, *_ = schemareg("check", status=1).splitlines()
    assert first.startswith('a.avsc:6: error: Field "n" ')
    assert example.startswith('    example: {"n": ')
    answer = schemareg.json("check", status=1)
    assert (answer["passed"], answer["findings"][0]["line"]) == (False, 6)


def test_strict_fails_on_a_warning_and_a_dry_run_stores_nothing(schemareg, http_db, tmp_path):
    write_files(tmp_path, {"a.proto": MONEY})
    assert "a.proto: new: a.proto version 1" in schemareg("push", "--dry-run")
    assert subjects(http_db) == []
    schemareg("push", "--strict")
    write_files(tmp_path, {"a.proto": MONEY.replace("string currency = 2;", "")})
    assert "a.proto:5: warning: " in schemareg("check")
    schemareg("check", "--strict", status=1)
    schemareg("push", "--strict", status=1)
    assert http_db.value("SELECT count(*) FROM schemareg.subject_versions") == 1


def test_files_that_are_no_schemas_are_passed_over(schemareg, http_db, tmp_path):
    others = {
        "package.json": '{"name": "shop", "type": "module", "version": "1.0.0"}',
        "fixtures/order.json": '[{"id": 1}]',
        "README.md": "# Schemas",
        "logo.png": b"\x89PNG\0",
        ".gitignore": "build/\n",
        "build/copy.proto": MONEY,
        "node_modules/x/y.proto": MONEY,
    }
    write_files(tmp_path, others | {"Money.PROTO": MONEY})
    schemareg("push")
    assert subjects(http_db) == ["Money.PROTO"]


def test_the_settings_file_gives_subjects_roots_and_exclusions(schemareg, http_db, tmp_path):
    settings = """\ufeff
        roots = ["proto", "avro"]
        exclude = ["draft_*"]
        [subjects]
        "proto/shop/order.proto" = ["orders-value", "orders.retry-value"]
        "avro/*.avsc" = "{stem}-value"
    """
    write_files(tmp_path, SHOP | {"schemareg.toml": settings, "proto/draft_x.proto": "?"})
    schemareg("push")
    assert set(subjects(http_db)) == {
        *("customer-value", "orders-value", "orders.retry-value"),
        *("shop.Address", "shop/money.proto"),
    }


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("root = 'a'", 'unknown key "root"'),
        ("roots = ['absent']", 'there is no folder "absent"'),
        ("[subjects]\n'b.proto' = 's'", 'there is no file "b.proto"'),
        ("[subjects]\na.proto = 's'", "needs quotes"),
        ("roots = ", "line 1|end of document"),
    ],
)
def test_a_mistake_in_the_settings_is_named(schemareg, tmp_path, settings, cause):
    write_files(tmp_path, {"a.proto": MONEY, "schemareg.toml": settings})
    said = schemareg("check", status=2)
    assert "schemareg.toml: " in said
    assert any(words in said for words in cause.split("|"))


def test_a_file_that_is_not_utf8_is_named_with_its_line(schemareg, tmp_path):
    write_files(tmp_path, {"a.proto": MONEY.replace("cents", "\xe9").encode("latin-1")})
    assert "a.proto:6: error: the file is not UTF-8" in schemareg("check", status=1)


def test_it_exits_with_2_where_it_could_not_tell(schemareg, tmp_path):
    assert "found no Avro, Protobuf or JSON Schema file" in schemareg("check", status=2)
    write_files(tmp_path, SHOP)
    schemareg("check", "--url", f"http://127.0.0.1:{free_port()}", status=2)
    assert "--url" in schemareg("check", status=2, SCHEMA_REGISTRY_URL="")


def test_a_files_text_cannot_command_the_ci_runner(schemareg, tmp_path):
    write_files(tmp_path, {"a,b.avsc": record("A", n="x\n::add-mask::y\x1b[2J")})
    for style in ("github", "text"):
        said = schemareg("check", "--format", style, status=1)
        assert "\n::add-mask" not in said and "\x1b" not in said
    assert "file=a%2Cb.avsc," in schemareg("check", "--format=github", status=1)


def test_what_is_pulled_can_be_pushed_again(schemareg, tmp_path):
    write_files(tmp_path / "ours", SHOP)
    schemareg("push", "ours")
    assert "6 files: 6 written" in schemareg("pull", "theirs")
    pulled = read_files(tmp_path / "theirs")
    assert pulled == {path.removeprefix("proto/"): text for path, text in SHOP.items()}
    assert "6 unchanged" in schemareg("check", "theirs")
    assert "0 written, 6 up to date" in schemareg("pull", "theirs")


@pytest.mark.parametrize("name", ["../out", "/out", "a/../../out", ".git/hooks/x", "link/out"])
def test_a_pull_writes_nothing_outside_its_folder(schemareg, http_db, tmp_path, name):
    name = str(tmp_path / "out") if name == "/out" else name
    (tmp_path / "vendor").mkdir()
    (tmp_path / "vendor" / "link").symlink_to(tmp_path)
    http_db.execute(
        "SELECT schemareg.register('a', %s), schemareg.register(%s, %s)", ['"int"', name, '"int"']
    )
    assert "nothing was written" in schemareg("pull", "vendor", status=2)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["link", "vendor"]


def test_diff_compares_a_folder_two_versions_and_two_contexts(schemareg, tmp_path):
    write_files(tmp_path, {"shop/money.proto": MONEY})
    schemareg("push")
    schemareg("diff", "--exit-code")
    write_files(tmp_path, {"shop/money.proto": MONEY.replace("\n}", "\n  bool net = 3;\n}")})
    assert "  + net: bool" in schemareg("diff", ".", "--exit-code", status=1)
    schemareg("push", "--context", ".staging")
    assert "  + net: bool" in schemareg("diff", "--contexts", ".", ".staging")
    schemareg("push")
    assert schemareg.json("diff", "--contexts", ".", ".staging")["subjects"] == []
    assert "  - net: bool" in schemareg("diff", "shop/money.proto", "2", "1")


def test_diff_holds_a_folder_against_every_subject_of_its_own_context(schemareg, http_db, tmp_path):
    stored = [f"s{n:04}" for n in range(1001)]
    query = "SELECT schemareg.register(name, '\"int\"') FROM unnest(%s::text[]) name"
    http_db.execute(query, [[*stored, ":.staging:other"]])
    write_files(tmp_path, {"a.proto": MONEY})
    listed = [each["subject"] for each in schemareg.json("diff")["subjects"]]
    assert listed == ["a.proto", *stored]


def test_it_logs_in_with_a_password_or_a_token(new_cluster, tmp_path):
    cluster = new_cluster().serve({"schemareg.http_anonymous_role": ""})
    db = cluster.database()
    db.create_role("schemareg_reader", name="app", password="pässword")
    db.create_role("schemareg_writer", name="writers")
    key = tokens.Key("rsa")
    tokens.publish(cluster, key)
    cluster.reload(tokens.settings("ci=writers"))
    with cluster.http(headers=tokens.bearer(key.token())) as http:
        wait_until(lambda: http.get("/subjects").is_success, "the keys")

    schemareg = Command(cluster.url, write_files(tmp_path, SHOP))
    assert "401" in schemareg("check", status=2)
    schemareg("check", "--user", "app", SCHEMA_REGISTRY_PASSWORD="pässword")
    said = schemareg("push", "--user", "app", status=1, SCHEMA_REGISTRY_PASSWORD="pässword")
    assert "permission denied" in said
    schemareg("push", SCHEMA_REGISTRY_TOKEN=key.token())
    assert db.column("SELECT DISTINCT actor FROM schemareg.audit_log") == ["writers"]


def test_the_installed_command_works_outside_the_checkout(schemareg, tmp_path):
    site = tmp_path / ".site"
    install = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-build-isolation"]
    subprocess.run([*install, "--no-index", "--target", site, TOP / "cli"], check=True)
    schemareg.program = [site / "bin" / "schemareg"]
    write_files(tmp_path, SHOP)
    assert "6 new" in schemareg("push", PYTHONPATH=str(site))
