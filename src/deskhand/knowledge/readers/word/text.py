"""Reads the text of a Word document's body, header or note, as it is shown with changes applied."""

import re
from dataclasses import dataclass, field, replace

from deskhand.knowledge.readers.markup import Run, checkbox, footnote, join_runs
from deskhand.knowledge.readers.office.blocks import Block, Paragraph, to_cell
from deskhand.knowledge.readers.office.drawing import (
    EMBEDDED_FILE,
    UNREAD_PICTURES,
    alt_text,
    has_embedded_file,
    read_graphic,
)
from deskhand.knowledge.readers.office.package import (
    Element,
    Part,
    attribute,
    children,
    chosen,
    find,
    integer,
    is_on,
    is_true,
    local_name,
)
from deskhand.knowledge.readers.office.symbols import from_symbol_font
from deskhand.knowledge.readers.word.fields import INSIDE, Fields, is_placeholder
from deskhand.knowledge.readers.word.numbering import Numbering
from deskhand.knowledge.readers.word.styles import Format, Style, Styles, read_format
from deskhand.knowledge.readers.word.tables import read_table

TITLE_LEVEL = -1

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOT_SHOWN = ("del", "moveFrom", "rt", "pPr", "rPr", "tcPr", "sdtPr", "sectPr")
_CONTENTS = re.compile(r"toc ?\d")
_CENTIMETRE = 360_000
_LIFTED = 6  # half points; less only adjusts a line
_INSERTED_FILE = (
    "Left out a part that was inserted from another file. Open the file in Word and save it again."
)


class Document:
    """What all parts of a document share."""

    def __init__(self, main: Part) -> None:
        styles, numbering = main.first("styles"), main.first("numbering")
        self.styles = Styles(styles.root if styles else None)
        self.numbering = Numbering(numbering.root if numbering else None, self.styles)
        self.warnings: list[str] = []
        self._notes = {
            (kind, attribute(note, "id")): (part, note)
            for kind in ("footnote", "endnote")
            for part in main.related(f"{kind}s")
            for note in children(part.root, kind)
        }
        self._note_texts: dict[tuple[str, str], str] = {}

    def note(self, kind: str, id: str) -> str:
        if (kind, id) in self._notes:
            part, note = self._notes.pop((kind, id))
            self._note_texts[kind, id] = to_cell(TextReader(self, part).read(note, {})).text
        return self._note_texts.get((kind, id), "")


@dataclass
class _Line:
    """A paragraph that is being read."""

    runs: list[Run] = field(default_factory=list)
    floating: list[Block] = field(default_factory=list)  # text boxes and charts that hang on it
    bold: bool = True
    custom_mark_follows: bool = False


