"""Texts that an admin gives either once, or as an object by language: {"en": "…", "uk": "…"}."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from babel import localedata
from pydantic import GetCoreSchemaHandler, GetJsonSchemaHandler, TypeAdapter
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema, core_schema

from deskhand.language.detection import evident_language, follow_language
from deskhand.language.tags import LANGUAGES, base_language, normalize_tag

MAX_LANGUAGES = 50
OTHERWISE = "*"  # the key of what stands in for the languages that a text lacks
_MAX_DETECTED = 2_000  # characters
_PLACEHOLDER = re.compile(r"\{\w+\}")
_WORD = re.compile(r"[^\W\d_]{3,}")

Localized = str | dict[str, str]


class ByLanguage:
    """Marks a `Localized` field, each of whose texts must be a `text`.

    Unlike a plain union, it reports an error at the language's key, or at the field itself.
    """

    def __init__(self, text: Any = str) -> None:
        self._one: TypeAdapter[str] = TypeAdapter(text)
        self._each: TypeAdapter[dict[str, str]] = TypeAdapter(dict[str, text])

    def __get_pydantic_core_schema__(self, source: Any, _: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_plain_validator_function(self._validate)

    def __get_pydantic_json_schema__(
        self, schema: CoreSchema, _: GetJsonSchemaHandler
    ) -> JsonSchemaValue:
        one = self._one.json_schema()
        each = {"type": "object", "additionalProperties": one, "maxProperties": MAX_LANGUAGES}
        return {"anyOf": [one, each]}

    def _validate(self, value: Any) -> Localized:
        if isinstance(value, str):
            return self._one.validate_python(value)
        if not isinstance(value, dict):
            raise ValueError('Give a text, or texts by language: {"en": "…", "uk": "…"}.')
        if len(value) > MAX_LANGUAGES:
            raise ValueError(f"Give at most {MAX_LANGUAGES} entries.")
        texts: dict[str, Any] = {}
        for tag, text in value.items():
            if (language := _parse_language(tag)) in texts:
                raise ValueError(f"Give one text for each language. There are two for {language}.")
            if not (text is None or (isinstance(text, str) and not text.strip())):
                texts[language] = text
        return self._each.validate_python(texts) or self._one.validate_python("")


def _parse_language(tag: object) -> str:
    """Return a tag's language. Its region is dropped, as a conversation's language has none."""
    language = base_language(normalize_tag(str(tag)))
    if not localedata.exists(language):
        raise ValueError(f"There is no language with the code {language}. Ukrainian is uk, say.")
    return language


def choose(text: str | Mapping[str, str], *languages: str | None) -> str:
    """Return the text in the first of these languages that it has.

    Failing that, return its stand-in, its English or its first.
    """
    if isinstance(text, str):
        return text
    wanted = [base_language(each) for each in languages if each]
    return next(text[each] for each in (*wanted, OTHERWISE, "en", *text) if each in text)


def with_stand_in(text: Localized | None, stand_in: Any) -> Any:
    """Return a text with what to show in the languages that it lacks, or if there is none."""
    return {**text, OTHERWISE: stand_in} if isinstance(text, dict) else text or stand_in


def variants(text: Localized | None, field: str = "") -> dict[str, str]:
    """Return each wording by the name of its field, such as `label` or `label.uk`."""
    if isinstance(text, dict):
        return {f"{field}.{language}": each for language, each in text.items()}
    return {field: text} if text else {}


def map_texts(change: Callable[[str], str], text: Localized) -> Localized:
    if isinstance(text, dict):
        return {language: change(each) for language, each in text.items()}
    return change(text)


@lru_cache(maxsize=1024)
def language_of(text: str, assistants: str | None) -> str | None:
    """Return the language of an admin's plain text, or None if it has no words.

    A word or two may not show a language. They are then taken to be in the assistant's.
    """
    text = _PLACEHOLDER.sub(" ", text[:_MAX_DETECTED])
    if all(word.isupper() and len(word) == 3 for word in _WORD.findall(text)):  # such as EUR
        return None
    assistants = assistants and base_language(assistants)
    language = follow_language(assistants, text, is_first=True)
    if language not in LANGUAGES and language != evident_language(text):
        language = assistants
    return language if language and localedata.exists(language) else None
