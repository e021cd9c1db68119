import docx as python_docx
import pytest

from tests.support.documents import saved
from tests.support.office import edited, lines, read, word, word_elements

BOLD, RAISED = "<w:b/>", '<w:vertAlign w:val="superscript"/>'
DOWN, FROM_ABOVE = '<w:vMerge w:val="restart"/>', "<w:vMerge/>"
SCAN = '<wp:extent cx="6000000" cy="9000000"/><a:blip/>'
TWO_WIDE = '<w:gridSpan w:val="2"/>'


def setting(name, value):
    return f'<w:{name} w:val="{value}"/>'


def run(content, format=""):
    if not content.startswith("<"):
        content = "<w:tab/>".join(f"<w:t>{each}</w:t>" for each in content.split("\t"))
    return f"<w:r><w:rPr>{format}</w:rPr>{content}</w:r>"


def p(*runs, format=""):
    content = "".join(each if each.startswith("<") else run(each) for each in runs)
    return f"<w:p><w:pPr>{format}</w:pPr>{content}</w:p>"


def heading(text):
    return p(text, format=setting("pStyle", "Heading1"))


def cell(content="", format=""):
    content = content if content.startswith("<") else p(content)
    return f"<w:tc><w:tcPr>{format}</w:tcPr>{content}</w:tc>"


def row(*cells, format=""):
    content = "".join(each if each.startswith("<w:tc>") else cell(each) for each in cells)
    return f"<w:tr><w:trPr>{format}</w:trPr>{content}</w:tr>"


def table(*rows, format=""):
    return f"<w:tbl><w:tblPr>{format}</w:tblPr>{''.join(rows)}</w:tbl>"


def field(code, result="", form=""):
    begin = f'<w:fldChar w:fldCharType="begin"><w:ffData>{form}</w:ffData></w:fldChar>'
    shown = run('<w:fldChar w:fldCharType="separate"/>') + run(result) if result else ""
    end = run('<w:fldChar w:fldCharType="end"/>')
    return run(begin) + run(f"<w:instrText>{code}</w:instrText>") + shown + end


def control(text, properties=""):
    return f"<w:sdt><w:sdtPr>{properties}</w:sdtPr><w:sdtContent>{run(text)}</w:sdtContent></w:sdt>"


def style(kind, id, content):
    return f'<w:style w:type="{kind}" w:styleId="{id}">{setting("name", id)}{content}</w:style>'


def test_merged_cells_and_two_header_rows_label_each_value():
    file = word(
        table(
            row(cell("Country", DOWN), cell("Service", DOWN), cell("Price", TWO_WIDE)),
            row(cell("", FROM_ABOVE), cell("", FROM_ABOVE), "Small", "Large"),
            row(cell("Austria", DOWN), "Standard", "4.90", "6.90"),
            row(cell("", FROM_ABOVE), "Express", "", "14.90"),
            row(
                "Italy",
                "Standard",
                cell("9.90", setting("hMerge", "restart")),
                cell("", "<w:hMerge/>"),
            ),
        )
    )
    assert lines(file) == [
        "Country: Austria | Service: Standard | Price – Small: 4.90 | Price – Large: 6.90",
        "Country: Austria | Service: Express | Price – Large: 14.90",
        "Country: Italy | Service: Standard | Price – Small: 9.90 | Price – Large: 9.90",
    ]


def test_a_row_that_starts_further_right_keeps_its_columns():
    file = word(table(row("S", "L", format=setting("gridBefore", 1)), row("Tea", "2", "3")))
    assert lines(file) == ["Tea | S: 2 | L: 3"]


@pytest.mark.parametrize(
    ("first", "format", "has_header"),
    [
        (row("Room", "View"), "", False),
        (row("Room", "View", format="<w:tblHeader/>"), "", True),
        (row(p(run("Room", BOLD)), p(run("View", BOLD))), "", True),
        (row(*(p(t, format=setting("pStyle", "Head")) for t in ("Room", "View"))), "", True),
        (row("Room", "View"), setting("tblStyle", "LightList"), True),
        (
            row("Room", "View"),
            setting("tblStyle", "LightList") + '<w:tblLook w:firstRow="0"/>',
            False,
        ),
        (row("Room", "View"), setting("tblStyle", "TableGrid") + setting("tblLook", "04A0"), False),
    ],
    ids=["plain", "marked", "bold", "paragraph style", "table style", "turned off", "plain style"],
)
def test_a_first_row_is_a_header_if_it_looks_like_one(first, format, has_header):
    file = word(
        table(first, row("Attic", "Sea"), row("Loft", "Garden"), format=format),
        styles=style("paragraph", "Head", f"<w:rPr>{BOLD}</w:rPr>"),
    )
    assert lines(file)[-1] == ("Room: Loft | View: Garden" if has_header else "Loft | Garden")


