"""Messages that ask for nothing: a greeting, thanks, or giving up."""

import re

from deskhand.llm.guided.words import whole

_GREETING = whole(
    r"hello|hi|hey|hallo|moin|servus|grüß gott|how are you|wie geht(?:'?s| es (?:dir|ihnen))|"
    r"good (?:morning|afternoon|evening|day)|guten (?:morgen|tag|abend)"
)
_THANKS = whole(r"thanks?|thx|cheers|(?:good)?bye|danke?|dankeschön|tschüss|auf wiedersehen")
_FILLER = whole(
    r"there|you|very|so|much|a lot|many|great|perfect|ok|okay|and|that's all|for (?:your|the) help|"
    r"vielen|schön|sehr|super|prima|und|alles klar|für (?:die|ihre|deine) hilfe"
)
_GIVES_UP = whole(
    r"never ?mind|forget (?:it|that)|cancel (?:it|that)|no,? thanks?|^(?:cancel|stop|no|nein)\W*$|"
    r"abbrechen|vergiss (?:es|das)|vergessen sie (?:es|das)|doch nicht|nein,? danke"
)


def only_greets(message: str) -> bool:
    return _says_only(_GREETING, message)


def only_thanks(message: str) -> bool:
    return _says_only(_THANKS, message)


def gives_up(message: str) -> bool:
    return bool(_GIVES_UP.search(message))


def _says_only(phrase: re.Pattern[str], message: str) -> bool:
    rest, count = phrase.subn("", message)
    return count > 0 and not re.search(r"\w", _FILLER.sub("", rest))
