"""Writes one table in every format that Deskhand reads.

In a table's rows, "<" is merged with the cell to its left, and "^" with the one above.
"""

import csv
import html
import io
from dataclasses import dataclass

import docx
import odfdo
import pptx
import xlsxwriter
import xlwt
from pptx.util import Inches
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Paragraph, SimpleDocTemplate
from reportlab.platypus import Table as PdfTable

from tests.support.documents import saved

LEFT, UP = "<", "^"
_ROWS_ON_A_SLIDE = 12
_ODS_CENTS = (
    '<number:number-style style:name="N2"><number:number number:decimal-places="2"'
    ' number:min-integer-digits="1"/></number:number-style>',
    '<style:style style:name="cents" style:family="table-cell" style:data-style-name="N2"/>',
)


@dataclass
class Table:
    title: str
    rows: list[list[str]]
    header_rows: int = 1

    def cells(self):
        """Yield each cell once: its row and column, the last ones that it covers, and its text."""
        for top, row in enumerate(self.rows):
            for left, text in enumerate(row):
                if text in (LEFT, UP):
                    continue
                bottom, right = top, left
                while bottom + 1 < len(self.rows) and self.rows[bottom + 1][left] == UP:
                    bottom += 1
                while right + 1 < len(row) and row[right + 1] == LEFT:
                    right += 1
                yield top, left, bottom, right, text

    def value(self, row, column):
        """Return what a reader sees in a place."""
        text = self.rows[row][column]
        if text in (LEFT, UP):
            return self.value(row - (text == UP), column - (text == LEFT))
        return text

    def unmerged(self):
        """Return the rows for a format without merged cells.

        Merged names leave empty cells, as in a spreadsheet's export. A merged value is repeated,
        since nothing could tell it from a missing one.
        """
        return [
            [
                ""
                if text in (LEFT, UP) and (top < self.header_rows or left == 0)
                else self.value(top, left)
                for left, text in enumerate(row)
            ]
            for top, row in enumerate(self.rows)
        ]


def as_csv(table):
    file = io.StringIO()
    csv.writer(file).writerows([[table.title], [], *table.unmerged()])
    return file.getvalue().encode()


def as_markdown(table):
    first, *others = (f"| {' | '.join(row)} |" for row in table.unmerged())
    rule = "|---" * len(table.rows[0]) + "|"
    return "\n".join([f"# {table.title}", "", first, rule, *others]).encode()


def as_html(table, style=""):
    rows = [""] * len(table.rows)
    for top, left, bottom, right, text in table.cells():
        tag = "th" if top < table.header_rows else "td"
        spans = f'rowspan="{bottom - top + 1}" colspan="{right - left + 1}"'
        rows[top] += f"<{tag} {spans}>{html.escape(text)}</{tag}>"
    head, body = (
        "".join(f"<tr>{row}</tr>" for row in part)
        for part in (rows[: table.header_rows], rows[table.header_rows :])
    )
    return (
        f'<!doctype html><meta charset="utf-8"><style>{style}</style><h1>{table.title}</h1>'
        f"<table><thead>{head}</thead><tbody>{body}</tbody></table>"
    ).encode()


def as_docx(table):
    """Write a table whose header is neither marked nor bold, as most are typed."""
    document = docx.Document()
    document.add_heading(table.title, 1)
    written = document.add_table(len(table.rows), len(table.rows[0]), "Table Grid")
    places = [row.cells for row in written.rows]
    for top, left, bottom, right, text in table.cells():
        places[top][left].text = text
        if (top, left) != (bottom, right):
            places[top][left].merge(places[bottom][right])
    return saved(document)