def test_names_and_prices_that_are_stacked_in_one_row_are_paired():
    names, prices = p("Mint") + p("Sage") + p("Rose"), p("2.50") + p("") + p("4.00")
    file = word(
        table(row("Kind", "Name", "Price"), row("Tea", names, prices), row("Milk", "Oat", "1.00"))
    )
    assert lines(file) == [
        "Kind: Tea | Name: Mint | Price: 2.50",
        "Kind: Tea | Name: Sage",
        "Kind: Tea | Name: Rose | Price: 4.00",
        "Kind: Milk | Name: Oat | Price: 1.00",
    ]


def test_a_table_in_a_cell_stays_with_its_row():
    sizes = table(row("Size", "Price"), row("S", "9 €"), row("L", "12 €"))
    file = word(table(row("Lamp", "Sizes", format="<w:tblHeader/>"), row("Fjord", sizes)))
    assert lines(file) == ["Lamp: Fjord | Sizes: Size: S, Price: 9 €; Size: L, Price: 12 €"]


def test_a_table_that_lays_out_the_page_keeps_its_headings_and_tables():
    prices = table(row("Zone", "Days", "Price"), row("EU", "3", "9 €"))
    file = word(
        table(row(heading("Returns") + p("Within 30 days."))),
        table(
            row(heading("Hours") + p("Daily."), heading("Shipping") + prices), row("Ask us.", "")
        ),
    )
    assert lines(file) == [
        "Returns > Within 30 days.",
        "Hours > Daily.",
        "Shipping > Zone: EU | Days: 3 | Price: 9 €",
        "Shipping > Ask us.",
    ]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (["Tea\t\tS\tL", "Earl Grey\t2.50\t3.50"], ["Tea: Earl Grey | S: 2.50 | L: 3.50"]),
        (["\tS\tL", "Mint\t\t2.50\t3.50"], ["Mint | S: 2.50 | L: 3.50"]),
        (["\tS\tL", "Mint\t\t3", "Sage\t2\t"], ["Mint | L: 3", "Sage | S: 2"]),
        (["Tea\t\tS\tL", "Mint\t\t\t3.50"], ["Tea | S | L", "Mint | 3.50"]),
        (["1.\tPack it", "2.\tSend it"], ["1. Pack it", "2. Send it"]),
        (["Name:\tLumen", "Phone:\t555"], ["Name: Lumen", "Phone: 555"]),
        (["Mint\t2\t300"], ["Mint 2 | 300"]),
    ],
)
def test_a_table_typed_with_tabs_is_labelled_only_if_its_columns_are_certain(typed, expected):
    assert lines(word(*map(p, typed))) == expected


def test_links_keep_their_addresses():
    file = word(
        p("Fill in ", f'<w:hyperlink r:id="form" w:anchor="top">{run("this form")}</w:hyperlink>'),
        p(field('HYPERLINK "mailto:help@shop.example" \\o "Tip"', "Write"), " to us"),
        p(f'<w:fldSimple w:instr="HYPERLINK https://shop.example">{run("Shop")}</w:fldSimple>'),
        p(
            field('HYPERLINK \\l "_Toc1"', "Above"),
            f'<w:hyperlink r:id="disk">{run("!")}</w:hyperlink>',
        ),
        links={"form": "https://shop.example/form", "disk": "../costs.xlsx"},
    )
    assert lines(file) == [
        "Fill in [this form](https://shop.example/form#top)",
        "[Write](mailto:help@shop.example) to us",
        "[Shop](https://shop.example)",
        "Above!",
    ]


def test_struck_and_raised_text_changes_no_price():
    file = word(
        p(run("29 EUR", "<w:strike/>"), " 19 EUR"),
        p(run("$12", setting("rStyle", "Old")), " $9", run("99", setting("rStyle", "Cents"))),
        p(run("5 €", setting("rStyle", "Old") + setting("strike", 0)), " per m", run("2", RAISED)),
        styles=style("character", "Old", "<w:rPr><w:dstrike w:val='0'/><w:strike/></w:rPr>")
        + style("character", "Cents", f"<w:rPr>{RAISED}</w:rPr>"),
    )
    assert lines(file) == ["~~29 EUR~~ 19 EUR", "~~$12~~ $9.99", "5 € per m²"]


