"""The process that extracts what a model gets of one file from a customer: text, or images.

It reads the file from standard input, and answers with one JSON object.
"""

import base64
import json
import sys
from contextlib import closing, redirect_stdout, suppress
from pathlib import PurePosixPath

from PIL import UnidentifiedImageError

from deskhand.base.errors import Invalid, TooLarge
from deskhand.knowledge.readers import photo
from deskhand.knowledge.readers.child import limit_resources
from deskhand.knowledge.readers.formats import FileFormat, detect_format, read_as
from deskhand.knowledge.readers.interface import (
    DAMAGED,
    TOO_LARGE,
    UNKNOWN_KIND,
    Extract,
    Locked,
    NoText,
    Origin,
    Section,
    list_places,
)
from deskhand.knowledge.readers.limits import MAX_ATTACHMENT_CHARACTERS, MAX_ATTACHMENT_SECONDS

_MAX_PAGES = 30
_MAX_SCANNED_PAGES = 3
_PLAIN_TYPES = ("text/", "application/json", "application/xml", "message/rfc822")
_PLAIN_SUFFIXES = (".log", ".json", ".xml", ".yaml", ".yml", ".eml", ".ics", ".vcf")


def extract(data: bytes, name: str, content_type: str) -> Extract:
    try:
        if not content_type.startswith("text/"):  # "BMW" begins like a bitmap
            with suppress(UnidentifiedImageError):
                return _from_image(data)
        format = _find_format(data, name, content_type)
        if format is FileFormat.PDF:
            return _from_pdf(data)
        return _from_sections(read_as(format, data, Origin()).sections) if format else UNKNOWN_KIND
    except ImportError:
        raise
    except NoText:
        return Extract(note="It has no text.")
    except Locked:
        return Extract(note="You cannot read it: it is locked with a password.")
    except (TooLarge, MemoryError, RecursionError):
        return TOO_LARGE
    except Exception:  # parsers fail on broken files with errors of every type
        return DAMAGED


def _find_format(data: bytes, name: str, content_type: str) -> FileFormat | None:
    try:
        return detect_format(data, name, content_type)
    except Locked:
        raise
    except Invalid:
        suffix = PurePosixPath(name).suffix.lower()
        is_plain = content_type.startswith(_PLAIN_TYPES) or suffix in _PLAIN_SUFFIXES
        return FileFormat.TEXT if is_plain else None


def _from_image(data: bytes) -> Extract:
    image = photo.open_photo(data)
    # A phone's JPEG holds a second picture, such as a depth map, which is no frame.
    has_more = image.format != "MPO" and getattr(image, "is_animated", False)
    note = "Only its first frame or page was kept." if has_more else ""
    return Extract(images=(photo.redraw(image),), note=note)


def _from_pdf(data: bytes) -> Extract:
    """Read the first pages. Those without text, as in a scan, are drawn as images."""
    import pypdfium2 as pdfium

    from deskhand.knowledge.readers.pdf import read_pdf

    sections = []
    with suppress(NoText):
        sections = read_pdf(data, _MAX_PAGES).sections
    read = _from_sections(sections)
    with closing(pdfium.PdfDocument(data)) as document:
        document.init_forms()
        count, with_text = len(document), {section.page for section in sections}
        scanned = [n for n in range(1, min(count, _MAX_PAGES) + 1) if n not in with_text]
        pages = (document[number - 1] for number in scanned[:_MAX_SCANNED_PAGES])
        drawn = (page.render(photo.MAX_SIDE / max(page.get_size())).to_pil() for page in pages)
        images = tuple(map(photo.redraw, drawn))
    notes = [f"It has {count:,} pages, and only the first {_MAX_PAGES} were read."]
    notes *= count > _MAX_PAGES
    if scanned:
        notes.append(f"There is no text on {list_places('page', scanned)}: probably a scan.")
    if len(scanned) > _MAX_SCANNED_PAGES:
        notes.append(f"Only the first {_MAX_SCANNED_PAGES} of those were kept as images.")
    return Extract(read.text, read.is_cut, images, " ".join(notes))


def _from_sections(sections: list[Section]) -> Extract:
    blocks: list[str] = []
    above: tuple[str, ...] = ()
    for section in sections:
        for depth, heading in enumerate(section.headings, 1):
            if section.headings[:depth] != above[:depth]:
                blocks.append(f"{'#' * depth} {heading}")
        blocks.append(section.text)
        above = section.headings
    text = "\n\n".join(blocks)
    # PostgreSQL stores neither a NUL nor half of a surrogate pair.
    kept = text[:MAX_ATTACHMENT_CHARACTERS].replace("\0", "").encode(errors="replace").decode()
    return Extract(kept, len(text) > MAX_ATTACHMENT_CHARACTERS)


def main() -> None:
    limit_resources(MAX_ATTACHMENT_SECONDS)
    name, content_type = json.loads(sys.stdin.buffer.readline())
    with redirect_stdout(sys.stderr):
        found = extract(sys.stdin.buffer.read(), name, content_type)
    images = [base64.b64encode(image).decode() for image in found.images]
    print(json.dumps(vars(found) | {"images": images}))


if __name__ == "__main__":
    main()
