"""Finds the personal details in a text, and replaces them with placeholders or an ellipsis.

A detail is known from the conversation, or recognised by its form. Prices, times, dates and
links stay. It goes by rules and can miss a detail, so a person reads the result before it is saved.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

import regex
from anyascii import anyascii

from deskhand.language.common_words import SENTENCE_WORDS
from deskhand.language.courtesies import NAME, TITLE, strip_courtesies
from deskhand.language.personal_details import (
    EMAIL,
    NAME_KEY,
    PHONE,
    PHONE_KEY,
    leaves,
    name_parts,
)

DetailKind = Literal["LINK", "EMAIL", "IBAN", "ADDRESS", "PHONE", "NUMBER", "NAME", "DETAIL"]
PLACEHOLDER = regex.compile(rf"\[(?:{'|'.join(get_args(DetailKind))})\](?!\()")

_HOUSE = r"\d{1,4}(?: ?[a-z]\b)?(?:[-/]\d{1,4})?"
_TOWN = rf"(?:,? (?:in )?|\n)(?:[A-Z]{{1,2}}-)?(?:\d{{4,5}}|\d\d-\d{{3}}) {NAME}"
_POSTCODE = r"(?:[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|[A-Z]{2} \d{5}(?:-\d{4})?)\b"
_STREET = (
    rf"\d{{1,5}}[a-zA-Z]? (?:(?:\p{{Lu}}[\w'.-]{{0,30}}|\d+(?:st|nd|rd|th)) ){{1,3}}"
    r"(?:Street|St|Road|Rd|Avenue|Ave|Lane|Ln|Drive|Boulevard|Blvd|Way|Court|Place|Square|Close"
    r"|Terrace|Gardens|Crescent)\b(?:,? (?:Apt|Apartment|Flat|Suite|Unit)\.? \w+)?"
    rf"(?:(?:,? {NAME})?,? {_POSTCODE})?"
    r"|\d{1,5}[a-z]? (?:[a-z]+ ){1,2}(?:street|road|avenue|lane)\b"
    r"|(?:(?:\p{Lu}\w+er )?[\p{L}-]{0,40}(?i:stra(?:ß|ss)e|str\.|gasse|allee|straat|laan|gracht)"
    r"|\p{Lu}[\p{L}-]{2,40}(?<!Park|Sitz|Stell|Steh|Fuß|Cate)(?i:weg|platz|damm|ring|ufer|markt))"
    rf" ?{_HOUSE}(?:{_TOWN})?"
    rf"|(?:\d{{1,4}},? )?(?i:rue|calle|avenida|piazza|viale|rua|ul\.|вул\.) (?:\p{{Ll}}+ ){{0,2}}"
    rf"{NAME}(?:,? {_HOUSE}\b)?(?:{_TOWN})?"
    rf"|{NAME} {_HOUSE}(?=,? \d{{5}} |(?:, |\n)\d{{4,5}} ){_TOWN}|{_POSTCODE}"
)
_LABEL = (
    r"(?i:(?:order|booking|reservation|invoice|ticket|case|customer|account|member(?:ship)?"
    r"|tracking|confirmation|reference|ref\.?|parcel|contract|policy)(?: (?:number|no\.?|id|code))?"
    r"|(?:bestell|buchung|reservierung|rechnung|auftrag|kunden|sendung|vorgang|vertrag|mitglied)"
    r"(?:ung|s)?-?(?:nummer|nr\.?|code)?|nr\.|ending(?: in| with)?|endet auf|endung)"
    r"(?: is| ist| lautet)?"
)
_RELATION = (
    r"(?i:colleague|wife|husband|partner|daughter|son|mother|father|friend|sister|brother"
    r"|kolleg(?:e|en|in)|tochter|sohn|mann|mutter|vater|freund(?:in)?|schwester|bruder"
    r"|under the name(?: of)?|auf den namen)"
)
_CODE = r"(?=[\w/-]{0,40}\d)[^\W_]+(?:[/-][^\W_]+)*"
_BIRTH_YEAR = r"(?:19\d\d|200\d)"
_COUNT = r"(?<=(?i:order|booking) )\d{1,3} \p{Ll}+s\b"  # as in "order 100 pieces"
# Of two that overlap, the longer one counts, and else the first.
_PATTERNS: list[tuple[DetailKind, str]] = [
    ("EMAIL", EMAIL),
    ("IBAN", r"(?i:[a-z]{2}\d\d(?: ?(?:[a-z]{4}(?= ?\d)|[a-z]{0,3}\d[a-z\d]{0,3})){3,8})\b"),
    ("ADDRESS", _STREET),
    ("PHONE", rf"\(?(?:{PHONE.pattern})"),
    ("NUMBER", r"\d(?:[ -]?\d){7,}\b|[*•xX]{4}[ *•xX-]*\d{2,4}\b"),
    ("NUMBER", r"(?=[\w-]{0,40}\d{5})[^\W_]+(?:-[^\W_]+)*"),
    ("NUMBER", rf"(?:{_LABEL}:? #?|#)\K(?!{_COUNT})(?=[\w/-]{{3}}){_CODE}"),
    ("NAME", rf"(?:{TITLE} ){{1,3}}{NAME}|{_RELATION},? \K{NAME}"),
    ("DETAIL", r"(?i:born(?: on)?|birth(?:day)?|geboren am|geburts\w+)\D{1,8}\K\d[\d./-]+\d"),
    ("DETAIL", rf"{_BIRTH_YEAR}-\d\d-\d\d\b|\d\d?[./]\d\d?[./]{_BIRTH_YEAR}\b"),
    ("NUMBER", rf"{_LABEL}[:*]* #?\K[A-Z]{{6}}\b"),  # as airlines give them
]
_FORMS = [(kind, regex.compile(rf"(?<![^\W_])(?:{pattern})")) for kind, pattern in _PATTERNS]
_LINK = regex.compile(r"(?:https?://|www\.)[^\s<>)\]]*[^\s<>)\].,;:!?]")
_OWN_LINK = regex.compile(
    r"(?i)[?&](?:token|key|code|sig\w*|session|auth|e?mail)=|@|%40"
    r"|(?:order|track|booking|invoice|bestell|sendung)\S{0,60}\d{5}"
    r"|(?<![a-z\d])(?=[a-z]*\d[a-z]*\d)[a-z\d]{20}|[\da-f]{8}(?:-[\da-f]{4}){3}"
)
_MONEY = r"(?:[€$£₴]|(?i:eur|euros?|usd|dollars?|gbp|pounds?|chf|zł)\b)"
_CLOCK = r"(?:[01]?\d|2[0-4])[:.]?[0-5][05]"
_QUANTITY = regex.compile(
    rf"(?<![\w-])(?:{_MONEY} ?\d[\d.,]*|\d[\d.,]*(?: \d{{3}})* ?(?:{_MONEY}|%|(?i:k[gm]|m[lm]|mah"
    r"|cm|[ap]m|h|uhr|days?|tage?n?|hours?|stunden|minute[ns]|miles|points|punkte)\b)"
    rf"|{_CLOCK} ?[-–] ?{_CLOCK}(?![\d-]| \d)|\d{{4}}-\d\d-\d\d(?![\d-])"
    rf"|[12]\d{{3}} ?[-/] ?[12]\d{{3}}(?![\d-]| \d))"
)
_WORD = regex.compile(r"[\p{L}\p{M}]{2,}")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]{2,}")
_AFTER_DETERMINER = regex.compile(r"(?i)(?<=\b(?:the|an?|y?our|unser\w*|eine?[mnrs]?) )")
_OPENS_CLAUSE = regex.compile(r"(?m)(?<=^|[.,!?] )\w+ (?:I\b|Sie\b|\p{Ll})|\p{Ll}")
# These names are also a month or a verb.
_AS_COMMON_WORD = regex.compile(
    r"(?i)(?<=\d\.? |\b(?:in|im|of|from|until|ab|bis) )(?:ma[iy]|april|june|august)\b"
    r"|(?:ma[iy]|april|june|august) \d|may (?:i|we|you|it|be)\b"
)
# What a contact or a token is called that has no name.
_ROLES = {"team", "support", "service", "admin", "staff", "customer", "guest", "visitor", "test"}
_PERSONAL_KEY = regex.compile(
    r"(?i)address|adresse|street|stra(?:ss|ß)e|zip|postal|postcode|plz|birth|geburt|iban|card"
    r"|balance|guthaben|total|tracking|reference|voucher|coupon|token|passw|plate"
    r"|^(?:order|booking|reservation|ticket|invoice)s?$"
    r"|(?:^|_|(?-i:(?<=[a-z])(?=[A-Z])))(?:id|number|nr|no|code|pin|dob)$"
)
_PLACE_KEY = regex.compile(r"(?i)city|town|ort$|stadt|company|firma")
_IS_OURS = regex.compile(
    r"(?i)(?:\b(?:(?<!let |tell |gave |given )us|we(?: are|'re)(?! \w+ing\b)"
    r"|our|uns|unser\w*|wir sind|hotline)\b"
    r"(?:(?!\b(?:your?|ihre?\w*|ihnen|dein\w*|di(?:ch|r))\b)[^.!?\n]){0,50})\Z"
)
_ROLE_MAILBOX = regex.compile(
    r"(?i)(?:info|support|service|help|hilfe|hello|hallo|contact|kontakt|office|team|sales|shop"
    r"|billing|orders?|returns?|bookings?|reserv\w+|jobs|privacy|datenschutz|kundenservice)@"
)
_SHORTEST = 3  # a shorter value, such as the id 2, also occurs by chance
_LONGEST = 100
_PHONE_TAIL = 7  # these digits stay the same with any prefix


@dataclass(frozen=True)
class Detail:
    start: int
    end: int
    kind: DetailKind
    text: str
    is_known: bool = False  # a conversation has it, so it is not told by its form alone

    @property
    def key(self) -> str:
        """What stays the same however it is spelt."""
        return _fold(self.text)[-_PHONE_TAIL:] if self.kind == "PHONE" else _fold(self.text)

    def is_in(self, text: str) -> bool:
        """Return whether a text has this detail as whole words, in any spelling."""
        if self.kind == "PHONE":
            return self.key in _fold(text)
        # An address is often given with its town in one place, and without in another.
        own = self.text.partition(",")[0] if self.kind == "ADDRESS" else self.text
        return bool(_any_spelling(own).search(text))


@dataclass
class KnownDetails:
    """What conversations have shown of the people in them."""

    names: set[str] = field(default_factory=set)  # each word, folded
    values: dict[str, DetailKind] = field(default_factory=dict)

    def add_name(self, name: str) -> None:
        parts = [part for part in name_parts(name) if part not in _ROLES]
        self.names.update(*map(_spellings, parts))
        if len(parts) > 1:
            self.add_value(name, "NAME")
        self.values |= dict.fromkeys(_UNSPACED.findall(name), "NAME")

    def add_value(self, value: str, kind: DetailKind = "DETAIL") -> None:
        if _SHORTEST <= len(_fold(value)) <= _LONGEST:
            self.values.setdefault(value, kind)

    def add_text(self, text: str) -> None:
        """Learn from what a customer wrote, or a tool said about them."""
        for name in strip_courtesies(text)[1]:
            self.add_name(name)
        for detail in _by_form(text):
            if detail.kind == "NAME":
                self.add_name(regex.sub(rf"{TITLE} ", "", detail.text))
            else:
                self.add_value(detail.text, detail.kind)

    def add_record(self, record: Any) -> None:
        """Learn from a tool's arguments or result. Its keys tell what is personal."""
        for key, text, is_persons in leaves(record):
            if NAME_KEY.fullmatch(key) or (key == "name" and is_persons):
                self.add_name(text)
            elif PHONE_KEY.search(key):
                self.add_value(text, "PHONE")
            elif _PERSONAL_KEY.search(key) or (is_persons and _PLACE_KEY.search(key)):
                self.add_value(text, "NUMBER" if regex.fullmatch(_CODE, text) else "DETAIL")
            else:
                self.add_text(text)


