"""Finds the words by which a customer can name a tool's action, in English and German."""

import re
from dataclasses import dataclass, replace

# A pattern for the action's name in any form, and its verbs. German joins its words.
_Family = tuple[str, str]
_CANCEL = (
    r"^(cancel|terminat|unsubscri|revo[ck]|void)|annul"
    r"|storn|absag|kündig|abmeld|abbestell|widerruf|aufheb|abbr[eu]ch|zurück(zieh|nehm)",
    "cancel|cancell?ing|stornieren|absagen|kündigen",
)
_UNDOING = (
    _CANCEL,
    (r"^(delet|remov)|lösch|entfern", "delete|remove|löschen|entfernen"),
    (r"^clos(e|ing|ure)$|schließ", "close|schließen"),
    (
        r"^(chang|mov(e|ing)$|reschedul|rebook|updat|modif|edit|amend)|änder|verschieb|umbuch",
        "change|move|reschedule|rebook|update|modify|ändern|verschieben|umbuchen",
    ),
    (r"^return|retour|rücksend|rückgabe|zurück(geb|schick)", "return|zurückgeben|zurücksenden"),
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
_ANY_MAKING = "|".join(verbs for _, verbs in _MAKING)
_CREATES = re.compile(
    rf"{_ANY_MAKING}|create|make|place|new|add|schedule|rent|buy|anlegen|erstellen|vereinbaren|mieten"
)
_NOUN_ENDING = re.compile(r"(?:tion|ment|al|ure)$")
_GENERIC_WORDS = {"custom", "request", "form", "tool", "api", "anfrage", "antrag"}
_NEVER_MATCHES = "(?!)"


@dataclass(frozen=True)
class Verbs:
    """Regular expressions for the verbs of one action."""

    after_yes: str = _NEVER_MATCHES
    alone: str = (
        _NEVER_MATCHES  # "Book it" needs no yes. "Cancel it" may be about the request itself.
    )
    name: str = _NEVER_MATCHES  # is found in "booking" as in "book"

    @property
    def cancels(self) -> bool:
        return bool(re.fullmatch(self.after_yes, "cancel"))

    def is_named_by(self, word: str) -> bool:
        return bool(re.search(self.name, word) or re.fullmatch(self.after_yes, word))


def split_names(*names: str) -> list[str]:
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", " ".join(names))
    return [word for word in re.findall(r"[^\W\d_]+", text.lower()) if word not in _GENERIC_WORDS]


def find_verbs(*names: str) -> Verbs:
    """Return the verbs of the first name with a known one. Pass the title first: it is shown."""
    titles = list(filter(None, map(split_names, names)))
    known = next(filter(None, map(_known_verbs, titles)), Verbs())
    if not titles or _match_families(_MAKING, titles[0][:1]):
        return known
    return replace(known, after_yes=f"{known.after_yes}|{titles[0][0]}")


def _known_verbs(words: list[str]) -> Verbs | None:
    # An English title begins with its verb. A German one, or "Order cancellation", ends with it.
    first, last = words[0], words[-1]
    if undoing := _match_families(_UNDOING, [first]) or _match_families(_UNDOING, [last]):
        return Verbs(undoing[1], name=undoing[0])
    making, ends_so = _match_families(_MAKING, words), _match_families(_MAKING, [last])
    is_noun = first == "order" and not ends_so and _NOUN_ENDING.search(last)
    creates = not is_noun and bool(_CREATES.fullmatch(first) or _CREATES.fullmatch(last))
    # "Book cancellation insurance" and "Reservation expiry" cannot be told from their like.
    if _match_families(_UNDOING, words) or (making and not (creates or ends_so)):
        return Verbs()
    if not making:
        return Verbs(_ANY_MAKING) if creates else None
    return Verbs(_ANY_MAKING, making[1] if creates else _NEVER_MATCHES, making[0])


def _match_families(families: tuple[_Family, ...], words: list[str]) -> _Family | None:
    found = [each for each in families if any(re.search(each[0], word) for word in words)]
    names, verbs = ("|".join(each[part] for each in found) for part in (0, 1))
    return (names, verbs) if found else None
