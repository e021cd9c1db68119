"""Works out, for the history page, how each version differs from the one before."""

from dataclasses import dataclass

import sqlalchemy as sa
from pydantic import BaseModel

from deskhand.assistants.definition import AssistantFields
from deskhand.base.bodies import MEGABYTE
from deskhand.base.jsontext import JsonObject
from deskhand.console.history.difference import Line, compare
from deskhand.console.history.wording import LABELS, Wording
from deskhand.conversations.sentences import STANDARD
from deskhand.operations.history import History, load_content
from deskhand.tools.definition import OpenFields
from deskhand.versions.snapshot import changed_fields
from deskhand.versions.store import Version

_MAX_TEXT_BYTES = MEGABYTE  # a longer one is shown by its size
_SHORT = 48  # characters of a value that reads well beside an arrow
_MODELS: dict[str, type[BaseModel]] = {"tool": OpenFields, "assistant": AssistantFields}


@dataclass(frozen=True)
class Change:
    label: str
    is_secret: bool = False
    old: str = ""
    new: str = ""
    lines: list[Line] | None = None  # in place of `old` and `new`, where those are long


@dataclass(frozen=True)
class Step:
    version: Version
    is_oldest: bool  # it has nothing to be compared with, and shows what it holds
    changes: list[Change]
    restores: str  # the labels of the fields in which it differs from the present
    restores_secrets: bool


def load_texts(
    conn: sa.Connection, account_id: int, history: History, shown: list[Version]
) -> dict[str, str]:
    """Return the pasted texts that these versions are compared by, under their digests."""
    numbers = {each.version - back for each in shown for back in (0, 1)}
    snapshots = [each.snapshot for each in history.versions if each.version in numbers]
    wanted = {
        text["sha256"]: snapshot
        for snapshot in snapshots
        if (text := snapshot.fields.get("text")) and text["size"] <= _MAX_TEXT_BYTES
    }
    return {
        digest: load_content(conn, account_id, snapshot).content.decode()
        for digest, snapshot in wanted.items()
    }


def step_of(formatter: Wording, history: History, version: Version, texts: dict[str, str]) -> Step:
    """Return a version with its changed fields, in the order of the editor."""
    is_oldest = version is history.versions[-1]
    new, secrets = history.fields_of(version), version.snapshot.secrets
    if is_oldest:
        old, defaults = {}, _defaults(history.kind)
        changed = [name for name in new if new[name] != defaults.get(name)]
    else:
        before = history.find(version.version - 1)
        old, changed = history.fields_of(before), version.changed
        for name, entered in version.snapshot.as_entered.items():
            if old[name] == new[name]:
                old[name], new[name] = before.snapshot.as_entered[name], entered
    by_label: dict[str, list[str]] = {}
    for name in dict.fromkeys([*LABELS[history.kind], *changed]):  # in the editor's order
        if name in changed:
            by_label.setdefault(formatter.label(name), []).append(name)
    changes = [
        Change(label, is_secret=True)
        if names[0] in secrets
        else _change(label, *_as_texts(formatter, names, old, new, texts))
        for label, names in by_label.items()
    ]
    differing = changed_fields(history.present, version.snapshot)
    has_secrets = any(name in secrets for name in differing)
    return Step(version, is_oldest, changes, formatter.labels(differing), has_secrets)


def _defaults(kind: str) -> JsonObject:
    own = vars(_MODELS[kind].model_construct()) if kind in _MODELS else {}
    return own | {"approval": "none", "sitemap": False}


def _as_texts(
    formatter: Wording, names: list[str], old: JsonObject, new: JsonObject, texts: dict[str, str]
) -> list[str]:
    sides = (old, new)
    if names == ["sentences"]:
        return _sentences(formatter.ctx.language, old.get("sentences"), new["sentences"])
    if names == ["text"]:
        digests = [side.get("text") and side["text"]["sha256"] for side in sides]
        if all(digest in texts for digest in digests if digest):
            return [texts.get(digest or "", "") for digest in digests]
    return [
        "\n".join(filter(None, (formatter.value(n, side[n]) for n in names if n in side)))
        for side in sides
    ]


def _sentences(language: str, old: JsonObject | None, new: JsonObject) -> list[str]:
    """Return the changed fixed sentences before and after, with the standard text where unset."""
    if old is None:
        return ["", "\n".join(new.values())]
    keys = [key for key in STANDARD if old.get(key) != new.get(key)]
    return [
        "\n".join(own.get(key) or STANDARD[key][language] for key in keys) for own in (old, new)
    ]


def _change(label: str, old: str, new: str) -> Change:
    old, new = (text.replace("\r\n", "\n") for text in (old, new))
    if old == new or all(len(text) <= _SHORT and "\n" not in text for text in (old, new)):
        return Change(label, old=old, new=new)
    return Change(label, old=old, new=new, lines=compare(old, new))
