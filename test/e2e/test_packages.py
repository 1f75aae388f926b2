"""Each way of installing the last commit, tried on Debian's own cluster with the README's example.

These install into the system and clean up after themselves, so only scripts/test packages runs
them, and only as root.
"""

import os
import re
import subprocess
from pathlib import Path

import pytest

from cluster import TOP

pytestmark = [pytest.mark.packages, pytest.mark.timeout(1200)]

DATABASE = "pg_schemareg_package_test"
ROLES = "schemareg_admin, schemareg_writer, schemareg_reader"


def run(*command, cwd="/", **options):
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout[-4000:] + result.stderr[-4000:]
    return result.stdout


def psql(script, database="postgres"):
    """What it prints, errors included."""
    return run("sh", "-c", f"psql -XqAt {database} 2>&1", input=script, user="postgres").strip()


@pytest.fixture(scope="module")
def major():
    """The version of the system's first cluster, which runs meanwhile."""
    assert os.geteuid() == 0, "installing into the system needs root"
    major, name, _port, status = run("pg_lsclusters", "--no-header").split()[:4]
    if status == "down":
        run("pg_ctlcluster", major, name, "start")
    yield major
    if status == "down":
        run("pg_ctlcluster", major, name, "stop")


@pytest.fixture
def clone(tmp_path, major):
    library = Path(f"/usr/lib/postgresql/{major}/lib/pg_schemareg.so")
    assert not library.exists(), "pg_schemareg is installed here, and this test would remove it"
    run("git", "clone", TOP, tmp_path / "clone")
    yield tmp_path / "clone"
    assert not library.exists()


def check_readme_example():
    example = re.search(r"```sql\n(.*?)```", (TOP / "README.md").read_text(), re.DOTALL)[1]
    had_roles = psql("SELECT to_regrole('schemareg_reader')")
    assert psql(f"CREATE DATABASE {DATABASE} ENCODING 'UTF8' TEMPLATE template0") == ""
    try:
        errors = re.compile("ERROR: .*")
        assert errors.findall(psql(example, DATABASE)) == errors.findall(example)
        assert psql("SELECT min(version) FROM schemareg.subject_versions", DATABASE) == "1"
        assert psql("SELECT count(*) FROM schemareg.verify_audit()", DATABASE) == "0"
    finally:
        psql(f"DROP DATABASE {DATABASE}")
        if not had_roles:
            psql(f"DROP ROLE IF EXISTS {ROLES}")


def has_console(major):
    return Path(f"/usr/share/postgresql/{major}/pg_schemareg/console/index.html").exists()


@pytest.fixture
def without_node(tmp_path):
    """An environment whose PATH has all the usual programs but Node's."""
    folder = tmp_path / "programs"
    folder.mkdir()
    for program in Path("/usr/bin").iterdir():
        if program.name not in ("node", "nodejs", "npm", "npx"):
            (folder / program.name).symlink_to(program)
    return os.environ | {"PATH": str(folder)}


def check_make_install(source, major, environment=None, with_console=True):
    make = ["make", f"PG_CONFIG=/usr/lib/postgresql/{major}/bin/pg_config"]
    said = run("sh", "-c", '"$@" -j2 2>&1', "sh", *make, cwd=source, env=environment)
    run(*make, "install", cwd=source, env=environment)
    try:
        assert has_console(major) == with_console == ("The console was left out" not in said)
        run(*make, "clean", cwd=source)
        check_readme_example()
    finally:
        run(*make, "uninstall", cwd=source)


def test_a_git_clone(clone, major):
    check_make_install(clone, major)


def test_a_git_clone_without_node(clone, major, without_node):
    check_make_install(clone, major, without_node, with_console=False)


def test_the_pgxn_archive(clone, major, tmp_path, without_node):
    run("make", "dist", cwd=clone)
    (archive,) = clone.glob("pg_schemareg-*.zip")
    run("unzip", archive, cwd=tmp_path)
    assert (tmp_path / archive.stem / "META.json").exists()
    check_make_install(tmp_path / archive.stem, major, without_node)


def test_the_debian_package(clone, major, tmp_path):
    # The package's build runs pg_regress as postgres, who must be able to read its files.
    for folder in (tmp_path, *tmp_path.parents[:2]):
        folder.chmod(0o755)
    run("pg_buildext", "updatecontrol", cwd=clone)
    run("dpkg-buildpackage", "--build=binary", "--no-sign", cwd=clone)
    (package,) = tmp_path.glob(f"postgresql-{major}-schemareg_*.deb")
    run("dpkg", "--install", package)
    try:
        assert has_console(major)
        check_readme_example()
    finally:
        run("dpkg", "--purge", f"postgresql-{major}-schemareg")
