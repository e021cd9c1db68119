"""Builds Office files from pieces of their XML, and reads them in this process."""

import io
import zipfile

import docx as python_docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from tests.support import reading
from tests.support.documents import saved

WORD_NAMESPACES = (
    nsdecls("w", "r", "w14", "wp", "a", "m")
    + ' xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)
ODS_NAMESPACES = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in {
        "office": "office",
        "table": "table",
        "text": "text",
        "style": "style",
        "number": "datastyle",
        "fo": "xsl-fo-compatible",
    }.items()
)


def read(data, name="file"):
    return reading.read(name, data)


def lines(data, name="file"):
    return reading.lines(read(data, name))


def archive(entries):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as zipped:
        for name, content in entries.items():
            zipped.writestr(name, content)
    return file.getvalue()


def edited(data, change):
    """Return an archive with `change` applied to the text of each XML entry."""
    with zipfile.ZipFile(io.BytesIO(data)) as zipped:
        entries = {name: zipped.read(name) for name in zipped.namelist()}
    texts = (name for name in entries if name.endswith((".xml", ".rels")))
    return archive(entries | {name: change(entries[name].decode()) for name in texts})


def word_elements(xml):
    return list(parse_xml(f"<w:body {WORD_NAMESPACES}>{xml}</w:body>"))


def word(*body, styles="", numbering="", links=None, **notes):
    """Build a DOCX on Word's own template. `notes` are `footnotes` and `endnotes`."""
    document = python_docx.Document()
    document.element.body[:0] = word_elements("".join(body))
    document.styles.element.extend(word_elements(styles))
    if numbering:
        document.part.numbering_part.element[:] = word_elements(numbering)
    for id, address in (links or {}).items():
        document.part.rels.add_relationship(RELATIONSHIP_TYPE.HYPERLINK, address, id, True)
    for kind, xml in notes.items():
        content = f"<w:{kind} {WORD_NAMESPACES}>{xml}</w:{kind}>".encode()
        part = Part(PackURI(f"/word/{kind}.xml"), "application/xml", content, document.part.package)
        document.part.relate_to(part, getattr(RELATIONSHIP_TYPE, kind.upper()))
    return saved(document)


def ods(tables, styles=""):
    content = (
        f'<office:document-content {ODS_NAMESPACES} xmlns:xlink="http://www.w3.org/1999/xlink">'
        f"<office:automatic-styles>{styles}</office:automatic-styles><office:body>"
        f"<office:spreadsheet>{tables}</office:spreadsheet></office:body></office:document-content>"
    )
    media_type = "application/vnd.oasis.opendocument.spreadsheet"
    return archive({"mimetype": media_type, "content.xml": content})
