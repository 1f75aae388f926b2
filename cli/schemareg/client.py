"""Requests to a Confluent-compatible registry."""

import base64
import getpass
import json
import ssl
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar
from urllib.parse import quote, unquote, urlencode, urlsplit

import httpx

from schemareg import __version__
from schemareg.terminal import Failure, shown, with_progress

Record = dict[str, Any]
T = TypeVar("T")
Item = TypeVar("Item")

# The extension's own routes.
V1 = ("schemareg", "v1")
CONNECTIONS = 4
RETRY_PAUSES = (0.1, 0.5, 2.0)
RETRIED_STATUSES = (408, 429, 500, 502, 503, 504)
DROPPED = (httpx.RemoteProtocolError, httpx.ReadError, httpx.WriteError)


class ErrorAnswer(Failure):
    """The registry answered with an error."""

    def __init__(self, text: str, response: httpx.Response) -> None:
        super().__init__(text)
        try:
            body = dict(response.json())
        except (ValueError, TypeError):
            body = {}
        self.body: Record = body
        self.status = response.status_code
        self.code = body.get("error_code")
        self.message = str(body.get("message", text))


@dataclass(frozen=True)
class Connection:
    """Where a registry is, and how to log in."""

    url: str
    user: str | None = None
    password: str | None = None
    token: str | None = None
    header: Sequence[str] = ()
    cacert: str | None = None
    cert: str | None = None
    key: str | None = None
    timeout: float = 120
    context: str | None = None
    use_proxies: bool = True

    def headers(self) -> dict[str, str]:
        headers = {"User-Agent": f"schemareg/{__version__}"}
        for header in self.header:
            name, _, value = header.partition(":")
            headers[name.strip()] = value.strip()
        url = urlsplit(self.url)
        if user := self.user or unquote(url.username or ""):
            password = unquote(url.password or "") or self.password or ask_password(user)
            login = base64.b64encode(f"{user}:{password}".encode()).decode()
            headers["Authorization"] = f"Basic {login}"
        elif self.token:
            headers["Authorization"] = f"Bearer {self.token.strip()}"
        for name, value in headers.items():
            if not (value.isascii() and value.isprintable()):
                raise Failure(f"the header {name} has a character that HTTP does not allow")
        return headers

    def tls(self) -> ssl.SSLContext:
        try:
            context = ssl.create_default_context(cafile=self.cacert)
            if self.cert:
                context.load_cert_chain(self.cert, self.key)
        except OSError as error:
            files = ", ".join(filter(None, (self.cacert, self.cert, self.key)))
            raise Failure(f"cannot load {files}: {error}") from error
        return context


def ask_password(user: str) -> str:
    try:
        return getpass.getpass(f"Password for {user}: ")
    except EOFError as error:
        raise Failure(f"no password is set for {user}, and there is no terminal to ask") from error


def segment(value: object) -> str:
    """A subject may be called "..", which a URL would take for a step up."""
    text = quote(str(value), safe="")
    return text.replace(".", "%2E") if text in (".", "..") else text


class Registry:
    """Redirects are not followed, so credentials go nowhere else.  Threads may share one."""

    def __init__(self, connection: Connection) -> None:
        url = urlsplit(connection.url)
        if url.scheme not in ("http", "https") or not url.hostname:
            raise Failure("the registry's address must be an http:// or https:// URL")
        self.address = url.netloc.rpartition("@")[2]
        self.origin = f"{url.scheme}://{self.address}"
        self.base = url.path.rstrip("/")
        if connection.context not in (None, "."):
            self.base += f"/contexts/{segment(connection.context)}"
        self.http = httpx.Client(
            headers={"Content-Type": "application/vnd.schemaregistry.v1+json"}
            | connection.headers(),
            verify=connection.tls(),
            timeout=connection.timeout,
            trust_env=connection.use_proxies,
        )

    def send(self, method: str, url: str, body: bytes | None) -> httpx.Response:
        """Every request that the command makes is safe to repeat."""
        for pause in RETRY_PAUSES:
            try:
                response = self.http.request(method, url, content=body)
                if response.status_code not in RETRIED_STATUSES:
                    return response
            except (httpx.ConnectError, *DROPPED) as error:
                if "CERTIFICATE_VERIFY_FAILED" in str(error):
                    raise
            time.sleep(pause)
        return self.http.request(method, url, content=body)

    def call(
        self, method: str, *path: object, body: Any = None, absent: Sequence[int] = (), **query: Any
    ) -> Any:
        """The answer's JSON, or None if it is empty or its status is one of "absent"."""
        target = self.base + "".join("/" + segment(part) for part in path)
        if given := {name: value for name, value in query.items() if value is not None}:
            target += "?" + urlencode(given, doseq=True, quote_via=quote)
        request = f"{method} {target}"
        try:
            content = None if body is None else json.dumps(body, ensure_ascii=False).encode()
            response = self.send(method, self.origin + target, content)
        except DROPPED as error:
            raise Failure(f"{self.address} dropped the connection during {request}") from error
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise Failure(f"no answer from {self.address} to {request}: {error}") from error

        status = response.status_code
        if status in absent or status == 204:
            return None
        if status == 200:
            try:
                return response.json()
            except ValueError:
                problem = f"answered {request} with no JSON"
        elif status == 401:
            problem = "refused the user name, password or token (401)"
        else:
            problem = f"answered {request} with status {status}"
        text = shown(response.text[:400].replace('"', "'"))
        raise ErrorAnswer(f"{self.address} {problem}: {text}", response)

    def get(self, *path: object, **query: Any) -> Any:
        """None if there is no such thing, or no such route in the registry's release."""
        return self.call("GET", *path, absent=(404, 405, 501), **query)

    def own(self, method: str, *path: object, body: Any = None, **query: Any) -> Any:
        """A call to one of the extension's own routes."""
        try:
            return self.call(method, *V1, *path, body=body, **query)
        except ErrorAnswer as error:
            if error.status == 404 and error.code in (None, 404):
                raise Failure(f"{error}; is it pg_schemareg 0.2.0 or later?") from error
            raise

    def subjects(self, pattern: str | None) -> Iterator[Record]:
        """The live subjects of the connection's context."""
        after = None
        while page := self.own("GET", "subjects", context=".", pattern=pattern, after=after):
            yield from page
            after = page[-1]["subject"]


def in_parallel(what: str, work: Callable[[Item], T], items: Sequence[Item]) -> list[T]:
    pool = ThreadPoolExecutor(CONNECTIONS)
    try:
        return list(with_progress(what, pool.map(work, items), len(items)))
    finally:
        pool.shutdown(cancel_futures=True)
