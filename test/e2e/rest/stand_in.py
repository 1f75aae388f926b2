"""A stand-in for PostgREST, from its manual and from what releases 12 and 14 were seen to do.

It has what schemareg_api needs: calls of functions, and views with eq filters, upserts and one
level of embedding.  A token's signature is not checked.
"""

import base64
import json
import queue
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import psycopg
from psycopg import sql

# By SQLSTATE or its class, the first match counting.  Any other is a 400.
STATUSES = {
    **{"23503": 409, "23505": 409, "25006": 405, "42883": 404, "42P01": 404, "42P17": 500},
    **{"53400": 500, "P0001": 400, "08": 503, "53": 503, "0L": 403, "0P": 403, "28": 403},
    **dict.fromkeys(["09", "25", "2D", "38", "39", "3B", "40", "54", "55", "57", "58"], 500),
    **dict.fromkeys(["F0", "HV", "P0", "XX"], 500),
}

# The functions that take a raw body and answer any Accept with raw bytes.
RAW_FUNCTION = """
    SELECT provolatile FROM pg_proc JOIN pg_type ON pg_type.oid = prorettype
    WHERE pronamespace = %s::regnamespace AND proname = %s AND typname = '*/*'
        AND proargnames IS NULL AND proargtypes[0] = 'bytea'::regtype AND pronargs = 1
"""
RELATIONSHIP = """
    SELECT prorows = 1 FROM pg_proc
    WHERE proname = %s AND pronargs = 1 AND proargtypes[0] = %s::regtype
"""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        pass

    def answer(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.url = urlsplit(self.path)
        scheme, _, token = self.headers.get("Authorization", "").partition(" ")
        claims = (
            json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))
            if scheme == "Bearer"
            else {}
        )
        self.role = claims.get("role", self.server.anonymous_role)
        self.preferences = self.headers.get("Prefer", "")
        connection = self.server.borrow()
        self.reason = None
        try:
            with connection.transaction():
                status, headers, body = self.run(connection)
        except psycopg.Error as error:
            status, headers, body = self.failure(error)
        finally:
            self.server.idle.put(connection)

        self.send_response(status, self.reason)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PATCH = do_DELETE = answer

    def run(self, connection):
        name = self.url.path.rpartition("/")[2]
        is_raw = self.headers["Content-Type"] == "application/octet-stream"
        read_only = self.command == "GET"
        if is_raw:
            (volatility,) = connection.execute(RAW_FUNCTION, [self.server.schema, name]).fetchone()
            read_only = read_only or volatility != "v"
        if read_only:
            connection.execute("SET TRANSACTION READ ONLY")

        settings = {
            "search_path": f"{self.server.schema}, public",
            "role": self.role,
            "request.method": self.command,
            "request.path": self.url.path,
            "request.headers": json.dumps({k.lower(): v for k, v in self.headers.items()}),
        }
        connection.execute(
            "SELECT set_config(key, value, true) FROM json_each_text(%s)", [json.dumps(settings)]
        )

        target = sql.Identifier(self.server.schema, name)
        if self.url.path.startswith("/rpc/"):
            return (self.call if is_raw else self.call_by_name)(connection, target)
        return self.access(connection, name)

    def call_by_name(self, connection, function):
        given = json.loads(self.body) if self.body else dict(parse_qsl(self.url.query))
        arguments = sql.SQL(", ").join(
            sql.SQL("{} => {}").format(
                sql.Identifier(name), v if isinstance(v, str) else json.dumps(v)
            )
            for name, v in given.items()
        )
        query = sql.SQL("SELECT coalesce(json_agg(source), '[]')::text FROM {}({}) source")
        (rows,) = connection.execute(query.format(function, arguments), prepare=False).fetchone()
        return 200, {}, rows.encode()

    def call(self, connection, function):
        # As in PostgREST, the statement that makes the call also reads what the call sets.
        query = sql.SQL(
            "WITH source AS (SELECT {}(%b) AS result) "
            "SELECT result, current_setting('response.status', true), "
            "current_setting('response.headers', true) FROM source"
        ).format(function)
        body, status, headers = connection.execute(query, [self.body], prepare=False).fetchone()
        pairs = [pair for header in json.loads(headers or "[]") for pair in header.items()]
        return int(status or 200), dict(pairs), body

    def selected(self, connection, name, text):
        """Columns, and resources that a function from the view's row leads to."""
        for column, inner in re.findall(r"([^,(]+)(?:\((.*?)\))?", text):
            if not inner:
                yield sql.SQL("source.*") if column == "*" else sql.Identifier(column)
                continue
            view = f"{self.server.schema}.{name}"
            (is_one,) = connection.execute(RELATIONSHIP, [column, view]).fetchone()
            yield sql.SQL(
                "(SELECT {} FROM (SELECT {} FROM {}(ROW(source.*)::{}) source) t) AS {}"
            ).format(
                sql.SQL("to_json(t)" if is_one else "coalesce(json_agg(t), '[]')"),
                sql.SQL(", ").join(self.selected(connection, column, inner)),
                sql.Identifier(self.server.schema, column),
                sql.Identifier(self.server.schema, name),
                sql.Identifier(column),
            )

    def on_conflict(self, connection, name):
        """An upsert names the key, if a plain column of the view shows that of its table."""
        (text,) = connection.execute("SELECT pg_get_viewdef(%s::regclass)", [name]).fetchone()
        shows_key = re.search(r"scope AS subject", text)
        return (
            "ON CONFLICT (subject) DO NOTHING"
            if shows_key and "resolution=" in self.preferences
            else ""
        )

    def access(self, connection, name):
        view = sql.Identifier(self.server.schema, name)
        parameters = dict(parse_qsl(self.url.query))
        selected = self.selected(connection, name, parameters.pop("select", "*"))
        filters = [
            sql.SQL("{} = {}").format(sql.Identifier(column), value.removeprefix("eq."))
            for column, value in parameters.items()
        ]
        statement = {
            "GET": "SELECT * FROM {view} WHERE {filter}",
            "POST": "INSERT INTO {view} ({columns}) {values} {conflict} RETURNING *",
            "PATCH": "UPDATE {view} SET ({columns}) = ({values}) WHERE {filter} RETURNING *",
            "DELETE": "DELETE FROM {view} WHERE {filter} RETURNING *",
        }[self.command]
        columns = sql.SQL(", ").join(map(sql.Identifier, json.loads(self.body or "{}")))
        query = sql.SQL(
            f"WITH source AS ({statement}) "
            "SELECT coalesce(json_agg(shown), '[]')::text "
            "FROM (SELECT {selected} FROM source) shown"
        ).format(
            view=view,
            selected=sql.SQL(", ").join(selected),
            filter=sql.SQL(" AND ").join([sql.SQL("true"), *filters]),
            columns=columns,
            conflict=sql.SQL(self.on_conflict(connection, name)),
            values=sql.SQL("SELECT {} FROM json_populate_record(NULL::{}, {})").format(
                columns, view, self.body.decode()
            ),
        )
        (rows,) = connection.execute(query, prepare=False).fetchone()
        if self.command == "GET" or "return=representation" in self.preferences:
            return 201 if self.command == "POST" else 200, {}, rows.encode()
        return 201 if self.command == "POST" else 204, {}, b""

    def failure(self, error):
        code, diag = error.sqlstate or "08006", error.diag
        if code == "PGRST":
            response = json.loads(diag.message_detail)
            return response["status"], response["headers"], diag.message_primary.encode()
        if code.startswith("PT"):
            # As it is, line breaks and all.
            status, self.reason = int(code[2:]), diag.message_primary
        elif code == "42501":
            status = 401 if self.role == self.server.anonymous_role else 403
        else:
            status = STATUSES.get(code) or STATUSES.get(code[:2], 400)
        body = {
            "code": code,
            "message": diag.message_primary,
            "details": diag.message_detail,
            "hint": diag.message_hint,
        }
        return status, {}, json.dumps(body).encode()


class StandIn(ThreadingHTTPServer):
    """Serves until the end of a with block."""

    def __init__(self, port, database, schema, anonymous_role):
        super().__init__(("127.0.0.1", port), Handler)
        self.database = database
        self.schema = schema
        self.anonymous_role = anonymous_role
        self.idle = queue.LifoQueue()
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def borrow(self):
        try:
            return self.idle.get_nowait()
        except queue.Empty:
            return self.database.connect()

    def __exit__(self, *arguments):
        self.shutdown()
        super().__exit__(*arguments)
