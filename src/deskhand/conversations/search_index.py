"""The search index of messages, notes and contacts' details.

Storing a text only queues it, by a trigger. A periodic task indexes the queue in batches, and a
search reads what is still queued, so it misses nothing.

The index is made of plain rows, which go with their conversation. SQLite's own full-text index
keeps deleted words until all of it is rewritten. The tables differ between the databases, so the
migrations define them, and a restore fills the queue again.
"""

import asyncio
import heapq
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from functools import reduce
from operator import add, itemgetter
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import ARRAY

from deskhand.base.db import Database
from deskhand.conversations.entries import EntryBody, Message, Note, parse_body
from deskhand.conversations.tables import contacts, conversations, entries
from deskhand.conversations.unanswered import without_command
from deskhand.language.prefixes import HASH_SIZE, PrefixQuery, prefix_hashes
from deskhand.language.terms import text_terms

# A batch is full at either limit.
BATCH_TEXTS = 200
_BATCH_CHARACTERS = 20_000
_MAX_HASHES = 12  # of a query. They leave few enough texts to check.
_BLOCK_BITS = 8  # as in the migration's triggers
_STREAMED = {"yield_per": 50}


def _table(name: str, *columns: str) -> sa.TableClause:
    key = sa.column("conversation_id", sa.BigInteger), sa.column("seq", sa.Integer)
    return sa.table(name, *key, *map(sa.column, columns))


# One row for each text. Seq 0 is the contact. `hashes` serve the inbox, and `terms` the model,
# which may not recall a text that has none.
indexed_texts = _table("conversations_fts", "hashes", "terms")
_queue = _table("conversations_fts_queue", "id")
# On SQLite, one row for each hash of a text. A block of conversations comes first in the key, so
# that a batch changes few pages. PostgreSQL has a GIN index instead.
_postings = _table("conversations_fts_postings", "block", "hash")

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
    return body.text


def recallable_text(body: EntryBody) -> str:
    """Return what a model may read of an earlier entry, which may be nothing."""
    # A request for consent can show bound values, which no model may see.
    return without_command(body.text) if isinstance(body, Message) and not body.approval_id else ""


# Indexing

_OLDEST = (
    sa.select(*_queue.c["id", "conversation_id", "seq"], _content(_queue))
    .order_by(_queue.c.id)
    .limit(BATCH_TEXTS)
)
_Queued = sa.Row[*tuple[Any, ...]]


@dataclass(frozen=True)
class _Analysed:
    queue_id: int
    conversation_id: int
    seq: int
    hashes: bytes | None = None  # None if the text has been erased
    terms: bytes | None = None


async def index_queued_texts(db: Database) -> None:
    """Index each full batch. A few texts are cheaper to search as they are than to index."""
    while batch := await db.read(_read_full_batch):
        if not await db.write(_store_batch, await asyncio.to_thread(list, map(_analyse, batch))):
            break


def _read_full_batch(conn: sa.Connection) -> list[_Queued]:
    batch: list[_Queued] = []
    size = 0
    with conn.execute(_OLDEST, execution_options=_STREAMED) as rows:
        for row in rows:
            batch.append(row)
            size += len(row.content or "")
            if len(batch) == BATCH_TEXTS or size >= _BATCH_CHARACTERS:
                return batch
    return []


def _analyse(queued: _Queued) -> _Analysed:
    id, conversation_id, seq, content = queued
    if content is None:
        return _Analysed(id, conversation_id, seq)
    hashes = b"".join(sorted(prefix_hashes(_text(seq, content))))
    recallable = recallable_text(parse_body(content)) if seq else ""
    terms = text_terms(recallable).tobytes() if recallable else None
    return _Analysed(id, conversation_id, seq, hashes, terms)


def _store_batch(conn: sa.Connection, batch: list[_Analysed]) -> bool:
    """Store the texts that nobody has indexed or erased meanwhile. Return whether any are done."""
    ids = sa.select(conversations.c.id).where(
        conversations.c.id.in_({each.conversation_id for each in batch})
    )
    # A conversation that is locked or gone stays queued, until the next batch shows which it was.
    held = set(conn.scalars(ids.with_for_update(read=True, key_share=True, skip_locked=True)))
    ready = [e.queue_id for e in batch if e.hashes is None or e.conversation_id in held]
    done = set(conn.scalars(_queue.delete().where(_queue.c.id.in_(ready)).returning(_queue.c.id)))
    rows = {
        (each.conversation_id, each.seq): {
            "conversation_id": each.conversation_id,
            "seq": each.seq,
            "hashes": _numbers(each.hashes) if conn.dialect.name == "postgresql" else each.hashes,
            "terms": each.terms,
        }
        for each in batch
        if each.queue_id in done and each.hashes is not None
    }
    changed = indexed_texts.c.conversation_id.in_([id for id, seq in rows if not seq])
    conn.execute(indexed_texts.delete().where(changed, indexed_texts.c.seq == 0))
    if rows:
        conn.execute(indexed_texts.insert(), list(rows.values()))
    return bool(done)


