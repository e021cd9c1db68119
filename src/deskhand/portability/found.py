"""What a reader of a foreign format finds in a file."""

from dataclasses import dataclass, field

from deskhand.base.jsontext import JsonObject

NO_DESCRIPTION = "It has no description. Add one that says when to use it."


@dataclass(frozen=True)
class Candidate:
    name: str  # as the file calls it, such as an operation's id
    values: JsonObject  # a tool's definition, with its slug
    notes: list[str] = field(default_factory=list)  # what was cut, or cannot be honoured
    source_id: str = ""  # the exporting system's own id for it
    traits: tuple[str, ...] = ()  # what tells it from another request to the same address


@dataclass(frozen=True)
class Skipped:
    name: str
    reason: str  # may begin with the name of a field and a colon


@dataclass(frozen=True)
class Found:
    candidates: list[Candidate]
    skipped: list[Skipped]


def source_id(exported: JsonObject, created_key: str) -> str:
    """Ids repeat between installations, so the time of creation is part of it."""
    return f"{exported['id']} {exported.get(created_key)}" if exported.get("id") else ""
