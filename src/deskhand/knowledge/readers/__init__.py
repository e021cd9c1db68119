"""Parses files into sections, or raises Invalid or TooLarge. `formats` picks each reader."""

import asyncio

from deskhand.knowledge.readers.formats import FileFormat, detect_format, read_as
from deskhand.knowledge.readers.interface import Origin, ParsedDocument
from deskhand.knowledge.readers.isolation import read_in_child
from deskhand.knowledge.readers.limits import MAX_FILE_BYTES
from deskhand.knowledge.readers.markdown_file import HTML_TABLE, read_markdown

__all__ = ["MAX_FILE_BYTES", "check_readable", "read_document", "read_pasted"]

_TEXT_FORMATS = (FileFormat.TEXT, FileFormat.MARKDOWN, FileFormat.CSV)
_SMALL_TEXT_BYTES = 100_000  # read sooner than a process starts
_UPLOAD = Origin()


async def read_document(
    data: bytes, name: str | None, content_type: str | None = None, origin: Origin = _UPLOAD
) -> ParsedDocument:
    """Parse a file, in a child process unless it is a small text."""
    format = await asyncio.to_thread(detect_format, data, name, content_type)
    if format in _TEXT_FORMATS and _is_light(data):
        return await asyncio.to_thread(read_as, format, data, origin)
    return await read_in_child(format, data, origin)


async def read_pasted(text: str) -> ParsedDocument:
    """Parse a text that was typed or pasted, as Markdown."""
    if _is_light(text.encode()):
        return await asyncio.to_thread(read_markdown, text)
    return await read_in_child(FileFormat.MARKDOWN, text.encode(), Origin(charset="utf-8"))


def check_readable(data: bytes, name: str | None, content_type: str | None) -> None:
    """Refuse what the file's format or size rules out, without parsing it."""
    detect_format(data, name, content_type)


def _is_light(data: bytes) -> bool:
    return len(data) <= _SMALL_TEXT_BYTES and HTML_TABLE.encode() not in data.lower()
