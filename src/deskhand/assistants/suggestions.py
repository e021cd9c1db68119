"""Drafts a reply for staff. The model may read as in a turn, and the conversation stays as it is.

It works on a copy of the log, so it needs no lock, and a turn can run beside it.
"""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Literal
from uuid import UUID

import sqlalchemy as sa

from deskhand.accounts.roles import Actor
from deskhand.actions import verdicts
from deskhand.actions.calls import Scratch
from deskhand.actions.email_verification import CODE_PATTERN
from deskhand.actions.runner import only_reads
from deskhand.actions.scratch_reads import ScratchReads
from deskhand.assistants.budget import check_budget
from deskhand.assistants.history import build_step
from deskhand.assistants.history_budget import fit_to_budget
from deskhand.assistants.model_request import request_reply
from deskhand.assistants.model_step import (
    MAX_CALLS_IN_A_STEP,
    Proposal,
    build_calls,
    build_request,
    record_proposal_usage,
)
from deskhand.assistants.prompt import (
    LAST_STEP,
    SUGGEST_FOLLOW_UP,
    SUGGEST_REPLY,
    in_customers_language,
)
from deskhand.assistants.spans import agent_span
from deskhand.assistants.turn import load_turn
from deskhand.assistants.turn_state import TurnSetup, TurnState
from deskhand.base.errors import CallerError, Conflict, NotFound, UpstreamError
from deskhand.base.rate_limits import RateLimit
from deskhand.conversations import log, store
from deskhand.conversations.entries import (
    Entry,
    Message,
    ModelStep,
    ToolCall,
    ToolResult,
    Verification,
)
from deskhand.conversations.unanswered import without_command
from deskhand.llm.interface import (
    AssistantCalled,
    ModelReply,
    ModelRequest,
    ServerSaid,
    SuggestionWanted,
    Usage,
)
from deskhand.services import Services
from deskhand.tools.fields.slugs import HANDOFF

MAX_ROUNDS = 6  # of calls, since a person is waiting
_RATE = RateLimit("suggestions", 10, timedelta(minutes=1))
_FAILED = "The assistant could not suggest a reply."
_STILL_RUNNING = "This call is still under way, so its outcome is not known yet."


class SuggestionFailed(CallerError):
    """The model gave no usable reply. Another try may."""

    code = "model_failed"
    status = 502


@dataclass(frozen=True)
class SuggestionSource:
    """A document in which a search found passages, or a tool whose result the model saw."""

    kind: Literal["document", "tool"]
    title: str
    document_id: int | None = None
    url: str | None = None  # of a web page
    tool: str | None = None
    call_id: int | None = None  # in the call log


@dataclass(frozen=True)
class SkippedCall:
    """A tool that the model called in vain. `read_only` means that it would act, or ask someone."""

    tool: str
    title: str
    reason: Literal["read_only", "unproven", "refused", "failed"]


@dataclass(frozen=True)
class Suggestion:
    text: str
    sources: list[SuggestionSource]
    skipped: list[SkippedCall]


async def suggest_reply(
    app: Services, actor: Actor, id: UUID, to_plain: Callable[[str], str]
) -> Suggestion:
    """Draft a reply. `to_plain` removes Markdown, since staff's replies have none."""
    setup, state = await app.db.read(_load, app, actor, id)
    await app.db.write(_RATE.spend, (actor.account_id, actor.staff_id or actor.name))
    drafter = _Drafter(app, setup, state)
    try:
        with agent_span(app, setup, state.conversation, "suggestion"):
            text = await drafter.draft()
    except UpstreamError as error:
        raise SuggestionFailed(f"{_FAILED} {error.message}") from None
    sources, skipped = _find_sources(drafter.reads), _find_skipped(drafter.reads)
    return Suggestion(to_plain(text), [*dict.fromkeys(sources)], [*skipped])


def _load(
    conn: sa.Connection, app: Services, actor: Actor, id: UUID
) -> tuple[TurnSetup, TurnState]:
    """Return the turn that the assistant would take if the conversation were its own."""
    found = store.find(conn, actor, id)
    try:
        setup, state = load_turn(conn, app, found.id)
    except NotFound:
        raise Conflict("This conversation's assistant was deleted.") from None
    if not log.customer_messages(state.entries):
        raise Conflict("The customer has not written anything yet.")
    entries = [*_without_unread_codes(state.entries), *_pending_results(state)]
    # Or the model would be told that it is covering for the team.
    conversation = replace(state.conversation, owner="assistant")
    return setup, TurnState(conversation, fit_to_budget(entries, conversation.answered_seq))


def _without_unread_codes(entries: Sequence[Entry]) -> Iterator[Entry]:
    """Mask a code from an e-mail. In a turn, the server has read it before the model is asked."""
    steps = [(e.seq, e.body.status) for e in entries if isinstance(e.body, Verification)]
    sent_at = steps[-1][0] if steps and steps[-1][1] == "sent" else None
    for entry in entries:
        match entry.body:
            case Message(author="customer", text=text) if sent_at and entry.seq > sent_at:
                masked = replace(entry.body, text=CODE_PATTERN.sub("[code]", text))
                yield replace(entry, body=masked)
            case _:
                yield entry


def _pending_results(state: TurnState) -> Iterator[Entry]:
    """Stand in for the results of a turn that is running. Providers refuse a call without one."""
    for seq, call in enumerate(state.open_calls, state.conversation.last_seq + 1):
        result = ToolResult(call.entry.call_id, call.seq, "unknown", _STILL_RUNNING)
        yield Entry(seq, state.entries[-1].at, result)


