"""Recognises that a customer no longer wants a waiting request.

In doubt a message counts as a withdrawal: the customer is told and can ask again, while a write
cannot be undone. Other wordings are left to the model, which has the tool `withdrawRequest`. The
words and their roles are in `vocabulary/`.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import dropwhile, pairwise
from typing import Protocol

from deskhand.language.verbs import Action, find_action
from deskhand.language.vocabulary import VOCABULARIES, Phrase, Phrases
from deskhand.language.words import PAUSE, split_words

_MAX_LENGTH = 300
_MAX_UNNAMED_LENGTH = 100  # in a longer message, "it" is likely something else
_KEYWORDS = {"withdraw", "cancel", "unwanted", "give_up"}
_LEAD_IN = {"lead_in", "can_you"}
_EMPTY = {"stop_word", "request", "it", "them"}
_NEGATIONS = {"negation", "negator"}


def _find_signs(vocabulary: Phrases) -> Iterator[str]:
    """Yield the phrases of a language of which a withdrawal has at least one."""
    for phrase, roles in vocabulary.roles.items():
        is_verb = any(role.startswith("verb:") for role in roles)
        if roles & (_KEYWORDS | {"negation"}):
            yield phrase
        for suffix, role in vocabulary.suffixes.items():
            if roles & _KEYWORDS or (is_verb and role == "negator"):
                yield phrase + suffix


_PHRASES = {language: each.withdrawals for language, each in VOCABULARIES.items()}
_SIGNS = {language: set(_find_signs(phrases)) for language, phrases in _PHRASES.items()}
_ALL_SIGNS = set[str]().union(*_SIGNS.values())
_FIRST_WORDS = {sign.partition(" ")[0] for sign in _ALL_SIGNS}
_MOST_WORDS = max(len(sign.split()) for sign in _ALL_SIGNS)
_OPENINGS = {
    phrase
    for each in _PHRASES.values()
    for phrase, roles in each.roles.items()
    if "opens_correction" in roles
}


class WaitingRequest(Protocol):
    """The words by which a customer can refer to a request."""

    @property
    def names(self) -> tuple[str, ...]: ...  # its tool's title and slug

    @property
    def details(self) -> str: ...  # its values


def may_be_withdrawal(text: str) -> bool:
    """Return whether a message may take something back. It is quick, and errs toward yes."""
    words = split_words(text)
    return next(filter(str.isalnum, words), "") in _OPENINGS or bool(_signs_in(words))


def withdraws(
    text: str, request: WaitingRequest, prompt: str = "", must_name: bool = False
) -> bool:
    """Return whether a message takes a request back.

    `prompt` is the last message that the customer got. With `must_name`, "cancel it" will not do.
    """
    # This runs in a write transaction, for every message since the request.
    if len(text) > _MAX_LENGTH or not (signs := _signs_in(words := split_words(text))):
        return False
    values = _values(request)
    languages = [language for language, its in _SIGNS.items() if its & signs]
    codes = {word for word in words if any(map(str.isdigit, word))} - values
    must_name = must_name or len(text) > _MAX_UNNAMED_LENGTH or bool(codes)
    asked = split_words(prompt[-_MAX_LENGTH:]) if prompt.rstrip().endswith("?") else []
    action = find_action(*request.names)
    return any(
        _clause_withdraws(clause, action, values, asked, must_name)
        for language in _best_known(words, languages)
        for clause in _clauses(words, language, action)
    )


def only_withdraws(text: str, requests: Sequence[WaitingRequest]) -> bool:
    """Return whether every part of a message is a withdrawal or mere politeness."""
    if len(text) > _MAX_LENGTH:
        return False
    words = split_words(text)
    actions = [(find_action(*each.names), _values(each)) for each in requests]

    def is_all_in(language: str) -> bool:
        verdicts = [
            [
                all(each.roles & _EMPTY for each in _after_lead_in(clause))
                or _clause_withdraws(clause, action, values, [], must_name=False)
                for clause in _clauses(words, language, action)
            ]
            for action, values in actions
        ]
        return all(map(any, zip(*verdicts, strict=True)))

    return any(map(is_all_in, VOCABULARIES))


def is_correction(texts: Sequence[str]) -> bool | None:
    """Return True if the customer corrects a request, False if they add one, None if unclear."""
    roles = {role for text in texts for line in text.splitlines() for role in _roles_in(line)}
    correction, addition = "correction" in roles, "addition" in roles
    return None if correction == addition else correction


def _signs_in(words: list[str]) -> set[str]:
    return _ALL_SIGNS.intersection(
        " ".join(words[start : start + length])
        for start, word in enumerate(words)
        if word in _FIRST_WORDS
        for length in range(1, _MOST_WORDS + 1)
    )


def _best_known(words: list[str], languages: Iterable[str]) -> list[str]:
    """Return the languages that know most of a message. In Dutch, "want" would end a clause."""
    known = {
        language: sum(len(each.text) for each in _PHRASES[language].read(words) if each.roles)
        for language in languages
    }
    return [language for language, letters in known.items() if letters == max(known.values())]


def _roles_in(line: str) -> Iterator[str]:
    """Yield the roles of a line's phrases, and those that follow from where they stand."""
    words = split_words(line[:_MAX_LENGTH])
    phrases = list(_PHRASES[_best_known(words, _PHRASES)[0]].read(words))
    for first in _without_symbols(phrases)[:1]:
        yield from (each for each in ("correction", "addition") if f"opens_{each}" in first.roles)
    for phrase, following in pairwise(each for each in phrases if each.text != "#"):
        if "not_this" in phrase.roles and following.text[0].isdigit():
            yield "correction"
        if "ends_addition" in phrase.roles and following.text in (PAUSE, "?", "please"):
            yield "addition"
        yield from phrase.roles


