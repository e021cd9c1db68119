"""Detects messages that ask for nothing: a greeting, thanks, or giving up."""

import re
from typing import Literal

from deskhand.keyless.intents import (
    find_intents,
    has_negation,
    is_question,
    makes_request,
    reports_problem,
)
from deskhand.keyless.similarity import Similarity
from deskhand.keyless.words import detector, word_re

SmallTalk = Literal["greeting", "thanks"]

_GREETING = word_re(
    r"hello|hi|hey|hallo|moin|servus|grüß gott|how are you|"
    r"how'?s it going|howdy|hiya|wie geht(?:'?s| es (?:dir|ihnen))|"
    r"good (?:morning|afternoon|evening|day)|guten (?:morgen|tag|abend)"
)
_FRIENDLY = word_re(
    r"hope|lovely|nice|great|love|happy|beautiful|hoffe|herrlich|schöne?[nrs]?|toll|super|freue?"
)
_THANKS = word_re(r"thanks?|thx|cheers|(?:good)?bye|danke?|dankeschön|tschüss|auf wiedersehen")
_ABOUT_ME = word_re(
    r"who are you|what (?:can|do) you (?:do|help(?: me)? with)(?: for me)?|"
    r"(?:can you )?help(?: me)?|are you (?:an? )?(?:real person|human|bot|robot|ai)|"
    r"i have a question|wer (?:bist du|sind sie)|"
    r"(?:was|wobei) (?:kannst du|können sie)(?: mir| alles)?(?: helfen| tun)?|hilfe|"
    r"(?:bist du|sind sie) eine? (?:mensch|bot|roboter|ki)|ich habe eine frage"
)
_WHAT_AM_I = word_re(
    r"(?:are you|is this|am i (?:talking|speaking|chatting|writing) (?:to|with)|bist du|sind sie|"
    r"ist das|(?:spreche|rede|schreibe|chatte) ich) (?:\w+ ){0,4}"
    r"(?:(?:chat)?bot|robot|ai|human|real(?= person|\?)|mensch(?:en)?|roboter|ki|echt(?=\?))"
)
_FILLER = word_re(
    r"there|you|very|so|much|a lot|many|great|perfect|ok|okay|and|that's all|for (?:your|the) help|"
    r"vielen|schön|sehr|super|prima|und|alles klar|für (?:die|ihre|deine) hilfe|"
    r"that(?:'s| is| was) (?:all|it|helpful)|that helps|have an? \w+ (?:day|evening|weekend)|today|"
    r"doing|all|again|lovely|brilliant|awesome|no|nein|das war(?:'?s| es| alles)|ihnen|dir|heute|"
    r"(?:einen )?schöne[ns] (?:tag|abend|wochenende)|noch|herzlichen|lieben|zusammen|perfekt"
)
_EXAMPLES: dict[SmallTalk, tuple[str, ...]] = {
    "greeting": ("Hello, how are you doing?", "Hi, is anybody there?", "Good morning to you!"),
    "thanks": (
        "Thank you, that was very helpful.",
        "That is all I needed, goodbye.",
        "Have a nice day!",
        "Okay, good to know.",
    ),
}
gives_up = detector(
    r"never ?mind|forget (?:it|that)|cancel (?:it|that)|no,? thanks?|^(?:cancel|stop|no|nein)\W*$|"
    r"leave it|changed my mind|lass(?:en sie)? (?:es|das|mal)|(?:hat sich|schon) erledigt|"
    r"abbrechen|vergiss (?:es|das)|vergessen sie (?:es|das)|doch nicht|nein,? danke"
)


def asks_about_assistant(message: str) -> bool:
    return bool(_WHAT_AM_I.search(message)) or _says_only(_ABOUT_ME, _GREETING.sub("", message))


async def nearest_small_talk(message: str, similarity: Similarity) -> tuple[SmallTalk, float]:
    """Return the most similar kind of small talk and its score, for wordings without a pattern."""
    examples = [(kind, text) for kind, texts in _EXAMPLES.items() for text in texts]
    alike = await similarity.compare([message], [text for _, text in examples])
    if alike is None or re.search(r"\d", message):
        return "greeting", 0
    return examples[int(alike.argmax())][0], float(alike.max())


def is_greeting(message: str) -> bool:
    return _says_only(_GREETING, message)


def is_pleasantry(message: str) -> bool:
    """Return whether the message is a friendly exclamation, such as "Hi, lovely weather today!"."""
    wants = is_question(message) or makes_request(message) or find_intents(message)
    complains = reports_problem(message) or has_negation(message)
    return bool("!" in message and _FRIENDLY.search(message) and not (wants or complains))


def is_thanks(message: str) -> bool:
    return _says_only(_THANKS, message)


def mentions_thanks(message: str) -> bool:
    return bool(_THANKS.search(message))


def _says_only(phrase: re.Pattern[str], message: str) -> bool:
    rest, count = phrase.subn("", message)
    return count > 0 and not re.search(r"\w", _FILLER.sub("", rest))
