"""Creates, finds and lists conversations."""

from dataclasses import dataclass, fields
from datetime import datetime
from functools import partial
from operator import itemgetter
from typing import Any
from uuid import UUID, uuid4

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from deskhand.accounts.roles import Actor
from deskhand.base.db import publish_on_commit, quick, transaction_memo
from deskhand.base.errors import NotFound
from deskhand.base.jsontext import JsonObject
from deskhand.base.pagination import Page, PageRequest, fetch_page
from deskhand.base.statements import Row, Statement
from deskhand.conversations.contacts import NewContact, Sender, find_or_create_identity
from deskhand.conversations.conversation import Contact, ContactDetails, Conversation, Origin
from deskhand.conversations.events import SUBSCRIBED_EVENTS
from deskhand.conversations.tables import (
    ASSISTANT_MAY_SPEAK,
    channels,
    contacts,
    conversations,
    display_ids,
)

WITH_CONTACT = sa.select(
    conversations, *(column for column in contacts.c if column.name not in conversations.c)
).join_from(conversations, contacts)
_WITH_ID = WITH_CONTACT.where(conversations.c.id == sa.bindparam("id"))
_WITH_UUID = WITH_CONTACT.where(
    conversations.c.uuid == sa.bindparam("uuid"),
    conversations.c.account_id == sa.bindparam("account"),
)
_OF_A_BACKEND = conversations.c.origin == "backend"
_BY_ID, _BY_UUID = Statement(_WITH_ID), Statement(_WITH_UUID)
_LOCKED_BY_ID, _LOCKED_BY_UUID = (
    Statement(query.add_columns(SUBSCRIBED_EVENTS).with_for_update(of=conversations))
    for query in (_WITH_ID, _WITH_UUID)
)
_c = conversations.c
_AWAITS = Statement(
    sa.select((_c.due_seq > _c.answered_seq) & ASSISTANT_MAY_SPEAK & (_c.status == "open")).where(
        _c.id == sa.bindparam("id")
    )
)
_CHANGE = Statement(conversations.update().filter_by(id=sa.bindparam("conversation")))
_LAST_NUMBER = sa.select(display_ids.c.last).filter_by(account_id=sa.bindparam("account"))
_INSERT = Statement(
    conversations.insert().inline().values(display_id=_LAST_NUMBER.scalar_subquery())
)
_COUNT = {
    name: Statement(
        insert(display_ids).on_conflict_do_update(
            index_elements=["account_id"], set_={"last": display_ids.c.last + 1}
        )
    )
    for name, insert in (("sqlite", sqlite.insert), ("postgresql", postgresql.insert))
}
_KIND = Statement(sa.select(channels.c.kind).where(channels.c.id == sa.bindparam("id")))
_NO_SUCH = "There is no such conversation."
_COLUMNS = WITH_CONTACT.selected_columns.keys()
_HAS_OUTBOX = _COLUMNS.index("has_outbox")
_in_order = itemgetter(*(field.name for field in fields(Conversation)))


@dataclass
class LogHead:
    """What it takes to append to a locked conversation. `update` keeps it current."""

    account_id: int
    last_seq: int
    has_outbox: bool
    subscribed_events: str | None
    rating_check_at: datetime | None


def topic(conversation_id: int) -> str:
    return f"conversation:{conversation_id}"


def state_topic(conversation_id: int) -> str:
    """Return the topic that is signalled when the assistant may have nothing left to do."""
    return f"standing:{conversation_id}"


def account_topic(account_id: int) -> str:
    return f"conversations:{account_id}"


def create_conversation(
    conn: sa.Connection,
    account_id: int,
    assistant_id: int,
    contact: NewContact,
    origin: Origin,
    sender: Sender | None = None,
    variables: JsonObject | None = None,
    language: str | None = None,
) -> Conversation:
    # The number's row lock keeps two creations from making one contact twice. It holds up all of
    # the account's others, so it is taken late for a contact that cannot be known.
    count = partial(_COUNT[conn.dialect.name].run, conn, account_id=account_id, last=1)
    if may_be_known := bool(sender or contact.identifier):
        count()
    contact_id, identity_id = find_or_create_identity(conn, account_id, contact, sender)
    if not may_be_known:
        count()
    uuid = uuid4()
    values = {
        "uuid": uuid,
        "account_id": account_id,
        "account": account_id,
        "assistant_id": assistant_id,
        "contact_id": contact_id,
        "identity_id": identity_id,
        "origin": origin,
        "channel_id": sender and sender.channel_id,
        "trusts_claims": bool(sender and sender.claims.trusted),
        "variables": variables or {},
        "language": language,
    }
    _INSERT.run(conn, **values)
    return find_in_account(conn, account_id, uuid)


@quick
def load(conn: sa.Connection, conversation_id: int) -> Conversation:
    """Return a conversation by its internal id. An id from outside goes through `find`."""
    return _require_row(_BY_ID.first(conn, id=conversation_id))


