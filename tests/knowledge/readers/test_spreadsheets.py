import io
import struct
import time
from contextlib import contextmanager

import openpyxl
import pytest
import xlsxwriter
import xlwt

from deskhand.base.errors import TooLarge
from deskhand.knowledge.readers import read_document
from deskhand.knowledge.readers.spreadsheet.number_format import format_number
from tests.support.documents import saved, xlsx
from tests.support.office import edited, lines, ods, read

DOLLARS = r'_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)'
EUROS = r'_-* #,##0.00\ "€"_-;\-* #,##0.00\ "€"_-;_-* "-"??\ "€"_-;_-@_-'
MARCH_4 = 45720  # 2025, a Tuesday
NO_RESULT = "a formula has an error or no saved result. Open the file, check it and save it again."
SHOWN = [
    (0.1 + 0.2, "General", "0.3"),
    (4006381333931, "General", "4006381333931"),
    (0.00001, "General", "0.00001"),
    (2.675, "0.00", "2.68"),
    (2.5, "0", "3"),
    (-0.001, "0.00", "0.00"),
    (5, "0.##", "5"),
    (0.5, "#.00", "0.50"),
    (0.075, "0.0%", "7.5%"),
    (19, '0"%"', "19%"),
    (1234.5, "#,##0.00 [$€-407]", "1234.50 €"),
    (-1234.5, "[$$-409]#,##0.00", "-$1234.50"),
    (12, '"CHF" 0.–', "CHF 12.–"),
    (12, "0.00 zł", "12.00 zł"),
    (3, '0 "days; or less"', "3 days; or less"),
    (3, '0.00 "€"/"kg"', "3.00 €/kg"),
    (1.25, '0.000 "kg"', "1.25 kg"),
    (1.799, '0.000 "€"', "1.7990 €"),
    (2, '0.00 "per 1.000"', "2.00 per 1.000"),
    (2, "0.0 m", "2.0 m"),
    (2, "USD 0.00", "USD 2.00"),
    (-18000, "dd.mm.yyyy", "1850-09-18"),
    (1.001, "0.000", "1.001"),
    (1067, "00000", "01067"),
    (5550100123, "[<=9999999]###-####;(###) ###-####", "(555) 010-0123"),
    (0, '0.00;-0.00;"free"', "free"),
    (-5, '0.00;0.00 "off"', "5.00 off"),
    (-5, "0.00;[Red]0.00", "-5.00"),
    (1, '[=1]0 "day";0 "days"', "1 day"),
    (5, ";;;", ""),
    (1250000, '0.0,, "M"', "1.3 M"),
    (1234.5, DOLLARS, "$1234.50"),
    (-1234.5, DOLLARS, "-$1234.50"),
    (-5, EUROS, "-5.00 €"),
    (0, EUROS, "- €"),
    (1.5, '# ?/? "in"', "1 1/2 in"),
    (0.375, "# ?/16", "6/16"),
    (99999, "0.00E+00", "1.00E+05"),
    (MARCH_4, "dd/mm/yy", "2025-03-04"),
    (MARCH_4, '"from" m/d/yyyy', "from 2025-03-04"),
    (MARCH_4, "[$-F800]dddd, mmmm dd, yyyy", "2025-03-04"),
    (MARCH_4 + 0.75, "dd.mm.yyyy hh:mm", "2025-03-04 18:00"),
    (MARCH_4, "dd.mm.", "4 March"),
    (MARCH_4, "mmm-yy", "2025-03"),
    (MARCH_4, "dddd", "Tuesday"),
    (17.5 / 24, "h:mm AM/PM", "5:30 PM"),
    (0.354166666, 'hh:mm "Uhr"', "08:30 Uhr"),
    (1.5, "[h]:mm", "36:00"),
    (90.5 / 86400, "mm:ss.0", "01:30.5"),
    (1e12, "yyyy-mm-dd", "1000000000000"),
]


@pytest.mark.parametrize(("value", "code", "shown"), SHOWN)
def test_a_number_is_written_as_its_format_shows_it(value, code, shown):
    assert format_number(value, code) == shown


@contextmanager
def workbook(file, **options):
    with xlsxwriter.Workbook(file, {"in_memory": True, **options}) as book:
        yield book, book.add_worksheet()


