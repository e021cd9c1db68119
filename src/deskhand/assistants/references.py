"""Finds the links, addresses, phone numbers and reference codes that a model has made up."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain
from urllib.parse import unquote

from babel.numbers import list_currencies
from linkify_it import LinkifyIt

_LINKIFY = LinkifyIt()  # it keeps state between its steps, so only the event loop may use it
_HAS_DOMAIN = re.compile(r"\w\.[^\W\d_]{2}|://")
_WORD = re.compile(r"[^\s<>\"`|\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]{4,2000}")
_PREFIX = re.compile(r"^(?:https?://|mailto:)?(?:www\.)?")
_AROUND_LINK = "*_~'“”„‘’«».,;:!?/"
# Korean, Turkish and others join a suffix or a sign of their own to a link.
_UP_TO_SUFFIX = re.compile(r"[!-&(-~]+(?=['\u2000-\U0010ffff\u0600-\u097f]|\Z)")
_PHONE = re.compile(
    r"(?<![\w.,:/-])(?:(?:\+\d|\(\d{2,5}\)|0[1-9]\d{1,3}[ /-](?!- )|0[1-9] (?=(?:\d\d ){3}))"
    r"[\d ()/-]{5,20}\d"
    r"|(?:1-)?\d{3}[-.]\d{3}[-.]\d{4})(?![\w:]|[.,]\d)",
    re.ASCII,
)
_PHONE_DIGITS = 7  # the last ones, which stay the same with or without a country's code
_CODE = re.compile(
    r"(?<![\w.,])(?:#\d{4,}|[A-Z\d]{1,40}+(?>(?:[-/][A-Z\d]{1,40}){0,8}))(?!\w|[.,:]\d)", re.ASCII
)
_CODE_DIGITS = 3
_LONG_NUMBER = re.compile(r"#\d+|\d{7,}(?<!00)")  # a round one is rather an amount
_QUANTITY = re.compile(r"\d{1,4}[A-Z]{0,2}|\d\d?H\d\d")  # 256GB, 9H30, or each half of 10AM-2PM
_DATE = re.compile(r"(?:\d\d?-[A-Z]{3}|Q[1-4])[-/]20\d\d")
_STREET = re.compile(
    r"\b\d{1,5} (?:[A-Z][a-z]+ ){1,3}(?:Street|Road|Avenue|Lane|Boulevard)\b"
    r"|\b[A-ZÄÖÜ][a-zäöüß]+(?:straße|strasse|weg|allee|gasse) \d{1,4}\b(?![.,:]\d)"
)
_STREET_KIND = re.compile(r" (?:Street|Road|Avenue|Lane|Boulevard)$|straße|strasse")
_DIGIT, _AFTER_DIGIT = re.compile(r"\d"), re.compile(r"(?<=\d)")
_MORE_OF_WORD, _AFTER_WORD = re.compile(r"-?[a-z\d]"), re.compile(r"(?<=[a-z\d-])")
_CURRENCIES = frozenset(list_currencies())
_ESCAPED_SPACE = re.compile(r"\\[nrt]")
FOREIGN_DIGIT = re.compile(r"[^\D0-9]")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


class KnownReferences:
    """What a reply may refer to: all that stands in the texts that the model was given.

    The likeliest texts should come first.
    """

    def __init__(self, instructions: str, texts: Iterable[str]) -> None:
        self._instructions = instructions
        self._unread = chain(texts, [instructions])  # read only as far as a reference makes us
        self._read: list[str] = []
        self._numbers: set[str] = set()  # found before, as each piece of a reply asks again

    def find_invented(self, reply: str) -> list[str]:
        """Return the references in a reply that stand in none of the texts."""
        invented = []
        for link in list(_find_links(reply)):
            reply = reply.replace(link, " ")
            if not self._has_link(link):
                invented.append(link)
        if not _DIGIT.search(reply):
            return list(dict.fromkeys(invented))
        for phone in (phones := _PHONE.findall(reply)):
            digits = _squash(phone)
            if len(digits) > _PHONE_DIGITS and not self._has_digits(digits[-_PHONE_DIGITS:]):
                invented.append(phone)
        codes = filter(_is_code, _CODE.findall(_PHONE.sub(" ", reply) if phones else reply))
        invented += [code for code in codes if not self._has_code(code)]
        invented += [street for street in _STREET.findall(reply) if not self._has_street(street)]
        return list(dict.fromkeys(invented))

    def _texts(self) -> Iterator[str]:
        yield from self._read
        for text in self._unread:
            self._read.append(_normalise(text))
            yield self._read[-1]

    def _has_digits(self, digits: str) -> bool:
        if digits not in self._numbers and any(digits in _squash(t) for t in self._texts()):
            self._numbers.add(digits)
        return digits in self._numbers

    def _has_link(self, written: str) -> bool:
        link = _PREFIX.sub("", _normalise(written)).rstrip("/")
        if bare := _UP_TO_SUFFIX.match(link):
            link = link if self._has_whole(link) else bare[0].rstrip(_AROUND_LINK)
        if self._has_whole(link):
            return True
        host, slash, path = link.partition("/")
        if slash and self._has_whole(host) and self._has_whole(f"/{path}"):
            return True  # a result gave only the path
        # The instructions may say how to make a link from an order's number.
        value = re.split("[/=]", link)[-1]
        start = link.removesuffix(value)
        is_taught = bool(start) and start in _normalise(self._instructions)
        return is_taught and any(map(str.isdigit, value)) and self._has_whole(value)

    def _has_code(self, code: str) -> bool:
        """Look for a code with any separators, and not as a part of a longer number."""
        if self._occurs(code.casefold(), _AFTER_DIGIT, _DIGIT):
            return True
        first, *rest = list(_squash(code))
        # The look behind comes second, as a search for a plain start is many times quicker.
        pattern = re.compile(r"[\W_]{0,2}".join([rf"{first}(?<!\d.)", *rest]) + r"(?!\d)")
        return any(map(pattern.search, self._texts()))

    def _has_street(self, street: str) -> bool:
        parts = _STREET_KIND.sub(" ", street).split()  # its kind is often abbreviated
        return all(any(part in text for text in self._texts()) for part in map(_normalise, parts))

    def _has_whole(self, part: str) -> bool:
        return self._occurs(part, _AFTER_WORD, _MORE_OF_WORD)

    def _occurs(self, part: str, not_at: re.Pattern[str], not_after: re.Pattern[str]) -> bool:
        """Return whether a text has the part, with neither pattern matching at its two ends."""
        for text in self._texts():
            at = -1
            while (at := text.find(part, at + 1)) >= 0:
                if not (not_at.match(text, at) or not_after.match(text, at + len(part))):
                    return True
        return False


def is_web_address(reference: str) -> bool:
    return any("/" in link or "@" not in link for link in _find_links(reference))


def _find_links(text: str) -> Iterator[str]:
    """Yield web and e-mail addresses, as a chat would make them clickable."""
    if not _HAS_DOMAIN.search(text):
        return
    for word in filter(_HAS_DOMAIN.search, _WORD.findall(text.replace("](", "] ("))):
        for link in _LINKIFY.match(word.strip(_AROUND_LINK)) or ():
            yield link.raw.rstrip(_AROUND_LINK)


def _is_code(token: str) -> bool:
    if _LONG_NUMBER.fullmatch(token):
        return True
    if sum(map(str.isdigit, token)) < _CODE_DIGITS or not any(map(str.isalpha, token)):
        return False
    parts = re.split("[-/]", token)
    is_amount = token.strip("0123456789") in _CURRENCIES
    return not (is_amount or _DATE.fullmatch(token) or all(map(_QUANTITY.fullmatch, parts)))


def _normalise(text: str) -> str:
    """Undo the escapes of JSON, HTML, Markdown and URLs, so that spelling does not matter."""
    text = _ESCAPED_SPACE.sub(" ", text).replace("\\u0026", "&").replace("&amp;", "&")
    if not text.isascii():
        text = FOREIGN_DIGIT.sub(lambda digit: str(unicodedata.decimal(digit[0])), text)
    return unquote(text.replace("\\", "")).casefold()


def _squash(text: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", text).casefold()
