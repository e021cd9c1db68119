"""Stores a call's result. That happens exactly once, whoever owns the conversation by then."""

from dataclasses import replace

import sqlalchemy as sa

from deskhand.actions import ledger, waiting
from deskhand.actions.calls import OpenCall, ValidCall
from deskhand.actions.ledger import Action
from deskhand.actions.verdicts import STILL_UNKNOWN, Refuse, Replay, Wait
from deskhand.conversations import log, store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Message, Note, ToolResult
from deskhand.conversations.events import raise_event
from deskhand.conversations.sentences import PhrasebookFor
from deskhand.tools.health import note_health
from deskhand.tools.interface import Result, Tool
from deskhand.tools.shortening import shortened_text
from deskhand.tools.traces import record_call

TURN_BUDGET = 48_000  # characters, for all results of one turn
_ALWAYS_SHOWN = 400


Ending = Result | Refuse | Wait | Replay  # a Result if the call was sent


def result_of(ending: Ending) -> Result:
    return ending if isinstance(ending, Result) else ending.result


def finish(
    conn: sa.Connection,
    phrasebook_for: PhrasebookFor,
    open_call: OpenCall,
    tool: Tool | None,
    ending: Ending,
) -> None:
    conversation = store.lock(conn, open_call.conversation_id)
    call, seq, result = open_call.entry, open_call.seq, result_of(ending)
    if log.stored_as(conn, conversation.id, ToolResult.once(seq)):
        return
    if tool and tool.policy.tool_id:
        note_health(conn, tool.policy.tool_id, result)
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
    log.append(conn, conversation.id, entry, ToolResult.once(seq))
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
        text = result.receipt or phrasebook_for(conn, conversation).say(
            "action_done", action=str(title)
        )
        log.append(conn, conversation.id, Message("system", text, call_seq=seq))
    if result.effect and conversation.awaits_assistant:
        result.effect(conn, conversation, seq)
    if isinstance(ending, Wait) and conversation.awaits_assistant:
        assert isinstance(open_call, ValidCall)
        waiting.hold(conn, conversation, open_call, ending, phrasebook_for(conn, conversation))


def _action_of(conn: sa.Connection, open_call: OpenCall) -> Action | None:
    if action_id := open_call.entry.action_id:
        return ledger.load(conn, action_id)
    return ledger.of_call(conn, open_call.conversation_id, open_call.seq)


def _within_budget(conn: sa.Connection, conversation: Conversation, result: Result) -> Result:
    if len(result.text) <= _ALWAYS_SHOWN:
        return result
    spent = log.size_after(conn, conversation.id, "tool_result", conversation.answered_seq)
    room = max(TURN_BUDGET - spent, _ALWAYS_SHOWN)
    return replace(result, text=shortened_text(result.text, room))
