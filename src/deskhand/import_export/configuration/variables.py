"""Environment variables in the file: `${NAME}` is expanded, and `$${NAME}` is the literal text."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import count
from typing import Any

from anyascii import anyascii

from deskhand.base.yamltext import Path

_VARIABLE = re.compile(r"\$(\$?)\{([A-Za-z_][A-Za-z0-9_]*)\}")


def walk_strings(value: Any, path: Path = ()) -> Iterator[tuple[Path, str]]:
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from walk_strings(child, (*path, key))


def map_strings(value: Any, change: Callable[[Path, str], Any], path: Path = ()) -> Any:
    """Return a copy of a nested value in which `change` has replaced each string."""
    if isinstance(value, dict):
        return {key: map_strings(child, change, (*path, key)) for key, child in value.items()}
    if isinstance(value, list):
        return [map_strings(child, change, (*path, key)) for key, child in enumerate(value)]
    return change(path, value) if isinstance(value, str) else value


def escape(text: str) -> str:
    return _VARIABLE.sub(lambda found: f"${found[0]}", text)


def names_in(text: str) -> list[str]:
    return [name for escaped, name in _VARIABLE.findall(text) if not escaped]


def expand(text: str, env: Mapping[str, str]) -> str:
    """Expand the variables in a text. One without a value stays as it is."""
    return _VARIABLE.sub(lambda use: use[0][1:] if use[1] else env.get(use[2]) or use[0], text)


def make_name(noun: str, owner: str, path: Path, taken: Collection[str]) -> str:
    """Return an unused variable name for a secret, such as TOOL_BOOK_TOKEN."""
    parts = [noun, owner, *(str(part) for part in path if part not in ("config", "auth_config"))]
    base = re.sub(r"[^A-Z0-9]+", "_", anyascii(" ".join(parts)).upper()).strip("_")
    names = (f"{base}_{number}" if number > 1 else base for number in count(1))
    return next(name for name in names if name not in taken)
