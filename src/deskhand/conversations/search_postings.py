"""The search index's postings on SQLite: one row for each hash of a text.

They are kept in segments, and only the latest one grows. In a single sorted list, each new posting
would change a page of its own. A search looks into each segment, and stops when it has enough.
A trigger deletes a text's postings with it. PostgreSQL has a GIN index instead of all this.
"""

import heapq
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack
from typing import Any

import sqlalchemy as sa

from deskhand.base.jsontext import JsonObject

_SEGMENT_SIZE = 20_000  # postings, after which the next segment begins


def _table(name: str, *columns: str) -> sa.TableClause:
    return sa.table(name, *(sa.column(each, sa.Integer) for each in columns))


# `newest` is the highest id of a conversation in the segment.
_segments = _table("conversations_fts_segments", "id", "size", "newest")
_postings = _table("conversations_fts_postings", "segment", "hash", "conversation_id", "seq")

_LATEST = _segments.select().order_by(_segments.c.id.desc()).limit(1)
_EMPTIED = _segments.c.id < sa.select(sa.func.min(_postings.c.segment)).scalar_subquery()
_LAST_TEXT = sa.text("SELECT coalesce(max(rowid), 0) FROM conversations_fts")
_ADD_TEXT = sa.text(
    "INSERT INTO conversations_fts VALUES (:conversation_id, :seq, :segment, :hashes, :terms)"
)
# One statement, since SQLite journals a page again for each statement that changes it.
_ADD_POSTINGS = sa.text(
    "INSERT INTO conversations_fts_postings SELECT segment, value, conversation_id, seq"
    " FROM conversations_fts AS texts, json_each(hashes) WHERE texts.rowid > :after"
)

Row = sa.Row[*tuple[Any, ...]]


def add_texts(conn: sa.Connection, rows: Sequence[JsonObject], size: int) -> None:
    """Store texts that have `size` hashes together, and their postings."""
    latest, newest = conn.execute(_LATEST).first(), max(row["conversation_id"] for row in rows)
    if latest and latest.size < _SEGMENT_SIZE:
        grown = {"size": latest.size + size, "newest": max(latest.newest, newest)}
        conn.execute(_segments.update().filter_by(id=(segment := latest.id)), grown)
    else:
        segment = latest.id + 1 if latest else 1
        conn.execute(_segments.insert(), {"id": segment, "size": size, "newest": newest})
        conn.execute(_segments.delete().where(_EMPTIED))
    after = conn.scalar(_LAST_TEXT)
    conn.execute(_ADD_TEXT, [row | {"segment": segment} for row in rows])
    conn.execute(_ADD_POSTINGS, {"after": after})


def look_up(
    conn: sa.Connection,
    hashes: list[int],
    select: Callable[[sa.TableClause], sa.Select[*tuple[Any, ...]]],
) -> Generator[Row]:
    """Yield the texts that have all the hashes, by descending conversation and seq.

    `select` makes the query of the postings, which begins with those two and is in that order.
    """
    first, other = _postings.c, _postings.alias("other").c
    same_text = [other[name] == first[name] for name in ("segment", "conversation_id", "seq")]
    in_segment = select(_postings).where(
        first.segment == sa.bindparam("segment"),
        first.hash == hashes[0],
        *(sa.exists().where(other.hash == each, *same_text) for each in hashes[1:]),
    )
    has_each = (sa.exists().where(first.segment == _segments.c.id, first.hash == h) for h in hashes)
    segments = sa.select(_segments.c.id, _segments.c.newest).where(*has_each)
    heads: list[tuple[int, int, Row, Iterator[Row]]] = []  # the next row of each opened segment

    def advance(rows: Iterator[Row]) -> None:
        if row := next(rows, None):
            heapq.heappush(heads, (-row[0], -row[1], row, rows))

    def newer_than(conversation_id: int) -> Iterator[Row]:
        while heads and -heads[0][0] > conversation_id:
            *_, row, rows = heapq.heappop(heads)
            yield row
            advance(rows)

    with ExitStack() as results:
        ordered = results.enter_context(conn.execute(segments.order_by(_segments.c.newest.desc())))
        for segment, newest in ordered:
            yield from newer_than(newest)
            advance(iter(results.enter_context(conn.execute(in_segment, {"segment": segment}))))
        yield from newer_than(0)
