"""Translates the console's texts, and the messages of the other packages.

English is written in the code. German comes from the de.po of each area and kind of channel, and
from messages/de.po. Beside that, en.po rewords for the screen the messages that name the API's
fields. In a message's entry, the name of a placeholder says what it holds:

- {cause} or {problem} at the entry's end: another message.
- {cause}, {problem} or {reason} within it: a phrase from the catalog, or else a quotation.
- {term}, or a name that ends in _term: a phrase from the catalog, or else a name.
- {quote}: someone else's text, up to the end of the line.
- {count}, {limit}, {seconds} or {size}: a number, which is written as the language does.

Any other placeholder holds a value, which stays as it is.
"""

import re
from functools import cache
from pathlib import Path

from babel import negotiate_locale
from babel.messages.pofile import read_po

from deskhand.console.shell.message_parser import (
    PLACEHOLDER,
    EntryMatch,
    EntryPattern,
    parse_message,
    parse_phrase,
)

CONSOLE_DIR = Path(__file__).parents[1]
LANGUAGES = ("en", "de")
_QUOTED = {"en": "“{}”", "de": "„{}“"}
_NUMBER = re.compile(r"\d{1,3}(,\d{3})+|\d+\.\d+")
_MAX_PHRASE_DEPTH = 3


def negotiate_language(accept_language: str) -> str:
    """Return the console's language for an Accept-Language header, which browsers sort."""
    wanted = [part.partition(";")[0].strip() for part in accept_language.split(",")]
    return (negotiate_locale(wanted, LANGUAGES, sep="-") or "en").lower()


def catalog_files(language: str) -> list[Path]:
    folders = (CONSOLE_DIR.parent / "channels", CONSOLE_DIR)
    return [path for folder in folders for path in sorted(folder.glob(f"*/{language}.po"))]


@cache
def catalog(language: str) -> dict[str, str]:
    texts: dict[str, str] = {}
    for path in catalog_files(language):
        with path.open("rb") as file:
            texts |= {str(each.id): str(each.string) for each in read_po(file) if each.id}
    return texts


def translate(language: str, text: str, /, **values: object) -> str:
    """Translate a text and fill in its values. The result is plain text, still to be escaped."""
    found = catalog(language).get(text) or text
    return PLACEHOLDER.sub(lambda place: str(values.get(place[1], place[0])), found)


def translate_message(language: str, message: str) -> str:
    """Translate a feature's finished message. An unknown one stays as it is."""
    if message in catalog(language):
        return translate(language, message)
    matches = parse_message(message, _sentences())
    return "".join(_render_match(language, each) + each.gap for each in matches) or message


@cache
def _patterns() -> list[EntryPattern]:
    """Return a pattern for every text. The German catalog is the one that lists them all."""
    return [EntryPattern(entry) for entry in catalog("de")]


@cache
def _sentences() -> list[EntryPattern]:
    return [pattern for pattern in _patterns() if pattern.is_sentence]


def _render_match(language: str, match: EntryMatch, depth: int = 0) -> str:
    values = {"cause": "", "problem": ""}  # the message that follows is a match of its own
    for name, value in match.values.items():
        if name in ("count", "limit", "seconds", "size"):
            value = _number(language, value)
        elif name in ("cause", "problem", "reason", "term") or name.endswith("_term"):
            phrase = parse_phrase(value, _patterns()) if depth < _MAX_PHRASE_DEPTH else None
            if phrase:
                value = _render_match(language, phrase, depth + 1)
            elif not name.endswith("term") and match.entry in catalog(language):
                value = _QUOTED[language].format(value)
        values[name] = value
    return translate(language, match.entry, **values)


def _number(language: str, text: str) -> str:
    is_english = language == "de" and _NUMBER.fullmatch(text)
    return text.translate(str.maketrans(",.", ".,")) if is_english else text


def N_(text: str) -> str:
    """Mark a text that is translated later, so that the catalog's test finds it."""
    return text
