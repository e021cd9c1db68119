"""Finds out why no message can reach a conversation's customer any more."""

import sqlalchemy as sa

from deskhand.channels.messaging.deliveries import get_outage, has_outbox
from deskhand.channels.widget.visitors import has_left_for_good
from deskhand.conversations import log
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import PhoneCall

_CALL_ENDED = "An update did not reach the customer, as the call has ended. Please call back."
_CHANNEL_OFF = "An update did not reach the customer, as the channel is switched off or deleted."
_VISIT_ENDED = "An update did not reach the customer, as their visit has ended."


def find_obstacle(conn: sa.Connection, conversation: Conversation) -> str | None:
    """Return a note for staff if an update cannot arrive. A platform's outbox writes its own."""
    if conversation.channel_id is None or has_outbox(conn, conversation.id):
        return None
    stages = PhoneCall("transferring"), PhoneCall("ended")
    if any(log.find_seq(conn, conversation.id, stage.once) for stage in stages):
        return _CALL_ENDED
    if get_outage(conn, conversation):
        return _CHANNEL_OFF
    return _VISIT_ENDED if has_left_for_good(conn, conversation.contact.identity_id) else None
