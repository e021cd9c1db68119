"""Entity extraction: codes, numbers, contact details, people, places and addresses.

A value is matched to a slot by the words beside it, and a name also by its capitals.
"""

import re
from dataclasses import dataclass
from typing import Any

from deskhand.keyless import words
from deskhand.keyless.glossary import concepts, translate
from deskhand.keyless.identifiers import code_outline, matches_format
from deskhand.keyless.similarity import Similarity
from deskhand.keyless.slots import ID_WORDS, NUMBER_TYPES, Slot, SlotType
from deskhand.keyless.small_talk import is_greeting, is_thanks
from deskhand.keyless.state import DraftCall
from deskhand.keyless.words import MASK, STOP_WORDS, humanize, word_re

NEGATED = re.compile(r"\b(?:not|instead of|rather than|nicht|statt|anstatt)(?: \w{2,3})? $", re.I)
_MEASURE = re.compile(r"\d+(?:[.,]\d+)?-?(?:st|nd|rd|th|x|k?g|[ckm]?m|l|gb|[a-zäöü]{4,})", re.I)
_UNIT = re.compile(r" ?(?:[€$£%]|(?:eur|euros?|dollars?|kg|km|kwh)\b)", re.I)
_NUMERAL = word_re(
    rf"(?P<grouped>\d{{1,3}}(?:[.,]\d{{3}})+)|-?\d{{1,9}}(?:[.,]\d\d?)?(?=(?:x|kg|cm|km)?\b)|"
    rf"(?P<article>an?|eine[nmr]?|ein)|{'|'.join(words.NUMBER_WORDS)}"
)
_ID_LABEL = re.compile(
    r"(?:number|nummer|\bno\.|nr\.?|\bid|code|#)(?: is| ist| lautet|:)? ?$", re.I
)
_MONEY = concepts("amount price euro eur dollar pound fee total")
_COPULA = re.compile(r" (?:is|ist|lautet|wäre|would be)(?: the| die)? $", re.I)
_BEFORE_PRONOUN = re.compile(r"\b(?:the|that|this|which|my|an?) (?:[\w|:-]+ ){0,3}$", re.I)
_ALONE = word_re(r"(?:just|only) (?:me|myself)|nur (?:ich|für mich)|alleine?")
_GLUED = re.compile(r"(?<=\d)(?:-(?=[a-zäöü]{3})|(?=(?:x|kg|cm|km)\b))", re.I)
_COUNTED = frozenset({"guest", "adult", "child", "night", "day", "hour", "week", "month", "year"})
_ANY_NUMBER = frozenset({"number", "count", "customer"})
_SAME_NOUN = 0.6
_MAX_MENTIONS = 12
_WORD = r"(?-i:[A-ZÀ-ÖØ-Þ])[^\W\d_]*(?:['\u2019-][^\W\d_]+)*(?![\w@-])"
_PROPER = rf"(?P<value>(?:Dr\. )?{_WORD}(?: +(?:(?:von|van|de|der|da|am) )*{_WORD}){{0,3}})"
_TITLE = r"(?:(?:mrs?|ms|herrn?|frau)\.? )?"
_SAYS_NAME = r"\b(?:name(?:'s| is| ist| lautet|:| of)?|namen|heiße|heisse|call me) "
_PERSON = [
    re.compile(pattern, re.I)
    for pattern in (
        rf"{_SAYS_NAME}{_TITLE}{_PROPER}",
        r"\b(?:my name is|mein name ist|ich heiße) (?P<value>[^\W\d]+(?: [^\W\d]+)?)",
        r"\b(?:i['\u2019]m|i am|this is|it['\u2019]s|under|ich bin|hier (?:ist|spricht)) "
        rf"{_TITLE}{_PROPER}",
    )
]
_BOOKED_AS = re.compile(
    rf"\b(?:auf|unter|herrn?|frau|mrs?\.?|ms\.?|familie) {_PROPER}(?= *(?:[.,!|]|bitte|$))", re.I
)
_FULL_NAME = re.compile(rf"(?:^|[,.;:!?|] *|\b(?:for|für|auf|is|ist|and|und) ){_PROPER}", re.I)
_SENT_TO = re.compile(rf"\b(?:(?:to|for) my \w+|to|an(?: meine?n? \w+)?) {_PROPER}", re.I)
_FROM = re.compile(rf"\b(?:from|von|ab|aus) {_PROPER}", re.I)
_TO = re.compile(rf"\b(?:to|nach) {_PROPER}", re.I)
_IN = re.compile(rf"(?:\b(?:in|near|to|nach|from|aus)|\d{{5}}) {_PROPER}", re.I)
_STREET = (
    rf"\d{{1,4}}[a-z]? (?:{_WORD} ){{1,3}}"
    r"(?:street|st|road|rd|avenue|ave|lane|way|drive|close|square|place|court|boulevard)\b|"
    rf"(?:(?-i:Am|An der|Im|Alte|Neue) {_WORD}|(?:(?-i:[A-ZÄÖÜ]\w+er) )?[\w-]*"
    r"(?:stra(?:ß|ss)e|str\.|weg|platz|allee|gasse|ring|damm|ufer)) \d{1,4}[a-z]?\b"
)
_POSTCODE = r"(?-i:[A-Z]\w{1,3} \d[A-Z]{2}|\d{5})"
_TOWN = rf"(?:(?:,| in)? \d{{4,5}} {_WORD}|(?:,| in) {_WORD}(?:,? {_POSTCODE})?)?"
_ADDRESS = re.compile(rf"(?P<street>{_STREET}){_TOWN}", re.I)


