"""Recognises e-mail addresses, phone numbers and people's names, in texts and in JSON records."""

import re
from collections.abc import Iterator
from typing import Any

EMAIL = (
    r"(?<![\w.+-])\w[\w.+'-]{0,63}(?:@|%40| ?[(\[]at[)\]] ?)(?:[\w-]{1,63}\.){1,5}[^\W\d_]{2,24}"
)
DIGIT_GAP = r"[\s()./\u2010-\u2015-]{0,3}"
PHONE = re.compile(
    r"(?<![\w.:/-])(?!\d\d?[./-]\d\d?[./-](?:\d\d){1,2}(?![\d./-]\d))"  # not a date
    rf"(?:(?:\+|%2B|0(?!\.))\d(?:{DIGIT_GAP}\d){{6,14}}|\d{{3}}\)? ?[ .-]?\d{{3}}[.-]\d{{4}}"
    r"|\d{3} \d{3} \d{4})(?![\w:])",
    re.ASCII,
)
PHONE_KEY = re.compile(r"phone|mobil|handy|whatsapp|fax|msisdn|^tel(efon.*)?$", re.I)
NAME_KEY = re.compile(r"(first|last|full|given|family|sur|customer|guest|vor|nach)[_ -]?name", re.I)
_PERSON_KEY = re.compile(
    r"customer|user|contact|client|member|guest|patient|recipient|holder|kund|gast", re.I
)
BUSINESS_KEY = re.compile(r"shop|store|branch|company|location|venue|filiale|firma", re.I)
_PARTICLES = {"von", "vom", "van", "der", "den", "de", "del", "la", "le", "zu", "the", "of", "and"}
_LONGEST_NAME = 3  # words, particles aside, if only an address suggests that it is a person's


def name_parts(name: str) -> list[str]:
    """Return a name's words in lower case, without particles such as "von"."""
    parts = re.findall(r"[^\W\d_]{2,}", name.lower())
    return [part for part in parts if part not in _PARTICLES or part == parts[-1]]


def _is_person_record(record: dict[str, Any], key: str) -> bool:
    if _PERSON_KEY.search(key):
        return True
    addressed = any("mail" in name.lower() or PHONE_KEY.search(name) for name in record)
    short = len(name_parts(str(record.get("name")))) <= _LONGEST_NAME
    return addressed and short and not BUSINESS_KEY.search(key)


def leaves(value: Any, key: str = "", in_person: bool = False) -> Iterator[tuple[str, str, bool]]:
    """Yield each text with its key, and whether it stands in a person's record."""
    if isinstance(value, dict):
        personal = _is_person_record(value, key)
        for name, child in value.items():
            yield from leaves(child, name, personal)
    elif isinstance(value, list):
        for child in value:
            yield from leaves(child, key, in_person)
    elif type(value) in (str, int):
        yield key, str(value), in_person
