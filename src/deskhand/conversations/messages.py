"""Messages from customers and staff, each stored together with all that it sets off."""

from dataclasses import replace
from typing import Annotated, Literal

import sqlalchemy as sa
from pydantic import AfterValidator, Field

from deskhand.base.errors import TooLarge
from deskhand.base.fields import Input, Line
from deskhand.conversations import log, store
from deskhand.conversations.entries import Message
from deskhand.conversations.ownership import set_owner, set_status, wake_assistant

MAX_MESSAGE_BYTES = 32 * 1024


def _sendable(text: str) -> str:
    if not text.strip():
        raise ValueError("The message is empty.")
    if len(text.encode()) > MAX_MESSAGE_BYTES:
        raise TooLarge("A message can have at most 32 KB. Send it in parts.", field="text")
    return text


MessageText = Annotated[str, AfterValidator(_sendable)]


class NewMessage(Input):
    text: MessageText
    author: Literal["customer", "staff"] = "customer"
    client_id: Line | None = Field(None, description="A repeat of it stores nothing new.")


def post_message(conn: sa.Connection, conversation_id: int, new: NewMessage) -> int:
    """Gives the message's position, also for a repeat."""
    conversation = store.lock(conn, conversation_id)
    once = f"{new.author}:{new.client_id}" if new.client_id else None
    if once and (earlier := log.stored_as(conn, conversation_id, once)):
        return earlier
    message = Message(new.author, new.text, client_id=new.client_id)
    if new.author == "staff":
        conversation = set_owner(conn, conversation, "staff", "manual")
        seq = log.append(conn, conversation_id, message, once)
        store.change(conn, conversation_id, status="open", answered_seq=seq)
    else:
        if conversation.status == "closed":
            conversation = set_status(conn, conversation, "open")
            conversation = set_owner(conn, conversation, "assistant", "auto")
        seq = log.append(conn, conversation_id, message, once)
        store.change(conn, conversation_id, due_seq=seq)
        wake_assistant(conn, replace(conversation, due_seq=seq))
    return seq
