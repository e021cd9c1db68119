"""Lists the tools and documents that can be assigned to an assistant, and assigns documents."""

from collections.abc import Collection
from dataclasses import dataclass

import sqlalchemy as sa

from deskhand.accounts.roles import Actor
from deskhand.assistants.store import Assistant
from deskhand.assistants.tables import assistants
from deskhand.knowledge import store
from deskhand.knowledge.definition import DocumentFields
from deskhand.knowledge.document import Document
from deskhand.knowledge.manage import store_change
from deskhand.knowledge.tables import documents
from deskhand.tools.tables import tools


@dataclass(frozen=True)
class ToolName:
    id: int
    title: str
    enabled: bool


@dataclass(frozen=True)
class Assignable:
    tools: list[ToolName]
    shared_documents: int
    reserved_documents: list[Document]  # for chosen assistants alone


def list_assignable(conn: sa.Connection, account_id: int) -> Assignable:
    own = sa.select(tools).filter_by(account_id=account_id).order_by(tools.c.id)
    shared = sa.select(sa.func.count()).where(_listed(account_id), documents.c.shared)
    return Assignable(
        [ToolName(row.id, row.definition["title"], row.enabled) for row in conn.execute(own)],
        conn.scalar(shared) or 0,
        _reserved(conn, account_id),
    )


def assistant_names(conn: sa.Connection, account_id: int) -> dict[int, str]:
    query = sa.select(assistants).filter_by(account_id=account_id, deleted_at=None)
    return {row.id: row.definition["name"] for row in conn.execute(query.order_by("id"))}


def assign_documents(
    conn: sa.Connection,
    by: Actor,
    assistant: Assistant,
    offered: Collection[int],
    chosen: Collection[int],
) -> None:
    """Assign the chosen ones of the offered documents. Shared documents stay as they are."""
    for id in (each.id for each in _reserved(conn, by.account_id) if each.id in offered):
        readers = store.locked_document(conn, by.account_id, id).assistant_ids
        if readers is not None and (id in chosen) != (assistant.id in readers):
            fields = DocumentFields(assistant_ids=sorted(set(readers) ^ {assistant.id}))
            store_change(conn, by, id, fields, None)


def _reserved(conn: sa.Connection, account_id: int) -> list[Document]:
    return store.find_documents(conn, _listed(account_id), ~documents.c.shared)


def _listed(account_id: int) -> sa.ColumnElement[bool]:
    return (documents.c.account_id == account_id) & documents.c.parent_id.is_(None)