def price_list_xlsx():
    with workbook(file := io.BytesIO()) as (book, _):
        sheet = book.add_worksheet("Shipping")
        euros = book.add_format({"num_format": "#,##0.00 €"})
        sheet.write_row(0, 0, ["Country", "Service", "Cost", "Price"], book.add_format({"bold": 1}))
        sheet.merge_range("A2:A4", "Austria", None)
        for row, service in enumerate(["Staff", "Standard", "Express"], 1):
            sheet.write_row(row, 1, [service, 1])
        sheet.write_column("D2", [0, 4.9, 1400], euros)
        sheet.write_url("B4", "https://shop.example/express", string="Express")
        sheet.set_row(1, options={"hidden": True})
        sheet.set_column("C:C", options={"hidden": True})
        book.add_worksheet("Margins").hide()
    return file.getvalue()


def price_list_xls():
    book = xlwt.Workbook()
    book.add_sheet("Tabelle1")
    sheet, euros = book.add_sheet("Shipping"), xlwt.easyxf(num_format_str="#,##0.00 €")
    for column, name in enumerate(["Country", "Service", "Cost", "Price"]):
        sheet.write(0, column, name, xlwt.easyxf("font: bold on"))
    sheet.write_merge(1, 3, 0, 0, "Austria")
    for row, (service, price) in enumerate([("Staff", 0), ("Standard", 4.9), ("Express", 1400)], 1):
        sheet.write(row, 1, service)
        sheet.write(row, 2, 1)
        sheet.write(row, 3, price, euros)
    sheet.row(1).hidden = sheet.col(2).hidden = True
    book.add_sheet("Margins").visibility = 1
    return saved(book)


def text(content, more=""):
    return f"<table:table-cell {more}><text:p>{content}</text:p></table:table-cell>"


def number(value, more="", kind="float", name="value"):
    return text("0,0", f'office:value-type="{kind}" office:{name}="{value}" {more}')


def row(*cells, more=""):
    return f"<table:table-row {more}>{''.join(cells)}</table:table-row>"


def table(*rows, name="Sheet1", more=""):
    return f'<table:table table:name="{name}" {more}>{"".join(rows)}</table:table>'


def style(name, family, content="", more=""):
    return (
        f'<style:style style:name="{name}" style:family="{family}" {more}>{content}</style:style>'
    )


def price_list_ods():
    hidden, covered = 'table:visibility="collapse"', "<table:covered-table-cell/>"
    link = '<text:a xlink:href="https://shop.example/express">Express</text:a>'
    shipping = table(
        f'<table:table-column table:number-columns-repeated="2"/><table:table-column {hidden}/>',
        '<table:table-column table:default-cell-style-name="price"/>',
        row(*map(text, ["Country", "Service", "Cost", "Price"])),
        row(text("Austria", 'table:number-rows-spanned="3"'), text("Staff"), more=hidden),
        row(covered, text("Standard"), number(1), number(4.9), more='table:visibility="filter"'),
        row(covered, text(link), number(1), number(1400)),
        name="Shipping",
    )
    return ods(
        shipping + table(row(text("Half")), name="Margins", more='table:style-name="hidden"'),
        '<number:currency-style style:name="euros"><number:number number:decimal-places="2" '
        'number:min-integer-digits="1" number:grouping="true"/><number:text> </number:text>'
        "<number:currency-symbol>€</number:currency-symbol></number:currency-style>"
        + style("price", "table-cell", more='style:data-style-name="euros"')
        + style("hidden", "table", '<style:table-properties table:display="false"/>'),
    )


@pytest.mark.parametrize("build", [price_list_xlsx, price_list_xls, price_list_ods])
async def test_a_price_list_is_read_as_shown_and_what_is_hidden_is_named(build):
    parsed = await read_document(build(), "prices")

    [section] = parsed.sections
    express = "Express" if build is price_list_xls else "[Express](https://shop.example/express)"
    assert section.headings == ("Shipping",)
    assert section.text.split("\n\n") == [
        "Country: Austria | Service: Standard | Price: 4.90 €",
        f"Country: Austria | Service: {express} | Price: 1400.00 €",
    ]
    assert parsed.warnings == (
        'Left out row 2 of the sheet "Shipping": hidden.',
        'Left out column C of the sheet "Shipping": hidden.',
        'Left out the sheet "Margins": hidden.',
    )


def test_rows_that_a_filter_hides_are_read():
    with workbook(file := io.BytesIO()) as (_, sheet):
        for at, cells in enumerate([["Tea", "Price"], ["Mint", 2], ["Sage", 3], [], ["Cost", 1]]):
            sheet.write_row(at, 0, cells)
            sheet.set_row(at, options={"hidden": at > 1})
        sheet.autofilter("A1:B3")
        sheet.filter_column_list("A", ["Mint"])
    assert lines(file.getvalue()) == ["Tea: Mint | Price: 2", "Tea: Sage | Price: 3"]


