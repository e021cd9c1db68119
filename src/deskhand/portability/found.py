"""What a reader of a foreign format finds in a file."""

from dataclasses import dataclass, field

from deskhand.base.jsontext import JsonObject


@dataclass(frozen=True)
class Candidate:
    name: str  # as the file calls it, such as an operation's id
    values: JsonObject  # a tool's definition, with its slug
    notes: list[str] = field(default_factory=list)  # what was cut, or cannot be honoured


@dataclass(frozen=True)
class Skipped:
    name: str
    reason: str


@dataclass(frozen=True)
class Found:
    candidates: list[Candidate]
    skipped: list[Skipped]
