"""Records how far a visitor has seen their conversation."""

import sqlalchemy as sa

from deskhand.base.schema import upsert
from deskhand.channels.widget.tables import widget_chats
from deskhand.conversations import log, store
from deskhand.conversations.entries import Message


def record_seen(conn: sa.Connection, conversation_id: int, seq: int) -> None:
    """Note that the log was on the visitor's screen up to `seq`. It never moves back."""
    seq = min(seq, store.lock(conn, conversation_id).last_seq)
    first = upsert(conn, widget_chats).values(conversation_id=conversation_id, seen_seq=seq)
    conn.execute(
        first.on_conflict_do_update(
            index_elements=["conversation_id"],
            set_={"seen_seq": seq},
            where=widget_chats.c.seen_seq < seq,
        )
    )


def seen_seq(conn: sa.Connection, conversation_id: int) -> int:
    """Return the position up to which the visitor has seen the log, or 0.

    That is what their frame has reported, or what they had seen when they wrote a message.
    """
    query = sa.select(widget_chats.c.seen_seq).filter_by(conversation_id=conversation_id)
    reported: int = conn.scalar(query) or 0
    after = max(reported, store.load(conn, conversation_id).last_seq - log.MAX_ENTRIES_READ)
    by_writing = (
        min(entry.body.had_seen or 0, entry.seq)
        for entry in log.read_all(conn, conversation_id, after)
        if isinstance(entry.body, Message) and entry.body.author == "customer"
    )
    return max([reported, *by_writing])
