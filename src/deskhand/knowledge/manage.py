"""Adds, changes and refreshes documents. Each change of content is a new revision to ingest."""

import asyncio
from typing import Any

import sqlalchemy as sa

from deskhand.accounts import audit
from deskhand.accounts.roles import Actor
from deskhand.base import clock
from deskhand.base.batch_delete import until_done
from deskhand.base.db import Database
from deskhand.base.errors import Conflict, Invalid
from deskhand.base.etags import ALWAYS, Precondition
from deskhand.base.files import File, delete_file, save_file
from deskhand.base.jobs.queue import enqueue
from deskhand.base.jsontext import JsonObject
from deskhand.base.validation import validated
from deskhand.knowledge import store
from deskhand.knowledge.definition import (
    DEFAULT_MAX_PAGES,
    DocumentFields,
    Upload,
    as_title,
    check_findable,
    title_from_file,
    title_from_text,
)
from deskhand.knowledge.document import Document, IngestDue
from deskhand.knowledge.history import (
    archive_content,
    document_snapshot,
    drop_one_past_content,
    drop_unused_content,
)
from deskhand.knowledge.index import withdraw
from deskhand.knowledge.readers import check_readable
from deskhand.knowledge.tables import documents
from deskhand.versions.store import delete_versions, record_change, record_first_version

_Columns = dict[str, Any]

_REFRESH_BATCH = 20
_WEB_FIELDS = ("sitemap", "max_pages", "refresh_hours")
_NO_SOURCE = dict.fromkeys(("url", "file_token", "file_name", "file_digest", "size"))
_NOT_WEB = dict.fromkeys(("max_pages", "refresh_hours", "refresh_at"))
_IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp")
# A change of one of these changes what a search should find.
_REINGEST_ON = ("kind", "url", "max_pages", "file_token", "given_title", "description")


async def add_document(
    db: Database, by: Actor, values: JsonObject, upload: Upload | None = None
) -> Document:
    fields = await _validate(values, upload)
    if not (fields.text or fields.url or upload):
        raise Invalid("Give the content: a text, a url or a file.", field="text")
    return await db.write(store_new, by, fields, upload)


async def change_document(
    db: Database,
    by: Actor,
    id: int,
    values: JsonObject,
    upload: Upload | None = None,
    precondition: Precondition = ALWAYS,
    restored_from: int | None = None,
) -> Document:
    """Change a document. Searches see its old content until the new one is ready."""
    fields = await _validate(values, upload)
    if "text" in values and not (fields.text or fields.url or upload):
        raise Invalid("The text is empty.", field="text")
    return await db.write(store_change, by, id, fields, upload, precondition, restored_from)


async def remove_document(
    db: Database, by: Actor, id: int, precondition: Precondition = ALWAYS
) -> None:
    """Delete a document, after the files of its past versions, each of which can be large."""
    precondition.check((await db.read(store.get_document, by.account_id, id)).etag)
    while await db.write(drop_one_past_content, id):
        pass
    await db.write(delete_document, by, id, precondition)


def delete_document(
    conn: sa.Connection, by: Actor, id: int, precondition: Precondition = ALWAYS
) -> None:
    document = store.locked_document(conn, by.account_id, id)
    precondition.check(document.etag)
    purge(conn, by.account_id, (documents.c.id == id) | (documents.c.parent_id == id))
    delete_versions(conn, "document", id)
    audit.record(conn, by, "document.deleted", document.title, document_id=id)


def refresh_document(conn: sa.Connection, account_id: int, id: int) -> Document:
    """Fetch a URL again, or give a file that failed another try."""
    return enqueue_revision(conn, store.locked_document(conn, account_id, id))


async def refresh_due_documents(db: Database) -> None:
    if await db.read(_due_for_refresh):
        await until_done(db, _refresh_due)


def purge(conn: sa.Connection, account_id: int, which: sa.ColumnElement[bool]) -> None:
    """Delete documents with their files, and withdraw them from the index."""
    query = sa.select(*documents.c["id", "file_token", "live_image_token"]).where(which)
    # The locks keep an ingest from publishing an edition that would outlive its document.
    if rows := conn.execute(query.order_by(documents.c.id).with_for_update()).all():
        withdraw(conn, account_id, *(row.id for row in rows))
        for token in {token for _, *tokens in rows for token in tokens if token}:
            delete_file(conn, token)
        conn.execute(documents.delete().where(which))


def enqueue_revision(conn: sa.Connection, document: Document) -> Document:
    """Enqueue the ingest of a new revision. One that is under way becomes outdated."""
    return _enqueue_ingest(conn, begin_revision(conn, document))


def begin_revision(conn: sa.Connection, document: Document) -> Document:
    """Raise the revision and set the document to pending, without enqueuing a job."""
    return store.set_columns(
        conn,
        document,
        revision=document.revision + 1,
        status="pending",
        progress=0,
        error=None,
        starts=0,
        refresh_at=None,
    )


async def _validate(values: JsonObject, upload: Upload | None) -> DocumentFields:
    fields = validated(DocumentFields, values)
    if sum(map(bool, (fields.text, fields.url, upload))) > 1:
        raise Invalid("Give only one of text, url and file.", field="url" if fields.url else "text")
    if upload:
        await asyncio.to_thread(check_readable, upload.content, upload.name, upload.content_type)
        await asyncio.to_thread(lambda: upload.digest)
    return fields


