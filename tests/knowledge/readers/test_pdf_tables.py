import pypdfium2 as pdfium
import pytest
from reportlab.platypus import BalancedColumns, PageBreak, Table

from tests.support.documents import saved
from tests.support.pdfs import RULES, drawn, flowed, paragraphs, read, table, text, typed
from tests.support.reading import lines

FEES = [
    ["Model", "Price", "Assembly", "Delivery"],
    ["Amber desk lamp", "40.90", "", "5.50"],
    ["Birch floor lamp", "141.90", "11.00", ""],
    ["Cedar chair", "", "", "17.50"],
    ["Dune shelf", "8.00", "2.00", "3.00"],
]
FEE_ROWS = [
    "Model: Amber desk lamp | Price: 40.90 | Delivery: 5.50",
    "Model: Birch floor lamp | Price: 141.90 | Assembly: 11.00",
    "Model: Cedar chair | Delivery: 17.50",
    "Model: Dune shelf | Price: 8.00 | Assembly: 2.00 | Delivery: 3.00",
]
SENTENCE = "We ship every order within three working days after we have received your payment."


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize(
    ("align", "names"), [("left", None), ("right", "left"), ("centre", None), ("left", "right")]
)
def test_every_value_is_under_its_name(rules, align, names):
    data = flowed(text(SENTENCE), table(FEES, rules, align=align, names=names), text("Thank you."))

    assert paragraphs(data) == [SENTENCE, *FEE_ROWS, "Thank you."]
    assert read(data).warnings == ()


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize("valign", ["TOP", "MIDDLE", "BOTTOM"])
def test_wrapped_cells_are_joined(rules, valign):
    rows = [
        ["Model", "Description", "Price with delivery"],
        ["Amber desk lamp with a shade", "Brass", "40.90"],
        ["Birch", "Solid oak with a finish of linseed oil and beeswax", "41.90"],
        ["Cedar", "Steel", "42.90"],
        ["Dune", "Glass from our own workshop", "43.90"],
    ]

    assert paragraphs(flowed(table(rows, rules, widths=[90, 100, 70], valign=valign))) == [
        f"Model: {model} | Description: {description} | Price with delivery: {price}"
        for model, description, price in rows[1:]
    ]


@pytest.mark.parametrize("rules", ["grid", "horizontal", "zebra", "none"])
@pytest.mark.parametrize("align", ["left", "right", "centre"])
def test_merged_cells_and_two_header_rows(rules, align):
    rows = [
        ["Country", "Service", "Letter", "<", "Parcel", "<"],
        ["^", "^", "Small", "Large", "Light", "Heavy"],
        ["Austria", "Standard", "1.00", "2.00", "5.00", ""],
        ["^", "Express", "", "4.00", "9.00", "14.90"],
        ["Belgium", "Standard", "1.10", "", "", "8.00"],
        ["^", "Express", "3.10", "", "", ""],
        ["^", "Courier", "", "", "20.00", ""],
    ]
    data = flowed(table(rows, rules, widths=70, align=align, valign="MIDDLE", header_rows=2))

    assert paragraphs(data) == [
        "Country: Austria | Service: Standard | Letter – Small: 1.00 | Letter – Large: 2.00"
        " | Parcel – Light: 5.00",
        "Country: Austria | Service: Express | Letter – Large: 4.00 | Parcel – Light: 9.00"
        " | Parcel – Heavy: 14.90",
        "Country: Belgium | Service: Standard | Letter – Small: 1.10 | Parcel – Heavy: 8.00",
        "Country: Belgium | Service: Express | Letter – Small: 3.10",
        "Country: Belgium | Service: Courier | Parcel – Light: 20.00",
    ]


def running_lines(canvas, document):
    canvas.setFont("Helvetica", 10)
    canvas.drawString(60, 360, "Lamp Shop")
    canvas.drawRightString(540, 360, "Prices 2026")
    canvas.drawString(280, 50, f"Page {document.page}")


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize("repeat", [True, False])
def test_a_table_goes_on_across_pages(rules, repeat):
    # One column is empty after the first page, and the last page has a single row.
    count = 25 if repeat else 26
    rows = [[f"Lamp {n}", f"{n}.90", "9.00" * (n < 5), f"{n}.50"] for n in range(count)]
    data = flowed(
        table([FEES[0], *rows], rules, repeat=repeat), size=(595, 400), on_page=running_lines
    )

    found = {
        row: section.page
        for section in read(data).sections
        for row in section.text.split("\n\n")
        if " | " in row
    }
    assert list(found) == [
        f"Model: Lamp {n} | Price: {n}.90 | {'Assembly: 9.00 | ' * (n < 5)}Delivery: {n}.50"
        for n in range(count)
    ]
    assert [list(found.values())[at] for at in (0, 14, -2, -1)] == [1, 2, 2, 3]
    assert sum("Lamp Shop" in each for each in paragraphs(data)) == 1


