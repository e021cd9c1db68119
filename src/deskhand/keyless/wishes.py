"""Wishes that are clear from their wording, so that no model has to guess them."""

import re

from deskhand.keyless.words import whole, yes_or_no

_REAL = r"(?:real|live|actual|human)"
_STAFF = r"(?:human(?: being)?|agent|operator|representative|manager|supervisor|employee)"
_ANYONE = (
    rf"(?:(?:an?|the|your|some|one of your) )?(?:{_REAL} )*(?:{_STAFF}s?|person|people|colleague|"
    r"whoever|boss|owner|receptionist|reception|front desk|"
    r"some(?:one|body)|staff|team|member of staff|support|customer (?:service|support|care))"
)
_ECHT = r"(?:(?:echte|richtige|reale|menschliche)[nmr]? )"
_PERSONAL = r"(?:mensch(?:en)?|mitarbeiter(?:in|n)?|(?:kunden)?berater(?:in)?)"
_JEMAND = (
    rf"(?:{_PERSONAL}|person|jemande[mn]|jemand|kundenservice|kundendienst|support|team|"
    r"kolleg\w+|chef\w*)"
)
_PERSON = whole(
    rf"(?:talk|speak|chat) (?:directly )?(?:to|with) (?:{_ANYONE}|an? \w+|one of your?)|"
    r"(?:is there|have you got|do you have) (?:\w+ ){1,4}(?:i|we) (?:can|could) "
    r"(?:talk|speak|chat) (?:to|with)|"
    rf"(?:rather|want|like|prefer|need|can i|could i) (?:\w+ ){{0,6}}(?:to|with|from) an? "
    rf"(?:{_REAL} )*(?:human|{_REAL} person)|"
    r"mit (?:eine[mr]|ihre[mr]|eure[mr]|de[mr]) (?:\w+ ){1,4}(?:sprechen|reden|chatten)|"
    rf"(?:will|möchte|würde|kann ich|lieber) (?:\w+ ){{0,5}}(?:mit|an|von|zu) eine[nmr] "
    rf"{_ECHT}?{_PERSONAL}|"
    rf"(?:connect|transfer|put|pass|hand) me (?:through |over |on )?(?:to|with) "
    rf"(?:{_ANYONE}|one of your)|"
    rf"(?:want|need|like|prefer|get|give|have)(?: me)? an? (?:{_REAL} )*(?:{_STAFF}|{_REAL} person)"
    r"(?= please| now| here| to help|\s*$)|"
    rf"^(?:please )?(?:an? )?(?:{_REAL} )*(?:{_STAFF}|{_REAL} person)(?: please| now)?$|"
    rf"(?:get|give|reach)(?: me)? some(?:one|body)(?= from| on the| real|\s*$)|"
    rf"{_ANYONE} (?:\w+ ){{0,3}}take over|{_JEMAND} (?:\w+ ){{0,3}}übernehmen|"
    rf"(?:geben sie|gib) mir (?:\w+ ){{0,2}}{_JEMAND}|"
    rf"{_JEMAND} (?:\w+ ){{0,3}}(?:sprechen|reden|chatten|verbinden|verbunden)|"
    rf"verbinde(?:n sie)? mich (?:\w+ ){{0,5}}{_JEMAND}|"
    rf"(?:will|möchte|brauche) (?:\w+ )?(?:zu )?eine[nmr]? {_ECHT}?{_PERSONAL}(?= bitte|\s*$)|"
    rf"^(?:bitte )?(?:ein(?:en?)? )?{_ECHT}?{_PERSONAL}(?: bitte)?$|"
    r"parler (?:à|a|avec) (?:une? )?(?:vraie? )?(?:humain|personne|conseill[eè]re?|"
    r"agent|quelqu'un)|"
    r"hablar con (?:una? )?(?:humano|persona|agente|operadora?|alguien)|"
    r"(?:поговорити|говорити|з'єдна\w+(?: мене)?) (?:з|зі|із) (?:жив\w+ )?"
    r"(?:людиною|оператором|менеджером)|^(?:поклич\w* )?оператора?$"
)
_NOT_WISHED = whole(
    r"don'?t|do not|no need|rather not|without|do i|did|"
    r"nicht|kein\w*|ohne|muss ich|pas|no quiero|не"
)
_NOT_WITH_US = whole(
    r"(?:to|with) an? (?:friend|neighbou?r|(?:chat)?bot|robot|machine)|(?:talk|speak) .+ first|"
    r"(?:erst|zuerst|vorher) (?:\w+ )?mit|mit eine[mr] (?:(?:chat)?bot|roboter|maschine|ki)"
)
_CLAUSE_END = re.compile(r"[.,;:!?\n]|\b(?:but|and|aber|und|sondern)\b", re.I)
_AGREES = whole(
    r"yes|yeah|yep|sure|ok|okay|please(?: do)?|go ahead|i would|ja|gerne?|klar|bitte|oui|s[ií]|так"
)
_POLITE = whole(r"thanks|thank you|danke|sehr")
_IMAGE = whole(
    r"(?:picture|photo(?:graph)?|pic|image|map|diagram)s?|bild(?:er)?|fotos?|lageplan|stadtplan|"
    r"anfahrtsskizze|skizze|(?:karte(?= (?:mit|von|vom|zum|zur) ))"
)
_SHOW = whole(
    r"send|show|see|share|got|you have|is there|i (?:get|have a)|like|want|need|please|"
    r"(?:zeig|schick|send)\w*|sehen|haben sie|hast du|habt ihr|gibt es|bitte"
)
_CUSTOMER_SENDS = whole(
    r"(?:i|we|to|i'll|i will) (?:send|show|upload|attach|take)|you (?:need|want|like)|"
    r"(?:kann|soll|darf) ich (?:ihnen|dir|euch)|ich (?:schicke|sende)"
)
_EARLIER = whole(
    r"last (?:time|week)|previously|before|earlier|yesterday|letzte[sn]? (?:mal|woche)|"
    r"zuletzt|neulich|gestern"
)
_TALKED = whole(
    r"discuss(?:ed)?|talk(?:ed)? about|(?:did|have) (?:i|you|we) (?:say|said|tell|told|ask|asked)|"
    r"besprochen|gesprochen|gesagt|gefragt"
)
_PAST_TALK = whole(
    r"(?:last|previous|earlier) (?:conversation|chat)s?|(?:letzte|frühere)[nms]? (?:gespräch|chat)"
)
_OPEN_QUESTION = whole(
    r"(?:^|(?<=[,.!] ))(?:how|what|when(?! (?:i|we|it)\b)|where|why|which(?! (?:is|was)\b)|wie|"
    r"was(?! (?:it|an?|the)\b)|wann|wo|warum|welche[nmrs]?|(?:do|are) you|(?:is|are) there|"
    r"kann man|gibt(?: es|s)|habt ihr|haben sie)|^(?:who|wer)"
)
_HOW_TO = whole(r"how (?:often )?(?:do|can|should) (?:i|we)|how to|wie (?:oft|\w+ (?:ich|man))")
_ABOUT_US = whole(
    r"(?:are|do) you|(?:habt|seid|bietet|verkauft|kauft|nehmt) ihr|"
    r"(?:haben|sind|öffnen|schließen|bieten|verkaufen|kaufen|nehmen) sie"
)
_CORRECTS = whole(
    r"sorry|actually|meant?|instead|rather|make (?:it|that)|wrong|typo|oops|wait|try|then|^no|"
    r"entschuldigung|meinte|lieber|doch|statt\w*|sondern|falsch|vertippt|moment|dann|^nein"
)
_FOLLOWS_UP = whole(
    r"^(?:(?:\w+ )?\w+[.,!]+ |ok(?:ay)? |thanks |danke )?(?:and|und|(?:what|how) about|was ist mit)"
)
_PRONOUN = whole(
    r"it|that|this one|them|ihn|da(?:von|zu|mit|für|bei)|d(?:en|er|ie|as)(?=(?: an| ab)?\?)"
)
_MINE = whole(r"my|our|mein\w*|unser\w*|am i|(?:do|have) i (?!have to|need)\w+|(?:habe|bin) ich")
_QUESTION = re.compile(r"(?<![^.!?])[^.!?]+\?")
_A_NEW_ONE = whole(r"an?|another|eine?[nmrs]?")
_SUPPOSES = whole(
    r"(?:if|when) (?:i|we)|if (?:my|our|you(?! (?:could|can|would|have)))|"
    r"(?:wenn|falls) (?:ich|wir|man|mein\w*|unser\w*)|"
    r"how (?:late|early|long) (?:can|may|do) (?:i|we)|(?:bis|ab) wann (?:kann|können|darf|muss)|"
    r"would it cost|würde (?:\w+ ){1,6}kosten|"
    r"policy|muss (?:ich|man)|(?:i|we) have to"
)


