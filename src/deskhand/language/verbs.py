"""Finds what a tool does from its title and slug, so that a customer can name it in any language.

"Скасувати бронювання" cancels a booking, so "oui, annulez la réservation" agrees to it.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from deskhand.language.vocabulary import VOCABULARIES, Phrase, Phrases, Roles
from deskhand.language.words import fold

UNDOING = ("cancel", "delete", "close", "change", "return", "exchange", "refund", "pause")
MAKING = ("book", "order", "send")
MAKING_VERBS = frozenset(f"verb:{kind}" for kind in MAKING)


def _title_words(key: str) -> set[str]:
    return {word for each in VOCABULARIES.values() for word in each.titles.get(key, ())}


def _roles_anywhere(word: str) -> set[str]:
    return {role for each in VOCABULARIES.values() for role in each.answers.roles.get(word, ())}


_IN_TITLES = {
    kind: re.compile("|".join(sorted(_title_words(kind))).replace("*", ".*"))
    for kind in UNDOING + MAKING
}
_CREATING, _GENERIC = _title_words("creating"), _title_words("generic")
_NOUN_ENDING = re.compile(r"(?:tion|ment|al|ure)$")
_MIN_STEM_LENGTH = 3


@dataclass(frozen=True)
class Action:
    """What a tool does, as far as its names tell."""

    kinds: tuple[str, ...] = ()  # of `UNDOING`, or of `MAKING`
    makes: bool = False  # any verb of `MAKING` names it
    surely_makes: bool = False  # "Book it" needs no yes. "Cancel it" may be about the request.
    words: frozenset[str] = frozenset()  # of the title and the slug
    own_roles: dict[str, Roles] = field(default_factory=dict)
    own_verbs: dict[str, frozenset[str]] = field(default_factory=dict)  # by language

    @property
    def cancels(self) -> bool:
        return "cancel" in self.kinds

    def is_named_by(self, word: str) -> bool:
        """Return whether a word has the action's stem, as "rebooking" may have."""
        return bool(_kinds_in([word], self.kinds))

    def read(self, words: Sequence[str], language: str, phrases: Phrases) -> Iterator[Phrase]:
        """Yield a message's phrases. Those that refer to this action get further roles.

        These are `verb`, `enough` for a verb that needs no yes, `noun` for "the cancellation", and
        `thing` or `things` for what it is about.
        """
        verbs = self.own_verbs.get(language, frozenset())
        for text, roles in phrases.read(words, verbs):
            own = {each for role in roles for each in self.own_roles.get(role, ())}
            if text in verbs and roles.isdisjoint(("no", "negator", "hedge")):
                own.add("verb")
            elif not roles and text in self.words:
                own.add("things" if text.endswith("s") else "thing")
            elif not roles and text.removesuffix("s") in self.words:
                own.add("things")
            yield Phrase(text, roles | own if own else roles)


@lru_cache(maxsize=1024)
def find_action(*names: str) -> Action:
    """Return what a tool does. Pass its title first: that is what the customer was shown."""
    titles = list(filter(None, map(_split_name, names)))
    if not titles:
        return Action()
    found = [each for each in map(_read_name, titles) if each]
    if found and not found[0].surely_makes and any(_kinds_in(each, UNDOING) for each in titles):
        found = [each for each in found if not each.makes]  # "Release booking" is cancel_booking
    if found and found[0].makes:
        found.sort(key=lambda each: not each.surely_makes)  # "Table booking" is book_table
    known = found[0] if found else Action()
    words = frozenset(word for title in titles for word in title)
    verbs = {language: _title_verbs(titles[0], language) for language in VOCABULARIES}
    roles = _own_roles(known, words)
    return Action(known.kinds, known.makes, known.surely_makes, words, roles, verbs)


def _split_name(name: str) -> list[str]:
    words = re.findall(r"[^\W\d_]+", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))
    return [word for word in words if word not in _GENERIC]


def _read_name(words: list[str]) -> Action | None:
    # A title begins with its verb, or ends with it as German ones and "Order cancellation" do.
    first, last = words[0], words[-1]
    if undoing := _kinds_in([first], UNDOING) or _kinds_in([last], UNDOING):
        return Action(undoing)
    if _kinds_in(words, UNDOING):
        return None  # "Book cancellation insurance" cannot be told from its like
    making, ends_so = _kinds_in(words, MAKING), _kinds_in([last], MAKING)
    is_noun = first == "order" and not ends_so and _NOUN_ENDING.search(last)
    ends_with_verb = _creates(last) and f"thing:{''.join(ends_so)}" not in _roles_anywhere(last)
    if not is_noun and (_creates(first) or ends_with_verb):
        return Action(making, makes=True, surely_makes=bool(making))
    # "Table booking" and "Бронювання столика" make one, but "Reservation expiry" does not.
    if ends_so or (making and all(map(_things_named, words[1:]))):
        return Action(making, makes=True)
    return None


def _kinds_in(words: Sequence[str], kinds: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(kind for kind in kinds if any(map(_IN_TITLES[kind].fullmatch, words)))


def _creates(word: str) -> bool:
    return word in _CREATING or not MAKING_VERBS.isdisjoint(_roles_anywhere(word))


def _things_named(word: str) -> set[str]:
    roles = (role.partition(":") for role in _roles_anywhere(word))
    things = {name for kind, _, name in roles if kind in ("thing", "things")}
    return things.union(_kinds_in([word], MAKING))


def _own_roles(action: Action, words: frozenset[str]) -> dict[str, Roles]:
    """Return the roles that the vocabulary's verbs and nouns play for one action."""
    roles = {f"verb:{kind}": {"verb"} for kind in (MAKING if action.makes else action.kinds)}
    for kind in action.kinds:
        roles[f"noun:{kind}"] = {"noun"}
        if action.surely_makes:
            roles[f"verb:{kind}"].add("enough")
    for name in {name for word in words for name in _things_named(word)}:
        roles |= {f"thing:{name}": {"thing"}, f"things:{name}": {"things"}}
    return {role: frozenset(own) for role, own in roles.items()}


def _title_verbs(title: list[str], language: str) -> frozenset[str]:
    """Return the forms of a title's own verb, such as "activa" for "Activar la tarjeta"."""
    vocabulary = VOCABULARIES[language]
    verbs = {title[0]}
    for word in {title[0], title[-1]} if vocabulary.verb_comes_last else {title[0]}:
        for ending, forms in vocabulary.conjugation.items():
            stem = word.removesuffix(ending)
            if stem != word and len(stem) >= _MIN_STEM_LENGTH:
                verbs.update(stem + form for form in forms)
    return frozenset(verb for verb in verbs if not _things_named(verb))
