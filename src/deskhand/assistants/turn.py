"""The turn: everything the assistant does in answer to what is unanswered.

Each step starts from the log and ends in a commit, so after a crash the turn just goes on.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import sqlalchemy as sa

from deskhand.actions import approvals
from deskhand.actions.calls import OpenCall
from deskhand.actions.decisions import decide_as_customer, withdraw_if_asked
from deskhand.actions.email_verification import EmailVerifier
from deskhand.actions.runner import Runner
from deskhand.actions.triggers import call_end_tools, call_start_tools
from deskhand.assistants.asking import ask, unless_overtaken
from deskhand.assistants.budget import count_toward_ceiling, over_budget
from deskhand.assistants.commit import Proposal, commit_proposal, count_tokens
from deskhand.assistants.definition import AssistantDefinition
from deskhand.assistants.handoff import hand_over, hand_over_if_asked
from deskhand.assistants.history import build_history
from deskhand.assistants.next_step import (
    AskModel,
    CallStartTools,
    Done,
    HandleReply,
    HandOver,
    RunCalls,
    next_step,
)
from deskhand.assistants.prompt import system_prompt
from deskhand.assistants.store import Assistant, get_assistant
from deskhand.assistants.toolbox import tools_of
from deskhand.assistants.trimming import trim
from deskhand.assistants.turn_state import TurnState, is_phone_call, read_state
from deskhand.base import clock, metrics
from deskhand.base.errors import CallerError, Conflict, NotFound, UpstreamError
from deskhand.base.logs import log, log_bug
from deskhand.conversations import store
from deskhand.conversations.entries import Note
from deskhand.conversations.feed import Draft
from deskhand.llm.interface import ModelRequest
from deskhand.services import Services
from deskhand.tools.interface import Tool
from deskhand.tools.slugs import HANDOFF

BREAKDOWN = "The assistant could not answer."  # how the note for staff begins
MAX_REDRAFTS = 3
MAX_CALLS_IN_A_STEP = 25


class _Stuck(Exception):
    """The assistant cannot finish. The message tells staff why."""


@dataclass(frozen=True)
class Setup:
    """Fixed for the length of a turn, since some providers refuse a prompt that changes in one."""

    assistant: Assistant
    runner: Runner
    on_phone: bool


async def take_turn(app: Services, conversation_id: int) -> None:
    """Answer all that is unanswered. Whatever goes wrong, the customer is told."""
    try:
        with metrics.TURN_SECONDS.time():
            more = True
            while more:
                setup, state = await app.db.read(set_up, app, conversation_id)
                account_id = state.conversation.account_id
                with app.load.taking_turn(account_id):
                    if app.load.is_busy(account_id) and not setup.on_phone:
                        await app.load.wait_for_a_lull(account_id)
                        setup, state = await app.db.read(set_up, app, conversation_id)
                    more = await _answer(app, setup, state)
        return
    except (_Stuck, UpstreamError, CallerError) as error:
        cause = f"{BREAKDOWN} {error}"
        unquoted = str(error).partition("\n")[0]
        log.warning("handed to staff", conversation=conversation_id, cause=unquoted)
    except sa.exc.OperationalError:
        raise  # nothing could be stored anyway, and the job runs again
    except Exception as error:
        cause = f"{BREAKDOWN} It broke down, and the server's log has it as {log_bug(error)}."
    metrics.FALLBACKS.inc()
    await _fall_back(app, conversation_id, cause)


async def end_conversation(app: Services, conversation_id: int, last_seq: int) -> None:
    with suppress(NotFound):  # it was erased, or its assistant deleted
        setup, _ = await app.db.read(set_up, app, conversation_id)
        end_tools = setup.runner.triggered_by("conversation_end")
        await app.db.write(call_end_tools, conversation_id, last_seq, end_tools)
        await setup.runner.run((await app.db.read(read_state, conversation_id)).open_calls)


async def _answer(app: Services, setup: Setup, state: TurnState) -> bool:
    """Run steps until the assistant has replied. Return True if newer messages need a turn."""
    id, redrafts, server_read = state.conversation.id, 0, 0
    start_tools = setup.runner.triggered_by("conversation_start")
    while True:
        match step := next_step(state, bool(start_tools), server_read):
            case Done():
                return False
            case RunCalls(calls):
                await setup.runner.run(calls)
            case HandOver():
                await app.db.write(hand_over_if_asked, id)
            case HandleReply():
                if not await _handle_reply(app, id, step):
                    server_read = state.conversation.last_seq
            case CallStartTools():
                await app.db.write(call_start_tools, id, start_tools)
            case AskModel():
                insist = redrafts >= MAX_REDRAFTS
                opened = await _ask_model(app, setup, state, insist)
                if opened is None:
                    redrafts += 1
                elif opened:
                    await setup.runner.run(opened)
                else:
                    return insist
        state = await app.db.read(read_state, id)


async def _handle_reply(app: Services, id: int, reply: HandleReply) -> bool:
    """Act on a reply that is meant for the server. Return False if it is the model's after all."""
    if answer := reply.answer:
        with suppress(Conflict):  # too late, so the model has to ask anew
            await app.db.write(decide_as_customer, id, answer.approval_id, answer.yes, answer.seq)
            return True
    if reply.may_withdraw and await _withdraw(app, id):
        return True
    verifier = EmailVerifier(app.db, app.vault, app.settings)
    return reply.awaits_code and await verifier.read_on(id)


