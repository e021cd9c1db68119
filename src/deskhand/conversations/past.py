"""Reads a contact's earlier messages for the model. Notes, calls and results are left out."""

from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import BODY, Author, Message, Verification
from deskhand.conversations.open_question import without_command
from deskhand.conversations.tables import conversations, entries

MAX_MESSAGES = 2000


@dataclass(frozen=True)
class PastMessage:
    conversation_id: int
    at: datetime
    author: Author
    text: str


def past_messages(conn: sa.Connection, current: Conversation) -> list[PastMessage]:
    """Return the contact's messages in other conversations, oldest first.

    Only proof joins two conversations to one contact, so no further check is needed. The part of
    this conversation that has left the model's history counts too.
    """
    query = (
        sa.select(entries.c.conversation_id, entries.c.seq, entries.c.at, entries.c.body)
        .join_from(conversations, entries)
        .where(
            conversations.c.contact_id == current.contact.id,
            entries.c.kind.in_(("message", "verification")),
            (conversations.c.id != current.id) | (entries.c.seq < current.history_from),
        )
        .order_by(conversations.c.id.desc(), entries.c.seq.desc())
        .limit(MAX_MESSAGES)
    )
    rows = [(row, BODY.validate_json(row.body)) for row in reversed(conn.execute(query).all())]
    codes = {(r.conversation_id, b.code_seq) for r, b in rows if isinstance(b, Verification)}
    return [
        PastMessage(row.conversation_id, row.at, body.author, without_command(body.text))
        for row, body in rows
        if isinstance(body, Message) and without_command(body.text)
        # A request for consent can show bound values, which no model may see.
        if not body.approval_id and (row.conversation_id, row.seq) not in codes
    ]
