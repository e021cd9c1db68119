"""Writes a number as an Excel format code shows it, in a form that reads alike in every country.

The decimal separator is always a point, thousands are not grouped, and a negative amount has a
minus sign even where the sheet has only brackets or red.
"""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import groupby

from deskhand.knowledge.readers.spreadsheet.date_format import Token, write_date

# Files name these by number only. Those with a currency take it from the computer that opens
# the file, so none is made up here.
BUILT_IN_FORMATS = {
    **dict.fromkeys((1, 3, 5, 6, 37, 38, 41, 42), "0"),
    **dict.fromkeys((2, 4, 7, 8, 39, 40, 43, 44), "0.00"),
    **dict.fromkeys((14, 15, *range(27, 32), 36, *range(50, 59)), "yyyy-mm-dd"),
    **dict.fromkeys((20, 32, 34), "h:mm"),
    **dict.fromkeys((21, 33, 35), "h:mm:ss"),
    9: "0%",
    10: "0.00%",
    11: "0.00E+00",
    12: "# ?/?",
    13: "# ??/??",
    16: "d-mmm",
    17: "mmm-yy",
    18: "h:mm AM/PM",
    19: "h:mm:ss AM/PM",
    22: "yyyy-mm-dd h:mm",
    45: "mm:ss",
    46: "[h]:mm:ss",
    47: "mm:ss.0",
    48: "##0.0E+0",
}

_TOKEN = re.compile(
    r"""(?P<quoted>"[^"]*"?) | (?P<escaped>\\.) | (?P<space>_.) | (?P<fill>\*.)
    | (?P<elapsed>\[(?:h+|m+|s+)\]) | (?P<bracket>\[[^\]]*\]) | (?P<general>general|standard)
    | (?P<noon>am/pm|a/p) | (?P<exponent>e[+-])
    | (?P<date>y+|m+|d+|h+|s+|a{3,4}|n{2,4}) | (?P<digit>[0#?]) | (?P<sign>[.,%/@;]) | (?P<text>.)
    """,
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)\s*(-?\d*\.?\d+)\]")
_COMPARE: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_SYSTEM_FORMATS = {"F800": "yyyy-mm-dd", "SYSDATE": "yyyy-mm-dd", "F400": "h:mm:ss"}
_LIKE_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_EXACT = Context(prec=700, rounding=ROUND_HALF_UP)  # room for every digit of any float
_POINT, _COMMA, _SLASH = Token("sign", "."), Token("sign", ","), Token("sign", "/")


@dataclass
class _Section:
    """One of a code's parts between semicolons: for positive, negative and zero, or for text."""

    tokens: list[Token] = field(default_factory=list)
    condition: tuple[str, float] | None = None
    is_red: bool = False
    scale: int = 0  # as a power of ten
    kinds: frozenset[str] = frozenset()
    words: str = ""  # all of its literal text


def format_number(value: float, code: str, *, from_1904: bool = False) -> str:
    """Return a number as a cell with this format code shows it."""
    sections = _number_sections(code)
    if not sections:
        return general(value)
    section, is_signed = _choose(sections, value)
    if not section.kinds.isdisjoint(("date", "elapsed")):
        return write_date(value, section.tokens, from_1904) or general(value)
    text = " ".join(_write(abs(value), section).split())
    if value >= 0 or section.kinds.isdisjoint(("digit", "general")):
        return text
    if not is_signed and _hides_minus(section, sections[0]):
        text, is_signed = " ".join(re.sub("[()]", "", text).split()), True
    return f"-{text}" if is_signed and re.search("[1-9]", text) else text


def format_text(text: str, code: str) -> str:
    """Return a text as a cell with this format code shows it."""
    sections = _parse(code)
    if len(sections) < 4 and "@" not in sections[-1].kinds:
        return text
    return "".join(text if each.kind == "@" else each.text for each in sections[-1].tokens)


def general(value: float) -> str:
    """Return a number that has no format: all of a whole one, and about ten digits of others."""
    if abs(value) < 1e15 and value == int(value):
        return str(int(value))
    text = f"{value:.10g}" if abs(value) < 1e7 else f"{value:.15g}"
    return f"{Decimal(text):f}" if 1e-10 <= abs(value) < 1e21 else text.upper()


