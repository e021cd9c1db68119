"""Reads PPTX, with each slide as a page under its title. Speaker notes are left out."""

from collections.abc import Iterator

from deskhand.knowledge.readers.interface import ParsedDocument, skip_warnings
from deskhand.knowledge.readers.markup import one_line, without_addresses
from deskhand.knowledge.readers.office.blocks import to_cell, write_blocks
from deskhand.knowledge.readers.office.drawing import (
    EMBEDDED_FILE,
    UNREAD_PICTURES,
    has_embedded_file,
)
from deskhand.knowledge.readers.office.package import (
    Package,
    Part,
    children,
    find,
    integer,
    is_true,
)
from deskhand.knowledge.readers.outline import Outline
from deskhand.knowledge.readers.slides.shapes import Slide


def read_pptx(data: bytes) -> ParsedDocument:
    main, outline = Package(data).main_part("ppt/presentation.xml"), Outline()
    size = integer(find(main.root, "sldSz"), "cx"), integer(find(main.root, "sldSz"), "cy")
    title, hidden, pictures, footers = "", [], [], []
    templates: dict[Part, None] = {}
    for number, entry in enumerate(children(find(main.root, "sldIdLst"), "sldId"), 1):
        part = main.follow(entry)
        if part is None:
            raise ValueError("A slide is missing.")
        if not is_true(part.root.get("show", "1")):
            hidden.append(number)
            continue
        slide = Slide(part, size)
        outline.close_level(1)
        outline.start_page(number)
        outline.heading(1, slide.title)
        write_blocks(slide.blocks, outline)
        if has_embedded_file(part.root):
            outline.warnings.append(EMBEDDED_FILE)
        elif slide.has_unread_picture and not slide.blocks:
            pictures.append(number)
        title = slide.title if number == 1 else title
        footers += slide.footers
        templates |= dict.fromkeys(_shown_templates(part, slide))
    outline.close_level(1)
    outline.start_page(None)
    footers += (to_cell([block]).text for each in templates for block in Slide(each, size).blocks)
    for text in dict.fromkeys(footers):
        outline.paragraph(text)
    outline.warnings += skip_warnings("slide", pictures, UNREAD_PICTURES)
    outline.warnings += skip_warnings("slide", hidden, "hidden.")
    return outline.finish(one_line(without_addresses(title)))


def _shown_templates(part: Part, slide: Slide) -> Iterator[Part]:
    """Yield the layout and the master, if their fixed text shows through the slide."""
    for above, template in zip([part, *slide.templates], slide.templates, strict=False):
        if not is_true(above.root.get("showMasterSp", "1")):
            return
        yield template
