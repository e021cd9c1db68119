"""Start and end tools: calls that the server makes when a conversation starts and ends."""

from collections.abc import Sequence
from datetime import timedelta

import sqlalchemy as sa

from deskhand.actions import checks, ledger, restore_points, waiting
from deskhand.actions.calls import OpenCall, ValidCall
from deskhand.actions.facts import GatheredFacts, build_trigger_arguments
from deskhand.actions.ledger import Action
from deskhand.actions.restore_points import MAY_HAVE_LEFT
from deskhand.actions.verdicts import Allow
from deskhand.base import clock, retry
from deskhand.base.db import Database
from deskhand.base.jsontext import JsonObject
from deskhand.conversations import log, store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import ModelStep, ToolCall
from deskhand.tools.compiled import ReadyTool
from deskhand.tools.interface import Result, Tool


def call_start_tools(
    conn: sa.Connection, conversation_id: int, tools: Sequence[Tool | ReadyTool]
) -> None:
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
    after = conversation.ended_seq
    if last_seq <= after:
        return
    store.update(conn, conversation_id, ended_seq=last_seq)
    writes = [tool for tool in tools if tool.spec.writes]
    held_until = _hold_restored_part(conn, conversation, last_seq, writes) if writes else after
    for tool in tools:
        if (start := held_until if tool.spec.writes else after) < last_seq:
            _append_calls(conn, conversation, [tool], {"after": start, "until": last_seq})


def _hold_restored_part(
    conn: sa.Connection, conversation: Conversation, last_seq: int, tools: list[Tool]
) -> int:
    """Hold back the messages that come from a backup, and return where the others begin.

    The conversation may have ended on the earlier server too. The runner takes a call that is
    recorded and has no result for one that was interrupted, and leaves it to staff.
    """
    after, point = conversation.ended_seq, restore_points.find_seq(conn, conversation.id)
    written = log.customer_texts_after(conn, conversation, after) if point > after else {}
    if not any(seq <= point for seq in written):
        return after
    until = point if point < min(conversation.due_seq, last_seq) else last_seq
    calls = _append_calls(conn, conversation, tools, {"after": after, "until": until})
    for tool, call in zip(tools, calls, strict=True):
        valid = ValidCall(conversation.id, call.seq, call.entry, tool.spec, tool.policy, {})
        gathered = GatheredFacts(supplied=build_trigger_arguments(conn, valid))
        facts = checks.Facts(conn, conversation, valid, gathered)
        if isinstance(checks.identity_proven(valid, facts), Allow):  # or else it is refused anyway
            ledger.record_held(conn, conversation, valid, facts.arguments, None, MAY_HAVE_LEFT)
    return until


def _append_calls(
    conn: sa.Connection,
    conversation: Conversation,
    tools: Sequence[Tool | ReadyTool],
    arguments: JsonObject,
) -> list[OpenCall]:
    step, calls = ModelStep(conversation.last_seq), []
    for tool in tools:
        id, trigger = ToolCall.new_id(), tool.policy.safety.trigger
        call = ToolCall(id, tool.spec.name, arguments, step, trigger=trigger)
        calls.append(OpenCall(conversation.id, log.append(conn, conversation.id, call), call))
    return calls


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
    if action and ledger.is_retry_due(conn, id):
        ledger.update(conn, id, retry_at=None)
        waiting.resume(conn, action.conversation_id, action.call_seq, action.tool_id, action_id=id)