@dataclass(frozen=True)
class _Mention:
    value: Any
    start: int
    end: int
    needs_cue: bool = False  # as "a" in "a night", or "USB" as a code


async def fill_token_slots(
    draft: DraftCall, slots: list[Slot], text: str, similarity: Similarity, others: list[Slot]
) -> str:
    """Fill contact, code and number slots. Return the text with each taken value masked."""
    for kinds in ({SlotType.EMAIL}, {SlotType.PHONE}, {SlotType.CODE}, NUMBER_TYPES):
        wanted = [slot for slot in slots if slot.kind in kinds]
        if not wanted:
            continue
        if SlotType.NUMBER in kinds:
            text = _GLUED.sub(" ", text)
        found = _find_mentions(wanted[0].kind, text)[:_MAX_MENTIONS]
        found = [each for each in found if not NEGATED.search(text, 0, each.start)]
        pairs = [
            (await _score(slot, mention, text, draft, similarity), slot, mention)
            for slot in wanted
            for mention in found
            if not _fits_another_slot(slot, mention, text, others)
        ]
        while pairs := [pair for pair in pairs if pair[0] > 0]:
            score, slot, mention = max(pairs, key=lambda pair: pair[0])
            rivals = {m.value for n, s, m in pairs if s is slot and n == score}
            if len(rivals) == 1 or len(wanted) > 1:
                draft.arguments[slot.name] = mention.value
                text = words.mask_span(text, mention.start, mention.end)
            pairs = [(n, s, m) for n, s, m in pairs if s is not slot and text[m.start] != "|"]
    return text


def _fits_another_slot(slot: Slot, mention: _Mention, text: str, others: list[Slot]) -> bool:
    """Return whether a code's shape or label points elsewhere: an order number tracks no parcel."""
    if slot.kind is not SlotType.CODE or matches_format(slot, mention.value):
        return False
    label = _COPULA.sub("", re.split(r"[|,;?!]|\. (?=[A-Z])", text[: mention.start])[-1])
    before = concepts(" ".join(label.split()[-2:]))
    own = {thing for each in (slot, *slot.aliases) for thing in each.subject}
    if before & own or not own:
        return False
    return any(
        (matches_format(other, mention.value) and not mention.value.isdecimal()) or before & thing
        for other in others
        if other.is_identifier and other.kind in (SlotType.CODE, SlotType.INTEGER)
        if (thing := other.subject) and not thing & slot.cues
        if matches_format(other, mention.value) is not False
    )


