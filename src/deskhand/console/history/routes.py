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
from deskhand.console.shell.translation import marked
from deskhand.console.shell.visit import Admin, Staff, Visit
from deskhand.operations.history import History, consequences_of, read_history, restore
from deskhand.versions.snapshot import Kind, changed_fields
from deskhand.versions.store import KEPT_VERSIONS

router = APIRouter()

_PAGE_SIZE = 10


@dataclass(frozen=True)
class _Area:
    kind: Kind
    path: str
    title: str


def _add_routes(area: _Area) -> None:
    @router.get(f"{area.path}/{{id}}/history", name=f"{area.kind}_history")
    async def show(visit: Staff, id: Id, cursor: Id | None = None) -> Response:
        def read(conn: sa.Connection) -> tuple[History, Wording, dict[str, str]]:
            history, wording = _read(conn, visit, area.kind, id)
            shown = history.page(window).items
            return history, wording, load_texts(conn, visit.account_id, history, shown)

        window = Window(cursor, _PAGE_SIZE)
        history, wording, texts = await visit.app.db.read(read)
        step = partial(step_of, wording, history, texts=texts)
        steps = await asyncio.to_thread(history.page(window).map, step)
        return visit.page(
            "history/history.html", area=area, history=history, steps=steps, kept=KEPT_VERSIONS
        )

    @router.post(f"{area.path}/{{id}}/history/{{number}}/restore", name=f"restore_{area.kind}")
    async def restore_version(visit: Admin, id: Id, number: Id) -> Response:
        form, page = await visit.form(), f"{area.path}/{id}/history"
        history, wording = await visit.app.db.read(_read, visit, area.kind, id)
        keep = "keep_secrets" in form
        if not changed_fields(history.present, history.target(number, keep_secrets=keep)):
            return visit.done(page, visit._("Nothing differs from this version."))
        confirmed = form.get("confirmed") == history.etag  # a yes holds for one state alone
        if not confirmed and (warnings := await _warnings(wording, history, number, keep)):
            question = visit._("Restore version {number}?", number=number)
            return visit.ask("\n\n".join([*warnings, question]), about=history.etag)
        unchanged = Precondition(history.etag)
        await restore(visit.app, visit.actor, history, number, unchanged, keep_secrets=keep)
        return visit.done(page, visit._("Version {number} was restored.", number=number))


def _read(conn: sa.Connection, visit: Visit, kind: Kind, id: int) -> tuple[History, Wording]:
    history = read_history(conn, visit.app.vault, visit.account_id, kind, id)
    if kind == "assistant":
        names = {tool.id: tool.title for tool in equipment_of(conn, visit.account_id).tools}
    else:
        names = assistant_names(conn, visit.account_id)
    return history, Wording(visit, kind, names)


async def _warnings(wording: Wording, history: History, number: int, keep: bool) -> list[str]:
    visit, _ = wording.visit, wording.visit._
    effects = await consequences_of(visit.app, visit.actor, history, number, keep_secrets=keep)
    warnings = []
    if seen := await visit.version():
        warnings += _saves_since(wording, history, seen)
    if effects.loosened:
        present, old = history.present.fields, history.fields_of(history.find(number))
        lines = wording.changes(effects.loosened, present, old)
        warnings.append("\n".join([_("This version has less protection:"), *lines]))
    if effects.secrets:
        labels = wording.labels(effects.secrets)
        warnings.append(
            _("These are set back too, and may no longer be valid: {fields}.", fields=labels)
        )
    if effects.removed:
        labels = wording.labels(effects.removed)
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
        warnings.append(wording.lapsing(effects.lapsing))
    return warnings


def _saves_since(wording: Wording, history: History, seen: str) -> list[str]:
    """Return a sentence for each person who has saved since the version with that ETag."""
    changed: dict[str | None, list[str]] = {}
    for version in takewhile(lambda v: etag(history.id, v.version) != seen, history.versions):
        if version.changed:
            changed.setdefault(version.by, []).extend(version.changed)
    return [
        wording.visit._("{who} has saved a newer version since you opened this page.", who=who)
        + f" ({wording.labels(names)})"
        for who, names in changed.items()
    ]


_add_routes(_Area("tool", "/tools", marked("Tools")))
_add_routes(_Area("assistant", "/assistants", marked("Assistants")))
_add_routes(_Area("document", "/knowledge", marked("Knowledge")))
