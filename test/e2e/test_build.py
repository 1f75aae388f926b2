"""Building without the HTTP server, and against other releases of avro-c."""

import shutil
import subprocess

import pytest

from builds import install_tree
from cluster import TOP, server_folder


@pytest.fixture
def tree(tmp_path):
    """A copy of the sources, with the objects that are already built."""
    skipped = shutil.ignore_patterns(".*", "test", "releases", "unit", "fuzz", "*.so")
    return shutil.copytree(TOP, tmp_path / "tree", symlinks=True, ignore=skipped)


@pytest.fixture
def prefix():
    folder = server_folder()
    yield folder
    shutil.rmtree(folder)


def pkg_config_that(tree, case):
    """pkg-config, apart from the arguments that a shell case matches."""
    script = tree / "pkg-config"
    script.write_text(f'#!/bin/sh\ncase "$*" in {case};; esac\nexec pkg-config "$@"\n')
    script.chmod(0o755)
    return str(script)


def test_no_http_needs_neither_libmicrohttpd_nor_gnutls(tree, prefix, new_cluster):
    lacking = pkg_config_that(tree, "*microhttpd* | *gnutls*) exit 1")
    bindir = install_tree(tree, prefix, NO_HTTP="1", PKG_CONFIG=lacking)
    needs = subprocess.check_output(["readelf", "-Wds", tree / "pg_schemareg.so"], text=True)
    assert "libavro" in needs
    assert [name for name in ("microhttpd", "MHD_", "gnutls") if name in needs] == []

    cluster = new_cluster(bindir=bindir).serve(wait=False)
    cluster.wait_for_log("built without its HTTP server")
    database = cluster.database()
    assert database.value("""SELECT schemareg.register('s', '"int"')""") == 1
    assert database.value("SELECT body FROM schemareg.rest('GET', '/subjects')") == '["s"]'
    cluster.stop()


@pytest.mark.parametrize("version", ["1.8.2", "1.13.0"])
def test_an_unknown_release_of_avro_c_stops_the_build(tree, prefix, capfd, version):
    other = pkg_config_that(tree, f"'--modversion avro-c') echo {version}; exit")
    with pytest.raises(subprocess.CalledProcessError):
        install_tree(tree, prefix, PKG_CONFIG=other)
    assert f"avro-c {version} is not supported" in capfd.readouterr().err