def find_details(text: str, known: KnownDetails) -> list[Detail]:
    """Return a text's personal details in order. What it calls the business's own is none."""
    by_form = list(_by_form(text))
    theirs = [*_known_values(text, known, by_form), *_known_names(text, known)]
    theirs = [replace(each, is_known=True) for each in theirs]
    merged = _merged(text, [*by_form, *theirs])
    found = [each for each in merged if each.is_known or not _is_called_ours(text, each)]
    for link in _LINK.finditer(text):
        inside = [each for each in found if link.start() <= each.start < link.end()]
        found = [each for each in found if not link.start() <= each.start < link.end()]
        is_theirs = any(each.is_known and each.kind != "NAME" for each in inside)
        if is_theirs or _OWN_LINK.search(link[0]):
            found.append(replace(_detail("LINK", link), is_known=is_theirs))
    return _merged(text, found)


def with_placeholders(text: str, details: Iterable[Detail]) -> str:
    """Replace each detail. A name that only addresses someone, or signs, is left out."""
    for each in sorted(details, key=lambda each: -each.start):
        text = f"{text[: each.start]}[{each.kind}]{text[each.end :]}"
    addressing = r"(?m), \[NAME\](?=[,.!?]|$)|(?<=^|[.!?] )\[NAME\](?:[,:] |\.?\s*\Z)"
    return _capitalized(regex.sub(addressing, "", text).strip())


