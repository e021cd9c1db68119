import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand.base.errors import TooLarge
from deskhand.knowledge.readers.interface import MAX_ROW_LENGTH
from deskhand.knowledge.readers.outline import Outline
from deskhand.knowledge.readers.table.grid import Cell, Grid
from tests.support.reading import lines, read
from tests.support.tables import WRITERS, Table

POSTAGE = [
    ["Country", "Service", "Letter", "<", "Parcel"],
    ["^", "^", "Price", "Days", "^"],
    ["Austria", "Standard", "1.90", "3", "6.90"],
    ["^", "Express", "4.50", "", "14.90"],
    ["Belgium", "Standard", "", "4", "7.90"],
    ["^", "Express", "5.50", "2", ""],
]
PRICES = "Article,Name,Price\nL-100,Desk lamp,49.90\nL-200,Floor lamp,129\n"
ROWS = [
    "Article: L-100 | Name: Desk lamp | Price: 49.90",
    "Article: L-200 | Name: Floor lamp | Price: 129",
]


@pytest.mark.parametrize("name", WRITERS)
def test_merged_and_empty_cells_and_two_header_rows_read_alike_in_every_format(name):
    parsed = read(name, WRITERS[name](Table("Postage", POSTAGE, header_rows=2)))

    assert [line.removeprefix("Postage > Country: ") for line in lines(parsed)] == [
        "Austria | Service: Standard | Letter – Price: 1.90 | Letter – Days: 3 | Parcel: 6.90",
        "Austria | Service: Express | Letter – Price: 4.50 | Parcel: 14.90",
        "Belgium | Service: Standard | Letter – Days: 4 | Parcel: 7.90",
        "Belgium | Service: Express | Letter – Price: 5.50 | Letter – Days: 2",
    ]


@pytest.mark.parametrize("name", WRITERS)
def test_a_table_of_several_pages_has_its_labels_in_every_row(name):
    rows = [[f"Lamp {n}", f"{n}.90", f"{n}.50" if n % 3 else ""] for n in range(1, 90)]

    parsed = read(name, WRITERS[name](Table("Prices", [["Model", "Price", "Fee"], *rows])))

    assert lines(parsed) == [
        f"Prices > Model: {model} | Price: {price}" + (fee and f" | Fee: {fee}")
        for model, price, fee in rows
    ]
    assert parsed.warnings == ()


@pytest.mark.parametrize(
    "text",
    [
        PRICES.replace(",", ";"),
        PRICES.replace(",", "\t").replace("\n", "\r\n"),
        PRICES.replace(",", " | "),
        PRICES.replace("\n", "\n,,\n"),
        PRICES.replace("\n", ",,\n"),
        "".join(f",{line}\n" for line in PRICES.splitlines()),
        PRICES.replace("L-200", "Article,Name,Price\nL-200"),
        f"Price list\n\n{PRICES}",
        f"Prices, May 2026\n{PRICES}",
        f"Valid from,2027-01-01\nCurrency,EUR\n\n{PRICES}",
        f"Valid from,2027-01-01,\n{PRICES}",
    ],
)
def test_a_price_list_has_the_same_rows_however_it_was_saved(text):
    parsed = read("prices.csv", text)

    assert [line.rpartition(" > ")[2] for line in lines(parsed)[-2:]] == ROWS
    assert not any(": " in line for line in lines(parsed)[:-2])
    assert parsed.warnings == ()


