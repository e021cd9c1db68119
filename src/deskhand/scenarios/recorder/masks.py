"""Masks personal details and secrets, each with the same substitute wherever it occurs."""

import re
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import quote, unquote

from anyascii import anyascii

from deskhand.actions.email_verification import SPOKEN_AT, SPOKEN_DOT

_EMAIL = (
    r"(?<![\w.+-])\w[\w.+'-]{0,63}(?:@|%40| ?[(\[]at[)\]] ?)(?:[\w-]{1,63}\.){1,5}[^\W\d_]{2,24}"
)
_GAP = r"[\s()./\u2010-\u2015-]{0,3}"
_PHONE = re.compile(
    r"(?<![\w.:/-])(?!\d\d?[./-]\d\d?[./-](?:\d\d){1,2}(?![\d./-]\d))"  # not a date
    rf"(?:(?:\+|%2B|0(?!\.))\d(?:{_GAP}\d){{6,14}}|\d{{3}}\)? ?[ .-]?\d{{3}}[.-]\d{{4}}"
    r"|\d{3} \d{3} \d{4})(?![\w:])",
    re.ASCII,
)
# A number is known by its last digits, which stay the same with any prefix.
_TAIL = 7
_PHONE_KEY = re.compile(r"phone|mobil|handy|whatsapp|fax|msisdn|^tel(efon.*)?$", re.I)
_NAME_KEY = re.compile(
    r"(first|last|full|given|family|sur|customer|guest|vor|nach)[_ -]?name", re.I
)
SECRET_NAME = re.compile(
    r"token|secret|passw|api[_-]?key|authorization|credential|cookie|(^|_)(otp|pin|tan|jwt)($|_)"
    r"|(verification|one[_-]?time|sms|login|auth|security)[_-]?code",
    re.I,
)
_PERSON_KEY = re.compile(
    r"customer|user|contact|client|member|guest|patient|recipient|holder|kund|gast", re.I
)
_BUSINESS_KEY = re.compile(r"shop|store|branch|company|location|venue|filiale|firma", re.I)
_PARTICLES = {"von", "vom", "van", "der", "den", "de", "del", "la", "le", "zu", "the", "of", "and"}
# Names that are also a month or a verb.
_COMMON_WORDS = {"may", "mai", "april", "june", "august", "will"}
_LONGEST_NAME = 3  # words, particles aside, if only an address suggests that it is a person's
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_NAMES = ("Alex", "Sample", "Robin", "Muster", "Kim", "Exempel")
_SHORTEST = 4  # a shorter value, such as the id 2, also occurs by chance