def without_details(text: str, details: Iterable[Detail]) -> str:
    """Put an ellipsis for each detail of a request, and drop the other sentences that have one."""
    sentences = regex.split(r"(?<=[.!?])\s+|\n", with_placeholders(text, details))
    request = [each for each in sentences if "?" in each] or sentences[:1]
    kept = (each for each in sentences if each in request or not PLACEHOLDER.search(each))
    marked = regex.sub(rf"#?{PLACEHOLDER.pattern}", "…", " ".join(kept))
    return _capitalized(" ".join(marked.split()).strip(",;: "))


def _capitalized(text: str) -> str:
    return regex.sub(r"\A\p{Ll}(?=\p{Ll}*(?:[ ,!]|\Z))", lambda first: first[0].upper(), text)


def _fold(text: str) -> str:
    """Return a text's letters and digits, in ASCII and lower case."""
    return regex.sub(r"[^a-z\d]", "", anyascii(text).lower())


def _spellings(name: str) -> set[str]:
    """Return a name folded, so that "Müller" meets both "Muller" and "Mueller"."""
    return {_fold(name), _fold(regex.sub(r"(?i)[äöü]", r"\g<0>e", name))}


def _any_spelling(value: str) -> regex.Pattern[str]:
    characters = map(regex.escape, regex.findall(r"[^\W_]", value))
    body = r"[\W_]{0,2}".join(characters)
    if regex.fullmatch(r"\d+\.\d", value):  # an amount, which JSON gives without its last zero
        body += "0?"
    if _UNSPACED.fullmatch(value):
        return regex.compile(body)
    return regex.compile(rf"(?<![^\W_]|\d[.,:]){body}(?![^\W_]|[.,:]\d\d\b)", regex.IGNORECASE)