class TextReader:
    def __init__(self, document: Document, part: Part, *, in_margin: bool = False) -> None:
        self._document, self._part, self._in_margin = document, part, in_margin
        self._fields = Fields(in_margin=in_margin)

    def read(self, container: Element, format: Format) -> list[Block]:
        """Return the paragraphs and tables in an element. `format` is what a table gives them."""
        blocks: list[Block] = []
        line = _Line()
        for element in self._block_elements(container):
            if local_name(element) == "tbl":
                blocks += [*_finish(line), *read_table(element, self._document.styles, self.read)]
                line = _Line()
                continue
            properties = find(element, "pPr")
            style = self._document.styles.get(find(properties, "pStyle"), "paragraph")
            self._read_inline(element, format | style.format, None, line)
            self._fields.end_paragraph()
            mark = find(properties, "rPr")
            if children(mark, "del", "moveFrom"):
                continue  # the paragraph runs on into the next one
            is_hidden = (style.format | read_format(mark)).get("vanish") and not line.runs
            if not is_hidden and not _CONTENTS.fullmatch(style.name):
                blocks += self._paragraph(line, read_format(properties), style)
            line = _Line()
        return blocks + _finish(line)

    def _block_elements(self, container: Element) -> list[Element]:
        found = []
        for child in container:
            name = local_name(child)
            if name in ("p", "tbl"):
                found.append(child)
            elif name == "altChunk":
                self._document.warnings.append(_INSERTED_FILE)
            elif name not in _NOT_SHOWN and not is_placeholder(child):
                found += self._block_elements(
                    chosen(child) if name == "AlternateContent" else child
                )
        return found

    def _paragraph(self, line: _Line, own: Format, style: Style) -> list[Block]:
        text, format = join_runs(line.runs), style.format | own
        label = self._document.numbering.next_label(own, style)
        depth = format.get("outlineLvl", "")
        level = TITLE_LEVEL if style.name == "title" else None
        if level is None and depth.isdecimal() and int(depth) < 9:
            level = int(depth)
        if not text.strip():
            return [Paragraph(""), *line.floating]
        if label and (level is None or label != "-"):
            text = f"{label} {text.lstrip()}"
        return [Paragraph(text, level, line.bold, "tabs" in format), *line.floating]

    def _read_inline(self, parent: Element, format: Format, link: str | None, line: _Line) -> None:
        for child in parent:
            name = local_name(child)
            if name == "r":
                self._read_run(child, format, link, line)
            elif name == "hyperlink":
                address = self._part.link(child, attribute(child, "anchor"))
                self._read_inline(child, format, address or INSIDE, line)
            elif name == "fldSimple":
                self._fields.begin()
                self._fields.add_code(attribute(child, "instr"))
                line.runs.append(Run(self._fields.separate()))
                self._read_inline(child, format, link, line)
                self._fields.end()
            elif name == "sdt" and (box := find(child, "sdtPr/checkbox")) is not None:
                line.runs.append(Run(checkbox(is_on(find(box, "checked")))))
            elif name == "oMath":
                line.runs.append(Run(_formula(child)))
            elif name == "AlternateContent":
                self._read_inline(chosen(child), format, link, line)
            elif name not in _NOT_SHOWN and not is_placeholder(child):
                self._read_inline(child, format, link, line)

    def _read_run(self, run: Element, format: Format, link: str | None, line: _Line) -> None:
        if (own := find(run, "rPr")) is not None:
            style = self._document.styles.get(find(own, "rStyle"))
            format = format | style.format | read_format(own)
        for child in run:
            name = local_name(child)
            if name == "fldChar":
                text = self._field_mark(child)
            elif name == "instrText" or (name == "t" and self._fields.hides_text):
                self._fields.add_code(child.text or "")
                continue
            elif name == "rPr" or format.get("vanish") or self._fields.hides_text:
                continue
            else:
                text = self._read_content(child, name, format, link, line)
            if text and not format.get("vanish"):
                self._add(text, format, link, line)

    def _read_content(
        self, element: Element, name: str, format: Format, link: str | None, line: _Line
    ) -> str:
        """Return the text of a run's child, or add to the line what is more than text."""
        match name:
            case "t" | "sym" if line.custom_mark_follows:
                line.custom_mark_follows = False
            case "t":
                return from_symbol_font(element.text or "", format.get("font", ""))
            case "sym" | "symEx" if re.fullmatch("[0-9A-Fa-f]{1,5}", attribute(element, "char")):
                character = chr(int(attribute(element, "char"), 16))
                return from_symbol_font(character, attribute(element, "font"))
            case "footnoteReference" | "endnoteReference":
                note = self._document.note(name.removesuffix("Reference"), attribute(element, "id"))
                line.runs.append(footnote(note))
                line.custom_mark_follows = is_true(attribute(element, "customMarkFollows"))
            case "drawing" | "pict" | "object":
                self._read_drawing(element, link, line)
            case "AlternateContent":
                self._read_run(chosen(element), format, link, line)
            case "ruby":
                self._read_inline(element, format, link, line)
        return _CHARACTERS.get(name, "")

    def _field_mark(self, mark: Element) -> str:
        kind = attribute(mark, "fldCharType")
        if kind == "begin":
            self._fields.begin(find(mark, "ffData"))
            return ""
        return self._fields.separate() if kind == "separate" else self._fields.end()

    def _add(self, text: str, format: Format, link: str | None, line: _Line) -> None:
        if text in ("\t", "\n"):  # no mark may span them, as they may part a table's cells
            line.runs.append(Run(text))
            return
        position = format.get("position", "")
        is_lifted = position.isdecimal() and int(position) >= _LIFTED and len(text.strip()) < 4
        raised = format.get("vertAlign") == "superscript" or is_lifted
        struck = bool(format.get("strike") or format.get("dstrike"))
        line.runs.append(Run(text, link or self._fields.link, struck, raised))
        line.bold &= bool(format.get("b")) or raised or not text.strip()

    def _read_drawing(self, element: Element, link: str | None, line: _Line) -> None:
        described = next(element.iter("{*}docPr", "{*}shape"), None)
        if is_true(attribute(described, "hidden")):
            return
        before = len(line.floating)
        self._read_shapes(element, line)
        if len(line.floating) > before or self._in_margin:  # a picture there is a logo
            return
        if has_embedded_file(element):
            self._document.warnings.append(EMBEDDED_FILE)
        elif text := alt_text(described):
            link = self._part.link(find(described, "hlinkClick")) or link or self._fields.link
            gap = " " if line.runs and not line.runs[-1].text[-1:].isspace() else ""
            line.runs += [Run(gap), Run(text, link), Run(" ")]
        elif _is_large_picture(element):
            self._document.warnings.append(f"Left out a large picture: {UNREAD_PICTURES}")

    def _read_shapes(self, parent: Element, line: _Line) -> None:
        for child in parent:
            name = local_name(child)
            if name == "txbxContent":
                reader = TextReader(self._document, self._part, in_margin=self._in_margin)
                line.floating += [
                    # As a heading, it would claim the text that follows the box.
                    replace(block, level=None) if isinstance(block, Paragraph) else block
                    for block in reader.read(child, {})
                ]
            elif name == "graphic" and (blocks := read_graphic(child, self._part)):
                line.floating += blocks
            else:
                self._read_shapes(chosen(child) if name == "AlternateContent" else child, line)


def _finish(line: _Line) -> list[Block]:
    """Return what is left of a paragraph whose end was deleted, when no other one follows."""
    return [Paragraph(join_runs(line.runs)), *line.floating] if line.runs else line.floating


def _is_large_picture(drawing: Element) -> bool:
    size = drawing.find("*/{*}extent")
    is_large = integer(size, "cx") > 12 * _CENTIMETRE and integer(size, "cy") > 4 * _CENTIMETRE
    return is_large and drawing.find(".//{*}blip") is not None


def _formula(element: Element) -> str:
    """Write an equation in one line, so that ½ does not become 12."""
    name = local_name(element)
    if name in ("t", "del"):
        return str(element.text or "") if name == "t" else ""
    text = "".join(map(_formula, element))
    if not text:
        return ""
    whole = text if text.isalnum() else f"({text})"
    forms = {"num": f" {whole}", "den": f"/{whole} ", "sup": f"^{whole}", "sub": f"_{whole}"}
    return (forms | {"d": f"({text})", "rad": f"√{whole}"}).get(name, text)
