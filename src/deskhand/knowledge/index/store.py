"""Stores editions and their chunks. An edition is staged, live, retired, and then deleted."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import groupby
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from deskhand.base import clock
from deskhand.base.errors import Conflict
from deskhand.base.pagination import Page, PageRequest, fetch_page
from deskhand.knowledge.index.postgres import index_new_chunks
from deskhand.knowledge.index.tables import chunks, editions
from deskhand.knowledge.readers.interface import Section
from deskhand.language import terms

_SWEEP_BATCH = 200
_ABANDONED_AFTER = timedelta(days=1)
_UNFINISHED = editions.c.state.in_(["staged", "restaged"])


@dataclass(frozen=True)
class StagedEdition:
    """An edition that is stored, but that searches do not see yet."""

    account_id: int
    document_id: int
    edition_id: int
    chunks: int


class Superseded(Conflict):
    def __init__(self) -> None:
        super().__init__("The document was changed or deleted while it was being indexed.")


def begin_edition(
    conn: Connection,
    account_id: int,
    document_id: int,
    title: str,
    embedder: str | None,
    size: int,
    state: str = "staged",
) -> StagedEdition:
    """Insert an edition. It takes over from an earlier attempt, which crashed or still runs."""
    _retire(conn, account_id, document_id, state)
    values = {"account_id": account_id, "document_id": document_id, "state": state}
    insert = editions.insert().values(
        **values, title=title, embedder=embedder, terms_version=terms.VERSION, size=size
    )
    try:
        edition_id = conn.execute(insert.returning(editions.c.id)).scalar_one()
    except sa.exc.IntegrityError:
        raise Superseded from None
    return StagedEdition(account_id, document_id, edition_id, size)


def add_chunks(conn: Connection, staged: StagedEdition, rows: Sequence[dict[str, Any]]) -> None:
    _touch(conn, staged)
    conn.execute(chunks.insert().values(edition_id=staged.edition_id), rows)
    own = chunks.c.edition_id == staged.edition_id
    index_new_chunks(conn, own & (chunks.c.position >= rows[0]["position"]))


def publish(conn: Connection, staged: StagedEdition) -> None:
    """Replace what searches see of the document. Call `Index.sweep` after the commit."""
    _touch(conn, staged)
    _retire(conn, staged.account_id, staged.document_id, "live", "restaged")
    conn.execute(editions.update().filter_by(id=staged.edition_id).values(state="live"))


def withdraw(conn: Connection, account_id: int, *document_ids: int) -> None:
    """Hide documents from searches, and stop their staging. `Index.sweep` deletes the chunks."""
    own = editions.update().where(editions.c.document_id.in_(document_ids))
    conn.execute(own.filter_by(account_id=account_id).values(state="retired"))


def _touch(conn: Connection, staged: StagedEdition) -> None:
    update = editions.update().filter_by(id=staged.edition_id).where(_UNFINISHED)
    if not conn.execute(update.values(changed_at=clock.now())).rowcount:
        raise Superseded


def abandon(conn: Connection, staged: StagedEdition) -> None:
    conn.execute(editions.update().filter_by(id=staged.edition_id).values(state="retired"))


def _retire(conn: Connection, account_id: int, document_id: int, *states: str) -> None:
    update = editions.update().filter_by(account_id=account_id, document_id=document_id)
    conn.execute(update.where(editions.c.state.in_(states)).values(state="retired"))


def sweep_batch(conn: Connection) -> bool:
    """Delete one batch of retired chunks. Return False once nothing is left."""
    abandoned = _UNFINISHED & (editions.c.changed_at < clock.now() - _ABANDONED_AFTER)
    conn.execute(editions.update().where(abandoned).values(state="retired"))
    edition_id = conn.scalar(sa.select(editions.c.id).filter_by(state="retired").limit(1))
    if edition_id is None:
        return False
    some = sa.select(chunks.c.id).filter_by(edition_id=edition_id).limit(_SWEEP_BATCH)
    if conn.execute(chunks.delete().where(chunks.c.id.in_(some))).rowcount < _SWEEP_BATCH:
        conn.execute(editions.delete().filter_by(id=edition_id))
    return True


def stale_documents(conn: Connection, embedder: str | None) -> list[tuple[int, int]]:
    outdated = editions.c.terms_version != terms.VERSION
    if embedder:  # without one, old vectors do no harm, and serve again if it comes back
        outdated |= editions.c.embedder.is_distinct_from(embedder)
    query = sa.select(editions.c.account_id, editions.c.document_id).filter_by(state="live")
    return [(row[0], row[1]) for row in conn.execute(query.where(outdated).order_by(editions.c.id))]


def live_id(conn: Connection, account_id: int, document_id: int) -> int | None:
    live = {"account_id": account_id, "document_id": document_id, "state": "live"}
    return conn.execute(sa.select(editions.c.id).filter_by(**live)).scalar()


def live_sections(
    conn: Connection, account_id: int, document_id: int, window: PageRequest
) -> Page[Section]:
    """Return a page of the text that searches see. A section may go on in the next page."""
    query = sa.select(*chunks.c["position", "section", "headings", "page", "text"])
    own = chunks.c.edition_id == live_id(conn, account_id, document_id)
    page = fetch_page(conn, query.where(own), chunks.c.position, window)
    return Page(_join_chunks(page.items), page.next)


def live_content(
    conn: Connection, account_id: int, document_id: int
) -> tuple[int, str, list[Section]] | None:
    edition_id = live_id(conn, account_id, document_id)
    if edition_id is None:
        return None
    title = conn.execute(sa.select(editions.c.title).filter_by(id=edition_id)).scalar_one()
    query = sa.select(*chunks.c["section", "headings", "page", "text"])
    rows = conn.execute(query.where(chunks.c.edition_id == edition_id).order_by(chunks.c.position))
    return edition_id, title, _join_chunks(rows)


def _join_chunks(rows: Iterable[sa.Row[*tuple[Any, ...]]]) -> list[Section]:
    return [
        Section("".join(row.text for row in group), headings, page)
        for (_, headings, page), group in groupby(
            rows, lambda row: (row.section, tuple(row.headings), row.page)
        )
    ]