def _detail(kind: DetailKind, found: regex.Match[str]) -> Detail:
    return Detail(found.start(), found.end(), kind, found[0])


def _by_form(text: str) -> Iterator[Detail]:
    quantities = list(_QUANTITY.finditer(text))
    for kind, pattern in _FORMS:
        for found in pattern.finditer(text):
            if kind == "DETAIL" or not _is_within(found, quantities):
                yield _detail(kind, found)


def _is_within(found: regex.Match[str], others: list[regex.Match[str]]) -> bool:
    return any(each.start() <= found.start() and found.end() <= each.end() for each in others)


def _known_values(text: str, known: KnownDetails, by_form: list[Detail]) -> Iterator[Detail]:
    folded, quantities = _fold(text), list(_QUANTITY.finditer(text))
    phones = [each for each in by_form if each.kind in ("PHONE", "NUMBER")]
    for value, kind in known.values.items():
        if kind == "PHONE":
            tail = _fold(value)[-_PHONE_TAIL:]
            yield from (each for each in phones if each.key.endswith(tail))
        if _fold(value) in folded:
            for found in _any_spelling(value).finditer(text):
                # A short id is often a price or a count by chance.
                if not (kind == "NUMBER" and _is_within(found, quantities)):
                    yield _detail(kind, found)


def _known_names(text: str, known: KnownDetails) -> Iterator[Detail]:
    has_capitals = text != text.lower()
    for word in _WORD.finditer(text):
        folded = _fold(word[0])
        is_name = not known.names.isdisjoint(_spellings(word[0]))
        if word[0][0].isupper():  # with an ending, as in "Annas" or "Олені"
            is_name |= folded not in SENTENCE_WORDS and folded.removesuffix("s") in known.names
            if not word[0].isascii() and len(folded) > _SHORTEST + 1:
                is_name |= any(name[:-1] == folded[:-1] for name in known.names)
        elif has_capitals and word[0].islower():  # "rose" and "will" are then words
            is_name &= bool(regex.match(r"(?<=, |\A)\w+(?:[,.!?]|\Z)", text, pos=word.start()))
        is_word = any(p.match(text, word.start()) for p in (_AFTER_DETERMINER, _AS_COMMON_WORD))
        # So "Can you" is no name, also when Can Yılmaz asks.
        is_word |= folded in SENTENCE_WORDS and bool(_OPENS_CLAUSE.match(text, word.start()))
        if is_name and not is_word:
            yield _detail("NAME", word)


def _is_called_ours(text: str, detail: Detail) -> bool:
    is_contact = detail.kind in ("EMAIL", "PHONE", "ADDRESS", "IBAN")
    before = text[max(detail.start - _LONGEST, 0) : detail.start]
    return is_contact and bool(_ROLE_MAILBOX.match(detail.text) or _IS_OURS.search(before))


def _merged(text: str, found: list[Detail]) -> list[Detail]:
    """Join the details that overlap, and the words of one name."""
    merged: list[Detail] = []
    for each in sorted(found, key=lambda each: (each.start, -each.end)):
        last = merged[-1] if merged else None
        between = text[last.end : each.start] if last else ""
        is_one_name = last and last.kind == each.kind == "NAME" and between in (" ", "-", "'")
        if last and (each.start < last.end or is_one_name):
            end = max(last.end, each.end)
            is_known = last.is_known or each.is_known
            merged[-1] = Detail(last.start, end, last.kind, text[last.start : end], is_known)
        else:
            merged.append(each)
    return merged
