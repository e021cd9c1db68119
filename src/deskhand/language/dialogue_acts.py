"""Tells what a message does in a conversation, by its wording and without a model.

A customer asks, chats or complains. The assistant answers, asks back, or admits that it has no
answer. The phrases are in `cues/`.
"""

import re
from dataclasses import dataclass
from itertools import dropwhile
from typing import Literal

from deskhand.language.common_words import ARTICLES, SENTENCE_WORDS
from deskhand.language.cues import Cue, find_cues
from deskhand.language.words import PAUSE, split_words

CustomerAct = Literal[
    "question",
    "statement",  # which includes a request such as "book a table"
    "detail",  # no more than a number, a code or an address
    "yes",
    "no",
    "closing",  # thanks or a farewell, with further words that may or may not ask for something
    "small_talk",
    "complaint",
    "wants_person",
]

_MAX_READ = 2000  # characters of a message, from its two ends
_MAX_BESIDE = 3  # unknown words beside a complaint or a wish for a person that add no request
_MAX_LEAD_IN = 20  # words. A longer sentence says more, however it begins.
_STEM = 5  # letters by which words are compared
_SENTENCE_END = re.compile(r"(?<=[.!?…])[\"“”»*)]?\s+|\n|;\s|\s[-–]\s|—|\s(?=¿)")
_ADDRESS = re.compile(r"(?<!\S)(?:https?://\S+|[^\s@]+@\S+)")
_COMMAND = re.compile(r"/start\b.*|/\w+(?:@\w+)?", re.DOTALL)
_DRAWN_OUT = re.compile(r"([^\W\d])\1{2,}")
_NO_REQUEST = {
    "small_talk",
    "thanks",
    "filler",
    "yes",
    "no",
    "complaint",
    "grumble",
    "person",
    "wants_person",
}
_EXCEPTIONS = {
    "not_thanks": ["thanks"],
    "not_wants_person": ["wants_person"],
    "not_no_answer": ["no_answer", "lacks"],
}
_STOP_WORDS = {part for word in (*SENTENCE_WORDS, *ARTICLES) for part in split_words(word)}


@dataclass(frozen=True)
class CustomerWords:
    act: CustomerAct
    complains: bool = False  # about the assistant, perhaps beside a request
    wants_person: bool = False
    thanks: bool = False
    agrees: bool = False  # one of its clauses is a plain yes
    may_greet: bool = False  # it is as short as "helo" or "hey dude", and asks no question
    rephrases: bool = False  # it says that it puts the last question in other words


@dataclass(frozen=True)
class Reply:
    admission: str = ""  # the sentence in which it says that it has no answer
    informs: bool = False  # it says more than courtesies before it asks anything
    asks_back: bool = False  # it needs something from the customer to go on
    proposes: bool = False  # it ends with a question, other than whether there is anything else
    stalls: bool = False  # it says "one moment" or "how can I help?", and nothing of substance
    refuses: bool = False  # it says that it cannot do something
    refuses_outright: bool = False  # it says so first, and adds no "but"
    apologizes: bool = False  # for its own answer, or without saying anything else
    welcomes: bool = False  # it greets, and asks how it can help


def read_customer(text: str) -> CustomerWords:
    """Return what a customer's message does."""
    if _COMMAND.fullmatch(text := _ends(text.strip())):
        return CustomerWords("small_talk")
    words = _words(_DRAWN_OUT.sub(r"\1", text))
    cues = _without_exceptions(list(find_cues(words)))
    roles = {cue.role for cue in cues}
    known = {at for cue in cues if cue.role in _NO_REQUEST for at in range(cue.start, cue.end)}
    known |= _find_names(text, words, cues)
    rest = [word for at, word in enumerate(words) if at not in known and word[0].isalnum()]
    # A "no" inside "no problem" is none, nor is the "bad" in "not bad".
    alone = set() if rest else _longest(cues)
    grumbles = not rest and "grumble" in _longest([cue for cue in cues if cue.role != "no"])
    complains = "complaint" in roles or grumbles
    wants_person = "wants_person" in roles or "person" in alone
    is_question = "?" in words or "question" in roles
    act: CustomerAct
    if wants_person and len(_topic(rest) - _topic(_covered(words, cues, "vague"))) < _MAX_BESIDE:
        act = "wants_person"
    elif complains and (not rest or ("?" not in words and len(_topic(rest)) < _MAX_BESIDE)):
        act = "complaint"
    elif not rest:
        act = "no" if "no" in alone else "yes" if "yes" in alone else "small_talk"
    elif not any(map(str.isalpha, rest)):
        act = "detail"
    else:
        act = "question" if is_question else "closing" if "thanks" in roles else "statement"
    thanks = "thanks" in roles and not (complains or wants_person)
    agrees = _has_plain_yes(words, cues)
    may_greet = act == "statement" and len(rest) <= 1 + ("greeting" in roles)
    rephrases = "rephrase" in roles
    return CustomerWords(act, complains, wants_person, thanks, agrees, may_greet, rephrases)


