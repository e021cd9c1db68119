"""Reads in a customer's words, English or German, that they no longer want a waiting request.

In doubt it reads them so: the customer is told, and can ask again, while a write cannot be undone.
Other wordings are the model's, which has the tool `withdrawRequest`.
"""

import re
from collections.abc import Iterator, Sequence

from deskhand.actions.approvals import Approval
from deskhand.actions.verbs import verbs_for, words_of
from deskhand.conversations.entries import Entry, Message

_LONGEST = 300
_WITHDRAW = (
    r"withdraw|take back|retract|no longer (?:want|need)|(?:don't|do not) (?:want|need)"
    r"|changed my mind|zurückziehen|ziehe|zurücknehmen|nicht mehr|doch nicht|doch keine?n?"
)
_CANCEL = r"cancel|abbrechen|stornieren|storniere?"
# These can as well answer a question that the assistant has just asked.
_GIVE_UP = (
    r"stop|stopp|never ?mind|forget|scrap|drop|leave|don't|do not|no need"
    r"|vergiss|vergessen|erledigt|lieber nicht|bitte nicht"
)
_ANY = re.compile(rf"\b(?:{_WITHDRAW}|{_CANCEL}|{_GIVE_UP})\b")
_NEGATED = re.compile(
    rf"(?:n't|not|nicht(?: mehr)?)(?: \w+){{0,2}} (?:{_CANCEL}|withdraw|stop|forget)"
)
_THE_REQUEST = re.compile(r"request|anfrage|antrag|everything|\ball(?:es)?\b")
_FILLERS = frozenset(
    """i i'd i've i'll we have want would like to please just actually sorry no oh ok okay wait then
    can could you it that this them those all both everything the my our a an about after any more
    anymore for of do go ahead with now thanks thank request requests
    ich wir will möchte brauche bitte nein doch sie es das die den der meine meinen mein alles
    beide hat sich ist nötig zurück für danke anfrage antrag""".split()  # noqa: SIM905
)
_CLAUSE_END = re.compile(r"[,;!?\n]|\.(?!\d)| - | – |\b(?:and|but|because|und|aber|weil)\b")
_CORRECTION = re.compile(
    r"\b(?:sorry|oops|no|not|actually|instead|rather|meant?|wrong|mistake|typo|correction|but"
    r"|make (?:it|that)|change|nein|nicht|doch|statt\w*|lieber|meinte|falsch\w*|vertippt|aber"
    r"|korrektur|entschuldig\w*)\b"
)
_ADDITION = re.compile(
    r"\b(?:also|too|another|as well|additional\w*|plus|both|second|one more|^and"
    r"|auch|außerdem|zusätzlich\w*|noch|weitere\w*|zweite\w*|beide\w*|^und)\b",
    re.MULTILINE,
)


def objects(text: str) -> bool:
    """Return whether a message may take something back. It is quick, and errs toward yes."""
    said = _plain(text)
    return bool(_ANY.search(said) or re.match(r"\W*(?:no|nein|wait|warte)\b", said))


def withdrawn_in(approval: Approval, entries: Sequence[Entry]) -> int | None:
    """Return the position of the customer's message that takes this request back."""
    prompt = None
    for entry in entries:
        if not isinstance(message := entry.body, Message) or entry.seq < approval.call_seq:
            continue
        if message.author != "customer":
            prompt = message
        elif len(message.text) <= _LONGEST and any(
            _takes_back(clause, approval, prompt) for clause in _clauses(message.text)
        ):
            return entry.seq
    return None


def says_nothing_else(text: str, approvals: Sequence[Approval]) -> bool:
    """Return whether every part of a message is a withdrawal or mere politeness."""
    return all(
        set(_tokens(clause)) <= _FILLERS or any(_takes_back(clause, a, None) for a in approvals)
        for clause in _clauses(text)
    )


def corrects(texts: Sequence[str]) -> bool | None:
    """Return True if the customer corrects a request, False if they add one, None if unclear."""
    said = "\n".join(map(_plain, texts))
    correction, addition = bool(_CORRECTION.search(said)), bool(_ADDITION.search(said))
    return None if correction == addition else correction


def _takes_back(clause: str, approval: Approval, prompt: Message | None) -> bool:
    """`prompt` is the last message that the customer got before."""
    if not _ANY.search(clause):
        return False
    own_verbs = verbs_for(*approval.names).after_yes
    title, values = set(words_of(*approval.names)), set(_tokens(approval.details.lower()))
    rest = set(_tokens(_ANY.sub(" ", clause))) - _FILLERS
    action = {word for word in rest if re.fullmatch(own_verbs, word.removesuffix("ing"))}
    action |= {word for word in rest & title if word.endswith(("tion", "ung"))}
    # "Cancel my order" is a new wish beside a refund of that order. "Cancel the refund" is not.
    if rest and not ((action or rest & values - title) and rest <= action | title | values):
        return False
    named = bool(rest or _THE_REQUEST.search(clause))
    if not named and prompt and prompt.approval_id not in (None, approval.id):
        return False  # it answers another question
    cancels = re.search(rf"\b(?:{_CANCEL})\b", clause)
    if cancels and re.fullmatch(own_verbs, "cancel"):
        return bool(_NEGATED.search(clause) or _THE_REQUEST.search(clause) or action)
    if _NEGATED.search(clause):
        return False
    after_a_question = prompt and prompt.text.rstrip().endswith("?")
    return bool(named or cancels or re.search(_WITHDRAW, clause) or not after_a_question)


def _clauses(text: str) -> Iterator[str]:
    return filter(str.strip, _CLAUSE_END.split(_plain(text)))


def _tokens(text: str) -> list[str]:
    return re.findall(r"\w+(?:['.-]\w+)*", text)


def _plain(text: str) -> str:
    return text.lower().replace("’", "'").replace("dont", "don't")
