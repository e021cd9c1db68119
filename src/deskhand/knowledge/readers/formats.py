"""Hands a file to its reader. The heavy libraries load only when their format turns up."""

from deskhand.base.errors import Invalid, TooLarge
from deskhand.knowledge.readers.kinds import Kind
from deskhand.knowledge.readers.limits import MAX_CHARACTERS
from deskhand.knowledge.readers.separated import read_csv
from deskhand.knowledge.readers.text import decode, read_markdown, read_text
from deskhand.knowledge.reading import Reading


def read_as(format: Kind, data: bytes, charset: str | None) -> Reading:
    """Hand a file to its reader. A heavy library loads only when its format turns up."""
    parsed = _call_reader(format, data, charset)
    if not parsed.sections and not parsed.image_type:
        is_table = format in (Kind.CSV, Kind.XLSX)
        raise Invalid("No question has an answer." if is_table else "The file has no text.")
    size = sum(len(part.text) + sum(map(len, part.headings)) for part in parsed.sections)
    if size > MAX_CHARACTERS:
        raise TooLarge(
            f"The file has more than {MAX_CHARACTERS:,} characters of text. Split it into parts."
        )
    return parsed


def _call_reader(format: Kind, data: bytes, charset: str | None) -> Reading:
    match format:
        case Kind.TEXT:
            return read_text(decode(data, charset))
        case Kind.MARKDOWN:
            return read_markdown(decode(data, charset))
        case Kind.CSV:
            return read_csv(decode(data, charset))
        case Kind.PDF:
            from deskhand.knowledge.readers.pdf import read_pdf

            return read_pdf(data)
        case Kind.DOCX:
            from deskhand.knowledge.readers.word import read_docx

            return read_docx(data)
        case Kind.XLSX:
            from deskhand.knowledge.readers.workbook import read_xlsx

            return read_xlsx(data)
        case Kind.HTML:
            from deskhand.knowledge.readers.webpage import read_html

            return read_html(data, charset)
        case Kind.IMAGE:
            from deskhand.knowledge.readers.image import read_image

            return read_image(data)
