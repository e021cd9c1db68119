"""Works out what a conversation adds to each figure, from its log and the traces of its calls."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from deskhand.analytics.daily_counts import ConversationFigure, Key
from deskhand.analytics.outcomes import Assessment, OpenQuestion, assess
from deskhand.conversations.entries import Entry, Message, OwnerChange
from deskhand.tools.tables import calls
from deskhand.tools.traces import IS_OWN_CALL

NEW_EPISODE_AFTER = timedelta(hours=24)
_MILLISECOND = timedelta(milliseconds=1)
_UNITS = (3_600_000, 60_000, 1_000, 1)  # in milliseconds

OWN_CALLS = sa.select(
    *calls.c["conversation_id", "call_seq", "at", "tool", "tool_id", "outcome", "sent"],
    *calls.c["duration_ms", "waited_for", "rules"],
).where(IS_OWN_CALL)
CallRow = sa.Row[*tuple[Any, ...]]


@dataclass(frozen=True)
class Episode:
    """A part of a log that counts as one conversation."""

    first_seq: int
    counts: Counter[Key]
    open_questions: Sequence[OpenQuestion]


def count_episodes(
    entries: Sequence[Entry], traces: Sequence[CallRow], zone: ZoneInfo, may_split: bool
) -> Iterator[Episode]:
    for part in _split_at_silences(entries) if may_split else [entries]:
        first, last, assessment = part[0], part[-1], assess(part)
        found = [(first.at, *each) for each in _of_assessment(assessment)]
        for call in traces:
            if first.seq <= (call.call_seq or 0) <= last.seq:
                found += [(call.at, *each) for each in _of_call(call)]
        counts = Counter(_key(at, zone, figure, detail) for at, figure, detail in found)
        yield Episode(first.seq, counts, assessment.open_questions)


def _key(at: datetime, zone: ZoneInfo, figure: ConversationFigure, detail: str) -> Key:
    return Key(at.astimezone(zone).date(), figure, detail)


def _split_at_silences(entries: Sequence[Entry]) -> Iterator[Sequence[Entry]]:
    """Split a log where the customer comes back after a long silence, unless staff have it.

    A messenger's thread is one log for ever, and a regular would otherwise count only once.
    """
    start, spoken_at, is_with_staff = 0, None, False
    for index, entry in enumerate(entries):
        match entry.body:
            case OwnerChange(owner=owner):
                is_with_staff = owner == "staff"
            case Message(author=author, interim=False):
                was_silent = spoken_at and entry.at - spoken_at >= NEW_EPISODE_AFTER
                if was_silent and author == "customer" and not is_with_staff:
                    yield entries[start:index]
                    start = index
                spoken_at = entry.at
    yield entries[start:]


def _of_assessment(assessment: Assessment) -> Iterator[tuple[ConversationFigure, str]]:
    yield "conversations", assessment.outcome
    if assessment.handoff_reason:
        yield "handoffs", assessment.handoff_reason
    if assessment.rating:
        yield "ratings", assessment.rating
    if assessment.to_first_answer is not None:
        yield "first_answer", _rounded(assessment.to_first_answer / _MILLISECOND)
    if assessment.to_person is not None:
        yield "to_person", _rounded(assessment.to_person / _MILLISECOND)


def _of_call(call: CallRow) -> Iterator[tuple[ConversationFigure, str]]:
    tool = str(call.tool_id or call.tool)  # no slug begins with a digit
    if call.outcome != "refused":
        yield "calls", tool
        if call.outcome in ("failed", "unknown"):
            yield "failures", tool
        if call.sent:
            yield "latency", _rounded(call.duration_ms)
    elif not call.waited_for:  # one that waited counts as the call that it goes on as
        for rule in call.rules:
            if rule["verdict"] != "held" and rule["otherwise"] != "staff":
                yield "refusals", f"{tool} {rule['require']}"


def _rounded(milliseconds: float) -> str:
    """Round to two digits of the largest unit that fits. A day then has few different values."""
    unit = next((unit for unit in _UNITS if milliseconds >= unit), 1)
    return str(round(float(f"{max(milliseconds, 0) / unit:.2g}") * unit))