@pytest.mark.parametrize("rules", ["grid", "none"])
def test_a_merged_cell_is_cut_by_the_page_break(rules):
    first = [
        ["Country", "Service", "Price"],
        ["Austria", "Standard", "5.00"],
        ["^", "Express", "9.00"],
        ["Belgium", "Standard", "6.00"],
    ]
    second = [["", "Express", "11.00"], ["Croatia", "Standard", "7.00"]]
    parts = table(first, rules, valign="MIDDLE"), PageBreak(), table(second, rules, header_rows=0)

    assert paragraphs(flowed(*parts))[-2:] == [
        "Country: Belgium | Service: Express | Price: 11.00",
        "Country: Croatia | Service: Standard | Price: 7.00",
    ]


def test_a_header_alone_at_the_foot_of_a_page():
    data = flowed(text(SENTENCE), table(FEES[:1]), PageBreak(), table(FEES[1:], header_rows=0))

    assert paragraphs(data) == [SENTENCE, *FEE_ROWS]


def test_a_row_is_cut_by_the_page_break():
    first = [
        ["Model", "Material", "Price"],
        ["Amber", "Brass", "4.00"],
        ["Birch", "Oak and", "5.00"],
    ]
    second = [["", "steel", ""], ["Cedar", "Glass", "6.00"]]
    data = flowed(table(first, "grid"), PageBreak(), table(second, "grid", header_rows=0))

    assert paragraphs(data)[1] == "Model: Birch | Material: Oak and steel | Price: 5.00"


@pytest.mark.parametrize("rules", ["grid", "none"])
@pytest.mark.parametrize("between", [[], [PageBreak()]])
def test_the_next_table_has_its_own_names(rules, between):
    sizes = [["Size", "Length", "Width", "Height"], ["S", "10", "8", "5"], ["M", "30", "20", "9"]]

    assert paragraphs(flowed(table(FEES, rules), *between, table(sizes, rules))) == [
        *FEE_ROWS,
        "Size: S | Length: 10 | Width: 8 | Height: 5",
        "Size: M | Length: 30 | Width: 20 | Height: 9",
    ]


def test_names_hold_below_a_subheading():
    def draw(canvas):
        typed(canvas, [["", "Small", "Large"], ["Cola", "2.90", "3.90"], ["Tea", "", "2.50"]])
        typed(canvas, [["Beer", "3.20", "4.60"], ["Wine", "", "6.00"]], top=625)
        canvas.setFont("Helvetica-Bold", 14)
        canvas.drawString(60, 645, "With alcohol")

    last = read(drawn(draw)).sections[-1]
    assert last.headings == ("With alcohol",)
    assert last.text == "Beer | Small: 3.20 | Large: 4.60\n\nWine | Large: 6.00"


def test_a_table_typed_line_by_line():
    rows = [
        ["Model", "Material", "Price"],
        ["Amber", "Solid oak with a", "40.90"],
        ["", "finish of wax", ""],
        ["Birch lamp with a linen", "Brass", "41.90"],
        ["shade", "", ""],
        ["Cedar", "", "42.90"],
    ]

    assert paragraphs(drawn(lambda canvas: typed(canvas, rows))) == [
        "Model: Amber | Material: Solid oak with a finish of wax | Price: 40.90",
        "Model: Birch lamp with a linen shade | Material: Brass | Price: 41.90",
        "Model: Cedar | Price: 42.90",
    ]


def test_a_table_drawn_column_by_column():
    def draw(canvas):
        for x, column in zip((60, 200, 300, 400), zip(*FEES, strict=True), strict=True):
            typed(canvas, [[cell] for cell in column], [x])

    assert paragraphs(drawn(draw)) == FEE_ROWS


def test_several_rows_typed_into_one():
    rows = [["Pizza", "Size", "Price"], ["Funghi", "Small<br/>Large", "8.00<br/>10.50"]]

    assert paragraphs(flowed(table(rows, "grid"))) == [
        "Pizza: Funghi | Size: Small | Price: 8.00",
        "Pizza: Funghi | Size: Large | Price: 10.50",
    ]


def test_dot_leaders():
    def draw(canvas):
        canvas.setFont("Courier", 10)
        typed(
            canvas,
            [["Soup ............ 4.50"], ["Green salad ..... 3.90"], ["Steak .......... 19.00"]],
        )

    assert paragraphs(drawn(draw)) == ["Soup | 4.50", "Green salad | 3.90", "Steak | 19.00"]


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_turned_page(degrees):
    def draw(canvas):
        canvas.translate(297, 421)
        canvas.rotate(degrees)
        grid = table(FEES, "grid")
        grid.wrapOn(canvas, 400, 400)
        grid.drawOn(canvas, -180, 0)

    document = pdfium.PdfDocument(flowed(table(FEES)))
    document[0].set_rotation(degrees)

    assert paragraphs(saved(document)) == paragraphs(drawn(draw)) == FEE_ROWS


def test_a_table_in_one_of_two_columns_of_prose():
    prose = " ".join([SENTENCE] * 6)
    parts = [text(prose), table(FEES, widths=[90, 45, 60, 55]), text(prose), text(prose)]

    found = paragraphs(flowed(BalancedColumns(parts, nCols=2)))
    assert found == [prose, *FEE_ROWS, prose, prose]


