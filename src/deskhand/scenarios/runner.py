"""Runs one scenario through the assistant's real turn, against a mock backend."""

import time
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from typing import Any

from deskhand.actions import approvals
from deskhand.actions.approvals import Approval
from deskhand.actions.decisions import decide_as_customer
from deskhand.assistants.turn import FALLBACK_NOTE, end_conversation, take_turn
from deskhand.base import clock
from deskhand.base.jsontext import compact_json
from deskhand.base.yamltext import Path
from deskhand.conversations import log, store
from deskhand.conversations.entries import (
    EntryBody,
    Message,
    Note,
    OwnerChange,
    ToolCall,
    ToolResult,
)
from deskhand.conversations.messages import NewMessage, post_message
from deskhand.conversations.usage import TokenUse, usage_totals
from deskhand.scenarios.assertions import (
    Mismatch,
    Observation,
    ObservedCall,
    find_mismatches,
    matches_call,
)
from deskhand.scenarios.comparison import Comparison
from deskhand.scenarios.definition import Scenario, ScenarioStep
from deskhand.scenarios.loader import check_names
from deskhand.scenarios.mock_backend import MockBackend
from deskhand.scenarios.sandbox import AccountSetup
from deskhand.scenarios.snapshots import CallSnapshots, SearchSnapshots, sample_conversation
from deskhand.services import Services
from deskhand.tools.fields.slugs import BUILT_IN, WITHDRAW


@dataclass
class ScenarioRun:
    """The result of running one scenario once."""

    name: str
    mismatches: list[Mismatch] = field(default_factory=list)
    transcript: list[tuple[str, str]] = field(default_factory=list)  # who, and what
    turn_seconds: list[float] = field(default_factory=list)
    tokens: TokenUse = field(default_factory=TokenUse)
    writes: list[ObservedCall] = field(default_factory=list)  # sent, or waiting for an approval
    tools: set[str] = field(default_factory=set)  # all that were called or tried
    updates: dict[Path, Any] = field(default_factory=dict)  # they would accept what has changed
    unchecked: bool = False  # it has fingerprints of credentials that were made elsewhere
    inexact: list[str] = field(default_factory=list)  # tools whose templates are compared as text

    @property
    def passed(self) -> bool:
        return not self.mismatches

    @property
    def failed_at(self) -> int | None:
        """The number of the first customer's message that went wrong, from 1."""
        return self.mismatches[0].at if self.mismatches else None


async def run_scenario(setup: AccountSetup, scenario: Scenario) -> ScenarioRun:
    """Play a scenario up to the first message that goes wrong, since the later ones build on it.

    It goes on past a changed snapshot or source, so that one run shows all that an edit changed.
    """
    check_names(setup, scenario)
    assistant = setup.assistant_named(scenario.assistant)
    zone, start = assistant.definition.zone, scenario.now
    backend, run = MockBackend(scenario.backend, zone), ScenarioRun(scenario.name)
    app = replace(setup.app, stand_in=backend.stand_in)
    comparison = Comparison(
        {tool.slug: tool for tool in setup.tools},
        CallSnapshots(setup.fingerprints, sample_conversation(scenario.contact), start),
        SearchSnapshots(app, assistant),
        zone,
    )
    await setup.clear()
    with clock.starting_at(start.replace(tzinfo=start.tzinfo or zone)) if start else nullcontext():
        parties = assistant.account_id, assistant.id, scenario.contact
        id = (await app.db.write(store.create_conversation, *parties, "terminal")).id
        for index, step in enumerate(scenario.conversation):
            at_start = scenario.at_start if index == 0 else None
            expected = [*(at_start or ()), *(step.expect.calls if step.expect else ())]
            backend.played_back = [c for c in expected if comparison.is_played_back(c)]
            observed = await _play_step(app, id, step, backend, run)
            wrong, changed = list(find_mismatches(step, observed, zone)), []
            if at_start is not None and not observed.breakdown:
                changed += await comparison.compare_triggers("at_start", at_start, observed.calls)
            if step.expect and not observed.breakdown:
                changed += await comparison.compare_step(index, step.expect, observed.calls)
            run.mismatches += [replace(each, at=index + 1) for each in (*wrong, *changed)]
            if wrong:
                break
        if not wrong and (at_end := scenario.at_end) is not None:
            backend.sent.clear()
            await end_conversation(app, id, (await app.db.read(store.load, id)).last_seq)
            run.tools |= {call.tool for call in backend.sent}
            run.mismatches += await comparison.compare_triggers("at_end", at_end, backend.sent)
    run.tokens = (await app.db.read(usage_totals, [id]))[id]
    run.updates, run.unchecked = comparison.updates, comparison.unchecked
    run.inexact = sorted(comparison.inexact)
    return run


