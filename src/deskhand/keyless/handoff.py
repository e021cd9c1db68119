"""Detects a request for a person, by pattern or by similarity to example requests."""

import re

from deskhand.keyless.intents import NEGATION
from deskhand.keyless.similarity import Similarity
from deskhand.keyless.words import word_re

_REAL = r"(?:real|live|actual|human)"
_STAFF = r"(?:human(?: being)?|agent|operator|representative|manager|supervisor|employee)"
_ANYONE = (
    rf"(?:(?:an?|the|your|some|one of your) )?(?:{_REAL} )*(?:{_STAFF}s?|person|people|colleague|"
    r"whoever|boss|owner|receptionist|reception|front desk|"
    r"some(?:one|body)|staff|team|member of staff|support|customer (?:service|support|care))"
)
_REAL_DE = r"(?:(?:echte|richtige|reale|menschliche)[nmr]? )"
_STAFF_DE = r"(?:mensch(?:en)?|mitarbeiter(?:in|n)?|(?:kunden)?berater(?:in)?)"
_ANYONE_DE = (
    rf"(?:{_STAFF_DE}|person|jemande[mn]|jemand|kundenservice|kundendienst|support|team|"
    r"kolleg\w+|chef\w*)"
)
_ASKS_FOR_PERSON = word_re(
    rf"(?:talk|speak|chat) (?:directly )?(?:to|with) (?:{_ANYONE}|an? \w+|one of your?)|"
    r"(?:is there|have you got|do you have) (?:\w+ ){1,4}(?:i|we) (?:can|could) "
    r"(?:talk|speak|chat) (?:to|with)|"
    rf"(?:rather|want|like|prefer|need|can i|could i) (?:\w+ ){{0,6}}(?:to|with|from) an? "
    rf"(?:{_REAL} )*(?:human|{_REAL} person)|"
    r"mit (?:eine[mr]|ihre[mr]|eure[mr]|de[mr]) (?:\w+ ){1,4}(?:sprechen|reden|chatten)|"
    rf"(?:will|möchte|würde|kann ich|lieber) (?:\w+ ){{0,5}}(?:mit|an|von|zu) eine[nmr] "
    rf"{_REAL_DE}?{_STAFF_DE}|"
    rf"(?:connect|transfer|put|pass|hand) me (?:through |over |on )?(?:to|with) "
    rf"(?:{_ANYONE}|one of your)|"
    rf"(?:want|need|like|prefer|get|give|have)(?: me)? an? (?:{_REAL} )*(?:{_STAFF}|{_REAL} person)"
    r"(?= please| now| here| to help|\s*$)|"
    rf"^(?:please )?(?:an? )?(?:{_REAL} )*(?:{_STAFF}|{_REAL} person)(?: please| now)?$|"
    rf"(?:get|give|reach)(?: me)? some(?:one|body)(?= from| on the| real|\s*$)|"
    rf"{_ANYONE} (?:\w+ ){{0,3}}take over|{_ANYONE_DE} (?:\w+ ){{0,3}}übernehmen|"
    rf"(?:geben sie|gib) mir (?:\w+ ){{0,2}}{_ANYONE_DE}|"
    rf"{_ANYONE_DE} (?:\w+ ){{0,3}}(?:sprechen|reden|chatten|verbinden|verbunden)|"
    rf"verbinde(?:n sie)? mich (?:\w+ ){{0,5}}{_ANYONE_DE}|"
    rf"(?:will|möchte|brauche) (?:\w+ )?(?:zu )?eine[nmr]? {_REAL_DE}?{_STAFF_DE}(?= bitte|\s*$)|"
    rf"^(?:bitte )?(?:ein(?:en?)? )?{_REAL_DE}?{_STAFF_DE}(?: bitte)?$|"
    r"parler (?:à|a|avec) (?:une? )?(?:vraie? )?(?:humain|personne|conseill[eè]re?|"
    r"agent|quelqu'un)|"
    r"hablar con (?:una? )?(?:humano|persona|agente|operadora?|alguien)|"
    r"(?:поговорити|говорити|з'єдна\w+(?: мене)?) (?:з|зі|із) (?:жив\w+ )?"
    r"(?:людиною|оператором|менеджером)|^(?:поклич\w* )?оператора?$"
)
_NOT_WITH_US = word_re(
    r"(?:to|with) an? (?:friend|neighbou?r|(?:chat)?bot|robot|machine)|(?:talk|speak) .+ first|"
    r"(?:erst|zuerst|vorher) (?:\w+ )?mit|mit eine[mr] (?:(?:chat)?bot|roboter|maschine|ki)"
)
_CLAUSE_END = re.compile(r"[.,;:!?\n]|\b(?:but|and|aber|und|sondern)\b", re.I)
_SOMEBODY = word_re(
    r"humans?|person|people|some(?:one|body)|any(?:one|body)|staff|agent|advis[eo]r|colleagues?|"
    r"employees?|manager|supervisor|representative|rep|operator|team|reception\w*|(?:chat)?bots?|"
    r"robot|machine|customer (?:service|support|care)|transfer|escalate|put me through|"
    r"mensch\w*|jemand\w*|\w*arbeiter\w*|\w*berater\w*|kolleg\w+|ansprechpartner\w*|personal|"
    r"persönlich|chef\w*|\w+leit(?:ung|er|erin)|vorgesetzte\w*|kunden(?:service|dienst)|empfang|"
    r"rezeption|roboter|maschine|ki|(?:weiter)?verbinden?|durchstellen|weiterleiten"
)
_REQUESTS = (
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
_REFUSES = word_re(
    r"(?:don.?t|do not|no need|without|nicht|kein\w*|ohne)(?! (?:\w+ ){0,5}"
    r"(?:(?:chat)?bot|robot|machine|roboter|maschine|ki)\b)|do i|did|muss ich"
)
_MIN_SIMILARITY = 0.55
_MARGIN = 0.04
_MAX_SENTENCES = 4


async def wants_handoff(message: str, similarity: Similarity) -> bool:
    """Return whether a pattern matches, or a sentence is more like a request than a mention."""
    if matches_handoff_pattern(message):
        return True
    sentences = [
        sentence
        for sentence in _SENTENCE_END.split(message)
        if _SOMEBODY.search(sentence) and not re.search(r"\d", sentence)
        if not all(_REFUSES.search(part) for part in sentence.split(",") if _SOMEBODY.search(part))
    ]
    alike = await similarity.compare(sentences[-_MAX_SENTENCES:], [*_REQUESTS, *_MENTIONS])
    if alike is None:
        return False
    request = alike[:, : len(_REQUESTS)].max(axis=1)
    mention = alike[:, len(_REQUESTS) :].max(axis=1)
    return bool(((request >= _MIN_SIMILARITY) & (request >= mention + _MARGIN)).any())


def matches_handoff_pattern(message: str) -> bool:
    for clause in _CLAUSE_END.split(message.replace("\u2019", "'")):
        clause = " ".join(clause.split())
        request = None if _NOT_WITH_US.search(clause) else _ASKS_FOR_PERSON.search(clause)
        if request and not NEGATION.search(clause, 0, request.end()):
            return True
    return False
