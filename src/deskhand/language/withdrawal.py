"""Recognises that a customer no longer wants a waiting request, in English or German.

In doubt a message counts as a withdrawal: the customer is told and can ask again, while a write
cannot be undone. Other wordings are left to the model, which has the tool `withdrawRequest`.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Protocol

from deskhand.language.verbs import find_verbs, split_names

_MAX_LENGTH = 300
_MAX_UNNAMED_LENGTH = 100  # in a longer message, "it" is likely something else
_WITHDRAW = (
    r"withdraw|retract|take (?:it |that )?back|changed my mind|zurückziehen|ziehe|zurücknehmen"
    r"|hat sich erledigt"
)
_CANCEL = r"cancel|abbrechen|stornieren|storniere"
_UNWANTED = r"(?:no longer|don't|do not) (?:want|need)|nicht mehr|doch nicht|doch keine?n?"
# These can as well answer a question that the assistant has just asked.
_GIVE_UP = (
    r"stop|stopp|never ?mind|forget|scrap|drop|leave it|no need|don't do|do not do"
    r"|vergiss|vergessen sie|lieber nicht"
)
_KEYWORD = re.compile(rf"\b(?:{_WITHDRAW}|{_CANCEL}|{_UNWANTED}|{_GIVE_UP})\b")
_NEGATION = re.compile(r"\b(?:don't|do not|no|nicht|keine?n?)\b")
_LEAD_IN = re.compile(
    r"^\W*(?:(?:hi|hello|hey|oh|ok|okay|no|nein|sorry|actually|wait|please|pls|plz|just|then|so"
    r"|(?:i|we)(?: want to|'d like to| would like to|'ve| have)|(?:can|could) you)\b\W*)*"
)
_STOP_WORDS = frozenset(
    """i we me please pls plz it that this them those all both everything the my our a an about
    after any more anymore for of now thanks thank you request requests
    ich wir will möchte brauche bitte doch sie es das die den der meine meinen mein alles beide ist
    nötig zurück für danke anfrage antrag""".split()  # noqa: SIM905
)
_THE_REQUEST = re.compile(r"request|anfrage|antrag|everything|alles")
_CLAUSE_END = re.compile(r"[,;!\n]|(?<=\?)|\.(?!\d)| - | – |\b(?:and|but|because|und|aber|weil)\b")
_CORRECTION = re.compile(
    r"^\W*(?:no|nein|wait)\b|\b(?:sorry|oops|actually|instead|rather|meant?|wrong|mistake|typo"
    r"|correction|but|make (?:it|that)|change|should be|doch|statt\w*|lieber|meinte|falsch\w*"
    r"|vertippt|aber|korrektur|entschuldig\w*)\b|\b(?:not|nicht) #?\d",
    re.MULTILINE,
)
_ADDITION = re.compile(
    r"^\W*(?:and|und)\b|\b(?:too|either)\s*(?:[.,!?]|please|$)|\b(?:also|another|as well|both"
    r"|additional\w*|one more|auch|außerdem|zusätzlich\w*|noch eine?n?|weitere\w*|beide\w*)\b",
    re.MULTILINE,
)


class WaitingRequest(Protocol):
    """The words by which a customer can refer to a request."""

    @property
    def names(self) -> tuple[str, ...]: ...  # its tool's title and slug

    @property
    def details(self) -> str: ...  # its values


def may_be_withdrawal(text: str) -> bool:
    """Return whether a message may take something back. It is quick, and errs toward yes."""
    said = _normalize(text)
    return bool(
        _KEYWORD.search(said) or _NEGATION.search(said) or re.match(r"\W*(nein|wait)", said)
    )


def withdraws(
    text: str, request: WaitingRequest, prompt: str = "", must_name: bool = False
) -> bool:
    """Return whether a message takes a request back.

    `prompt` is the last message that the customer got. With `must_name`, "cancel it" will not do.
    """
    # This runs in a write transaction, for every message since the request.
    if len(text) > _MAX_LENGTH or not may_be_withdrawal(text):
        return False
    codes = {word for word in _tokens(_normalize(text)) if re.search(r"\d", word)} - _values(
        request
    )
    must_name = must_name or len(text) > _MAX_UNNAMED_LENGTH or bool(codes)
    asked = prompt.lower() if prompt.rstrip().endswith("?") else ""
    return any(_clause_withdraws(clause, request, asked, must_name) for clause in _clauses(text))


def only_withdraws(text: str, requests: Sequence[WaitingRequest]) -> bool:
    """Return whether every part of a message is a withdrawal or mere politeness."""
    return all(
        set(_tokens(_LEAD_IN.sub("", clause))) <= _STOP_WORDS
        or any(withdraws(clause, request) for request in requests)
        for clause in _clauses(text)
    )


def is_correction(texts: Sequence[str]) -> bool | None:
    """Return True if the customer corrects a request, False if they add one, None if unclear."""
    said = "\n".join(map(_normalize, texts))
    correction, addition = bool(_CORRECTION.search(said)), bool(_ADDITION.search(said))
    return None if correction == addition else correction


def _clause_withdraws(clause: str, request: WaitingRequest, asked: str, must_name: bool) -> bool:
    if clause.rstrip().endswith("?") and not re.match(r"\W*(?:can|could) you", clause):
        return False
    verbs, title = find_verbs(*request.names), set(split_names(*request.names))
    said = _LEAD_IN.sub("", clause)
    keywords = _KEYWORD.findall(said)
    bare = _KEYWORD.sub(" ", said)
    negated = _NEGATION.search(bare if keywords else clause)
    rest = set(_tokens(_NEGATION.sub(" ", bare))) - _STOP_WORDS
    action, values = set(filter(verbs.is_named_by, rest)), _values(request)
    if not rest <= action | title | values:
        return False
    cancels = any(re.fullmatch(_CANCEL, each) for each in keywords)
    if negated:
        # "Don't refund it" and "don't cancel my order" do, and "don't forget it" does not.
        return bool(cancels and verbs.cancels if keywords else action)
    # "Cancel my order" is a new wish beside a refund of that order. "Cancel the refund" is not.
    named = bool(action or rest & values - title or _THE_REQUEST.search(said))
    if not keywords or (not named and (rest or must_name)):
        return False
    if verbs.cancels and (cancels or re.search(_UNWANTED, said)):
        return bool(action or _THE_REQUEST.search(said))  # or else they urge it on
    is_answer = asked and (re.search(_GIVE_UP, said) or (cancels and re.search(_CANCEL, asked)))
    return named or not is_answer


def _values(request: WaitingRequest) -> set[str]:
    return set(_tokens(request.details.lower()))


def _clauses(text: str) -> Iterator[str]:
    return filter(str.strip, _CLAUSE_END.split(_normalize(text)))


def _tokens(text: str) -> list[str]:
    return re.findall(r"\w+(?:['.-]\w+)*", text)


def _normalize(text: str) -> str:
    return text.lower().replace("’", "'").replace("dont", "don't")
