"""The turn: everything the assistant does in answer to what is unanswered.

Each step starts from the log and ends in a commit, so after a crash the turn just goes on.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count

import sqlalchemy as sa

from deskhand.actions.checks import Checks
from deskhand.actions.consent import decide_as_customer
from deskhand.actions.proof import Prover
from deskhand.actions.runner import Runner
from deskhand.actions.triggers import call_end_tools, call_start_tools
from deskhand.assistants.asking import ask, unless_overtaken
from deskhand.assistants.budget import over_budget
from deskhand.assistants.commit import Proposal, commit_proposal, count_tokens
from deskhand.assistants.definition import AssistantDefinition
from deskhand.assistants.handoff import hand_over, hand_over_if_asked
from deskhand.assistants.history import build_history
from deskhand.assistants.prompt import system_prompt
from deskhand.assistants.situation import Situation, is_phone_call, read_situation
from deskhand.assistants.store import get_assistant
from deskhand.assistants.toolbox import tools_of
from deskhand.assistants.trimming import trim
from deskhand.assistants.voice import voice_for
from deskhand.base import clock, metrics
from deskhand.base.errors import CallerError, Conflict, NotFound, UpstreamError
from deskhand.base.logs import log, log_bug
from deskhand.conversations.entries import Note
from deskhand.conversations.feed import Draft
from deskhand.llm.language import guess_language
from deskhand.llm.seam import ModelRequest
from deskhand.services import Services
from deskhand.tools.seam import Tool

BREAKDOWN = "The assistant could not answer."  # how the note for staff begins
MAX_REDRAFTS = 3
MAX_CALLS_IN_A_STEP = 25


class _Stuck(Exception):
    """The assistant cannot finish. The message tells staff why."""


@dataclass(frozen=True)
class _Setup:
    """Fixed for the length of a turn, since some providers refuse a prompt that changes in one."""

    assistant: AssistantDefinition
    runner: Runner
    on_phone: bool


async def take_turn(app: Services, conversation_id: int) -> None:
    """Returns when nothing is unanswered. Whatever goes wrong, the customer is told."""
    try:
        with metrics.TURN_SECONDS.time():
            more = True
            while more:
                setup, situation = await app.db.read(_set_up, app, conversation_id)
                account_id = situation.conversation.account_id
                with app.load.taking_turn(account_id):
                    if app.load.is_busy(account_id) and not setup.on_phone:
                        await app.load.wait_for_a_lull(account_id)
                        setup, situation = await app.db.read(_set_up, app, conversation_id)
                    more = await _answer(app, setup, situation)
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
        setup, _ = await app.db.read(_set_up, app, conversation_id)
        end_tools = setup.runner.triggered_by("conversation_end")
        await app.db.write(call_end_tools, conversation_id, last_seq, end_tools)
        await setup.runner.run((await app.db.read(read_situation, conversation_id)).open_calls)


async def _answer(app: Services, setup: _Setup, first: Situation) -> bool:
    """Whether a reply was given that left newer messages unanswered."""
    conversation_id, redrafts = first.conversation.id, 0
    for step in count():
        situation = await app.db.read(read_situation, conversation_id) if step else first
        if calls := situation.open_calls:
            await setup.runner.run(calls)
            continue
        if not situation.conversation.awaits_assistant:
            break
        if await _answered_without_model(app, situation):
            continue
        start_tools = setup.runner.triggered_by("conversation_start")
        if start_tools and not situation.conversation.started:
            await app.db.write(call_start_tools, conversation_id, start_tools)
            continue
        draft = Draft(app.db.signals, conversation_id, situation.conversation.last_seq)
        insist = redrafts >= MAX_REDRAFTS
        proposing = _propose(app, setup, situation, draft)
        proposal = await (
            unless_overtaken(app.db, situation.conversation, insist, proposing)
            if setup.on_phone
            else proposing
        )
        if proposal is None:
            draft.discard()
            redrafts += 1
            continue
        wanted = proposal.reply.calls
        only_reads = bool(wanted) and not any(setup.runner.writes(call.tool) for call in wanted)
        if wanted:
            draft.discard()
        opened = await app.db.write(commit_proposal, proposal, only_reads or insist)
        if opened is None:
            draft.discard()
            redrafts += 1
        elif opened:
            await setup.runner.run(opened)
        else:
            return insist
    return False


async def _answered_without_model(app: Services, situation: Situation) -> bool:
    """A request for a person, a customer's consent and a one-time code are the server's affair."""
    id = situation.conversation.id
    if situation.asks_for_person:
        await app.db.write(hand_over_if_asked, id)
        return True
    if answer := situation.plain_answer:
        with suppress(Conflict):  # too late, so the model has to ask anew
            await app.db.write(
                decide_as_customer, voice_for, id, answer.approval_id, answer.yes, answer.seq
            )
            return True
    prover = Prover(app.db, app.vault, app.settings, voice_for)
    return situation.is_proving and await prover.read_on(id)


def _runner(app: Services, tools: Mapping[str, Tool]) -> Runner:
    return Runner(app.db, tools, Checks(voice_for, can_mail=app.settings.smtp_url is not None))


def _set_up(conn: sa.Connection, app: Services, conversation_id: int) -> tuple[_Setup, Situation]:
    situation = read_situation(conn, conversation_id)
    conversation = situation.conversation
    assistant = get_assistant(conn, app.vault, conversation.account_id, conversation.assistant_id)
    tools = tools_of(conn, app, assistant)
    if on_phone := is_phone_call(conn, conversation):
        tools.pop("sendImage", None)
    return _Setup(assistant.definition, _runner(app, tools), on_phone), situation


async def _propose(app: Services, setup: _Setup, whole: Situation, draft: Draft) -> Proposal:
    assistant, runner = setup.assistant, setup.runner
    if await over_budget(app.db, assistant, whole.conversation):
        raise _Stuck("It has used up its tokens for today (daily_token_budget).")
    situation = replace(whole, entries=list(trim(whole.entries)))
    now = clock.now()
    request = ModelRequest(
        instructions=system_prompt(assistant, setup.on_phone),
        history=build_history(situation.entries, assistant.zone, now),
        tools=[tool.spec for tool in runner.triggered_by("model")],
        now=now.astimezone(assistant.zone),
        language=guess_language(situation.customer_texts, assistant.language),
    )
    # Streamed words cannot be taken back in time, and here the model may claim a false success.
    risky = bool(situation.mishaps)
    model = app.models.get(assistant.model_choice)
    proposal = Proposal(situation, model.name, await ask(model, request, None if risky else draft))
    if excess := _beyond_limits(assistant, proposal):
        await app.db.write(count_tokens, proposal)
        raise _Stuck(excess)
    return proposal


def _beyond_limits(assistant: AssistantDefinition, proposal: Proposal) -> str | None:
    calls = proposal.reply.calls
    if calls and proposal.situation.steps_taken >= assistant.max_steps:
        return f"It was still calling tools after {assistant.max_steps} steps (max_steps)."
    if len(calls) > MAX_CALLS_IN_A_STEP:
        return f"It made more than {MAX_CALLS_IN_A_STEP} calls at once."
    return None


async def _fall_back(app: Services, conversation_id: int, cause: str) -> None:
    with suppress(NotFound):  # erased meanwhile
        situation = await app.db.read(read_situation, conversation_id)
        try:
            await _runner(app, {}).run(situation.open_calls)
        finally:
            note = Note("system", cause, alarming=True)
            await app.db.write(hand_over, conversation_id, note, "fallback")
