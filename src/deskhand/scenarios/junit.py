"""Scores as JUnit XML: a suite for each model, and a case for each scenario."""

import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from deskhand.scenarios.scoring import NOTHING, Record, Score, explained, heading

# What XML 1.0 cannot hold even when escaped, and the controls that it discourages.
_FORBIDDEN = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def junit_xml(scores: Sequence[Score]) -> bytes:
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


def _test_case(record: Record, title: str) -> Element:
    case = Element(
        "testcase",
        name=_xml_safe(title),
        classname=_xml_safe(record.file),
        time=f"{record.seconds:.3f}",
    )
    if failures := record.failures:
        mismatch, runs = failures[0].misses[0], len(record.runs)
        share = f"Failed {len(failures)} of {runs} times. " if runs > 1 else ""
        changed = f"Changed: {heading(mismatch)}. " if mismatch.subject else ""
        expected, actual = mismatch.expected or NOTHING, mismatch.actual or NOTHING
        message = _xml_safe(f"{share}{changed}Expected: {expected}. Actual: {actual}")
        failure = SubElement(case, "failure", type=mismatch.kind, message=message)
        failure.text = _xml_safe(explained(failures[0]))
    return case


def _totals(records: Sequence[Record]) -> dict[str, str]:
    return {
        "tests": str(len(records)),
        "failures": str(sum(bool(record.failures) for record in records)),
        "errors": "0",
        "time": f"{sum(record.seconds for record in records):.3f}",
    }


def _xml_safe(text: str) -> str:
    return _FORBIDDEN.sub(lambda found: ascii(found[0])[1:-1], text)
