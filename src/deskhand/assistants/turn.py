"""The turn: everything that the assistant does in answer to what is unanswered.

`take_turn` loops over the steps that `_next_step` picks. Each step starts from the log and ends in
a commit, so after a crash the turn just goes on.
"""

from contextlib import suppress
from typing import Literal

import sqlalchemy as sa

from deskhand.actions import approvals, challenges
from deskhand.actions.decisions import decide_as_customer, withdraw_if_asked
from deskhand.actions.email_verification import handle_code_reply
from deskhand.actions.facts import CallSettings
from deskhand.actions.runner import Runner
from deskhand.actions.triggers import call_end_tools, call_start_tools, list_due
from deskhand.assistants.failover import ModelOutage
from deskhand.assistants.handoff import hand_over, hand_over_if_asked
from deskhand.assistants.model_step import CannotAnswer, take_model_step
from deskhand.assistants.outages import hand_over_for_outage, probe_on_message
from deskhand.assistants.spans import agent_span
from deskhand.assistants.store import get_assistant
from deskhand.assistants.toolbox import build_lookup_tools, build_toolbox
from deskhand.assistants.turn_state import TurnSetup, TurnState, load_state
from deskhand.base import metrics
from deskhand.base.db import quick
from deskhand.base.errors import CallerError, Conflict, NotFound, UpstreamError
from deskhand.base.logs import log_bug, logger
from deskhand.base.spans.interface import NO_SPAN, Span
from deskhand.conversations import store
from deskhand.conversations.conversation import PHONE
from deskhand.conversations.entries import Note
from deskhand.services import Services
from deskhand.tools.fields.slugs import HANDOFF
from deskhand.tools.interface import Tool

FALLBACK_NOTE = "The assistant could not answer."  # how the note for staff begins
MAX_REDRAFTS = 3  # replies dropped because the customer wrote again, before one stands

NextStep = Literal[
    "run_calls", "hand_over", "handle_answer", "call_start_tools", "ask_model", "done"
]


async def take_turn(app: Services, conversation_id: int) -> None:
    """Answer all that is unanswered. If anything goes wrong, tell the customer and hand over."""
    outage = None
    try:
        with metrics.TURN_SECONDS.time():
            more = True
            while more:
                setup, state = await app.db.read(load_turn, app, conversation_id)
                account_id = state.conversation.account_id
                with _turn_span(app, setup, state), app.admission.track_turn(account_id):
                    if app.admission.is_busy(account_id) and not setup.on_phone:
                        await app.admission.wait_for_capacity(account_id)
                        setup, state = await app.db.read(load_turn, app, conversation_id)
                    more = await _run_steps(app, setup, state)
        return
    except (CannotAnswer, UpstreamError, CallerError) as error:
        cause = f"{FALLBACK_NOTE} {error}"
        outage = error if isinstance(error, ModelOutage) else None
    except sa.exc.OperationalError:
        raise  # nothing could be stored anyway, and the job runs again
    except Exception as error:
        cause = f"{FALLBACK_NOTE} It broke down, and the server's log has it as {log_bug(error)}."
    await _fall_back(app, conversation_id, cause, outage)


def _turn_span(app: Services, setup: TurnSetup, state: TurnState) -> Span:
    """Return the turn's span. A job that finds everything answered already gets none."""
    if not app.tracer.is_on:
        return NO_SPAN
    is_idle = _next_step(state, setup.runner.triggered_by("conversation_start"), 0) == "done"
    return NO_SPAN if is_idle else agent_span(app, setup, state.conversation, "turn")


async def _run_steps(app: Services, setup: TurnSetup, state: TurnState) -> bool:
    """Run steps until the assistant has replied. Return True if newer messages need a turn."""
    id, redrafts, checked_seq = state.conversation.id, 0, 0
    start_tools = setup.runner.triggered_by("conversation_start")
    while True:
        match _next_step(state, start_tools, checked_seq):
            case "done":
                return False
            case "run_calls":
                await setup.runner.run(state.open_calls)
            case "hand_over":
                await app.db.write(hand_over_if_asked, id)
            case "handle_answer":
                if not await _handle_answer(app, state):
                    checked_seq = state.conversation.last_seq
            case "call_start_tools":
                await app.db.write(call_start_tools, id, start_tools)
            case "ask_model":
                insist = redrafts >= MAX_REDRAFTS
                opened = await take_model_step(app, setup, state, insist)
                if opened is None:
                    redrafts += 1
                elif opened:
                    await setup.runner.run(opened)
                else:
                    return insist
        state = await app.db.read(load_state, id, state)