def read_reply(text: str, after_call: bool = False) -> Reply:
    """Return what a reply of the assistant's does.

    After a call of the business's own tools, "I could not find that" reports the call's result. It
    is then no admission, and if the reply says no more, the customer has to try something else.
    """
    admission = ""
    informs = asks_back = proposes = refuses_outright = False
    seen: set[str] = set()
    for sentence in filter(str.strip, _SENTENCE_END.split(_ends(text))):
        words = _words(sentence)
        cues = _without_exceptions(list(find_cues(words)))
        roles = {cue.role for cue in cues}
        is_conditional = any(cue[:2] == ("condition", 1) for cue in cues)
        is_offer = "offer" in roles or ("stalls" in roles and "?" in words)
        proposes = "?" in words and not is_offer
        seen |= roles
        admits = "no_answer" in roles or ("lacks" in roles and not after_call)
        if not is_conditional and (admits or ("refers" in roles and not informs)):
            admission = admission or sentence
        elif is_offer:
            continue
        elif "needs" in roles or ("?" in words and not (informs or admission)):
            asks_back = True
        elif not (asks_back or "lacks" in roles or _is_courtesy(words, cues)):
            refuses_outright |= not informs and _is_in_last_clause(words, cues, "refuses")
            informs = True
    asks_back |= "lacks" in seen and not (informs or admission)
    # "Sure" may answer a question, and so may a sentence that begins or ends politely.
    is_empty = bool(seen & {"greeting", "apology"}) and not seen & {"courtesy", "lead_in", "offer"}
    says_more = informs or asks_back or ("lead_in" in seen and "stalls" not in seen)
    return Reply(
        admission,
        informs,
        asks_back,
        proposes,
        stalls=("stalls" in seen or is_empty) and not informs,
        refuses="refuses" in seen,
        refuses_outright=refuses_outright,
        apologizes="appeases" in seen or ("apology" in seen and not says_more),
        welcomes=seen >= {"greeting", "stalls"} and text.count("?") == 1,
    )


def topic_words(text: str) -> frozenset[str]:
    """Return the stems of the words that say what a message is about."""
    return _topic(_words(_ends(text)))


def _topic(words: list[str]) -> frozenset[str]:
    telling = (word for word in words if len(word) > 2 or word.isdigit())
    return frozenset(word[:_STEM] for word in telling if word not in _STOP_WORDS)


def _ends(text: str) -> str:
    half = _MAX_READ // 2
    return text if len(text) <= _MAX_READ else f"{text[:half]}\n{text[-half:]}"


def _words(text: str) -> list[str]:
    """Return a text's words between two pauses. An address counts as a number does."""
    return [PAUSE, *split_words(_ADDRESS.sub("0", text) if "@" in text or "/" in text else text)]


def _without_exceptions(cues: list[Cue]) -> list[Cue]:
    """Drop the cues that share a word with a phrase listed as their exception."""
    barred = {
        (role, at)
        for cue in cues
        for role in _EXCEPTIONS.get(cue.role, ())
        for at in range(cue.start, cue.end)
    }
    if not barred:
        return cues
    return [c for c in cues if not any((c.role, at) in barred for at in range(c.start, c.end))]


def _covered(words: list[str], cues: list[Cue], role: str) -> list[str]:
    return [word for cue in cues if cue.role == role for word in words[cue.start : cue.end]]


def _find_names(text: str, words: list[str], cues: list[Cue]) -> set[int]:
    """Return the positions of the names that are greeted, as in "Hello Ada"."""
    after = {c.end for c in cues if c.role == "greeting" and words[c.end + 1 :][:1] == [PAUSE]}
    capitalized = split_words(" ".join(filter(str.istitle, text.split()))) if after else []
    return {at for at in after if words[at] in capitalized}


def _is_in_last_clause(words: list[str], cues: list[Cue], role: str) -> bool:
    rests = (dropwhile(PAUSE.__ne__, words[cue.end :]) for cue in cues if cue.role == role)
    return any(not any(map(str.isalnum, rest)) for rest in rests)


def _longest(cues: list[Cue]) -> set[str]:
    """Return the roles of the cues that are not part of a longer one."""
    roles, span = set(), (0, 0)
    for cue in sorted(cues, key=lambda cue: (cue.start, -cue.end)):
        if cue.role in _NO_REQUEST and (cue.end > span[1] or (cue.start, cue.end) == span):
            roles.add(cue.role)
            span = cue.start, cue.end
    return roles


def _has_plain_yes(words: list[str], cues: list[Cue]) -> bool:
    """Return whether a clause is a yes, with no more than a "please" after it."""
    ends = {cue.start: cue.end for cue in cues if cue.role == "small_talk"}
    yeses = (cue for cue in cues if cue.role == "yes" and words[cue.start - 1] == PAUSE)
    stops = (end for cue in yeses for end in (cue.end, ends.get(cue.end, cue.end)))
    return any(PAUSE in words[end : end + 1] for end in stops)


def _is_courtesy(words: list[str], cues: list[Cue]) -> bool:
    """Return whether a sentence of a reply only leads up to something. A yes or no does not."""
    if len(words) <= _MAX_LEAD_IN and any(cue.role in ("lead_in", "stalls") for cue in cues):
        return True
    polite = (cue for cue in cues if cue.role in ("small_talk", "thanks", "courtesy", "apology"))
    known = {at for cue in polite for at in range(cue.start, cue.end)}
    rest = [word for at, word in enumerate(words) if at not in known and word[0].isalnum()]
    is_name = bool(known) and len(rest) == 1 and words[-3:-1] == [rest[0], PAUSE]  # "Thanks, Mia."
    return not rest or is_name
