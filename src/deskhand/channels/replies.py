"""Staff's replies on a channel that is switched off or deleted, and so cannot carry them."""

from typing import Literal

import sqlalchemy as sa

from deskhand.channels.messaging import deliveries
from deskhand.channels.messaging.deliveries import Place, Trouble
from deskhand.channels.messaging.tables import threads
from deskhand.channels.tables import channels
from deskhand.conversations import store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.messages import NewMessage, post_message

Outage = Literal["switched_off", "deleted"]

_CAUSES = {"switched_off": deliveries.SWITCHED_OFF, "deleted": deliveries.DELETED}


def outage_of(conn: sa.Connection, conversation: Conversation) -> Outage | None:
    query = sa.select(channels.c.enabled, channels.c.deleted_at)
    channel = conn.execute(query.filter_by(id=conversation.channel_id)).first()
    if channel is None or channel.enabled:
        return None
    return "deleted" if channel.deleted_at else "switched_off"


def post_reply(conn: sa.Connection, conversation_id: int, new: NewMessage, sender: str) -> int:
    """Store a reply, and record it as held if the customer cannot fetch it.

    On a messenger, the outbox records how the sending went.
    """
    seq = post_message(conn, conversation_id, new, sender)
    has_outbox = sa.exists().where(threads.c.conversation_id == conversation_id)
    if outage_of(conn, store.load(conn, conversation_id)) and not conn.scalar(
        sa.select(has_outbox)
    ):
        place = Place(conversation_id, seq, 0)
        deliveries.begin(conn, place, new.text)
        deliveries.end(conn, place, "held")
    return seq


def troubles(conn: sa.Connection, conversation: Conversation) -> dict[int, Trouble]:
    """Return what has not reached the customer, by position. A held reply does once it is on."""
    found = deliveries.troubles(conn, conversation.id)
    if outage := outage_of(conn, conversation):
        unseen = deliveries.held_after(conn, conversation.id, conversation.due_seq)
        found |= dict.fromkeys(unseen, Trouble(False, _CAUSES[outage]))
    return found