def _find_mentions(kind: SlotType, text: str) -> list[_Mention]:
    if kind in NUMBER_TYPES:
        return _number_mentions(text)
    finders = {SlotType.EMAIL: words.find_emails, SlotType.PHONE: words.find_phones}
    values = finders.get(kind, words.find_codes)(text)
    if kind is SlotType.CODE:
        for phone in words.find_phones(text):
            if phone[0] == "+" or (phone[0] == "0" and not phone.isdecimal()):
                text = text.replace(phone, MASK * len(phone))
        values += word_re(r"[A-Z]?\d\d?").findall(text)
    mentions = []
    for value in dict.fromkeys(values):
        if (match := word_re(re.escape(value)).search(text)) and not (
            kind is SlotType.CODE and (_MEASURE.fullmatch(value) or _UNIT.match(text, match.end()))
        ):
            mentions.append(_Mention(value, *match.span(), value.isalpha() or len(value) < 3))
            text = words.mask_span(text, *match.span())
    return mentions


def _number_mentions(text: str) -> list[_Mention]:
    for phone in words.find_phones(text):
        text = text.replace(phone, MASK * len(phone))
    for code in words.find_codes(text):
        if " " in code and "-" in code:  # such as a licence plate
            text = text.replace(code, MASK * len(code))
    mentions = [_Mention(1, *match.span()) for match in _ALONE.finditer(text)]
    for match in _NUMERAL.finditer(text):
        written = re.sub(r"\D", "", match[0]) if match["grouped"] else match[0]
        pronoun = written.lower() == "one" and _BEFORE_PRONOUN.search(text, 0, match.start())
        for value in [1] if match["article"] else words.find_numbers(written):
            mentions.append(_Mention(value, *match.span(), bool(match["article"] or pronoun)))
    return sorted(mentions, key=lambda mention: mention.needs_cue)


async def _is_unit_of(slot: Slot, noun: str, similarity: Similarity) -> bool:
    """Return whether "a night" or "einen Sack" is one of what the slot counts."""
    name = humanize(slot.name)
    if concepts(noun) & concepts(name) & _COUNTED:
        return True
    if not (noun and slot.required and name.endswith("s")):  # a plural, such as `bags`
        return False
    return await similarity.best(noun, [name.split()[-1].removesuffix("s")]) >= _SAME_NOUN


async def _score(
    slot: Slot, mention: _Mention, text: str, draft: DraftCall, similarity: Similarity
) -> float:
    """Score a mention for a slot. Above zero, it may be the slot's value."""
    before = " ".join(re.split(r"[|,;.?!]", text[: mention.start])[-1].split()[-3:])
    following = re.split(r"[|,;.?!\d]|\b(?:and|und|for|für)\b", text[mention.end :])[0]
    after = " ".join(following.split()[:2])
    asked, old = slot.name == draft.asked, draft.arguments.get(slot.name)
    score: float = 0.5 * asked + 0.2 * (old is None) - 0.3 * (old == mention.value)
    if slot.kind in (SlotType.EMAIL, SlotType.PHONE):
        return score + 1 + len(concepts(before) & concepts(slot.name))
    if slot.kind is SlotType.CODE:
        cue = len(concepts(before) & slot.cues)
        shaped = matches_format(slot, mention.value)
        if old is not None and shaped is None:
            shaped = code_outline(str(old)) == code_outline(mention.value)
        labelled = not slot.pattern and concepts(before) & slot.cues - ID_WORDS
        if shaped is False and not (labelled or (asked and not mention.needs_cue)):
            return 0
        if mention.needs_cue and not concepts(before.rpartition(" ")[2]) & slot.cues:
            return 0.5 * (asked and mention.value.isalpha())
        return score + cue + 2 * bool(shaped) + (0.6 if slot.required else -0.2)
    if slot.kind is SlotType.INTEGER and not isinstance(mention.value, int):
        return 0
    cues, named, counted = slot.cues - _ANY_NUMBER, concepts(slot.name), concepts(after)
    if mention.needs_cue:
        return 0.5 * await _is_unit_of(slot, after.partition(" ")[0], similarity)
    if _ID_LABEL.search(before) and not concepts(before) & (named - {"number"}):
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
    closeness = await similarity.best(after, [humanize(slot.name), slot.label]) if counted else 0
    if money and not asked and cues & {*_COUNTED, "quantity"}:
        return 0
    if slot.required or old is not None or closeness > 0.6:
        return score + 0.6 + closeness
    return 0


