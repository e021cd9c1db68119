"""Routes that show a version history and restore a version, for each kind of versioned thing."""

import asyncio
from dataclasses import dataclass
from functools import partial
from itertools import takewhile

import sqlalchemy as sa
from fastapi import APIRouter, Response
from pydantic import BaseModel

from deskhand.assistants.assignable import assistant_names, list_assignable
from deskhand.assistants.definition import AssistantFields
from deskhand.base.etags import Precondition, etag
from deskhand.base.jsontext import JsonObject
from deskhand.base.pagination import PageRequest
from deskhand.base.request_body import MEGABYTE
from deskhand.base.validation import Id
from deskhand.console.history.formatter import LABELS, FieldFormatter
from deskhand.console.history.text_diff import DiffLine, diff_texts
from deskhand.console.shell.context import Admin, RequestContext, Staff
from deskhand.console.shell.translation import N_
from deskhand.conversations.sentences import ENGLISH, standard_sentences
from deskhand.operations.version_history import (
    History,
    load_content,
    preview_restore,
    read_history,
    restore,
)
from deskhand.tools.definition import OpenFields
from deskhand.versions.store import KEPT_VERSIONS, StoredVersion, SubjectKind, changed_fields

router = APIRouter()

_PAGE_SIZE = 10

_MAX_TEXT_BYTES = MEGABYTE  # a longer one is shown by its size
_SHORT = 48  # characters of a value that reads well beside an arrow
_MODELS: dict[str, type[BaseModel]] = {"tool": OpenFields, "assistant": AssistantFields}


@dataclass(frozen=True)
class _Subject:
    kind: SubjectKind
    path: str
    title: str


@dataclass(frozen=True)
class FieldChange:
    label: str
    is_secret: bool = False
    old: str = ""
    new: str = ""
    lines: list[DiffLine] | None = None  # in place of `old` and `new`, where those are long


@dataclass(frozen=True)
class VersionDiff:
    version: StoredVersion
    is_oldest: bool  # it has nothing to be compared with, and shows what it holds
    changes: list[FieldChange]
    restores: str  # the labels of the fields in which it differs from the present
    restores_secrets: bool


def _add_routes(area: _Subject) -> None:
    @router.get(f"{area.path}/{{id}}/history", name=f"{area.kind}_history")
    async def show(ctx: Staff, id: Id, cursor: Id | None = None) -> Response:
        def read(conn: sa.Connection) -> tuple[History, FieldFormatter, dict[str, str]]:
            history, fmt = _read(conn, ctx, area.kind, id)
            shown = history.page(window).items
            return history, fmt, _load_texts(conn, ctx.account_id, history, shown)

        window = PageRequest(cursor, _PAGE_SIZE)
        history, fmt, texts = await ctx.db.read(read)
        step = partial(_diff_version, fmt, history, texts=texts)
        steps = await asyncio.to_thread(history.page(window).map, step)
        return ctx.render(
            "history/history.html", area=area, history=history, steps=steps, kept=KEPT_VERSIONS
        )

    @router.post(f"{area.path}/{{id}}/history/{{number}}/restore", name=f"restore_{area.kind}")
    async def restore_version(ctx: Admin, id: Id, number: Id) -> Response:
        form, page = await ctx.form(), f"{area.path}/{id}/history"
        history, fmt = await ctx.db.read(_read, ctx, area.kind, id)
        keep = "keep_secrets" in form
        if not changed_fields(history.present, history.target(number, keep_secrets=keep)):
            return ctx.done(page, ctx._("Nothing differs from this version."))
        confirmed = form.get("confirmed") == history.etag  # valid only for the version shown
        if not confirmed and (warnings := await _warnings(fmt, history, number, keep)):
            question = ctx._("Restore version {number}?", number=number)
            return ctx.ask("\n\n".join([*warnings, question]), about=history.etag)
        unchanged = Precondition(history.etag)
        await restore(ctx.app, ctx.actor, history, number, unchanged, keep_secrets=keep)
        return ctx.done(page, ctx._("Version {number} was restored.", number=number))


def _read(
    conn: sa.Connection, ctx: RequestContext, kind: SubjectKind, id: int
) -> tuple[History, FieldFormatter]:
    history = read_history(conn, ctx.app.vault, ctx.account_id, kind, id)
    if kind == "assistant":
        names = {tool.id: tool.title for tool in list_assignable(conn, ctx.account_id).tools}
    else:
        names = assistant_names(conn, ctx.account_id)
    return history, FieldFormatter(ctx, kind, names)


