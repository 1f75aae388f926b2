"""Logins by bearer token."""

import base64
import hmac
import json
import time

import psycopg
import pytest
from confluent_kafka.schema_registry import Schema, SchemaRegistryClient

import tokens
from cluster import wait_until
from serving import cached, register, schema
from tokens import Key, bearer, publish

RSA = Key("rsa")
KEYS = {name: Key(name, name) for name in tokens.CURVES}
WEAK = Key("weak", bits=1024)
FOR_ENCRYPTION = Key("enc", use="enc")
ROLES = "ci=writers, app=readers, boss=postgres, ghost=nobody_here, ou=data=writers"


@pytest.fixture(scope="module")
def cluster(new_module_cluster):
    """Its anonymous role is an admin, so a token that fell back to it would get a 200."""
    cluster = new_module_cluster().serve()
    cluster.database().execute(
        "CREATE ROLE writers IN ROLE schemareg_writer; CREATE ROLE readers IN ROLE schemareg_reader"
    )
    return cluster


def status(http, token):
    return http.get("/subjects", headers=bearer(token)).status_code


@pytest.fixture
def http(cluster):
    publish(cluster, RSA, WEAK, FOR_ENCRYPTION, *KEYS.values())
    cluster.reload({**tokens.settings(ROLES), "schemareg.oauth_claim": "sub"})
    with cluster.http() as http:
        wait_until(lambda: status(http, RSA.token()) == 200, "the keys")
        yield http


def encoded(value):
    data = value if isinstance(value, bytes) else json.dumps(value).encode()
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def test_a_token_has_its_role_and_the_log_has_its_subject(cluster, http):
    assert register(http, "s", schema(), headers=bearer(RSA.token("app"))).status_code == 403
    assert register(http, "s", schema(), headers=bearer(RSA.token("ou=data"))).status_code == 200
    audit = "SELECT DISTINCT actor, login FROM schemareg.audit_log WHERE subject = 's'"
    assert cluster.database().rows(audit) == [("writers", "ou=data")]


@pytest.mark.parametrize("algorithm", ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", *KEYS])
def test_each_algorithm(http, algorithm):
    key = KEYS.get(algorithm, RSA)
    token = key.token(algorithm=algorithm, aud=["other", tokens.AUDIENCE])
    header, _, signature = token.split(".")
    assert status(http, token) == 200
    assert status(http, f"{header}.{key.token('app').split('.')[1]}.{signature}") == 401


def test_a_bad_token_is_refused_with_its_cause_and_never_logged(cluster, http):
    claims = RSA.token().split(".")[1]
    keyed = f"{encoded({'alg': 'HS256', 'kid': 'rsa'})}.{claims}"
    by_public_key = hmac.digest(RSA.private.as_pem(), keyed.encode(), "sha256")
    stranger = Key("rsa", "ES256")
    causes = {
        RSA.token(iss=tokens.ISSUER + "/"): "another issuer",
        RSA.token(iss=None): "another issuer",
        RSA.token(aud="other"): "another audience",
        RSA.token(aud=None): "another audience",
        RSA.token(exp=time.time() - 1): "expired",
        RSA.token(exp=None): "no time of expiry",
        RSA.token(nbf=time.time() + 600): "not valid yet",
        RSA.token("stranger"): "no role here",
        RSA.token("ci\0x"): "no role here",
        RSA.token(None): "no role here",
        Key("rsa").token(): "signature is wrong",
        stranger.token(header={"jwk": stranger.public}): "not known",
        WEAK.token(): "not known",
        FOR_ENCRYPTION.token(): "not known",
        f"{encoded({'alg': 'none'})}.{claims}.": "signed",
        f"{keyed}.{encoded(by_public_key)}": "other than",
        "opaque-token": "not a signed JWT",
    }
    for token, cause in causes.items():
        refusal = http.get("/subjects", headers=bearer(token))
        assert (refusal.status_code, cause in refusal.json()["message"]) == (401, True), cause
        assert "Bearer" in refusal.headers["WWW-Authenticate"]
    log = cluster.log()
    assert not [part for token in causes for part in token.split(".") if part and part in log]


def test_a_token_cannot_name_a_superuser_or_a_missing_role(cluster, http):
    assert status(http, RSA.token("boss")) == status(http, RSA.token("ghost")) == 401
    assert "The role is a superuser." in cluster.log()


def test_expiry_reaches_an_open_connection_and_a_cached_answer(http):
    expiry = time.time() + 5
    http.headers.update(bearer(RSA.token(exp=expiry)))
    assert isinstance(cached(http, "/subjects"), list)
    time.sleep(max(0, expiry - time.time()) + 0.05)
    assert "expired" in http.get("/subjects").json()["message"]


def test_a_reload_changes_the_keys_of_tokens_already_seen(cluster, http):
    old, successor = RSA.token(), Key("next", "ES256")
    assert (status(http, old), status(http, successor.token())) == (200, 401)
    publish(cluster, successor)
    cluster.reload()
    wait_until(lambda: status(http, successor.token()) == 200, "the new key")
    assert status(http, old) == 401

    cluster.write_file("data/jwks.json", "<html>Bad gateway</html>")
    cluster.reload()
    cluster.wait_for_log('could not load the keys "jwks.json"')
    assert status(http, successor.token()) == 200


@pytest.mark.parametrize(
    ("claim", "claims"),
    [
        ("groups", {"groups": ["staff", "app", "ci"]}),
        ("realm_access.roles", {"realm_access": {"roles": ["app", "ci"]}}),
        ("https://example.com/groups", {"https://example.com/groups": "ci"}),
    ],
)
def test_the_first_pair_that_a_claim_has_decides(cluster, http, claim, claims):
    cluster.reload({"schemareg.oauth_claim": claim})
    token = RSA.token("zoë@example.com", **claims)
    wait_until(lambda: status(http, token) == 200, "the claim")
    subject = f"by-{len(claim)}"
    assert register(http, subject, schema(), headers=bearer(token)).status_code == 200
    audit = "SELECT DISTINCT actor, login FROM schemareg.audit_log WHERE subject = %s"
    assert cluster.database().rows(audit, [subject]) == [("writers", "zoë@example.com")]
    assert status(http, RSA.token("ci")) == 401
    assert status(http, RSA.token("x" * 256, **claims)) == 401


def test_a_malformed_list_of_roles_is_refused(cluster):
    with pytest.raises(psycopg.errors.InvalidParameterValue, match="Item 2"):
        cluster.database().execute("ALTER SYSTEM SET schemareg.oauth_roles = 'a=b, c'")


def test_the_stock_client_logs_in(cluster, http):
    options = {"credentials.source": "STATIC_TOKEN", "token": RSA.token("ci")}
    options |= {"logical.cluster": "any", "identity.pool.id": "any"}
    options = {f"bearer.auth.{name}": value for name, value in options.items()}
    with SchemaRegistryClient({"url": cluster.url, **options}) as client:
        client.register_schema("stock", Schema('"string"', "AVRO"))
    audit = "SELECT DISTINCT actor, login FROM schemareg.audit_log WHERE subject = 'stock'"
    assert cluster.database().rows(audit) == [("writers", "ci")]
