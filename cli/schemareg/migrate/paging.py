"""Whole lists from a registry that may page them."""

from typing import Any

from schemareg.client import Registry
from schemareg.terminal import Failure, say, shown

PAGE = 1000


def get_all(remote: Registry, *path: object, **query: Any) -> list[Any]:
    """A list of names or numbers, from a server that pages it or one that does not."""
    items: dict[Any, None] = {}
    while page := remote.get(*path, **query, offset=len(items) or None):
        if not isinstance(page, list):
            raise Failure(f"{remote.address} is not a schema registry: it sent {shown(page)}")
        known = len(items)
        items.update(dict.fromkeys(page))
        if len(items) == known:
            if known == PAGE:
                say(
                    f"Warning: the source lists exactly {PAGE} {path[-1]} and cannot page. "
                    "If it has more, raise its limit (Apicurio's is apicurio.ccompat.max-subjects)."
                )
            break
    return list(items)
