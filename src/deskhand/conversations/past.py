"""What one contact and we said to each other before. Notes, calls and results are left out."""

from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import BODY, Author, Message
from deskhand.conversations.tables import conversations, entries

MAX_MESSAGES = 2000


@dataclass(frozen=True)
class PastMessage:
    conversation_id: int
    at: datetime
    author: Author
    text: str


def past_messages(conn: sa.Connection, current: Conversation) -> list[PastMessage]:
    """Oldest first. Only proof joins two conversations to one contact, so the contact is the test.

    The part of this conversation that has left the model's history counts too.
    """
    query = (
        sa.select(entries.c.conversation_id, entries.c.at, entries.c.body)
        .join_from(conversations, entries)
        .where(
            conversations.c.contact_id == current.contact.id,
            entries.c.kind == "message",
            (conversations.c.id != current.id) | (entries.c.seq < current.history_from),
        )
        .order_by(conversations.c.id.desc(), entries.c.seq.desc())
        .limit(MAX_MESSAGES)
    )
    return [
        PastMessage(conversation_id, at, message.author, message.text)
        for conversation_id, at, body in reversed(conn.execute(query).all())
        if isinstance(message := BODY.validate_json(body), Message) and message.text
    ]
