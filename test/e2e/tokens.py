"""An identity provider for the tests, whose tokens come from Authlib."""

import json
import time

from authlib.jose import JsonWebKey, JsonWebToken

ISSUER = "https://sso.example.com/realms/data"
AUDIENCE = "registry"
CURVES = {"ES256": "P-256", "ES384": "P-384", "ES512": "P-521"}


class Key:
    """A signing key.  Further members go into its published form."""

    def __init__(self, name, algorithm="RS256", bits=2048, **members):
        kind, size = ("EC", CURVES[algorithm]) if algorithm in CURVES else ("RSA", bits)
        self.name, self.algorithm = name, algorithm
        self.private = JsonWebKey.generate_key(kind, size, is_private=True)
        self.public = {**self.private.as_dict(), "kid": name, **members}

    def token(self, sub="ci", algorithm=None, header=None, **claims):
        """A token that is good for an hour.  A claim that is None is left out."""
        algorithm = algorithm or self.algorithm
        claims = {"iss": ISSUER, "aud": AUDIENCE, "exp": time.time() + 3600, "sub": sub, **claims}
        claims = {name: value for name, value in claims.items() if value is not None}
        header = {"alg": algorithm, "kid": self.name, **(header or {})}
        return JsonWebToken([algorithm]).encode(header, claims, self.private).decode()


def publish(cluster, *keys):
    cluster.write_file("data/jwks.json", json.dumps({"keys": [key.public for key in keys]}))


def settings(roles):
    """For a cluster whose keys are published.  "roles" has value=role pairs."""
    values = {"issuer": ISSUER, "audience": AUDIENCE, "jwks": "jwks.json", "roles": roles}
    return {f"schemareg.oauth_{name}": value for name, value in values.items()}


def bearer(token):
    return {"Authorization": f"Bearer {token}"}
