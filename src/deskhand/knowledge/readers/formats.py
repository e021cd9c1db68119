"""Detects a file's format, and hands the file to that format's reader."""

from enum import StrEnum
from pathlib import PurePosixPath

from deskhand.base.errors import Invalid, TooLarge
from deskhand.knowledge.readers.csv_file import read_csv
from deskhand.knowledge.readers.interface import NoText, Origin, ParsedDocument
from deskhand.knowledge.readers.limits import MAX_FILE_BYTES, MB
from deskhand.knowledge.readers.markdown_file import read_markdown
from deskhand.knowledge.readers.office.detection import detect_office_format, is_html_export
from deskhand.knowledge.readers.text_file import decode, read_text


class FileFormat(StrEnum):
    PDF = "PDF"
    DOCX = "DOCX"
    PPTX = "PPTX"
    XLSX = "XLSX"
    XLS = "XLS"
    ODS = "ODS"
    IMAGE = "image"
    HTML = "HTML"
    MARKDOWN = "Markdown"
    CSV = "CSV"
    TEXT = "text"


_LABELS = {
    FileFormat.PDF: ".pdf application/pdf",
    FileFormat.DOCX: ".docx",
    FileFormat.PPTX: ".pptx",
    FileFormat.XLSX: ".xlsx .xlsm",
    FileFormat.XLS: ".xls application/vnd.ms-excel",
    FileFormat.ODS: ".ods",
    FileFormat.IMAGE: ".png .jpg .jpeg .webp image/png image/jpeg image/webp",
    FileFormat.HTML: ".html .htm .xhtml text/html application/xhtml+xml",
    FileFormat.MARKDOWN: ".md .markdown text/markdown text/x-markdown",
    FileFormat.CSV: ".csv .tsv text/csv application/csv text/tab-separated-values",
    FileFormat.TEXT: ".txt text/plain",
}
_BY_LABEL = {label: format for format, labels in _LABELS.items() for label in labels.split()}
_TEXTS = (FileFormat.HTML, FileFormat.MARKDOWN, FileFormat.CSV, FileFormat.TEXT)
_UNKNOWN_FORMAT = (
    "This kind of file cannot be read. "
    "Use PDF, DOCX, PPTX, XLSX, XLS, ODS, CSV, Markdown, HTML, TXT, PNG, JPEG or WebP."
)


def detect_format(data: bytes, name: str | None, content_type: str | None) -> FileFormat:
    """Detect the format by the first bytes, then the name, then the media type, or refuse."""
    if len(data) > MAX_FILE_BYTES:
        raise TooLarge(f"The file is larger than {MAX_FILE_BYTES // MB} MB. Split it into parts.")
    if not data:
        raise Invalid("The file is empty.")
    suffix = PurePosixPath((name or "").strip()).suffix.lower()
    if format := _detect_by_content(data, suffix):
        return format
    media_type = (content_type or "").partition(";")[0].strip().lower()
    if suffix == ".svg" or media_type == "image/svg+xml":
        raise Invalid("SVG images can carry scripts and are not accepted. Export it as PNG.")
    format = _BY_LABEL.get(suffix) or _BY_LABEL.get(media_type)
    if format is None:
        raise Invalid(_UNKNOWN_FORMAT)
    if format is FileFormat.PDF and b"%PDF-" in data[:1024]:
        return format
    if format is FileFormat.XLS:  # shops export web pages and text under this name
        return FileFormat.HTML if is_html_export(data) else FileFormat.CSV
    if format not in _TEXTS:
        raise Invalid(f"This is not a valid {format} file: it is damaged, or was only renamed.")
    return format


def _detect_by_content(data: bytes, suffix: str) -> FileFormat | None:
    if data.startswith(b"%PDF-"):
        return FileFormat.PDF
    if data.startswith((b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff")):
        return FileFormat.IMAGE
    if data.startswith(b"RIFF") and data[8:12] == b"WEBP":
        return FileFormat.IMAGE
    if office := detect_office_format(data, suffix):
        return FileFormat(office)
    if data.startswith(b"PK\x03\x04"):
        raise Invalid(_UNKNOWN_FORMAT)
    return None


def read_as(format: FileFormat, data: bytes, origin: Origin) -> ParsedDocument:
    """Hand a file to its reader. A heavy library loads only when its format turns up."""
    parsed = _call_reader(format, data, origin)
    if not parsed.sections and not parsed.image_type:
        raise NoText(" ".join(("The file has no text.", *parsed.warnings[:1])))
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
            from deskhand.knowledge.readers.pdf import read_pdf

            return read_pdf(data)
        case FileFormat.DOCX:
            from deskhand.knowledge.readers.docx_file import read_docx

            return read_docx(data)
        case FileFormat.XLSX:
            from deskhand.knowledge.readers.xlsx_file import read_xlsx

            return read_xlsx(data)
        case FileFormat.XLS:
            from deskhand.knowledge.readers.xls_file import read_xls

            return read_xls(data)
        case FileFormat.ODS:
            from deskhand.knowledge.readers.ods_file import read_ods

            return read_ods(data)
        case FileFormat.PPTX:
            from deskhand.knowledge.readers.pptx_file import read_pptx

            return read_pptx(data)
        case FileFormat.HTML:
            from deskhand.knowledge.readers.html import read_html

            return read_html(decode(data, origin.charset), origin.url)
        case FileFormat.IMAGE:
            from deskhand.knowledge.readers.image_file import read_image

            return read_image(data)