@lru_cache(maxsize=4096)
def _number_sections(code: str) -> list[_Section]:
    if code.lower() in ("", "general"):
        return []
    return [section for section in _parse(code)[:3] if "@" not in section.kinds]


@lru_cache(maxsize=4096)
def _parse(code: str) -> list[_Section]:
    if system := re.match(r"\[\$-(?:x-)?(F800|F400|sysdate)\]", code, re.IGNORECASE):
        code = _SYSTEM_FORMATS[system[1].upper()]
    sections = [_Section()]
    for found in _TOKEN.finditer(code):
        if found[0] == ";":
            sections.append(_Section())
        else:
            _add_token(sections[-1], found.lastgroup or "", found[0])
    for section in sections:
        if _has_number(section.tokens):  # then the letters of a date are a unit without quotes
            section.tokens = [
                Token("text", t.text) if t.kind == "date" else t for t in section.tokens
            ]
        section.kinds = frozenset(token.kind for token in section.tokens)
        section.words = "".join(t.text.strip() for t in section.tokens if t.kind == "text")
        if section.kinds.isdisjoint(("date", "elapsed")):
            _take_scale(section)
    return sections


def _add_token(section: _Section, kind: str, text: str) -> None:
    tokens = section.tokens
    match kind:
        case "quoted":
            tokens.append(Token("text", text.strip('"')))
        case "escaped":
            tokens.append(Token("text", text.removeprefix("\\")))
        case "space":
            tokens.append(Token("text", " "))
        case "fill":
            if tokens and tokens[-1].text[-1:].isalpha():
                tokens.append(Token("text", " "))
        case "bracket":
            if condition := _CONDITION.fullmatch(text):
                section.condition = condition[1], float(condition[2])
            elif text.startswith("[$"):  # a currency and its locale, as in [$€-407]
                tokens.append(Token("text", text[2:-1].partition("-")[0]))
            section.is_red |= text.lower() in ("[red]", "[color3]")
        case _:
            tokens.append(Token("@" if text == "@" else kind, text))


def _has_number(tokens: list[Token]) -> bool:
    """Return whether there are places for digits, other than for the fraction of a second."""
    shape = "".join(
        "0" if t.kind == "digit" else "" if t.kind == "text" else t.text for t in tokens
    )
    return "0" in re.sub(r"s\]?[.,]0+", "", shape.lower())


def _take_scale(section: _Section) -> None:
    """Remove the commas: between digits they group, and after them they divide by 1,000."""
    kept: list[Token] = []
    for at, token in enumerate(section.tokens):
        if token == _COMMA and kept and (kept[-1].kind == "digit" or kept[-1] == _POINT):
            following = next((each for each in section.tokens[at:] if each != _COMMA), _COMMA)
            section.scale -= 0 if following.kind == "digit" else 3
            continue
        section.scale += 2 if token == Token("sign", "%") else 0
        kept.append(token)
    section.tokens = kept


def _choose(sections: list[_Section], value: float) -> tuple[_Section, bool]:
    """Return the section for a value, and whether a negative one still needs its sign."""
    usual = [(">=" if len(sections) == 2 else ">", 0.0), ("<", 0.0), None]
    for at, section in enumerate(sections):
        is_last = at == len(sections) - 1
        condition = section.condition or (None if is_last else usual[at])
        if condition is None:
            first = sections[0].condition
            return section, at != 1 or first not in (None, (">=", 0), (">", 0))
        if _COMPARE[condition[0]](value, condition[1]):
            return section, not (condition[0] in ("<", "<=", "=") and condition[1] <= 0)
    return _parse("General")[0], True


def _hides_minus(negative: _Section, positive: _Section) -> bool:
    """Return whether only brackets or red tell a negative number from a positive one."""
    bare = re.sub("[()]", "", negative.words)
    return bare == positive.words and (negative.is_red or bare != negative.words)


def _write(value: float, section: _Section) -> str:
    tokens = section.tokens
    number = Decimal(f"{value:.15g}").scaleb(section.scale)  # Excel keeps 15 digits
    has_unit = bool(section.words.strip("()+-."))  # without one, 1.010 may be an article's number
    if "general" in section.kinds:
        text = _unlike_thousands(general(float(number))) if has_unit else general(float(number))
        return "".join(text if token.kind == "general" else token.text for token in tokens)
    if "digit" not in section.kinds:
        return "".join(token.text for token in tokens)
    if "exponent" in section.kinds:
        return _write_scientific(number, tokens)
    if _SLASH in tokens and (fraction := _write_fraction(number, tokens)):
        return fraction
    return _write_decimal(number, tokens, has_unit=has_unit)


