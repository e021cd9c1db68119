"""Ties a platform's thread to one conversation, which is reopened whenever the customer writes."""

import sqlalchemy as sa

from deskhand.base import clock
from deskhand.base.secrets import Vault
from deskhand.channels.messaging.events import Party
from deskhand.channels.messaging.messenger import Thread
from deskhand.channels.messaging.tables import threads
from deskhand.channels.store import Channel, get_channel
from deskhand.conversations import store
from deskhand.conversations.contacts import Sender, identify


def conversation_id_of(conn: sa.Connection, channel: Channel, key: str) -> int | None:
    query = sa.select(threads.c.conversation_id).filter_by(channel_id=channel.id, key=key)
    id: int | None = conn.scalar(query)
    return id


def enter(conn: sa.Connection, channel: Channel, party: Party, *, heard: bool) -> int:
    """Gives the conversation's id, with all that is new about the party stored."""
    account_id, sender = channel.account_id, Sender(channel.id, party.person, party.claims)
    current = {"assistant_id": channel.assistant_id, "foreign_ids": party.foreign_ids}
    id = conversation_id_of(conn, channel, party.thread)
    if id is None:
        id = store.create_conversation(
            conn, account_id, channel.assistant_id, party.contact, "channel", sender
        ).id
        thread = {"conversation_id": id, "channel_id": channel.id, "key": party.thread}
        conn.execute(threads.insert().values(route={}, **thread))
        store.change(conn, id, has_outbox=True, **current)
    elif heard:
        contact_id, identity_id = identify(conn, account_id, party.contact, sender)
        person = {"contact_id": contact_id, "identity_id": identity_id}
        store.change(conn, id, trusts_claims=party.claims.trusted, **person, **current)
    known = load(conn, id)
    news = {
        "route": known.route | party.route,
        "heard_at": clock.now() if heard else known.heard_at,
    }
    conn.execute(threads.update().filter_by(conversation_id=id).values(news))
    return id


def load(conn: sa.Connection, conversation_id: int) -> Thread:
    query = sa.select(threads.c.key, threads.c.route, threads.c.heard_at)
    return Thread(*conn.execute(query.filter_by(conversation_id=conversation_id)).one())


def channel_of(conn: sa.Connection, vault: Vault, conversation_id: int) -> Channel:
    """Raises NotFound if the conversation was erased, or its channel deleted."""
    conversation = store.load(conn, conversation_id)
    return get_channel(conn, vault, conversation.account_id, conversation.channel_id or 0)