class Masker:
    """Learns the details to mask, and then replaces them in any JSON value.

    Teach it all before the first `apply`, so that a detail named late is also masked early on.
    """

    def __init__(self) -> None:
        self._emails: dict[str, str] = {}
        self._rules: dict[str, Callable[[str], str]] = {}
        self._name_patterns: set[str] = set()
        self._short: dict[str, str] = {}

    def add_name(self, name: str) -> None:
        for part in _parts(name):
            spellings = sorted({part, anyascii(part), part.translate(_UMLAUTS)})
            pattern = rf"(?<![^\W\d_])(?:{'|'.join(map(re.escape, spellings))})(?=s?(?![^\W\d_]))"
            if part in _COMMON_WORDS:
                pattern = rf"(?<!\d )(?<!\d\. ){pattern}(?! \d| (?:i|ich|we|you|it|be)\b)"
            if not any(re.fullmatch(known, part) for known in self._name_patterns):
                lap, place = divmod(len(self._name_patterns), len(_NAMES))
                self._name_patterns.add(pattern)
                self._add_rule(pattern, _NAMES[place] + "a" * lap)

    def add_phone(self, number: str) -> None:
        if len(digits := re.sub(r"[^0-9]", "", number)) >= _TAIL:
            self._add_digits(digits[-_TAIL:], f"555{100 + len(self._rules):04}", before="")

    def add_email(self, address: str) -> None:
        spoken = re.escape(address).replace("@", f" (?:{SPOKEN_AT}) ")
        spoken = spoken.replace(r"\.", rf"(?:\.| (?:{SPOKEN_DOT}) )")
        self._add_rule(spoken, self._mask_email(address))

    def add_opaque(self, value: str, label: str) -> None:
        """Learn an id, code or secret. Digits stay digits, as a parameter may be a number."""
        if re.fullmatch(_EMAIL, value):
            self.add_email(value)
            return
        number = str(len(self._rules) + 1)
        numeric = value.isascii() and value.isdecimal()
        stand_in = "9" + number.zfill(len(value) - 1) if numeric else f"{label}-{number}"
        if len(value) < _SHORTEST:
            self._short[value] = stand_in
        elif numeric:
            self._add_digits(value, stand_in, before=r"(?<!\d)")
        else:
            self._add_rule(
                rf"(?<![^\W_])(?:{re.escape(value)}|{re.escape(quote(value))})(?![^\W_])", stand_in
            )

    def learn(self, value: Any) -> None:
        """Find and learn the addresses, phone numbers, names and secrets in a JSON value."""
        for key, text, personal in _leaves(value):
            for address in re.findall(_EMAIL, text):
                self.add_email(address)
            for number in _PHONE.findall(text):
                self.add_phone(number)
            if _PHONE_KEY.search(key):
                self.add_phone(text)
            elif SECRET_NAME.search(key) and len(text) >= _SHORTEST:
                self.add_opaque(text, "secret")
            elif _NAME_KEY.fullmatch(key) or (key == "name" and personal):
                self.add_name(text)

    def apply(self, value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {self._mask_text(k, names=False): self.apply(v, k) for k, v in value.items()}
        if isinstance(value, list):
            return [self.apply(each, key) for each in value]
        if type(value) not in (str, int):
            return value
        text = str(value)
        is_id = text in self._short and re.search(r"id$|identifier|customer|user", key, re.I)
        masked = self._short[text] if is_id else self._mask_text(text, names=True)
        return int(masked) if type(value) is int else masked

    def _mask_text(self, text: str, *, names: bool) -> str:
        """Replace all details in one pass, so that no substitute is replaced in its turn."""
        rules = [(_EMAIL, self._mask_email)] + [
            rule for rule in self._rules.items() if names or rule[0] not in self._name_patterns
        ]
        either = re.compile("|".join(f"({pattern})" for pattern, _ in rules), re.I)
        return either.sub(lambda found: rules[(found.lastindex or 1) - 1][1](found[0]), text)

    def _mask_email(self, address: str) -> str:
        plain = re.sub(r" ?[(\[]at[)\]] ?", "@", unquote(address).lower())
        return self._emails.setdefault(plain, f"person{len(self._emails) + 1}@example.com")

    def _add_rule(self, pattern: str, stand_in: str) -> None:
        self._rules.setdefault(pattern, lambda _: stand_in)

    def _add_digits(self, digits: str, stand_in: str, *, before: str) -> None:
        def in_its_spelling(found: str) -> str:
            new = iter(stand_in)
            return re.sub(r"\d", lambda _: next(new), found)

        self._rules.setdefault(rf"{before}{_GAP.join(digits)}(?!\d)", in_its_spelling)


def _parts(name: str) -> list[str]:
    parts = re.findall(r"[^\W\d_]{2,}", name.lower())
    return [part for part in parts if part not in _PARTICLES or part == parts[-1]]


def _is_person_record(record: dict[str, Any], key: str) -> bool:
    if _PERSON_KEY.search(key):
        return True
    addressed = any("mail" in name.lower() or _PHONE_KEY.search(name) for name in record)
    short = len(_parts(str(record.get("name")))) <= _LONGEST_NAME
    return addressed and short and not _BUSINESS_KEY.search(key)


def _leaves(value: Any, key: str = "", in_person: bool = False) -> Iterator[tuple[str, str, bool]]:
    """Yield each text with its key, and whether it stands in a person's record."""
    if isinstance(value, dict):
        personal = _is_person_record(value, key)
        for name, child in value.items():
            yield from _leaves(child, name, personal)
    elif isinstance(value, list):
        for child in value:
            yield from _leaves(child, key, in_person)
    elif type(value) in (str, int):
        yield key, str(value), in_person