def fill_named_entities(
    draft: DraftCall, slots: list[Slot], text: str, subject: set[str], kind: SlotType
) -> str:
    """Fill the slots of one type, and mask what was taken. `subject` is the tool's own words."""
    split = any(s.kind is SlotType.PLACE or "postal" in s.cues for s in slots)
    name = None
    for slot in (s for s in slots if s.kind is kind):
        if value := name or _find_named_entity(slot, text, subject, split=split):
            text = text.replace(value, MASK * len(value))
            if kind is SlotType.NAME:
                name = value if " " in value else None
                value = _name_part(slot, value)
            draft.arguments[slot.name] = value
    return text


def _find_named_entity(slot: Slot, text: str, subject: set[str], *, split: bool) -> str | None:
    """Find a slot's person, place or address. With `split`, the town has a slot of its own."""
    if slot.kind is SlotType.ADDRESS:
        found = list(_ADDRESS.finditer(text))
        last = not concepts(slot.name) & {"pickup", "start"}
        return found[-1 if last else 0]["street" if split else 0] if found else None
    if slot.kind is SlotType.PLACE:
        name = set(humanize(slot.name).split())
        patterns = [_IN]
        if name & {"from", "origin", "departure", "von", "start"}:
            patterns = [_FROM]
        elif name & {"to", "destination", "arrival", "nach", "ziel"}:
            patterns = [_TO]
        return next(iter(_find_names(patterns, text, subject)), None)
    introduced = _find_names(_PERSON, text, set())
    # German gives every noun a capital, so without an introduction it takes two in a row.
    full = [name for name in _find_names([_FULL_NAME], text, subject) if " " in name]
    if "recipient" in slot.cues:  # who is not the one who writes
        sent_to = [name for name in _find_names([_SENT_TO], text, subject) if " " in name]
        introduced, full = [], sent_to or [name for name in full if name not in introduced]
    full = [name for name in full if not (is_greeting(name) or is_thanks(name))]
    likely = full if len(full) == 1 else _find_names([_BOOKED_AS], text, subject)
    return next(iter(introduced or likely), None)


def has_address(text: str) -> bool:
    return bool(_ADDRESS.search(text))


def _name_part(slot: Slot, name: str) -> str:
    first, _, last = name.rpartition(" ")
    if re.match(r"first|given|vor", slot.name):
        return first or last
    return last if re.match(r"last|family|sur|nach", slot.name) else name


def _find_names(patterns: list[re.Pattern[str]], text: str, subject: set[str]) -> list[str]:
    found = []
    for match in (match for pattern in patterns for match in pattern.finditer(text)):
        parts = match["value"].split()
        while parts and parts[-1].lower() in STOP_WORDS:
            parts.pop()
        common = parts and (parts[0].lower() in STOP_WORDS or translate(parts[0], "en"))
        noun = len(parts) == 1 and re.search(r"(?:ung|heit|keit)$", parts[0])
        if parts and not (common or noun) and not concepts(" ".join(parts)) & subject:
            found.append(" ".join(parts))
    return found