def store_new(
    conn: sa.Connection, by: Actor, fields: DocumentFields, upload: Upload | None
) -> Document:
    """Insert a document and enqueue its ingest, in the caller's transaction."""
    blank = store.insert_document(conn, by.account_id, title="", kind="text")
    new = _apply_fields(conn, blank, fields, upload)
    record_first_version(conn, by, document_snapshot(new))
    audit.record(conn, by, "document.created", new.title, document_id=new.id)
    return _enqueue_ingest(conn, new)


def store_change(
    conn: sa.Connection,
    by: Actor,
    id: int,
    fields: DocumentFields,
    upload: Upload | None,
    precondition: Precondition = ALWAYS,
    restored_from: int | None = None,
) -> Document:
    before = store.locked_document(conn, by.account_id, id)
    precondition.check(before.etag)
    if before.parent_id:
        raise Conflict(f"This page belongs to a sitemap. Change document {before.parent_id}.")
    after = _apply_fields(conn, before, fields, upload, restoring=restored_from is not None)
    old, new = document_snapshot(before), document_snapshot(after)
    if changed := record_change(conn, None, by, old, new, restored_from):
        after = store.set_columns(conn, after, version=before.version + 1)
        drop_unused_content(conn, after)
        details = audit.diff(old.fields, new.fields, changed, ("title", "refresh_hours"))
        details |= {"document_id": id, "restored_from": restored_from}
        audit.record(conn, by, "document.updated", after.title, **details)
    if any(getattr(before, name) != getattr(after, name) for name in _REINGEST_ON):
        return enqueue_revision(conn, after)
    if after.refresh_hours != before.refresh_hours and after.status != "pending":
        return store.set_columns(conn, after, refresh_at=after.next_refresh())
    return after


def _apply_fields(
    conn: sa.Connection,
    before: Document,
    fields: DocumentFields,
    upload: Upload | None,
    *,
    restoring: bool = False,
) -> Document:
    given = fields.model_fields_set
    columns = _source_columns(conn, before, fields, upload)
    if before.file_token and columns.get("file_digest", before.file_digest) != before.file_digest:
        archive_content(conn, before)
    # A title that was only read and sent back must go on following the content.
    if "title" in given and (restoring or fields.title != before.title):
        columns["given_title"] = fields.title
    if title := columns.get("given_title", before.given_title):
        columns["title"] = title
    elif before.live_digest:
        columns.pop("title", None)  # the old content keeps its name for as long as it is found
    if "description" in given:
        columns["description"] = fields.description
    if "assistant_ids" in given:
        store.set_assistants(conn, before, fields.assistant_ids)
    after = store.set_columns(conn, before, updated_at=clock.now(), **columns)
    if after.file_name and after.file_name.lower().endswith(_IMAGE_SUFFIXES):
        check_findable(after.given_title or title_from_file(after.file_name), after.description)
    return after


def _source_columns(
    conn: sa.Connection, before: Document, fields: DocumentFields, upload: Upload | None
) -> _Columns:
    if upload:
        columns = _store_file(conn, before, upload, "file", title_from_file(upload.name))
    elif fields.text:
        text = Upload("", fields.text.encode(), "text/plain")
        columns = _store_file(conn, before, text, "text", title_from_text(fields.text))
    elif url := fields.url or before.url:
        return _url_columns(before, fields, url)
    else:
        columns = {}
    for name in _WEB_FIELDS:
        if getattr(fields, name):
            raise Invalid("This goes with a url alone.", field=name)
    return columns


def _store_file(conn: sa.Connection, old: Document, new: Upload, kind: str, title: str) -> _Columns:
    file = File(new.content, new.content_type or "application/octet-stream", new.name or None)
    token = save_file(conn, old.account_id, file)
    described: _Columns = {"file_token": token, "file_name": file.name, "file_digest": new.digest}
    described |= {"kind": kind, "title": title, "size": len(file.content)}
    return _NO_SOURCE | _NOT_WEB | described


def _url_columns(before: Document, fields: DocumentFields, url: str) -> _Columns:
    given = fields.model_fields_set
    columns = {} if url == before.url else _NO_SOURCE | {"url": url, "title": as_title(url)}
    # At a new address, the ingest finds out whether it is a sitemap.
    was_sitemap = (before.kind, before.url) == ("sitemap", url)
    sitemap = fields.sitemap if "sitemap" in given else was_sitemap
    max_pages = fields.max_pages if "max_pages" in given else before.max_pages
    return columns | {
        "kind": "sitemap" if sitemap else "url",
        "max_pages": max_pages or (DEFAULT_MAX_PAGES if sitemap else None),
        "refresh_hours": fields.refresh_hours if "refresh_hours" in given else before.refresh_hours,
    }


def _enqueue_ingest(conn: sa.Connection, document: Document) -> Document:
    enqueue(conn, IngestDue(document.account_id, document.id, document.revision, document.kind))
    return document


def _due_for_refresh(conn: sa.Connection) -> list[Document]:
    return store.find_documents(conn, documents.c.refresh_at <= clock.now())


def _refresh_due(conn: sa.Connection) -> bool:
    # Another server may be at it.
    due = sa.select(documents.c.id).where(documents.c.refresh_at <= clock.now())
    batch = due.limit(_REFRESH_BATCH).with_for_update(key_share=True, skip_locked=True)
    ours = conn.scalars(batch).all()
    for document in store.find_documents(conn, documents.c.id.in_(ours)):
        enqueue_revision(conn, document)
    return len(ours) == _REFRESH_BATCH
