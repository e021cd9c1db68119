"""Detects a file's format, and hands the file to that format's reader."""

import io
import zipfile
from enum import StrEnum
from pathlib import PurePosixPath

from deskhand.base.errors import Invalid, TooLarge
from deskhand.knowledge.readers import limits
from deskhand.knowledge.readers.csv_file import read_csv
from deskhand.knowledge.readers.interface import Origin, ParsedDocument
from deskhand.knowledge.readers.limits import MAX_FILE_BYTES, MB
from deskhand.knowledge.readers.markdown_file import read_markdown
from deskhand.knowledge.readers.text_file import decode, read_text


class FileFormat(StrEnum):
    PDF = "PDF"
    DOCX = "DOCX"
    XLSX = "XLSX"
    IMAGE = "image"
    HTML = "HTML"
    MARKDOWN = "Markdown"
    CSV = "CSV"
    TEXT = "text"


_LABELS = {
    FileFormat.PDF: ".pdf application/pdf",
    FileFormat.DOCX: ".docx",
    FileFormat.XLSX: ".xlsx",
    FileFormat.IMAGE: ".png .jpg .jpeg .webp image/png image/jpeg image/webp",
    FileFormat.HTML: ".html .htm .xhtml text/html application/xhtml+xml",
    FileFormat.MARKDOWN: ".md .markdown text/markdown text/x-markdown",
    FileFormat.CSV: ".csv .tsv text/csv application/csv text/tab-separated-values",
    FileFormat.TEXT: ".txt text/plain",
}
_BY_LABEL = {label: format for format, labels in _LABELS.items() for label in labels.split()}
_OFFICE_97 = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"  # also wraps a DOCX or XLSX that has a password
_UNKNOWN_FORMAT = (
    "This kind of file cannot be read. "
    "Use PDF, DOCX, Markdown, HTML, TXT, CSV, XLSX, PNG, JPEG or WebP."
)


def detect_format(data: bytes, name: str | None, content_type: str | None) -> FileFormat:
    """Detect the format by the first bytes, then the name, then the media type, or refuse."""
    if len(data) > MAX_FILE_BYTES:
        raise TooLarge(f"The file is larger than {MAX_FILE_BYTES // MB} MB. Split it into parts.")
    if not data:
        raise Invalid("The file is empty.")
    if format := _detect_by_content(data):
        return format
    suffix = PurePosixPath((name or "").strip()).suffix.lower()
    media_type = (content_type or "").partition(";")[0].strip().lower()
    if suffix == ".svg" or media_type == "image/svg+xml":
        raise Invalid("SVG images can carry scripts and are not accepted. Export it as PNG.")
    format = _BY_LABEL.get(suffix) or _BY_LABEL.get(media_type)
    if format is None:
        raise Invalid(_UNKNOWN_FORMAT)
    if format is FileFormat.PDF and b"%PDF-" in data[:1024]:
        return format
    if format in (FileFormat.PDF, FileFormat.DOCX, FileFormat.XLSX, FileFormat.IMAGE):
        raise Invalid(f"This is not a valid {format} file: it is damaged, or was only renamed.")
    return format


def _detect_by_content(data: bytes) -> FileFormat | None:
    if data.startswith(b"%PDF-"):
        return FileFormat.PDF
    if data.startswith((b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff")):
        return FileFormat.IMAGE
    if data.startswith(b"RIFF") and data[8:12] == b"WEBP":
        return FileFormat.IMAGE
    if data.startswith(b"PK\x03\x04"):
        return _detect_office_format(data)
    if data.startswith(_OFFICE_97):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise Invalid("The file is encrypted. Save a copy without a password.")
        raise Invalid("This is an old Office file (DOC or XLS). Save it as DOCX or XLSX.")
    return None


def _detect_office_format(data: bytes) -> FileFormat:
    too_large = TooLarge(
        f"Unpacked, the file is larger than {limits.MAX_UNPACKED_BYTES // MB} MB or has "
        f"more than {limits.MAX_ARCHIVE_ENTRIES:,} parts. Split it into smaller files."
    )
    if data.count(b"PK\x01\x02") > limits.MAX_ARCHIVE_ENTRIES:  # listing them would be slow
        raise too_large
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            entries = archive.infolist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise Invalid("The file is damaged or incomplete. Save or export it again.") from None
    # zipfile never returns more of an entry than its declared size.
    if sum(entry.file_size for entry in entries) > limits.MAX_UNPACKED_BYTES:
        raise too_large
    folders = {entry.filename.partition("/")[0] for entry in entries}
    if "word" in folders:
        return FileFormat.DOCX
    if "xl" in folders:
        return FileFormat.XLSX
    raise Invalid(_UNKNOWN_FORMAT)


def read_as(format: FileFormat, data: bytes, origin: Origin) -> ParsedDocument:
    """Hand a file to its reader. A heavy library loads only when its format turns up."""
    parsed = _call_reader(format, data, origin)
    if not parsed.sections and not parsed.image_type:
        raise Invalid(" ".join(("The file has no text.", *parsed.warnings[:1])))
    return parsed


def _call_reader(format: FileFormat, data: bytes, origin: Origin) -> ParsedDocument:
    match format:
        case FileFormat.TEXT:
            return read_text(decode(data, origin.charset))
        case FileFormat.MARKDOWN:
            return read_markdown(decode(data, origin.charset))
        case FileFormat.CSV:
            return read_csv(decode(data, origin.charset))
        case FileFormat.PDF:
            from deskhand.knowledge.readers.pdf_file import read_pdf

            return read_pdf(data)
        case FileFormat.DOCX:
            from deskhand.knowledge.readers.docx_file import read_docx

            return read_docx(data)
        case FileFormat.XLSX:
            from deskhand.knowledge.readers.xlsx_file import read_xlsx

            return read_xlsx(data)
        case FileFormat.HTML:
            from deskhand.knowledge.readers.html import read_html

            return read_html(decode(data, origin.charset), origin.url)
        case FileFormat.IMAGE:
            from deskhand.knowledge.readers.image_file import read_image

            return read_image(data)
