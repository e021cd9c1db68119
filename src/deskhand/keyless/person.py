"""A wish for a person, in a wording that no pattern knows."""

import re

from deskhand.keyless import wishes
from deskhand.keyless.meaning import Meaning
from deskhand.keyless.words import whole

_SOMEBODY = whole(
    r"humans?|person|people|some(?:one|body)|any(?:one|body)|staff|agent|advis[eo]r|colleagues?|"
    r"employees?|manager|supervisor|representative|rep|operator|team|reception\w*|(?:chat)?bots?|"
    r"robot|machine|customer (?:service|support|care)|transfer|escalate|put me through|"
    r"mensch\w*|jemand\w*|\w*arbeiter\w*|\w*berater\w*|kolleg\w+|ansprechpartner\w*|personal|"
    r"persönlich|chef\w*|\w+leit(?:ung|er|erin)|vorgesetzte\w*|kunden(?:service|dienst)|empfang|"
    r"rezeption|roboter|maschine|ki|(?:weiter)?verbinden?|durchstellen|weiterleiten"
)
_WISHES = (
    "I want to talk to a real person, not a bot.",
    "Please connect me with one of your staff.",
    "Can a human take over this chat?",
    "Is there a human I can speak to?",
    "I would rather discuss this with an employee.",
    "Please pass this on to a colleague.",
    "Can a colleague of yours handle this?",
    "I need help from a real human.",
    "Get me your manager.",
    "I don't want to chat with a bot.",
    "Ich möchte das mit einem Mitarbeiter besprechen.",
    "Bitte leiten Sie mich an einen Menschen weiter.",
    "Kann sich jemand von Ihnen persönlich darum kümmern?",
)
_MENTIONS = (
    "Can someone come to my home and repair it?",
    "Does anyone on your staff speak Spanish?",
    "Can someone else collect it for me?",
    "Can I bring another person?",
    "Your employee was very friendly.",
    "Am I talking to a real person or a bot?",
    "Hi, is anybody there?",
    "I have to ask my manager first.",
    "Are you hiring staff?",
    "I would like to book an appointment with an adviser.",
    "When is your customer service open?",
    "What is the phone number of your customer service?",
    "Can somebody tell me where my order is?",
    "My machine needs a repair.",
    "I want to transfer money.",
    "Please call me back.",
)
_SENTENCE_END = re.compile(r"(?<=\w{2}[.!?])\s+|,? (?:and|but|und|aber) (?=i\b|ich\b)", re.I)
_REFUSES = whole(
    r"(?:don.?t|do not|no need|without|nicht|kein\w*|ohne)(?! (?:\w+ ){0,5}"
    r"(?:(?:chat)?bot|robot|machine|roboter|maschine|ki)\b)|do i|did|muss ich"
)
_ALIKE = 0.55
_LEAD = 0.04
_MAX_SENTENCES = 4


async def wishes_for_a_person(message: str, meaning: Meaning) -> bool:
    """A sentence must mention somebody, and be more like a wish than like a mere mention."""
    if wishes.wants_person(message):
        return True
    sentences = [
        sentence
        for sentence in _SENTENCE_END.split(message)
        if _SOMEBODY.search(sentence) and not re.search(r"\d", sentence)
        if not all(_refuses(clause) for clause in sentence.split(",") if _SOMEBODY.search(clause))
    ]
    alike = await meaning.compare(sentences[-_MAX_SENTENCES:], [*_WISHES, *_MENTIONS])
    if alike is None:
        return False
    wish, mention = alike[:, : len(_WISHES)].max(axis=1), alike[:, len(_WISHES) :].max(axis=1)
    return bool(((wish >= _ALIKE) & (wish >= mention + _LEAD)).any())


def _refuses(clause: str) -> bool:
    return bool(_REFUSES.search(clause))
