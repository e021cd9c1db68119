"""What kind of value each of a tool's parameters takes, read from its schema."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from deskhand.base.jsontext import JsonObject
from deskhand.keyless.glossary import concepts
from deskhand.keyless.words import spoken
from deskhand.llm.interface import ToolSpec


class Kind(Enum):
    MOMENT = auto()  # a day with a time
    DAY = auto()
    CLOCK = auto()
    PHONE = auto()
    EMAIL = auto()
    CODE = auto()
    INTEGER = auto()
    NUMBER = auto()
    CHOICE = auto()
    YES_NO = auto()
    NAME = auto()  # a person's
    PLACE = auto()
    ADDRESS = auto()
    MESSAGE = auto()  # free text, filled with all that the customer wrote
    TEXT = auto()  # a few of the customer's words, such as a product
    UNSUPPORTED = auto()


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Kind
    required: bool
    label: str  # for the customer and the model alike
    options: tuple[Any, ...] = ()
    description: str = ""
    pattern: str | None = None
    twins: tuple["Parameter", ...] = ()  # those of other tools that take the same value

    @property
    def cues(self) -> set[str]:
        """Words that a customer may put beside the value."""
        return concepts(" ".join((self.name, self.label, *(twin.name for twin in self.twins))))


TWINS = "x-twins"
GENERIC = {"number", "code", "reference", "ref"}  # words that any identifier may carry
_BY_TYPE = {"integer": Kind.INTEGER, "number": Kind.NUMBER, "boolean": Kind.YES_NO}
_BY_FORMAT = {"date-time": Kind.MOMENT, "date": Kind.DAY, "time": Kind.CLOCK, "email": Kind.EMAIL}
# Many schemas say only "string", so the usual words in names have to tell.
_BY_NAME = {
    Kind.EMAIL: r"\be? ?mail( address|adresse)?$",
    Kind.PHONE: r"\b(tele)?(phone|fon|mobile?|handy|tel)( ?(number|nummer|no))?$",
    Kind.MOMENT: r"\b(date ?time|timestamp|zeitpunkt)\b| at$",
    Kind.DAY: r"\b(date|day)\b|datum\b",
    Kind.CLOCK: r"\b(time|uhrzeit|zeit)$",
    Kind.CODE: r"\b(id|no|nr|zip|plz|sku|serial|ref|reference|plate|iban|isbn|vin)$|"
    r"(number|nummer|code|leitzahl|kennzeichen|referenz|kennung)$",
    Kind.NAME: r"^((full|first|last|given|family|customer|guest|patient|contact|client|passenger|"
    r"member|your|recipient|holder|attendee|participant) |sur|vor|nach|kunden|gast)?name$|"
    r"^(recipient|empf(ä|ae)nger)$",
    Kind.ADDRESS: r"(address|adresse|anschrift|street|stra(ß|ss)e)$",
    Kind.PLACE: r"\b(city|town|country|origin|destination|from|to|stadt|ort|land|ziel|von|nach)$",
    Kind.MESSAGE: r"\b(query|question|reason|message|summary|description|text|notes?|comments?|"
    r"problem|issue|details|complaint|feedback|subject|symptoms?|betreff|notiz|bemerkung|"
    r"remarks?|instructions|requests|hinweise?|anmerkung(en)?|kommentar|"
    r"frage|grund|nachricht|anliegen)$|beschreibung$",
}
_BY_DESCRIPTION = {
    Kind.EMAIL: r"(?i)e-?mail",
    Kind.PHONE: r"(?i)phone number|telefonnummer|rufnummer",
    Kind.CODE: r"(?i)(number|nummer|\bid|code|reference)\b|\b[A-Z]+-\d+",
    Kind.NAME: r"(?i)(customer's|guest's|full|first and last) name|name des kunden|"
    r"vor- und nachname|vollständiger name",
}
_OF_A_THING = r"(?i)produ[ck]t|item|arti[ck]|course|kurs|service"
_MENTIONS_DAY = re.compile(r"\b(date|day|datum|tag)\b|8601|yyyy|\d{4}-\d\d-\d\d", re.I)
_MENTIONS_CLOCK = re.compile(r"\b(time|uhrzeit)\b|hh:mm|\d\d:\d\d", re.I)
_SENTENCE_END = re.compile(r"(?<=\w{3})\.\s+(?=[A-ZÄÖÜ])|\n")
_MAX_LABEL = 160


def parameters_of(tool: ToolSpec) -> list[Parameter]:
    required = tool.parameters.get("required", [])
    properties = tool.parameters.get("properties", {})
    dated = any(re.search(_BY_NAME[Kind.DAY], spoken(name)) for name in properties)
    return [
        _parameter(name, schema if isinstance(schema, dict) else {}, name in required, dated)
        for name, schema in properties.items()
    ]


def thing_named(parameter: Parameter) -> set[str]:
    """{"order"} for `order_id`."""
    return {each.split()[0] for each in concepts(parameter.name)} - GENERIC


def identifies(parameter: Parameter) -> bool:
    if parameter.kind is Kind.INTEGER:
        return bool(re.search(r"\b(?:id|no|number)$|nummer$|nr$", spoken(parameter.name)))
    return parameter.kind in (Kind.CODE, Kind.PHONE, Kind.EMAIL, Kind.NAME)


def can_fill(tool: ToolSpec) -> bool:
    return not any(p.required and p.kind is Kind.UNSUPPORTED for p in parameters_of(tool))


def first_sentence(text: str) -> str:
    return _SENTENCE_END.split(text.strip(), maxsplit=1)[0][:_MAX_LABEL].rstrip(". ")


def _parameter(name: str, schema: JsonObject, required: bool, dated: bool) -> Parameter:
    # An optional value is often written as "this or null".
    variants = [v for v in schema.get("anyOf", []) if isinstance(v, dict) and v != {"type": "null"}]
    if len(variants) == 1:
        schema = variants[0] | schema
    label = first_sentence(schema.get("description", "")) or spoken(name)
    options = tuple(option for option in schema.get("enum", ()) if option is not None)
    kind = Kind.CHOICE if options else _kind(name, schema, dated)
    description, pattern = schema.get("description", ""), schema.get("pattern")
    twins = schema[TWINS] if isinstance(schema.get(TWINS), tuple) else ()
    return Parameter(name, kind, required, label, options, description, pattern, twins)


def _kind(name: str, schema: JsonObject, dated: bool) -> Kind:
    declared = schema.get("type", "string")
    if isinstance(declared, list):
        declared = next((each for each in declared if each != "null"), "null")
    if declared != "string" or "$ref" in schema:
        return _BY_TYPE.get(declared, Kind.UNSUPPORTED)
    if schema.get("format") in _BY_FORMAT:
        return _BY_FORMAT[schema["format"]]
    named = (kind for kind, words in _BY_NAME.items() if re.search(words, spoken(name)))
    kind = next(named, Kind.TEXT)
    description = schema.get("description", "")
    vague = kind in (Kind.TEXT, Kind.PLACE)
    if (vague or kind is Kind.DAY or (kind is Kind.CLOCK and not dated)) and _MENTIONS_DAY.search(
        description
    ):
        if _MENTIONS_CLOCK.search(description):
            return Kind.MOMENT
        if vague:
            return Kind.DAY
    if vague and _MENTIONS_CLOCK.search(description):
        kind = Kind.CLOCK
    if kind is Kind.TEXT:
        described = (k for k, words in _BY_DESCRIPTION.items() if re.search(words, description))
        kind = Kind.CODE if "pattern" in schema else next(described, kind)
    if spoken(name) == "name" and re.search(_OF_A_THING, description):
        return Kind.TEXT
    # A `time` with no date beside it must say the day too.
    if kind is Kind.CLOCK and not dated and "hh:mm" not in description.lower():
        return Kind.MOMENT
    return kind