def _numbers(hashes: bytes) -> str:
    """Return hashes as the text of a PostgreSQL array, which the driver sends far faster."""
    each = (hashes[start : start + HASH_SIZE] for start in range(0, len(hashes), HASH_SIZE))
    return "{" + ",".join(map(str, map(int.from_bytes, each))) + "}"


def unindex_batch(conn: sa.Connection, conversation_ids: list[int]) -> bool:
    """Remove a batch of texts, ahead of their conversations. Return whether more may be left."""
    texts = indexed_texts.c
    length = sa.func.length if conn.dialect.name == "sqlite" else sa.func.pg_column_size
    size = length(texts.hashes)
    query = sa.select(texts.conversation_id, texts.seq, size).limit(BATCH_TEXTS)
    batch, total = [], 0
    for id, seq, hashed in conn.execute(query.where(texts.conversation_id.in_(conversation_ids))):
        batch.append({"id": id, "position": seq})
        if (total := total + hashed) >= _BATCH_CHARACTERS:
            break
    if batch:
        which = texts.conversation_id == sa.bindparam("id"), texts.seq == sa.bindparam("position")
        conn.execute(indexed_texts.delete().where(*which), batch)
    return len(batch) == BATCH_TEXTS or total >= _BATCH_CHARACTERS


# Searching

_Candidate = sa.Row[int, int, str | None]


def find_texts(
    conn: sa.Connection, query: PrefixQuery, among: sa.ColumnElement[bool], before: int | None
) -> Generator[tuple[int, str]]:
    """Yield each conversation's id with its latest text that matches, the newest first."""
    last = before - 1 if before is not None else conn.scalar(sa.func.max(conversations.c.id)) or 0
    look_up = _look_up_on_postgres if conn.dialect.name == "postgresql" else _look_up_on_sqlite
    found = None
    with (
        closing(look_up(conn, query.hashes[:_MAX_HASHES], among, last)) as indexed,
        conn.execute(_candidates(_queue, among, last), execution_options=_STREAMED) as queued,
    ):
        for id, seq, content in heapq.merge(indexed, queued, key=itemgetter(0, 1), reverse=True):
            if id != found and content and query.matches(text := _text(seq, content)):
                found = id
                yield id, text


def _candidates(
    source: sa.TableClause, among: sa.ColumnElement[bool], last: int
) -> sa.Select[int, int, str | None]:
    id, seq = source.c.conversation_id, source.c.seq
    # As subqueries, so that the index leads and reading can stop after one page.
    allowed = sa.exists().where(conversations.c.id == id, among)
    query = sa.select(id, seq, _content(source)).where(id <= last, allowed)
    return query.order_by(id.desc(), seq.desc())


def _look_up_on_postgres(
    conn: sa.Connection, hashes: list[bytes], among: sa.ColumnElement[bool], last: int
) -> Generator[_Candidate]:
    wanted = sa.cast(_numbers(b"".join(hashes)), sa.Text).cast(ARRAY(sa.Integer))
    query = _candidates(indexed_texts, among, last).where(indexed_texts.c.hashes.op("@>")(wanted))
    with conn.execute(query, execution_options=_STREAMED) as rows:
        yield from rows


def _look_up_on_sqlite(
    conn: sa.Connection, hashes: list[bytes], among: sa.ColumnElement[bool], last: int
) -> Generator[_Candidate]:
    first, other = _postings.c, _postings.alias("other").c
    same_text = [other[name] == first[name] for name in ("block", "conversation_id", "seq")]
    in_block = _candidates(_postings, among, last).where(
        first.block == sa.bindparam("block"),
        first.hash == hashes[0],
        *(sa.exists().where(other.hash == each, *same_text) for each in hashes[1:]),
    )
    for block in conn.scalars(_blocks_with(hashes, last)):
        with conn.execute(in_block, {"block": block}) as rows:
            yield from rows


def _blocks_with(hashes: list[bytes], last: int) -> sa.Select[int]:
    """Select the blocks that have all the hashes, from that of the conversation `last` down."""
    filled = sa.select(sa.func.max(_postings.c.block)).scalar_subquery()
    filled_since = sa.select(sa.func.min(_postings.c.block)).scalar_subquery()
    newest = sa.select(sa.func.min(filled, last >> _BLOCK_BITS).label("block")).cte(recursive=True)
    blocks = newest.union_all(sa.select(newest.c.block - 1).where(newest.c.block > filled_since))
    here = _postings.c.block == blocks.c.block
    return sa.select(blocks.c.block).where(
        *(sa.exists().where(here, _postings.c.hash == each) for each in hashes)
    )
