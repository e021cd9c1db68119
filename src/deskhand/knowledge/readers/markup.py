"""Writes formatted text as plain text that states the same: links, struck text, raised digits."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from urllib.parse import unquote

import regex

MAX_ADDRESS_LENGTH = 1000

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\xad\u200b\ud800-\udfff\ufeff\ufffe\uffff]")
_BLANK_LINES = re.compile(r"\n{3,}")
_SCHEME = re.compile(r"([a-z][a-z\d+.-]*):", re.IGNORECASE)
_SCHEMES = ("http", "https", "mailto", "tel")
_BEFORE_ADDRESS = re.compile(r"^(?:https?://|mailto:|tel:)", re.IGNORECASE)
_UNSAFE_IN_ADDRESS = str.maketrans({" ": "%20", "(": "%28", ")": "%29", "<": "%3C", ">": "%3E"})
_LINK = re.compile(r"\[([^\[\]]*)\]\([^\s()]+\)")
_SENTENCE_END = re.compile(r"((?<=\w\w\w[.!?])\s|\n)")

CURRENCY = r"\p{Sc}|\b(?:EUR|USD|GBP|CHF|PLN|UAH|CZK|SEK|NOK|DKK|TRY|Fr|kr|zł|Kč|грн)\b\.?"
PRICE = regex.compile(rf"(?:{CURRENCY})\s?\d|(?<![\d.,])\d[\d.,–-]*\s?(?:{CURRENCY})")
_ONLY_A_PRICE = regex.compile(
    r"(?i:from|only|now|ab|nur|dès|à partir de|desde|da|vanaf|od|від)? ?"
    rf"(?:{PRICE.pattern}).{{0,20}}"
)
_NUMBER_AT_END = regex.compile(rf"(?:({CURRENCY})\s?)?(\d+(?:[.,']\d+)*)([.,]?)( ?)\Z")
_CURRENCY_AT_START = regex.compile(rf"\s?(?:{CURRENCY})")
_CENTS = regex.compile(rf"[.,]?(\d\d)(\s?(?:{CURRENCY})?\**)")
_USUAL_CENTS = re.compile(r"00|15|[2-9][059]")
_EURO_AT_END = re.compile(r"(?<![\d.,])\d+€\Z")
_DIGITS = re.compile(r"[-−]?\d+")
_SUPERSCRIPTS = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")
_CONTEXT = 40  # characters beside a raised text that decide what it is


@dataclass(frozen=True, slots=True)
class Run:
    """A stretch of text in one format."""

    text: str
    link: str | None = None
    struck: bool = False
    raised: bool = False


def clean_text(text: str) -> str:
    """Remove what cannot be seen or stored, and normalise Unicode and blank lines."""
    if text.isascii() and text.isprintable():
        return text.strip()
    text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).replace("\xa0", " ")
    text = "\n".join(line.rstrip() for line in text.splitlines())
    return _BLANK_LINES.sub("\n\n", text).strip()


def one_line(text: str) -> str:
    return " ".join(clean_text(text).split())


def is_price(text: str) -> bool:
    """Return whether a line is a price and little more, as in "from $9 a month"."""
    return bool(_ONLY_A_PRICE.fullmatch(text))


def footnote(text: str) -> Run:
    """Return a footnote's text, to stand in place of its mark: a search finds them together."""
    return Run(f" [{one_line(text)}]" if text.strip() else "")


def checkbox(checked: bool) -> str:
    return "☒" if checked else "☐"


def join_runs(runs: Iterable[Run]) -> str:
    """Join a paragraph's runs. Links and struck text are written as in Markdown."""
    parts = []
    for link, linked in groupby(_resolve_raised(runs), lambda run: run.link):
        text = "".join(
            (_strike if struck else str)("".join(run.text for run in group))
            for struck, group in groupby(linked, lambda run: run.struck)
        )
        parts.append(write_link(text, link) if link else text)
    return "".join(parts)


