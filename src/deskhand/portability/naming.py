"""Slugs and titles from the names that other systems allow."""

import re
from collections.abc import Collection
from itertools import count

from anyascii import anyascii

from deskhand.tools.definition import MAX_TITLE
from deskhand.tools.slugs import BUILT_IN, MAX_SLUG


def free_name(name: str, taken: Collection[str], allowed: str = "A-Za-z0-9_-") -> str:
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
