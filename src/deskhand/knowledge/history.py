"""Keeps a document's version history: its snapshots, and the texts and files of past versions."""

import sqlalchemy as sa

from deskhand.base.batch_delete import delete_batch
from deskhand.base.files import File, files, load_file
from deskhand.base.schema import upsert
from deskhand.knowledge.definition import DEFAULT_MAX_PAGES
from deskhand.knowledge.document import Document
from deskhand.knowledge.tables import document_files
from deskhand.versions.store import Snapshot, list_versions


def document_snapshot(document: Document) -> Snapshot:
    """Return a snapshot. It names a text or file by its digest, and has nothing fetched."""
    content = {"size": document.size, "sha256": document.file_digest}
    fields = {
        "title": document.given_title,
        "description": document.description,
        "assistant_ids": document.assistant_ids,
        "text": content if document.kind == "text" else None,
        "file": {"name": document.file_name, **content} if document.kind == "file" else None,
        "url": document.url,
        "sitemap": document.kind == "sitemap",
        "max_pages": None if document.max_pages == DEFAULT_MAX_PAGES else document.max_pages,
        "refresh_hours": document.refresh_hours,
    }
    return Snapshot("document", document.id, document.updated_at, fields)


def content_digest(snapshot: Snapshot) -> str | None:
    content = snapshot.fields["text"] or snapshot.fields["file"]
    return str(content["sha256"]) if content else None


def load_content(conn: sa.Connection, document: Document, digest: str) -> File | None:
    """Return the text or file of one of the document's versions, if that is still kept."""
    if document.file_token and digest == document.file_digest:
        return load_file(conn, document.file_token)
    query = sa.select(document_files.c.content, document_files.c.content_type)
    row = conn.execute(query.filter_by(document_id=document.id, digest=digest)).first()
    return File(*row) if row else None


def archive_content(conn: sa.Connection, document: Document) -> None:
    """Copy the present text or file, before another takes its place."""
    own = sa.literal(document.id), sa.literal(document.file_digest)
    present = sa.select(*own, files.c.content_type, files.c.content)
    insert = upsert(conn, document_files).from_select(
        ("document_id", "digest", "content_type", "content"),
        present.where(files.c.token == document.file_token),
    )
    conn.execute(insert.on_conflict_do_nothing())


def drop_one_past_content(conn: sa.Connection, document_id: int) -> bool:
    """Delete the text or file of one past version. Return whether there was one."""
    return delete_batch(conn, document_files, document_files.c.document_id == document_id, size=1)


def drop_unused_content(conn: sa.Connection, document: Document) -> None:
    kept = list_versions(conn, None, document_snapshot(document))
    needed = {content_digest(each.snapshot) for each in kept} - {None, document.file_digest}
    own = document_files.delete().filter_by(document_id=document.id)
    conn.execute(own.where(document_files.c.digest.not_in(needed)))
