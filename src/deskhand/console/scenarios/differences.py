"""Words what a scenario missed for the results page, and marks where two texts differ."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher

from deskhand.console.shell.translation import marked, translate, translate_message
from deskhand.scenarios.comparing import OTHER_VALUE, RECORDED_VALUE
from deskhand.scenarios.judging import Miss

_HEADINGS = {
    "method": marked("The request of {subject} has another method."),
    "url": marked("The request of {subject} goes to another address."),
    "headers": marked("The request of {subject} has other headers."),
    "body": marked("The request of {subject} has another body."),
    "credentials": marked("A credential or a fixed header of {subject} has changed."),
    "approval": marked("The approval that {subject} needs has changed."),
    "outcome": marked("The call of {subject} has another outcome."),
    "model_sees": marked("The model sees another result of {subject}."),
    "receipt": marked("The customer gets another receipt from {subject}."),
    "response_template": marked("The response template of {subject} has changed."),
    "receipt_template": marked("The receipt template of {subject} has changed."),
    "sources": marked("The knowledge gives another source for “{subject}”."),
    "at_start": marked("Other tools run when the conversation starts."),
    "at_end": marked("Other tools run when the conversation ends."),
}
_APPROVERS = {"none": marked("Nobody"), "customer": marked("Customer"), "staff": marked("Staff")}
_OUTCOMES = {
    "ok": marked("OK"),
    "invalid": marked("Invalid"),
    "refused": marked("Not sent"),
    "failed": marked("Failed"),
    "unknown": marked("Unknown"),
}
_ABSENCES = {"not_called": marked("no call of {name}"), "lacks": marked("a reply without {name}")}
_OWN_WORDS = ("no call", "no other write", "no reply", "an answer")
_MOST_TOKENS = 1000  # comparing takes quadratic time

_Pieces = list[tuple[str, bool]]  # each piece of a text, and whether it differs


@dataclass(frozen=True)
class Difference:
    heading: str | None
    expected: _Pieces
    actual: _Pieces


def shown(language: str, miss: Miss) -> Difference:
    expected = _expected(language, miss.kind, miss.expected)
    actual = _worded(language, miss.kind, miss.actual)
    if miss.kind not in _HEADINGS:
        return Difference(None, [(expected, False)], [(actual, False)])
    heading = translate(language, _HEADINGS[miss.kind], subject=miss.subject)
    return Difference(heading, *_compared(expected, actual))


def _expected(language: str, kind: str, text: str) -> str:
    if kind in _ABSENCES:
        return translate(language, _ABSENCES[kind], name=text.removeprefix("no "))
    if kind == "contains":
        return text.replace('" or "', f'" {translate(language, marked("or"))} "')
    if kind in ("handoff", "question", "image"):
        return translate(language, text)
    return _worded(language, kind, text)


def _worded(language: str, kind: str, text: str) -> str:
    """Translate the server's own words in a text, and nothing that a model or a backend wrote."""
    if kind in ("approval", "outcome"):
        return translate(language, (_APPROVERS | _OUTCOMES).get(text, text))
    if kind == "credentials":
        for words in (RECORDED_VALUE, OTHER_VALUE):
            text = text.replace(words, translate(language, words))
    elif kind == "breakdown" or (kind not in _HEADINGS and text in _OWN_WORDS):
        return translate_message(language, text)
    elif kind in ("calls", "confirmation"):
        return re.sub(r"\(not sent\)(?=;|\Z)", translate(language, marked("(not sent)")), text)
    return text


def _compared(expected: str, actual: str) -> tuple[_Pieces, _Pieces]:
    old, new = (re.findall(r"\w+|\W", text) for text in (expected, actual))
    if not (old and new) or max(len(old), len(new)) > _MOST_TOKENS:
        return [(expected, False)] * bool(old), [(actual, False)] * bool(new)
    steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return (
        [("".join(old[a:b]), step != "equal") for step, a, b, _, _ in steps if b > a],
        [("".join(new[c:d]), step != "equal") for step, _, _, c, d in steps if d > c],
    )
