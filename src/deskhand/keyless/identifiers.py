"""Identifiers: their formats, the lookups that give them, and their aliases in other tools."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

import regex

from deskhand.keyless.glossary import concepts
from deskhand.keyless.intents import tool_subject
from deskhand.keyless.similarity import Similarity
from deskhand.keyless.slots import ALIASES, ID_WORDS, Slot, SlotType, tool_slots
from deskhand.keyless.words import NUMBER_WORDS, PLATE, find_ids, find_verbatim, word_shape
from deskhand.llm.interface import ToolSpec

_POSTAL = re.compile(r"\d{4,5}|[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}", re.I)
_DIGITS = re.compile(rf"\b(\d\d?|{'|'.join(NUMBER_WORDS)})[- ]?(?:digit|stellig|ziffern)\w*", re.I)
_PREFIX = re.compile(
    r"(?:(?:[Ss]tart|[Bb]egin)(?:s|n?ing)? with|[Bb]eginnt mit|[Ff]ormat:?) "
    r"[\"'„]?((?![JYXN]{2})[A-Z]{1,4})(?![a-zA-Z])|"
    r"\b([A-Z]{1,4})-?[\"'“]?,? (?:plus|\+|followed by|gefolgt von|and|und) "
    r"(?:\w+ )?(?:digit|Ziffer|Zahl)"
)
_MIN_SIMILARITY = 0.78
_MAX_COMPARED = 40


def matches_format(slot: Slot, code: str) -> bool | None:
    """Return whether a code looks like the slot's values, or None if no schema describes them."""
    verdicts = (_matches_own_format(each, code) for each in (slot, *slot.aliases))
    return next((verdict for verdict in verdicts if verdict is not None), None)


def _matches_own_format(slot: Slot, code: str) -> bool | None:
    if slot.pattern:
        with suppress(regex.error, TimeoutError):
            return bool(regex.search(slot.pattern, code, regex.IGNORECASE, timeout=0.05))
    if "postal" in slot.cues:
        return bool(_POSTAL.fullmatch(code))
    if prefix := _PREFIX.search(slot.description):
        return code.upper().startswith(prefix[1] or prefix[2])
    if digits := _DIGITS.search(slot.description):
        count = NUMBER_WORDS.get(digits[1].lower()) or int(digits[1])
        if code.isdecimal():
            return len(code) == count
    described = _DIGITS.sub("", slot.description)
    examples = find_ids(described)
    return code_outline(code) in map(code_outline, examples) if examples else None


def code_outline(code: str) -> str:
    """Return a code's prefix if it has one, or else its pattern of letters and digits."""
    if PLATE.fullmatch(code):  # its first letters name a town
        return word_shape(code)
    prefix = re.match(r"[^\W\d]+-", code)
    return prefix[0].lower() if prefix else re.sub(r"[^\W\d]+", "a", word_shape(code))


def required_identifiers(tool: ToolSpec) -> list[Slot]:
    """Return the tool's required identifiers that another tool's result may hold."""
    coded = (s for s in tool_slots(tool) if s.kind in (SlotType.CODE, SlotType.INTEGER))
    return [s for s in coded if s.required and s.is_identifier]


def find_lookups(wanted: Slot, target: ToolSpec, tools: Iterable[ToolSpec]) -> list[ToolSpec]:
    """Return the reads that mention the identifier or that `target` names, the likeliest first."""
    thing = wanted.subject or tool_subject(target)
    hints = f"{wanted.description} {target.description}"
    ranked = []
    for tool in tools:
        needs = {s.name for s in required_identifiers(tool)} - {"id"}
        if (
            tool.writes
            or tool.name == target.name
            or needs & {s.name for s in (wanted, *wanted.aliases)}
        ):
            continue
        subject, described = tool_subject(tool), concepts(tool.description)
        named = bool(find_verbatim(tool.name, hints) or find_verbatim(tool.title, hints))
        hinted = bool(subject) and subject <= concepts(hints) - tool_subject(target)
        gives = bool(thing & described) * (1 + bool(described & ID_WORDS))
        if score := 4 * named + 2 * hinted + 2 * bool(thing & subject) + gives:
            ranked.append((score, tool))
    return [tool for _, tool in sorted(ranked, key=lambda pair: -pair[0])]


async def link_aliases(tools: Sequence[ToolSpec], similarity: Similarity) -> list[ToolSpec]:
    """Copy the tools, and list with each identifier the other tools' slots that take it too.

    Often only one of them says what the value looks like, or has the customer's word for it.
    """
    coded = [(tool, s) for tool in tools for s in tool_slots(tool) if s.kind is SlotType.CODE]
    labels = list(dict.fromkeys(s.label for _, s in coded))[:_MAX_COMPARED]
    alike = await similarity.compare(labels, labels)

    def same(one: Slot, other: Slot) -> bool:
        if one.subject and one.subject == other.subject:
            return True
        if (
            alike is None
            or not {one.label, other.label} <= set(labels)
            or _formats_differ(one, other)
        ):
            return False
        # "See the confirmation" and "8 digits" may describe any identifier.
        specific = all(s.subject and s.label.lower() != "id" for s in (one, other))
        similar = alike[labels.index(one.label), labels.index(other.label)] >= _MIN_SIMILARITY
        return bool(specific and similar and one.label != other.label)

    copies = []
    for tool in tools:
        properties = dict(tool.parameters.get("properties", {}))
        own = {s.name: s for owner, s in coded if owner is tool}
        for name, slot in own.items():
            aliases = tuple(
                s
                for owner, s in coded
                if owner is not tool and (s.name == name or s.name not in own) and same(slot, s)
            )
            if aliases and isinstance(properties[name], dict):
                properties[name] = properties[name] | {ALIASES: aliases}
        copies.append(replace(tool, parameters=tool.parameters | {"properties": properties}))
    return copies


def _formats_differ(one: Slot, other: Slot) -> bool:
    return any(matches_format(one, code) is False for code in find_ids(other.description))
