"""What a customer is looking for, for a tool that searches by a few words."""

import re

from deskhand.keyless.glossary import concepts
from deskhand.keyless.parameters import Kind, Parameter, parameters_of
from deskhand.keyless.words import content_words, whole
from deskhand.llm.interface import ToolSpec

_FILLER = (
    r"(?:(?:still|any|some|an?|the|noch|auch|eigentlich|zufällig|gerade|den|die|das|der|eine?n?) )*"
)
_THING = rf"{_FILLER}(?P<thing>[^?!,;\n]+?)"
_STOCKED = (
    r"(?:still |noch |gerade )?(?:in stock|available|da|vorrätig|verfügbar|lieferbar|auf lager|"
    r"im (?:sortiment|angebot|bestand|programm))"
)
_END = rf"(?= {_STOCKED}\b| (?:in )?(?:at the moment|right now|please)| in\?|[?!,;\n]|\.(?!\w)|$)"
_SEEKS = [
    re.compile(pattern, re.I)
    for pattern in (
        r"\b(?:you (?:still )?(?:have|stock|carry|sell)(?! to)|have you got|"
        r"(?:look|search)(?:ing)? for|"
        r"habt ihr|(?:haben|führen|verkaufen) sie|hast du|suche(?: nach)?) "
        rf"{_THING}{_END}",
        rf"\b(?:is|are|ist|sind|ob|if|whether) (?!there|es ){_THING} (?:is |are )?{_STOCKED}\b",
    )
]
_VAGUE = whole(r"certain|particular|specific|something|anything|bestimmte\w?|etwas|was|irgend\w+")
_BY_WORDS = whole(r"query|q|search\w*|keywords?|term|such\w+|stichwort")


def search_parameter(tool: ToolSpec) -> Parameter | None:
    """The one text that a lookup needs, such as a product or a search term."""
    required = [p for p in parameters_of(tool) if p.required]
    if tool.writes or len(required) != 1:
        return None
    [only] = required
    return only if only.kind is Kind.TEXT or _BY_WORDS.search(only.name.replace("_", " ")) else None


def seeks(message: str) -> bool:
    return any(pattern.search(message) for pattern in _SEEKS)


def sought(message: str, tool: ToolSpec | None = None) -> str | None:
    """The blue kettle of "Do you have the blue kettle?" The tool's own words name nothing."""
    thing = next((match["thing"] for each in _SEEKS if (match := each.search(message))), None)
    if not thing or _VAGUE.search(thing) or not content_words(thing):
        return None
    return (
        None if tool and concepts(thing) <= concepts(f"{tool.title} {tool.description}") else thing
    )
