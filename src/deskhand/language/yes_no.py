"""Recognises a plain yes or no. Anything more than that, such as "yes, but at 8", is neither.

A message is read in each language by itself, and a reading counts only if it knows every word. The
words and their roles are in `vocabulary/`.
"""

from collections.abc import Iterator
from itertools import takewhile

from deskhand.language.verbs import MAKING_VERBS, Action, find_action
from deskhand.language.vocabulary import VOCABULARIES, Roles
from deskhand.language.words import PAUSE, split_words

_Reading = list[Roles]  # the roles of each phrase, ending with a pause

_MAX_LENGTH = 160
_EXPLICIT = {"yes", "confirm", "yes_or_if"}
_CONSENT = _EXPLICIT | {"ok", "agree", "proceed"}
_COURTESY = {"pause", "polite", "praise"}
_ANYWHERE = _CONSENT | _COURTESY | {"beside", "greeting", "this_one"}
_VERBS = {"verb", "confirm", "proceed", "perform"}
_PRONOUNS = {"it", "them"}
_THINGS = {"thing", "things"}
_OBJECTS = _PRONOUNS | _THINGS | {"noun", "request", "all", "this_one"}
_LINKS = {"article", "and", "may", "wish", "particle"}
_OBJECTIONS = {"no", "negator", "hedge"}
_BESIDE_A_NO = {"pause", "polite", "greeting", "farewell", "regret"}
_ATTEMPTS = _CONSENT | MAKING_VERBS | {"hedge", "verb"}
_EMPTY = {"article", "may", "wish", "filler", "opener"}
_IN_AN_ATTEMPT = _ATTEMPTS | _ANYWHERE | _VERBS | _OBJECTS | _EMPTY


def plain_answer(
    text: str, *names: str, repeat: bool = False, several: bool = False, language: str | None = None
) -> bool | None:
    """Return True for a plain yes, False for a plain no, and None for all else.

    `names` are the title and the slug of the tool: "yes, cancel it" agrees only if that cancels. A
    `repeat` needs an explicit yes, since "perfect" may welcome the news that it was done once. For
    `several` requests, an answer that picks out one of them is none. It may be in any language,
    but in the customer's own `language` a word can mean something else, as "y" does in Spanish.
    """
    action = find_action(*names)
    readings = list(_read(text, action))
    if not readings or _is_false_friend(text, language):
        return None
    if several and any(map(_picks_one, readings)):
        return None
    agreeing = [each for each in readings if _agrees(each, action)]
    if not agreeing:
        return False if any(_refuses(each, action) for each in readings) else None
    if any(_has(each, _OBJECTIONS) for each in readings):
        return None  # a yes in one language, and none in another
    return True if not repeat or any(_has(each, _EXPLICIT) for each in agreeing) else None


def only_agrees(text: str, *names: str) -> bool:
    """Return whether a message is no more than a yes, thanks or praise."""
    return bool(plain_answer(text, *names)) or any(
        _has(each, {"polite", "praise"}) and _has_only(each, _COURTESY)
        for each in _read(text, Action())
    )


def tries_to_answer(text: str, *names: str) -> bool:
    """Return whether a message is meant as a yes or a maybe, and asks for nothing else."""
    action = find_action(*names)
    return any(
        (_has(each, _ATTEMPTS) and _has_only(each, _IN_AN_ATTEMPT)) or _agrees(each, action)
        for each in _read(text, action)
    )


def _read(text: str, action: Action) -> Iterator[_Reading]:
    """Yield the message as read in each language that knows all of its words."""
    if len(text.strip()) > _MAX_LENGTH:
        return
    words = split_words(text)
    for language, vocabulary in VOCABULARIES.items():
        reading = []
        for phrase in action.read(words, language, vocabulary.answers):
            if not phrase.roles:
                break
            reading.append(phrase.roles)
        else:
            yield _without_false_verbs(reading)


def _without_false_verbs(reading: _Reading) -> _Reading:
    """Take "the order" and "la reserva" for nouns, although both words are verbs too."""
    return [
        roles - {"verb", "enough"}
        if before & {"article", "it"} and roles & (_THINGS | {"noun"})
        else roles
        for before, roles in zip([frozenset(), *reading], reading, strict=False)
    ]


def _is_false_friend(text: str, language: str | None) -> bool:
    if language not in VOCABULARIES:
        return False
    said = " ".join(word for word in split_words(text) if word != PAUSE)
    return said in VOCABULARIES[language].false_friends


