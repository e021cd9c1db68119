"""Small PDF files with tables, drawn by ReportLab."""

import io

from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from tests.support import reading

RULES = {
    "grid": [("GRID", (0, 0), (-1, -1), 0.5, "black")],
    "horizontal": [("LINEBELOW", (0, 0), (-1, -1), 0.5, "black")],
    "vertical": [
        ("BOX", (0, 0), (-1, -1), 0.5, "black"),
        ("LINEAFTER", (0, 0), (-1, -1), 0.5, "black"),
    ],
    "zebra": [("ROWBACKGROUNDS", (0, 0), (-1, -1), ["white", "lightgrey"])],
    "none": [],
}
_ALIGNMENTS = {"left": 0, "centre": 1, "right": 2, "justify": 4}


def text(words, align="left", size=10, **style):
    style |= {"fontSize": size, "leading": 1.2 * size, "alignment": _ALIGNMENTS[align]}
    return Paragraph(words, ParagraphStyle("text", spaceBefore=8, spaceAfter=8, **style))


def table(
    rows,
    rules="none",
    *,
    widths=90,
    align="left",
    names=None,
    valign="TOP",
    header_rows=1,
    repeat=False,
):
    """Build a table. A cell "<" is merged with the one to its left, and "^" with the one above."""
    style, cells = [*RULES[rules], ("VALIGN", (0, 0), (-1, -1), valign)], []
    for y, row in enumerate(rows):
        cells.append([])
        for x, cell in enumerate(row):
            right, bottom = x, y
            while row[right + 1 : right + 2] == ["<"]:
                right += 1
            while bottom + 1 < len(rows) and rows[bottom + 1][x] == "^":
                bottom += 1
            if cell in ("<", "^"):
                cells[-1].append("")
                continue
            if (right, bottom) != (x, y):
                style.append(("SPAN", (x, y), (right, bottom)))
            is_name = y < header_rows
            side = "centre" if right > x else "left" if not x else (is_name and names) or align
            cells[-1].append(text(f"<b>{cell}</b>" if is_name else cell, side))
    return Table(cells, widths, style=style, repeatRows=header_rows * repeat, spaceAfter=14)


def flowed(*parts, size=(595, 842), on_page=lambda canvas, document: None):
    file = io.BytesIO()
    document = SimpleDocTemplate(file, pagesize=size, leftMargin=30, rightMargin=30)
    document.build(list(parts), onFirstPage=on_page, onLaterPages=on_page)
    return file.getvalue()


def drawn(*pages):
    """Build a PDF from a function for each page, which draws on a canvas."""
    file = io.BytesIO()
    canvas = Canvas(file, pagesize=(595, 842))
    for draw in pages:
        canvas.setFont("Helvetica", 10)
        draw(canvas)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def typed(canvas, rows, xs=(60, 200, 300, 400), top=700, step=14):
    """Draw rows line by line, as a typewriter with tab stops does."""
    for number, row in enumerate(rows):
        for x, cell in zip(xs, row, strict=False):
            canvas.drawString(x, top - step * number, cell)


def read(data):
    return reading.read("file.pdf", data)


def paragraphs(data):
    return [part for section in read(data).sections for part in section.text.split("\n\n")]