def as_pptx(table):
    deck, header, start = pptx.Presentation(), table.rows[: table.header_rows], table.header_rows
    while start < len(table.rows):
        end = start + _ROWS_ON_A_SLIDE
        while end < len(table.rows) and UP in table.rows[end]:
            end += 1
        part = Table(table.title, header + table.rows[start:end])
        slide = deck.slides.add_slide(deck.slide_layouts[5])
        slide.shapes.title.text = table.title
        box = (Inches(0.5), Inches(1.5), Inches(9), Inches(5))
        written = slide.shapes.add_table(len(part.rows), len(header[0]), *box).table
        for top, left, bottom, right, text in part.cells():
            written.cell(top, left).text = text
            if (top, left) != (bottom, right):
                written.cell(top, left).merge(written.cell(bottom, right))
        start = end
    return saved(deck)


def _typed(text):
    """Return a cell's value and number format, as a spreadsheet stores what was typed."""
    whole, point, decimals = text.partition(".")
    if (whole + decimals).isdecimal() and whole == str(int(whole or 1)):
        return float(text), f"0{point}{'0' * len(decimals)}"
    return text, "General"


def as_xlsx(table):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.set_column(0, len(table.rows[0]), 18)
        sheet.write(0, 0, table.title)
        for top, left, bottom, right, text in table.cells():
            value, pattern = _typed(text)
            format = book.add_format({"num_format": pattern})
            if (top, left) != (bottom, right):
                sheet.merge_range(top + 2, left, bottom + 2, right, "", format)
            sheet.write(top + 2, left, value, format)
    return file.getvalue()


def as_xls(table):
    book = xlwt.Workbook(style_compression=2)
    sheet = book.add_sheet("Sheet1")
    sheet.write(0, 0, table.title)
    for top, left, bottom, right, text in table.cells():
        value, pattern = _typed(text)
        style = xlwt.easyxf(num_format_str=pattern)
        if (top, left) == (bottom, right):
            sheet.write(top + 2, left, value, style)
        else:
            sheet.write_merge(top + 2, bottom + 2, left, right, value, style)
    return saved(book)


def as_ods(table):
    document, sheet = odfdo.Document("spreadsheet"), odfdo.Table("Sheet1")
    sheet.set_value((0, 0), table.title)
    for top, left, bottom, right, text in table.cells():
        value, pattern = _typed(text)
        style = "cents" if pattern == "0.00" else None
        sheet.set_cell((left, top + 2), odfdo.Cell(value, text=text, style=style))
        if (top, left) != (bottom, right):
            sheet.set_span((left, top + 2, right, bottom + 2))
    styles = document.content.get_element("//office:automatic-styles")
    styles.extend(map(odfdo.Element.from_tag, _ODS_CENTS))
    document.body.clear()
    document.body.append(sheet)
    return saved(document)


def as_pdf(table, ruled=True):
    """Write a PDF. A ruled table repeats its header on each page, and a borderless one does not."""
    rows = [["" if text in (LEFT, UP) else text for text in row] for row in table.rows]
    last = table.header_rows - 1
    style = [
        ("FONT", (0, 0), (-1, last), "Helvetica-Bold"),
        ("ALIGN", (0, 0), (-1, last), "CENTER"),
    ]
    style += [("GRID", (0, 0), (-1, -1), 0.5, "black")] if ruled else []
    style += [("VALIGN", (0, 0), (-1, -1), "MIDDLE" if ruled else "TOP")]
    style += [
        ("SPAN", (left, top), (right, bottom))
        for top, left, bottom, right, _ in table.cells()
        if (top, left) != (bottom, right)
    ]
    file = io.BytesIO()
    title = Paragraph(table.title, getSampleStyleSheet()["Heading1"])
    written = PdfTable(rows, style=style, repeatRows=table.header_rows if ruled else 0)
    SimpleDocTemplate(file, pagesize=A4).build([title, written])
    return file.getvalue()


# By the name of the file.
WRITERS = {
    "ruled.pdf": as_pdf,
    "borderless.pdf": lambda table: as_pdf(table, ruled=False),
    "word.docx": as_docx,
    "slides.pptx": as_pptx,
    "page.html": as_html,
    "text.md": as_markdown,
    "export.csv": as_csv,
    "excel.xlsx": as_xlsx,
    "excel-97.xls": as_xls,
    "calc.ods": as_ods,
}
