"""Recognises a plain yes or no. Anything more than that, such as "yes, but at 8", is neither."""

import re

_YES = (
    "yes, yeah, yep, yup, y, sure, ok, okay, confirm, confirmed, i confirm, correct, go ahead, "
    "do it, that's right, that's correct, sounds good, "
    "ja, jawohl, jo, jep, genau, gern, gerne, passt, das passt, stimmt, das stimmt, richtig, klar, "
    "einverstanden, in ordnung, bestätigen, bestätigt, ich bestätige, "
    "oui, d'accord, sí, si, sì, vale, sim, tak, так, да, evet, 👍, ✅"
)
_NO = (
    "no, nope, n, cancel, stop, don't, do not, decline, rather not, never mind, "
    "nein, nee, nö, abbrechen, stopp, lieber nicht, doch nicht, bitte nicht, "
    "non, não, nie, ні, нет, hayır, 👎, ❌"
)
_POLITE = (
    "please, thanks, thank you, bitte, danke, vielen dank, merci, s'il vous plaît, gracias, "
    "por favor, grazie, будь ласка, дякую, пожалуйста, спасибо"
)
_LONGEST = 80
# Punctuation, and the marks that give an emoji its colour. A question mark stays, and spoils it.
_BETWEEN_WORDS = re.compile(r"[\s.,!¡\ufe0f\U0001f3fb-\U0001f3ff]+")


def _only(phrases: str) -> re.Pattern[str]:
    word, polite = ("|".join(map(re.escape, each.split(", "))) for each in (phrases, _POLITE))
    return re.compile(rf"(?:(?:{polite}) )*(?:{word}) (?:(?:{word}|{polite}) )*")


_PLAIN = {True: _only(_YES), False: _only(_NO)}


def plain_answer(text: str) -> bool | None:
    words = _BETWEEN_WORDS.sub(" ", text.lower().replace("’", "'")).strip() + " "
    if len(words) > _LONGEST:
        return None
    return next((answer for answer, pattern in _PLAIN.items() if pattern.fullmatch(words)), None)