def awaits_assistant(conn: sa.Connection, conversation_id: int) -> bool:
    """Return `Conversation.awaits_assistant`, and read no more than that."""
    if (awaits := _AWAITS.scalar(conn, id=conversation_id)) is None:
        raise NotFound(_NO_SUCH)
    return bool(awaits)


def lock(conn: sa.Connection, conversation_id: int) -> Conversation:
    """Return a conversation, locked so that it stays as it is until this transaction ends."""
    return _lock(conn, _LOCKED_BY_ID, id=conversation_id)


def _lock(conn: sa.Connection, locked: Statement, **which: object) -> Conversation:
    # PostgreSQL finds nothing if the conversation got another contact while we waited for it.
    row = locked.first(conn, **which) or locked.first(conn, **which)
    conversation = _require_row(row)
    assert row
    transaction_memo(conn)[topic(conversation.id)] = LogHead(
        conversation.account_id,
        conversation.last_seq,
        row[_HAS_OUTBOX],
        row[-1],
        conversation.rating_check_at,
    )
    return conversation


def log_head(conn: sa.Connection, conversation_id: int) -> LogHead:
    """Return where a conversation's log stands, and lock it unless this transaction has."""
    if (key := topic(conversation_id)) not in (memo := transaction_memo(conn)):
        lock(conn, conversation_id)
    head: LogHead = memo[key]
    return head


def update(conn: sa.Connection, conversation_id: int, **values: Any) -> None:
    """Change a conversation, unless it was erased, and wake those who follow it."""
    try:
        head = log_head(conn, conversation_id)
    except NotFound:
        return
    head.last_seq = values.get("last_seq", head.last_seq)
    head.has_outbox = values.get("has_outbox", head.has_outbox)
    head.rating_check_at = values.get("rating_check_at", head.rating_check_at)
    _CHANGE.run(conn, conversation=conversation_id, **values)
    publish_on_commit(conn, account_topic(head.account_id))
    publish_on_commit(conn, topic(conversation_id))
    if values.keys() & {"answered_seq", "owner", "status", "cover"}:
        publish_on_commit(conn, state_topic(conversation_id))


@quick
def find(conn: sa.Connection, actor: Actor, uuid: UUID) -> Conversation:
    return _require_visible(actor, find_in_account(conn, actor.account_id, uuid))


def find_and_lock(conn: sa.Connection, actor: Actor, uuid: UUID) -> Conversation:
    return _require_visible(
        actor, _lock(conn, _LOCKED_BY_UUID, uuid=uuid, account=actor.account_id)
    )


def _require_visible(actor: Actor, conversation: Conversation) -> Conversation:
    if actor.role == "backend" and conversation.origin != "backend":
        raise NotFound(_NO_SUCH)
    return conversation


def find_in_account(conn: sa.Connection, account_id: int, uuid: UUID) -> Conversation:
    """Return any of the account's conversations, also one that a backend token may not read."""
    return _require_row(_BY_UUID.first(conn, uuid=uuid, account=account_id))


def channel_kind(conn: sa.Connection, conversation: Conversation) -> str:
    """Return the kind of a conversation's channel, or else api, playground or terminal."""
    if conversation.channel_id is None:
        return conversation.origin if conversation.is_trial else "api"
    return str(_KIND.scalar(conn, id=conversation.channel_id))


def list_conversations(
    conn: sa.Connection, /, actor: Actor, window: PageRequest, **filters: object
) -> Page[Conversation]:
    wanted = [conversations.c[name] == value for name, value in filters.items() if value]
    query = WITH_CONTACT.where(visible_to(actor), *wanted)
    return fetch_page(conn, query, conversations.c.display_id, window, newest_first=True).map(
        from_row
    )


def visible_to(actor: Actor) -> sa.ColumnElement[bool]:
    own_account = conversations.c.account_id == actor.account_id
    if actor.role == "backend":
        return own_account & _OF_A_BACKEND
    return own_account


def _require_row(row: Row | None) -> Conversation:
    if row is None:
        raise NotFound(_NO_SUCH)
    return from_row(row)


def from_row(row: Row) -> Conversation:
    values = dict(zip(_COLUMNS, row, strict=False))  # far quicker than the row's attributes
    values["contact"] = _contact(values)
    return Conversation(*_in_order(values))


def _contact(row: dict[str, Any]) -> Contact:
    claimed = ContactDetails(row["claimed_identifier"], row["claimed_email"], row["claimed_phone"])
    # A played contact's identifier is stored as a claim, so that no real contact is joined to it.
    played = row["origin"] == "playground" and row["verified"]
    identifier = claimed.identifier if played else row["proven_identifier"]
    email, phone = row["proven_email"], row["proven_phone"]
    if row["trusts_claims"] and row["proven_identifier"]:  # signed in, which a mere code is not
        email, phone = email or claimed.email, phone or claimed.phone
    return Contact(
        id=row["contact_id"],
        identity_id=row["identity_id"],
        name=row["name"],
        verified=row["verified"],
        proven=ContactDetails(identifier, email, phone),
        claimed=claimed,
        attributes=row["attributes"],
    )
