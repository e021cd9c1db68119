"""Masks personal details and secrets, each with the same substitute wherever it occurs."""

import re
from collections.abc import Callable
from typing import Any
from urllib.parse import quote, unquote

from anyascii import anyascii

from deskhand.actions.email_verification import SPOKEN_AT, SPOKEN_DOT
from deskhand.language.personal_details import (
    DIGIT_GAP,
    EMAIL,
    NAME_KEY,
    PHONE,
    PHONE_KEY,
    leaves,
    name_parts,
)

# A number is known by its last digits, which stay the same with any prefix.
_TAIL = 7
SECRET_NAME = re.compile(
    r"token|secret|passw|api[_-]?key|authorization|credential|cookie|(^|_)(otp|pin|tan|jwt)($|_)"
    r"|(verification|one[_-]?time|sms|login|auth|security)[_-]?code",
    re.I,
)
# Names that are also a month or a verb.
_COMMON_WORDS = {"may", "mai", "april", "june", "august", "will"}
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
        for part in name_parts(name):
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
        if re.fullmatch(EMAIL, value):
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
        for key, text, personal in leaves(value):
            for address in re.findall(EMAIL, text):
                self.add_email(address)
            for number in PHONE.findall(text):
                self.add_phone(number)
            if PHONE_KEY.search(key):
                self.add_phone(text)
            elif SECRET_NAME.search(key) and len(text) >= _SHORTEST:
                self.add_opaque(text, "secret")
            elif NAME_KEY.fullmatch(key) or (key == "name" and personal):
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
        rules = [(EMAIL, self._mask_email)] + [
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

        self._rules.setdefault(rf"{before}{DIGIT_GAP.join(digits)}(?!\d)", in_its_spelling)
