"""Intent detection by English and German patterns, so that no model has to guess."""

import re
from enum import Enum, auto

from deskhand.keyless.glossary import concepts
from deskhand.keyless.words import content_words, detector, humanize, parse_yes_no, word_re
from deskhand.llm.interface import ToolSpec


class Intent(Enum):
    """What a message or a tool sets out to do. To an embedder, booking and cancelling are alike."""

    CANCEL = auto()
    CHANGE = auto()
    CREATE = auto()
    LOOKUP = auto()


_NOT_A_NOUN = r"(?<!my )(?<!the )(?<!our )(?<!an )(?<!of )(?<!for )(?<!that )(?<!this )"
_NOT_A_NOUN += r"(?<!did i )(?<!did we )(?<!left to )(?<!available to )(?<!free to )"
_NOT_A_NOUN += r"(?<!\ba )(?<!your )(?<!wrong )(?<!other )(?<!which )"
_TAKE_OUT = word_re(
    r"take (?:\S+ ){1,4}(?:off|out)|(?:nehm|nimm|trag)\w* .{1,60} (?:raus|heraus|aus(?! \w))"
)
_VERBS = {
    Intent.CANCEL: word_re(
        r"cancels?|cancell?ing|call off|delete|remove|terminate|unsubscribe|"
        r"can(?:'|no)t (?:make|come)|"
        r"stornier(?:e|en|ung)|storno|absagen?|abzusagen|sag\w* .{1,60} ab|kündig(?:e|en|ung)|"
        r"löschen?|abbestellen|abmelden|streichen?|austragen|scrap|"
        rf"{_TAKE_OUT.pattern}"
    ),
    Intent.CHANGE: word_re(
        r"(?<!oil )(?<!tyre )(?<!tire )(?<!wheel )(?<!\ba )changes?|"
        r"moves?|reschedules?|rebook|push|lower|raise|"
        r"increase|reduce|adjust|upgrade|senken?|erhöhen?|anpassen|setz(?:e|en|t)|"
        r"postpone|updates?(?! on)|switch|extends?|renews?|"
        r"änder(?:e|n|ung)|verschieben?|verlegen?|umbuchen|aktualisieren?|wechseln?|verlängern?"
    ),
    Intent.CREATE: word_re(
        rf"{_NOT_A_NOUN}(?:book|reserve|schedule|register|sign (?:me )?up|enrol+|create|report|"
        r"submit|request|buy|rent|hire|place an?)|(?:to|i|please|and) order|"
        r"^order(?= an? |\s\d\d? )|put (?:\S+ ){1,4}(?:aside|down)|"
        r"(?:i|we)(?:'ll| will) take|make an?|(?:to|i) return|send (?:\S+ ){0,4}back|"
        r"zurück(?:schicken|senden|geben)|trag\w* .{1,60} ein|"
        r"buch(?:e|en|t)|reservieren?|bestellen?|vereinbaren?|anmelden|melden?|mieten|kaufen|nehmen?|"
        r"beantragen|eintragen|ausmachen|durchgeben|anlegen|erfassen|notieren|einreichen|"
        r"send (?:some(?:one|body)|in)|(?:please|to|you) (?:record|log|add|file|arrange|set up)"
    ),
    Intent.LOOKUP: word_re(
        r"^(?:when|where|what|who|wann|wo|was|wer)|status|"
        r"check(?![- ](?:in|out))|look(?:ing)? up|track|find|show|list|where(?:'s| is| are)|"
        r"when (?:is|will|does)|how much|what(?:'s| is| are)|which|available|availability|"
        r"(?<!feel )free|(?:any \w+|got) left|in stock|do (?:i|you) have|is there|are there|"
        r"prüfen?|nachsehen|nachschauen|zeigen?|wo (?:ist|bleibt)|wann (?:ist|kommt|wird|habe)|"
        r"wie (?:viel|hoch)|was kostet|welche[nrs]?|frei(?:e[nrs]?)?|verfügbar|stand|gibt es|"
        r"auf lager|vorrätig|wie weit|neues|neuigkeiten|any (?:news|updates?)|how (?:many|far)|"
        r"wondering (?:when|where)|(?:ready|yet|fertig)(?=\?)"
    ),
}


