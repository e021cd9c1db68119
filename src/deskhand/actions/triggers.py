"""Start and end tools: calls that the server makes when a conversation starts and ends."""

from datetime import timedelta

import sqlalchemy as sa

from deskhand.actions import ledger, waiting
from deskhand.actions.ledger import Action
from deskhand.base import clock, retry
from deskhand.base.db import Database
from deskhand.base.jsontext import JsonObject
from deskhand.conversations import log, store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import ModelStep, ToolCall
from deskhand.tools.interface import Result, Tool


def call_start_tools(conn: sa.Connection, conversation_id: int, tools: list[Tool]) -> None:
    """Append a call of each start tool, once each time that the conversation is opened."""
    conversation = store.lock(conn, conversation_id)
    if not conversation.started:
        _append_calls(conn, conversation, tools, {})
        store.update(conn, conversation_id, started=True)


def call_end_tools(
    conn: sa.Connection, conversation_id: int, last_seq: int, tools: list[Tool]
) -> None:
    """Append a call of each end tool, for the messages that they have not been given yet."""
    conversation = store.lock(conn, conversation_id)
    if last_seq > conversation.ended_seq:
        _append_calls(
            conn, conversation, tools, {"after": conversation.ended_seq, "until": last_seq}
        )
        store.update(conn, conversation_id, ended_seq=last_seq)


def _append_calls(
    conn: sa.Connection, conversation: Conversation, tools: list[Tool], arguments: JsonObject
) -> None:
    step = ModelStep(conversation.last_seq)
    for tool in tools:
        id, trigger = ToolCall.new_id(), tool.policy.safety.trigger
        call = ToolCall(id, tool.spec.name, arguments, step, trigger=trigger)
        log.append(conn, conversation.id, call)


def changes_after_failure(action: Action, result: Result) -> dict[str, object]:
    if action.resolution or action.attempts > retry.END_TOOL.retries or not result.is_retryable:
        return {"needs_review": True, "resolution": None, "settled_by": None}
    seconds = retry.END_TOOL.pause(action.attempts - 1, result.retry_after)
    return {"retry_at": clock.now() + timedelta(seconds=seconds)}


async def retry_failed_end_tools(db: Database) -> None:
    for id in await db.read(ledger.list_due_retries):
        await db.write(_retry, id)


def _retry(conn: sa.Connection, id: int) -> None:
    action = ledger.lock(conn, id)
    if action and action.retry_at and action.retry_at <= clock.now():
        ledger.update(conn, id, retry_at=None)
        waiting.resume(conn, action.conversation_id, action.call_seq, action.tool_id, action_id=id)
