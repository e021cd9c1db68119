"""Stores and finds a customer's rating of a conversation. The latest one in the log counts."""

from collections.abc import Collection

import sqlalchemy as sa
from pydantic import Field

from deskhand.base import clock
from deskhand.base.errors import Conflict
from deskhand.base.validation import Input
from deskhand.conversations import log, store
from deskhand.conversations.entries import Entry, Rating, Score, parse_body
from deskhand.conversations.tables import entries

MAX_COMMENT = 2000
MAX_IN_A_ROW = 10  # between two messages of the customer, as a messenger's thread has no end

_IS_RATING = entries.c.kind == "rating"


class NewRating(Input):
    score: Score
    comment: str | None = Field(None, max_length=MAX_COMMENT)


def post_rating(conn: sa.Connection, conversation_id: int, new: NewRating) -> Entry:
    """Store a rating and return its entry. A repeat of the latest one stores nothing."""
    conversation = store.lock(conn, conversation_id)
    rating = Rating(new.score, (new.comment or "").strip())
    last = _last_seq(conn, conversation_id)
    if last and (latest := log.entry_at(conn, conversation_id, last)).body == rating:
        return latest
    in_a_row = sa.select(sa.func.count()).where(
        entries.c.conversation_id == conversation_id,
        entries.c.seq > conversation.due_seq,
        _IS_RATING,
    )
    if conn.execute(in_a_row).scalar_one() >= MAX_IN_A_ROW:
        raise Conflict("This rating was changed too often.")
    seq = log.append(
        conn, conversation_id, rating, rating_check_at=None, rating_asked_at=clock.now()
    )
    return log.entry_at(conn, conversation_id, seq)


def _last_seq(conn: sa.Connection, conversation_id: int) -> int:
    query = sa.select(sa.func.max(entries.c.seq)).filter_by(conversation_id=conversation_id)
    return conn.scalar(query.where(_IS_RATING)) or 0


def find_latest(conn: sa.Connection, conversation_ids: Collection[int]) -> dict[int, Rating]:
    """Return the latest rating of each of these conversations that has one, by their ids."""
    query = sa.select(entries.c.conversation_id, entries.c.body).order_by(entries.c.seq)
    rows = conn.execute(query.where(entries.c.conversation_id.in_(conversation_ids), _IS_RATING))
    return {id: rating for id, body in rows if isinstance(rating := parse_body(body), Rating)}
