"""Defines what every reader returns, and the index takes in."""

from dataclasses import dataclass

# Raise it when a reader gives another text for the same file, and stored documents are read again.
READERS_VERSION = 1
# A table's row is a paragraph of one line, with this between its cells. The index never cuts one.
CELL_SEPARATOR = " | "
MAX_ROW_LENGTH = 600  # without the addresses of links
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


def skip_warnings(unit: str, numbers: list[int], cause: str, where: str = "") -> tuple[str, ...]:
    """Return one warning for all these pages or rows, or none if there are none."""
    if not numbers:
        return ()
    listed = ", ".join(map(str, numbers[:_MAX_LISTED]))
    if len(numbers) > _MAX_LISTED:
        listed += f" and {len(numbers) - _MAX_LISTED:,} more"
    units = unit if len(numbers) == 1 else f"{unit}s"
    return (f"Left out {units} {listed}{where}: {cause}",)
