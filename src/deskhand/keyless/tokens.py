"""Gives a message's codes, numbers and contact details to parameters, by the words beside them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import regex

from deskhand.keyless import words
from deskhand.keyless.draft import Draft
from deskhand.keyless.glossary import concepts
from deskhand.keyless.meaning import Meaning
from deskhand.keyless.parameters import GENERIC, Kind, Parameter, identifies, thing_named

REJECTED = re.compile(r"\b(?:not|instead of|rather than|nicht|statt|anstatt)(?: \w{2,3})? $", re.I)
_MEASURE = re.compile(r"\d+(?:[.,]\d+)?-?(?:st|nd|rd|th|x|k?g|[ckm]?m|l|gb|[a-zäöü]{4,})", re.I)
_UNIT = re.compile(r" ?(?:[€$£%]|(?:eur|euros?|dollars?|kg|km|kwh)\b)", re.I)
_POSTAL = re.compile(r"\d{4,5}|[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}", re.I)
_NUMERAL = words.whole(
    rf"(?P<grouped>\d{{1,3}}(?:[.,]\d{{3}})+)|-?\d{{1,9}}(?:[.,]\d\d?)?(?=(?:x|kg|cm|km)?\b)|"
    rf"(?P<article>an?|eine[nmr]?|ein)|{'|'.join(words.NUMBER_WORDS)}"
)
_DIGITS = re.compile(
    rf"\b(\d\d?|{'|'.join(words.NUMBER_WORDS)})[- ]?(?:digit|stellig|ziffern)\w*", re.I
)
_IDENTIFIED = re.compile(
    r"(?:number|nummer|\bno\.|nr\.?|\bid|code|#)(?: is| ist| lautet|:)? ?$", re.I
)
_MONEY = concepts("amount price euro eur dollar pound fee total")
_COPULA = re.compile(r" (?:is|ist|lautet|wäre|would be)(?: the| die)? $", re.I)
_BEFORE_PRONOUN = re.compile(r"\b(?:the|that|this|which|my|an?) (?:[\w|:-]+ ){0,3}$", re.I)
_PREFIX = re.compile(
    r"(?:(?:[Ss]tart|[Bb]egin)(?:s|n?ing)? with|[Bb]eginnt mit|[Ff]ormat:?) "
    r"[\"'„]?((?![JYXN]{2})[A-Z]{1,4})(?![a-zA-Z])|"
    r"\b([A-Z]{1,4})-?[\"'“]?,? (?:plus|\+|followed by|gefolgt von|and|und) "
    r"(?:\w+ )?(?:digit|Ziffer|Zahl)"
)
_ALONE = words.whole(r"(?:just|only) (?:me|myself)|nur (?:ich|für mich)|alleine?")
_GLUED = re.compile(r"(?<=\d)(?:-(?=[a-zäöü]{3})|(?=(?:x|kg|cm|km)\b))", re.I)
_COUNTED = frozenset({"guest", "adult", "child", "night", "day", "hour", "week", "month", "year"})
_ANY_NUMBER = frozenset({"number", "count", "customer"})
_SAME_NOUN = 0.6
_MAX_MENTIONS = 12


@dataclass(frozen=True)
class _Mention:
    value: Any
    start: int
    end: int
    needs_cue: bool = False  # as "a" in "a night", or "USB" as a code


def looks_like(parameter: Parameter, code: str) -> bool | None:
    """None if no schema says what its values look like."""
    verdicts = (_as_described(each, code) for each in (parameter, *parameter.twins))
    return next((verdict for verdict in verdicts if verdict is not None), None)


def _as_described(parameter: Parameter, code: str) -> bool | None:
    if parameter.pattern:
        with suppress(regex.error, TimeoutError):
            return bool(regex.search(parameter.pattern, code, regex.IGNORECASE, timeout=0.05))
    if "postal" in parameter.cues:
        return bool(_POSTAL.fullmatch(code))
    if prefix := _PREFIX.search(parameter.description):
        return code.upper().startswith(prefix[1] or prefix[2])
    if digits := _DIGITS.search(parameter.description):
        count = words.NUMBER_WORDS.get(digits[1].lower()) or int(digits[1])
        if code.isdecimal():
            return len(code) == count
    described = _DIGITS.sub("", parameter.description)
    examples = [each for each in words.find_codes(described) if not each.isalpha()]
    return _outline(code) in map(_outline, examples) if examples else None


def _outline(code: str) -> str:
    """Its prefix, if it has one, and where it has letters or digits."""
    if words.PLATE.fullmatch(code):  # its first letters name a town
        return words.shape_of(code)
    prefix = re.match(r"[^\W\d]+-", code)
    return prefix[0].lower() if prefix else re.sub(r"[^\W\d]+", "a", words.shape_of(code))


async def fill_tokens(
    draft: Draft,
    parameters: Sequence[Parameter],
    text: str,
    meaning: Meaning,
    others: Sequence[Parameter],
) -> str:
    """Returns the text without what was taken, so that a value said once counts once."""
    for kinds in ({Kind.EMAIL}, {Kind.PHONE}, {Kind.CODE}, {Kind.INTEGER, Kind.NUMBER}):
        wanted = [parameter for parameter in parameters if parameter.kind in kinds]
        if not wanted:
            continue
        if Kind.NUMBER in kinds:
            text = _GLUED.sub(" ", text)
        found = _mentions(wanted[0].kind, text)[:_MAX_MENTIONS]
        found = [each for each in found if not REJECTED.search(text, 0, each.start)]
        pairs = [
            (await _score(parameter, mention, text, draft, meaning), parameter, mention)
            for parameter in wanted
            for mention in found
            if not _is_anothers(parameter, mention, text, others)
        ]
        while pairs := [pair for pair in pairs if pair[0] > 0]:
            score, parameter, mention = max(pairs, key=lambda pair: pair[0])
            rivals = {m.value for s, p, m in pairs if p is parameter and s == score}
            if len(rivals) == 1 or len(wanted) > 1:
                draft.arguments[parameter.name] = mention.value
                text = words.blanked(text, mention.start, mention.end)
            pairs = [(s, p, m) for s, p, m in pairs if p is not parameter and text[m.start] != "|"]
    return text


def _is_anothers(
    parameter: Parameter, mention: _Mention, text: str, others: Sequence[Parameter]
) -> bool:
    """An order number is no tracking number, if its shape or the word before it says so."""
    if parameter.kind is not Kind.CODE or looks_like(parameter, mention.value):
        return False
    label = _COPULA.sub("", re.split(r"[|,;?!]|\. (?=[A-Z])", text[: mention.start])[-1])
    before = concepts(" ".join(label.split()[-2:]))
    own = {thing for each in (parameter, *parameter.twins) for thing in thing_named(each)}
    if before & own or not own:
        return False
    return any(
        (looks_like(other, mention.value) and not mention.value.isdecimal()) or before & thing
        for other in others
        if identifies(other) and other.kind in (Kind.CODE, Kind.INTEGER)
        if (thing := thing_named(other)) and not thing & parameter.cues
        if looks_like(other, mention.value) is not False
    )


def _mentions(kind: Kind, text: str) -> list[_Mention]:
    if kind in (Kind.INTEGER, Kind.NUMBER):
        return _numbers(text)
    finders = {Kind.EMAIL: words.find_emails, Kind.PHONE: words.find_phones}
    values = finders.get(kind, words.find_codes)(text)
    if kind is Kind.CODE:
        for phone in words.find_phones(text):
            if phone[0] == "+" or (phone[0] == "0" and not phone.isdecimal()):
                text = text.replace(phone, words.BLANK * len(phone))
        values += words.whole(r"[A-Z]?\d\d?").findall(text)
    mentions = []
    for value in dict.fromkeys(values):
        if (match := words.whole(re.escape(value)).search(text)) and not (
            kind is Kind.CODE and (_MEASURE.fullmatch(value) or _UNIT.match(text, match.end()))
        ):
            mentions.append(_Mention(value, *match.span(), value.isalpha() or len(value) < 3))
            text = words.blanked(text, *match.span())
    return mentions


def _numbers(text: str) -> list[_Mention]:
    for phone in words.find_phones(text):
        text = text.replace(phone, words.BLANK * len(phone))
    for code in words.find_codes(text):
        if " " in code and "-" in code:  # such as a licence plate
            text = text.replace(code, words.BLANK * len(code))
    mentions = [_Mention(1, *match.span()) for match in _ALONE.finditer(text)]
    for match in _NUMERAL.finditer(text):
        written = re.sub(r"\D", "", match[0]) if match["grouped"] else match[0]
        pronoun = written.lower() == "one" and _BEFORE_PRONOUN.search(text, 0, match.start())
        for value in [1] if match["article"] else words.find_numbers(written):
            mentions.append(_Mention(value, *match.span(), bool(match["article"] or pronoun)))
    return sorted(mentions, key=lambda mention: mention.needs_cue)


async def _counts(parameter: Parameter, noun: str, meaning: Meaning) -> bool:
    """Whether "a night" or "einen Sack" is one of what the parameter counts."""
    name = words.spoken(parameter.name)
    if concepts(noun) & concepts(name) & _COUNTED:
        return True
    if not (noun and parameter.required and name.endswith("s")):  # a plural, such as `bags`
        return False
    alike = await meaning.compare([noun], [name.split()[-1].removesuffix("s")])
    return alike is not None and float(alike.max()) >= _SAME_NOUN


async def _score(
    parameter: Parameter, mention: _Mention, text: str, draft: Draft, meaning: Meaning
) -> float:
    """Above zero if the mention may be the parameter's value."""
    before = " ".join(re.split(r"[|,;.?!]", text[: mention.start])[-1].split()[-3:])
    after = " ".join(
        re.split(r"[|,;.?!\d]|\b(?:and|und|for|für)\b", text[mention.end :])[0].split()[:2]
    )
    asked, old = parameter.name == draft.asked, draft.arguments.get(parameter.name)
    score: float = 0.5 * asked + 0.2 * (old is None) - 0.3 * (old == mention.value)
    if parameter.kind in (Kind.EMAIL, Kind.PHONE):
        return score + 1 + len(concepts(before) & concepts(parameter.name))
    if parameter.kind is Kind.CODE:
        cue = len(concepts(before) & parameter.cues)
        shaped = looks_like(parameter, mention.value)
        if old is not None and shaped is None:
            shaped = _outline(str(old)) == _outline(mention.value)
        if (
            shaped is False
            and not (asked and not mention.needs_cue)
            and (parameter.pattern or not concepts(before) & parameter.cues - GENERIC)
        ):
            return 0
        if mention.needs_cue and not concepts(before.rpartition(" ")[2]) & parameter.cues:
            return 0.5 * (asked and mention.value.isalpha())
        return score + cue + 2 * bool(shaped) + (0.6 if parameter.required else -0.2)
    if parameter.kind is Kind.INTEGER and not isinstance(mention.value, int):
        return 0
    cues, named, counted = parameter.cues - _ANY_NUMBER, concepts(parameter.name), concepts(after)
    if mention.needs_cue:
        return 0.5 * await _counts(parameter, after.partition(" ")[0], meaning)
    if _IDENTIFIED.search(before) and not concepts(before) & (named - {"number"}):
        return 0.5 * asked
    money = bool(_UNIT.match(text, mention.end) or before.endswith(("€", "$", "£")))
    if money and cues & _MONEY:
        return score + 3
    if counted & cues:
        return score + 3 + bool(counted & named)
    if counted & _COUNTED and not (counted & {"guest", "adult"} and cues & {"guest", "adult"}):
        return 0
    if concepts(before) & cues:
        return score + 2
    alike = (
        await meaning.compare([after], [words.spoken(parameter.name), parameter.label])
        if counted
        else None
    )
    closeness = 0 if alike is None else float(alike.max())
    if money and not asked and cues & {*_COUNTED, "quantity"}:
        return 0
    if parameter.required or old is not None or closeness > 0.6:
        return score + 0.6 + closeness
    return 0
