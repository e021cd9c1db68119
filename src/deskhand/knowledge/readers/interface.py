"""Defines what every reader returns, and the index takes in."""

from collections.abc import Sequence
from dataclasses import dataclass

from deskhand.base.errors import Invalid

# Raise it when a reader gives another text for the same file, and stored documents are read again.
READERS_VERSION = 1
# A table's row is a paragraph of one line, with this between its cells. The index never cuts one.
CELL_SEPARATOR = " | "
MAX_ROW_LENGTH = 600  # without the addresses of links
# A heading that starts with this helps to find the text below it, and is left out of passages.
# It is a mark that no text has by chance, whereas "??" is what a wrong encoding makes of an emoji.
SEARCH_ONLY = "{?} "
_MAX_LISTED = 10


@dataclass(frozen=True)
class Origin:
    """What is known of a file that was fetched."""

    url: str | None = None
    charset: str | None = None


@dataclass(frozen=True)
class Section:
    """A stretch of text that stands under the same headings, and on one page."""

    text: str  # paragraphs, with a blank line between them
    headings: tuple[str, ...] = ()  # from the outermost; in a table of answers, the question
    page: int | None = None


@dataclass(frozen=True)
class ParsedDocument:
    sections: list[Section]
    title: str | None = None  # if the file names one
    image_type: str | None = None  # the media type, if the file is an image
    warnings: tuple[str, ...] = ()  # what was left out or is uncertain, and why


@dataclass(frozen=True)
class Extract:
    """What a model gets of a customer's file."""

    text: str = ""
    is_cut: bool = False
    images: tuple[bytes, ...] = ()  # JPEG
    note: str = ""  # tells the model what is missing, and why


UNKNOWN_KIND = Extract(note="You cannot open it: it is of a kind that cannot be read, or damaged.")
DAMAGED = Extract(note="You cannot open it: it is damaged.")
TOO_LARGE = Extract(note="You cannot open it: it is too large to read.")


class NoText(Invalid):
    """The file is sound, and holds no text that can be read."""


class Locked(Invalid):
    """The file needs a password."""


def skip_warnings(
    unit: str, places: Sequence[int | str], cause: str, where: str = ""
) -> tuple[str, ...]:
    """Return one warning for all these pages, rows or cells, or none if there are none."""
    return (f"Left out {list_places(unit, places)}{where}: {cause}",) if places else ()


def list_places(unit: str, places: Sequence[int | str]) -> str:
    """Name the first few places, as in "pages 1, 2 and 30 more"."""
    listed = ", ".join(map(str, places[:_MAX_LISTED]))
    if len(places) > _MAX_LISTED:
        listed += f" and {len(places) - _MAX_LISTED:,} more"
    return f"{unit} {listed}" if len(places) == 1 else f"{unit}s {listed}"