def test_a_watermark_stays_out_of_the_cells():
    def watermark(canvas, document):
        canvas.saveState()
        canvas.translate(200, 650)
        canvas.rotate(30)
        canvas.setFont("Helvetica", 50)
        canvas.drawString(0, 0, "DRAFT")
        canvas.restoreState()

    found = paragraphs(flowed(table(FEES, "grid"), on_page=watermark))
    assert [each for each in found if each != "DRAFT"] == FEE_ROWS


def test_a_column_of_values_without_a_name_is_doubted():
    rows = [["Model", "Price"], *[[name, "4.00", "5.00"] for name in ("Amber", "Birch", "Cedar")]]

    assert read(drawn(lambda canvas: typed(canvas, rows))).warnings == (
        "Check the table on page 1: some values may be in the wrong row or column. "
        "To be sure, upload it as a spreadsheet or a Word file.",
    )


LONG = " ".join(
    [SENTENCE, "Internationally, responsibilities notwithstanding, it takes longer."] * 6
)


@pytest.mark.parametrize("columns", [2, 3, 4])
def test_justified_columns_are_prose(columns):
    data = flowed(
        BalancedColumns([text(LONG, "justify")], nCols=columns, vLinesStrokeColor="black")
    )

    assert " ".join(" ".join(paragraphs(data)).split()) == LONG


@pytest.mark.parametrize(
    "rows",
    [
        [["1.", SENTENCE], ["2.", "Returns are free."], ["3.", "Ask us."]],
        [["•", "Free returns"], ["•", "Fast delivery"], ["•", "Two years of warranty"]],
        [["a)", "Free returns"], ["", "within a month"], ["b)", "Fast delivery"]],
        [["1", "Orders", "3"], ["2", "Returns", "5"], ["2.1", "Refunds", "12"]],
    ],
)
def test_lists_and_contents_are_prose(rows):
    found = " ".join(paragraphs(drawn(lambda canvas: typed(canvas, rows, (60, 90, 500)))))

    assert found.split() == " ".join(cell for row in rows for cell in row).split()


def test_a_letterhead_and_a_box_are_prose():
    def draw(canvas):
        typed(canvas, [["Lamp Shop"], ["High Street"], ["Leeds"]], top=760)
        typed(canvas, [["Anna Berg"], ["Sales"], ["Leeds office"]], [400], top=760)
        canvas.rect(50, 680, 450, 40)
        canvas.drawString(60, 700, SENTENCE)

    assert paragraphs(drawn(draw)) == [
        "Lamp Shop\nHigh Street\nLeeds",
        "Anna Berg\nSales\nLeeds office",
        SENTENCE,
    ]


def test_a_dish_keeps_its_description():
    def draw(canvas):
        for top, dish, price, description in (
            (700, "Spaghetti alla carbonara della casa", "12.50", "With egg"),
            (660, "Risotto", "15.00", "With mushrooms"),
        ):
            canvas.setFont("Helvetica-Bold", 10)
            typed(canvas, [[dish, price]], (60, 300), top)
            canvas.setFont("Helvetica", 10)
            canvas.drawString(60, top - 14, description)

    assert paragraphs(drawn(draw)) == [
        "Spaghetti alla carbonara della casa 12.50\nWith egg",
        "Risotto 15.00\nWith mushrooms",
    ]


def test_a_name_above_empty_cells_is_repeated_with_a_warning():
    rows = [
        ["Country", "Service", "Price"],
        ["Austria", "Standard", "5.00"],
        ["", "Express", "9.00"],
        ["Belgium", "Courier", "6.00"],
        ["Croatia", "Freight", "7.00"],
    ]
    data = drawn(lambda canvas: typed(canvas, rows))

    assert paragraphs(data)[1] == "Country: Austria | Service: Express | Price: 9.00"
    assert len(read(data).warnings) == 1


def test_a_small_table_is_found_on_a_later_page_of_prose():
    prose = text(LONG, "justify")
    rows = [["Size", "Price"], ["S", "4.00"], ["M", "5.00"]]

    assert "Size: M | Price: 5.00" in paragraphs(
        flowed(*[prose] * 7, table(rows, widths=40), prose)
    )


def test_a_text_across_columns_holds_for_the_empty_one_beside_it():
    note = "Closed for repairs until March"
    rows = [["Shop", "Fri", "Sat", "Sun"], ["Leeds", "9-18", "9-16", "10-14"], ["York", note]]
    rows.append(["Hull", "9-17", "9-13", "11-14"])

    found = paragraphs(drawn(lambda canvas: typed(canvas, rows)))
    assert found[1] == f"Shop: York | Fri: {note} | Sat: {note} | Sun: {note}"


def test_tables_side_by_side_keep_their_captions():
    def season(name, day, week):
        rows = [["Ticket", "Price"], ["Day", day], ["Week", week]]
        return [text(name), table(rows, "grid")]

    both = Table([[season("Summer", "20", "80"), season("Winter", "30", "120")]], 250)

    assert lines(read(flowed(both))) == [
        "Summer > Ticket: Day | Price: 20",
        "Summer > Ticket: Week | Price: 80",
        "Winter > Ticket: Day | Price: 30",
        "Winter > Ticket: Week | Price: 120",
    ]
