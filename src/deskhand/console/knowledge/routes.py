from typing import Annotated

from fastapi import APIRouter, Path, Query, Response

from deskhand.assistants.equipment import assistant_names
from deskhand.base.bodies import MEGABYTE
from deskhand.base.errors import Invalid
from deskhand.base.etags import Precondition
from deskhand.base.fields import MAX_ID
from deskhand.base.files import load_file
from deskhand.base.jsontext import JsonObject
from deskhand.base.paging import Page, Window
from deskhand.console.assistants.preparing import watch
from deskhand.console.shell.translation import marked
from deskhand.console.shell.visit import Admin, Staff, Visit
from deskhand.knowledge import manage, store
from deskhand.knowledge.definition import Upload
from deskhand.knowledge.document import Document
from deskhand.knowledge.forms import read_form
from deskhand.knowledge.readers import MAX_FILE_BYTES

router = APIRouter(prefix="/knowledge")

_PathId = Annotated[int, Path(ge=1, le=MAX_ID)]
_OptionalId = Annotated[int | None, Query(ge=1, le=MAX_ID)]

_PASSAGES = 5  # as many as an assistant is given


@router.get("")
async def documents(visit: Staff, cursor: _OptionalId = None) -> Response:
    return visit.page(
        "knowledge/list.html",
        page=await _listed(visit, cursor, None),
        assistants=await visit.app.db.read(assistant_names, visit.account_id),
        max_megabytes=MAX_FILE_BYTES // MEGABYTE,
    )


@router.get("/rows")
async def rows(visit: Staff, cursor: _OptionalId = None) -> Response:
    assistants = await visit.app.db.read(assistant_names, visit.account_id)
    page = await _listed(visit, cursor, None)
    return visit.page("knowledge/rows.html", page=page, assistants=assistants)


@router.get("/search")
async def search(
    visit: Staff, q: Annotated[str, Query(max_length=2000)] = "", assistant_id: _OptionalId = None
) -> Response:
    passages = None
    if q.strip():
        passages = await visit.app.knowledge.search(
            visit.account_id, q, limit=_PASSAGES, assistant_id=assistant_id
        )
    return visit.page("knowledge/found.html", passages=passages)


@router.post("")
async def add(visit: Admin) -> Response:
    await manage.add_document(visit.app.db, visit.actor, *await _submission(visit))
    return visit.done(toast=visit._("Added"))


@router.get("/{id}")
async def document(visit: Staff, id: _PathId, cursor: _OptionalId = None) -> Response:
    found = await visit.app.db.read(store.get_document, visit.account_id, id)
    return visit.page(
        "knowledge/document.html",
        document=found,
        text=await _pasted_text(visit, found),
        page=await _listed(visit, cursor, found),
        assistants=await visit.app.db.read(assistant_names, visit.account_id),
    )


@router.get("/{id}/state")
async def state(visit: Staff, id: _PathId, cursor: _OptionalId = None) -> Response:
    found = await visit.app.db.read(store.get_document, visit.account_id, id)
    page = await _listed(visit, cursor, found)
    return visit.page("knowledge/state.html", document=found, page=page)


@router.post("/{id}")
async def change(visit: Admin, id: _PathId) -> Response:
    values, upload = await _submission(visit)
    unchanged = Precondition(values.pop("version", None) or None)
    await manage.change_document(visit.app.db, visit.actor, id, values, upload, unchanged)
    return visit.done(toast=visit._("Saved"))


@router.post("/{id}/refresh")
async def refresh(visit: Admin, id: _PathId) -> Response:
    await visit.app.db.write(manage.refresh_document, visit.account_id, id)
    return visit.done()


@router.post("/{id}/delete")
async def delete(visit: Admin, id: _PathId) -> Response:
    await visit.app.knowledge.delete(visit.actor, id)
    return visit.done("/knowledge", visit._("The document was deleted."))


async def _listed(visit: Visit, cursor: int | None, parent: Document | None) -> Page[Document]:
    page = await visit.app.db.read(
        store.list_documents,
        visit.account_id,
        Window(cursor),
        parent.id if parent else None,
        newest_first=parent is None,  # so that an upload is seen
    )
    waiting = any(each and each.status == "pending" for each in (parent, *page.items))
    if waiting and (embedder := visit.app.knowledge.index.embedder):
        watch(visit, embedder)
    return page


async def _pasted_text(visit: Visit, document: Document) -> str | None:
    if document.kind != "text" or not document.file_token:
        return None
    return (await visit.app.db.read(load_file, document.file_token)).content.decode()


async def _submission(visit: Visit) -> tuple[JsonObject, Upload | None]:
    """Every form here is multipart, since a pasted text can be as large as a file."""
    if not visit.request.headers.get("content-type", "").startswith("multipart/"):
        raise Invalid("This page is out of date. Reload it and try again.")
    values, upload = await read_form(visit.request)
    values.pop("csrf", None)  # every form carries it, and `Admin` has checked it
    if readers := values.pop("readers", None):
        if readers == "chosen" and not values.get("assistant_ids"):
            raise Invalid(marked("Tick at least one assistant."), field="assistant_ids")
        if readers != "chosen":
            values["assistant_ids"] = None
    for name in ("text", "description"):
        if name in values:
            values[name] = values[name].replace("\r\n", "\n")
    return values, upload
