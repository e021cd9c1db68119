"""One step of the model in a turn: asks it, and commits its reply or its calls to the log."""

import asyncio
import re
from collections.abc import Coroutine, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import sqlalchemy as sa

from deskhand.actions import approvals, waiting
from deskhand.actions.calls import OpenCall
from deskhand.actions.outcome_notices import tell_unsent
from deskhand.assistants.budget import check_budget
from deskhand.assistants.customer_context import find_new_context
from deskhand.assistants.definition import AssistantDefinition
from deskhand.assistants.delay_notice import DelayNotice
from deskhand.assistants.failover import Overtaken, RetryPolicy
from deskhand.assistants.history import build_history, present_update
from deskhand.assistants.history_budget import fit_to_budget
from deskhand.assistants.model_request import request_reply
from deskhand.assistants.prompt import LAST_STEP, system_prompt
from deskhand.assistants.turn_state import TurnSetup, TurnState
from deskhand.base import clock
from deskhand.base.db import Database, quick
from deskhand.base.errors import UpstreamError
from deskhand.base.write_probe import write_when_possible
from deskhand.conversations import log, store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import (
    ContextNote,
    Message,
    ModelStep,
    Note,
    ToolCall,
    Update,
    is_aside,
)
from deskhand.conversations.feed import HEARTBEAT_SECONDS, ReplyDraft
from deskhand.conversations.usage import record_usage
from deskhand.language.tags import language_in_force
from deskhand.llm.interface import HistoryItem, ModelReply, ModelRequest, ServerSaid, Usage
from deskhand.services import Services

MAX_CALLS_IN_A_STEP = 25
_CIRCLING_STEPS = 8  # for a model that goes on although it was told to answer
_PORTABLE_ID = re.compile(r"[\w-]{1,64}", re.ASCII)


class CannotAnswer(Exception):
    """The assistant cannot finish its turn. The message tells staff why."""


@dataclass(frozen=True)
class Proposal:
    """What the model wants to say or call. None of it is in the log yet."""

    state: TurnState  # what the model saw
    reply: ModelReply
    usage: dict[str, Usage]  # by the model's name
    context: ContextNote | None = None  # if the model got a new one

    @property
    def step(self) -> ModelStep:
        return ModelStep(self.state.conversation.last_seq, self.reply.opaque, context=self.context)


async def take_model_step(
    app: Services, setup: TurnSetup, state: TurnState, insist: bool
) -> list[OpenCall] | None:
    """Ask the model and commit its step. Return its calls, which a reply has none of.

    Return None if the step was dropped, because the conversation moved on meanwhile. With
    `insist`, a reply stands even though the customer has written again.
    """
    conversation = state.conversation
    if conversation.last_seq - conversation.answered_seq > log.MAX_ENTRIES_READ:
        raise CannotAnswer("More messages are waiting than the model can read.")
    if excess := await check_budget(app, setup.assistant, conversation):
        raise CannotAnswer(excess)
    draft = ReplyDraft(app.db.signals, conversation.id, conversation.last_seq)
    # Streamed words cannot be taken back in time, and here the model may claim a false success.
    risky = state.reply_withheld or state.unclear_consent or conversation.untold_from is not None
    policy = _policy_for_turn(app, setup, state)
    proposing = propose(app, setup, state, None if risky else draft, policy=policy)
    proposal = opened = None
    with suppress(Overtaken):
        if setup.on_phone:
            proposal = await _cancel_if_overtaken(app.db, conversation, insist, proposing)
        else:
            proposal = await proposing
    if proposal:
        if excess := check_limits(setup.assistant.definition, proposal):
            await write_when_possible(app.db, record_proposal_usage, proposal)
            raise CannotAnswer(excess)
        wanted = proposal.reply.calls
        # A write is never made from a draft that missed a message, however many there were.
        writes = any(setup.runner.writes(call.tool) for call in wanted)
        if wanted:
            draft.discard()
            # Its text could claim a false success, or the caller has heard it already.
            if state.reply_withheld or state.unclear_consent or (setup.on_phone and not risky):
                proposal = replace(proposal, reply=replace(proposal.reply, text=""))
        despite_messages = not writes and (insist or bool(wanted))
        opened = await write_when_possible(app.db, commit_step, proposal, despite_messages)
    if opened is None:
        draft.discard()
    return opened


