"""Reads the gettext catalogues of what customers are told.

The English texts stand in the code. A package's `locales/uk.po` has an entry for each, with its key
as `msgctxt` and the English as `msgid`, so that a translation of an older wording is noticed.
"""

from collections.abc import Mapping
from importlib.resources import files
from typing import TypeVar

from babel.messages.pofile import read_po

Key = TypeVar("Key", bound=str)


def translate_all(package: str, english: Mapping[Key, str], language: str) -> dict[Key, str]:
    """Return the texts in one of `LANGUAGES`. A text that the catalogue lacks stays English."""
    if language == "en":
        return dict(english)
    with (files(package) / "locales" / f"{language}.po").open("rb") as file:
        found = {(each.context, each.id): str(each.string) for each in read_po(file)}
    return {key: found.get((key, text)) or text for key, text in english.items()}
