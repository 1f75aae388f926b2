"""Reads over TLS with bearer tokens, beside nginx with the same certificate."""

import resource
import selectors
import socket
import ssl
import time
from contextlib import ExitStack, suppress
from urllib.parse import urlsplit

import httpx
import speed
from measure import COMPARISON, compare, print_heading, registry, wrk

import tokens
from cluster import Http, wait_until
from test_server_tls import install, server_identity, tls_context

FLEET = 1000
NGINX_TLS = (
    "ssl; ssl_certificate data/http.crt; ssl_certificate_key data/http.key; ssl_protocols TLSv1.3;"
    " ssl_session_tickets off"
)


def advance(connection, request):
    """Take a connection as far as it can go without waiting.  True once it has its answer."""
    with suppress(ssl.SSLWantReadError):
        if request:
            connection.do_handshake()
            connection.send(request.pop())
        assert connection.recv(65536).startswith(b"HTTP/1.1 200")
        return True
    return False


def fleet_restart(url, logins):
    """Milliseconds until each login has had one answer, on a connection of its own.

    It checks no certificate, since the time of this client counts on both sides.
    """
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    with ExitStack() as stack, selectors.DefaultSelector() as waiting:
        start = time.perf_counter()
        for id, token in enumerate(logins, 1):
            plain = socket.create_connection(("127.0.0.1", urlsplit(url).port))
            plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            plain.setblocking(False)
            connection = stack.enter_context(
                context.wrap_socket(plain, do_handshake_on_connect=False)
            )
            head = f"GET /schemas/ids/{id} HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {token}"
            request = [f"{head}\r\n\r\n".encode()]
            if not advance(connection, request):
                waiting.register(connection, selectors.EVENT_READ, request)
        while waiting.get_map():
            for key, _ in waiting.select():
                if advance(key.fileobj, key.data):
                    waiting.unregister(key.fileobj)
        return (time.perf_counter() - start) * 1000


def run(options):
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    key = tokens.Key("key")
    header = tokens.bearer(key.token("app"))
    # Signing takes longer than a round, so it comes first.  No round sees another's tokens.
    fleets = [
        [key.token("app", jti=f"{n}.{m}") for m in range(FLEET)] for n in range(options.rounds)
    ]

    def client(port):
        return Http(f"https://127.0.0.1:{port}", verify=tls_context(), headers=header)

    with registry() as cluster:
        speed.prepare(cluster)
        install(cluster, server_identity())
        tokens.publish(cluster, key)
        files = {"schemareg.http_cert_file": "http.crt", "schemareg.http_key_file": "http.key"}
        cluster.restart(files | tokens.settings("app=client"))
        with client(cluster.http_port) as http:
            wait_until(lambda: http.get("/subjects").is_success, ignoring=httpx.TransportError)

        with speed.nginx_beside(cluster, client, NGINX_TLS) as nginx:

            def rate(url):
                headers = [f"Authorization: {header['Authorization']}"]
                return lambda: wrk(url, speed.BY_ID, options.seconds, headers=headers)["rate"]

            print_heading(*COMPARISON)
            label = ("Hot reads over TLS with a bearer token", "nginx over TLS")
            compare(label, rate(http.url), rate(nginx), options.rounds, "/s", "≥ 1.0")
            label = (f"{FLEET:,} new TLS connections log in and read once", "nginx over TLS")
            unused = iter(fleets)
            sides = (
                lambda: fleet_restart(http.url, next(unused)),
                lambda: fleet_restart(nginx, fleets[0]),
            )
            compare(label, *sides, options.rounds, " ms", "≤ 2")
