"""Derives a title for a document that nobody has named."""

import re
from pathlib import PurePosixPath

from deskhand.base.errors import Invalid

_MAX_LENGTH = 255
# What cameras and screenshot tools call their files.
_GENERIC_WORD = re.compile(
    r"img|dsc[fn]?|dcim|pxl|mvimg|image|photo|foto|bild|picture|pic|scan|screen|shot|screenshot"
    r"|bildschirmfoto|whatsapp|untitled|unbenannt|download|file|copy|kopie|png|jpe?g|webp"
    r"|[a-z]{1,2}",
    re.IGNORECASE,
)
_HASH = re.compile(r"(?=[a-f-]*\d)[\da-f-]{12,}", re.IGNORECASE)


def as_title(text: str) -> str:
    return " ".join(text.split())[:_MAX_LENGTH]


def title_of_file(name: str) -> str:
    return as_title(PurePosixPath(name).stem.replace("_", " ")) or name


def title_of_text(text: str) -> str:
    first_line = text.strip().partition("\n")[0]
    return as_title(first_line.lstrip("# "))[:80] or "Text"


def check_findable(image_title: str, description: str | None) -> None:
    """Refuse an image with no description and a generic title: only its words can find it."""
    words = re.findall(r"[^\W\d_]+", _HASH.sub(" ", image_title))
    if not description and all(_GENERIC_WORD.fullmatch(word) for word in words):
        raise Invalid(
            "Say what the image shows: it is found by its description and title alone.",
            field="description",
        )
