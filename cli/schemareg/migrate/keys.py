"""Encryption keys and associations: reading another registry's, comparing and sending them."""

from collections.abc import Iterator

from schemareg.client import Record, Registry
from schemareg.migrate.contents import Contents
from schemareg.migrate.paging import get_all
from schemareg.terminal import Failure

KEKS = ("dek-registry", "v1", "keks")
ALGORITHMS = ("AES128_GCM", "AES256_GCM", "AES256_SIV")

# What both sides must agree on, besides being deleted or not.
COMPARED = {
    "kek": ("kmsType", "kmsKeyId", "kmsProps", "doc"),
    "dek": ("encryptedKeyMaterial",),
    "association": ("resourceName", "resourceNamespace", "subject"),
}


def read_keys(remote: Registry, contents: Contents) -> None:
    """A shared KEK's DEKs come with their clear key, which goes no further."""
    for name in get_all(remote, *KEKS, deleted="true"):
        contents.add_item("kek", remote.call("GET", *KEKS, name, deleted="true"))
        for subject in get_all(remote, *KEKS, name, "deks", deleted="true"):
            route = (*KEKS, name, "deks", subject, "versions")
            for algorithm in ALGORITHMS:
                for number in get_all(remote, *route, algorithm=algorithm, deleted="true"):
                    dek = remote.call("GET", *route, number, algorithm=algorithm, deleted="true")
                    dek.pop("keyMaterial", None)
                    contents.add_item("dek", dek)


def read_associations(remote: Registry, contents: Contents) -> None:
    offset = 0
    while page := remote.get("associations", "resources", "-", "-", offset=offset):
        known = len(contents.items)
        for association in page:
            contents.add_item("association", association)
        if len(contents.items) == known:
            break
        offset += len(page)


def differing_members(kind: str, theirs: Record, ours: Record) -> list[str]:
    return [key for key in COMPARED[kind] if (theirs.get(key) or None) != (ours.get(key) or None)]


def item_differences(there: Contents, here: Contents) -> Iterator[str]:
    """Members are named and not shown, since they may be keys or logins."""
    for key in sorted(there.items.keys() | here.items.keys()):
        theirs, ours = there.items.get(key), here.items.get(key)
        if not (theirs and ours):
            yield f"{' '.join(key)}: only {'there' if theirs else 'here'}"
        elif members := differing_members(key[0], theirs, ours):
            yield f"{' '.join(key)}: differs in {', '.join(members)}"
        elif theirs.get("deleted", False) != ours.get("deleted", False):
            yield f"{' '.join(key)}: deleted only {'there' if theirs.get('deleted') else 'here'}"


def missing_items(there: Contents, here: Contents) -> list[tuple[str, Record]]:
    """What an export must send.  It overwrites nothing, so a difference stops it."""
    for key in there.items.keys() & here.items.keys():
        if members := differing_members(key[0], there.items[key], here.items[key]):
            raise Failure(f"{' '.join(key)} has another {members[0]} there, so nothing was sent")
    return [(key[0], item) for key, item in here.items.items() if key not in there.items]


def send_item(remote: Registry, kind: str, item: Record) -> None:
    def only(*keys: str) -> Record:
        return {key: item[key] for key in keys if key in item}

    if kind == "kek":
        remote.call("POST", *KEKS, body=item)
    elif kind == "dek":
        body = only("subject", "version", "algorithm", "encryptedKeyMaterial", "deleted")
        remote.call("POST", *KEKS, item["kekName"], "deks", body=body)
    else:
        resource = only("resourceId", "resourceName", "resourceNamespace")
        links = [only("subject", "associationType")]
        remote.call("POST", "associations", body=resource | {"associations": links})
