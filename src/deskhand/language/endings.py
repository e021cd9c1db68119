"""Recognises how a conversation ends: a customer's goodbye, and a reply that asks nothing more."""

import re

from deskhand.language.dialogue_acts import read_customer, read_reply
from deskhand.language.vocabulary import VOCABULARIES, Phrases
from deskhand.language.words import split_words

_MAX_GOODBYE = 80  # characters
_TAKES_LEAVE = frozenset(["farewell", "done"])
_KNOWN_WORDS = frozenset(
    word for each in VOCABULARIES.values() for text in each.endings.roles for word in text.split()
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\W*\s|(?<=[。\uff01\uff1f؟])|\n")
_QUESTION_MARK = re.compile(r"\?(?![\w=&%])|[\uff1f؟]")  # not the one in a web address


def is_goodbye(text: str) -> bool:
    """Return whether a message does nothing but thank or take leave."""
    if len(text) > _MAX_GOODBYE or not _KNOWN_WORDS.issuperset(words := split_words(text)):
        return False  # as for nearly every message, and quickly
    thanks = read_customer(text).thanks  # the vocabulary's "polite" is also "please"
    return any(_only_takes_leave(each.endings, words, thanks) for each in VOCABULARIES.values())


def only_greets(text: str) -> bool:
    """Return whether a message is small talk without thanks. "Ciao" opens as well as it closes."""
    words = read_customer(text)
    return bool(text) and words.act == "small_talk" and not words.thanks


def _only_takes_leave(endings: Phrases, words: list[str], thanks: bool) -> bool:
    found: set[str] = set()
    for phrase in endings.read(words):
        if not phrase.roles:
            return False
        found |= phrase.roles
    return (thanks or bool(found & _TAKES_LEAVE)) and "offer" not in found


def asks_question(reply: str) -> bool:
    """Return whether a reply waits for an answer. "Anything else?" does not."""
    return not all(map(_offers_more, filter(_asks, _SENTENCE_END.split(reply))))


def _asks(sentence: str) -> bool:
    """Return whether a sentence is a question, or a request such as "Please give me its number"."""
    return bool(_QUESTION_MARK.search(sentence)) or read_reply(sentence).asks_back


def _offers_more(question: str) -> bool:
    words = split_words(question)
    phrases = (phrase for each in VOCABULARIES.values() for phrase in each.endings.read(words))
    return any("offer" in phrase.roles for phrase in phrases)
