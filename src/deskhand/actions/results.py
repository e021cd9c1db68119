"""Stores a call's result. That happens exactly once, whoever owns the conversation by then."""

from dataclasses import dataclass, replace

import sqlalchemy as sa

from deskhand.actions import ledger
from deskhand.conversations import log, store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Note, ToolCall, ToolResult
from deskhand.tools.seam import Result
from deskhand.tools.shortening import shortened_text
from deskhand.tools.traces import record_call

TURN_BUDGET = 48_000  # characters, for all results of one turn
_ALWAYS_SHOWN = 400


@dataclass(frozen=True)
class OpenCall:
    conversation_id: int
    seq: int
    call: ToolCall


def _once(call_seq: int) -> str:
    return f"result:{call_seq}"


def store_result(conn: sa.Connection, open_call: OpenCall, result: Result) -> None:
    conversation = store.lock(conn, open_call.conversation_id)
    call, seq = open_call.call, open_call.seq
    if log.stored_as(conn, conversation.id, _once(seq)):
        return
    result = _within_budget(conn, conversation, result)
    entry = ToolResult(call.call_id, seq, result.outcome, result.text, result.prose)
    log.append(conn, conversation.id, entry, _once(seq))
    record_call(
        conn,
        account_id=conversation.account_id,
        conversation_id=conversation.id,
        call_seq=seq,
        tool=call.tool,
        arguments=call.arguments,
        result=result,
    )
    if ledger.of_call(conn, conversation.id, seq):
        ledger.close(conn, conversation.id, seq, result.outcome)
        if result.outcome == "unknown":
            warning = f"It is not known whether {call.tool} took effect. Check in your system."
            log.append(conn, conversation.id, Note("system", warning, alarming=True))
    if result.effect and conversation.awaits_assistant:
        result.effect(conn, conversation, seq)


def _within_budget(conn: sa.Connection, conversation: Conversation, result: Result) -> Result:
    if len(result.text) <= _ALWAYS_SHOWN:
        return result
    spent = log.size_after(conn, conversation.id, "tool_result", conversation.answered_seq)
    room = max(TURN_BUDGET - spent, _ALWAYS_SHOWN)
    return replace(result, text=shortened_text(result.text, room))


def stored_result(conn: sa.Connection, conversation_id: int, call_seq: int) -> Result | None:
    seq = log.stored_as(conn, conversation_id, _once(call_seq))
    for entry in log.read(conn, conversation_id, seq - 1, limit=1) if seq else ():
        if isinstance(entry.body, ToolResult):
            return Result(entry.body.outcome, entry.body.text, entry.body.prose)
    return None
