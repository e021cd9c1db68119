"""What applying changes, in words that hold no secret."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from difflib import unified_diff
from typing import Any, Literal

from deskhand.base.jsontext import compact_json
from deskhand.base.yamltext import Path
from deskhand.portability.configuration.sections.seam import Thing
from deskhand.portability.configuration.yaml_style import to_yaml

_SHORT = 60  # characters
_MAX_LINES = 40


@dataclass(frozen=True)
class Change:
    """What applying does to one resource, in words that hold no secret."""

    action: Literal["add", "change", "delete", "keep"]  # keep: not in the file, and not pruned
    noun: str
    name: str
    details: tuple[str, ...] = ()


def details(old: Thing[Any], new: Thing[Any], from_variables: Collection[Path]) -> tuple[str, ...]:
    """Return a line for each changed field. Secrets and values from variables are hidden."""
    hidden = {*old.secrets, *new.secrets, *from_variables}
    return tuple(_diff_lines(old.values, new.values, (), hidden))


def _diff_lines(old: Any, new: Any, path: Path, hidden: set[Path]) -> Iterator[str]:
    if old == new:
        return
    name = ".".join(map(str, path))
    if isinstance(old or {}, dict) and isinstance(new or {}, dict) and (old or new):
        for key in (old or {}) | (new or {}):
            yield from _diff_lines((old or {}).get(key), (new or {}).get(key), (*path, key), hidden)
    elif any(each[: len(path)] == path for each in hidden):
        yield f"{name}: {'set' if old is None else 'removed' if new is None else 'changed'}"
    elif max(len(_brief(old)), len(_brief(new))) <= _SHORT:
        yield f"{name}: {_brief(old)} -> {_brief(new)}"
    else:
        yield f"{name}:"
        compared = list(unified_diff(_as_lines(old), _as_lines(new), n=0))[2:]
        changed = [f"  {line[0]} {line[1:]}" for line in compared if line[0] != "@"]
        yield from changed[:_MAX_LINES]
        if len(changed) > _MAX_LINES:
            yield f"  and {len(changed) - _MAX_LINES} more lines"


def _brief(value: Any) -> str:
    return "(default)" if value is None else compact_json(value)


def _as_lines(value: Any) -> list[str]:
    if value is None:
        return []
    return (value if isinstance(value, str) else to_yaml(value)).split("\n")
