"""Stores a visitor's messages and decisions. The first message begins their one conversation."""

from dataclasses import replace

import sqlalchemy as sa

from deskhand.actions.decisions import decide_as_customer
from deskhand.base.errors import NotFound
from deskhand.base.validation import Input, Line
from deskhand.channels.store import Channel
from deskhand.channels.widget import visitors
from deskhand.channels.widget.limits import MESSAGES_OF_NETWORK, MESSAGES_OF_VISITOR
from deskhand.channels.widget.visitors import Visitor
from deskhand.conversations import store
from deskhand.conversations.contacts import Sender, find_or_create_identity, latest_conversation_id
from deskhand.conversations.conversation import Origin
from deskhand.conversations.messages import MessageText, NewMessage, SeenSeq, post_message


class VisitorMessage(Input):
    text: MessageText
    client_id: Line | None = None
    seen_seq: SeenSeq = None
    preview: bool = False


def find_conversation_id(conn: sa.Connection, visitor: Visitor) -> int | None:
    return latest_conversation_id(conn, Sender(visitor.channel.id, visitor.address))


def receive(
    conn: sa.Connection, channel: Channel, token: str, message: VisitorMessage, network: str
) -> int:
    """Store a visitor's message within the rate limits, and return its seq."""
    visitor = visitors.authenticate(conn, channel, token)
    # Its row lock also keeps two first messages from beginning two conversations.
    MESSAGES_OF_VISITOR.spend(conn, visitor.key)
    MESSAGES_OF_NETWORK.spend(conn, network)
    visitors.extend_expiry(conn, visitor)
    contact = visitor.person.contact
    claims = replace(visitor.person.claims, trusted=channel.config["trust_claimed_details"])
    sender = Sender(channel.id, visitor.address, claims)
    if id := find_conversation_id(conn, visitor):
        find_or_create_identity(conn, channel.account_id, contact, sender)
        store.update(conn, id, assistant_id=channel.assistant_id)  # the one that the frame names
    else:
        origin: Origin = "preview" if message.preview else "channel"
        id = store.create_conversation(
            conn, channel.account_id, channel.assistant_id, contact, origin, sender
        ).id
    return post_message(conn, id, NewMessage(**message.model_dump(exclude={"preview"})))


def decide(conn: sa.Connection, channel: Channel, token: str, approval_id: int, yes: bool) -> None:
    """Apply the Yes or No that a visitor pressed."""
    visitor = visitors.authenticate(conn, channel, token)
    id = find_conversation_id(conn, visitor)
    if id is None:
        raise NotFound("There is no such approval.")
    visitors.extend_expiry(conn, visitor)
    decide_as_customer(conn, id, approval_id, yes)
