"""Decodes bytes, and reads plain text."""

import codecs

import chardet

from deskhand.base.errors import Invalid
from deskhand.knowledge.readers.interface import ParsedDocument
from deskhand.knowledge.readers.outline import Outline


def decode(data: bytes, charset: str | None = None) -> str:
    """Decode a file. `charset` is what its web server said, which valid Unicode overrules."""
    declared = _codec(charset) if charset else None
    try:
        found = chardet.detect(
            data,
            encoding_era=chardet.EncodingEra.ALL if declared else chardet.EncodingEra.MODERN_WEB,
            include_encodings=["utf-8", "utf-8-sig", "utf-16", declared] if declared else None,
            no_match_encoding=declared or "cp1252",
            max_bytes=len(data),
            prefer_superset=True,
        )
        return data.decode(found["encoding"] or "")
    except (LookupError, ValueError):
        raise Invalid(
            "The file is not text, or its encoding is unknown. Save it as UTF-8."
        ) from None


def _codec(charset: str) -> str | None:
    try:
        name = codecs.lookup(charset).name
    except (LookupError, ValueError):
        return None
    return "cp1252" if name in ("iso8859-1", "ascii") else name  # as browsers read them


def read_text(text: str) -> ParsedDocument:
    outline = Outline()
    outline.paragraph(text)
    return outline.finish()