async def _play_step(
    app: Services, id: int, step: ScenarioStep, backend: MockBackend, run: ScenarioRun
) -> Observation:
    """Send one message of the customer, run the turn, and return what was observed."""
    backend.sent.clear()
    seq = await app.db.write(post_message, id, NewMessage(text=step.customer))
    started = time.perf_counter()
    await take_turn(app, id)
    run.turn_seconds.append(time.perf_counter() - started)
    # Where a call is expected, its confirmation is given, so that one scenario suits every model.
    wanted = list(step.expect.calls) if step.expect else []
    while asked := await _pending_confirmation(app, id, seq):
        if not (fitting := [c for c in wanted if matches_call(c, _as_call(asked), backend.zone)]):
            break
        wanted.remove(fitting[0])
        await app.db.write(decide_as_customer, id, asked.id, True)
        await take_turn(app, id)
    entries = await app.db.read(log.read, id, seq - 1, log.MAX_ENTRIES_READ)
    run.transcript += filter(None, (_transcript_line(entry.body) for entry in entries))
    uncanned = dict.fromkeys(call.tool for call in backend.sent if not call.canned)
    run.transcript += [("note", f"No answer under backend.{slug} fits.") for slug in uncanned]
    pending = await app.db.read(approvals.list_pending, id)
    queued = [_as_call(each) for each in pending if each.by == "staff" and each.call_seq > seq]
    bodies = [entry.body for entry in entries[1:]]
    observed = _observe(bodies, [*backend.sent, *queued], _as_call(asked) if asked else None)
    run.writes += [c for c in (*observed.calls, observed.confirmation) if c and c.writes]
    run.tools |= {body.tool for body in bodies if isinstance(body, ToolCall)}
    return observed


async def _pending_confirmation(app: Services, id: int, after: int) -> Approval | None:
    """Return what the customer was asked to confirm after that entry, if still open."""
    entries = await app.db.read(log.read, id, after, log.MAX_ENTRIES_READ)
    questions = {entry.body.approval_id for entry in entries if isinstance(entry.body, Message)}
    pending = await app.db.read(approvals.list_pending, id)
    return next((e for e in pending if e.by == "customer" and e.id in questions), None)


def _as_call(approval: Approval) -> ObservedCall:
    return ObservedCall(approval.tool, approval.arguments, writes=True)


def _observe(
    bodies: list[EntryBody], made: list[ObservedCall], confirmation: ObservedCall | None
) -> Observation:
    said = [body for body in bodies if isinstance(body, Message) and body.author != "customer"]
    calls = [body for body in bodies if isinstance(body, ToolCall)]
    built_in = [ObservedCall(c.tool, c.arguments) for c in calls if c.tool in (*BUILT_IN, WITHDRAW)]
    unasked = {call.tool for call in calls if call.trigger != "model"}
    sent = [replace(call, writes=call.writes and call.tool not in unasked) for call in made]
    handed_off = any(isinstance(body, OwnerChange) for body in bodies)
    alarms = [body.text for body in bodies if isinstance(body, Note) and body.alarming]
    return Observation(
        calls=[*sent, *built_in],
        confirmation=confirmation,
        attempts=[ObservedCall(c.tool, c.arguments) for c in calls if c.trigger == "model"],
        reply="\n".join(message.text for message in said),
        image=any(message.attachments for message in said),
        handed_off=handed_off,
        breakdown=next((text for text in alarms if text.startswith(FALLBACK_NOTE)), None),
    )


def _transcript_line(body: EntryBody) -> tuple[str, str] | None:
    match body:
        case Message(author=author, text=text, attachments=attachments):
            return author, " ".join([text, *(f"[{each.name}]" for each in attachments)]).strip()
        case ToolCall(tool=tool, arguments=arguments):
            return "call", f"{tool} {compact_json(arguments)}"
        case ToolResult(outcome=outcome, text=text):
            return "result", f"{outcome}: {text}"
        case Note(text=text):
            return "note", text
    return None