def test_symbols_alt_text_and_equations_are_written_out():
    def picture(text):
        return run(f'<w:drawing><wp:inline><wp:docPr descr="{text}"/></wp:inline></w:drawing>')

    half = "<m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f>"
    file = word(
        p("Wifi ", run('<w:sym w:font="Wingdings" w:char="F0FC"/>')),
        p("Pets ", run("û", '<w:rFonts w:ascii="Wingdings"/>')),
        p("We take", picture("Visa"), picture("IMG_1.jpg")),
        p(picture("A dog&#10;&#10;Description automatically generated")),
        p("Add", f"<m:oMath>{half}</m:oMath>", "cup"),
    )
    assert lines(file) == ["Wifi ✓", "Pets ✗", "We take Visa", "Add 1/2 cup"]


def test_a_note_stands_in_place_of_its_mark():
    file = word(
        p("Shipping is 5", run('<w:footnoteReference w:id="2"/>', RAISED), " euros."),
        p("Free", run('<w:endnoteReference w:customMarkFollows="1" w:id="2"/><w:t>7</w:t>')),
        footnotes=f'<w:footnote w:id="2">{p(run("<w:footnoteRef/>"), "EU only.")}</w:footnote>',
        endnotes=f'<w:endnote w:id="2">{p("Until May.")}</w:endnote>',
    )
    assert lines(file) == ["Shipping is 5 [EU only.] euros.", "Free [Until May.]"]


def test_a_form_gives_what_was_filled_in():
    entries = setting("listEntry", "Red") + setting("listEntry", "Blue")
    ticked = f"<w:checkBox>{setting('default', 0)}<w:checked/></w:checkBox>"
    file = word(
        p("Name: ", control("Ada")),
        p("Town: ", control("Click here to enter text.", "<w:showingPlcHdr/>")),
        p(control("x", '<w14:checkbox><w14:checked w14:val="1"/></w14:checkbox>'), " Gift"),
        p(
            field("FORMCHECKBOX", form=ticked),
            " Yes ",
            field("FORMCHECKBOX", form="<w:checkBox/>"),
            " No",
        ),
        p(field("FORMDROPDOWN", form=f"<w:ddList>{setting('result', 1)}{entries}</w:ddList>")),
        p("Days: ", field("FORMTEXT", "30", "<w:textInput/>")),
    )
    assert lines(file) == ["Name: Ada", "Town:", "☒ Gift", "☒ Yes ☐ No", "Blue", "Days: 30"]


def level(depth, kind, pattern, more="", start=1):
    rules = setting("start", start) + setting("numFmt", kind) + setting("lvlText", pattern)
    return f'<w:lvl w:ilvl="{depth}">{rules}{more}</w:lvl>'


def definition(id, *levels):
    return f'<w:abstractNum w:abstractNumId="{id}">{"".join(levels)}</w:abstractNum>' + use(id, id)


def use(id, definition, more=""):
    return f'<w:num w:numId="{id}">{setting("abstractNumId", definition)}{more}</w:num>'


def item(id, depth=0, more=""):
    return p("x", format=f"<w:numPr>{setting('ilvl', depth)}{setting('numId', id)}</w:numPr>{more}")


def test_lists_are_numbered_as_word_shows_them():
    restart = f'<w:lvlOverride w:ilvl="0">{setting("startOverride", 1)}</w:lvlOverride>'
    numbering = (
        definition(
            1,
            level(0, "upperRoman", "%1.", start=4),
            level(1, "lowerLetter", "(%2)"),
            level(2, "decimal", "%1.%2.%3", "<w:isLgl/>" + setting("lvlRestart", 0)),
        )
        + use(2, 1)
        + use(3, 1, restart)
        + definition(4, level(0, "bullet", "•"), level(1, "bullet", "✗"))
    )
    places = [
        (1, 0),
        (1, 1),
        (1, 1),
        (1, 2),
        (4, 0),
        (4, 1),
        (2, 0),
        (2, 1),
        (2, 2),
        (3, 0),
        (3, 0),
    ]
    file = word(*(item(*place) for place in places), item(0), numbering=numbering)
    labels = ["IV.", "(a)", "(b)", "4.2.1", "-", "- ✗", "V.", "(a)", "5.1.2", "I.", "II."]
    assert lines(file) == [*(f"{label} x" for label in labels), "x"]


