"""Routes for documents, their versions and search."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response
from pydantic import BaseModel, Field

from deskhand.api.dependencies import Admin, App, Paging, PathId, Staff, request_body
from deskhand.api.versions import IfMatch, VersionNumber, add_version_routes
from deskhand.base.jsontext import JsonObject
from deskhand.base.pagination import Page
from deskhand.base.request_body import read_json_object
from deskhand.base.validation import MAX_ID
from deskhand.knowledge import document, manage, store
from deskhand.knowledge.definition import DocumentFields, Upload
from deskhand.knowledge.knowledge_base import Excerpt, Passage
from deskhand.knowledge.multipart import read_form
from deskhand.operations.version_history import read_history, restore

router = APIRouter(prefix="/knowledge", tags=["Knowledge"])
add_version_routes(router, "document")


class Document(BaseModel):
    id: int
    parent_id: int | None = Field(description="Of a page, its sitemap.")
    kind: document.DocumentKind
    title: str
    description: str | None
    assistant_ids: list[int] | None
    source: str | None = Field(description="The URL, or the file's name.")
    size: int | None = Field(description="In bytes.")
    url: str | None
    max_pages: int | None
    refresh_hours: int | None
    refresh_at: datetime | None
    status: document.DocumentStatus = Field(description="Of the latest version.")
    progress: float = Field(description="From 0 to 1.")
    error: str | None
    warnings: list[str] = Field(description="What was left out or is uncertain, and why.")
    searchable: bool = Field(description="Whether searches see a version, if only an older one.")
    is_image: bool
    created_at: datetime
    updated_at: datetime


_READ_ONLY = Document.model_fields.keys() - DocumentFields.model_fields.keys()


def _to_view(stored: document.Document) -> Document:
    return Document(
        source=stored.url or stored.file_name,
        warnings=stored.live_warnings or [],
        searchable=stored.live_digest is not None,
        is_image=stored.live_image_token is not None,
        **vars(stored),
    )


def _respond(stored: document.Document, response: Response) -> Document:
    response.headers["ETag"] = stored.etag
    return _to_view(stored)


async def _submission(request: Request) -> tuple[JsonObject, Upload | None]:
    if request.headers.get("content-type", "").lower().startswith("multipart/"):
        return await read_form(request)
    body = await read_json_object(request)
    return {name: value for name, value in body.items() if name not in _READ_ONLY}, None


_Submission = Annotated[tuple[JsonObject, Upload | None], Depends(_submission)]
_OptionalId = Annotated[int | None, Query(ge=1, le=MAX_ID)]


def _json_or_form() -> JsonObject:
    described = request_body(DocumentFields)
    content = described["requestBody"]["content"]
    fields = content["application/json"]["schema"]["properties"]
    form = {name: fields[name] for name in ("title", "description", "assistant_ids")}
    form["file"] = {"type": "string", "format": "binary"}
    content["multipart/form-data"] = {"schema": {"type": "object", "properties": form}}
    return described


@router.post("", status_code=201, openapi_extra=_json_or_form())
async def add_document(
    actor: Admin, app: App, submission: _Submission, response: Response
) -> Document:
    """Add a document. As it is read, `status` goes from `pending` to `ready` or `failed`."""
    return _respond(await manage.add_document(app.db, actor, *submission), response)


@router.get("")
async def list_documents(
    actor: Staff, app: App, window: Paging, parent_id: _OptionalId = None
) -> Page[Document]:
    """List documents. A sitemap's pages are listed only with its id as `parent_id`."""
    page = await app.db.read(store.list_documents, actor.account_id, window, parent_id)
    return page.map(_to_view)


@router.get("/search")
async def search_knowledge(
    actor: Staff,
    app: App,
    q: Annotated[str, Query(min_length=1, max_length=2000)],
    limit: Annotated[int, Query(ge=1, le=100)] = 5,
    assistant_id: _OptionalId = None,
) -> Page[Passage]:
    """Find passages, the best first. With `assistant_id`, only those that it may use."""
    found = await app.knowledge.search(actor.account_id, q, limit=limit, assistant_id=assistant_id)
    return Page(found, None)


@router.get("/{id}")
async def get_document(actor: Staff, app: App, id: PathId, response: Response) -> Document:
    return _respond(await app.db.read(store.get_document, actor.account_id, id), response)


@router.get("/{id}/text")
async def get_document_text(actor: Staff, app: App, id: PathId, window: Paging) -> Page[Excerpt]:
    """Return the text as assistants get it, section by section. `limit` counts chunks."""
    stored = await app.db.read(store.get_document, actor.account_id, id)
    return await app.knowledge.read_text(stored, window)


@router.patch("/{id}", openapi_extra=_json_or_form())
async def change_document(
    actor: Admin,
    app: App,
    id: PathId,
    submission: _Submission,
    precondition: IfMatch,
    response: Response,
) -> Document:
    """Change a document. The old version stays searchable until a new one is ready."""
    changed = await manage.change_document(app.db, actor, id, *submission, precondition)
    return _respond(changed, response)


@router.post("/{id}/versions/{version}/restore")
async def restore_document(
    actor: Admin,
    app: App,
    id: PathId,
    version: VersionNumber,
    precondition: IfMatch,
    response: Response,
) -> Document:
    """Save that version as the newest, with its text or file. A URL is fetched again."""
    history = await app.db.read(read_history, app.vault, actor.account_id, "document", id)
    await restore(app, actor, history, version, precondition)
    return _respond(await app.db.read(store.get_document, actor.account_id, id), response)


@router.post("/{id}/refresh", status_code=202)
async def refresh_document(actor: Admin, app: App, id: PathId, response: Response) -> Document:
    """Fetch a URL again, or give a document that failed another try."""
    refreshed = await app.db.write(manage.refresh_document, actor.account_id, id)
    return _respond(refreshed, response)


@router.delete("/{id}", status_code=204)
async def delete_document(actor: Admin, app: App, id: PathId, precondition: IfMatch) -> None:
    await manage.remove_document(app.db, actor, id, precondition)
