"""Reads a tool's parameters as slots, and infers from the schema what type of value each takes."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from deskhand.base.jsontext import JsonObject
from deskhand.keyless.glossary import concepts
from deskhand.keyless.words import humanize, word_re
from deskhand.llm.interface import ToolSpec


class SlotType(Enum):
    DATETIME = auto()
    DATE = auto()
    TIME = auto()
    PHONE = auto()
    EMAIL = auto()
    CODE = auto()  # an identifier, such as an order number
    INTEGER = auto()
    NUMBER = auto()
    CHOICE = auto()
    YES_NO = auto()
    NAME = auto()  # a person's
    PLACE = auto()
    ADDRESS = auto()
    FREE_TEXT = auto()  # free text, filled with all that the customer wrote
    TEXT = auto()  # a few of the customer's words, such as a product
    UNSUPPORTED = auto()


@dataclass(frozen=True)
class Slot:
    name: str
    kind: SlotType
    required: bool
    label: str  # for the customer and the model alike
    options: tuple[Any, ...] = ()
    description: str = ""
    pattern: str | None = None
    aliases: tuple["Slot", ...] = ()  # other tools' slots that take the same identifier

    @property
    def cues(self) -> set[str]:
        """The words that a customer may put beside the value."""
        return concepts(" ".join((self.name, self.label, *(alias.name for alias in self.aliases))))

    @property
    def subject(self) -> set[str]:
        """What the slot is about: {"order"} for `order_id`."""
        return {each.split()[0] for each in concepts(self.name)} - ID_WORDS

    @property
    def is_identifier(self) -> bool:
        if self.kind is SlotType.INTEGER:
            return bool(re.search(r"\b(?:id|no|number)$|nummer$|nr$", humanize(self.name)))
        return self.kind in (SlotType.CODE, SlotType.PHONE, SlotType.EMAIL, SlotType.NAME)


DATE_TYPES = {SlotType.DATE, SlotType.DATETIME}
TIME_TYPES = {SlotType.TIME, SlotType.DATETIME}
NUMBER_TYPES = {SlotType.INTEGER, SlotType.NUMBER}
ALIASES = "x-aliases"  # the key under which `link_aliases` puts them into a schema
ID_WORDS = {"number", "code", "reference", "ref"}  # words that any identifier may carry
_BY_TYPE = {"integer": SlotType.INTEGER, "number": SlotType.NUMBER, "boolean": SlotType.YES_NO}
_BY_FORMAT = {
    "date-time": SlotType.DATETIME,
    "date": SlotType.DATE,
    "time": SlotType.TIME,
    "email": SlotType.EMAIL,
}
# Many schemas say only "string", so the usual words in names have to tell.
_BY_NAME = {
    SlotType.EMAIL: r"\be? ?mail( address|adresse)?$",
    SlotType.PHONE: r"\b(tele)?(phone|fon|mobile?|handy|tel)( ?(number|nummer|no))?$",
    SlotType.DATETIME: r"\b(date ?time|timestamp|zeitpunkt)\b| at$",
    SlotType.DATE: r"\b(date|day)\b|datum\b",
    SlotType.TIME: r"\b(time|uhrzeit|zeit)$",
    SlotType.CODE: r"\b(id|no|nr|zip|plz|sku|serial|ref|reference|plate|iban|isbn|vin)$|"
    r"(number|nummer|code|leitzahl|kennzeichen|referenz|kennung)$",
    SlotType.NAME: r"^((full|first|last|given|family|customer|guest|patient|contact|client|"
    r"passenger|member|your|recipient|holder|attendee|participant) |sur|vor|nach|kunden|"
    r"gast)?name$|^(recipient|empf(ä|ae)nger)$",
    SlotType.ADDRESS: r"(address|adresse|anschrift|street|stra(ß|ss)e)$",
    SlotType.PLACE: r"\b(city|town|country|origin|destination|from|to|stadt|ort|land|ziel|von|"
    r"nach)$",
    SlotType.FREE_TEXT: r"\b(query|question|reason|message|summary|description|text|notes?|"
    r"comments?|problem|issue|details|complaint|feedback|subject|symptoms?|betreff|notiz|bemerkung|"
    r"remarks?|instructions|requests|hinweise?|anmerkung(en)?|kommentar|"
    r"frage|grund|nachricht|anliegen)$|beschreibung$",
}
_BY_DESCRIPTION = {
    SlotType.EMAIL: r"(?i)e-?mail",
    SlotType.PHONE: r"(?i)phone number|telefonnummer|rufnummer",
    SlotType.CODE: r"(?i)(number|nummer|\bid|code|reference)\b|\b[A-Z]+-\d+",
    SlotType.NAME: r"(?i)(customer's|guest's|full|first and last) name|name des kunden|"
    r"vor- und nachname|vollständiger name",
}
_OF_A_THING = r"(?i)produ[ck]t|item|arti[ck]|course|kurs|service"
_MENTIONS_DAY = re.compile(r"\b(date|day|datum|tag)\b|8601|yyyy|\d{4}-\d\d-\d\d", re.I)
_MENTIONS_CLOCK = re.compile(r"\b(time|uhrzeit)\b|hh:mm|\d\d:\d\d", re.I)
_SENTENCE_END = re.compile(r"(?<=\w{3})\.\s+(?=[A-ZÄÖÜ])|\n")
_SEARCH_TERM = word_re(r"query|q|search\w*|keywords?|term|such\w+|stichwort")
_MAX_LABEL = 160


def tool_slots(tool: ToolSpec) -> list[Slot]:
    required = tool.parameters.get("required", [])
    properties = tool.parameters.get("properties", {})
    dated = any(re.search(_BY_NAME[SlotType.DATE], humanize(name)) for name in properties)
    return [
        _build_slot(name, schema if isinstance(schema, dict) else {}, name in required, dated)
        for name, schema in properties.items()
    ]


def can_fill(tool: ToolSpec) -> bool:
    return not any(s.required and s.kind is SlotType.UNSUPPORTED for s in tool_slots(tool))


def search_slot(tool: ToolSpec) -> Slot | None:
    """Return the one text slot that a lookup needs, such as a product or a search term."""
    required = [s for s in tool_slots(tool) if s.required]
    if tool.writes or len(required) != 1:
        return None
    [only] = required
    return (
        only
        if only.kind is SlotType.TEXT or _SEARCH_TERM.search(only.name.replace("_", " "))
        else None
    )


def _first_sentence(text: str) -> str:
    return _SENTENCE_END.split(text.strip(), maxsplit=1)[0][:_MAX_LABEL].rstrip(". ")


def _build_slot(name: str, schema: JsonObject, required: bool, dated: bool) -> Slot:
    # An optional value is often written as "this or null".
    variants = [v for v in schema.get("anyOf", []) if isinstance(v, dict) and v != {"type": "null"}]
    if len(variants) == 1:
        schema = variants[0] | schema
    label = _first_sentence(schema.get("description", "")) or humanize(name)
    options = tuple(option for option in schema.get("enum", ()) if option is not None)
    kind = SlotType.CHOICE if options else _infer_type(name, schema, dated)
    description, pattern = schema.get("description", ""), schema.get("pattern")
    aliases = schema[ALIASES] if isinstance(schema.get(ALIASES), tuple) else ()
    return Slot(name, kind, required, label, options, description, pattern, aliases)


def _infer_type(name: str, schema: JsonObject, dated: bool) -> SlotType:
    declared = schema.get("type", "string")
    if isinstance(declared, list):
        declared = next((each for each in declared if each != "null"), "null")
    if declared != "string" or "$ref" in schema:
        return _BY_TYPE.get(declared, SlotType.UNSUPPORTED)
    if schema.get("format") in _BY_FORMAT:
        return _BY_FORMAT[schema["format"]]
    named = (kind for kind, words in _BY_NAME.items() if re.search(words, humanize(name)))
    kind = next(named, SlotType.TEXT)
    description = schema.get("description", "")
    vague = kind in (SlotType.TEXT, SlotType.PLACE)
    if (
        vague or kind is SlotType.DATE or (kind is SlotType.TIME and not dated)
    ) and _MENTIONS_DAY.search(description):
        if _MENTIONS_CLOCK.search(description):
            return SlotType.DATETIME
        if vague:
            return SlotType.DATE
    if vague and _MENTIONS_CLOCK.search(description):
        kind = SlotType.TIME
    if kind is SlotType.TEXT:
        described = (k for k, words in _BY_DESCRIPTION.items() if re.search(words, description))
        kind = SlotType.CODE if "pattern" in schema else next(described, kind)
    if humanize(name) == "name" and re.search(_OF_A_THING, description):
        return SlotType.TEXT
    # A `time` with no date beside it must say the day too.
    if kind is SlotType.TIME and not dated and "hh:mm" not in description.lower():
        return SlotType.DATETIME
    return kind
