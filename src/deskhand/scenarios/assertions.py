"""Checks what happened after a customer's message against `expect`, ignoring case and spacing."""

import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, tzinfo
from typing import Any

from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.language.detection import guess_language
from deskhand.scenarios.definition import (
    CallPattern,
    CannedAnswer,
    Expectation,
    ExpectedCall,
    ScenarioStep,
)
from deskhand.tools.interface import Result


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


@dataclass(frozen=True)
class Observation:
    """What the assistant did in answer to one message."""

    calls: list[ObservedCall]  # those that went out or wait for staff, built-in ones too
    confirmation: ObservedCall | None  # what the customer was asked to confirm
    attempts: list[ObservedCall]  # all that the model asked for, also if it was invalid or refused
    reply: str
    image: bool
    handed_off: bool
    breakdown: str | None  # why the assistant could not answer


@dataclass(frozen=True)
class Mismatch:
    """One way in which a run differs from its scenario."""

    kind: str  # the name of the expectation or of the snapshot's field, or "write" or "breakdown"
    expected: str
    actual: str
    confusion: tuple[str, str] | None = None  # the tool that was wanted, and the one taken for it
    subject: str | None = None  # the tool whose snapshot differs, or the query whose sources do
    at: int | None = None  # the number of the customer's message


def find_mismatches(step: ScenarioStep, observed: Observation, zone: tzinfo) -> Iterator[Mismatch]:
    """Yield each expectation of a step that the observation does not meet."""
    if observed.breakdown:
        yield Mismatch("breakdown", "an answer", observed.breakdown)
    elif expect := step.expect:
        yield from _check_calls(expect, observed, zone)
        yield from _check_reply(expect, observed)


def _check_calls(expect: Expectation, observed: Observation, zone: tzinfo) -> Iterator[Mismatch]:
    left = list(observed.calls)
    wanted_tools = {call.tool for call in expect.calls}
    tried = [*observed.calls, *filter(None, [observed.confirmation])]
    stopped = [call for call in observed.attempts if call.tool not in {each.tool for each in tried}]

    def missing(kind: str, wanted: CallPattern) -> Mismatch:
        actual = [*map(_describe, tried), *(f"{_describe(call)} (not sent)" for call in stopped)]
        tools = [call.tool for call in (*tried, *stopped)]
        instead = next((tool for tool in tools if tool not in wanted_tools), None)
        confusion = (wanted.tool, instead) if instead and wanted.tool not in tools else None
        return Mismatch(kind, _describe(wanted), "; ".join(actual) or "no call", confusion)

    for wanted, match in pair_calls(expect.calls, observed.calls, zone):
        if match:
            left.remove(match)
        else:
            yield missing("calls", wanted)
    asked = observed.confirmation
    if expect.confirmation and not (asked and matches_call(expect.confirmation, asked, zone)):
        yield missing("confirmation", expect.confirmation)
    if asked and not expect.confirmation and asked.tool not in expect.not_called:
        left.append(asked)
    for call in left:
        if call.writes:
            yield Mismatch("write", "no other write", _describe(call))
    for call in tried:
        if call.tool in expect.not_called:
            yield Mismatch("not_called", f"no {call.tool}", _describe(call))


def pair_calls(
    expected: Sequence[ExpectedCall], calls: Sequence[ObservedCall], zone: tzinfo
) -> Iterator[tuple[ExpectedCall, ObservedCall | None]]:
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
    for phrases in expect.contains:
        if not any(_has_phrase(observed.reply, phrase) for phrase in phrases):
            yield Mismatch("contains", " or ".join(f'"{phrase}"' for phrase in phrases), reply)
    for phrase in expect.lacks:
        if _has_phrase(observed.reply, phrase):
            yield Mismatch("lacks", f'no "{phrase}"', reply)
    if expect.language and guess_language([observed.reply], expect.language) != expect.language:
        yield Mismatch("language", expect.language, reply)


def _describe(call: CallPattern | ObservedCall) -> str:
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
