"""The search index of messages, notes and contacts' details.

Storing a text only queues it, by a trigger. A periodic task indexes the queue in batches, and a
search reads what is still queued, so it misses nothing.

The index is made of plain rows, which go with their conversation. SQLite's own full-text index
keeps deleted words until all of it is rewritten. The tables differ between the databases, so the
migrations define them, and a restore fills the queue again.
"""

import asyncio
import heapq
import time
from collections.abc import Callable, Collection, Generator, Iterable
from contextlib import closing
from dataclasses import dataclass
from functools import partial, reduce
from operator import add, itemgetter
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import ARRAY

from deskhand.base.db import Database
from deskhand.conversations import search_postings
from deskhand.conversations.entries import EntryBody, Message, Note, parse_body
from deskhand.conversations.tables import contacts, conversations, entries
from deskhand.conversations.unanswered import without_command
from deskhand.language.prefixes import PrefixQuery, prefix_hashes
from deskhand.language.terms import text_terms

# A batch is full at either limit.
BATCH_TEXTS = 200
_BATCH_CHARACTERS = 20_000
# Most customers write a few short messages and never return. Those get no terms, since a search
# makes so few in no time.
_FEW_ENTRIES = 30
_SHORT_TEXT = 500
_MAX_HASHES = 12  # of a query. They leave few enough texts to check.
_UNINDEX_SIZE = 20_000  # bytes of hashes. On SQLite, each hash may be on a page of its own.
_STREAMED = {"yield_per": 50}


def _table(name: str, *columns: str) -> sa.TableClause:
    key = sa.column("conversation_id", sa.BigInteger), sa.column("seq", sa.Integer)
    return sa.table(name, *key, *map(sa.column, columns))


# One row for each text. Seq 0 is the contact. `hashes` serve the inbox, and `terms` the model.
indexed_texts = _table("conversations_fts", "hashes", "terms")
_queue = _table("conversations_fts_queue", "id")

_DETAILS = [contacts.c.name] + [
    contacts.c[f"{standing}_{detail}"]
    for detail in ("email", "phone", "identifier")
    for standing in ("proven", "claimed")
]
_DESCRIPTION = reduce(add, (sa.func.coalesce(each + " ", "") for each in _DETAILS))


def _content(of: sa.TableClause) -> sa.Label[Any]:
    """Select the contact's details or the entry's body, or NULL if they have been erased."""
    id, seq = of.c.conversation_id, of.c.seq
    details = sa.select(_DESCRIPTION).join_from(conversations, contacts)
    body = sa.select(entries.c.body).where(entries.c.conversation_id == id, entries.c.seq == seq)
    return sa.case(
        (seq == 0, details.where(conversations.c.id == id).scalar_subquery()),
        else_=body.scalar_subquery(),
    ).label("content")


def _text(seq: int, content: str) -> str:
    if not seq:
        return content
    body = parse_body(content)
    assert isinstance(body, Message | Note)
    names = [each.name for each in body.attachments] if isinstance(body, Message) else []
    return " ".join(filter(None, (body.text, *names)))


def recallable_text(body: EntryBody) -> str:
    """Return what a model may read of an earlier entry, which may be nothing."""
    # A request for consent can show bound values, which no model may see.
    if not isinstance(body, Message) or body.approval_id or body.interim:
        return ""
    return without_command(body.text)


# Indexing

_earlier = conversations.alias("earlier")
_HAS_RETURNED = sa.exists().where(
    conversations.c.id == _queue.c.conversation_id,
    _earlier.c.contact_id == conversations.c.contact_id,
    _earlier.c.id < conversations.c.id,
)
_OLDEST = (
    sa.select(*_queue.c["id", "conversation_id", "seq"], _content(_queue), _HAS_RETURNED)
    .order_by(_queue.c.id)
    .limit(BATCH_TEXTS)
)
_Row = sa.Row[*tuple[Any, ...]]


@dataclass(frozen=True)
class _Analysed:
    queue_id: int
    conversation_id: int
    seq: int
    hashes: str | None = None  # separated by commas. None if the text has been erased.
    terms: bytes | None = None


async def index_queued_texts(db: Database) -> None:
    """Index each full batch. A few texts are cheaper to search as they are than to index."""
    while batch := await db.read(_read_full_batch):
        began = time.monotonic()
        if not await db.write(_store_batch, await asyncio.to_thread(list, map(_analyse, batch))):
            break
        await asyncio.sleep(2 * (time.monotonic() - began))  # a backlog must leave room for turns


def _read_full_batch(conn: sa.Connection) -> list[_Row]:
    batch: list[_Row] = []
    size = 0
    with conn.execute(_OLDEST, execution_options=_STREAMED) as rows:
        for row in rows:
            batch.append(row)
            size += len(row.content or "")
            if len(batch) == BATCH_TEXTS or size >= _BATCH_CHARACTERS:
                return batch
    return []


