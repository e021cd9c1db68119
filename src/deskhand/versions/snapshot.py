"""A tool, an assistant or a document at one moment."""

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
    # How a field was put, where two ways mean the same. It is restored, but is no change.
    as_entered: JsonObject = field(default_factory=dict)

    @property
    def values(self) -> JsonObject:
        return self.fields | self.secrets | self.as_entered


def changed_fields(old: Snapshot, new: Snapshot) -> list[str]:
    """Return the names of the fields and secrets that differ."""
    before, after = old.fields | old.secrets, new.fields | new.secrets
    return [name for name in after if name in before and _text(before[name]) != _text(after[name])]


def _text(value: object) -> str:
    """Python takes True for 1, which a backend does not."""
    return json.dumps(value, sort_keys=True)
