"""A text in the other language stays as written. Its states and quantities are translated."""

import re

from deskhand.keyless.glossary import translated
from deskhand.keyless.phrases import Phrases
from deskhand.keyless.words import NUMBER_WORDS, whole
from deskhand.llm.language import guess_language

_UNITS = """minute=Minute; minutes=Minuten; hour=Stunde; hours=Stunden; day=Tag; days=Tage;
days=Tagen; working days=Werktage; working days=Werktagen; business days=Werktage; week=Woche;
weeks=Wochen; month=Monat; months=Monate; months=Monaten; year=Jahr; years=Jahre; years=Jahren;
percent=Prozent; per cent=Prozent"""
_PAIRS = [entry.strip().split("=") for entry in _UNITS.split(";")]
_INTO = {
    "de": {pair[0]: pair[1] for pair in reversed(_PAIRS)},
    "en": {german.lower(): english for english, german in reversed(_PAIRS)},
}
_COUNT = rf"\d+|{'|'.join(NUMBER_WORDS)}"
_QUANTITY = {into: whole(rf"({_COUNT}) ({'|'.join(units)})") for into, units in _INTO.items()}
_STATE = re.compile(r"\b(?:status|state)(?::| is| ist) (\w+(?: \w+)?)(?=[.,;)\n]|$)", re.I)
_MAX_GLOSSES = 4


def introduced(text: str, say: Phrases) -> str:
    """The text itself, if it is in the customer's language."""
    if guess_language([text], say.language) == say.language:
        return text
    meant = {state: translated(state, say.language) for state in _STATE.findall(text)}
    for match in _QUANTITY[say.language].finditer(text):
        count = NUMBER_WORDS.get(match[1].lower(), match[1])
        meant[match[0]] = f"{count} {_INTO[say.language].get(match[2].lower(), match[2])}"
    pairs = [f"{written} = {each}" for written, each in meant.items() if each][:_MAX_GLOSSES]
    glosses = say.glosses.format(pairs=", ".join(pairs)) if pairs else ""
    return "\n".join(filter(None, (say.foreign, text, glosses)))
