"""Works out what a customer had seen when they wrote, so a late "yes" confirms nothing newer.

A platform's clock that is behind ours looks like a delay. So the question is put again, and the
next answer is allowed the same lag, until a message comes sooner.
"""

from datetime import datetime, timedelta

import sqlalchemy as sa

from deskhand.actions import approvals
from deskhand.base import clock
from deskhand.channels.messaging import deliveries, threads
from deskhand.conversations import log, store
from deskhand.conversations.entries import Message
from deskhand.conversations.messages import store_message
from deskhand.conversations.ownership import end_turn

_CLOCK_TOLERANCE = 5.0  # seconds
_ROUNDING = 1.0
LONGEST_DELAY = timedelta(days=8)  # no platform delivers later, so such a time is simply wrong


def had_seen(conn: sa.Connection, id: int, written_at: datetime | None) -> int:
    """Return the seq of the last entry that had been sent when the customer wrote."""
    if written_at is None or clock.now() - written_at > LONGEST_DELAY:
        return deliveries.last_sent_seq(conn, id, None)
    lag = threads.load(conn, id).clock_lag
    if lag and _lag(written_at) < lag:
        lag = _lag(written_at)
        threads.update(conn, id, clock_lag=lag)
    allowed = timedelta(seconds=max(lag + _ROUNDING, _CLOCK_TOLERANCE))
    return deliveries.last_sent_seq(conn, id, min(written_at, clock.now()) + allowed)


def missed_question(conn: sa.Connection, id: int, seen: int) -> Message | None:
    """Return the open question, if it was the last thing sent and the customer had not seen it."""
    conversation, sent = store.lock(conn, id), deliveries.last_sent_seq(conn, id, None)
    if sent <= seen or sent != conversation.answered_seq or conversation.awaits_assistant:
        return None
    waiting = {each.id for each in approvals.list_pending(conn, id)}
    asked = log.entry_at(conn, id, sent).body
    return asked if isinstance(asked, Message) and asked.approval_id in waiting else None


def ask_again(
    conn: sa.Connection, id: int, question: Message, answer: Message, written_at: datetime
) -> None:
    """Store a late answer without acting on it, repeat the question, and remember the lag."""
    threads.update(conn, id, clock_lag=_lag(written_at))
    seq = store_message(conn, id, answer)
    end_turn(conn, store.load(conn, id), question, seq)


def _lag(written_at: datetime) -> float:
    return max((clock.now() - written_at).total_seconds(), 0)
