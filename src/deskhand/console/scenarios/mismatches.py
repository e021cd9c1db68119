"""Formats a run's mismatches for the results page: translated, with the differing words marked."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher

from deskhand.console.shell.translation import N_, translate, translate_message
from deskhand.scenarios.assertions import Mismatch
from deskhand.scenarios.comparison import OTHER_VALUE, RECORDED_VALUE

_HEADINGS = {
    "method": N_("The request of {subject} has another method."),
    "url": N_("The request of {subject} goes to another address."),
    "headers": N_("The request of {subject} has other headers."),
    "body": N_("The request of {subject} has another body."),
    "credentials": N_("A credential or a fixed header of {subject} has changed."),
    "approval": N_("The approval that {subject} needs has changed."),
    "outcome": N_("The call of {subject} has another outcome."),
    "model_sees": N_("The model sees another result of {subject}."),
    "receipt": N_("The customer gets another receipt from {subject}."),
    "response_template": N_("The response template of {subject} has changed."),
    "receipt_template": N_("The receipt template of {subject} has changed."),
    "sources": N_("The knowledge gives another source for “{subject}”."),
    "at_start": N_("Other tools run when the conversation starts."),
    "at_end": N_("Other tools run when the conversation ends."),
}
# Their two sides are not versions of one text, so no words are marked.
_PLAIN_HEADINGS = {
    "refused": N_("This call should have been refused."),
    "because": N_("The call was refused for another reason."),
    "lookup": N_("A lookup has no canned answer that fits."),
    "finds": N_("The assistant's search did not find this document."),
}
_APPROVERS = {"none": N_("Nobody"), "customer": N_("Customer"), "staff": N_("Staff")}
_OUTCOMES = {
    "ok": N_("OK"),
    "invalid": N_("Invalid"),
    "refused": N_("Not sent"),
    "failed": N_("Failed"),
    "unknown": N_("Unknown"),
}
_ABSENCES = {"not_called": N_("no call of {name}"), "lacks": N_("a reply without {name}")}
_SERVER_PHRASES = ("no call", "no other write", "no reply", "an answer", "no answer", "no document")
_MAX_TOKENS = 1000  # comparing takes quadratic time

_Pieces = list[tuple[str, bool]]  # each piece of a text, and whether it differs


@dataclass(frozen=True)
class FormattedMismatch:
    heading: str | None
    expected: _Pieces
    actual: _Pieces


def format_mismatch(language: str, mismatch: Mismatch) -> FormattedMismatch:
    expected = _expected(language, mismatch.kind, mismatch.expected)
    actual = _translate_own_words(language, mismatch.kind, mismatch.actual)
    if mismatch.kind not in _HEADINGS:
        plain = _PLAIN_HEADINGS.get(mismatch.kind)
        return FormattedMismatch(
            plain and translate(language, plain), [(expected, False)], [(actual, False)]
        )
    heading = translate(language, _HEADINGS[mismatch.kind], subject=mismatch.subject)
    return FormattedMismatch(heading, *_diff_words(expected, actual))


def _expected(language: str, kind: str, text: str) -> str:
    if kind in _ABSENCES:
        return translate(language, _ABSENCES[kind], name=text.removeprefix("no "))
    if kind == "contains":
        return text.replace('" or "', f'" {translate(language, N_("or"))} "')
    if kind in ("handoff", "question", "image"):
        return translate(language, text)
    return _translate_own_words(language, kind, text)


def _translate_own_words(language: str, kind: str, text: str) -> str:
    """Translate the server's own words in a text, and nothing that a model or a backend wrote."""
    if kind in ("approval", "outcome"):
        return translate(language, (_APPROVERS | _OUTCOMES).get(text, text))
    if kind == "credentials":
        for words in (RECORDED_VALUE, OTHER_VALUE):
            text = text.replace(words, translate(language, words))
    elif kind in ("breakdown", "because") or (kind not in _HEADINGS and text in _SERVER_PHRASES):
        return translate_message(language, text)
    elif kind in ("calls", "confirmation", "refused"):
        return re.sub(r"\(not sent\)(?=;|\Z)", translate(language, N_("(not sent)")), text)
    return text


def _diff_words(expected: str, actual: str) -> tuple[_Pieces, _Pieces]:
    old, new = (re.findall(r"\w+|\W", text) for text in (expected, actual))
    if not (old and new) or max(len(old), len(new)) > _MAX_TOKENS:
        return [(expected, False)] * bool(old), [(actual, False)] * bool(new)
    steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return (
        [("".join(old[a:b]), step != "equal") for step, a, b, _, _ in steps if b > a],
        [("".join(new[c:d]), step != "equal") for step, _, _, c, d in steps if d > c],
    )
