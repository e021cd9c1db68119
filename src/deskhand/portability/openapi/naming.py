"""Makes slugs, titles, descriptions and parameter names that every provider accepts."""

import hashlib
import re
from collections import Counter
from collections.abc import Collection
from itertools import count

from anyascii import anyascii

from deskhand.portability.openapi.document import Operation, as_text, shortened
from deskhand.tools.definition import MAX_TITLE
from deskhand.tools.slugs import BUILT_IN, MAX_SLUG

MAX_DESCRIPTION = 1_000  # some providers refuse more than 1,024
_MAX_NAME = 60
_LIQUID_WORDS = frozenset(
    {"true", "false", "nil", "null", "empty", "blank", "and", "or", "not", "contains", "in"}
    | {"if", "else", "for", "with", "as", "limit", "offset", "cols", "reversed", "continue"}
    | {"required", "now", "today", "forloop"}
)


def title_of(operation: Operation) -> str:
    return shortened(as_text(operation.own.get("summary")) or operation.name, MAX_TITLE)


def description_of(operation: Operation) -> str:
    summary, details = (as_text(operation.own.get(key)) for key in ("summary", "description"))
    if not summary or details.startswith(summary.rstrip(".")):
        return details or operation.route
    return f"{summary.rstrip('.')}. {details}".strip()


def slugs_of(operations: list[Operation]) -> list[str]:
    """Return each operation's slug. A duplicate gets a hash of its route, not a position."""
    wanted = [_identifier(each.name, "A-Za-z0-9_-") for each in operations]
    uses = Counter([*wanted, *BUILT_IN])
    slugs = []
    for operation, slug in zip(operations, wanted, strict=True):
        mark = "_" + hashlib.sha256(operation.route.encode()).hexdigest()[:8]
        is_free = uses[slug] == 1 and len(slug) <= MAX_SLUG
        slugs.append(slug if is_free else slug[: MAX_SLUG - len(mark)] + mark)
    return slugs


def parameter_name(name: str, location: str, taken: Collection[str]) -> str:
    base = _identifier(name, "A-Za-z0-9_")[:_MAX_NAME]
    if base not in taken and not (location == "path" and base in _LIQUID_WORDS):
        return base
    base = f"{location}_{base}"[:_MAX_NAME]
    numbered = (f"{base}_{number}" if number > 1 else base for number in count(1))
    return next(each for each in numbered if each not in taken)


def _identifier(text: str, allowed: str) -> str:
    words = "_".join(re.findall(f"[{allowed}]+", anyascii(text))) or "value"
    return words if re.match("[A-Za-z_]", words) else f"_{words}"
