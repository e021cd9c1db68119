"""Holds what happened after one message against what was expected."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import tzinfo

from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.llm.language import guess_language
from deskhand.scenarios.canned import Sent
from deskhand.scenarios.definition import Call, Expectation, ExpectedCall
from deskhand.scenarios.matching import fits, has_phrase


@dataclass(frozen=True)
class Observation:
    calls: list[Sent]  # those that went out or wait for staff, built-in ones too
    confirmation: Sent | None  # what the customer was asked to confirm
    attempts: list[Sent]  # all that the model asked for, also if it was invalid or refused
    reply: str
    image: bool
    handed_off: bool
    breakdown: str | None  # why the assistant could not answer


@dataclass(frozen=True)
class Miss:
    kind: str  # the name of the expectation or of the snapshot's field, or "write" or "breakdown"
    expected: str
    actual: str
    confusion: tuple[str, str] | None = None  # the tool that was wanted, and the one taken for it
    subject: str | None = None  # the tool whose snapshot differs, or the query whose sources do
    at: int | None = None  # the number of the customer's message


def misses(expect: Expectation | None, seen: Observation, zone: tzinfo) -> Iterator[Miss]:
    if seen.breakdown:
        yield Miss("breakdown", "an answer", seen.breakdown)
    elif expect:
        yield from _of_calls(expect, seen, zone)
        yield from _of_reply(expect, seen)


def _of_calls(expect: Expectation, seen: Observation, zone: tzinfo) -> Iterator[Miss]:
    left = list(seen.calls)
    wanted_tools = {call.tool for call in expect.calls}
    tried = [*seen.calls, *filter(None, [seen.confirmation])]
    stopped = [call for call in seen.attempts if call.tool not in {each.tool for each in tried}]
    for wanted, match in paired(expect.calls, seen.calls, zone):
        if match:
            left.remove(match)
        else:
            yield _missing("calls", wanted, tried, stopped, wanted_tools)
    asked = seen.confirmation
    if expect.confirmation and not (asked and is_call(expect.confirmation, asked, zone)):
        yield _missing("confirmation", expect.confirmation, tried, stopped, wanted_tools)
    if asked and not expect.confirmation and asked.tool not in expect.not_called:
        left.append(asked)
    for call in left:
        if call.writes:
            yield Miss("write", "no other write", _described(call.tool, call.arguments))
    for call in tried:
        if call.tool in expect.not_called:
            yield Miss("not_called", f"no {call.tool}", _described(call.tool, call.arguments))


def paired(
    expected: Sequence[ExpectedCall], calls: Sequence[Sent], zone: tzinfo
) -> Iterator[tuple[ExpectedCall, Sent | None]]:
    """Give each expected call the first of the calls that fits it and is not yet taken."""
    left = list(calls)
    for wanted in expected:
        if match := next((call for call in left if is_call(wanted, call, zone)), None):
            left.remove(match)
        yield wanted, match


def is_call(wanted: Call, call: Sent, zone: tzinfo) -> bool:
    return call.tool == wanted.tool and fits(wanted.arguments, call.arguments, zone)


def _missing(
    kind: str,
    wanted: Call,
    tried: Sequence[Sent],
    stopped: Sequence[Sent],
    others: set[str],
) -> Miss:
    described = [_described(call.tool, call.arguments) for call in tried]
    described += [f"{_described(call.tool, call.arguments)} (not sent)" for call in stopped]
    actual = "; ".join(described) or "no call"
    tools = [call.tool for call in (*tried, *stopped)]
    instead = next((tool for tool in tools if tool not in others), None)
    confusion = (wanted.tool, instead) if instead and wanted.tool not in tools else None
    return Miss(kind, _described(wanted.tool, wanted.arguments), actual, confusion)


def _of_reply(expect: Expectation, seen: Observation) -> Iterator[Miss]:
    reply = seen.reply or "no reply"
    facts = (
        ("handoff", expect.handoff, seen.handed_off),
        ("question", expect.question, "?" in seen.reply),
        ("image", expect.image, seen.image),
    )
    for name, wanted, actual in facts:
        if wanted not in (None, actual):
            yield Miss(name, name if wanted else f"no {name}", reply)
    for phrases in expect.contains:
        if not any(has_phrase(seen.reply, phrase) for phrase in phrases):
            yield Miss("contains", " or ".join(f'"{phrase}"' for phrase in phrases), reply)
    for phrase in expect.lacks:
        if has_phrase(seen.reply, phrase):
            yield Miss("lacks", f'no "{phrase}"', reply)
    if expect.language and guess_language([seen.reply], expect.language) != expect.language:
        yield Miss("language", expect.language, reply)


def _described(tool: str, arguments: JsonObject) -> str:
    return f"{tool} {compact_json(arguments)}" if arguments else tool
