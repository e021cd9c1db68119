"""Reads and writes the rows of documents."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from deskhand.base.errors import Invalid, NotFound
from deskhand.base.files import delete_file
from deskhand.base.pagination import Page, PageRequest, fetch_page
from deskhand.knowledge.document import Document
from deskhand.knowledge.tables import document_assistants, documents

# Assistants lie above this package, which needs only to know that an id is one of the account's.
_assistants = sa.table("assistants", sa.column("id"), sa.column("account_id"))
_ROOT_ID = sa.func.coalesce(documents.c.parent_id, documents.c.id)
_USABLE = documents.c.shared | sa.exists().where(
    document_assistants.c.document_id == _ROOT_ID,
    document_assistants.c.assistant_id == sa.bindparam("assistant_id"),
)
_OWN = documents.c.account_id == sa.bindparam("account_id")
_IS_IMAGE = documents.c.live_image_token.is_not(None)


def hidden_ids(conn: sa.Connection, account_id: int, assistant_id: int) -> set[int]:
    """Return the documents that this assistant may not use."""
    args = {"account_id": account_id, "assistant_id": assistant_id}
    return set(conn.scalars(sa.select(documents.c.id).where(_OWN, ~_USABLE), args))


def image_ids(conn: sa.Connection, account_id: int, assistant_id: int) -> set[int]:
    args = {"account_id": account_id, "assistant_id": assistant_id}
    return set(conn.scalars(sa.select(documents.c.id).where(_OWN, _IS_IMAGE, _USABLE), args))


def find_documents(conn: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[Document]:
    query = sa.select(documents).where(*conditions).order_by(documents.c.id)
    return _from_rows(conn, conn.execute(query).all())


def lock_document(conn: sa.Connection, id: int) -> None:
    """Lock a row before a change, so that what is read of it stays true until the commit."""
    conn.execute(sa.select(documents.c.id).filter_by(id=id).with_for_update(key_share=True))


def locked_document(conn: sa.Connection, account_id: int, id: int) -> Document:
    lock_document(conn, id)
    return get_document(conn, account_id, id)


def get_document(conn: sa.Connection, account_id: int, id: int) -> Document:
    if found := find_documents(conn, documents.c.account_id == account_id, documents.c.id == id):
        return found[0]
    raise NotFound(f"There is no document {id}.")


def list_documents(
    conn: sa.Connection,
    account_id: int,
    window: PageRequest,
    parent_id: int | None = None,
    *,
    newest_first: bool = False,
) -> Page[Document]:
    """List the pages of the sitemap `parent_id`, or else all documents that are not pages."""
    query = sa.select(documents).filter_by(account_id=account_id, parent_id=parent_id)
    page = fetch_page(conn, query, documents.c.id, window, newest_first=newest_first)
    return Page(_from_rows(conn, page.items), page.next)


def list_pages(
    conn: sa.Connection, sitemap: Document, *conditions: sa.ColumnElement[bool]
) -> list[Document]:
    return find_documents(conn, documents.c.parent_id == sitemap.id, *conditions)


def insert_document(conn: sa.Connection, account_id: int, **columns: Any) -> Document:
    insert = documents.insert().returning(documents)
    return _from_rows(conn, conn.execute(insert, {"account_id": account_id, **columns}).all())[0]


def set_columns(conn: sa.Connection, before: Document, **columns: Any) -> Document:
    """Update a document's row, and delete the files that it no longer refers to."""
    update = documents.update().filter_by(id=before.id).values(columns).returning(documents)
    (after,) = _from_rows(conn, conn.execute(update).all())
    for token in before.file_tokens - after.file_tokens:
        delete_file(conn, token)
    return after


def set_assistants(conn: sa.Connection, document: Document, ids: list[int] | None) -> None:
    if ids is None and document.assistant_ids is None:
        return
    in_account = sa.select(_assistants.c.id).filter_by(account_id=document.account_id)
    if unknown := set(ids or []) - set(conn.scalars(in_account)):
        raise Invalid(f"There is no assistant {min(unknown)}.", field="assistant_ids")
    family = (documents.c.id == document.id) | (documents.c.parent_id == document.id)
    conn.execute(documents.update().where(family).values(shared=ids is None))
    conn.execute(document_assistants.delete().filter_by(document_id=document.id))
    if ids:
        links = [{"document_id": document.id, "assistant_id": id} for id in set(ids)]
        conn.execute(document_assistants.insert(), links)


def _from_rows(conn: sa.Connection, rows: Sequence[sa.Row[*tuple[Any, ...]]]) -> list[Document]:
    users: dict[int, list[int]] = {row.parent_id or row.id: [] for row in rows if not row.shared}
    if users:
        links = sa.select(document_assistants).where(document_assistants.c.document_id.in_(users))
        for document_id, assistant_id in conn.execute(links.order_by("assistant_id")):
            users[document_id].append(assistant_id)
    return [
        Document(
            assistant_ids=users.get(row.parent_id or row.id),
            **{name: value for name, value in row._asdict().items() if name != "shared"},
        )
        for row in rows
    ]
