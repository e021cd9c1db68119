"""Stores messages, notes and updates, each in one transaction with the jobs that it causes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Literal

import sqlalchemy as sa
from pydantic import AfterValidator, Field

from deskhand.base.db import quick
from deskhand.base.errors import Conflict, TooLarge
from deskhand.base.files import File
from deskhand.base.jobs.queue import enqueue
from deskhand.base.jsontext import JsonObject
from deskhand.base.validation import Input, Line, validated
from deskhand.conversations import attachments, log, ownership, store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import EntryBody, Message, Note, Update
from deskhand.conversations.ownership import set_owner, set_status
from deskhand.conversations.rating_checks import check_after
from deskhand.language.detection import follow_language

MAX_MESSAGE_BYTES = 32 * 1024


def _check_text(text: str) -> str:
    if not text.strip():
        raise ValueError("The message is empty.")
    return _check_length(text)


def _check_length(text: str) -> str:
    if len(text.encode()) > MAX_MESSAGE_BYTES:
        raise TooLarge("A message can have at most 32 KB. Send it in parts.", field="text")
    return text


MessageText = Annotated[str, AfterValidator(_check_text)]
Caption = Annotated[str, AfterValidator(_check_length)]
ClientId = Annotated[
    Line | None,
    Field(description="A repeat stores nothing new. Other content under a used one gets 409."),
]
SeenSeq = Annotated[
    int | None, Field(ge=0, lt=2**31, description="The last entry that the sender had seen.")
]


class NewMessage(Input):
    text: MessageText
    author: Literal["customer", "staff"] = "customer"
    client_id: ClientId = None
    seen_seq: SeenSeq = None


class NewMessageWithFiles(NewMessage):
    text: Caption = Field("", description="It may be empty if there is a file.")


def validated_message(values: JsonObject, files: Sequence[File]) -> NewMessage:
    """Validate a message's fields. One with a file needs no text."""
    return validated(NewMessageWithFiles if files else NewMessage, values)


class NewNote(Input):
    text: MessageText
    client_id: ClientId = None


class NewUpdate(Input):
    text: MessageText = Field(description="The news, as facts. It is never taken as an order.")
    client_id: ClientId = None


@quick
def post_message(
    conn: sa.Connection,
    conversation_id: int,
    new: NewMessage,
    sender: str | None = None,
    files: Sequence[File] = (),
) -> int:
    """Store a message from a program that chooses its own ids. Return its position.

    Files are too large for the event loop, so call it with them from a transaction that is not
    `@quick`.
    """
    return post_to_locked(conn, store.lock(conn, conversation_id), new, sender, files)


def post_to_locked(
    conn: sa.Connection,
    conversation: Conversation,
    new: NewMessage,
    sender: str | None = None,
    files: Sequence[File] = (),
) -> int:
    sender = sender if new.author == "staff" else None
    message = Message(
        new.author, new.text, client_id=new.client_id, sender=sender, had_seen=new.seen_seq
    )
    if earlier := _find_repeat(conn, conversation.id, _once(message), new.text, files):
        return earlier
    if files:
        if new.author == "customer":
            attachments.spend_allowance(conn, conversation, files)
        saved = attachments.save_attachments(conn, conversation, files)
        message = replace(message, attachments=saved)
    return _append(conn, conversation, message)


def _find_repeat(
    conn: sa.Connection, id: int, once: str | None, text: str, files: Sequence[File] = ()
) -> int | None:
    """Return the position of the entry that has this key, which must have the same content."""
    earlier = log.find_seq(conn, id, once) if once else None
    if earlier and not _has_content(conn, log.entry_at(conn, id, earlier).body, text, files):
        raise Conflict("Another message has this client_id. Use a new one.", field="client_id")
    return earlier


def _has_content(conn: sa.Connection, stored: EntryBody, text: str, files: Sequence[File]) -> bool:
    if isinstance(stored, Message):
        return stored.text == text and attachments.are_same_files(conn, stored.attachments, files)
    return not isinstance(stored, Note | Update) or stored.text == text


@quick
def store_message(conn: sa.Connection, conversation_id: int, message: Message) -> int:
    """Store a message and return its position. A repeat of its `client_id` stores nothing."""
    conversation, once = store.lock(conn, conversation_id), _once(message)
    if once and (earlier := log.find_seq(conn, conversation.id, once)):
        return earlier
    return _append(conn, conversation, message)


def _once(message: Message) -> str | None:
    return f"{message.author}:{message.client_id}" if message.client_id else None


def _append(conn: sa.Connection, conversation: Conversation, message: Message) -> int:
    store_it = _from_staff if message.author == "staff" else _from_customer
    return store_it(conn, conversation, message, _once(message))


def _from_staff(
    conn: sa.Connection, conversation: Conversation, message: Message, once: str | None
) -> int:
    set_owner(conn, set_status(conn, conversation, "open"), "staff", "manual", message.echo)
    check_at = check_after(conversation, message)
    seq = log.append(conn, conversation.id, message, once, rating_check_at=check_at)
    ownership.record_staff_reply(conn, conversation, seq)
    return seq


def _from_customer(
    conn: sa.Connection, conversation: Conversation, message: Message, once: str | None
) -> int:
    """Append a customer's message, note its language, and have it answered."""
    if conversation.status == "closed":
        conversation = set_owner(conn, set_status(conn, conversation, "open"), "assistant", "auto")
    seq, is_first = conversation.last_seq + 1, not conversation.due_seq
    language = follow_language(conversation.language, message.text, is_first=is_first)
    changes = {"language": language, "rating_check_at": check_after(conversation, message)}
    log.append(conn, conversation.id, message, once, due_seq=seq, **changes)
    ownership.request_answer(conn, replace(conversation, due_seq=seq), message)
    return seq


def post_note(conn: sa.Connection, conversation_id: int, new: NewNote, sender: str) -> int:
    store.lock(conn, conversation_id)
    once = f"note:{new.client_id}" if new.client_id else None
    if earlier := _find_repeat(conn, conversation_id, once, new.text):
        return earlier
    ownership.record_staff_activity(conn, conversation_id)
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