def _analyse(queued: _Row) -> _Analysed:
    id, conversation_id, seq, content, has_returned = queued
    if content is None:
        return _Analysed(id, conversation_id, seq)
    text = _text(seq, content)
    hashes = _joined(prefix_hashes(text))
    wants_terms = seq and (has_returned or seq > _FEW_ENTRIES or len(text) > _SHORT_TEXT)
    recallable = recallable_text(parse_body(content)) if wants_terms else ""
    terms = text_terms(recallable).tobytes() if recallable else None
    return _Analysed(id, conversation_id, seq, hashes, terms)


def _store_batch(conn: sa.Connection, batch: list[_Analysed]) -> bool:
    """Store the texts that nobody has indexed or erased meanwhile. Return False if none is free."""
    ids = sa.select(conversations.c.id).where(
        conversations.c.id.in_({each.conversation_id for each in batch})
    )
    # A conversation that is locked or gone stays queued, until the next batch shows which it was.
    held = set(conn.scalars(ids.with_for_update(read=True, key_share=True, skip_locked=True)))
    ready = [e.queue_id for e in batch if e.hashes is None or e.conversation_id in held]
    done = set(conn.scalars(_queue.delete().where(_queue.c.id.in_(ready)).returning(_queue.c.id)))
    # Of a contact that was queued twice, one row is enough.
    texts = {
        (e.conversation_id, e.seq): e for e in batch if e.queue_id in done and e.hashes is not None
    }
    changed = [id for id, seq in texts if not seq]
    outdated = indexed_texts.c.conversation_id.in_(changed), indexed_texts.c.seq == 0
    conn.execute(indexed_texts.delete().where(*outdated))
    if with_words := [each for each in texts.values() if each.hashes or each.terms]:
        _insert(conn, with_words)
    return bool(ready)


def _insert(conn: sa.Connection, texts: Collection[_Analysed]) -> None:
    on_sqlite = conn.dialect.name == "sqlite"
    rows = [
        {"conversation_id": each.conversation_id, "seq": each.seq, "terms": each.terms}
        | {"hashes": f"[{each.hashes}]" if on_sqlite else f"{{{each.hashes}}}"}
        for each in texts
    ]
    if on_sqlite:
        search_postings.add_texts(conn, rows, sum(str(e.hashes).count(",") + 1 for e in texts))
    else:
        conn.execute(indexed_texts.insert(), rows)


def _joined(hashes: Iterable[int]) -> str:
    return ",".join(map(str, hashes))


def unindex_batch(conn: sa.Connection, conversation_ids: list[int]) -> bool:
    """Remove a batch of texts, ahead of their conversations. Return whether more may be left."""
    id, seq, hashes = indexed_texts.c["conversation_id", "seq", "hashes"]
    size = sa.func.length if conn.dialect.name == "sqlite" else sa.func.pg_column_size
    theirs, total = id.in_(conversation_ids), 0
    sizes = sa.select(id, seq, size(hashes)).where(theirs).order_by(id, seq).limit(BATCH_TEXTS)
    for number, (*key, length) in enumerate(conn.execute(sizes).all(), 1):
        if (total := total + length) >= _UNINDEX_SIZE or number == BATCH_TEXTS:
            conn.execute(indexed_texts.delete().where(theirs, id < key[0]))
            conn.execute(indexed_texts.delete().where(id == key[0], seq <= key[1]))
            return True
    conn.execute(indexed_texts.delete().where(theirs))
    return False


# Searching

_Select = sa.Select[*tuple[Any, ...]]


def find_texts(
    conn: sa.Connection, query: PrefixQuery, among: sa.ColumnElement[bool], before: int | None
) -> Generator[tuple[int, str]]:
    """Yield each conversation's id with its latest text that matches, the newest first."""
    select, found = partial(_candidates, among=among, before=before), None
    look_up = search_postings.look_up if conn.dialect.name == "sqlite" else _look_up_on_postgres
    with (
        closing(look_up(conn, query.hashes[:_MAX_HASHES], select)) as indexed,
        conn.execute(select(_queue), execution_options=_STREAMED) as queued,
    ):
        for id, seq, content in heapq.merge(indexed, queued, key=itemgetter(0, 1), reverse=True):
            if id != found and content and query.matches(text := _text(seq, content)):
                found = id
                yield id, text


def _candidates(
    source: sa.TableClause, among: sa.ColumnElement[bool], before: int | None
) -> _Select:
    id, seq = source.c.conversation_id, source.c.seq
    # As subqueries, so that the index leads and reading can stop after one page.
    allowed = sa.exists().where(conversations.c.id == id, among)
    query = sa.select(id, seq, _content(source)).where(allowed)
    if before is not None:
        query = query.where(id < before)
    return query.order_by(id.desc(), seq.desc())


def _look_up_on_postgres(
    conn: sa.Connection, hashes: list[int], select: Callable[[sa.TableClause], _Select]
) -> Generator[_Row]:
    has_all = indexed_texts.c.hashes.op("@>")(sa.cast(hashes, ARRAY(sa.Integer)))
    with conn.execute(select(indexed_texts).where(has_all), execution_options=_STREAMED) as rows:
        yield from rows
