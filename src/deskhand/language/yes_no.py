"""Recognises a plain yes or no. Anything more than that, such as "yes, but at 8", is neither."""

import re

from deskhand.language.verbs import find_verbs, split_names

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
_PRAISE = r"great|lovely|brilliant|good|fine|super|prima|wunderbar|gut|🙏|🙂|😊"
# These may stand beside a yes, but are none by themselves.
_BESIDE_A_YES = (
    rf"{_PRAISE}|that one|that's (?:it|the one)|i'm sure|i am|"
    r"unfortunately|sadly|i'm afraid so|sehr|leider|so|den|die|das|diesen?"
)
_WHOLE_LIST = r"(?:to |do )?(?:both|all)(?: of (?:them|it))?|(?:zu )?(?:beide[ms]?|alle[ms]?)"
_ONE = r"th(?:at|is|e) one|diesen|den|ihn"
_REGRET = r"sorry|actually|leider"
_EXPLICIT = re.compile(
    r"\b(?:y|yes|yeah|yep|yup|confirm\w*|ja|jawohl|bestätig\w*|oui|s[íiì]|sim|tak|так|да|evet)\b"
)
_OBJECT = r"it|that|this|them|those|these|both|sie(?: das| es| ihn)?|es|ihn|das"
_ARTICLE = r"the|my|our|this|that|these|die|den|das|meinen?|mein"
_GO_ON = r"(?:(?:i'd like to|i want to|let's|you can|you may) )?(?:go ahead|proceed)"
_HEDGE = r"maybe|perhaps|probably|i guess|i think so|i suppose|h+m+|vielleicht|wohl|na ja|na gut"
_ANY_VERB = r"book|reserve|order|send|submit|buchen|reservieren|bestellen|abschicken"
_STOP_WORDS = rf"{_OBJECT}|{_ARTICLE}|well|just|now|then|why not|for me|with|dann|mal|jetzt"
_MAX_LENGTH = 80
# Punctuation, and the marks that give an emoji its colour. A question mark stays, so "yes?" fails.
_BETWEEN_WORDS = re.compile(r"[\s.,!¡\ufe0f\U0001f3fb-\U0001f3ff]+")


def plain_answer(
    text: str, *names: str, repeat: bool = False, several: bool = False
) -> bool | None:
    """Return True for a plain yes, False for a plain no, and None for all else.

    `names` are the title and the slug of the tool: "yes, cancel it" agrees only if that cancels. A
    `repeat` needs an explicit yes, since "perfect" may welcome the news that it was done once. For
    `several` requests, a yes that picks out one of them is none.
    """
    words, verbs = _normalize(text), find_verbs(*names)
    if len(words) > _MAX_LENGTH:
        return None
    noun = rf"(?:{_ARTICLE}) (?:{'|'.join(split_names(*names)) or '(?!)'})s?"
    thing = rf"(?: (?:{noun}|{_OBJECT}))?"
    # "The order" would not do here for a cancellation: they may mean to keep it.
    own_names = "|".join(filter(verbs.is_named_by, re.findall(r"\w+", words)))
    action = rf"(?:{_ARTICLE}) (?:request|{own_names or '(?!)'})|it|that|this"
    going_on = rf"{_GO_ON}(?: with (?:{action}))?|(?:i )?confirm (?:{action})"
    yes = rf"{going_on}|{_YES}|(?:{verbs.alone}){thing}"
    own_verb = rf"(?:and |with )?(?:{noun} )?(?:{verbs.after_yes}){thing}"
    after = f"{own_verb}|{_BESIDE_A_YES}|{_WHOLE_LIST}"
    if _says_only(words, yes, before=_BESIDE_A_YES, after=after):
        if several and re.search(rf"\b(?:{_ONE}|(?:{verbs.after_yes}) (?:it|this|that)) ", words):
            return None
        return True if not repeat or _EXPLICIT.search(words) else None
    # "Cancel" is no answer to "Shall I cancel your order?", unless a no stands before it.
    if re.match(rf"(?:(?:{_POLITE}) )*(?:{verbs.after_yes}) ", words):
        return None
    return False if _says_only(words, _NO, before=_REGRET, after=_REGRET) else None


def only_agrees(text: str, *names: str) -> bool:
    """Return whether a message is no more than a yes, thanks or praise."""
    words = _normalize(text)
    polite = len(words) <= _MAX_LENGTH and re.fullmatch(
        rf"(?>(?:(?:{_POLITE}|{_PRAISE}) )+)", words
    )
    return bool(polite or plain_answer(text, *names))


def tries_to_answer(text: str, *names: str) -> bool:
    """Return whether a message is meant as a yes or a maybe, and asks for nothing else."""
    words = _normalize(text)
    answer = f"{_GO_ON}|{_YES}|{_HEDGE}|{_ANY_VERB}|{find_verbs(*names).after_yes}"
    empty = "|".join([_STOP_WORDS, _BESIDE_A_YES, *split_names(*names)])
    is_short = len(words) <= _MAX_LENGTH
    return is_short and (
        bool(plain_answer(text, *names)) or _says_only(words, answer, before=empty, after=empty)
    )


def _normalize(text: str) -> str:
    return _BETWEEN_WORDS.sub(" ", text.lower().replace("’", "'")).strip() + " "


def _says_only(words: str, answer: str, *, before: str, after: str) -> bool:
    # No going back over phrases that overlap, which would take exponential time.
    rest = rf"(?>(?:(?:{answer}|{_POLITE}|{after}) )*)"
    pattern = rf"(?:(?:{_POLITE}|{before}) )*?(?:{answer}) {rest}"
    return bool(re.fullmatch(pattern, words))
