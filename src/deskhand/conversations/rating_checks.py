"""Says when to check whether a conversation is over, so that its customer is asked for a rating.

The time is the column `rating_check_at`, which rides on the update that each entry makes anyway.
Only a new message of the customer or of staff sets it, so old conversations are never asked.
"""

from datetime import datetime, timedelta

import sqlalchemy as sa

from deskhand.base import clock
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Message
from deskhand.conversations.tables import conversations
from deskhand.language.endings import is_goodbye

SHORTEST_QUIET = timedelta(minutes=2)
ASK_AGAIN_AFTER = timedelta(days=30)  # a customer who comes back goes on in the same conversation


def check_after(conversation: Conversation, message: Message) -> datetime | None:
    """Return when to check after a message of the customer or of staff. None means never."""
    now, asked_at = clock.now(), conversation.rating_asked_at
    has_customer = conversation.due_seq or message.author == "customer"
    if not (conversation.origin == "channel" and conversation.channel_id and has_customer):
        return None
    if asked_at and now < asked_at + ASK_AGAIN_AFTER:
        return None
    return now if is_goodbye(message.text) else now + SHORTEST_QUIET


def cancel_all(conn: sa.Connection) -> None:
    planned = conversations.c.rating_check_at.is_not(None)
    conn.execute(conversations.update().where(planned).values(rating_check_at=None))
