"""Routes that show a version history and restore a version, for each kind of versioned thing."""

import asyncio
from dataclasses import dataclass
from functools import partial
from itertools import takewhile

import sqlalchemy as sa
from fastapi import APIRouter, Response

from deskhand.assistants.equipment import assistant_names, equipment_of
from deskhand.base.etags import Precondition, etag
from deskhand.base.fields import Id
from deskhand.base.paging import Window
from deskhand.console.history.changes import load_texts, step_of
from deskhand.console.history.wording import Wording
from deskhand.console.shell.context import Admin, RequestContext, Staff
from deskhand.console.shell.translation import N_
from deskhand.operations.history import History, consequences_of, read_history, restore
from deskhand.versions.snapshot import Kind, changed_fields
from deskhand.versions.store import KEPT_VERSIONS

router = APIRouter()

_PAGE_SIZE = 10


@dataclass(frozen=True)
class _Subject:
    kind: Kind
    path: str
    title: str


def _add_routes(area: _Subject) -> None:
    @router.get(f"{area.path}/{{id}}/history", name=f"{area.kind}_history")
    async def show(ctx: Staff, id: Id, cursor: Id | None = None) -> Response:
        def read(conn: sa.Connection) -> tuple[History, Wording, dict[str, str]]:
            history, formatter = _read(conn, ctx, area.kind, id)
            shown = history.page(window).items
            return history, formatter, load_texts(conn, ctx.account_id, history, shown)

        window = Window(cursor, _PAGE_SIZE)
        history, formatter, texts = await ctx.db.read(read)
        step = partial(step_of, formatter, history, texts=texts)
        steps = await asyncio.to_thread(history.page(window).map, step)
        return ctx.render(
            "history/history.html", area=area, history=history, steps=steps, kept=KEPT_VERSIONS
        )

    @router.post(f"{area.path}/{{id}}/history/{{number}}/restore", name=f"restore_{area.kind}")
    async def restore_version(ctx: Admin, id: Id, number: Id) -> Response:
        form, page = await ctx.form(), f"{area.path}/{id}/history"
        history, formatter = await ctx.db.read(_read, ctx, area.kind, id)
        keep = "keep_secrets" in form
        if not changed_fields(history.present, history.target(number, keep_secrets=keep)):
            return ctx.done(page, ctx._("Nothing differs from this version."))
        confirmed = form.get("confirmed") == history.etag  # valid only for the version shown
        if not confirmed and (warnings := await _warnings(formatter, history, number, keep)):
            question = ctx._("Restore version {number}?", number=number)
            return ctx.ask("\n\n".join([*warnings, question]), about=history.etag)
        unchanged = Precondition(history.etag)
        await restore(ctx.app, ctx.actor, history, number, unchanged, keep_secrets=keep)
        return ctx.done(page, ctx._("Version {number} was restored.", number=number))


def _read(conn: sa.Connection, ctx: RequestContext, kind: Kind, id: int) -> tuple[History, Wording]:
    history = read_history(conn, ctx.app.vault, ctx.account_id, kind, id)
    if kind == "assistant":
        names = {tool.id: tool.title for tool in equipment_of(conn, ctx.account_id).tools}
    else:
        names = assistant_names(conn, ctx.account_id)
    return history, Wording(ctx, kind, names)


async def _warnings(formatter: Wording, history: History, number: int, keep: bool) -> list[str]:
    """Return what the admin must confirm before this version is restored."""
    ctx, _ = formatter.ctx, formatter.ctx._
    effects = await consequences_of(ctx.app, ctx.actor, history, number, keep_secrets=keep)
    warnings = []
    if seen := await ctx.version():
        warnings += _saves_since(formatter, history, seen)
    if effects.loosened:
        present, old = history.present.fields, history.fields_of(history.find(number))
        lines = formatter.changes(effects.loosened, present, old)
        warnings.append("\n".join([_("This version has less protection:"), *lines]))
    if effects.secrets:
        labels = formatter.labels(effects.secrets)
        warnings.append(
            _("These are set back too, and may no longer be valid: {fields}.", fields=labels)
        )
    if effects.removed:
        labels = formatter.labels(effects.removed)
        warnings.append(
            _("These do not fit this version, and are removed: {fields}.", fields=labels)
            if keep
            else _("This version lacks these, so they are removed: {fields}.", fields=labels)
        )
    if origin := effects.other_origin:
        warnings.append(
            _("The present credentials will be sent to another server: {address}", address=origin)
        )
    if effects.lapsing:
        warnings.append(formatter.expiry_warning(effects.lapsing))
    return warnings


def _saves_since(formatter: Wording, history: History, seen: str) -> list[str]:
    """Return a sentence for each person who has saved since the version with that ETag."""
    changed: dict[str | None, list[str]] = {}
    for version in takewhile(lambda v: etag(history.id, v.version) != seen, history.versions):
        if version.changed:
            changed.setdefault(version.by, []).extend(version.changed)
    return [
        formatter.ctx._("{who} has saved a newer version since you opened this page.", who=who)
        + f" ({formatter.labels(names)})"
        for who, names in changed.items()
    ]


_add_routes(_Subject("tool", "/tools", N_("Tools")))
_add_routes(_Subject("assistant", "/assistants", N_("Assistants")))
_add_routes(_Subject("document", "/knowledge", N_("Knowledge")))
