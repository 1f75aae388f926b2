"""The registry's speed beside nginx and pgbench."""

import base64
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import httpx
from measure import UNIQUE, compare, get, pgbench, post, ten_fields, ten_fields_in_sql, wrk

from cluster import AS_SERVER, Http, free_port, wait_until

HOT_IDS = range(1, 1001)
BY_ID = [get(f"/schemas/ids/{n}") for n in HOT_IDS]
REGISTER = (
    f"SELECT schemareg.register('new-' || :n::bigint % 100, {ten_fields_in_sql(':n::bigint')})"
)
INSERT = f"INSERT INTO written (schema) VALUES ({ten_fields_in_sql(':n::bigint')})"

NGINX = """
daemon off;
pid nginx.pid;
worker_processes 1;
events {{ worker_connections 4096; }}
http {{
    access_log off;
    keepalive_requests 1000000000;
    open_file_cache max=2000;
    default_type application/vnd.schemaregistry.v1+json;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
    uwsgi_temp_path temp; scgi_temp_path temp;
    server {{ listen 127.0.0.1:{port} backlog=4096 {tls}; root static; }}
}}
"""


def prepare(cluster):
    """Register the hot ids, and store the same texts in a plain table."""
    cluster.database().execute(
        f"""
        SELECT schemareg.register('hot-' || n, {ten_fields_in_sql("n")})
            FROM generate_series(1, {len(HOT_IDS)}) n;
        CREATE TABLE stored AS SELECT id, schema FROM schemareg.subject_versions;
        ALTER TABLE stored ADD PRIMARY KEY (id);
        CREATE TABLE written (id serial PRIMARY KEY, schema text);
        CREATE ROLE client LOGIN PASSWORD 'secret' IN ROLE schemareg_reader;
        ANALYZE
        """
    )


@contextmanager
def nginx_beside(cluster, client=None, tls=""):
    """The URL of an nginx that has the registry's answers about the hot ids as files.

    For TLS, "client" makes a client for a port, and "tls" ends the directive listen.
    """
    client = client or (lambda port: Http(f"http://127.0.0.1:{port}"))
    folder = cluster.folder / "static/schemas/ids"
    folder.mkdir(parents=True)
    with client(cluster.http_port) as http:
        for n in HOT_IDS:
            (folder / str(n)).write_bytes(http.get(f"/schemas/ids/{n}").raise_for_status().content)
    port = free_port()
    config = cluster.write_file("nginx.conf", NGINX.format(port=port, tls=tls))
    program = shutil.which("nginx", path=os.environ["PATH"] + ":/usr/sbin")
    command = [program, "-p", cluster.folder, "-c", config, "-e", "stderr"]
    with subprocess.Popen(command, **AS_SERVER) as nginx, client(port) as http:
        try:
            wait_until(lambda: http.get("/schemas/ids/1").is_success, ignoring=httpx.TransportError)
            yield http.url
        finally:
            nginx.terminate()


class Speed:
    """Each public method prints rows of the table."""

    def __init__(self, cluster, nginx_url, options):
        self._cluster = cluster
        self._nginx_url = nginx_url
        self._seconds = options.seconds
        self._rounds = options.rounds

    def _ours(self, requests, **options):
        return lambda: wrk(self._cluster.url, requests, self._seconds, **options)["rate"]

    def _nginx(self):
        return wrk(self._nginx_url, BY_ID, self._seconds)["rate"]

    def _pgbench(self, script, *options):
        return lambda: pgbench(self._cluster, script, "-T", self._seconds, *options)

    def _compare(self, work, ours, baseline_name, baseline, target, unit="/s"):
        compare((work, baseline_name), ours, baseline, self._rounds, unit, target)

    def hot(self):
        work = "`GET /schemas/ids/N`, 1,000 hot ids"
        self._compare(work, self._ours(BY_ID), "nginx, static files", self._nginx, "≥ 1.0")

    def login(self):
        header = "Authorization: Basic " + base64.b64encode(b"client:secret").decode()
        ours = self._ours(BY_ID, headers=[header])
        self._compare("The same with Basic login", ours, "Ours without", self._ours(BY_ID), "≥ 0.9")

    def post(self):
        for work, suffix in [("Lookup by POST", ""), ("Re-registering by POST", "/versions")]:
            ours = self._ours([post(f"/subjects/hot-{n}{suffix}", ten_fields(n)) for n in HOT_IDS])
            self._compare(work, ours, "nginx, static files", self._nginx, "≥ 0.6")

    def latency(self):
        def quiet():
            return wrk(self._cluster.url, BY_ID, self._seconds)["p99_ms"]

        def beside(script):
            with ThreadPoolExecutor() as threads:
                writes = threads.submit(self._pgbench(script, "--rate=20"))
                p99 = quiet()
                writes.result()
            return p99

        for work, script, target in [
            ("p99 of hot reads, with 20 new schemas a second", REGISTER, "≤ 1.5"),
            ("The same with 20 plain INSERTs instead", INSERT, None),
        ]:
            self._compare(
                work, partial(beside, script), "Ours with no writes", quiet, target, " ms"
            )

    def miss(self):
        ours = self._ours([get(f"/schemas/ids/{n}?unique={UNIQUE}") for n in HOT_IDS])
        select = "\\set id random(1, 1000)\nSELECT schema FROM stored WHERE id = :id"
        baseline = self._pgbench(select, "--client=32")
        self._compare("Reads that miss the cache", ours, "pgbench, SELECT", baseline, "≥ 0.5")

    def sql_writes(self):
        work, ours = "New versions from SQL, one client", self._pgbench(REGISTER)
        self._compare(work, ours, "pgbench, INSERT, one client", self._pgbench(INSERT), "≥ 0.5")

    def http_writes(self):
        requests = [post(f"/subjects/new-{n}/versions", ten_fields(UNIQUE)) for n in range(100)]
        work, ours = "New versions over HTTP, 16 clients", self._ours(requests, connections=16)
        self._compare(work, ours, "pgbench, INSERT, one client", self._pgbench(INSERT), "≥ 0.3")
