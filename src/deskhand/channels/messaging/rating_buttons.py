"""Makes the two buttons under the question for a rating, and takes a press of one."""

import re
from contextlib import suppress

import sqlalchemy as sa

from deskhand.base import clock
from deskhand.base.errors import Conflict
from deskhand.channels.interface import Button
from deskhand.channels.messaging import threads
from deskhand.channels.messaging.events import Customer
from deskhand.channels.store import Channel
from deskhand.conversations import log, store
from deskhand.conversations.entries import Message
from deskhand.conversations.phrasebook import Phrasebook, load_phrasebook
from deskhand.conversations.rating_checks import ASK_AGAIN_AFTER
from deskhand.conversations.ratings import NewRating, post_rating

VALUE = re.compile(r"rate:(?P<seq>[1-9]\d{0,8}):(?P<score>good|bad)", re.ASCII)


def make_buttons(book: Phrasebook, seq: int) -> tuple[Button, ...]:
    """Return the buttons for the question at `seq`."""
    return (
        Button(book.say("rating_good"), f"rate:{seq}:good"),
        Button(book.say("rating_bad"), f"rate:{seq}:bad"),
    )


def take_press(
    conn: sa.Connection, channel: Channel, customer: Customer, value: re.Match[str]
) -> None:
    """Store the rating and thank for it, if it answers a recent question in this very thread."""
    # The buttons outlive an erased conversation, and must not begin a new one.
    keys = filter(None, (customer.thread, customer.phone))
    if not any(threads.find_conversation_id(conn, channel, key) for key in keys):
        return
    id = threads.upsert_thread(conn, channel, customer, heard=True)
    last_seq = store.lock(conn, id).last_seq
    if (question := _find_question(conn, id, int(value["seq"]))) is None:
        return
    with suppress(Conflict):  # changed too often
        if post_rating(conn, id, NewRating(score=value["score"])).seq > last_seq:
            text = load_phrasebook(conn, id).in_language(question.language).say("rating_thanks")
            log.append(conn, id, Message("system", text, interim=True, rating="thanks"))


def _find_question(conn: sa.Connection, id: int, seq: int) -> Message | None:
    for entry in log.read(conn, id, seq - 1, 1):
        is_recent = clock.now() < entry.at + ASK_AGAIN_AFTER
        if isinstance(entry.body, Message) and entry.body.rating == "question" and is_recent:
            return entry.body
    return None