def _next_step(state: TurnState, start_tools: list[Tool], checked_seq: int) -> NextStep:
    """Return the first thing that is due, judging by the log alone.

    Up to `checked_seq`, the server has already found no answer that is meant for itself.
    """
    conversation = state.conversation
    # At night, the code for staff's replies ends a turn, and the visitor may then leave.
    may_start = conversation.awaits_assistant or (
        conversation.cover == "active" and conversation.started
    )
    starts = may_start and list_due(start_tools, conversation, state.entries)
    if state.open_calls:
        # A call that proof has resumed may need what a start tool remembers.
        return "call_start_tools" if starts and conversation.started else "run_calls"
    if not conversation.awaits_assistant:
        return "call_start_tools" if starts else "done"
    if state.asks_for_person:
        return "hand_over"
    is_new = conversation.last_seq > checked_seq
    if is_new and (state.plain_answer or state.may_withdraw or state.awaits_code):
        return "handle_answer"
    if starts:
        return "call_start_tools"
    return "ask_model"


async def _handle_answer(app: Services, state: TurnState) -> bool:
    """Act on a yes or no, a withdrawal or a code. Return False if the message is for the model."""
    id = state.conversation.id
    if answer := state.plain_answer:
        with suppress(Conflict):  # too late, so the model has to ask anew
            await app.db.write(decide_as_customer, id, *answer, state.conversation.due_seq)
            return True
    if state.may_withdraw and await _withdraw(app, id):
        return True
    return state.awaits_code and await handle_code_reply(app.db, app.vault, app.settings, id)


async def _withdraw(app: Services, conversation_id: int) -> bool:
    """End the requests that the customer takes back. Read first, as there seldom are any."""
    conversation = await app.db.read(store.load, conversation_id)
    if not await app.db.read(approvals.list_pending_for_person, conversation):
        return False
    return await app.db.write(withdraw_if_asked, conversation_id)


@quick
def load_turn(
    conn: sa.Connection, app: Services, conversation_id: int
) -> tuple[TurnSetup, TurnState]:
    state = load_state(conn, conversation_id)
    conversation = state.conversation
    assistant = get_assistant(conn, app.vault, conversation.account_id, conversation.assistant_id)
    tools = build_toolbox(conn, app, assistant)
    if (channel := store.channel_kind(conn, conversation)) == PHONE:
        tools.pop("sendImage", None)
    if state.was_handed_back_twice:
        tools.pop(HANDOFF, None)  # or a wish for a person would go to and fro without end
    looks_up = any(tool.policy.safety.lookups for tool in tools.values())
    settings = CallSettings(
        can_mail=app.settings.smtp_url is not None,
        zone=assistant.definition.zone,
        language=assistant.definition.language,
        lookup_tools=build_lookup_tools(conn, app, conversation.account_id) if looks_up else {},
    )
    runner = Runner(app.db, tools, settings, hand_over)
    return TurnSetup(assistant, runner, channel), state


async def _fall_back(
    app: Services, conversation_id: int, cause: str, outage: ModelOutage | None
) -> None:
    with suppress(NotFound):  # erased meanwhile
        state = await app.db.read(load_state, conversation_id)
        unquoted = cause.removeprefix(FALLBACK_NOTE).strip().partition("\n")[0]
        logger.warning("handed to staff", conversation=conversation_id, cause=unquoted)
        metrics.FALLBACKS.inc()
        try:
            await Runner(app.db, {}, CallSettings(), hand_over).run(state.open_calls)
        finally:
            note = Note("system", cause, alarming=True)
            if outage:
                await app.db.write(hand_over_for_outage, conversation_id, note, outage.retry_after)
            else:
                await app.db.write(hand_over, conversation_id, note, "fallback")


async def check_message_to_staff(app: Services, conversation_id: int) -> None:
    """Act on a withdrawal or a code for staff's replies, and see whether an outage is over."""
    with suppress(NotFound):  # erased meanwhile
        await _withdraw(app, conversation_id)
        challenge = await app.db.read(challenges.load, conversation_id)
        if challenge and challenge.for_replies:
            await handle_code_reply(app.db, app.vault, app.settings, conversation_id)
        await probe_on_message(app.db, conversation_id)


async def end_conversation(app: Services, conversation_id: int, last_seq: int) -> None:
    """Run the end tools of a conversation that was closed at `last_seq`."""
    with suppress(NotFound):  # it was erased, or its assistant deleted
        setup, _ = await app.db.read(load_turn, app, conversation_id)
        end_tools = setup.runner.triggered_by("conversation_end")
        await app.db.write(call_end_tools, conversation_id, last_seq, end_tools)
        state = await app.db.read(load_state, conversation_id)
        if state.open_calls:
            with agent_span(app, setup, state.conversation, "end_tools"):
                await setup.runner.run(state.open_calls)