def test_declared_tables_have_header_rows_and_stay_apart():
    with workbook(file := io.BytesIO()) as (_, sheet):
        for area, names, data in [
            ("A1:B3", ["Room", "View"], [["Loft", "Sea"], ["Attic", "Park"]]),
            ("C2:D3", ["Pet", "Rule"], [["Dog", "Leash"]]),
            ("A6:B7", ["Day", "Meal"], [["Friday", "Fish"]]),
        ]:
            sheet.add_table(area, {"data": data, "columns": [{"header": n} for n in names]})
    assert sorted(lines(file.getvalue())) == [
        "Day: Friday | Meal: Fish",
        "Pet: Dog | Rule: Leash",
        "Room: Attic | View: Park",
        "Room: Loft | View: Sea",
    ]


@pytest.mark.parametrize("inline_strings", [False, True])
def test_struck_and_raised_text_in_xlsx_changes_no_price(inline_strings):
    file = io.BytesIO()
    with workbook(file, constant_memory=inline_strings, in_memory=False) as (book, sheet):
        struck, raised = book.add_format({"font_strikeout": 1}), book.add_format({"font_script": 1})
        sheet.write("A1", 29, struck)
        sheet.write_rich_string("A2", struck, "$12", " $9", raised, "99")
        sheet.write("A3", "ü", book.add_format({"font_name": "Wingdings"}))
        sheet.write("A4", True)
        sheet.write("A5", "One\r\ntwo")
        sheet.write_comment("A1", "Too cheap")
        sheet.insert_textbox("C1", "Prices incl. VAT")
    expected = ["~~29~~", "~~$12~~ $9.99", "✓", "TRUE", "One\ntwo", "Prices incl. VAT"]
    assert lines(file.getvalue()) == expected


def test_struck_and_raised_text_in_xls_changes_no_price():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Лист1")
    struck, raised = xlwt.easyfont("struck_out on"), xlwt.easyfont("escapement superscript")
    sheet.write(0, 0, 29, xlwt.easyxf("font: struck_out on"))
    sheet.write_rich_text(1, 0, [("$12", struck), (" $9", xlwt.Font()), ("99", raised)])
    sheet.write(2, 0, False)
    assert lines(saved(book)) == ["~~29~~", "~~$12~~ $9.99", "FALSE"]


def test_struck_and_raised_text_in_ods_changes_no_price():
    old, cents = (f'<text:span text:style-name="{name}">' for name in ("old", "cents"))
    comment = "<office:annotation><text:p>Too cheap</text:p></office:annotation>"
    price = text(f"{old}$12</text:span><text:s/>$9{cents}99</text:span>")
    file = ods(
        table(row(price.replace("<text:p>", f"{comment}<text:p>"))),
        style("old", "text", '<style:text-properties style:text-line-through-style="solid"/>')
        + style("cents", "text", '<style:text-properties style:text-position="super 58%"/>'),
    )
    assert lines(file) == ["~~$12~~ $9.99"]


def test_ods_values_do_not_depend_on_the_language_that_saved_them():
    free = (
        '<number:number-style style:name="paid"><number:number number:decimal-places="1" '
        'number:min-integer-digits="1"/></number:number-style>'
        '<number:number-style style:name="free"><number:text>free</number:text>'
        '<style:map style:condition="value()&gt;0" style:apply-style-name="paid"/>'
        "</number:number-style>" + style("fee", "table-cell", more='style:data-style-name="free"')
    )
    cells = [
        *(number(value, 'table:style-name="fee"') for value in (0, 1234.56)),
        number(0.19, kind="percentage"),
        number(5, 'office:currency="EUR"', "currency"),
        number("2025-03-04", kind="date", name="date-value"),
        number("PT36H30M00S", kind="time", name="time-value"),
    ]
    expected = ["free", "1234.6", "19%", "5.00 EUR", "2025-03-04", "36:30:00"]
    assert lines(ods(table(*map(row, cells)), free)) == expected


def test_a_declared_table_in_ods_has_a_header_row():
    rows = (
        row(*map(text, each)) for each in [("Room", "View"), ("Loft", "Sea"), ("Attic", "Park")]
    )
    declared = (
        '<table:database-ranges><table:database-range table:name="Rooms" '
        'table:target-range-address="Sheet1.A1:Sheet1.B3"/></table:database-ranges>'
    )
    assert lines(ods(table(*rows) + declared))[0] == "Room: Loft | View: Sea"


def test_dates_count_from_1904_if_the_workbook_says_so():
    with workbook(file := io.BytesIO(), date_1904=True) as (book, sheet):
        sheet.write("A1", MARCH_4 - 1462, book.add_format({"num_format": 14}))
    assert lines(file.getvalue()) == ["2025-03-04"]


