"""Reads the controls of by_language.html, and names the languages that they offer."""

from functools import cache

from babel import Locale, localedata
from starlette.datastructures import QueryParams

from deskhand.base.errors import Invalid
from deskhand.language.localized import Localized
from deskhand.language.tags import LANGUAGES


def read_by_language(form: QueryParams, name: str) -> Localized:
    """Return a text as its controls give it. It is empty if none of them is filled."""
    texts: dict[str, str] = {}
    for control in dict.fromkeys([name, *form.getlist(f"{name}@more")]):
        if not (text := form.get(control, "")).strip():
            continue
        language = form.get(f"{control}@language", "")
        if language in texts:
            message = f"Give one text for each language. There are two for {language}."
            raise Invalid(message, field=control)
        texts[language] = text
    if list(texts) in ([], [""]):
        return texts.get("", "")
    if "" in texts:
        raise Invalid("Choose this text's language, as there are others beside it.", field=name)
    return texts


def language_name(code: str, in_language: str) -> str:
    return str(Locale(in_language).languages.get(code, code))


@cache
def other_languages(in_language: str) -> list[str]:
    """Return the languages in which only an admin's own texts exist, sorted by name."""
    named = Locale(in_language).languages
    codes = (code for code in localedata.locale_identifiers() if len(code) == 2 and code in named)
    return sorted(set(codes) - set(LANGUAGES), key=named.__getitem__)
