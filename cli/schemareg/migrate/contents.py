"""What one side of a move holds."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from schemareg.client import Record

DEFAULT_SCOPE = ":.:"
GLOBAL_SCOPE = ":.__GLOBAL:"
BUILT_IN: Record = {"config": {"compatibilityLevel": "BACKWARD"}, "mode": "READWRITE"}
CONTENT = ("id", "schemaType", "schema", "references", "metadata", "ruleSet")
# The members that tell one key or association from another.
IDENTITY = {
    "kek": ("name",),
    "dek": ("kekName", "subject", "algorithm", "version"),
    "association": ("resourceId", "associationType"),
}


def context_scope(subject: str) -> str:
    return f":{subject.split(':')[1]}:" if subject.startswith(":.") else DEFAULT_SCOPE


@dataclass
class Contents:
    """All that one side holds, in the shapes that schemareg.import_registry() takes."""

    versions: dict[tuple[str, int], Record] = field(default_factory=dict)
    settings: dict[tuple[str, str], Any] = field(default_factory=dict)  # by kind and scope
    # Answers that the source may also give for a scope that has no setting.
    doubtful: dict[tuple[str, str], Any] = field(default_factory=dict)
    contexts: set[str] = field(default_factory=set)
    items: dict[tuple[str, ...], Record] = field(default_factory=dict)  # by kind and identity
    max_id: int = 0

    def add_item(self, kind: str, item: Record) -> None:
        identity = (json.dumps(item[member], ensure_ascii=False) for member in IDENTITY[kind])
        key = (kind, *identity)
        self.items[key] = item

    def setting(self, kind: str, scope: str) -> Any:
        """A config or mode as REST shows it, which for two scopes is never absent."""
        own = self.settings.get((kind, scope))
        if own is not None:
            return {**BUILT_IN[kind], **own} if kind == "config" else own
        if scope == DEFAULT_SCOPE:
            return self.setting(kind, GLOBAL_SCOPE)
        return BUILT_IN[kind] if scope == GLOBAL_SCOPE else None

    def records(self) -> Iterator[Record]:
        yield from ({"context": context} for context in sorted(self.contexts))
        yield from self.versions.values()
        for (kind, scope), value in self.settings.items():
            yield {"subject": scope, kind: value}
        yield from ({key[0]: item} for key, item in self.items.items())
        yield {"maxId": self.max_id}


def removals(source: Contents, here: Contents) -> Iterator[Record]:
    for (subject, number), version in here.versions.items():
        if source.versions.get((subject, number), {}).get("id") != version["id"]:
            yield {"subject": subject, "version": number, "id": version["id"], "purged": True}
    for kind, scope in here.settings.keys() - source.settings.keys():
        yield {"subject": scope, kind: None}
    for key in here.items.keys() - source.items.keys():
        if key[0] == "association":
            yield {"association": here.items[key] | {"deleted": True}}