def write_link(text: str, address: str) -> str:
    """Return the text with its address, if that leads anywhere that a customer can go."""
    address, words = one_line(address), one_line(text)
    scheme = _SCHEME.match(address)
    if scheme and scheme[1].lower() not in _SCHEMES:
        return text
    if not words or not address or address.startswith("#") or len(address) > MAX_ADDRESS_LENGTH:
        return text
    bare = unquote(_BEFORE_ADDRESS.sub("", address)).rstrip("/")
    if _BEFORE_ADDRESS.sub("", words).rstrip("/").casefold() == bare.casefold():
        return text
    before, after = text[: len(text) - len(text.lstrip())], text[len(text.rstrip()) :]
    words = words.replace("[", "(").replace("]", ")")
    return f"{before}[{words}]({address.translate(_UNSAFE_IN_ADDRESS)}){after}"


def without_addresses(text: str) -> str:
    """Return a text with only the words of its links."""
    return _LINK.sub(r"\1", text) if "](" in text else text


def _strike(text: str) -> str:
    """Mark each sentence, since a long text is cut between them."""
    parts = _SENTENCE_END.split(text)
    return "".join(p.replace(p.strip(), f"~~{p.strip()}~~") if p.strip() else p for p in parts)


def _resolve_raised(runs: Iterable[Run]) -> list[Run]:
    """Merge runs of one format, and rewrite the raised ones."""
    formats = groupby((run for run in runs if run.text), lambda r: (r.link, r.struck, r.raised))
    merged = [Run("".join(run.text for run in group), *format) for format, group in formats]
    before = ""
    for at, run in enumerate(merged):
        if run.raised and run.text.strip():
            after = "".join(each.text[:_CONTEXT] for each in merged[at + 1 : at + 3])
            text = _write_raised(run, before, after)
            if text[0] in ".," and before.endswith(" "):  # cents, set apart by a space
                last = merged[at - 1]
                merged[at - 1] = Run(last.text.rstrip(" "), last.link, last.struck)
            run = merged[at] = Run(text + run.text[len(run.text.rstrip()) :], run.link, run.struck)
        before = (before + run.text[-_CONTEXT:])[-_CONTEXT:].replace("\xa0", " ")
    return merged


def _write_raised(run: Run, before: str, after: str) -> str:
    """Write raised text as cents, an exponent or a footnote's mark, and never as more digits."""
    text = run.text.strip()
    number = _NUMBER_AT_END.search(before)
    is_mark = (run.link or "").startswith("#")
    if after.startswith(("/", "⁄")) and after[1:2].isdigit() and text.isdigit():
        return f" {text}" if before[-1:].isdigit() else text  # a fraction, as in 1 1/2
    if _EURO_AT_END.search(before) and _USUAL_CENTS.fullmatch(text) and not is_mark:
        return text  # 19€90, as in France
    if number and not is_mark:
        currency, digits, separator, space = number.groups()
        cents = _CENTS.fullmatch(text)
        is_price = bool(currency or _CURRENCY_AT_START.match(after) or (cents and cents[2]))
        if cents and not re.search(r"[.,]\d\d?$", digits):
            # Without a currency, only the usual endings of prices are taken for cents.
            is_likely = text[0] in ".," or _USUAL_CENTS.fullmatch(cents[1])
            if is_price or (is_likely and not space):
                point = text[0] if text[0] in ".," else "," if "." in digits else "."
                return ("" if separator and not space else point) + cents[1] + cents[2]
        if text == "9" and is_price and re.fullmatch(r"\d[.,]\d\d", digits):
            return text  # as fuel is priced
        if digits in ("2", "10") and not (is_price or separator) and _DIGITS.fullmatch(text):
            return text.translate(_SUPERSCRIPTS)
    if not _DIGITS.match(text):
        return run.text.rstrip()
    if _DIGITS.fullmatch(text) and not (number and not number[3] and not number[4]):
        return text.translate(_SUPERSCRIPTS)
    return f"{'' if before.endswith(' ') or not before else ' '}[{text.rstrip(')')}]"
