"""scripts/run, as a newcomer uses it."""

import os
import re
import shutil
import signal
import socket
import subprocess
from contextlib import contextmanager

import psycopg
import pytest

from cluster import TOP, Http, free_port


@pytest.fixture
def folder(tmp_path):
    yield tmp_path
    # Root's data is kept elsewhere, since the server's user cannot enter tmp_path.
    shutil.rmtree((tmp_path / "data").resolve(), ignore_errors=True)


def command(folder, http_port):
    return [
        TOP / "scripts/run",
        "--data",
        folder,
        f"--port={free_port()}",
        "--http-port",
        http_port,
    ]


@contextmanager
def running(arguments):
    """Give what the script printed once it is up, and press Ctrl-C afterwards."""
    with subprocess.Popen(
        arguments,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
        # A test run in the background would pass on its own ignoring of Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as script:
        output = ""
        while "Press Ctrl-C" not in output:
            line = script.stdout.readline()
            assert line, output
            output += line
        try:
            yield output
        finally:
            os.killpg(script.pid, signal.SIGINT)
            assert script.wait() == 0


def test_it_plays_the_demo_stops_on_ctrl_c_and_keeps_its_data(folder):
    port = str(free_port())
    with Http(f"http://127.0.0.1:{port}") as http:
        with running(command(folder, port)) as output:
            assert output.count("ERROR:") == 1
            assert "is not BACKWARD compatible" in output
            assert re.search(r"orders.placed-value +\| coupons launch", output)
            assert f"curl {http.url}/subjects\n" in output
            assert f"Console: {http.url}/console/" in output and http.get("/console/").is_success
            assert "shop.Money" in http.ok("GET", "/subjects")
            id = http.ok("POST", "/subjects/mine/versions", {"schema": '"int"'})["id"]

            second = subprocess.run(
                command(folder, str(free_port())), capture_output=True, text=True
            )
            assert "is already running" in second.stderr
            assert http.ok("GET", "/subjects/orders.placed-value/versions") == [1, 2]
        assert not (folder / "data/postmaster.pid").exists()

        with running(command(folder, port)) as output:
            assert output.count("ERROR:") == 1
            with psycopg.connect(re.search(r"psql (\S+)", output)[1]) as connection:
                kept = connection.execute("SELECT schemareg.get_schema(%s)", [id])
                assert kept.fetchone() == ('"int"',)


def test_it_names_a_port_that_is_in_use(folder):
    port = free_port()
    with socket.create_server(("127.0.0.1", port)):
        result = subprocess.run(command(folder, str(port)), capture_output=True, text=True)
    assert result.returncode == 1
    assert f"port {port} is in use; choose another with --http-port" in result.stderr
