"""Reads a document's stored file or fetched page into what the index takes in."""

import asyncio
import hashlib
from dataclasses import dataclass, field

from yarl import URL

from deskhand.base.db import Database
from deskhand.base.files import File, load_file
from deskhand.knowledge.definition import as_title, check_findable, title_from_file, title_from_text
from deskhand.knowledge.document import Document
from deskhand.knowledge.readers import read_document, read_pasted
from deskhand.knowledge.readers.interface import Origin, ParsedDocument, Section
from deskhand.knowledge.web import FetchedPage


@dataclass
class Content:
    title: str
    sections: list[Section]
    size: int
    image: File | None
    warnings: tuple[str, ...] = ()
    digest: str = field(init=False)

    def __post_init__(self) -> None:
        """Hash the text that was read, since a page's bytes change with every visit."""
        digest = hashlib.sha256(self.image.content if self.image else b"")
        for section in (Section(self.title), *self.sections):
            digest.update(ascii([section.text, section.headings, section.page]).encode())
        self.digest = digest.hexdigest()


async def read_stored(db: Database, document: Document) -> Content:
    assert document.file_token
    file = await db.read(load_file, document.file_token)
    if file.name is None:
        text = file.content.decode()
        parsed = await read_pasted(text)
        return await asyncio.to_thread(
            _build_content, document, file, parsed, title_from_text(text)
        )
    parsed = await read_document(file.content, file.name, file.content_type)
    return await asyncio.to_thread(
        _build_content, document, file, parsed, title_from_file(file.name)
    )


async def read_fetched(document: Document, fetched: FetchedPage) -> Content:
    url = URL(fetched.url)
    # A server knows better than the address does: /wiki/File:Menu.pdf is a web page.
    name = None if "html" in fetched.content_type else url.name
    origin = Origin(fetched.url, fetched.charset)
    parsed = await read_document(fetched.data, name, fetched.content_type, origin)
    file = File(fetched.data, fetched.content_type, url.name or None)
    return await asyncio.to_thread(
        _build_content, document, file, parsed, title_from_file(url.name) or str(url.host)
    )


def _build_content(document: Document, file: File, parsed: ParsedDocument, name: str) -> Content:
    title = document.given_title or as_title(parsed.title or "") or name
    if parsed.image_type:
        check_findable(title, document.description)
        image = File(file.content, parsed.image_type, file.name)
        return Content(title, [Section(document.description or title)], len(file.content), image)
    described = [Section(document.description)] if document.description else []
    return Content(title, described + parsed.sections, len(file.content), None, parsed.warnings)
