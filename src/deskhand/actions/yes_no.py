"""Recognises a plain yes or no. Anything more than that, such as "yes, but at 8", is neither."""

import re

_FINE = r"(?:all )?(?:correct|right|fine|good|perfect|great)"
_YES = (
    r"yes|yeah|yep|yup|y|sure|ok|okay|(?:i )?confirm|confirmed|go ahead|do (?:it|that)|please do|"
    r"absolutely|definitely|exactly|of course|correct|that works|perfect|perfekt|"
    rf"(?:(?:that|it|everything)(?:'s| is| looks)|sounds|looks|all) {_FINE}|"
    r"ja|jawohl|jo|j[aeu]pp?|genau|gerne?|klar|einverstanden|in ordnung|bestätigen|bestätigt|"
    r"ich bestätige|(?:(?:das|so|alles) )?(?:passt|stimmt)(?: es| das)?(?: alles)?(?: so)?|"
    r"(?:das ist |so ist es )?(?:alles |so )?(?:richtig|korrekt)(?: so)?|"
    r"(?:mach|machen sie) das(?: so)?|"
    r"oui|d'accord|sí|si|sì|vale|sim|tak|так|да|evet|👍|✅"
)
_NO = (
    r"no|nope|n|cancel|stop|don't|do not|decline|rather not|never mind|"
    r"nein|nee|nö|abbrechen|stopp|lieber nicht|doch nicht|bitte nicht|"
    r"non|não|nie|ні|нет|hayır|👎|❌"
)
_POLITE = (
    r"please|(?:many )?thanks(?: a lot)?|thank you(?: very much| so much)?|cheers|"
    r"bitte|danke(?: schön| sehr)?|vielen dank|merci|s'il vous plaît|gracias|"
    r"por favor|grazie|будь ласка|дякую|пожалуйста|спасибо"
)
# These may stand beside a yes, but are none by themselves.
_BESIDE_A_YES = (
    r"great|lovely|brilliant|good|fine|that one|that's (?:it|the one)|i'm sure|i am|"
    r"unfortunately|sadly|i'm afraid so|super|prima|wunderbar|gut|sehr|leider|so|"
    r"den|die|das|diesen?"
)
_REGRET = r"sorry|actually|leider"
_CANCEL = r"cancel|delete|stornieren|absagen|kündigen|löschen"
_CHANGE = r"change|move|reschedule|update|ändern|verschieben|umbuchen"
_MAKE = (
    r"book|reserve|order|send|submit|"
    r"buchen|reservieren|bestellen|eintragen|abschicken|melden|anmelden"
)
_LONGEST = 80
# Punctuation, and the marks that give an emoji its colour. A question mark stays, and spoils it.
_BETWEEN_WORDS = re.compile(r"[\s.,!¡\ufe0f\U0001f3fb-\U0001f3ff]+")


def plain_answer(text: str, tool: str = "") -> bool | None:
    """`tool` is the name of the one in question: "yes, cancel it" agrees only if that cancels."""
    words = _BETWEEN_WORDS.sub(" ", text.lower().replace("’", "'")).strip() + " "
    if len(words) > _LONGEST:
        return None
    verbs = _verbs_for(tool)
    own_verb = rf"(?:and )?(?:{verbs})(?: it| that| them| sie(?: das| es| ihn)?)?"
    # "Book it" needs no yes. "Cancel it" and "change it" may be about the request itself.
    makes = verbs == _MAKE and re.search(f"{verbs}|rent|create|schedule|mieten", tool)
    yes = f"{_YES}|{own_verb}" if makes else _YES
    if _says_only(words, yes, before=_BESIDE_A_YES, after=f"{_BESIDE_A_YES}|{own_verb}"):
        return True
    return False if _says_only(words, _NO, before=_REGRET, after=_REGRET) else None


def _says_only(words: str, answer: str, *, before: str, after: str) -> bool:
    # No going back over phrases that overlap, which would take exponential time.
    pattern = rf"(?:(?:{_POLITE}|{before}) )*?(?:{answer}) (?:(?:{answer}|{_POLITE}|{after}) )*+"
    return bool(re.fullmatch(pattern, words))


def _verbs_for(tool: str) -> str:
    # An English name begins with its verb, and a German one ends with it.
    name = tool.removeprefix("custom_")
    for verbs in (_CANCEL, _CHANGE):
        if re.search(rf"^(?:{verbs})(?:_|$)|_(?:{verbs})$", name):
            return verbs
    return _MAKE