def wants_person(message: str) -> bool:
    for clause in _CLAUSE_END.split(message.replace("\u2019", "'")):
        clause = " ".join(clause.split())
        wish = None if _NOT_WITH_US.search(clause) else _PERSON.search(clause)
        if wish and not _NOT_WISHED.search(clause, 0, wish.end()):
            return True
    return False


def only_agrees(message: str) -> bool:
    rest, count = _AGREES.subn("", message)
    return count > 0 and not re.search(r"\w", _POLITE.sub("", rest))


def begins_with_yes(message: str) -> bool:
    return yes_or_no(message) is True and not is_question(message)


def wanted_image(message: str) -> str | None:
    """The customer's word for it, such as "map"."""
    word = _IMAGE.search(message)
    asks = _SHOW.search(message) or (word and word.start() <= len("a "))
    return word[0] if word and asks and not _CUSTOMER_SENDS.search(message) else None


def asks_about_the_past(message: str) -> bool:
    refers = _PAST_TALK.search(message) or (_EARLIER.search(message) and _TALKED.search(message))
    return bool(refers) and is_question(message)


def is_question(message: str) -> bool:
    return "?" in message or bool(_OPEN_QUESTION.search(message))


def asks_about_the_business(message: str) -> bool:
    return is_question(message) and bool(_ABOUT_US.search(message))


def corrects(message: str) -> bool:
    return bool(_CORRECTS.search(message))


def follows_up(message: str) -> bool:
    return bool(_FOLLOWS_UP.search(message))


def refers_back(message: str) -> bool:
    return follows_up(message) or bool(_PRONOUN.search(message))


def points_at_it(message: str) -> bool:
    return follows_up(message) and bool(_PRONOUN.search(message))


def asks_for_the_rules(message: str) -> bool:
    return bool(_HOW_TO.search(message) or _SUPPOSES.search(message))


def is_about_mine(message: str) -> bool:
    """Not if "my" only sets the scene, as in "I lost my card. How much is a new one?"."""
    questions = " ".join(_QUESTION.findall(message))
    general = _A_NEW_ONE.search(questions) and not _MINE.search(questions)
    return bool(_MINE.search(message)) and not general


def negates(message: str) -> bool:
    return bool(_NOT_WISHED.search(message))
