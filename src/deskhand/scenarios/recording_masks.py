"""Replaces contact details and secrets, each by the same stand-in wherever it occurs."""

import re
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import quote, unquote

from anyascii import anyascii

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
_SECRET_KEY = re.compile(
    r"token|secret|passw|api[_-]?key|authorization|credential|cookie|(^|_)(otp|pin|tan|jwt)($|_)"
    r"|(verification|one[_-]?time|sms|login|auth|security)[_-]?code",
    re.I,
)
_PERSON_KEY = re.compile(r"id|identifier|(customer|user|contact|client|member)[_-]?(id)?", re.I)
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_NAMES = ("Alex", "Sample", "Robin", "Muster", "Kim", "Exempel")
_SHORTEST = 4  # a shorter value, such as the id 2, also occurs by chance


class Masks:
    """Is told of everything first, so that a detail named late is also replaced early on."""

    def __init__(self) -> None:
        self._emails: dict[str, str] = {}
        self._rules: dict[str, Callable[[str], str]] = {}
        self._name_patterns: set[str] = set()
        self._short: dict[str, str] = {}

    def name(self, name: str) -> None:
        for part in re.findall(r"[^\W\d_]{2,}", name.lower()):
            spellings = sorted({part, anyascii(part), part.translate(_UMLAUTS)})
            pattern = rf"(?<![^\W\d_])(?:{'|'.join(map(re.escape, spellings))})(?=s?(?![^\W\d_]))"
            if not any(re.fullmatch(known, part) for known in self._name_patterns):
                lap, place = divmod(len(self._name_patterns), len(_NAMES))
                self._name_patterns.add(pattern)
                self._always(pattern, _NAMES[place] + "a" * lap)

    def phone(self, number: str) -> None:
        if len(digits := re.sub(r"[^0-9]", "", number)) >= _TAIL:
            self._digits(digits[-_TAIL:], f"555{100 + len(self._rules):04}", before="")

    def email(self, address: str) -> None:
        spoken = (
            re.escape(address).replace("@", " (?:at|ät) ").replace(r"\.", r"(?:\.| dot | punkt )")
        )
        self._always(spoken, self._email(address))

    def opaque(self, value: str, label: str) -> None:
        """Digits stay digits, since a parameter may be a number."""
        if re.fullmatch(_EMAIL, value):
            self.email(value)
            return
        number = str(len(self._rules) + 1)
        numeric = value.isascii() and value.isdecimal()
        stand_in = "9" + number.zfill(len(value) - 1) if numeric else f"{label}-{number}"
        if len(value) < _SHORTEST:
            self._short[value] = stand_in
        elif numeric:
            self._digits(value, stand_in, before=r"(?<!\d)")
        else:
            self._always(
                rf"(?<![^\W_])(?:{re.escape(value)}|{re.escape(quote(value))})(?![^\W_])", stand_in
            )

    def learn(self, value: Any) -> None:
        for key, text, beside_address in _leaves(value):
            for address in re.findall(_EMAIL, text):
                self.email(address)
            for number in _PHONE.findall(text):
                self.phone(number)
            if _PHONE_KEY.search(key):
                self.phone(text)
            elif _SECRET_KEY.search(key) and len(text) >= _SHORTEST:
                self.opaque(text, "secret")
            elif _NAME_KEY.fullmatch(key) or (key == "name" and beside_address):
                self.name(text)

    def applied(self, value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {self._text(k, names=False): self.applied(v, k) for k, v in value.items()}
        if isinstance(value, list):
            return [self.applied(each, key) for each in value]
        if type(value) not in (str, int):
            return value
        text = str(value)
        is_id = text in self._short and re.search(r"id$|identifier|customer|user", key, re.I)
        masked = self._short[text] if is_id else self._text(text, names=True)
        return int(masked) if type(value) is int else masked

    def _text(self, text: str, *, names: bool) -> str:
        """In one pass, so that no stand-in is replaced in its turn."""
        rules = [(_EMAIL, self._email)] + [
            rule for rule in self._rules.items() if names or rule[0] not in self._name_patterns
        ]
        either = re.compile("|".join(f"({pattern})" for pattern, _ in rules), re.I)
        return either.sub(lambda found: rules[(found.lastindex or 1) - 1][1](found[0]), text)

    def _email(self, address: str) -> str:
        plain = re.sub(r" ?[(\[]at[)\]] ?", "@", unquote(address).lower())
        return self._emails.setdefault(plain, f"person{len(self._emails) + 1}@example.com")

    def _always(self, pattern: str, stand_in: str) -> None:
        self._rules.setdefault(pattern, lambda _: stand_in)

    def _digits(self, digits: str, stand_in: str, *, before: str) -> None:
        def in_its_spelling(found: str) -> str:
            new = iter(stand_in)
            return re.sub(r"\d", lambda _: next(new), found)

        self._rules.setdefault(rf"{before}{_GAP.join(digits)}(?!\d)", in_its_spelling)


def _leaves(value: Any, key: str = "", beside: bool = False) -> Iterator[tuple[str, str, bool]]:
    """Each text with its key, and whether an e-mail address or phone number stands beside it."""
    if isinstance(value, dict):
        personal = any("mail" in name.lower() or _PHONE_KEY.search(name) for name in value)
        for name, child in value.items():
            yield from _leaves(child, name, personal)
    elif isinstance(value, list):
        for child in value:
            yield from _leaves(child, key, beside)
    elif type(value) in (str, int):
        yield key, str(value), beside
