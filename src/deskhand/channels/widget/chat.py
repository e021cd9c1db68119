"""A visitor's one conversation: finds it, and stores what they send."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import sqlalchemy as sa
from pydantic import Field

from deskhand.actions.decisions import decide_as_customer
from deskhand.base.errors import NotFound
from deskhand.base.files import File, load_conversation_file
from deskhand.base.secrets import Vault
from deskhand.base.validation import Input, Line
from deskhand.channels.store import Channel
from deskhand.channels.widget import limits, links, visitors
from deskhand.channels.widget.links import LinkHolder
from deskhand.channels.widget.seen import record_seen
from deskhand.channels.widget.visitors import Visitor
from deskhand.conversations import store
from deskhand.conversations.contacts import Sender, find_or_create_identity, latest_conversation_id
from deskhand.conversations.conversation import Origin
from deskhand.conversations.messages import (
    Caption,
    MessageText,
    SeenSeq,
    post_message,
    validated_message,
)
from deskhand.conversations.ratings import NewRating, post_rating

Customer = Visitor | LinkHolder


class VisitorMessage(Input):
    text: MessageText
    client_id: Line | None = None
    seen_seq: SeenSeq = None
    # These count only for a conversation's first message.
    preview: bool = False
    language: Line | None = None  # the one that the website names
    website: Line | None = None


class VisitorCaption(VisitorMessage):
    """A message that comes with files, and so needs no text."""

    text: Caption = ""


class Seen(Input):
    seq: int = Field(ge=0, lt=2**31)


@dataclass(frozen=True)
class Submission:
    message: VisitorMessage
    files: Sequence[File]
    network: str
    language_hint: str | None


def authenticate(conn: sa.Connection, vault: Vault, channel: Channel, token: str) -> Customer:
    if token.startswith(links.TOKEN_PREFIX):
        return links.authenticate(conn, vault, channel, token)
    return visitors.authenticate(conn, channel, token)


def find_conversation_id(conn: sa.Connection, customer: Customer) -> int | None:
    if isinstance(customer, LinkHolder):
        return customer.conversation_id
    return latest_conversation_id(conn, Sender(customer.channel.id, customer.address))


def receive(
    conn: sa.Connection, vault: Vault, channel: Channel, token: str, sent: Submission
) -> int:
    """Store a visitor's message within the rate limits, and return its seq."""
    customer = authenticate(conn, vault, channel, token)
    # Its row lock also keeps two first messages from beginning two conversations.
    limits.MESSAGES_OF_VISITOR.spend(conn, customer.key)
    limits.MESSAGES_OF_NETWORK.spend(conn, sent.network)
    if sent.files:
        limits.spend_on_files(conn, sent.network, sent.files)
    if isinstance(customer, LinkHolder):
        id = customer.conversation_id
        store.update(conn, id, assistant_id=channel.assistant_id)
    else:
        visitors.extend_expiry(conn, customer)
        id = _continue_or_begin(conn, customer, sent)
    fields = sent.message.model_dump(include={"text", "client_id", "seen_seq"})
    return post_message(conn, id, validated_message(fields, sent.files), files=sent.files)


def _continue_or_begin(conn: sa.Connection, visitor: Visitor, sent: Submission) -> int:
    channel, contact, message = visitor.channel, visitor.person.contact, sent.message
    claims = replace(visitor.person.claims, trusted=channel.config["trust_claimed_details"])
    sender = Sender(channel.id, visitor.address, claims)
    if id := find_conversation_id(conn, visitor):
        find_or_create_identity(conn, channel.account_id, contact, sender)
        store.update(conn, id, assistant_id=channel.assistant_id)  # the one that the frame names
        return id
    origin: Origin = "preview" if message.preview else "channel"
    owners = channel.account_id, channel.assistant_id
    id = store.create_conversation(
        conn, *owners, contact, origin, sender, language=sent.language_hint
    ).id
    if contact.verified and message.website:
        links.record_website(conn, channel, id, message.website)
    return id


def decide(
    conn: sa.Connection, vault: Vault, channel: Channel, token: str, approval_id: int, yes: bool
) -> None:
    """Apply the Yes or No that a visitor pressed."""
    customer = authenticate(conn, vault, channel, token)
    id = find_conversation_id(conn, customer)
    if id is None:
        raise NotFound("There is no such approval.")
    if isinstance(customer, Visitor):
        visitors.extend_expiry(conn, customer)
    decide_as_customer(conn, id, approval_id, yes)


def mark_seen(conn: sa.Connection, customer: Customer, seq: int) -> None:
    limits.REPORTS_OF_VISITOR.spend(conn, customer.key)
    if id := find_conversation_id(conn, customer):
        record_seen(conn, id, seq)


def rate(conn: sa.Connection, customer: Customer, rating: NewRating) -> None:
    """Store the rating of a visitor who was asked for one."""
    limits.REPORTS_OF_VISITOR.spend(conn, customer.key)
    id = find_conversation_id(conn, customer)
    if id is None or store.lock(conn, id).rating_asked_at is None:
        raise NotFound("Nobody has asked for a rating.")
    post_rating(conn, id, rating)


def load_file(conn: sa.Connection, customer: Customer, token: str) -> File:
    """Load a file of the visitor's own conversation."""
    id = find_conversation_id(conn, customer)
    if id is None:
        raise NotFound("There is no such file.")
    return load_conversation_file(conn, id, token)