def _unlike_thousands(text: str) -> str:
    """Avoid three decimals: in much of the world, "1.250 kg" is more than a ton."""
    if not _LIKE_THOUSANDS.fullmatch(text):
        return text
    return text[:-1] if text.endswith("0") else f"{text}0"


def _write_decimal(number: Decimal, tokens: list[Token], *, has_unit: bool = False) -> str:
    point = tokens.index(_POINT) if _POINT in tokens else len(tokens)
    before, after = tokens[:point], tokens[point + 1 :]
    places = [token.text for token in after if token.kind == "digit"]
    rounded = _EXACT.quantize(number, Decimal(1).scaleb(-len(places)))
    whole, _, decimals = f"{rounded:f}".partition(".")
    decimals = decimals.rstrip("0").ljust("".join(places).rfind("0") + 1, "0")
    if has_unit:
        decimals = _unlike_thousands(f"{whole}.{decimals}").partition(".")[2]
    digits = iter([*decimals[: len(places) - 1], decimals[len(places) - 1 :]])
    end = "".join(next(digits, "") if token.kind == "digit" else token.text for token in after)
    has_point = decimals or (after and not places)  # as in the Swiss "12.–"
    return _fill(whole if decimals else whole.lstrip("0"), before) + "." * bool(has_point) + end


def _fill(digits: str, tokens: list[Token]) -> str:
    """Put a whole number's digits into their places, from the right."""
    first = next((at for at, token in enumerate(tokens) if token.kind == "digit"), None)
    if first is None:
        return "".join(token.text for token in tokens) + digits
    parts = []
    for at in reversed(range(len(tokens))):
        kind, text = tokens[at]
        if kind == "digit":
            taken, digits = (digits, "") if at == first else (digits[-1:], digits[:-1])
            text = taken or ("0" if text == "0" else "")
        parts.append(text)
    return "".join(reversed(parts))


def _write_scientific(number: Decimal, tokens: list[Token]) -> str:
    at = next(at for at, token in enumerate(tokens) if token.kind == "exponent")
    mantissa = tokens[:at]
    point = mantissa.index(_POINT) if _POINT in mantissa else at
    step = max(sum(token.kind == "digit" for token in mantissa[:point]), 1)
    power = number.adjusted() // step * step if number else 0
    places = sum(token.kind == "digit" for token in mantissa[point:])
    if _EXACT.quantize(number.scaleb(-power), Decimal(1).scaleb(-places)) >= 10**step:
        power += step
    sign = "-" if power < 0 else tokens[at].text[1].strip("-")
    exponent = _fill(str(abs(power)), tokens[at + 1 :])
    return f"{_write_decimal(number.scaleb(-power), mantissa)}E{sign}{exponent}"


def _write_fraction(number: Decimal, tokens: list[Token]) -> str | None:
    """Write "1 1/2", or return None if the slash is only part of a unit."""
    slash = tokens.index(_SLASH)
    before = [list(g) for _, g in groupby(tokens[:slash], lambda token: token.kind == "digit")]
    after = "".join(token.text for token in tokens[slash + 1 :])
    below = re.match(r"[1-9]\d*|[0#?]+", after)
    if not below or not before or before[-1][0].kind != "digit":
        return None
    has_whole = sum(group[0].kind == "digit" for group in before) > 1
    whole, rest = divmod(Fraction(number), 1) if has_whole else (0, Fraction(number))
    if below[0][0] in "0#?":
        top, bottom = rest.limit_denominator(10 ** len(below[0]) - 1).as_integer_ratio()
    else:
        top, bottom = int(rest * int(below[0]) + Fraction(1, 2)), int(below[0])
    if has_whole and top == bottom:
        whole, top = whole + 1, 0
    prefix = "".join(token.text for token in before[0] if token.kind != "digit")
    text = f"{whole or ''} {top}/{bottom}".strip() if top else str(whole)
    return prefix + text + after[below.end() :]
