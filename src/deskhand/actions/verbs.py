"""Finds the verbs by which a customer can name a tool's action, in English and German."""

import re
from dataclasses import dataclass

# How a title says it, and how a customer does. German titles join their words.
_UNDOING = (
    (
        r"^(cancel|delet|remov|terminat|unsubscri|revo[ck]|void|clos(e|ing|ure)$)"
        r"|storn|absag|kündig|lösch|abmeld|abbestell|widerruf",
        "cancel|delete|remove|terminate|close|stornieren|absagen|kündigen|löschen|abmelden",
    ),
    (
        r"^(chang|mov(e|ing)$|reschedul|rebook|updat|modif|edit|amend)|änder|verschieb|umbuch",
        "change|move|reschedule|rebook|update|modify|ändern|verschieben|umbuchen",
    ),
    (
        r"^return|retour|rücksend|rückgabe|zurück(geb|send|schick)",
        "return|zurückgeben|zurücksenden",
    ),
    (r"^(exchang|swap|replac)|tausch", "exchange|swap|replace|umtauschen|tauschen"),
    (r"^(refund|reimburs)|erstatt", "refund|reimburse|erstatten|zurückerstatten"),
    (r"^(paus|suspen|hold|freez|block|reject|declin)|sperr|ablehn", "pause|suspend|block|sperren"),
)
_MAKING = (
    (
        r"^(book|reserv|appointment|schedul|rent)|buch|reservier|miet",
        "book|reserve|buchen|reservieren",
    ),
    (r"^(order|buy|purchas)|bestell", "order|bestellen"),
    (
        r"^(send|submit|report|regist)|meld|eintrag",
        "send|submit|abschicken|melden|anmelden|eintragen",
    ),
)
_CREATES = re.compile(r"create|make|place|new|add|anlegen|erstellen|vereinbaren")
_FILLERS = {"custom", "request", "form", "tool", "api", "anfrage", "antrag"}


@dataclass(frozen=True)
class Verbs:
    """Alternatives for a regular expression. An empty one stands for none."""

    after_yes: str = ""
    alone: str = ""  # "Book it" needs no yes. "Cancel it" may be about the request itself.
    undoes: bool = False


def words_of(*names: str) -> list[str]:
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", " ".join(names))
    return [word for word in re.findall(r"[^\W\d_]+", text.lower()) if word not in _FILLERS]


def verbs_for(*names: str) -> Verbs:
    """Go by the first name with a known verb. Give the title first: the customer sees that."""
    titles = list(filter(None, map(words_of, names)))
    known = next(filter(None, map(_known_verbs, titles)), Verbs())
    first = titles[0][0] if titles else ""
    if not first or _fitting(_MAKING, [first]):
        return known
    return Verbs("|".join(filter(None, (known.after_yes, first))), known.alone, known.undoes)


def _known_verbs(words: list[str]) -> Verbs | None:
    # An English title begins with its verb. A German one, or "Order cancellation", ends with it.
    if undoing := _fitting(_UNDOING, words[:1]) or _fitting(_UNDOING, words[-1:]):
        return Verbs(undoing, undoes=True)
    if _fitting(_UNDOING, words):
        return Verbs(undoes=True)  # "Book cancellation insurance" cannot be told from its like
    making, ends = _fitting(_MAKING, words), (words[0], words[-1])
    creates = any(map(_CREATES.fullmatch, ends))
    if not (making or creates):
        return None
    is_verb = creates or _fitting(_MAKING, words[:1]) or words[-1].endswith("en")
    return Verbs("|".join(verbs for _, verbs in _MAKING), making if is_verb else "")


def _fitting(families: tuple[tuple[str, str], ...], words: list[str]) -> str:
    return "|".join(verbs for mark, verbs in families if any(re.search(mark, w) for w in words))
