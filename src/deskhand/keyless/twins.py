"""Parameters of different tools that take the same identifier, whatever they are called.

Often only one of them says what the value looks like, or has the customer's word for it.
"""

from collections.abc import Sequence
from dataclasses import replace

from deskhand.keyless.meaning import Meaning
from deskhand.keyless.parameters import TWINS, Kind, Parameter, parameters_of, thing_named
from deskhand.keyless.tokens import looks_like
from deskhand.keyless.words import find_codes
from deskhand.llm.interface import ToolSpec

_SAME = 0.78
_MAX_COMPARED = 40


async def with_twins(tools: Sequence[ToolSpec], meaning: Meaning) -> list[ToolSpec]:
    """Copies whose schemas list each identifier's twins."""
    coded = [(tool, p) for tool in tools for p in parameters_of(tool) if p.kind is Kind.CODE]
    labels = list(dict.fromkeys(p.label for _, p in coded))[:_MAX_COMPARED]
    alike = await meaning.compare(labels, labels)

    def same(one: Parameter, other: Parameter) -> bool:
        if thing_named(one) and thing_named(one) == thing_named(other):
            return True
        if alike is None or not {one.label, other.label} <= set(labels) or _differ(one, other):
            return False
        # "See the confirmation" and "8 digits" may describe any identifier.
        telling = all(thing_named(p) and p.label.lower() != "id" for p in (one, other))
        similar = alike[labels.index(one.label), labels.index(other.label)] >= _SAME
        return bool(telling and similar and one.label != other.label)

    copies = []
    for tool in tools:
        properties = dict(tool.parameters.get("properties", {}))
        own = {p.name: p for owner, p in coded if owner is tool}
        for name, parameter in own.items():
            twins = tuple(
                p
                for owner, p in coded
                if owner is not tool
                and (p.name == name or p.name not in own)
                and same(parameter, p)
            )
            if twins and isinstance(properties[name], dict):
                properties[name] = properties[name] | {TWINS: twins}
        copies.append(replace(tool, parameters=tool.parameters | {"properties": properties}))
    return copies


def _differ(one: Parameter, other: Parameter) -> bool:
    examples = (code for code in find_codes(other.description) if not code.isalpha())
    return any(looks_like(one, code) is False for code in examples)
