"""Adds up the runs of `deskhand test`, and reports them as text or as JUnit XML."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from statistics import median
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.scenarios.assertions import Mismatch
from deskhand.scenarios.runner import ScenarioRun

_NOTHING = "(nothing)"
_HEADINGS = {"lookup": "a lookup has no canned answer", "because": "refused for another reason"}
_VERDICTS = {"held": "holds", "error": "cannot be judged"}
_CONSEQUENCES = {"refuse": "refuses", "staff": "asks staff", "handoff": "hands off"}

# What XML 1.0 cannot hold even when escaped, and the controls that it discourages.
_FORBIDDEN = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


@dataclass
class ScenarioScore:
    """One scenario's runs with one model."""

    file: str
    name: str
    runs: list[ScenarioRun] = field(default_factory=list)

    @property
    def failures(self) -> list[ScenarioRun]:
        return [run for run in self.runs if not run.passed]

    @property
    def seconds(self) -> float:
        return sum(sum(run.turn_seconds) for run in self.runs)


@dataclass
class ModelScore:
    """All runs with one model."""

    model: str | None  # None: each assistant's own
    records: list[ScenarioScore] = field(default_factory=list)

    @property
    def runs(self) -> list[ScenarioRun]:
        return [run for record in self.records for run in record.runs]

    @property
    def failed(self) -> list[ScenarioScore]:
        return [record for record in self.records if record.failures]

    @property
    def median_turn(self) -> float:
        return median(seconds for run in self.runs for seconds in run.turn_seconds)


def explain_failure(run: ScenarioRun) -> str:
    """Return a run's mismatches, expected beside actual, and then its transcript."""
    lines = []
    for at, group in groupby(run.mismatches, lambda mismatch: mismatch.at):
        lines.append(f"At the customer's message {at}:" if at else "At the conversation's end:")
        for mismatch in group:
            lines += [
                f"  {_heading(mismatch)}",
                _labelled("    expected:", mismatch.expected or _NOTHING),
                _labelled("    actual:", mismatch.actual or _NOTHING),
                *(_labelled("  rule:", _explain_verdict(each)) for each in mismatch.verdicts),
            ]
    lines += ["Transcript:", *(_labelled(f"  {who}:", text) for who, text in run.transcript)]
    return "\n".join(lines)


def _explain_verdict(verdict: JsonObject) -> str:
    """Return a rule's verdict, and below it the values that the rule read."""
    broken = verdict["verdict"] == "broken"
    word = _CONSEQUENCES[verdict["otherwise"]] if broken else _VERDICTS[verdict["verdict"]]
    values = (f"{path} = {compact_json(value)}" for path, value in verdict["values"].items())
    lines = [
        f"{verdict['require']} ({verdict['tool']}): {word}",
        ", ".join(values),
        verdict["error"],
    ]
    return "\n".join(filter(None, lines))


def _heading(mismatch: Mismatch) -> str:
    if mismatch.kind in _HEADINGS:
        return _HEADINGS[mismatch.kind]
    subject = repr(mismatch.subject) if mismatch.kind == "sources" else mismatch.subject
    return mismatch.kind if mismatch.subject is None else f"{mismatch.kind} of {subject}"


def _labelled(label: str, text: str, width: int = 14) -> str:
    """Label a text. Further lines are indented, so that none passes for a line of the report."""
    first, newline, rest = text.partition("\n")
    return f"{label:<{width - 1}} {first}{newline}{textwrap.indent(rest, ' ' * width)}"


def junit_xml(scores: Sequence[ModelScore]) -> bytes:
    """Return scores as JUnit XML: a suite for each model, and a case for each scenario."""
    root = Element("testsuites", _totals([each for score in scores for each in score.records]))
    for score in scores:
        name = _xml_safe(score.model or "deskhand")
        suite = SubElement(root, "testsuite", _totals(score.records), name=name)
        for record in score.records:
            # CI systems tell cases apart by their class and name, not by their suite.
            title = f"{record.name} [{score.model}]" if len(scores) > 1 else record.name
            suite.append(_test_case(record, title))
    indent(root)
    return bytes(tostring(root, "utf-8", xml_declaration=True))


def _test_case(record: ScenarioScore, title: str) -> Element:
    name, file = _xml_safe(title), _xml_safe(record.file)
    case = Element("testcase", name=name, classname=file, time=f"{record.seconds:.3f}")
    if failures := record.failures:
        mismatch, runs = failures[0].mismatches[0], len(record.runs)
        share = f"Failed {len(failures)} of {runs} times. " if runs > 1 else ""
        changed = f"Changed: {_heading(mismatch)}. " if mismatch.subject else ""
        expected, actual = mismatch.expected or _NOTHING, mismatch.actual or _NOTHING
        message = _xml_safe(f"{share}{changed}Expected: {expected}. Actual: {actual}")
        failure = SubElement(case, "failure", type=mismatch.kind, message=message)
        failure.text = _xml_safe(explain_failure(failures[0]))
    return case


def _totals(records: Sequence[ScenarioScore]) -> dict[str, str]:
    return {
        "tests": str(len(records)),
        "failures": str(sum(bool(record.failures) for record in records)),
        "errors": "0",
        "time": f"{sum(record.seconds for record in records):.3f}",
    }


def _xml_safe(text: str) -> str:
    return _FORBIDDEN.sub(lambda found: ascii(found[0])[1:-1], text)