def _policy_for_turn(app: Services, setup: TurnSetup, state: TurnState) -> RetryPolicy | None:
    """Return how a waiting customer's turn rides out an outage. In a scenario, nobody waits."""
    if app.real_db:
        return None
    seen, settings = state.conversation, app.settings

    def is_wanted(conn: sa.Connection) -> bool:
        return _can_commit(conn, store.load(conn, seen.id), seen.last_seq, despite_messages=True)

    seconds = settings.delay_notice_seconds / (2 if setup.on_phone else 1)
    return RetryPolicy(
        settings.model_retry_seconds,
        is_wanted=lambda: app.db.read(is_wanted),
        notice=DelayNotice(app.db, state, seconds),
    )


async def propose(
    app: Services,
    setup: TurnSetup,
    whole: TurnState,
    draft: ReplyDraft | None,
    news: tuple[int, Update] | None = None,
    policy: RetryPolicy | None = None,
) -> Proposal:
    """Ask the model for its next step, or to word an update. The conversation is left as it is."""
    state = replace(whole, entries=fit_to_budget(whole.entries, whole.conversation.answered_seq))
    max_steps = setup.assistant.definition.max_steps
    may_call = state.steps_taken < max_steps and not state.goes_in_circles
    closing = present_update(*news) if news else [] if may_call else [ServerSaid(LAST_STEP)]
    request, context = build_request(setup, state, closing, may_call)
    usage: dict[str, Usage] = {}
    try:
        reply = await request_reply(app, setup.assistant, request, draft, policy, usage)
    except (UpstreamError, Overtaken):
        if usage:  # of replies that did not pass the review
            await write_when_possible(
                app.db, record_proposal_usage, Proposal(state, ModelReply(), usage)
            )
        raise
    return Proposal(state, reply, usage, context)


def build_request(
    setup: TurnSetup, state: TurnState, closing: Sequence[HistoryItem] = (), may_call: bool = True
) -> tuple[ModelRequest, ContextNote | None]:
    """Return the request for the log and what is to follow it, and its note if that is new."""
    assistant, now = setup.assistant.definition, clock.now()
    context = find_new_context(setup, state, now)
    tools = [tool.spec for tool in setup.runner.triggered_by("model")]
    request = ModelRequest(
        instructions=system_prompt(assistant, tools, setup.on_phone),
        history=[*build_history(state.entries, assistant.zone, now, context), *closing],
        tools=tools,
        now=now.astimezone(assistant.zone),
        language=language_in_force(state.conversation.language, assistant.language),
        may_call=may_call,
    )
    return request, context


async def _cancel_if_overtaken(
    db: Database, seen: Conversation, insist: bool, proposing: Coroutine[Any, Any, Proposal]
) -> Proposal | None:
    """Await a proposal, but cancel it once it cannot be committed: on the phone, time counts."""

    def is_wanted(conn: sa.Connection) -> bool:
        return _can_commit(conn, store.load(conn, seen.id), seen.last_seq, insist)

    async def watch() -> None:
        with db.signals.listen(store.topic(seen.id)) as listener:
            while await db.read(is_wanted):
                while (hints := await listener.take(HEARTBEAT_SECONDS)) and all(hints):
                    pass  # only deltas

    tasks = work, watcher = asyncio.create_task(proposing), asyncio.create_task(watch())
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    if work in done:
        return work.result()
    watcher.result()
    return None


