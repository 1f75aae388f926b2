"""TLS, and a regulated stream's set-up: mutual TLS on three replicas."""

import socket
import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import httpx
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from cluster import Http, wait_until
from schema_files import Command, write_files
from serving import register, schema

PEM = serialization.Encoding.PEM
DAY = timedelta(days=1)


class Identity:
    """A key and its certificate.  Without an issuer, it is an authority."""

    def __init__(self, *names, issuer=None, purpose=ExtendedKeyUsageOID.CLIENT_AUTH, lasts=DAY):
        self.key = ec.generate_private_key(ec.SECP256R1())
        self.name = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, name) for name in names])
        signer = issuer or self
        builder = x509.CertificateBuilder(
            issuer_name=signer.name,
            subject_name=self.name,
            public_key=self.key.public_key(),
            serial_number=x509.random_serial_number(),
            not_valid_before=datetime.now(UTC) - 2 * DAY,
            not_valid_after=datetime.now(UTC) + lasts,
        ).add_extension(x509.BasicConstraints(ca=not issuer, path_length=None), critical=True)
        if issuer:
            address = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
            builder = builder.add_extension(address, critical=False)
            builder = builder.add_extension(x509.ExtendedKeyUsage([purpose]), critical=False)
        self.certificate = builder.sign(signer.key, hashes.SHA256())
        self.pem = self.certificate.public_bytes(PEM)
        self.key_pem = self.key.private_bytes(
            PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )

    def revocation_list(self, *identities):
        now = datetime.now(UTC)
        revoked = [
            x509.RevokedCertificateBuilder(each.certificate.serial_number, now - DAY).build()
            for each in identities
        ]
        builder = x509.CertificateRevocationListBuilder(
            self.name, now - DAY, now + DAY, [], revoked
        )
        return builder.sign(self.key, hashes.SHA256()).public_bytes(PEM)


AUTHORITY = Identity("authority")


def server_identity():
    return Identity("registry", issuer=AUTHORITY, purpose=ExtendedKeyUsageOID.SERVER_AUTH)


def install(cluster, identity):
    cluster.write_file("data/http.crt", identity.pem)
    cluster.write_file("data/http.key", identity.key_pem)


def tls_context():
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(cadata=AUTHORITY.pem.decode())
    return context


def client(cluster, identity=None, **options):
    context = tls_context()
    if identity:
        context.load_cert_chain(cluster.write_file("client.pem", identity.pem + identity.key_pem))
    return Http(f"https://127.0.0.1:{cluster.http_port}", verify=context, **options)


def wait_for_https(cluster):
    with client(cluster) as http:
        wait_until(lambda: http.get("/health").is_success, ignoring=httpx.TransportError)


def served_certificate(cluster):
    with (
        socket.create_connection(("127.0.0.1", cluster.http_port)) as plain,
        tls_context().wrap_socket(plain, server_hostname="127.0.0.1") as connection,
    ):
        return x509.load_der_x509_certificate(connection.getpeercert(binary_form=True))


@pytest.fixture(scope="module")
def server(new_module_cluster):
    cluster = new_module_cluster()
    install(cluster, server_identity())
    cluster.write_file("data/ca.crt", AUTHORITY.pem)
    cluster.write_file("data/ca.crl", AUTHORITY.revocation_list())
    files = {"cert": "http.crt", "key": "http.key", "ca": "ca.crt", "crl": "ca.crl"}
    settings = {f"schemareg.http_{kind}_file": name for kind, name in files.items()}
    cluster.serve({**settings, "schemareg.http_anonymous_role": ""}, wait=False)
    cluster.database().create_role("schemareg_writer", name="ci")
    cluster.database().create_role("schemareg_reader", name="app", password="secret")
    wait_for_https(cluster)
    return cluster


def test_the_certificate_names_the_role(server):
    with client(server, Identity("app", issuer=AUTHORITY)) as app:
        assert register(app, "named", schema("a")).status_code == 403
    with client(server, Identity("ci", issuer=AUTHORITY)) as ci:
        assert register(ci, "named", schema("a")).status_code == 200
        assert register(ci, "named", schema("b"), auth=("app", "secret")).status_code == 403
        assert ci.get("/subjects", headers={"Authorization": "ci"}).status_code == 401
    audit = "SELECT DISTINCT actor, client_addr FROM schemareg.audit_log WHERE subject = 'named'"
    assert server.database().rows(audit) == [("ci", "127.0.0.1")]


@pytest.mark.parametrize(
    ("identity", "cause"),
    [
        (None, "certificate is required"),
        (Identity("ci"), "not from a trusted authority"),
        (Identity("ci", issuer=Identity("authority")), "not from a trusted authority"),
        (Identity("ci", issuer=AUTHORITY, lasts=-DAY), "expired"),
        (Identity("ci", issuer=AUTHORITY, purpose=ExtendedKeyUsageOID.SERVER_AUTH), "not meant"),
        (Identity("ci", "app", issuer=AUTHORITY), "one common name"),
        (Identity("c" * 64, issuer=AUTHORITY), "one common name"),
    ],
)
def test_a_bad_certificate_is_refused_even_with_a_password(server, identity, cause):
    with client(server, identity, auth=("app", "secret")) as http:
        response = http.get("/subjects")
    assert response.status_code == 401
    assert cause in response.json()["message"]