def test_headings_are_numbered_through_their_styles():
    numbered = f"<w:pPr><w:numPr>{setting('numId', 1)}</w:numPr></w:pPr>"
    file = word(
        *(p(text, format=setting("pStyle", "Part")) for text in ("Scope", "Returns")),
        p("Within 30 days.", format=setting("pStyle", "Clause")),
        styles=style("paragraph", "Part", setting("basedOn", "Heading1") + numbered)
        + style("paragraph", "Clause", numbered),
        numbering=definition(
            1,
            level(0, "decimal", "§ %1"),
            level(1, "decimal", "%1.%2", setting("pStyle", "Clause")),
        ),
    )
    assert lines(file) == ["§ 1 Scope", "§ 2 Returns > 2.1 Within 30 days."]


def test_tracked_changes_are_applied_and_hidden_text_is_left_out():
    deleted = "<w:del><w:r><w:delText>14</w:delText></w:r></w:del>"
    file = word(
        p("Within ", deleted, f"<w:ins>{run('30')}</w:ins>", format="<w:rPr><w:del/></w:rPr>"),
        p(" days.", run("Margin", "<w:vanish/>"), run("Cost", setting("rStyle", "Secret"))),
        p("Returns\t3", format=setting("pStyle", "TOC1")),
        table(row("Tea", "2 €"), row("Rum", "5 €", format="<w:del/>"), row("Milk", "1 €")),
        styles=style("character", "Secret", "<w:rPr><w:vanish/></w:rPr>"),
    )
    assert lines(file) == ["Within 30 days.", "Tea | 2 €", "Milk | 1 €"]


def test_a_text_box_is_read_once():
    box = f"<w:pict><w:txbxContent>{p('Closed on Mondays.')}</w:txbxContent></w:pict>"
    both = f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    file = word(p("Open ", run(f"<mc:AlternateContent>{both}</mc:AlternateContent>"), "at 9."))
    assert lines(file) == ["Open at 9.", "Closed on Mondays."]


def test_page_headers_and_footers_are_read_once_without_page_numbers():
    document = python_docx.Document()
    document.add_heading("Prices", 0)
    document.add_comment(document.add_paragraph("Tea is 2 €.").runs, "Too cheap")
    first = document.sections[0]
    first.first_page_header.paragraphs[0].text = "Turned off"
    pages = p("Call 555 0100\tPage ", field("PAGE", "1"), " of ", field("NUMPAGES", "9"))
    first.footer._element.extend(word_elements(pages + p("- ", field("PAGE", "1"), " -")))
    for section in (first, document.add_section()):
        section.header.is_linked_to_previous = False
        section.header.paragraphs[0].text = "Prices incl. VAT"

    file = saved(document)

    assert sorted(lines(file)) == ["Call 555 0100", "Prices > Tea is 2 €.", "Prices incl. VAT"]
    assert read(file).title == "Prices"


@pytest.mark.parametrize(
    ("xml", "cause"),
    [
        ('<w:altChunk r:id="terms"/>', "inserted from another file"),
        (p(run('<w:object><OLEObject ProgID="Excel.Sheet.12"/></w:object>')), "embedded file"),
        (p(run(f"<w:drawing><wp:inline>{SCAN}</wp:inline></w:drawing>")), "large picture"),
    ],
    ids=["inserted", "embedded", "picture"],
)
def test_what_cannot_be_read_is_named(xml, cause):
    [warning] = read(word(p("Terms"), xml)).warnings
    assert cause in warning


def test_a_cell_that_was_not_filled_in_is_empty():
    prompt = "<w:sdtPr><w:showingPlcHdr/></w:sdtPr>"
    unfilled = f"<w:sdt>{prompt}<w:sdtContent>{cell('Enter a price')}</w:sdtContent></w:sdt>"
    mint = f"<w:tr>{cell('Mint')}{unfilled}{cell('3')}</w:tr>"
    file = word(table(row("Tea", "S", "L"), row("Sage", "2", "4"), mint))
    assert lines(file)[1] == "Tea: Mint | L: 3"


def test_the_strict_variant_is_read():
    usual = "schemas.openxmlformats.org/wordprocessingml/2006/main"
    strict = "purl.oclc.org/ooxml/wordprocessingml/main"
    file = edited(word(heading("Hours"), p("Daily.")), lambda xml: xml.replace(usual, strict))
    assert lines(file) == ["Hours > Daily."]
