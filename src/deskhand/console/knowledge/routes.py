"""Routes that list, add, edit, search and delete documents."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from deskhand.assistants.assignable import assistant_names
from deskhand.base.errors import Invalid
from deskhand.base.etags import Precondition
from deskhand.base.files import load_file
from deskhand.base.jsontext import JsonObject
from deskhand.base.pagination import MAX_PAGE_SIZE, Page, PageRequest
from deskhand.base.request_body import MEGABYTE
from deskhand.base.validation import MAX_ID, Id
from deskhand.console.assistants.model_status import watch_model
from deskhand.console.shell.context import Admin, RequestContext, Staff
from deskhand.console.shell.translation import N_
from deskhand.knowledge import manage, store
from deskhand.knowledge.definition import Upload
from deskhand.knowledge.document import Document
from deskhand.knowledge.knowledge_base import Excerpt
from deskhand.knowledge.multipart import read_form
from deskhand.knowledge.readers import MAX_FILE_BYTES

router = APIRouter(prefix="/knowledge")


_PASSAGES = 5  # as many as an assistant is given
_After = Annotated[int | None, Query(ge=0, le=MAX_ID)]  # the position of a chunk


@router.get("")
async def documents(ctx: Staff, cursor: Id | None = None) -> Response:
    return ctx.render(
        "knowledge/list.html",
        page=await _list_page(ctx, cursor, None),
        assistants=await ctx.db.read(assistant_names, ctx.account_id),
        max_megabytes=MAX_FILE_BYTES // MEGABYTE,
    )


@router.get("/rows")
async def rows(ctx: Staff, cursor: Id | None = None) -> Response:
    assistants = await ctx.db.read(assistant_names, ctx.account_id)
    page = await _list_page(ctx, cursor, None)
    return ctx.render("knowledge/rows.html", page=page, assistants=assistants)


@router.get("/search")
async def search(
    ctx: Staff, q: Annotated[str, Query(max_length=2000)] = "", assistant_id: Id | None = None
) -> Response:
    passages = None
    if q.strip():
        passages = await ctx.app.knowledge.search(
            ctx.account_id, q, limit=_PASSAGES, assistant_id=assistant_id
        )
    return ctx.render("knowledge/passages.html", passages=passages)


@router.post("")
async def add(ctx: Admin) -> Response:
    await manage.add_document(ctx.db, ctx.actor, *await _read_submission(ctx))
    return ctx.done(toast=ctx._("Added"))


@router.get("/{id}")
async def document(ctx: Staff, id: Id, cursor: Id | None = None, after: _After = None) -> Response:
    found = await ctx.db.read(store.get_document, ctx.account_id, id)
    return ctx.render(
        "knowledge/document.html",
        document=found,
        text=await _pasted_text(ctx, found),
        excerpts=await _read_text(ctx, found, after),
        page=await _list_page(ctx, cursor, found),
        assistants=await ctx.db.read(assistant_names, ctx.account_id),
    )


@router.get("/{id}/state")
async def state(ctx: Staff, id: Id, cursor: Id | None = None, after: _After = None) -> Response:
    found = await ctx.db.read(store.get_document, ctx.account_id, id)
    page, excerpts = await _list_page(ctx, cursor, found), await _read_text(ctx, found, after)
    return ctx.render("knowledge/state.html", document=found, page=page, excerpts=excerpts)


@router.post("/{id}")
async def change(ctx: Admin, id: Id) -> Response:
    values, upload = await _read_submission(ctx)
    unchanged = Precondition(values.pop("version", None) or None)
    await manage.change_document(ctx.db, ctx.actor, id, values, upload, unchanged)
    return ctx.done(toast=ctx._("Saved"))


@router.post("/{id}/refresh")
async def refresh(ctx: Admin, id: Id) -> Response:
    await ctx.db.write(manage.refresh_document, ctx.account_id, id)
    return ctx.done()


@router.post("/{id}/delete")
async def delete(ctx: Admin, id: Id) -> Response:
    await manage.remove_document(ctx.db, ctx.actor, id)
    return ctx.done("/knowledge", ctx._("The document was deleted."))


async def _list_page(
    ctx: RequestContext, cursor: int | None, parent: Document | None
) -> Page[Document]:
    page = await ctx.db.read(
        store.list_documents,
        ctx.account_id,
        PageRequest(cursor),
        parent.id if parent else None,
        newest_first=parent is None,  # so that an upload is seen
    )
    waiting = any(each and each.status == "pending" for each in (parent, *page.items))
    if waiting and (embedder := ctx.app.knowledge.index.embedder):
        watch_model(ctx, embedder)
    return page


async def _read_text(ctx: RequestContext, document: Document, after: int | None) -> Page[Excerpt]:
    return await ctx.app.knowledge.read_text(document, PageRequest(after, MAX_PAGE_SIZE))


async def _pasted_text(ctx: RequestContext, document: Document) -> str | None:
    if document.kind != "text" or not document.file_token:
        return None
    return (await ctx.db.read(load_file, document.file_token)).content.decode()


async def _read_submission(ctx: RequestContext) -> tuple[JsonObject, Upload | None]:
    """Read a document's form. It is multipart, as pasted text can be as large as a file."""
    if not ctx.request.headers.get("content-type", "").startswith("multipart/"):
        raise Invalid("This page is out of date. Reload it and try again.")
    values, upload = await read_form(ctx.request)
    values.pop("csrf", None)  # every form carries it, and `Admin` has checked it
    if readers := values.pop("readers", None):
        if readers == "chosen" and not values.get("assistant_ids"):
            raise Invalid(N_("Tick at least one assistant."), field="assistant_ids")
        if readers != "chosen":
            values["assistant_ids"] = None
    for name in ("text", "description"):
        if name in values:
            values[name] = values[name].replace("\r\n", "\n")
    return values, upload
