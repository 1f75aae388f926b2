"""Copying the database's registry into another, through its IMPORT mode."""

from typing import Any

from schemareg.client import Registry
from schemareg.migrate.compare import counterparts, differing_settings, version_differences
from schemareg.migrate.contents import CONTENT, DEFAULT_SCOPE, GLOBAL_SCOPE, Contents
from schemareg.migrate.keys import missing_items, send_item
from schemareg.terminal import Failure, say, shown, with_progress


def check_for_clashes(there: Contents, here: Contents) -> None:
    """A registry in IMPORT mode may overwrite a version, so this looks before anything is sent."""
    for theirs, ours in counterparts(there, here):
        for difference in version_differences(theirs, ours, CONTENT):
            other = f"version {theirs['version']} of {shown(theirs['subject'])}"
            raise Failure(f"{difference}; it clashes with {other} there, so nothing was sent")


def write_setting(remote: Registry, kind: str, scope: str, value: Any, old: Any = None) -> None:
    path = (kind,) if scope == DEFAULT_SCOPE else (kind, scope)
    if value is None:
        remote.call("DELETE", *path, absent=(404,))
    elif kind == "mode":
        remote.call("PUT", *path, body={"mode": value}, force="true")
    else:
        patch = {**dict.fromkeys(old or ()), **value}
        patch["compatibility"] = patch.pop("compatibilityLevel")
        remote.call("PUT", *path, body=patch)


def export(remote: Registry, there: Contents, here: Contents, dry_run: bool) -> None:
    """Only the scopes that change enter IMPORT mode, so the rest of that registry keeps working."""
    check_for_clashes(there, here)
    items = missing_items(there, here)
    missing = [version for key, version in here.versions.items() if key not in there.versions]
    # The database lists references first, so in reverse the referrers are deleted first.
    deleted = [
        key
        for key, version in reversed(here.versions.items())
        if version["deleted"] and not there.versions.get(key, {}).get("deleted")
    ]
    ours = {GLOBAL_SCOPE, DEFAULT_SCOPE, *(s for s, _ in here.versions)}
    ours |= {scope for _, scope in here.settings}
    settings = [key for key in differing_settings(there, here) if key[1] in ours]
    configs = [scope for kind, scope in settings if kind == "config"]
    modes = [scope for kind, scope in settings if kind == "mode"]
    scopes = sorted({*(v["subject"] for v in missing), *(s for s, _ in deleted), *configs})
    opened = []
    if not dry_run:
        try:
            for scope in with_progress("Scopes put in IMPORT mode", scopes, len(scopes)):
                write_setting(remote, "mode", scope, "IMPORT")
                opened.append(scope)
            for version in with_progress("Versions sent", missing, len(missing)):
                body = {key: version[key] for key in ("version", *CONTENT) if key in version}
                remote.call("POST", "subjects", version["subject"], "versions", body=body)
            for subject, number in with_progress("Versions deleted", deleted, len(deleted)):
                remote.call("DELETE", "subjects", subject, "versions", number, absent=(404,))
            for kind, item in with_progress("Keys and associations sent", items, len(items)):
                send_item(remote, kind, item)
            for scope in configs:
                new, old = here.setting("config", scope), there.setting("config", scope)
                write_setting(remote, "config", scope, new, old)
        except Failure as failure:
            say(f"migrate: {failure}")
            for scope in opened:
                write_setting(remote, "mode", scope, there.setting("mode", scope))
            raise Failure("the export stopped part-way; run it again to send the rest") from failure
        for scope in sorted({*opened, *modes}):
            write_setting(remote, "mode", scope, here.setting("mode", scope))
    print(
        f"{'Would export' if dry_run else 'Exported'} {len(missing)} versions; "
        f"{len(deleted)} deleted; {len(configs)} configs, {len(modes)} modes."
    )
    if items:
        print(f"Keys and associations: {len(items)}.")
