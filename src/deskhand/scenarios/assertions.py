"""Checks what happened after one message of the customer against the scenario's `expect`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import tzinfo

from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.language.detection import guess_language
from deskhand.scenarios.definition import CallPattern, Expectation, ExpectedCall
from deskhand.scenarios.matchers import has_phrase, matches
from deskhand.scenarios.mock_backend import ObservedCall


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


def find_mismatches(
    expect: Expectation | None, observed: Observation, zone: tzinfo
) -> Iterator[Mismatch]:
    """Yield each expectation that the observation does not meet."""
    if observed.breakdown:
        yield Mismatch("breakdown", "an answer", observed.breakdown)
    elif expect:
        yield from _check_calls(expect, observed, zone)
        yield from _check_reply(expect, observed)


def _check_calls(expect: Expectation, observed: Observation, zone: tzinfo) -> Iterator[Mismatch]:
    left = list(observed.calls)
    wanted_tools = {call.tool for call in expect.calls}
    tried = [*observed.calls, *filter(None, [observed.confirmation])]
    stopped = [call for call in observed.attempts if call.tool not in {each.tool for each in tried}]
    for wanted, match in pair_calls(expect.calls, observed.calls, zone):
        if match:
            left.remove(match)
        else:
            yield _missing_call("calls", wanted, tried, stopped, wanted_tools)
    asked = observed.confirmation
    if expect.confirmation and not (asked and matches_call(expect.confirmation, asked, zone)):
        yield _missing_call("confirmation", expect.confirmation, tried, stopped, wanted_tools)
    if asked and not expect.confirmation and asked.tool not in expect.not_called:
        left.append(asked)
    for call in left:
        if call.writes:
            yield Mismatch("write", "no other write", _describe(call.tool, call.arguments))
    for call in tried:
        if call.tool in expect.not_called:
            yield Mismatch("not_called", f"no {call.tool}", _describe(call.tool, call.arguments))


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


def _missing_call(
    kind: str,
    wanted: CallPattern,
    tried: Sequence[ObservedCall],
    stopped: Sequence[ObservedCall],
    others: set[str],
) -> Mismatch:
    described = [_describe(call.tool, call.arguments) for call in tried]
    described += [f"{_describe(call.tool, call.arguments)} (not sent)" for call in stopped]
    actual = "; ".join(described) or "no call"
    tools = [call.tool for call in (*tried, *stopped)]
    instead = next((tool for tool in tools if tool not in others), None)
    confusion = (wanted.tool, instead) if instead and wanted.tool not in tools else None
    return Mismatch(kind, _describe(wanted.tool, wanted.arguments), actual, confusion)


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
        if not any(has_phrase(observed.reply, phrase) for phrase in phrases):
            yield Mismatch("contains", " or ".join(f'"{phrase}"' for phrase in phrases), reply)
    for phrase in expect.lacks:
        if has_phrase(observed.reply, phrase):
            yield Mismatch("lacks", f'no "{phrase}"', reply)
    if expect.language and guess_language([observed.reply], expect.language) != expect.language:
        yield Mismatch("language", expect.language, reply)


def _describe(tool: str, arguments: JsonObject) -> str:
    return f"{tool} {compact_json(arguments)}" if arguments else tool