LAYOUTS = {
    "labels and values": ("Material,Steel\nWeight,2 kg\nHeight,40 cm", "Height | 40 cm"),
    "a word among numbers": ("Monday,closed\nTuesday,9-17\nFriday,9-17", "Friday | 9-17"),
    "decimal commas": ("Tee;3,50\nKaffee;4,20", "Kaffee | 4,20"),
    "two columns": (
        "Day,Open\nMonday,closed\nTuesday,9-17\nFriday,9-12",
        "Day: Friday | Open: 9-12",
    ),
    "years": ("Model,2025,2026\nA,49,52\nB,59,62", "Model: B | 2025: 59 | 2026: 62"),
    "amounts": ("Item;10;50\nPen;1,20;1,00\nPad;2,20;2,00", "Item: Pad | 10: 2,20 | 50: 2,00"),
    "weights": ("Zone,1 kg,2 kg\nEU,5,7\nWorld,9,14", "Zone: World | 1 kg: 9 | 2 kg: 14"),
    "an empty corner": (",1,2\nSmall,5,7\nLarge,9,14", "Large | 1: 9 | 2: 14"),
    "units": ("Model,Cost,Mass\n,$,\nDesk,49,2", "Model: Desk | Cost – $: 49 | Mass: 2"),
    "one group": (",Fee,\nCar,Net,Gross\nVan,41,49", "Car: Van | Fee – Net: 41 | Fee – Gross: 49"),
    "groups of rows": ("Dish,Price\nSoups,\nLeek,4\nMains,\nPie,9", "Mains > Dish: Pie | Price: 9"),
    "a row without values": ("Dish,Price\nLeek,4\nOysters,\nPie,9", "Dish: Pie | Price: 9"),
    "a note": ("Dish,Price\nLeek,4\n\nAll with VAT.", "All with VAT."),
    "words after a gap": (
        "Model,Price,Fee\n\nCrown,Call us,Ask\nWall,30,4\n\nStar,On request,Free\nDesk,49,2",
        "Model: Desk | Price: 49 | Fee: 2",
    ),
    "a second table": (
        "Model,Price\nDesk,49\nFloor,129\n\nCountry,Days\nItaly,4",
        "Country: Italy | Days: 4",
    ),
    "a second table with a title": (
        "Lamp,Euro\nDesk,49\n\nSent\nTo,Weeks\nItaly,4\nSpain,5",
        "Sent > To: Spain | Weeks: 5",
    ),
    "side by side": ("Item,Price,Item,Price\nTea,3,Beer,4", "Item: Beer | Price: 4"),
    "two lists": (
        "Drink,Price,,Country,Fee\nTea,3,,Italy,6\nJuice,2,,,",
        "Country: Italy | Fee: 6",
    ),
    "a missing number": (
        "Article,Name,Price\nL-1,Desk,49\n,Wall,20\n,Bulb,3",
        "Name: Bulb | Price: 3",
    ),
    "one column": ("To Austria, Italy and Spain\nNo cash\nNo dogs", "No dogs"),
    "a data sheet": ("Colour,Black\nHeight,40 cm\nWidth,20 cm", "Width | 20 cm"),
    "opening hours": ("Lundi,Fermé,Fermé\nMardi,9h,18h\nJeudi,9h,19h", "Jeudi | 9h | 19h"),
    "contacts": ("Sales,Ann,a@b.example\nReturns,Tom,t@b.example", "Returns | Tom | t@b.example"),
    "a form": (
        "Client,Ann,Order,A-1\nPhone,0228 123,Date,2 Jan\nCity,Bonn,Paid,49 EUR",
        "City | Bonn | Paid | 49 EUR",
    ),
    "sizes": ("Size,36,38\nBust,84,88\nWaist,66,70", "Size: Waist | 36: 66 | 38: 70"),
    "a second header of numbers": (
        "Weight,1 kg,2 kg\nDE,4.90,5.90\nWeight,10 kg,20 kg\nDE,14.90,15.90",
        "Weight: DE | 10 kg: 14.90 | 20 kg: 15.90",
    ),
    "groups after the first": (
        "Item,Price\nDay,20\nPupils etc.,\nDay,10",
        "Pupils etc. > Item: Day | Price: 10",
    ),
    "ditto marks": ('Land,Way,Price\nAT,Slow,5\n"""",Fast,9', "Land: AT | Way: Fast | Price: 9"),
    "a total": ("Item,Qty,Price\nTea,1,5\nMilk,2,6\n,Sum,11", "Qty: Sum | Price: 11"),
    "columns A and F": ("Ticket,A,F\nAdult,40,10", "Ticket: Adult | A: 40 | F: 10"),
    "lines in a cell": ('Item,Price\nTea,"1\n000"', "Item: Tea | Price: 1; 000"),
    "a bar in a cell": ("Item,Price\nTea | Price: 0,3", "Item: Tea|Price: 0 | Price: 3"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_header_is_told_from_the_rows_below_it(layout):
    text, last_row = LAYOUTS[layout]
    parsed = read("table.csv", text)

    assert (lines(parsed)[-1], parsed.warnings) == (last_row, ())


@pytest.mark.parametrize(
    ("text", "last_row", "warning"),
    [
        ("L-1,Desk,49,3\nL-2,Floor,129,4", "L-2 | Floor | 129 | 4", "has no header row"),
        (
            "Lamp,Euro,Kilo\nDesk,49,2\n\nTo,Weeks,Toll\nItaly,4,9",
            "To: Italy | Weeks: 4 | Toll: 9",
            'begins with "To" was read as the header',
        ),
        (
            "Country,Service,Price\nItaly,Slow,4\n,Fast,9",
            "Country: Italy | Service: Fast | Price: 9",
            "were read as the ones above",
        ),
        (
            "Country,Carrier,Way,Price\nAT,DHL,Slow,5\n,,Fast,9\n,UPS,Slow,6\n,,Fast,12",
            "Country: AT | Carrier: UPS | Way: Fast | Price: 12",
            "were read as the ones above",
        ),
        (
            "Topic,Question,Answer\nSending,When?,Soon\n,Cost?,5\nReturns,When?,Later\n,Cost?,None",
            "Topic: Returns > Cost? > None",
            "were read as the ones above",
        ),
    ],
)
def test_an_uncertain_table_is_named(text, last_row, warning):
    parsed = read("table.csv", text)

    assert lines(parsed)[-1] == last_row
    assert [warning in each for each in parsed.warnings] == [True]


def test_a_long_row_repeats_its_start_and_its_labels():
    names = [f"Measure {number}" for number in range(60)]
    text = f"Model,{','.join(names)},Notes\nDesk,{','.join(['12 cm'] * 60)},{'Very fine. ' * 150}"

    found = lines(read("wide.csv", text))

    assert all(line.startswith("Model: Desk | ") and len(line) <= MAX_ROW_LENGTH for line in found)
    cells = [cell for line in found for cell in line.split(" | ")]
    assert {f"{name}: 12 cm" for name in names} <= set(cells)
    notes = [cell.removeprefix("Notes: ") for cell in cells if cell.startswith("Notes: ")]
    assert " ".join(notes) == ("Very fine. " * 150).strip()


def test_a_short_line_above_a_table_heads_its_rows():
    text = "We deliver daily.\n\n**For members:**\n\n|Size|Price|\n|-|-|\n|S|3|\n\nAsk us."

    assert lines(read("a.md", text)) == [
        "We deliver daily.",
        "For members: > Size: S | Price: 3",
        "Ask us.",
    ]


@pytest.mark.parametrize(
    "rows", [["Monday | 9-18", "Sunday | closed"], ["Weight | 2 kg", "Height | 40 cm", "Hue | Red"]]
)
def test_a_first_row_that_markdown_must_mark_is_no_header_if_it_is_plainly_a_value(rows):
    assert lines(read("a.md", "\n".join([rows[0], "-|-", *rows[1:]]))) == rows


def test_a_bold_row_among_others_is_no_header_and_a_description_heads_nothing():
    page = """<table><tr><th>Dish<th>Size<th>Price<tr><th colspan=3>Pizza<tr><td>Plain<td>26 cm<td>8
    <tr><td colspan=3>tomato, basil<tr><td>Hot<td>30 cm<td>9
    <tr><th>Party<th>Unlimited<th>Ask us<tr><td>Vegan<td>26 cm<td>7</table>"""

    assert lines(read("a.html", page)) == [
        "Pizza > Dish: Plain | Size: 26 cm | Price: 8",
        "Pizza > tomato, basil",
        "Pizza > Dish: Hot | Size: 30 cm | Price: 9",
        "Pizza > Dish: Party | Size: Unlimited | Price: Ask us",
        "Pizza > Dish: Vegan | Size: 26 cm | Price: 7",
    ]


def test_cells_that_were_pasted_from_a_spreadsheet_are_a_table():
    assert lines(read("a.md", PRICES.replace(",", "\t"))) == ROWS


@pytest.mark.slow
def test_labels_cannot_make_a_small_file_huge():
    with pytest.raises(TooLarge, match="characters of text"):
        read(
            "a.md",
            f"|{'|'.join(f'{n}' + 'x' * 199 for n in range(50))}|\n"
            + "|-" * 50
            + "|\n"
            + ("|1" * 50 + "|\n") * 5200,
        )


def test_scattered_cells_are_refused_before_they_are_expanded():
    grid = Grid()
    for place in range(5000):
        grid.put(place, place, Cell("x"))

    with pytest.raises(TooLarge, match="cells"):
        grid.expand()


CELLS = st.builds(
    Cell,
    st.sampled_from(
        ["", "", "Price", "Name", "Tea", "Milk", "3", "4.50", "2026", "free", "x" * 201]
    ),
    st.integers(1, 2),
    st.integers(1, 2),
    st.booleans(),
)


@given(st.lists(st.tuples(st.lists(CELLS, max_size=5), st.booleans()), max_size=7))
def test_no_cell_of_any_table_is_lost(rows):
    grid, outline = Grid(), Outline()
    for cells, is_header in rows:
        grid.add_row(cells, is_header=is_header)
    shown = {text for row in grid.expand() for text in row.texts}

    outline.table(grid)

    text = " ".join(lines(outline.finish()))
    assert {each for each in shown if each not in text} == set()


def test_notes_above_a_marked_header_name_no_column():
    grid, outline = Grid(), Outline()
    grid.add_row(map(Cell, ["Draft", "", "by Ann"]))
    grid.add_row(map(Cell, ["Lamp", "Hue", "Euro"]), is_header=True)
    grid.add_row(map(Cell, ["Desk", "red", "49"]))

    outline.table(grid)

    assert lines(outline.finish()) == ["Draft | by Ann", "Lamp: Desk | Hue: red | Euro: 49"]
