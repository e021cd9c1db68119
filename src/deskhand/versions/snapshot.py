"""Holds a tool, an assistant or a document as it was at one moment, and compares two of those."""

import json
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from deskhand.base.jsontext import JsonObject

Kind = Literal["tool", "assistant", "document"]


@dataclass(frozen=True)
class Snapshot:
    kind: Kind
    id: int
    at: datetime
    fields: JsonObject  # what all staff may read, under the API's names
    secrets: JsonObject = field(default_factory=dict, repr=False)
    # How a field was put, where None leaves it to a default that `fields` spells out.
    as_entered: JsonObject = field(default_factory=dict)

    @property
    def values(self) -> JsonObject:
        return self.fields | self.secrets | self.as_entered


def changed_fields(old: Snapshot, new: Snapshot) -> list[str]:
    """Return the fields and secrets that differ, or else those that were only put another way."""
    differing = _diff(old.fields | old.secrets, new.fields | new.secrets)
    return differing or _diff(old.as_entered, new.as_entered)


def is_echo(old: Snapshot, new: Snapshot) -> bool:
    """Return whether `new` is `old` as it is shown, with its defaults spelled out."""
    return not _diff(old.fields | old.secrets, new.values)


def _diff(before: JsonObject, after: JsonObject) -> list[str]:
    return [name for name in after if name in before and _json(before[name]) != _json(after[name])]


def _json(value: object) -> str:
    """Return a value's JSON for comparing, since Python takes True for 1 and a backend does not."""
    return json.dumps(value, sort_keys=True)