class _Drafter:
    """Asks the model and makes its reads, until it has written a reply."""

    def __init__(self, app: Services, setup: TurnSetup, state: TurnState) -> None:
        self._app, self._setup, self._state = app, setup, state
        self._deadline = asyncio.get_running_loop().time() + app.settings.model_timeout
        scratch = Scratch(state.entries, state.conversation.variables)
        self.reads = ScratchReads(setup.runner, state.conversation.id, scratch)

    async def draft(self) -> str:
        await self._require_tokens()
        loaded, task = await self._read_start_tools(), _ask_for_draft(self._state.entries)
        request, _ = build_request(self._setup, self._state, [*loaded, task])
        for _round in range(min(self._setup.assistant.definition.max_steps, MAX_ROUNDS)):
            if not (reply := await self._ask(request)).calls:
                return reply.text
            if len(reply.calls) > MAX_CALLS_IN_A_STEP:
                raise UpstreamError(f"It made more than {MAX_CALLS_IN_A_STEP} calls at once.")
            seen = TurnState(self._state.conversation, self.reads.entries)
            step = await self._read(build_calls(Proposal(seen, reply, {})))
            request = replace(request, history=[*request.history, step])
            await self._require_tokens()
        last = replace(request, history=[*request.history, ServerSaid(LAST_STEP)], may_call=False)
        if (reply := await self._ask(last)).calls:
            raise UpstreamError("It kept calling tools, and wrote no reply.")
        return reply.text

    async def _require_tokens(self) -> None:
        if excess := await check_budget(self._app, self._setup.assistant, self._state.conversation):
            raise Conflict(f"{_FAILED} {excess}")

    async def _ask(self, request: ModelRequest) -> ModelReply:
        app, usage = self._app, dict[str, Usage]()
        try:
            async with asyncio.timeout_at(self._deadline):
                return await request_reply(app, self._setup.assistant, request, None, None, usage)
        except TimeoutError:
            raise self._too_slow() from None
        finally:
            if usage:
                await app.db.write(_record_usage, Proposal(self._state, ModelReply(), usage))

    async def _read_start_tools(self) -> list[AssistantCalled]:
        """Make the start tools' reads if no turn has, since other tools may need what they load."""
        called = {e.body.tool for e in self._state.entries if isinstance(e.body, ToolCall)}
        step = ModelStep(self._state.conversation.last_seq)
        calls = [
            ToolCall(ToolCall.new_id(), tool.spec.name, {}, step, trigger="conversation_start")
            for tool in self._setup.runner.triggered_by("conversation_start")
            if only_reads(tool) and tool.spec.name not in called
        ]
        return [await self._read(calls)] if calls and not self._state.conversation.started else []

    async def _read(self, calls: Sequence[ToolCall]) -> AssistantCalled:
        entries = []
        for call in calls:
            if asyncio.get_running_loop().time() >= self._deadline:
                raise self._too_slow()
            entries.append(await self.reads.run(call))
        return build_step(entries, self.reads.results)

    def _too_slow(self) -> UpstreamError:
        return UpstreamError(f"It took longer than {self._app.settings.model_timeout:g} seconds.")


def _record_usage(conn: sa.Connection, proposal: Proposal) -> None:
    store.lock(conn, proposal.state.conversation.id)  # it may have been erased meanwhile
    record_proposal_usage(conn, proposal)


def _ask_for_draft(entries: Sequence[Entry]) -> ServerSaid:
    """Return the note that sets the task. It follows the log, so that the start stays cached."""
    bursts: list[list[str]] = [[]]
    for entry in entries:
        match entry.body:
            case Message(author="customer", text=text):
                bursts[-1].append(without_command(text))
            case Message(author="assistant" | "staff") | Message(notice=str()):
                bursts.append([])
    questions = tuple(text for burst in bursts if (text := "\n".join(burst).strip()))
    task = SUGGEST_REPLY if bursts[-1] else f"{SUGGEST_REPLY} {SUGGEST_FOLLOW_UP}"
    return ServerSaid(in_customers_language(task, questions), SuggestionWanted(questions))


def _find_sources(reads: ScratchReads) -> Iterator[SuggestionSource]:
    for ended, trace_id in reads.ended:
        tool, result = ended.tool, ended.result
        for each in result.documents:
            yield SuggestionSource("document", each.title, document_id=each.id, url=each.url)
        has_answered = result.outcome == "ok" or result.rejected  # "no such order" is an answer
        if tool and has_answered and tool.spec.name != "searchKnowledge":
            yield SuggestionSource("tool", tool.spec.title, tool=tool.spec.name, call_id=trace_id)


def _find_skipped(reads: ScratchReads) -> Iterator[SkippedCall]:
    """Yield each tool whose last call gave nothing. A handoff is left out, as staff are here."""
    latest = {ended.call.entry.tool: ended for ended, _ in reads.ended}
    for name, ended in latest.items():
        result = ended.result
        if not ended.tool or name == HANDOFF or result.outcome == "ok" or result.rejected:
            continue
        title = ended.tool.spec.title
        if ended.ending is verdicts.READ_ONLY:
            yield SkippedCall(name, title, "read_only")
        elif ended.ending is verdicts.UNPROVEN:
            yield SkippedCall(name, title, "unproven")
        else:
            yield SkippedCall(name, title, "refused" if result.outcome == "refused" else "failed")
