"""Checks what happened after a customer's message against `expect`, ignoring case and spacing."""

import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from typing import Any, TypeVar

from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.language.detection import is_in_another_language
from deskhand.language.dialogue_acts import read_reply
from deskhand.scenarios.definition import (
    CallPattern,
    CannedAnswer,
    Expectation,
    ExpectedCall,
    ExpectedRefusal,
    ScenarioStep,
)
from deskhand.tools.fields.slugs import BUILT_IN
from deskhand.tools.interface import Result
from deskhand.tools.rules.expression import Scope

_Pattern = TypeVar("_Pattern", bound=CallPattern)


@dataclass
class ObservedCall:
    """A tool call that was observed in a run, with the answer that it got."""

    tool: str
    arguments: JsonObject  # with the bound ones
    writes: bool = False
    canned: bool = True
    answer: CannedAnswer | None = None  # None while the call waits for an approval
    real_result: Result | None = None  # if the answer says `real`
    recorded: ExpectedCall | None = None  # whose result the model gets, in place of the answer's
    scope: Scope | None = None  # what its rules saw
    waits_for_staff: bool = False


@dataclass
class Refusal(ObservedCall):
    """A call that the server refused, or whose result it withheld."""

    reason: str = ""  # what the model was told, or else why the rules could not be judged
    condition: str = ""  # of the rule that it broke
    is_fault: bool = False


@dataclass(frozen=True)
class Observation:
    """What the assistant did in answer to one message."""

    calls: list[ObservedCall]  # those that went out or wait for staff, built-in ones too
    confirmation: list[ObservedCall]  # what the customer was asked to confirm
    attempts: list[ObservedCall]  # all that the model asked for, also if it was invalid or refused
    refusals: list[Refusal]
    uncanned_lookups: list[ObservedCall]
    verdicts: list[JsonObject]  # each a RuleVerdict
    found: list[str]  # the titles of the documents that its searches gave
    reply: str
    image: bool
    handed_off: bool
    breakdown: str | None  # why the assistant could not answer


@dataclass(frozen=True)
class Mismatch:
    """One way in which a run differs from its scenario."""

    kind: str  # the name of the expectation or snapshot field, "write", "lookup" or "breakdown"
    expected: str
    actual: str
    confusion: tuple[str, str] | None = None  # the tool that was wanted, and the one taken for it
    subject: str | None = None  # the tool whose snapshot differs, or the query whose sources do
    at: int | None = None  # the number of the customer's message
    verdicts: list[JsonObject] = field(default_factory=list)  # on the last one of a message


def find_mismatches(step: ScenarioStep, observed: Observation, zone: tzinfo) -> Iterator[Mismatch]:
    """Yield each expectation of a step that the observation does not meet."""
    if observed.breakdown:
        yield Mismatch("breakdown", "an answer", observed.breakdown)
    elif expect := step.expect:
        for lookup in observed.uncanned_lookups:
            yield Mismatch("lookup", f"backend.{lookup.tool}", describe_call(lookup))
        yield from _check_calls(expect, observed, zone)
        yield from _check_reply(expect, observed)


def _check_calls(expect: Expectation, observed: Observation, zone: tzinfo) -> Iterator[Mismatch]:
    wanted_tools = {call.tool for call in (*expect.calls, *expect.refused)}
    tried = [*observed.calls, *observed.confirmation]
    stopped = [call for call in observed.attempts if call.tool not in {each.tool for each in tried}]

    def missing(kind: str, wanted: CallPattern) -> Mismatch:
        actual = [*map(describe_call, tried), *(f"{describe_call(c)} (not sent)" for c in stopped)]
        tools = [call.tool for call in (*tried, *stopped)]
        instead = next((tool for tool in tools if tool not in wanted_tools), None)
        confusion = (wanted.tool, instead) if instead and wanted.tool not in tools else None
        return Mismatch(kind, describe_call(wanted), "; ".join(actual) or "no call", confusion)

    left = list(observed.calls)
    for wanted, match in pair_calls(expect.calls, observed.calls, zone):
        if match:
            left.remove(match)
        else:
            yield missing("calls", wanted)
    pairs = list(pair_calls(expect.confirmation, observed.confirmation, zone))
    yield from (missing("confirmation", pattern) for pattern, match in pairs if not match)
    if all(match for _, match in pairs):  # or else that mismatch has shown the others
        others = (call for call in observed.confirmation if all(call is not m for _, m in pairs))
        left += [call for call in others if call.tool not in expect.not_called]
    for refusal in expect.refused:
        found = [each for each in observed.refusals if matches_call(refusal, each, zone)]
        if not found:
            yield missing("refused", refusal)
        elif not any(_has_expected_reason(refusal, each) for each in found):
            because = f': "{refusal.because}"' if refusal.because else ""
            yield Mismatch("because", describe_call(refusal) + because, found[-1].reason)
    for call in left:
        if call.writes:
            yield Mismatch("write", "no other write", describe_call(call))
    for call in tried:
        if call.tool in expect.not_called:
            yield Mismatch("not_called", f"no {call.tool}", describe_call(call))


