"""Calls that the server makes when a conversation starts and when it ends."""

from datetime import timedelta

import sqlalchemy as sa

from deskhand.actions.calls import OpenCall
from deskhand.actions.ledger import Action
from deskhand.base import clock, retry
from deskhand.base.jsontext import JsonObject
from deskhand.conversations import log, store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Message, Step, ToolCall
from deskhand.tools.compiled import TRANSCRIPT
from deskhand.tools.interface import Result, Tool


def call_start_tools(conn: sa.Connection, conversation_id: int, tools: list[Tool]) -> None:
    conversation = store.lock(conn, conversation_id)
    if not conversation.started:
        _call(conn, conversation, tools, {})
        store.change(conn, conversation_id, started=True)


def call_end_tools(
    conn: sa.Connection, conversation_id: int, last_seq: int, tools: list[Tool]
) -> None:
    """Give the end tools each message once: after a reopening, only the new ones."""
    conversation = store.lock(conn, conversation_id)
    if last_seq > conversation.ended_seq:
        _call(conn, conversation, tools, {"after": conversation.ended_seq, "until": last_seq})
        store.change(conn, conversation_id, ended_seq=last_seq)


def _call(
    conn: sa.Connection, conversation: Conversation, tools: list[Tool], arguments: JsonObject
) -> None:
    step = Step(conversation.last_seq)
    for tool in tools:
        id, trigger = ToolCall.new_id(), tool.policy.safety.trigger
        call = ToolCall(id, tool.spec.name, arguments, step, trigger=trigger)
        log.append(conn, conversation.id, call)


def arguments_for(conn: sa.Connection, call: OpenCall) -> JsonObject:
    """Read the transcript. The entry only names its range, so that the log holds it once."""
    if call.entry.trigger != "conversation_end":
        return {}
    after, until = call.entry.arguments["after"], call.entry.arguments["until"]
    messages = [
        {"author": entry.body.author, "text": entry.body.text, "at": entry.at.isoformat()}
        for entry in log.read(conn, call.conversation_id, after, until - after)
        if isinstance(entry.body, Message)
    ]
    return {TRANSCRIPT: messages}


def after_failure(action: Action, result: Result) -> dict[str, object]:
    """Return the changes to an end tool's failed action: its next try, or its way to staff."""
    if action.resolution or action.attempts > retry.END_TOOL.retries or not result.may_pass:
        return {"needs_review": True, "resolution": None, "settled_by": None}
    seconds = retry.END_TOOL.pause(action.attempts - 1, result.retry_after)
    return {"retry_at": clock.now() + timedelta(seconds=seconds)}
