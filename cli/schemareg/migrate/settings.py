"""Reading another registry's configs and modes, and telling its own from the inherited.

Confluent answers 404 for a subject that has no setting of its own.  Others answer for every
subject: Karapace with the default mode, and Apicurio with the default mode and the level NONE.
Copying those answers would pin each subject to today's mode and switch off its checks.  So a
source is believed only once it has shown that it can say "none".  Otherwise what may be such a
stock answer is left out, the subject follows the default, and the user is told.
"""

from collections.abc import Sequence
from typing import Any

from schemareg.client import ErrorAnswer, Registry, in_parallel
from schemareg.migrate.contents import BUILT_IN, DEFAULT_SCOPE, GLOBAL_SCOPE, Contents
from schemareg.terminal import counted, say, shown

# The error codes for "this subject has none of its own".
NOT_SET = {"config": 40408, "mode": 40409}
UNUSED_SUBJECT = "schemareg-migrate-unused-subject"


def ask(remote: Registry, kind: str, scope: str, in_effect: bool = False) -> Any:
    """A scope's own setting, or the one in effect, as it always is for the default scope."""
    path = (kind,) if scope == DEFAULT_SCOPE else (kind, scope)
    flag = "true" if in_effect or scope == DEFAULT_SCOPE else None
    # A release that does not know this scope may call it an invalid subject.
    absent = (404, 405, 501, *([422] if scope == GLOBAL_SCOPE else []))
    answer = remote.call("GET", *path, absent=absent, defaultToGlobal=flag)
    return answer.get("mode") if answer and kind == "mode" else answer


def can_say_none(remote: Registry, contents: Contents, kind: str) -> bool:
    """A 404 for a subject that is deleted or unknown proves nothing, unless by its code."""
    live = {subject for (subject, _), row in contents.versions.items() if not row["deleted"]}
    if any((kind, subject) not in contents.settings for subject in live):
        return True
    try:
        remote.call("GET", kind, UNUSED_SUBJECT)
    except ErrorAnswer as error:
        return error.code == NOT_SET[kind]
    return False


def is_none(config: Any) -> bool:
    return isinstance(config, dict) and config.get("compatibilityLevel") == "NONE"


def leave_out_stock_answers(remote: Registry, contents: Contents, kind: str) -> None:
    default = contents.setting(kind, DEFAULT_SCOPE)
    own = {s: v for (k, s), v in contents.settings.items() if k == kind and s != DEFAULT_SCOPE}
    # With a stock answer of NONE, any other level is the subject's own.
    suspects = [scope for scope, value in own.items() if is_none(value)] or list(own)
    answers = in_parallel(f"Inherited {kind}s read", lambda s: ask(remote, kind, s, True), suspects)
    in_effect = dict(zip(suspects, answers, strict=True))
    # If asking for the level in effect changes some answer, a NONE that stays is meant.
    honours_flag = any(value and value != own[scope] for scope, value in in_effect.items())

    doubted = []
    for scope, value in in_effect.items():
        if value == contents.settings.get((kind, DEFAULT_SCOPE), default) or (
            is_none(own[scope]) and not (honours_flag and is_none(value))
        ):
            del contents.settings[kind, scope]
            if value == own[scope]:
                contents.doubtful[kind, scope] = value
                doubted += [] if scope.endswith(":") else [scope]
    if doubted:
        answer, follows = own[doubted[0]], default
        if kind == "config":
            answer, follows = answer.get("compatibilityLevel"), follows["compatibilityLevel"]
        say(
            f"Warning: the source does not say which subjects have a {kind} of their own. "
            f"It answers {answer} for {counted(len(doubted), 'subject')}, which here follow the "
            f"default, {follows}. Set any that is meant to differ: {shown(doubted)}"
        )


def read_settings(remote: Registry, contents: Contents, scopes: Sequence[str]) -> None:
    """Add the settings of these scopes to "contents", which has the versions already."""
    keys = [(kind, scope) for scope in scopes for kind in BUILT_IN]
    answers = in_parallel("Configs and modes read", lambda key: ask(remote, *key), keys)
    contents.settings |= {key: value for key, value in zip(keys, answers, strict=True) if value}

    for kind in BUILT_IN:
        if (kind, DEFAULT_SCOPE) not in contents.settings:
            default = shown(contents.setting(kind, DEFAULT_SCOPE))
            say(f"Warning: the source does not tell its default {kind}, so {default} is assumed.")
        if not can_say_none(remote, contents, kind):
            leave_out_stock_answers(remote, contents, kind)
            continue
        # Before the global scope existed, only a context's answer showed the server's own default.
        for scope in (f":{name}:" for name in sorted(contents.contexts)):
            value = ask(remote, kind, scope, in_effect=True)
            if value and value != contents.setting(kind, GLOBAL_SCOPE):
                contents.settings.setdefault((kind, scope), value)
    if is_none(contents.settings.get(("config", DEFAULT_SCOPE))):
        say("Warning: the source's default level is NONE, under which any change is accepted.")
