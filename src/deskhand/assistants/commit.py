"""Commits what the model wrote, if it still fits the log."""

import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from uuid import uuid4

import sqlalchemy as sa

from deskhand.actions.calls import OpenCall
from deskhand.actions.outcome_notices import statements
from deskhand.assistants.phrasebook import phrasebook_for
from deskhand.assistants.turn_state import TurnState
from deskhand.conversations import log, store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Message, Note, Step, ToolCall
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
    """Gives the calls that are now open, or None if the proposal was dropped."""
    seen = proposal.state.conversation
    conversation = store.lock(conn, seen.id)
    count_tokens(conn, proposal)
    if not _still_fits(conn, conversation, seen.last_seq, despite_messages):
        return None
    start = proposal.state.entries[0].seq
    progress = {} if start == conversation.history_from else {"history_from": start}
    calls = [OpenCall(seen.id, log.append(conn, seen.id, call), call) for call in _calls(proposal)]
    if not calls:
        for message in _messages(conn, proposal):
            log.append(conn, seen.id, message)
        progress["answered_seq"] = seen.last_seq
    if progress:
        store.change(conn, seen.id, **progress)
    return calls


def _messages(conn: sa.Connection, proposal: Proposal) -> Iterator[Message]:
    """After a write went wrong, the server has the last word.

    The model is heard before it only if the backend gave a reason that it could pass on.
    """
    state, reply = proposal.state, proposal.reply
    saw, mishaps = state.conversation.last_seq, state.mishaps
    if all(mishap.rejected for mishap in mishaps):
        yield Message("assistant", reply.text, step=Step(saw, reply.opaque))
    if mishaps:
        text = " ".join(statements(mishaps, phrasebook_for(conn, state.conversation)))
        yield Message("system", text)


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
        taken.add(call_id := call.id if usable else f"call_{uuid4().hex[:24]}")
        step = Step(saw, None if calls else proposal.reply.opaque, proposal.reply.guided)
        if isinstance(call.arguments, str):
            calls.append(ToolCall(call_id, call.tool, {}, step, unreadable=call.arguments))
        else:
            calls.append(ToolCall(call_id, call.tool, call.arguments, step))
    return calls
