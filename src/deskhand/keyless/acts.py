"""What a message or a tool sets out to do.

To an embedder, booking, moving and cancelling an appointment are all one subject.
"""

from enum import Enum, auto

from deskhand.keyless.glossary import concepts
from deskhand.keyless.words import spoken, whole
from deskhand.llm.interface import ToolSpec


class Act(Enum):
    CANCEL = auto()
    CHANGE = auto()
    CREATE = auto()
    LOOK = auto()


_NOUN = r"(?<!my )(?<!the )(?<!our )(?<!an )(?<!of )(?<!for )(?<!that )(?<!this )"
_NOUN += r"(?<!did i )(?<!did we )(?<!left to )(?<!available to )(?<!free to )"
_NOUN += r"(?<!\ba )(?<!your )(?<!wrong )(?<!other )(?<!which )"
_TAKE_OUT = whole(
    r"take (?:\S+ ){1,4}(?:off|out)|(?:nehm|nimm|trag)\w* .{1,60} (?:raus|heraus|aus(?! \w))"
)
_WORDS = {
    Act.CANCEL: whole(
        r"cancels?|cancell?ing|call off|delete|remove|terminate|unsubscribe|"
        r"can(?:'|no)t (?:make|come)|"
        r"stornier(?:e|en|ung)|storno|absagen?|abzusagen|sag\w* .{1,60} ab|kündig(?:e|en|ung)|"
        r"löschen?|abbestellen|abmelden|streichen?|austragen|scrap|"
        rf"{_TAKE_OUT.pattern}"
    ),
    Act.CHANGE: whole(
        r"(?<!oil )(?<!tyre )(?<!tire )(?<!wheel )(?<!\ba )changes?|"
        r"moves?|reschedules?|rebook|push|lower|raise|"
        r"increase|reduce|adjust|upgrade|senken?|erhöhen?|anpassen|setz(?:e|en|t)|"
        r"postpone|updates?(?! on)|switch|extends?|renews?|"
        r"änder(?:e|n|ung)|verschieben?|verlegen?|umbuchen|aktualisieren?|wechseln?|verlängern?"
    ),
    Act.CREATE: whole(
        rf"{_NOUN}(?:book|reserve|schedule|register|sign (?:me )?up|enrol+|create|report|submit|"
        r"request|buy|rent|hire|place an?)|(?:to|i|please|and) order|^order(?= an? |\s\d\d? )|"
        r"put (?:\S+ ){1,4}(?:aside|down)|"
        r"(?:i|we)(?:'ll| will) take|make an?|(?:to|i) return|send (?:\S+ ){0,4}back|"
        r"zurück(?:schicken|senden|geben)|trag\w* .{1,60} ein|"
        r"buch(?:e|en|t)|reservieren?|bestellen?|vereinbaren?|anmelden|melden?|mieten|kaufen|nehmen?|"
        r"beantragen|eintragen|ausmachen|durchgeben|anlegen|erfassen|notieren|einreichen|"
        r"send (?:some(?:one|body)|in)|(?:please|to|you) (?:record|log|add|file|arrange|set up)"
    ),
    Act.LOOK: whole(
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


_TROUBLE = whole(
    r"broken?|leak(?:s|ing|y)?|damaged|faulty|stuck|dead|dripping|flat|cracked|is (?:down|out)|"
    r"(?:not|n.t|stopped) work(?:ing)?|(?:doesn|isn|won).?t (?:work|start|turn|open|close)\w*|"
    r"kaputt|defekt|undicht|tropft|klemmt|ausgefallen|beschädigt|"
    r"(?:geht|funktioniert|läuft) (?:\w+ ){0,3}nicht|(?:bleibt|ist) kalt"
)
_PLACED = whole(r"(?:i|we)(?:.ve| have)? (?:ordered|booked|reserved)|bestellt|gebucht|reserviert")
_TITLE_VERBS = concepts(
    "look lookup check find search show list fetch view current details info information status "
    "create change update cancel abrufen abfragen anzeigen prüfen suchen finden aktuelle ändern"
)
_LOOK_FOR_ME = whole(
    r"(?:you|please) (?:\w+ )?(?:check|look|search)|nach(?:sehen|schauen|gucken)|"
    r"(?:sie|du|ihr|bitte) (?:\w+ ){0,4}(?:prüfen|schauen|checken)"
)
_MAY_I = whole(r"can|could|may|possible|need|kann|könnt\w*|können|geht|möglich|brauche")
_WISH = whole(r"(?:want|like|need) to|please|pls|(?:can|could) you|möchte|will|würde|bitte")


def tells_of_trouble(message: str) -> bool:
    return bool(_TROUBLE.search(message))


def tells_of_an_order(message: str) -> bool:
    """Of one that is already placed."""
    return bool(_PLACED.search(message)) and Act.CREATE not in acts_in(message)


def asks_to_look(message: str) -> bool:
    return bool(_LOOK_FOR_ME.search(message))


def only_asks(message: str) -> bool:
    """A question that wishes for nothing."""
    wishes = _WISH.search(message) or _MAY_I.search(message) or tells_of_trouble(message)
    return "?" in message and not wishes and not acts_in(message)


def orders_something(message: str) -> bool:
    """A wish with no word of looking up, whatever its verb."""
    return bool(_WISH.search(message)) and not _WORDS[Act.LOOK].search(message)


def acts_in(message: str) -> set[Act]:
    text = message.replace("\u2019", "'")
    acts = {act for act, words in _WORDS.items() if words.search(text)}
    return acts - {Act.CREATE} if _TAKE_OUT.search(text) else acts


def act_of(tool: ToolSpec) -> Act:
    if not tool.writes:
        return Act.LOOK
    named = acts_in(f"{spoken(tool.name)}. {tool.title}")
    return next((act for act in (Act.CANCEL, Act.CHANGE) if act in named), Act.CREATE)


def subject_of(tool: ToolSpec) -> set[str]:
    """{"invoice"} for "Look up an invoice"."""
    return concepts(tool.title) - _TITLE_VERBS
