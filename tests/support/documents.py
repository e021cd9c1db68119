"""Small real files, built in memory."""

import io

import docx as python_docx
import openpyxl
from PIL import Image


def pdf(pages):
    """Build a PDF, a page for each string. A "# " line is set large, and an empty one is a gap."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>".encode(),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    for page in pages:
        content = _page_content(page)
        objects.append(
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>"
            b"/Contents %d 0 R>>" % (len(objects) + 2)
        )
        objects.append(b"<</Length %d>>\nstream\n%s\nendstream" % (len(content), content))
    file, table = bytearray(b"%PDF-1.4\n"), bytearray(b"0000000000 65535 f \n")
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(file)
        file += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    size = len(objects) + 1
    end = b"xref\n0 %d\n%strailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n"
    return bytes(file) + end % (size, table, size, len(file))


def _page_content(page):
    commands, y = [], 770
    for line in page.split("\n"):
        size = 16 if line.startswith("# ") else 10
        y -= size + 2
        text = line.removeprefix("# ").encode("cp1252").hex()
        commands.append(f"BT /F {size} Tf 60 {y} Td <{text}> Tj ET")
    return "\n".join(commands).encode()


def docx(*blocks):
    """Build a Word file of blocks: "# Heading", "## Subheading", "- item", a paragraph or rows."""
    document = python_docx.Document()
    for block in blocks:
        if not isinstance(block, str):
            table = document.add_table(0, len(block[0]))
            for row in block:
                for cell, text in zip(table.add_row().cells, row, strict=True):
                    cell.text = text
        elif block.startswith("#"):
            marks, text = block.split(" ", 1)
            document.add_heading(text, len(marks))
        elif block.startswith("- "):
            document.add_paragraph(block[2:], "List Bullet")
        else:
            document.add_paragraph(block)
    return saved(document)


def xlsx(*sheets):
    """Build a workbook. Each sheet is a list of rows."""
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for number, rows in enumerate(sheets, 1):
        sheet = workbook.create_sheet(f"Sheet{number}")
        for row in rows:
            sheet.append(row)
    return saved(workbook)


def png(colour="teal", size=(32, 24)):
    return saved(Image.new("RGB", size, colour), "PNG")


def saved(document, *options):
    file = io.BytesIO()
    document.save(file, *options)
    return file.getvalue()
