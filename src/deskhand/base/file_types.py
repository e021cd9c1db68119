"""Gives a file from outside a safe name, and the type that its bytes show."""

import re
import unicodedata
from pathlib import PurePosixPath

import filetype

from deskhand.base.files import File

UNKNOWN = "application/octet-stream"
_MAX_NAME_BYTES = 200  # file systems allow 255, and a browser may add " (1)"
_HEAD_BYTES = 8192
_BINARY = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_WRITTEN_AS_TEXT = (b"%PDF-", b"{\\rtf", b"#!AMR")
_JOINERS = "\u200c\u200d"  # Persian words and emoji need them

# Where the bytes only show the family, the name may choose a member. No browser displays these.
_TEXTS = {
    ".csv": "text/csv",
    ".eml": "message/rfc822",
    ".htm": "text/html",
    ".html": "text/html",
    ".ics": "text/calendar",
    ".json": "application/json",
    ".md": "text/markdown",
    ".svg": "image/svg+xml",
    ".tsv": "text/tab-separated-values",
    ".txt": "text/plain",
    ".vcf": "text/vcard",
    ".xml": "application/xml",
}
_ZIPPED = ("docx", "xlsx", "pptx", "odt", "ods", "odp", "epub")
_OLD_OFFICE, _OLD_OFFICE_MARK = ("doc", "xls", "ppt"), b"\xd0\xcf\x11\xe0"
# The library's names for these are not the usual ones.
_USUAL = {"image/apng": "image/png", "audio/x-wav": "audio/wav", "audio/x-flac": "audio/flac"}


def identify_file(content: bytes, name: str | None) -> File:
    """Return the file with a safe name and its real type, whatever its sender says it is."""
    name = safe_name(name or "")
    content_type = _detect_type(content[:_HEAD_BYTES], PurePosixPath(name).suffix.lower())
    return File(content, content_type, name or _default_name(content_type))


def safe_name(name: str) -> str:
    """Return the name without its folders, and without what could mislead or break a header."""
    name = re.sub(r"%0[AD]", " ", name).replace("%22", '"')  # as browsers encode a form
    name = " ".join(unicodedata.normalize("NFC", re.split(r"[/\\]", name)[-1]).split())
    name = "".join(each for each in name if each.isprintable() or each in _JOINERS)
    name = re.sub(r"[<>:|?*]", "_", name).replace('"', "'").strip(". ")
    if len(name.encode()) <= _MAX_NAME_BYTES:
        return name
    suffix = PurePosixPath(name).suffix[:12]
    return name.encode()[: _MAX_NAME_BYTES - len(suffix.encode())].decode(errors="ignore") + suffix


def _detect_type(head: bytes, suffix: str) -> str:
    is_text = head.startswith(_UTF16_MARKS) or not _BINARY.search(head)
    found, extension = filetype.guess_mime(head) or UNKNOWN, suffix.removeprefix(".")
    if found == UNKNOWN and suffix == ".pdf" and b"%PDF-" in head[:1024]:  # after a preamble
        return "application/pdf"
    # Text goes before what was found, since "GIFT VOUCHER" and "BMW" begin like images.
    if is_text and not head.startswith(_WRITTEN_AS_TEXT):
        return _TEXTS.get(suffix, "text/plain")
    if found == UNKNOWN and suffix in _TEXTS:  # some exports pad their fields with NUL
        return _TEXTS[suffix]
    if head[4:12] == b"ftypheix":  # a photo in HDR, which the library does not know
        return "image/heic"
    if (found == "application/zip" and extension in _ZIPPED) or (
        head.startswith(_OLD_OFFICE_MARK) and extension in _OLD_OFFICE
    ):
        return str(filetype.get_type(ext=extension).mime)
    return _USUAL.get(found, found)


def _default_name(content_type: str) -> str:
    known = filetype.get_type(mime=content_type) if content_type != UNKNOWN else None
    return f"file.{known.extension}" if known else "file"
