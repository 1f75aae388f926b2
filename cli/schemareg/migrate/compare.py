"""How the two sides of a move differ."""

import itertools
import json
import os
from collections.abc import Iterator, Sequence
from typing import Any

from schemareg.client import Record, Registry, in_parallel
from schemareg.migrate.contents import CONTENT, Contents, context_scope
from schemareg.migrate.database import reprints
from schemareg.migrate.keys import item_differences
from schemareg.terminal import shown


def essence(value: Any) -> Any:
    """Without the empty and default members that one release writes and another leaves out."""
    if isinstance(value, list):
        return [essence(item) for item in value] or None
    if isinstance(value, dict):
        members = {key: essence(item) for key, item in value.items()}
        kept = {k: v for k, v in members.items() if v is not None and (k, v) != ("disabled", False)}
        return kept or None
    return value


def contrast(theirs: Any, ours: Any) -> str:
    """Both values, from a little before the place where they part."""
    same = len(os.path.commonprefix([json.dumps(v, ensure_ascii=False) for v in (theirs, ours)]))
    start = max(0, same - 60)
    return f"{shown(theirs, start)} there, {shown(ours, start)} here"


def version_differences(theirs: Record, ours: Record, keys: Sequence[str]) -> Iterator[str]:
    for key in keys:
        if essence(theirs.get(key)) != essence(ours.get(key)):
            place = f"version {ours['version']} of {shown(ours['subject'])}"
            yield f"{place}: {key} is {contrast(theirs.get(key), ours.get(key))}"


def differing_settings(there: Contents, here: Contents) -> list[tuple[str, str]]:
    return [
        key
        for key in sorted(there.settings.keys() | here.settings.keys())
        if essence(there.setting(*key)) != essence(here.setting(*key))
        and not (key in there.doubtful and there.doubtful[key] == here.setting(*key))
    ]


def differences(there: Contents, here: Contents) -> Iterator[str]:
    for subject, number in sorted(there.versions.keys() | here.versions.keys()):
        theirs, ours = there.versions.get((subject, number)), here.versions.get((subject, number))
        if theirs and ours:
            yield from version_differences(theirs, ours, (*CONTENT, "deleted"))
        else:
            yield f"version {number} of {shown(subject)}: only {'there' if theirs else 'here'}"
    for kind, scope in differing_settings(there, here):
        sides = contrast(there.setting(kind, scope), here.setting(kind, scope))
        yield f"{kind} of {shown(scope)}: {sides}"
    for context in sorted(there.contexts ^ here.contexts):
        yield f"context {shown(context)}: only {'here' if context in here.contexts else 'there'}"
    yield from item_differences(there, here)


def counterparts(there: Contents, here: Contents) -> Iterator[tuple[Record, Record]]:
    """Each of our versions, after what has its number there and what has its id."""
    by_id = {(context_scope(subject), v["id"]): v for (subject, _), v in there.versions.items()}
    for (subject, number), ours in here.versions.items():
        numbered = there.versions.get((subject, number))
        holder = by_id.get((context_scope(subject), ours["id"]))
        for theirs in filter(None, (numbered, holder if holder is not numbered else None)):
            yield theirs, ours


def ignore_spelling(remote: Registry, there: Contents, here: Contents) -> None:
    """A registry reprints what is exported to it.  If it has its own way, its lookup can tell."""

    def is_reprint(pair: tuple[Record, Record]) -> bool:
        theirs, ours = pair
        if theirs["schema"] == expected.get((ours["subject"], ours["version"])):
            return True
        body = {key: ours[key] for key in CONTENT if key in ours and key != "id"}
        route = ("subjects", theirs["subject"])
        found = remote.call("POST", *route, body=body, absent=(403, 404, 422), deleted="true")
        return bool(found and found.get("schema") == theirs["schema"])

    pairs = [
        (theirs, ours)
        for theirs, ours in counterparts(there, here)
        if theirs["id"] == ours["id"] and theirs["schema"] != ours["schema"]
    ]
    expected = reprints() if pairs else {}
    verdicts = in_parallel("Spellings compared", is_reprint, pairs)
    for theirs, ours in itertools.compress(pairs, verdicts):
        theirs["schema"] = ours["schema"]
    if any(verdicts):
        print(f"{sum(verdicts)} texts are spelled differently there, and are the same schemas.")


def verify(there: Contents, here: Contents) -> int:
    found = list(differences(there, here))
    equal = f"Both sides hold the same {len(here.versions)} versions, configs and modes."
    print(*found, f"Differences: {len(found)}." if found else equal, sep="\n")
    return 1 if found else 0
