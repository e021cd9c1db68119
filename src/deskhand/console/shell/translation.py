"""English is written in the code. German comes from the de.po of each area and kind of channel."""

import re
from functools import cache
from pathlib import Path

from babel import negotiate_locale
from babel.messages.pofile import read_po

AREAS = Path(__file__).parents[1]
LANGUAGES = ("en", "de")
_PLACE = re.compile(r"\{(\w+)\}")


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
    return _PLACE.sub(lambda place: str(values.get(place[1], place[0])), found)


def translate_message(language: str, message: str) -> str:
    """For a feature's finished message, whose values are found again by the catalog's pattern."""
    if message not in catalog(language):
        for text, pattern in _patterns(language):
            if match := pattern.fullmatch(message):
                return translate(language, text, **match.groupdict())
    return translate(language, message)


@cache
def _patterns(language: str) -> list[tuple[str, re.Pattern[str]]]:
    """Only whole sentences, the most specific first. A label such as "{n} calls" fits too much."""
    sentences = [text for text in catalog(language) if "{" in text and text.endswith(".")]
    return [(text, _pattern(text)) for text in sorted(sentences, key=len, reverse=True)]


def _pattern(text: str) -> re.Pattern[str]:
    parts = _PLACE.split(text)
    return re.compile(
        "".join(
            re.escape(part)
            if index % 2 == 0
            else f"(?P={part})"
            if part in parts[1:index:2]
            else f"(?P<{part}>.{{1,300}}?)"
            for index, part in enumerate(parts)
        )
    )


def marked(text: str) -> str:
    """Marks text that is translated later, so that the catalog's test finds it."""
    return text