def test_a_certificate_cannot_name_a_superuser(server):
    with client(server, Identity("postgres", issuer=AUTHORITY)) as http:
        assert http.get("/subjects").status_code == 401
    assert "The role is a superuser." in server.log()


@pytest.mark.parametrize("name", ["Doe, Jane", "ci+prod@x", '#a\\b "<c>"; d=e ', "Zoë"])
def test_a_name_may_hold_what_a_distinguished_name_escapes(server, name):
    server.database().create_role("schemareg_reader", name=name)
    with client(server, Identity(name, issuer=AUTHORITY)) as http:
        assert http.get("/subjects").status_code == 200


def test_a_name_is_not_cut_short_at_a_zero_byte(server):
    with client(server, Identity("ci\0.elsewhere", issuer=AUTHORITY)) as http:
        assert http.get("/subjects").status_code == 401


def test_plain_http_is_not_served(server):
    with server.http() as http, pytest.raises(httpx.TransportError):
        http.get("/health")


def test_passwords_work_where_certificates_are_optional(server):
    server.reload({"schemareg.http_require_client_cert": "off"})
    with client(server) as http:
        wait_until(lambda: http.get("/subjects", auth=("app", "secret")).is_success)
        assert "Credentials are required" in http.get("/subjects").json()["message"]
        server.reload({"schemareg.http_require_client_cert": None})
        wait_until(lambda: http.get("/subjects", auth=("app", "secret")).status_code == 401)


def test_a_reload_renews_the_certificate_and_keeps_connections(server):
    renewed = server_identity()
    with client(server, Identity("ci", issuer=AUTHORITY)) as http:
        stream = http.get("/subjects").extensions["network_stream"]
        install(server, renewed)
        server.reload()
        wait_until(lambda: served_certificate(server) == renewed.certificate)
        response = http.get("/subjects")
        assert (response.status_code, response.extensions["network_stream"]) == (200, stream)

    server.write_file("data/http.key", server_identity().key_pem)
    server.reload()
    server.wait_for_log(r"could not load .*http.crt.* do not match(.|\n)*keeps the TLS files")
    assert served_certificate(server) == renewed.certificate
    install(server, renewed)


def test_a_revocation_reaches_an_open_connection(server):
    stolen = Identity("ci", issuer=AUTHORITY)
    with client(server, stolen) as http, client(server, Identity("ci", issuer=AUTHORITY)) as good:
        stream = http.get("/subjects").raise_for_status().extensions["network_stream"]
        server.write_file("data/ca.crl", AUTHORITY.revocation_list(stolen))
        server.reload()
        wait_until(lambda: "revoked" in http.get("/subjects").text)
        assert http.get("/subjects").extensions["network_stream"] is stream
        assert good.get("/subjects").status_code == 200


def test_three_replicas_serve_by_mutual_tls_and_survive_a_promotion(server, new_cluster):
    identity = Identity("ci", issuer=AUTHORITY)
    standbys = [new_cluster(copy_of=server).start() for _ in range(2)]
    with client(server, identity) as http:
        first = register(http, "payments", schema("a")).json()["id"]
    for standby in standbys:
        wait_for_https(standby)
        standby.catch_up(server)
        with client(standby, identity) as http:
            assert register(http, "payments", schema("a")).json()["id"] == first
            assert register(http, "payments", schema("b")).status_code == 503
    standbys[0].promote()
    with client(standbys[0], identity) as http:
        assert register(http, "payments", schema("b")).json()["id"] > first


def test_the_port_stays_closed_until_the_files_can_be_loaded(server):
    server.stop()
    (server.data / "http.key").chmod(0o644)
    server.start().wait_for_log(r"http.key.* has group or world access(.|\n)*could not listen")
    with pytest.raises(ConnectionRefusedError):
        served_certificate(server)
    (server.data / "http.key").chmod(0o600)
    server.reload()
    wait_for_https(server)


def test_the_command_logs_in_with_a_certificate(server, tmp_path):
    identity = Identity("ci", issuer=AUTHORITY)
    files = {"ca.pem": AUTHORITY.pem, "ci.pem": identity.pem, "ci.key": identity.key_pem}
    write_files(tmp_path, files | {"from_git.avsc": '"int"'})
    schemareg = Command(f"https://127.0.0.1:{server.http_port}", tmp_path)
    assert "certificate" in schemareg("push", status=2)
    schemareg("push", "--cacert", "ca.pem", "--cert", "ci.pem", "--key", "ci.key")
    actor = "SELECT actor FROM schemareg.audit_log WHERE subject = 'from_git.avsc'"
    assert server.database().value(actor) == "ci"