async def _warnings(fmt: FieldFormatter, history: History, number: int, keep: bool) -> list[str]:
    """Return what the admin must confirm before this version is restored."""
    ctx, _ = fmt.ctx, fmt.ctx._
    effects = await preview_restore(ctx.app, ctx.actor, history, number, keep_secrets=keep)
    warnings = []
    if seen := await ctx.version():
        warnings += _saves_since(fmt, history, seen)
    if effects.loosened:
        present, old = history.present.fields, history.fields_of(history.find(number))
        lines = fmt.changes(effects.loosened, present, old)
        warnings.append("\n".join([_("This version has less protection:"), *lines]))
    if effects.secrets:
        text = N_("These are set back too, and may no longer be valid: {fields}.")
        warnings.append(_(text, fields=fmt.labels(effects.secrets)))
    if effects.removed:
        unfit = N_("These do not fit this version, and are removed: {fields}.")
        text = unfit if keep else N_("This version lacks these, so they are removed: {fields}.")
        warnings.append(_(text, fields=fmt.labels(effects.removed)))
    if effects.other_origin:
        text = N_("The present credentials will be sent to another server: {address}")
        warnings.append(_(text, address=effects.other_origin))
    if effects.lapsing:
        warnings.append(fmt.expiry_warning(effects.lapsing))
    return warnings


def _saves_since(fmt: FieldFormatter, history: History, seen: str) -> list[str]:
    """Return a sentence for each person who has saved since the version with that ETag."""
    changed: dict[str | None, list[str]] = {}
    for version in takewhile(lambda v: etag(history.id, v.version) != seen, history.versions):
        if version.changed:
            changed.setdefault(version.by, []).extend(version.changed)
    return [
        fmt.ctx._("{who} has saved a newer version since you opened this page.", who=who)
        + f" ({fmt.labels(names)})"
        for who, names in changed.items()
    ]


def _load_texts(
    conn: sa.Connection, account_id: int, history: History, shown: list[StoredVersion]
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


def _diff_version(
    fmt: FieldFormatter, history: History, version: StoredVersion, texts: dict[str, str]
) -> VersionDiff:
    """Return a version with its changed fields, in the order of the editor."""
    is_oldest = version is history.versions[-1]
    new, secrets = history.fields_of(version), version.snapshot.secrets
    if is_oldest:
        own = vars(_MODELS[history.kind].model_construct()) if history.kind in _MODELS else {}
        old, defaults = {}, own | {"approval": "none", "sitemap": False}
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
            by_label.setdefault(fmt.label(name), []).append(name)
    changes = [
        FieldChange(label, is_secret=True)
        if names[0] in secrets
        else _change(label, *_as_texts(fmt, names, old, new, texts))
        for label, names in by_label.items()
    ]
    differing = changed_fields(history.present, version.snapshot)
    has_secrets = any(name in secrets for name in differing)
    return VersionDiff(version, is_oldest, changes, fmt.labels(differing), has_secrets)


def _as_texts(
    fmt: FieldFormatter, names: list[str], old: JsonObject, new: JsonObject, texts: dict[str, str]
) -> list[str]:
    sides = (old, new)
    if names == ["sentences"]:
        return _sentences(fmt, old.get("sentences"), new["sentences"])
    if names == ["text"]:
        digests = [side.get("text") and side["text"]["sha256"] for side in sides]
        if all(digest in texts for digest in digests if digest):
            return [texts.get(digest or "", "") for digest in digests]
    return [
        "\n".join(filter(None, (fmt.value(n, side[n]) for n in names if n in side)))
        for side in sides
    ]


def _sentences(fmt: FieldFormatter, old: JsonObject | None, new: JsonObject) -> list[str]:
    """Return the changed fixed sentences before and after, with the standard text where unset."""
    standard, as_text = standard_sentences(fmt.ctx.language), fmt.by_language
    if old is None:
        return ["", "\n".join(map(as_text, new.values()))]
    keys = [key for key in ENGLISH if old.get(key) != new.get(key)]
    return ["\n".join(as_text(own.get(key) or standard[key]) for key in keys) for own in (old, new)]


def _change(label: str, old: str, new: str) -> FieldChange:
    old, new = (text.replace("\r\n", "\n") for text in (old, new))
    if old == new or all(len(text) <= _SHORT and "\n" not in text for text in (old, new)):
        return FieldChange(label, old=old, new=new)
    return FieldChange(label, old=old, new=new, lines=diff_texts(old, new))


_add_routes(_Subject("tool", "/tools", N_("Tools")))
_add_routes(_Subject("assistant", "/assistants", N_("Assistants")))
_add_routes(_Subject("document", "/knowledge", N_("Knowledge")))