reports_problem = detector(
    r"broken?|leak(?:s|ing|y)?|damaged|faulty|stuck|dead|dripping|flat|cracked|is (?:down|out)|"
    r"(?:not|n.t|stopped) work(?:ing)?|(?:doesn|isn|won).?t (?:work|start|turn|open|close)\w*|"
    r"kaputt|defekt|undicht|tropft|klemmt|ausgefallen|beschädigt|"
    r"(?:geht|funktioniert|läuft) (?:\w+ ){0,3}nicht|(?:bleibt|ist) kalt"
)
_PLACED = word_re(r"(?:i|we)(?:.ve| have)? (?:ordered|booked|reserved)|bestellt|gebucht|reserviert")
_TITLE_VERBS = concepts(
    "look lookup check find search show list fetch view current details info information status "
    "create change update cancel abrufen abfragen anzeigen prüfen suchen finden aktuelle ändern"
)
requests_lookup = detector(
    r"(?:you|please) (?:\w+ )?(?:check|look|search)|nach(?:sehen|schauen|gucken)|"
    r"(?:sie|du|ihr|bitte) (?:\w+ ){0,4}(?:prüfen|schauen|checken)"
)
_MAY_I = word_re(r"can|could|may|possible|need|kann|könnt\w*|können|geht|möglich|brauche")
_REQUEST = word_re(r"(?:want|like|need) to|please|pls|(?:can|could) you|möchte|will|würde|bitte")


def mentions_placed_order(message: str) -> bool:
    return bool(_PLACED.search(message)) and Intent.CREATE not in find_intents(message)


def is_pure_question(message: str) -> bool:
    """Return whether the message is a question that requests nothing."""
    requests = _REQUEST.search(message) or _MAY_I.search(message) or reports_problem(message)
    return "?" in message and not requests and not find_intents(message)


def makes_request(message: str) -> bool:
    """Return whether the message requests something other than a lookup, whatever its verb."""
    return bool(_REQUEST.search(message)) and not _VERBS[Intent.LOOKUP].search(message)


def find_intents(message: str) -> set[Intent]:
    text = message.replace("\u2019", "'")
    intents = {intent for intent, words in _VERBS.items() if words.search(text)}
    return intents - {Intent.CREATE} if _TAKE_OUT.search(text) else intents


def tool_intent(tool: ToolSpec) -> Intent:
    if not tool.writes:
        return Intent.LOOKUP
    named = find_intents(f"{humanize(tool.name)}. {tool.title}")
    return next((each for each in (Intent.CANCEL, Intent.CHANGE) if each in named), Intent.CREATE)


def tool_subject(tool: ToolSpec) -> set[str]:
    """Return what a tool is about: {"invoice"} for "Look up an invoice"."""
    return concepts(tool.title) - _TITLE_VERBS


# Dialogue acts: agreement, questions, corrections and follow-ups.
NEGATION = word_re(
    r"don'?t|do not|no need|rather not|without|do i|did|"
    r"nicht|kein\w*|ohne|muss ich|pas|no quiero|не"
)
_AGREES = word_re(
    r"yes|yeah|yep|sure|ok|okay|please(?: do)?|go ahead|i would|ja|gerne?|klar|bitte|oui|s[ií]|так"
)
_POLITE = word_re(r"thanks|thank you|danke|sehr")
_IMAGE = word_re(
    r"(?:picture|photo(?:graph)?|pic|image|map|diagram)s?|bild(?:er)?|fotos?|lageplan|stadtplan|"
    r"anfahrtsskizze|skizze|(?:karte(?= (?:mit|von|vom|zum|zur) ))"
)
_SHOW = word_re(
    r"send|show|see|share|got|you have|is there|i (?:get|have a)|like|want|need|please|"
    r"(?:zeig|schick|send)\w*|sehen|haben sie|hast du|habt ihr|gibt es|bitte"
)
_CUSTOMER_SENDS = word_re(
    r"(?:i|we|to|i'll|i will) (?:send|show|upload|attach|take)|you (?:need|want|like)|"
    r"(?:kann|soll|darf) ich (?:ihnen|dir|euch)|ich (?:schicke|sende)"
)
_EARLIER = word_re(
    r"last (?:time|week)|previously|before|earlier|yesterday|letzte[sn]? (?:mal|woche)|"
    r"zuletzt|neulich|gestern"
)
_TALKED = word_re(
    r"discuss(?:ed)?|talk(?:ed)? about|(?:did|have) (?:i|you|we) (?:say|said|tell|told|ask|asked)|"
    r"besprochen|gesprochen|gesagt|gefragt"
)
_PAST_TALK = word_re(
    r"(?:last|previous|earlier) (?:conversation|chat)s?|(?:letzte|frühere)[nms]? (?:gespräch|chat)"
)
_OPEN_QUESTION = word_re(
    r"(?:^|(?<=[,.!] ))(?:how|what|when(?! (?:i|we|it)\b)|where|why|which(?! (?:is|was)\b)|wie|"
    r"was(?! (?:it|an?|the)\b)|wann|wo|warum|welche[nmrs]?|(?:do|are) you|(?:is|are) there|"
    r"kann man|gibt(?: es|s)|habt ihr|haben sie)|^(?:who|wer)"
)
_HOW_TO = word_re(r"how (?:often )?(?:do|can|should) (?:i|we)|how to|wie (?:oft|\w+ (?:ich|man))")
_ABOUT_US = word_re(
    r"(?:are|do) you|(?:habt|seid|bietet|verkauft|kauft|nehmt) ihr|"
    r"(?:haben|sind|öffnen|schließen|bieten|verkaufen|kaufen|nehmen) sie"
)
is_correction = detector(
    r"sorry|actually|meant?|instead|rather|make (?:it|that)|wrong|typo|oops|wait|try|then|^no|"
    r"entschuldigung|meinte|lieber|doch|statt\w*|sondern|falsch|vertippt|moment|dann|^nein"
)
is_follow_up = detector(
    r"^(?:(?:\w+ )?\w+[.,!]+ |ok(?:ay)? |thanks |danke )?(?:and|und|(?:what|how) about|was ist mit)"
)
_PRONOUN = word_re(
    r"it|that|this one|them|ihn|da(?:von|zu|mit|für|bei)|d(?:en|er|ie|as)(?=(?: an| ab)?\?)"
)
_POSSESSIVE = word_re(
    r"my|our|mein\w*|unser\w*|am i|(?:do|have) i (?!have to|need)\w+|(?:habe|bin) ich"
)
_QUESTION = re.compile(r"(?<![^.!?])[^.!?]+\?")
_INDEFINITE = word_re(r"an?|another|eine?[nmrs]?")
_HYPOTHETICAL = word_re(
    r"(?:if|when) (?:i|we)|if (?:my|our|you(?! (?:could|can|would|have)))|"
    r"(?:wenn|falls) (?:ich|wir|man|mein\w*|unser\w*)|"
    r"how (?:late|early|long) (?:can|may|do) (?:i|we)|(?:bis|ab) wann (?:kann|können|darf|muss)|"
    r"would it cost|würde (?:\w+ ){1,6}kosten|"
    r"policy|muss (?:ich|man)|(?:i|we) have to"
)