def _agrees(reading: _Reading, action: Action) -> bool:
    if _has(reading, {"yes_or_if"}):
        # "Si está bien" is a yes, but "si está bien, adelante" may set a condition.
        return _has_only(reading, _COURTESY | {"yes_or_if"})
    if not _has(reading, _CONSENT) and not _is_command(reading):
        return False
    return all(_fits_a_yes(reading, at, action) for at in range(len(reading)))


def _is_command(reading: _Reading) -> bool:
    """Return whether it says "book it". "I want to book a table" only says the wish again."""
    is_a_new_thing = any(
        roles & _THINGS and "enough" not in roles and "article" not in before
        for before, roles in zip([frozenset(), *reading], reading, strict=False)
    )
    may_be_a_noun = _has_only(reading, {"noun", "pause"})  # as "order" and "reserva" are
    return _has(reading, {"enough"}) and not (
        _has(reading, {"wish"}) or is_a_new_thing or may_be_a_noun
    )


def _fits_a_yes(reading: _Reading, at: int, action: Action) -> bool:
    """Return whether a phrase adds nothing to a yes, in one of its roles and in its place."""
    roles, earlier, later = reading[at], reading[:at], reading[at + 1 :]
    follows_a_yes, has_verb = _has(earlier, _CONSENT | {"enough"}), _has(reading, _VERBS)
    if "if" in roles and follows_a_yes:
        return _has(later[:1], _COURTESY | _CONSENT)  # unlike "vale, si puede hacerlo"
    if roles & _ANYWHERE or "enough" in roles:
        return True
    rest_of_clause = list(takewhile(lambda each: "pause" not in each, later))
    fits = {
        "verb": follows_a_yes,
        "perform": follows_a_yes,
        "all": follows_a_yes or _has(rest_of_clause, _CONSENT),
        "opener": _has(later, _CONSENT | _VERBS),
        "farewell": _has(reading, _EXPLICIT),
        "it": has_verb or _has(later[:1], {"agree", "praise"}),
        "them": has_verb,
        "noun": has_verb,
        # "Cancel the request" takes it back.
        "request": has_verb and (action.makes or not _has(reading, {"verb"})),
        "article": _has(later[:1], _OBJECTS | {"article"}),
        "and": follows_a_yes and _has(later[:1], _CONSENT | _VERBS | {"polite", "may"}),
        "may": _has(rest_of_clause, _VERBS),
        "wish": _has(rest_of_clause, _VERBS),
        "particle": has_verb and _has(earlier[-1:], _VERBS | _OBJECTS | {"may"}),
    }
    # "Confirm the order" would not do for a cancellation: they may mean to keep it.
    fits |= dict.fromkeys(_THINGS, has_verb and (action.makes or _has(reading, {"verb", "noun"})))
    return any(map(fits.get, roles))


def _picks_one(reading: _Reading) -> bool:
    if _has(reading, {"this_one"}):
        return True
    singular = (
        roles & {"it", "thing"} and not roles & {"them", "things", "verb"} for roles in reading
    )
    return _has(reading, {"verb", "thing"}) and any(singular) and not _has(reading, {"all"})


def _refuses(reading: _Reading, action: Action) -> bool:
    refused = False
    for clause in _clauses(reading):
        if _has(clause, {"negator"}) and _has(clause, _VERBS | {"abort", "noun"}):
            # "Don't cancel" refuses a cancellation, but not a booking.
            if not _has_only(clause, _BESIDE_A_NO | _VERBS | _OBJECTS | _LINKS | {"no", "negator"}):
                return False
            refused = True
            continue
        for roles in clause:
            # "Cancel" is no answer to "Shall I cancel your order?", unless a no stands before it.
            aborts = "abort" in roles and (refused or "verb" not in roles)
            if "no" in roles or aborts or ("unwanted" in roles and (refused or action.makes)):
                refused = True
            elif not roles & _BESIDE_A_NO:
                return False
    return refused


def _clauses(reading: _Reading) -> Iterator[_Reading]:
    clause: _Reading = []
    for roles in reading:
        if "pause" in roles:
            yield clause
            clause = []
        else:
            clause.append(roles)


def _has(reading: _Reading, roles: set[str]) -> bool:
    return not all(map(roles.isdisjoint, reading))


def _has_only(reading: _Reading, roles: set[str]) -> bool:
    return not any(map(roles.isdisjoint, reading))