def _has_expected_reason(wanted: ExpectedRefusal, refusal: Refusal) -> bool:
    if wanted.because is None:
        # A fault must be named, or a canned answer that lacks a field would pass for a rule.
        return not refusal.is_fault
    return any(_has_phrase(text, wanted.because) for text in (refusal.reason, refusal.condition))


def pair_calls(
    expected: Sequence[_Pattern], calls: Sequence[ObservedCall], zone: tzinfo
) -> Iterator[tuple[_Pattern, ObservedCall | None]]:
    """Give each expected call the first of the calls that fits it and is not yet taken."""
    left = list(calls)
    for wanted in expected:
        if match := next((call for call in left if matches_call(wanted, call, zone)), None):
            left.remove(match)
        yield wanted, match


def matches_call(wanted: CallPattern, call: ObservedCall, zone: tzinfo) -> bool:
    return call.tool == wanted.tool and matches(wanted.arguments, call.arguments, zone)


def _check_reply(expect: Expectation, observed: Observation) -> Iterator[Mismatch]:
    reply = observed.reply or "no reply"
    facts = (
        ("handoff", expect.handoff, observed.handed_off),
        ("question", expect.question, "?" in observed.reply),
        ("image", expect.image, observed.image),
    )
    for name, wanted, actual in facts:
        if wanted not in (None, actual):
            yield Mismatch(name, name if wanted else f"no {name}", reply)
    for title in expect.finds:
        if _words(title) not in map(_words, observed.found):
            yield Mismatch("finds", title, "; ".join(observed.found) or "no document")
    after_call = any(call.tool not in BUILT_IN for call in observed.calls)
    if expect.answers == bool(read_reply(observed.reply, after_call).admission):
        yield Mismatch("answers", "an answer" if expect.answers else "no answer", reply)
    for phrases in expect.contains:
        if not any(_has_phrase(observed.reply, phrase) for phrase in phrases):
            yield Mismatch("contains", " or ".join(f'"{phrase}"' for phrase in phrases), reply)
    for phrase in expect.lacks:
        if _has_phrase(observed.reply, phrase):
            yield Mismatch("lacks", f'no "{phrase}"', reply)
    if expect.language and is_in_another_language(observed.reply, expect.language):
        yield Mismatch("language", expect.language, reply)


def describe_call(call: CallPattern | ObservedCall) -> str:
    return f"{call.tool} {compact_json(call.arguments)}" if call.arguments else call.tool


def matches(expected: Any, actual: Any, zone: tzinfo) -> bool:
    """Return whether a value matches the expected one.

    An object names only the keys that matter, null means absent, and {contains: TEXT} is a part.
    """
    if isinstance(expected, dict) and list(expected) == ["contains"]:
        return actual is not None and _has_phrase(str(actual), str(expected["contains"]))
    if isinstance(expected, dict):
        return isinstance(actual, dict) and all(
            matches(value, actual.get(name), zone) for name, value in expected.items()
        )
    if isinstance(expected, list):
        return (
            isinstance(actual, list)
            and len(actual) == len(expected)
            and all(matches(*pair, zone) for pair in zip(expected, actual, strict=True))
        )
    if isinstance(expected, str) and isinstance(actual, str):
        if moment := _parse_datetime(expected, zone):
            return moment == _parse_datetime(actual, zone)
        return "".join(_words(expected)) == "".join(_words(actual))
    if isinstance(expected, bool) or isinstance(actual, bool) or None in (expected, actual):
        return expected is actual
    return bool(expected == actual or str(expected) == str(actual))


def _has_phrase(text: str, phrase: str) -> bool:
    return " ".join(_words(phrase)) in " ".join(_words(text))


def _words(text: str) -> list[str]:
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split()


def _parse_datetime(text: str, zone: tzinfo) -> datetime | None:
    with suppress(ValueError):
        if ":" in text:
            moment = datetime.fromisoformat(text)
            return moment if moment.tzinfo else moment.replace(tzinfo=zone)
    return None