def check_limits(assistant: AssistantDefinition, proposal: Proposal) -> str | None:
    """Return a note for staff if the model's calls go beyond a limit."""
    calls = proposal.reply.calls
    if calls and proposal.state.steps_taken >= assistant.max_steps:
        return f"It was still calling tools after {assistant.max_steps} steps (max_steps)."
    if calls and proposal.state.steps_taken >= _CIRCLING_STEPS and proposal.state.goes_in_circles:
        return "It kept repeating the same calls."
    if len(calls) > MAX_CALLS_IN_A_STEP:
        return f"It made more than {MAX_CALLS_IN_A_STEP} calls at once."
    return None


@quick
def commit_step(
    conn: sa.Connection, proposal: Proposal, despite_messages: bool
) -> list[OpenCall] | None:
    """Append the model's reply or calls. Return the calls, or None if the step came too late."""
    seen = proposal.state.conversation
    conversation = store.lock(conn, seen.id)
    record_proposal_usage(conn, proposal)
    if not _can_commit(conn, conversation, seen.last_seq, despite_messages):
        return None
    start = proposal.state.entries[0].seq
    if start != conversation.history_from:
        store.update(conn, seen.id, history_from=start)
    if not (calls := build_calls(proposal)):
        _commit_reply(conn, conversation, proposal)
    return [OpenCall(seen.id, log.append(conn, seen.id, call), call, is_new=True) for call in calls]


def build_calls(proposal: Proposal) -> list[ToolCall]:
    """Return the entries for the calls that the model wants to make."""
    state, reply = proposal.state, proposal.reply
    saw = state.conversation.last_seq
    # Some servers leave ids out or use one twice, and others then refuse the history.
    taken = {e.body.call_id for e in state.entries if isinstance(e.body, ToolCall)}
    calls: list[ToolCall] = []
    for call in reply.calls:
        usable = _PORTABLE_ID.fullmatch(call.id) and call.id not in taken
        taken.add(call_id := call.id if usable else ToolCall.new_id())
        step = ModelStep(saw, None, reply.confirm_writes, state.began_with_hand_back)
        if reply.images_seen:
            step = replace(step, saw_images=True)
        if not calls:
            step = replace(
                step, opaque=reply.opaque, text=reply.text.strip(), context=proposal.context
            )
        if isinstance(call.arguments, str):
            calls.append(ToolCall(call_id, call.tool, {}, step, unreadable=call.arguments))
        else:
            calls.append(ToolCall(call_id, call.tool, call.arguments, step))
    return calls


def _commit_reply(conn: sa.Connection, conversation: Conversation, proposal: Proposal) -> None:
    """End the turn with any notices that are due, and then the reply, unless it could mislead."""
    state, reply = proposal.state, proposal.reply
    saw, id = state.conversation.last_seq, state.unclear_consent
    if id and (approval := approvals.load(conn, id)).status == "pending":
        waiting.ask(conn, conversation, approval, saw)
        return
    tell_unsent(conn, conversation)
    if state.reply_withheld:
        store.update(conn, conversation.id, answered_seq=saw)
    else:
        message = Message("assistant", reply.text, step=proposal.step)
        log.append(conn, conversation.id, message, answered_seq=saw)


def _can_commit(
    conn: sa.Connection, conversation: Conversation, saw: int, despite_messages: bool
) -> bool:
    """Return whether a step may be appended: nothing that matters has come since `saw`."""
    if not conversation.awaits_assistant or conversation.answered_seq >= saw:
        return False
    if conversation.last_seq == saw:
        return True
    return all(
        isinstance(body := entry.body, Note | Update)
        or is_aside(body)
        or (despite_messages and isinstance(body, Message) and body.author == "customer")
        for entry in log.read_all(conn, conversation.id, saw)
    )


def record_proposal_usage(conn: sa.Connection, proposal: Proposal) -> None:
    conversation = proposal.state.conversation
    for model, usage in proposal.usage.items():
        record_usage(conn, conversation, model, **vars(usage))
