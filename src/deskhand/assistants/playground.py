"""Starts, finds and closes the conversations in which an admin plays the customer."""

from uuid import UUID

import sqlalchemy as sa

from deskhand.accounts.roles import Actor
from deskhand.assistants.store import Assistant
from deskhand.base.errors import Invalid, NotFound
from deskhand.base.jsontext import JsonObject
from deskhand.conversations import store
from deskhand.conversations.contacts import NewContact
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.messages import NewMessage, post_message
from deskhand.conversations.ownership import set_status
from deskhand.conversations.tables import contacts


def start(
    conn: sa.Connection,
    assistant: Assistant,
    played: NewContact,
    variables: JsonObject,
    first: NewMessage,
) -> Conversation:
    """Start a conversation with its first message. The played contact is always a new one.

    Contacts are joined by their proven identifier. A played one stays in the column of claims, so
    it neither finds the real contact nor is found by them later.
    """
    if played.verified and not (played.identifier or played.email or played.phone):
        raise Invalid("Give a customer id, e-mail address or phone number.", field="identifier")
    unlinked = played.model_copy(update={"identifier": None})
    begun = store.create_conversation(
        conn, assistant.account_id, assistant.id, unlinked, "playground", variables=variables
    )
    contact = contacts.update().filter_by(id=begun.contact.id)
    conn.execute(contact.values(claimed_identifier=played.identifier))
    post_message(conn, begun.id, first)
    return store.load(conn, begun.id)


def find(conn: sa.Connection, actor: Actor, assistant_id: int, uuid: UUID) -> Conversation:
    """Return a playground conversation, and never a real one: nobody may write as that customer."""
    found = store.find(conn, actor, uuid)
    if (found.origin, found.assistant_id) != ("playground", assistant_id):
        raise NotFound("There is no such conversation.")
    return found


def close(conn: sa.Connection, conversation_id: int) -> None:
    set_status(conn, store.lock(conn, conversation_id), "closed")
