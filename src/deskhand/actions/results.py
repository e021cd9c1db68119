"""Stores a call's result. That happens exactly once, whoever owns the conversation by then."""

from dataclasses import replace

import sqlalchemy as sa

from deskhand.actions import ledger
from deskhand.actions.calls import OpenCall
from deskhand.actions.ledger import Action
from deskhand.actions.refusals import STILL_UNKNOWN
from deskhand.conversations import log, store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Message, Note, ToolResult
from deskhand.conversations.events import raise_event
from deskhand.conversations.sentences import VoiceFor
from deskhand.tools.health import note_health
from deskhand.tools.seam import Result, Tool
from deskhand.tools.shortening import shortened_text
from deskhand.tools.traces import record_call

TURN_BUDGET = 48_000  # characters, for all results of one turn
_ALWAYS_SHOWN = 400


def _once(call_seq: int) -> str:
    return f"result:{call_seq}"


def store_result(
    conn: sa.Connection, voice_for: VoiceFor, open_call: OpenCall, tool: Tool | None, result: Result
) -> None:
    conversation = store.lock(conn, open_call.conversation_id)
    call, seq = open_call.call, open_call.seq
    if log.stored_as(conn, conversation.id, _once(seq)):
        return
    if tool and tool.rules.tool_id:
        note_health(conn, tool.rules.tool_id, result)
    action = _action_of(conn, open_call)
    if action and (action.doubted or call.action_id) and result.outcome not in ("ok", "unknown"):
        result = replace(result, outcome="unknown", text=f"{result.text}\n{STILL_UNKNOWN}")
    result = _within_budget(conn, conversation, result)
    title = tool.spec.title if tool and tool.spec.writes else action.title if action else None
    if call.trigger != "model":
        title, result = None, replace(result, receipt=None)  # the customer did not ask for it
    rejected = result.outcome == "failed" and 400 <= (result.status or 0) < 500
    entry = ToolResult(
        call.call_id, seq, result.outcome, result.text, result.prose, title, rejected
    )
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
    if action:
        ledger.close(conn, action.id, result.outcome)
    if action and result.outcome == "unknown":
        warning = f"It is not known whether {call.tool} took effect. Check in your system."
        log.append(conn, conversation.id, Note("system", warning, alarming=True))
        about = {"action_id": action.id, "tool": call.tool, "title": action.title}
        raise_event(conn, conversation.id, "unknown_outcome", **about)
    if result.receipt is not None:
        text = result.receipt or voice_for(conn, conversation).say("action_done", action=str(title))
        log.append(conn, conversation.id, Message("system", text, call_seq=seq))
    if result.effect and conversation.awaits_assistant:
        result.effect(conn, conversation, seq)


def _action_of(conn: sa.Connection, open_call: OpenCall) -> Action | None:
    if action_id := open_call.call.action_id:
        return ledger.load(conn, action_id)
    return ledger.of_call(conn, open_call.conversation_id, open_call.seq)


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
