"""Adds up the runs of `deskhand test`, and reports them as text or as JUnit XML."""

import textwrap
from dataclasses import dataclass, field
from itertools import groupby
from statistics import median

from deskhand.scenarios.assertions import Mismatch
from deskhand.scenarios.running import Run

NOTHING = "(nothing)"


@dataclass
class Record:
    """One scenario's runs with one model."""

    file: str
    name: str
    runs: list[Run] = field(default_factory=list)

    @property
    def failures(self) -> list[Run]:
        return [run for run in self.runs if not run.passed]

    @property
    def seconds(self) -> float:
        return sum(sum(run.turn_seconds) for run in self.runs)


@dataclass
class Score:
    """All runs with one model."""

    model: str | None  # None: each assistant's own
    records: list[Record] = field(default_factory=list)

    @property
    def runs(self) -> list[Run]:
        return [run for record in self.records for run in record.runs]

    @property
    def failed(self) -> list[Record]:
        return [record for record in self.records if record.failures]

    @property
    def median_turn(self) -> float:
        return median(seconds for run in self.runs for seconds in run.turn_seconds)


def explained(run: Run) -> str:
    """Return a run's mismatches, expected beside actual, and then its transcript."""
    lines = []
    for at, misses in groupby(run.misses, lambda mismatch: mismatch.at):
        lines.append(f"At the customer's message {at}:" if at else "At the conversation's end:")
        for mismatch in misses:
            lines += [
                f"  {heading(mismatch)}",
                _labelled("    expected:", mismatch.expected or NOTHING),
                _labelled("    actual:", mismatch.actual or NOTHING),
            ]
    lines += ["Transcript:", *(_labelled(f"  {who}:", text) for who, text in run.transcript)]
    return "\n".join(lines)


def heading(mismatch: Mismatch) -> str:
    if mismatch.subject is None:
        return mismatch.kind
    return (
        f"{mismatch.kind} of {mismatch.subject!r}"
        if mismatch.kind == "sources"
        else f"{mismatch.kind} of {mismatch.subject}"
    )


def _labelled(label: str, text: str, width: int = 14) -> str:
    """Label a text. Further lines are indented, so that none passes for a line of the report."""
    first, newline, rest = text.partition("\n")
    return f"{label:<{width - 1}} {first}{newline}{textwrap.indent(rest, ' ' * width)}"