def test_a_formula_gives_its_saved_result_or_a_warning():
    with workbook(file := io.BytesIO()) as (_, sheet):
        sheet.write_formula("A1", "=2*3", value=6)
        sheet.write_formula("A2", "=2*4")  # saved as 0
        sheet.write_formula("A3", "=1/0", value="#DIV/0!")
    book = xlwt.Workbook()
    old = book.add_sheet("Sheet1")
    old.write(0, 0, 6)
    old.write(1, 0, xlwt.Formula("2*4"))
    old.row(2).set_cell_error(0, "#DIV/0!")
    formula = 'table:formula="of:=1/0"'
    cells = [number(6, formula), f"<table:table-cell {formula}/>", text("#DIV/0!", formula)]

    for data in (
        file.getvalue(),
        xlsx([[6], ["=2*4"], ["#N/A"]]),
        saved(book),
        ods(table(*map(row, cells))),
    ):
        assert lines(data) == ["6"]
        assert read(data).warnings == (f'Left out cells A2, A3 of the sheet "Sheet1": {NO_RESULT}',)


def test_a_zero_that_excel_calculated_is_kept():
    with workbook(file := io.BytesIO()) as (_, sheet):
        sheet.write_formula("A1", "=2-2")
    assert lines(edited(file.getvalue(), lambda xml: xml.replace("fullCalcOnLoad", "x"))) == ["0"]


def test_a_hyperlink_formula_keeps_its_address():
    formula = 'HYPERLINK("https://shop.example/p/"&A1,"Order")'
    with workbook(file := io.BytesIO()) as (_, sheet):
        sheet.write("A1", 17)
        sheet.write_formula("B1", formula)
    in_ods = 'of:=HYPERLINK("https://shop.example/p/"&amp;[.A1];"Order")'
    open_document = ods(table(row(number(17), text("Order", f"table:formula='{in_ods}'"))))
    book = xlwt.Workbook()
    old = book.add_sheet("Sheet1")
    old.write(0, 0, 17)
    old.write(0, 1, xlwt.Formula(formula))

    for data in (file.getvalue(), open_document, saved(book)):
        assert lines(data) == ["17 | [Order](https://shop.example/p/17)"]
        assert not read(data).warnings


def test_empty_space_costs_nothing():
    book = openpyxl.load_workbook(io.BytesIO(xlsx([["Tea", "Mint", 2], [None, "Sage", 3]])))
    book.active["XFD1048576"].number_format = "0%"
    book.active.merge_cells("A1:A2")
    huge_merge = edited(saved(book), lambda xml: xml.replace('"A1:A2"', '"A1:A1048576"'))
    rest = '<table:table-cell table:number-columns-repeated="16000"/>'
    repeated = table(
        row(text("Tea", 'table:number-rows-spanned="1048576"'), text("Mint"), number(2), rest),
        row("<table:covered-table-cell/>", text("Sage"), number(3), rest),
        row(rest, more='table:number-rows-repeated="1048574" table:visibility="collapse"'),
    )
    start = time.process_time()
    for data in (huge_merge, ods(repeated)):
        assert lines(data) == ["Tea | Mint | 2", "Tea | Sage | 3"]
    assert time.process_time() - start < 1


def test_a_value_that_is_repeated_without_end_is_refused():
    cells = text("x", 'table:number-columns-repeated="16000"')
    with pytest.raises(TooLarge, match="cells"):
        read(ods(table(row(cells, more='table:number-rows-repeated="1000000"'))))


def bare_records():
    """Build the XLS that scripts write by hand: records of cells, without a container or styles."""
    records = struct.pack("<6H", 0x809, 8, 0, 0x10, 0, 0)
    for at, label in enumerate([b"Tea", b"Price", b"Mint"]):
        records += struct.pack("<6H", 0x204, 8 + len(label), *divmod(at, 2), 0, len(label)) + label
    return records + struct.pack("<5Hd2H", 0x203, 14, 1, 1, 0, 2.5, 0x0A, 0)


@pytest.mark.parametrize(
    "data",
    [
        b"\xef\xbb\xbf<table><tr><th>Tea<th>Price<tr><td>Mint<td>2.5</table>",
        "Tea\tPrice\r\nMint\t2.5\r\n".encode("utf-16"),
        xlsx([["Tea", "Price"], ["Mint", 2.5]]),
        bare_records(),
    ],
    ids=["HTML", "text", "XLSX", "records"],
)
def test_an_export_that_is_named_xls_is_read_as_what_it_is(data):
    assert lines(data, "export.xls") == ["Tea: Mint | Price: 2.5"]
