"""Makes and validates slugs: the names by which the model and the backend know tools."""

import re
from collections.abc import Collection
from itertools import count
from typing import Literal, get_args

from anyascii import anyascii

MAX_SLUG = 64
BuiltIn = Literal["searchKnowledge", "searchPreviousConversations", "sendImage", "turnOffAiMode"]
BUILT_IN = frozenset(get_args(BuiltIn))
SEARCHES: tuple[BuiltIn, ...] = ("searchKnowledge", "searchPreviousConversations")
HANDOFF: BuiltIn = "turnOffAiMode"
WITHDRAW = "withdrawRequest"  # comes with staff approval, and cannot be switched off
# What every provider accepts as a function's name.
_SLUG = re.compile(rf"[A-Za-z_][A-Za-z0-9_-]{{0,{MAX_SLUG - 1}}}")


def validate_slug(slug: str) -> str:
    if not _SLUG.fullmatch(slug):
        raise ValueError(
            f"Use up to {MAX_SLUG} ASCII letters, digits, '_' and '-', and start with a letter."
        )
    if slug in BUILT_IN:
        raise ValueError("A built-in tool has this name. Choose another.")
    return slug


def make_slug(title: str, taken: Collection[str] = ()) -> str:
    """Make a slug as Captain does, but transliterate other scripts and number duplicates."""
    # Only letters and digits are spelt out: Captain drops signs, such as € and dashes.
    spelt = "".join(anyascii(c) if c.isalnum() or not anyascii(c) else c for c in title)
    words = re.sub(r"[^a-z0-9-]+", "_", spelt.lower()).strip("_")
    return unique_slug(f"custom_{words or 'tool'}", taken)


def unique_slug(base: str, taken: Collection[str]) -> str:
    suffixes = (f"_{number}" if number > 1 else "" for number in count(1))
    slugs = (base[: MAX_SLUG - len(suffix)] + suffix for suffix in suffixes)
    return next(slug for slug in slugs if slug not in taken)
