"""PostgREST itself, where it is on PATH, with the interface of the stand-in."""

import base64
import hmac
import json
import os
import subprocess

import httpx

from cluster import wait_until

SECRET = "a secret of at least thirty-two characters"


def encoded(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def bearer(role):
    parts = [{"alg": "HS256", "typ": "JWT"}, {"role": f"registry_{role}"}]
    signed = ".".join(encoded(json.dumps(part).encode()) for part in parts)
    signature = encoded(hmac.digest(SECRET.encode(), signed.encode(), "sha256"))
    return {"Authorization": f"Bearer {signed}.{signature}"} if role else {}


class PostgRest:
    """Serves until the end of a with block.  Setting its anonymous role starts it afresh."""

    def __init__(self, port, database, schema, anonymous_role):
        self.url = f"http://127.0.0.1:{port}"
        self.environment = os.environ | {
            "PGRST_DB_URI": database.dsn,
            "PGRST_DB_SCHEMAS": schema,
            "PGRST_JWT_SECRET": SECRET,
            "PGRST_SERVER_HOST": "127.0.0.1",
            "PGRST_SERVER_PORT": str(port),
        }
        self.process = None
        self.anonymous_role = anonymous_role

    @property
    def anonymous_role(self):
        return self.environment["PGRST_DB_ANON_ROLE"]

    @anonymous_role.setter
    def anonymous_role(self, role):
        self.__exit__()
        self.environment["PGRST_DB_ANON_ROLE"] = role
        self.process = subprocess.Popen(["postgrest"], env=self.environment)
        wait_until(
            lambda: httpx.get(f"{self.url}/subjects", trust_env=False).is_success,
            "PostgREST",
            ignoring=httpx.TransportError,
        )

    def __enter__(self):
        return self

    def __exit__(self, *arguments):
        if self.process is not None:
            self.process.terminate()
            self.process.wait()
