"""Runs one scenario through the assistant's real turn, against a mock backend."""

import time
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from deskhand.actions.decisions import decide_as_customer
from deskhand.assistants.turn import end_conversation, take_turn
from deskhand.base import clock
from deskhand.base.yamltext import Path
from deskhand.conversations import store
from deskhand.conversations.messages import NewMessage, post_message
from deskhand.conversations.usage import TokenUse, usage_totals
from deskhand.scenarios.assertions import (
    Mismatch,
    Observation,
    ObservedCall,
    find_mismatches,
    pair_calls,
)
from deskhand.scenarios.comparison import Comparison
from deskhand.scenarios.definition import Scenario, ScenarioStep
from deskhand.scenarios.loader import check_names
from deskhand.scenarios.mock_backend import MockBackend
from deskhand.scenarios.observation import (
    as_call,
    find_question,
    list_unanswered,
    load_step,
    observe,
    transcript_lines,
)
from deskhand.scenarios.sandbox import AccountSetup
from deskhand.scenarios.snapshots import CallSnapshots, SearchSnapshots, sample_conversation
from deskhand.services import Services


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
        create = partial(store.create_conversation, variables=scenario.variables)
        id = (await app.db.write(create, *parties, "terminal")).id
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
            if wrong or changed:
                run.mismatches[-1] = replace(run.mismatches[-1], verdicts=observed.verdicts)
            if wrong:
                break
        if not wrong and (at_end := scenario.at_end) is not None:
            backend.sent.clear()
            backend.looked_up.clear()
            await end_conversation(app, id, (await app.db.read(store.load, id)).last_seq)
            run.tools |= {call.tool for call in (*backend.sent, *backend.looked_up)}
            run.transcript += list_unanswered(backend.looked_up)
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
    backend.looked_up.clear()
    backend.add_lookup_answers(step.lookups)
    seq = await app.db.write(post_message, id, NewMessage(text=step.customer))
    started = time.perf_counter()
    await take_turn(app, id)
    run.turn_seconds.append(time.perf_counter() - started)
    # Where calls are expected, their confirmation is given, so that one scenario suits every model.
    wanted = list(step.expect.calls) if step.expect else []
    while asked := await app.db.read(find_question, id, seq):
        pairs = list(pair_calls(wanted, list(map(as_call, asked)), backend.zone))
        if sum(match is not None for _, match in pairs) < len(asked):
            break
        wanted = [call for call, match in pairs if not match]
        await app.db.write(decide_as_customer, id, asked[0].id, True)
        await take_turn(app, id)
    played = await app.db.read(load_step, id, seq)
    observed = observe(played, backend)
    run.transcript += transcript_lines(played, backend)
    run.writes += [call for call in (*observed.calls, *observed.confirmation) if call.writes]
    run.tools |= {call.tool for call in played.calls} | {call.tool for call in backend.looked_up}
    return observed