async def check_withdrawal(app: Services, conversation_id: int) -> None:
    with suppress(NotFound):  # erased meanwhile
        await _withdraw(app, conversation_id)


async def _withdraw(app: Services, conversation_id: int) -> bool:
    """Look first, since most messages meet no waiting request and need no write."""
    conversation = await app.db.read(store.load, conversation_id)
    if not await app.db.read(approvals.pending_of_person, conversation):
        return False
    return await app.db.write(withdraw_if_asked, conversation_id)


async def _ask_model(
    app: Services, setup: Setup, state: TurnState, insist: bool
) -> list[OpenCall] | None:
    """Get the model's next step and commit it. Return its calls, or None if it was overtaken."""
    conversation = state.conversation
    if excess := await over_budget(app, setup.assistant, conversation):
        raise _Stuck(excess)
    draft = Draft(app.db.signals, conversation.id, conversation.last_seq)
    # Streamed words cannot be taken back in time, and here the model may claim a false success.
    risky = state.reply_withheld or state.unclearly_answered or conversation.untold_from is not None
    proposing = propose(app, setup, state, None if risky else draft)
    proposal = await (
        unless_overtaken(app.db, conversation, insist, proposing) if setup.on_phone else proposing
    )
    opened = None
    if proposal:
        if excess := _beyond_limits(setup.assistant.definition, proposal):
            await app.db.write(count_tokens, proposal)
            raise _Stuck(excess)
        wanted = proposal.reply.calls
        # A write is never made from a draft that missed a message, however many there were.
        writes = any(setup.runner.writes(call.tool) for call in wanted)
        if wanted:
            draft.discard()
        opened = await app.db.write(
            commit_proposal, proposal, not writes and (insist or bool(wanted))
        )
    if opened is None:
        draft.discard()
    return opened


def _runner(app: Services, tools: Mapping[str, Tool]) -> Runner:
    return Runner(app.db, tools, can_mail=app.settings.smtp_url is not None)


def set_up(conn: sa.Connection, app: Services, conversation_id: int) -> tuple[Setup, TurnState]:
    state = read_state(conn, conversation_id)
    conversation = state.conversation
    assistant = get_assistant(conn, app.vault, conversation.account_id, conversation.assistant_id)
    tools = tools_of(conn, app, assistant)
    if on_phone := is_phone_call(conn, conversation):
        tools.pop("sendImage", None)
    if state.was_given_back_twice:
        tools.pop(HANDOFF, None)  # or a wish for a person would go to and fro without end
    return Setup(assistant, _runner(app, tools), on_phone), state


async def propose(app: Services, setup: Setup, whole: TurnState, draft: Draft | None) -> Proposal:
    """Ask the model for its next step. The conversation is left as it is."""
    assistant, runner = setup.assistant.definition, setup.runner
    state = replace(whole, entries=list(trim(whole.entries)))
    now = clock.now()
    request = ModelRequest(
        instructions=system_prompt(assistant, setup.on_phone),
        history=build_history(state.entries, assistant.zone, now),
        tools=[tool.spec for tool in runner.triggered_by("model")],
        now=now.astimezone(assistant.zone),
        language=state.conversation.language or assistant.language,
    )
    model = app.models.get(setup.assistant.model_choice)
    reply = await ask(model, request, draft)
    await count_toward_ceiling(app, setup.assistant, request, reply)
    return Proposal(state, model.name, reply)


def _beyond_limits(assistant: AssistantDefinition, proposal: Proposal) -> str | None:
    calls = proposal.reply.calls
    if calls and proposal.state.steps_taken >= assistant.max_steps:
        return f"It was still calling tools after {assistant.max_steps} steps (max_steps)."
    if len(calls) > MAX_CALLS_IN_A_STEP:
        return f"It made more than {MAX_CALLS_IN_A_STEP} calls at once."
    return None


async def _fall_back(app: Services, conversation_id: int, cause: str) -> None:
    with suppress(NotFound):  # erased meanwhile
        state = await app.db.read(read_state, conversation_id)
        try:
            await _runner(app, {}).run(state.open_calls)
        finally:
            note = Note("system", cause, alarming=True)
            await app.db.write(hand_over, conversation_id, note, "fallback")
