"""What every parser returns, and helpers that turn foreign names into valid slugs and titles."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import count

from anyascii import anyascii

from deskhand.base.jsontext import JsonObject
from deskhand.tools.definition import MAX_TITLE
from deskhand.tools.fields.slugs import BUILT_IN, MAX_SLUG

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
class ParsedTools:
    candidates: list[Candidate]
    skipped: list[Skipped]


def unique_name(name: str, taken: Collection[str], allowed: str = "A-Za-z0-9_-") -> str:
    """Return an unused name that every provider accepts. A valid, unused name is unchanged."""
    base = re.sub(f"^[^{allowed}]+|[^{allowed}]+$", "", anyascii(name[: 4 * MAX_SLUG]))
    base = re.sub(f"[^{allowed}]+", "_", base) or "unnamed"
    if not re.match("[A-Za-z_]", base):
        base = f"_{base}"
    suffixes = (f"_{number}" if number > 1 else "" for number in count(1))
    names = (base[: MAX_SLUG - len(suffix)] + suffix for suffix in suffixes)
    return next(each for each in names if each not in taken and each not in BUILT_IN)


def short_title(title: str) -> str:
    title = " ".join(title.split())
    return title if len(title) <= MAX_TITLE else title[: MAX_TITLE - 1].rstrip() + "…"
