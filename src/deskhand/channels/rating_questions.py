"""Asks customers for a rating, once their conversation is over.

`conversations/rating_checks.py` says when to look at a conversation. Only those are read here.
"""

from datetime import datetime, timedelta

import sqlalchemy as sa

from deskhand.actions import approvals
from deskhand.actions.challenges import OFFER_LIFETIME
from deskhand.assistants.store import get_assistant_fields
from deskhand.base import clock
from deskhand.base.db import Database
from deskhand.channels.interface import ChannelKind
from deskhand.channels.messaging import threads
from deskhand.channels.messaging.deliveries import get_outage
from deskhand.channels.reachability import find_obstacle
from deskhand.channels.registry import KINDS
from deskhand.conversations import log, store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Entry, Message, Verification
from deskhand.conversations.phrasebook import load_phrasebook
from deskhand.conversations.rating_checks import SHORTEST_QUIET
from deskhand.conversations.tables import conversations
from deskhand.language.endings import asks_question, is_goodbye, only_greets

_BATCH = 20
_LOOK_BACK = 50  # entries
_TOO_LATE = timedelta(days=3)  # after the last message
_WHILE_ANSWERING = timedelta(seconds=3)
_WINDOW_MARGIN = timedelta(minutes=30)  # the platform's window began before the message reached us
# The quiet after an answer, and after the answer to a goodbye. A website's visitor soon leaves,
# whereas people take their time in a messenger.
_QUIET_ON_WEBSITE = SHORTEST_QUIET, timedelta()
_QUIET_IN_MESSENGER = timedelta(minutes=15), timedelta(minutes=1)


async def ask_for_ratings(db: Database) -> None:
    while await db.read(lambda conn: conn.scalar(_due().limit(1))):
        await db.write(_check_batch)


def _due() -> sa.Select[int]:
    check_at = conversations.c.rating_check_at
    return sa.select(conversations.c.id).where(check_at <= clock.now()).order_by(check_at)


def _check_batch(conn: sa.Connection) -> None:
    for id in conn.scalars(_due().limit(_BATCH).with_for_update(skip_locked=True)).all():
        conversation = store.lock(conn, id)
        if (at := _find_time_to_ask(conn, conversation)) is None or at > clock.now():
            conn.execute(conversations.update().filter_by(id=id).values(rating_check_at=at))
        else:
            _ask(conn, id)


def _ask(conn: sa.Connection, id: int) -> None:
    book = load_phrasebook(conn, id).for_message("rating_question", "rating_good", "rating_bad")
    text, language = book.say("rating_question"), book.language
    question = Message("system", text, interim=True, language=language, rating="question")
    log.append(conn, id, question, rating_check_at=None, rating_asked_at=clock.now())


def _find_time_to_ask(conn: sa.Connection, conversation: Conversation) -> datetime | None:
    """Return from when the customer can be asked, or when to look again. None means never."""
    kind = KINDS[store.channel_kind(conn, conversation)]
    if not _may_ask(conn, conversation, kind):
        return None
    recent = log.read(conn, conversation.id, max(conversation.last_seq - _LOOK_BACK, 0))
    said = [(e.at, e.body) for e in recent if isinstance(e.body, Message) and not e.body.interim]
    if not said or (too_late := said[-1][0] + _TOO_LATE) <= clock.now():
        return None
    # If something is pending, the entry that ends it brings the next look forward.
    if conversation.waiting_since or approvals.list_pending(conn, conversation.id):
        return too_late
    if conversation.status == "closed":
        return clock.now()
    since = clock.now() - _TOO_LATE  # what is older belongs to an earlier visit
    theirs = [message.text for at, message in said if message.author == "customer" and at > since]
    if all(map(only_greets, theirs)):
        return too_late
    said_goodbye = is_goodbye(theirs[-1])
    if conversation.awaits_assistant and said_goodbye:
        return clock.now() + _WHILE_ANSWERING
    if conversation.unanswered or conversation.owner == "staff" or asks_question(said[-1][1].text):
        return too_late
    quiet, after_goodbye = _QUIET_IN_MESSENGER if kind.adapter else _QUIET_ON_WEBSITE
    over_at = said[-1][0] + (after_goodbye if said_goodbye else quiet)
    return max(over_at, _end_of_verification(recent) or over_at)


def _may_ask(conn: sa.Connection, conversation: Conversation, kind: ChannelKind) -> bool:
    """Return whether the question is wanted, and would reach the customer."""
    if not kind.asks_for_rating or get_outage(conn, conversation):
        return False
    is_wanted = get_assistant_fields(conn, conversation.assistant_id).ask_for_rating
    if not is_wanted or find_obstacle(conn, conversation):
        return False
    if kind.reply_window is None:
        return True
    heard_at = threads.load(conn, conversation.id).heard_at
    return heard_at is not None and clock.now() < heard_at + kind.reply_window - _WINDOW_MARGIN


def _end_of_verification(recent: list[Entry]) -> datetime | None:
    """Return until when the customer may still give an address, a code or their number."""
    for entry in reversed(recent):
        if isinstance(entry.body, Verification):
            return None if entry.body.status == "proven" else entry.at + OFFER_LIFETIME
    return None
