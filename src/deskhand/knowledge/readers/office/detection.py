"""Tells the Office formats apart without parsing them, and refuses those that cannot be read."""

import io
import re
import zipfile
import zlib

from deskhand.base.errors import Invalid, TooLarge
from deskhand.knowledge.readers import limits
from deskhand.knowledge.readers.interface import Locked

ENCRYPTED = "The file is encrypted. Save a copy without a password."
OLD_OFFICE = "This is an old Office file (DOC or PPT). Save it as DOCX or PPTX."
_OTHER_OFFICE = "{kind} files cannot be read. Save or export the file as {cure}."
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"  # also wraps a newer file that has a password
_BARE_XLS = re.compile(rb"\x09[\x00\x02\x04\x08][\x04-\x14]\x00")
_BY_FOLDER = {"word": "DOCX", "ppt": "PPTX", "xl": "XLSX"}
_OPEN_DOCUMENT = b"application/vnd.oasis.opendocument."
_APPLE = {".pages": ("Pages", "DOCX"), ".key": ("Keynote", "PPTX")}
_PEEK = 100_000  # bytes


def detect_office_format(data: bytes, suffix: str) -> str | None:
    """Return "DOCX", "PPTX", "XLSX", "XLS" or "ODS", or None if this is no Office file."""
    if data.startswith(b"PK\x03\x04"):
        try:
            return _detect_archive(data, suffix)
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError):
            raise Invalid("The file is damaged or incomplete. Save or export it again.") from None
    if data.startswith(_COMPOUND_FILE):
        if _has_stream(data, "EncryptedPackage"):
            raise Locked(ENCRYPTED)
        if not any(
            _has_stream(data, name) for name in ("Workbook", "WORKBOOK", "Book\0", "BOOK\0")
        ):
            raise Invalid(OLD_OFFICE)
        return "XLS"
    return "XLS" if _BARE_XLS.match(data) and suffix == ".xls" else None


def is_html_export(data: bytes) -> bool:
    """Return whether a text that is named .xls is HTML, or refuse it if it is other markup."""
    start = data[:4096].replace(b"\x00", b"").lstrip(b"\xef\xbb\xbf\xfe\xff \t\r\n").lower()
    is_xml = b"<workbook" in start and b"office:spreadsheet" in start
    if is_xml or start.startswith(b"mime-version:"):
        kind = "XML Spreadsheet 2003" if is_xml else "MHTML"
        raise Invalid(_OTHER_OFFICE.format(kind=kind, cure="XLSX"))
    return start.startswith(b"<") or b"<table" in start


def _has_stream(data: bytes, name: str) -> bool:
    return name.encode("utf-16-le") in data


def _detect_archive(data: bytes, suffix: str) -> str | None:
    too_large = TooLarge(
        f"Unpacked, the file is larger than {limits.MAX_UNPACKED_BYTES // limits.MB} MB or has "
        f"more than {limits.MAX_ARCHIVE_ENTRIES:,} parts. Split it into smaller files."
    )
    if data.count(b"PK\x01\x02") > limits.MAX_ARCHIVE_ENTRIES:  # listing them would be slow
        raise too_large
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        # zipfile never returns more of an entry than its declared size.
        if sum(entry.file_size for entry in archive.infolist()) > limits.MAX_UNPACKED_BYTES:
            raise too_large
        if any(entry.flag_bits & 1 for entry in archive.infolist()):
            raise Locked(ENCRYPTED)
        if (media_type := _peek(archive, "mimetype")).startswith(_OPEN_DOCUMENT):
            return _detect_open_document(archive, media_type.removeprefix(_OPEN_DOCUMENT))
        names = {name.replace("\\", "/").lower() for name in archive.namelist()}
    if "xl/workbook.bin" in names:
        raise Invalid(_OTHER_OFFICE.format(kind="XLSB", cure="XLSX"))
    if any(name.endswith(("index/document.iwa", "index.zip")) for name in names):
        kind, cure = _APPLE.get(suffix, ("Numbers", "XLSX"))
        raise Invalid(_OTHER_OFFICE.format(kind=kind, cure=cure))
    folders = {name.partition("/")[0] for name in names}
    return next((format for folder, format in _BY_FOLDER.items() if folder in folders), None)


def _detect_open_document(archive: zipfile.ZipFile, kind: bytes) -> str | None:
    if kind.startswith(b"text"):
        raise Invalid(_OTHER_OFFICE.format(kind="ODT", cure="DOCX"))
    if kind.startswith(b"presentation"):
        raise Invalid(_OTHER_OFFICE.format(kind="ODP", cure="PPTX"))
    if b"encryption-data" in _peek(archive, "META-INF/manifest.xml"):
        raise Locked(ENCRYPTED)
    return "ODS" if kind.startswith(b"spreadsheet") else None


def _peek(archive: zipfile.ZipFile, name: str) -> bytes:
    """Return the start of an entry. Other compressions would be unpacked without a bound."""
    entry = archive.NameToInfo.get(name)
    if not entry or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return b""
    with archive.open(entry) as file:
        return file.read(_PEEK)
