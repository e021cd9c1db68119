"""Commits what the model wrote, if it still fits the log."""

import re
from dataclasses import asdict, dataclass

import sqlalchemy as sa

from deskhand.actions import approvals, waiting
from deskhand.actions.calls import OpenCall
from deskhand.actions.outcome_notices import tell_unsent
from deskhand.assistants.turn_state import TurnState
from deskhand.conversations import log, store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Message, Note, Step, ToolCall
from deskhand.conversations.sentences import load_phrasebook
from deskhand.conversations.usage import record_usage
from deskhand.llm.interface import ModelReply

_PORTABLE_ID = re.compile(r"[\w-]{1,64}", re.ASCII)


@dataclass(frozen=True)
class Proposal:
    state: TurnState  # what the model saw
    model: str
    reply: ModelReply


def count_tokens(conn: sa.Connection, proposal: Proposal) -> None:
    conversation = proposal.state.conversation
    record_usage(conn, conversation, proposal.model, **asdict(proposal.reply.usage))


def commit_proposal(
    conn: sa.Connection, proposal: Proposal, despite_messages: bool
) -> list[OpenCall] | None:
    """Append the model's step. Return the calls that are now open, or None if it was dropped."""
    seen = proposal.state.conversation
    conversation = store.lock(conn, seen.id)
    count_tokens(conn, proposal)
    if not _still_fits(conn, conversation, seen.last_seq, despite_messages):
        return None
    start = proposal.state.entries[0].seq
    if start != conversation.history_from:
        store.change(conn, seen.id, history_from=start)
    calls = [OpenCall(seen.id, log.append(conn, seen.id, call), call) for call in _calls(proposal)]
    if not calls:
        _reply(conn, conversation, proposal)
    return calls


def _reply(conn: sa.Connection, conversation: Conversation, proposal: Proposal) -> None:
    """End the turn. The server speaks first, and alone where the model could only mislead."""
    state, reply = proposal.state, proposal.reply
    saw, id = state.conversation.last_seq, state.unclearly_answered
    if id and (approval := approvals.load(conn, id)).status == "pending":
        waiting.ask(conn, conversation, approval, load_phrasebook(conn, conversation.id), saw)
        return
    tell_unsent(conn, conversation)
    if not state.reply_withheld:
        message = Message("assistant", reply.text, step=Step(saw, reply.opaque))
        log.append(conn, conversation.id, message)
    store.change(conn, conversation.id, answered_seq=saw)


def is_overtaken(
    conn: sa.Connection, conversation_id: int, saw: int, despite_messages: bool
) -> bool:
    """Whether a reply that is still being written could no longer be committed."""
    return not _still_fits(conn, store.load(conn, conversation_id), saw, despite_messages)


def _still_fits(
    conn: sa.Connection, conversation: Conversation, saw: int, despite_messages: bool
) -> bool:
    """Anything else in the log means that staff, or another worker, got there first."""
    if not conversation.awaits_assistant or conversation.answered_seq >= saw:
        return False
    if conversation.last_seq == saw:
        return True
    return all(
        isinstance(body := entry.body, Note)
        or (despite_messages and isinstance(body, Message) and body.author == "customer")
        for entry in log.read(conn, conversation.id, saw, log.MAX_ENTRIES_READ)
    )


def _calls(proposal: Proposal) -> list[ToolCall]:
    state = proposal.state
    saw = state.conversation.last_seq
    # Some servers leave ids out or use one twice, and others then refuse the history.
    taken = {e.body.call_id for e in state.entries if isinstance(e.body, ToolCall)}
    calls: list[ToolCall] = []
    for call in proposal.reply.calls:
        usable = _PORTABLE_ID.fullmatch(call.id) and call.id not in taken
        taken.add(call_id := call.id if usable else ToolCall.new_id())
        opaque = None if calls else proposal.reply.opaque
        step = Step(saw, opaque, proposal.reply.confirm_writes, state.began_with_hand_back)
        if isinstance(call.arguments, str):
            calls.append(ToolCall(call_id, call.tool, {}, step, unreadable=call.arguments))
        else:
            calls.append(ToolCall(call_id, call.tool, call.arguments, step))
    return calls
