"""Stores staff's replies, and tracks those that a disabled or deleted channel cannot carry."""

from typing import Literal

import sqlalchemy as sa

from deskhand.channels.messaging import deliveries
from deskhand.channels.messaging.deliveries import DeliveryProblem, PartKey
from deskhand.channels.messaging.tables import threads
from deskhand.channels.tables import channels
from deskhand.conversations import store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.messages import NewMessage, post_message

Outage = Literal["switched_off", "deleted"]

_CAUSES = {"switched_off": deliveries.SWITCHED_OFF, "deleted": deliveries.DELETED}


def get_outage(conn: sa.Connection, conversation: Conversation) -> Outage | None:
    """Return why the conversation's channel cannot carry a reply, or None if it can."""
    query = sa.select(channels.c.enabled, channels.c.deleted_at)
    channel = conn.execute(query.filter_by(id=conversation.channel_id)).first()
    if channel is None or channel.enabled:
        return None
    return "deleted" if channel.deleted_at else "switched_off"


def post_reply(conn: sa.Connection, conversation_id: int, new: NewMessage, sender: str) -> int:
    """Store a reply, and record it as held if the customer cannot fetch it.

    On a messaging platform, the outbox records how the sending went.
    """
    seq = post_message(conn, conversation_id, new, sender)
    has_outbox = sa.exists().where(threads.c.conversation_id == conversation_id)
    if get_outage(conn, store.load(conn, conversation_id)) and not conn.scalar(
        sa.select(has_outbox)
    ):
        key = PartKey(conversation_id, seq, 0)
        deliveries.begin_attempt(conn, key, new.text)
        deliveries.end_attempt(conn, key, "held")
    return seq


def list_undelivered(conn: sa.Connection, conversation: Conversation) -> dict[int, DeliveryProblem]:
    """Return what has not reached the customer, by the entry's seq.

    A held reply counts only until its channel is switched on again.
    """
    found = deliveries.list_problems(conn, conversation.id)
    if outage := get_outage(conn, conversation):
        unseen = deliveries.held_seqs_after(conn, conversation.id, conversation.due_seq)
        found |= dict.fromkeys(unseen, DeliveryProblem(False, _CAUSES[outage]))
    return found
