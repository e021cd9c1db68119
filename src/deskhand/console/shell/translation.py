"""English is written in the code. German comes from the de.po of each area and kind of channel.

The features' messages are in messages/de.po. Beside it, en.po rewords for the screen those that
speak of the API's fields. In a message's entry, the name of a place says what it holds:

- {cause} or {problem} at the entry's end: another message.
- {cause}, {problem} or {reason} within it: a phrase from the catalog, or else a quotation.
- {term}, or a name that ends in _term: a phrase from the catalog, or else a name.
- {quote}: someone else's text, up to the end of the line.
- {count}, {limit}, {seconds} or {size}: a number, which is written as the language does.

Any other place holds a value, which stays as it is.
"""

import re
from functools import cache
from pathlib import Path

from babel import negotiate_locale
from babel.messages.pofile import read_po

from deskhand.console.shell.sentences import PLACE, Match, Pattern, read_message, read_phrase

AREAS = Path(__file__).parents[1]
LANGUAGES = ("en", "de")
_QUOTED = {"en": "“{}”", "de": "„{}“"}
_NUMBER = re.compile(r"\d{1,3}(,\d{3})+|\d+\.\d+")
_MAX_PHRASE_DEPTH = 3


def language_of(accept_language: str) -> str:
    """Browsers list the languages in the order in which they are wanted."""
    wanted = [part.partition(";")[0].strip() for part in accept_language.split(",")]
    return (negotiate_locale(wanted, LANGUAGES, sep="-") or "en").lower()


def catalog_files(language: str) -> list[Path]:
    folders = (AREAS.parent / "channels", AREAS)
    return [path for folder in folders for path in sorted(folder.glob(f"*/{language}.po"))]


@cache
def catalog(language: str) -> dict[str, str]:
    texts: dict[str, str] = {}
    for path in catalog_files(language):
        with path.open("rb") as file:
            texts |= {str(each.id): str(each.string) for each in read_po(file) if each.id}
    return texts


def translate(language: str, text: str, /, **values: object) -> str:
    """The result is plain text, which a template still escapes."""
    found = catalog(language).get(text) or text
    return PLACE.sub(lambda place: str(values.get(place[1], place[0])), found)


def translate_message(language: str, message: str) -> str:
    """Put a feature's finished message into the screen's words. An unknown one stays as it is."""
    if message in catalog(language):
        return translate(language, message)
    matches = read_message(message, _sentences())
    return "".join(_written(language, each) + each.gap for each in matches) or message


@cache
def _patterns() -> list[Pattern]:
    """Every text has its German, so that catalog knows them all."""
    return [Pattern(entry) for entry in catalog("de")]


@cache
def _sentences() -> list[Pattern]:
    return [pattern for pattern in _patterns() if pattern.is_sentence]


def _written(language: str, match: Match, depth: int = 0) -> str:
    values = {"cause": "", "problem": ""}  # the message that follows is a match of its own
    for name, value in match.values.items():
        if name in ("count", "limit", "seconds", "size"):
            value = _number(language, value)
        elif name in ("cause", "problem", "reason", "term") or name.endswith("_term"):
            phrase = read_phrase(value, _patterns()) if depth < _MAX_PHRASE_DEPTH else None
            if phrase:
                value = _written(language, phrase, depth + 1)
            elif not name.endswith("term") and match.entry in catalog(language):
                value = _QUOTED[language].format(value)
        values[name] = value
    return translate(language, match.entry, **values)


def _number(language: str, text: str) -> str:
    is_english = language == "de" and _NUMBER.fullmatch(text)
    return text.translate(str.maketrans(",.", ".,")) if is_english else text


def marked(text: str) -> str:
    """Marks text that is translated later, so that the catalog's test finds it."""
    return text
