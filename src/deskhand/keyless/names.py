"""People, places and addresses, known by their capitals and by the words before them."""

import re

from deskhand.keyless.courtesy import only_greets, only_thanks
from deskhand.keyless.glossary import concepts, translated
from deskhand.keyless.parameters import Kind, Parameter
from deskhand.keyless.words import GRAMMAR, spoken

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


def find_proper(parameter: Parameter, text: str, subject: set[str], *, split: bool) -> str | None:
    """`subject` holds the tool's own words. With `split`, the town has a parameter of its own."""
    if parameter.kind is Kind.ADDRESS:
        found = list(_ADDRESS.finditer(text))
        last = not concepts(parameter.name) & {"pickup", "start"}
        return found[-1 if last else 0]["street" if split else 0] if found else None
    if parameter.kind is Kind.PLACE:
        name = set(spoken(parameter.name).split())
        patterns = [_IN]
        if name & {"from", "origin", "departure", "von", "start"}:
            patterns = [_FROM]
        elif name & {"to", "destination", "arrival", "nach", "ziel"}:
            patterns = [_TO]
        return next(iter(_names(patterns, text, subject)), None)
    introduced = _names(_PERSON, text, set())
    # German gives every noun a capital, so without an introduction it takes two in a row.
    full = [name for name in _names([_FULL_NAME], text, subject) if " " in name]
    if "recipient" in parameter.cues:  # who is not the one who writes
        sent_to = [name for name in _names([_SENT_TO], text, subject) if " " in name]
        introduced, full = [], sent_to or [name for name in full if name not in introduced]
    full = [name for name in full if not (only_greets(name) or only_thanks(name))]
    likely = full if len(full) == 1 else _names([_BOOKED_AS], text, subject)
    return next(iter(introduced or likely), None)


def holds_address(text: str) -> bool:
    return bool(_ADDRESS.search(text))


def part_of_name(parameter: Parameter, name: str) -> str:
    first, _, last = name.rpartition(" ")
    if re.match(r"first|given|vor", parameter.name):
        return first or last
    return last if re.match(r"last|family|sur|nach", parameter.name) else name


def _names(patterns: list[re.Pattern[str]], text: str, subject: set[str]) -> list[str]:
    found = []
    for match in (match for pattern in patterns for match in pattern.finditer(text)):
        parts = match["value"].split()
        while parts and parts[-1].lower() in GRAMMAR:
            parts.pop()
        common = parts and (parts[0].lower() in GRAMMAR or translated(parts[0], "en"))
        noun = len(parts) == 1 and re.search(r"(?:ung|heit|keit)$", parts[0])
        if parts and not (common or noun) and not concepts(" ".join(parts)) & subject:
            found.append(" ".join(parts))
    return found
