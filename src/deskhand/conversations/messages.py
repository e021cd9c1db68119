"""Stores messages, notes and updates, each in one transaction with the jobs that it causes."""

from dataclasses import replace
from typing import Annotated, Literal

import sqlalchemy as sa
from pydantic import AfterValidator, Field

from deskhand.base import clock
from deskhand.base.db import quick
from deskhand.base.errors import Conflict, TooLarge
from deskhand.base.jobs.queue import enqueue
from deskhand.base.validation import Input, Line
from deskhand.conversations import log, ownership, store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Message, Note, Update
from deskhand.conversations.ownership import set_owner, set_status
from deskhand.language.detection import follow_language

MAX_MESSAGE_BYTES = 32 * 1024


def _check_text(text: str) -> str:
    if not text.strip():
        raise ValueError("The message is empty.")
    if len(text.encode()) > MAX_MESSAGE_BYTES:
        raise TooLarge("A message can have at most 32 KB. Send it in parts.", field="text")
    return text


MessageText = Annotated[str, AfterValidator(_check_text)]
ClientId = Annotated[
    Line | None,
    Field(description="A repeat stores nothing new. Another text under a used one gets 409."),
]
SeenSeq = Annotated[
    int | None, Field(ge=0, lt=2**31, description="The last entry that the sender had seen.")
]


class NewMessage(Input):
    text: MessageText
    author: Literal["customer", "staff"] = "customer"
    client_id: ClientId = None
    seen_seq: SeenSeq = None


class NewNote(Input):
    text: MessageText
    client_id: ClientId = None


class NewUpdate(Input):
    text: MessageText = Field(description="The news, as facts. It is never taken as an order.")
    client_id: ClientId = None


@quick
def post_message(
    conn: sa.Connection, conversation_id: int, new: NewMessage, sender: str | None = None
) -> int:
    """Store a message from a program that chooses its own ids. Return its position."""
    return post_to_locked(conn, store.lock(conn, conversation_id), new, sender)


def post_to_locked(
    conn: sa.Connection, conversation: Conversation, new: NewMessage, sender: str | None = None
) -> int:
    sender = sender if new.author == "staff" else None
    message = Message(
        new.author, new.text, client_id=new.client_id, sender=sender, had_seen=new.seen_seq
    )
    seq = _store(conn, conversation, message)
    if new.client_id:
        _require_text(conn, conversation.id, seq, new.text)
    return seq


def _require_text(conn: sa.Connection, conversation_id: int, seq: int, text: str) -> None:
    stored = log.entry_at(conn, conversation_id, seq).body
    if isinstance(stored, Message | Note | Update) and stored.text != text:
        raise Conflict("Another message has this client_id. Use a new one.", field="client_id")


def _find_repeat(conn: sa.Connection, id: int, once: str | None, text: str) -> int | None:
    """Return the position of the entry that has this key, which must have the same text."""
    if earlier := once and log.find_seq(conn, id, once):
        _require_text(conn, id, earlier, text)
        return earlier
    return None


@quick
def store_message(conn: sa.Connection, conversation_id: int, message: Message) -> int:
    """Store a message and return its position. A repeat of its `client_id` stores nothing."""
    return _store(conn, store.lock(conn, conversation_id), message)


def _store(conn: sa.Connection, conversation: Conversation, message: Message) -> int:
    once = f"{message.author}:{message.client_id}" if message.client_id else None
    if once and (earlier := log.find_seq(conn, conversation.id, once)):
        return earlier
    store_it = _from_staff if message.author == "staff" else _from_customer
    return store_it(conn, conversation, message, once)


def _from_staff(
    conn: sa.Connection, conversation: Conversation, message: Message, once: str | None
) -> int:
    set_owner(conn, set_status(conn, conversation, "open"), "staff", "manual", message.echo)
    seq = log.append(conn, conversation.id, message, once)
    store.update(
        conn, conversation.id, answered_seq=seq, waiting_since=None, staff_active_at=clock.now()
    )
    return seq


def _from_customer(
    conn: sa.Connection, conversation: Conversation, message: Message, once: str | None
) -> int:
    """Append a customer's message, note its language, and have it answered."""
    if conversation.status == "closed":
        conversation = set_owner(conn, set_status(conn, conversation, "open"), "assistant", "auto")
    language, seq = follow_language(conversation.language, message.text), conversation.last_seq + 1
    log.append(conn, conversation.id, message, once, due_seq=seq, language=language)
    ownership.request_answer(conn, replace(conversation, due_seq=seq), message)
    return seq


def post_note(conn: sa.Connection, conversation_id: int, new: NewNote, sender: str) -> int:
    store.lock(conn, conversation_id)
    once = f"note:{new.client_id}" if new.client_id else None
    if earlier := _find_repeat(conn, conversation_id, once, new.text):
        return earlier
    store.update(conn, conversation_id, staff_active_at=clock.now())
    return log.append(conn, conversation_id, Note("staff", new.text, sender), once)


def post_update(conn: sa.Connection, conversation_id: int, new: NewUpdate, sender: str) -> int:
    """Store a backend's update, and enqueue the job that passes it on. Return its position."""
    store.lock(conn, conversation_id)
    once = f"update:{new.client_id}" if new.client_id else None
    if earlier := _find_repeat(conn, conversation_id, once, new.text):
        return earlier
    seq = log.append(conn, conversation_id, Update(new.text, sender, new.client_id), once)
    enqueue(conn, ownership.UpdateDue(conversation_id, seq))
    return seq