def is_bare_yes(message: str) -> bool:
    rest, count = _AGREES.subn("", message)
    return count > 0 and not re.search(r"\w", _POLITE.sub("", rest))


def begins_with_yes(message: str) -> bool:
    return parse_yes_no(message) is True and not is_question(message)


def requested_image(message: str) -> str | None:
    """Return the customer's word for an image that they ask for, such as "map"."""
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


def refers_back(message: str) -> bool:
    return is_follow_up(message) or bool(_PRONOUN.search(message))


def is_pronoun_follow_up(message: str) -> bool:
    return is_follow_up(message) and bool(_PRONOUN.search(message))


def asks_about_policy(message: str) -> bool:
    return bool(_HOW_TO.search(message) or _HYPOTHETICAL.search(message))


def is_about_own_case(message: str) -> bool:
    """Return whether "my" is the subject, unlike in "I lost my card. How much is a new one?"."""
    questions = " ".join(_QUESTION.findall(message))
    general = _INDEFINITE.search(questions) and not _POSSESSIVE.search(questions)
    return bool(_POSSESSIVE.search(message)) and not general


def has_negation(message: str) -> bool:
    return bool(NEGATION.search(message))


# Search terms: what a customer is looking for, for a tool that searches by a few words.
_ARTICLES = (
    r"(?:(?:still|any|some|an?|the|noch|auch|eigentlich|zufällig|gerade|den|die|das|der|eine?n?) )*"
)
_THING = rf"{_ARTICLES}(?P<thing>[^?!,;\n]+?)"
_STOCKED = (
    r"(?:still |noch |gerade )?(?:in stock|available|da|vorrätig|verfügbar|lieferbar|auf lager|"
    r"im (?:sortiment|angebot|bestand|programm))"
)
_TERM_END = (
    rf"(?= {_STOCKED}\b| (?:in )?(?:at the moment|right now|please)| in\?|[?!,;\n]|\.(?!\w)|$)"
)
_SEARCHES = [
    re.compile(pattern, re.I)
    for pattern in (
        r"\b(?:you (?:still )?(?:have|stock|carry|sell)(?! to)|have you got|"
        r"(?:look|search)(?:ing)? for|"
        r"habt ihr|(?:haben|führen|verkaufen) sie|hast du|suche(?: nach)?) "
        rf"{_THING}{_TERM_END}",
        rf"\b(?:is|are|ist|sind|ob|if|whether) (?!there|es ){_THING} (?:is |are )?{_STOCKED}\b",
    )
]
_VAGUE = word_re(r"certain|particular|specific|something|anything|bestimmte\w?|etwas|was|irgend\w+")


def is_search(message: str) -> bool:
    return any(pattern.search(message) for pattern in _SEARCHES)


def find_search_term(message: str, tool: ToolSpec | None = None) -> str | None:
    """Return "blue kettle" for "Do you have the blue kettle?". The tool's own words are no term."""
    thing = next((match["thing"] for each in _SEARCHES if (match := each.search(message))), None)
    if not thing or _VAGUE.search(thing) or not content_words(thing):
        return None
    is_own = tool and concepts(thing) <= concepts(f"{tool.title} {tool.description}")
    return None if is_own else thing
