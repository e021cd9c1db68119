"""Which lookups may give an identifier that another tool needs."""

from collections.abc import Iterable

from deskhand.keyless.acts import subject_of
from deskhand.keyless.glossary import concepts
from deskhand.keyless.parameters import (
    GENERIC,
    Kind,
    Parameter,
    identifies,
    parameters_of,
    thing_named,
)
from deskhand.keyless.words import find_quote
from deskhand.llm.interface import ToolSpec


def identifiers_of(tool: ToolSpec) -> list[Parameter]:
    """The required ones that a result may hold."""
    coded = (p for p in parameters_of(tool) if p.kind in (Kind.CODE, Kind.INTEGER))
    return [p for p in coded if p.required and identifies(p)]


def suppliers(wanted: Parameter, taker: ToolSpec, tools: Iterable[ToolSpec]) -> list[ToolSpec]:
    """Reads that speak of the thing, or that the taker's descriptions name. The likeliest first."""
    thing = thing_named(wanted) or subject_of(taker)
    hints = f"{wanted.description} {taker.description}"
    ranked = []
    for tool in tools:
        needs = {p.name for p in identifiers_of(tool)} - {"id"}
        if (
            tool.writes
            or tool.name == taker.name
            or needs & {p.name for p in (wanted, *wanted.twins)}
        ):
            continue
        subject, told = subject_of(tool), concepts(tool.description)
        named = bool(find_quote(tool.name, hints) or find_quote(tool.title, hints))
        hinted = bool(subject) and subject <= concepts(hints) - subject_of(taker)
        gives = bool(thing & told) * (1 + bool(told & GENERIC))
        if score := 4 * named + 2 * hinted + 2 * bool(thing & subject) + gives:
            ranked.append((score, tool))
    return [tool for _, tool in sorted(ranked, key=lambda pair: -pair[0])]
