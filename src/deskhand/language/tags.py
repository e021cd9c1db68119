"""The languages in which the server speaks to customers, and the tags that name languages."""

from typing import Annotated, Literal, get_args

from pydantic import AfterValidator

Language = Literal["en", "de", "uk", "es", "fr", "it", "pt", "nl", "pl", "tr"]
LANGUAGES: tuple[str, ...] = get_args(Language)


def normalize_tag(tag: str) -> str:
    """Return a tag such as pt-BR in its usual spelling. Raise ValueError if it is none."""
    code, *regions = parts = tag.strip().replace("_", "-").split("-")
    well_formed = all(part.isascii() and part.isalnum() and len(part) <= 8 for part in parts)
    if not (well_formed and code.isalpha() and len(code) in (2, 3) and len(regions) <= 2):
        raise ValueError("Use a language code, such as en, de or pt-BR.")
    return "-".join([code.lower(), *regions])


LanguageTag = Annotated[str, AfterValidator(normalize_tag)]


def base_language(tag: str) -> str:
    return tag.replace("_", "-").partition("-")[0].strip().lower()


def supported_language(*tags: str | None) -> str | None:
    """Return the language of the first tag that names one of `LANGUAGES`."""
    return next((code for tag in tags if tag and (code := base_language(tag)) in LANGUAGES), None)


def language_in_force(customers: str | None, assistants: str) -> str:
    """Return the one of `LANGUAGES` in which the server speaks to a customer."""
    return supported_language(customers, assistants) or "en"
