"""Defines what every reader returns, and the index takes in."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Section:
    """A stretch of text that stands under the same headings, and on one page."""

    text: str  # paragraphs, with a blank line between them
    headings: tuple[str, ...] = ()  # from the outermost; in a table of answers, the question
    page: int | None = None


@dataclass(frozen=True)
class Reading:
    sections: list[Section]
    title: str | None = None  # if the file names one
    image_type: str | None = None  # the media type, if the file is an image
    warnings: tuple[str, ...] = ()  # what was left out, and why
