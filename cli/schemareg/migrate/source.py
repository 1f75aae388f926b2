"""Reading another registry's contexts and versions over REST."""

from collections.abc import Iterable

from schemareg.client import Record, Registry, in_parallel
from schemareg.migrate.contents import (
    CONTENT,
    DEFAULT_SCOPE,
    GLOBAL_SCOPE,
    Contents,
    context_scope,
)
from schemareg.migrate.keys import read_associations, read_keys
from schemareg.migrate.paging import PAGE, get_all
from schemareg.migrate.settings import read_settings
from schemareg.terminal import say

NAMES_A_VERSION = {"subject", "version", "id"}


def list_schemas(remote: Registry, scope: str) -> list[Record]:
    """A context's versions from GET /schemas, or none if that route cannot give them all."""
    prefix = {} if scope == DEFAULT_SCOPE else {"subjectPrefix": scope}
    rows: list[Record] = []
    while page := remote.get(
        "schemas", deleted="true", aliases="true", offset=len(rows), limit=PAGE, **prefix
    ):
        # A release may ignore the offset, and Apicurio's rows have only the text.
        if (rows and page[0] == rows[0]) or not all(set(r) >= NAMES_A_VERSION for r in page):
            return []
        rows += page
        say(f"Versions listed in context {scope.strip(':')}: {len(rows)}")
    return rows


def complete_subject(remote: Registry, subject: str, listed: dict[int, Record]) -> list[Record]:
    """A subject's versions.  Older releases do not list them, or do not say which are deleted."""
    if listed and all("deleted" in row for row in listed.values()):
        return list(listed.values())
    route = ("subjects", subject, "versions")
    numbers = get_all(remote, *route, deleted="true")
    live = set(get_all(remote, *route))
    rows = (listed.get(n) or remote.call("GET", *route, n, deleted="true") for n in numbers)
    return [{**row, "subject": subject, "deleted": row["version"] not in live} for row in rows]


def read_remote(remote: Registry, more_scopes: Iterable[str]) -> Contents:
    """REST cannot list the scopes that have settings, so "more_scopes" are asked about too."""
    remote.call("GET", "subjects", limit=1)
    # Apicurio spells a context as a scope, between colons.
    contents = Contents(contexts={name.strip(":") for name in get_all(remote, "contexts")} - {"."})
    contexts = [DEFAULT_SCOPE, *(f":{name}:" for name in sorted(contents.contexts))]
    subjects: dict[str, dict[int, Record]] = {
        name: {} for name in get_all(remote, "subjects", deleted="true")
    }
    scopes = {GLOBAL_SCOPE, *contexts, *more_scopes}
    for context in contexts:
        for row in list_schemas(remote, context):
            subjects.setdefault(row["subject"], {})[row["version"]] = row
            scopes.update(row.get("aliases") or ())

    def complete(subject: str) -> list[Record]:
        return complete_subject(remote, subject, subjects[subject])

    for rows in in_parallel("Subjects read", complete, list(subjects)):
        for row in rows:
            kept = ("subject", "version", "deleted", *CONTENT)
            version = {"schemaType": "AVRO"} | {k: row[k] for k in kept if row.get(k) is not None}
            contents.versions[row["subject"], row["version"]] = version

    read_settings(remote, contents, sorted(scopes | subjects.keys()))
    read_keys(remote, contents)
    read_associations(remote, contents)

    # Ids of permanently deleted schemas count too, where the release tells of them.
    for row in {context_scope(s): row for (s, _), row in contents.versions.items()}.values():
        answer = remote.get("schemas", "ids", row["id"], subject=row["subject"], fetchMaxId="true")
        contents.max_id = max(contents.max_id, (answer or {}).get("maxId") or 0)
    return contents
