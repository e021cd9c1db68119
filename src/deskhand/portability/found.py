"""What every parser returns, and helpers that turn foreign names into valid slugs and titles."""

from dataclasses import dataclass, field
from typing import Any

from deskhand.base.jsontext import JsonObject

NO_DESCRIPTION = "It has no description. Add one that says when to use it."


@dataclass(frozen=True)
class Candidate:
    """A tool as a file describes it, before it is validated or matched to an existing one."""

    name: str  # as the file calls it, such as an operation's id
    values: JsonObject  # a tool's definition, with its slug
    notes: list[str] = field(default_factory=list)  # what was cut, or cannot be honoured
    source_id: str = ""  # the exporting system's own id for it
    created_at: str = ""  # in that system
    traits: tuple[str, ...] = ()  # what tells it from another request to the same address


@dataclass(frozen=True)
class Skipped:
    name: str
    reason: str  # may begin with the name of a field and a colon


@dataclass(frozen=True)
class Found:
    candidates: list[Candidate]
    skipped: list[Skipped]


def source_of(exported: JsonObject, owner_key: str, created_key: str) -> dict[str, Any]:
    """Return a candidate's `source_id` and `created_at`. Ids repeat between owners."""
    if not exported.get("id"):
        return {}
    return {
        "source_id": f"{exported['id']} {exported.get(owner_key)}",
        "created_at": str(exported.get(created_key) or ""),
    }