def _clause_withdraws(
    clause: list[Phrase], action: Action, values: set[str], asked: list[str], must_name: bool
) -> bool:
    if clause[-1].text == "?" and not _has(clause, {"can_you"}):
        return False
    said = _after_lead_in(clause)
    keywords = [each for each in said if each.roles & _KEYWORDS]
    others = [each for each in said if not each.roles & _KEYWORDS]
    negated = _has(others if keywords else clause, _NEGATIONS) or _does_not_want_to(said)
    if not (keywords or negated):
        return False
    rest = [each for each in others if not each.roles & (_EMPTY | _NEGATIONS)]
    # After a mere negation, a stem will not do: "not refunded" is a complaint.
    its_names = [
        each
        for each in rest
        if each.roles & {"verb", "noun"} or (keywords and action.is_named_by(each.text))
    ]
    details = [e for e in rest if e not in its_names and not e.roles & {"thing", "things"}]
    if not all(values.issuperset(each.text.split()) for each in details):
        return False
    cancels, the_request = _has(keywords, {"cancel"}), _has(said, {"request"})
    if negated:
        # "Don't refund it" and "don't cancel my order" do, and "don't forget it" does not.
        return cancels and action.cancels if keywords else bool(its_names)
    # "Cancel my order" is a new wish beside a refund of that order. "Cancel the refund" is not.
    named = bool(its_names or details or the_request)
    if not named and (rest or must_name):
        return False
    if action.cancels and _has(keywords, {"cancel", "unwanted"}):
        return bool(its_names or the_request)  # or else they urge it on
    is_answer = asked and (_has(keywords, {"give_up"}) or (cancels and _offers_to_cancel(asked)))
    return named or not is_answer


def _does_not_want_to(said: list[Phrase]) -> bool:
    """Return whether it says "no quiero cancelar", in which one keyword negates the other."""
    return any(
        _has(pair, {"unwanted", "negation"}) and _has(pair, {"cancel", "withdraw"})
        for pair in pairwise(said)
    )


def _offers_to_cancel(asked: list[str]) -> bool:
    return any(Action(("cancel",)).is_named_by(word) for word in asked)


def _clauses(words: list[str], language: str, action: Action) -> Iterator[list[Phrase]]:
    """Yield a message's clauses as read in one language. A question keeps its mark."""
    clause: list[Phrase] = []
    for phrase in action.read(words, language, _PHRASES[language]):
        if "clause_end" not in phrase.roles:
            clause.append(phrase)
        if clause and ("clause_end" in phrase.roles or phrase.text == "?"):
            yield clause
            clause = []


def _after_lead_in(clause: list[Phrase]) -> list[Phrase]:
    def leads_in(phrase: Phrase) -> bool:
        return bool(phrase.roles & _LEAD_IN and not phrase.roles & _KEYWORDS)

    return list(dropwhile(leads_in, _without_symbols(clause)))


def _without_symbols(phrases: list[Phrase]) -> list[Phrase]:
    return [each for each in phrases if each.text[0].isalnum()]


def _values(request: WaitingRequest) -> set[str]:
    return set(split_words(request.details))


def _has(phrases: Iterable[Phrase], roles: set[str]) -> bool:
    return any(each.roles & roles for each in phrases)
