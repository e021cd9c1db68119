"""Ties a platform's thread to one conversation, which is reopened whenever the customer writes."""

from dataclasses import fields, replace

import sqlalchemy as sa

from deskhand.base import clock
from deskhand.base.secrets import Vault
from deskhand.channels.interface import Thread
from deskhand.channels.messaging.events import Customer
from deskhand.channels.messaging.tables import threads
from deskhand.channels.store import Channel, get_channel
from deskhand.conversations import store
from deskhand.conversations.contacts import Sender, find_or_create_identity
from deskhand.conversations.tables import identities


def find_conversation_id(conn: sa.Connection, channel: Channel, key: str) -> int | None:
    query = sa.select(threads.c.conversation_id).filter_by(channel_id=channel.id)
    id: int | None = conn.scalar(query.filter_by(key=key))
    if id is None and key.startswith("+"):  # a phone also finds whoever last wrote from it
        holders = query.where(threads.c.phone == key)
        id = conn.scalar(holders.order_by(threads.c.heard_at.desc().nulls_last()).limit(1))
    return id


def _match_by_phone(conn: sa.Connection, channel: Channel, customer: Customer) -> Customer:
    """Match a customer to their thread where a platform names them by phone, lasting id or both."""
    phone, known = customer.phone, find_conversation_id(conn, channel, customer.thread)
    if phone and known:
        key = load(conn, known).key
        return replace(customer, thread=key, person=key)
    if phone:  # a thread that so far had only the phone takes the lasting id
        by_phone = threads.update().filter_by(channel_id=channel.id, key=phone)
        if conn.execute(by_phone.values(key=customer.thread)).rowcount:
            taken = Sender(channel.id, customer.person).identity
            identity = identities.update().filter_by(**Sender(channel.id, phone).identity)
            if not conn.scalar(sa.select(identities.c.id).filter_by(**taken)):
                conn.execute(identity.values(address=customer.person))
    return customer


def upsert_thread(conn: sa.Connection, channel: Channel, customer: Customer, *, heard: bool) -> int:
    """Find or create the customer's conversation, store what is new, and return its id.

    `heard` says that the customer themselves wrote.
    """
    customer = _match_by_phone(conn, channel, customer)
    account_id, sender = channel.account_id, Sender(channel.id, customer.person, customer.claims)
    current = {
        "assistant_id": channel.assistant_id,
        "foreign_ids": customer.foreign_ids,
    }
    id = find_conversation_id(conn, channel, customer.thread)
    if id is None:
        id = store.create_conversation(
            conn,
            account_id,
            channel.assistant_id,
            customer.contact,
            "channel",
            sender,
            language=customer.language,
        ).id
        thread = {"conversation_id": id, "channel_id": channel.id, "key": customer.thread}
        conn.execute(threads.insert().values(route={}, **thread))
        store.update(conn, id, has_outbox=True, **current)
    elif heard:
        contact_id, identity_id = find_or_create_identity(
            conn, account_id, customer.contact, sender
        )
        person = {"contact_id": contact_id, "identity_id": identity_id}
        store.update(conn, id, trusts_claims=customer.claims.trusted, **person, **current)
    known = load(conn, id)
    update(
        conn,
        id,
        route=known.route | customer.route,
        phone=customer.phone or known.phone,
        last_message_id=customer.last_message_id or known.last_message_id,
        heard_at=clock.now() if heard else known.heard_at,
    )
    return id


def load(conn: sa.Connection, conversation_id: int) -> Thread:
    query = sa.select(*(threads.c[each.name] for each in fields(Thread)))
    return Thread(*conn.execute(query.filter_by(conversation_id=conversation_id)).one())


def update(conn: sa.Connection, /, conversation_id: int, **columns: object) -> None:
    conn.execute(threads.update().filter_by(conversation_id=conversation_id).values(columns))


def load_channel(conn: sa.Connection, vault: Vault, conversation_id: int) -> Channel:
    """Return a conversation's channel. Raise NotFound if either is gone."""
    conversation = store.load(conn, conversation_id)
    return get_channel(conn, vault, conversation.account_id, conversation.channel_id or 0)
