"""Clients that keep registering schemas through a fault, and the check of what they were told."""

import itertools
import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import psycopg

from cluster import Http, wait_until


class Unavailable(Exception):
    """An answer that tells the client to try again."""


def schema(number):
    """Schemas that all differ and are all compatible, spelled as the registry stores them."""
    field = {"name": f"f{number}", "type": "int", "default": 0}
    return json.dumps({"type": "record", "name": "R", "fields": [field]}, separators=(",", ":"))


def over_sql(dsn):
    def register(subject, text):
        try:
            with psycopg.connect(dsn, autocommit=True, prepare_threshold=None) as connection:
                query = "SELECT schemareg.register(%s, %s)"
                return connection.execute(query, [subject, text]).fetchone()[0]
        except (psycopg.OperationalError, psycopg.errors.ReadOnlySqlTransaction) as error:
            raise Unavailable from error

    return register


def over_http(url, **options):
    # Loading the certificate store for every request would take most of the time.
    options = {"verify": False, **options}

    def register(subject, text):
        try:
            with Http(url, **options) as http:
                response = http.post(f"/subjects/{subject}/versions", json={"schema": text})
        except httpx.TransportError as error:
            raise Unavailable from error
        if response.status_code in (502, 503, 504):
            raise Unavailable
        assert response.status_code == 200, f"{response} {response.text}"
        return response.json()["id"]

    return register


class Writers:
    """A thread for each function given, which registers new schemas inside a with block.

    A schema that gets no answer is dropped rather than sent again, since a retry would make good
    a write that was lost.
    """

    def __init__(self, *fronts):
        self.fronts = fronts
        self.acknowledged = [[] for _ in fronts]
        self._numbers = itertools.count()
        self._stopping = threading.Event()

    def __enter__(self):
        self._pool = ThreadPoolExecutor(len(self.fronts))
        self._threads = [
            self._pool.submit(self._write, *pair)
            for pair in zip(self.fronts, self.acknowledged, strict=True)
        ]
        return self

    def __exit__(self, *error):
        self._stopping.set()
        self._pool.shutdown()
        for thread in self._threads:
            thread.result()

    def _write(self, register, acknowledged):
        while not self._stopping.is_set():
            number = next(self._numbers)
            subject, text = f"subject-{number // 20}", schema(number)
            try:
                acknowledged.append((subject, register(subject, text), text))
            except Unavailable:
                time.sleep(0.02)

    def wait_for_progress(self, only=None, timeout=60):
        """Wait until each writer, or each of those at these positions, has two more answers."""
        positions = range(len(self.fronts)) if only is None else only
        targets = {i: len(self.acknowledged[i]) + 2 for i in positions}

        def progressed():
            for thread in self._threads:
                if thread.done():
                    thread.result()
            return all(len(self.acknowledged[i]) >= target for i, target in targets.items())

        wait_until(progressed, "the writers to get answers", timeout)

    def check(self, connection):
        """No acknowledged write is lost, no id names two schemas, and the audit log is whole."""
        told = [write for writes in self.acknowledged for write in list(writes)]
        query = "SELECT subject, id, schema FROM schemareg.subject_versions"
        stored = connection.execute(query).fetchall()
        assert told
        assert set(told) - set(stored) == set()
        assert len({id for _, id, _ in stored}) == len(stored)
        gaps = """SELECT subject FROM schemareg.subject_versions
                  GROUP BY subject HAVING max(version) <> count(*)"""
        assert connection.execute(gaps).fetchall() == []
        problems = connection.execute("SELECT * FROM schemareg.verify_audit()").fetchall()
        assert not problems, problems
        return len(told)
