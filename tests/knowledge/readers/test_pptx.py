import io

import pptx
import pytest
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.opc.package import Part
from pptx.opc.packuri import PackURI
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Cm

from deskhand.knowledge.readers.interface import Section
from tests.support.documents import png, saved
from tests.support.office import lines, read

WITH_BODY, COMPARISON, TITLE_ONLY, BLANK = 1, 4, 5, 6
DIAGRAM = "http://schemas.openxmlformats.org/drawingml/2006/diagram"


@pytest.fixture
def deck():
    return pptx.Presentation()


def add_slide(deck, title=None, layout=TITLE_ONLY):
    slide = deck.slides.add_slide(deck.slide_layouts[layout if title else BLANK])
    if title:
        slide.shapes.title.text = title
    return slide


def add_box(parent, text, left, top, width=5):
    box = parent.shapes.add_textbox(Cm(left), Cm(top), Cm(width), Cm(1))
    box.text = text
    return box


def test_each_visible_slide_is_a_page_under_its_title(deck):
    first = add_slide(deck, "Returns", WITH_BODY)
    first.placeholders[1].text = "Within 30 days\nUnused"
    first.notes_slide.notes_text_frame.text = "Do not mention the fee"
    add_slide(deck, "Margins").element.set("show", "0")
    last = add_slide(deck)
    add_box(last, "Ask us.", 1, 1)
    add_box(last, "Beside the slide", 40, 1)
    add_box(last, "Hidden", 1, 5).element.nvSpPr.cNvPr.set("hidden", "1")

    parsed = read(saved(deck))

    assert parsed.sections == [
        Section("- Within 30 days\n\n- Unused", ("Returns",), 1),
        Section("Ask us.", (), 3),
    ]
    assert (parsed.title, parsed.warnings) == ("Returns", ("Left out slide 2: hidden.",))


def test_columns_are_read_one_after_the_other(deck):
    slide = add_slide(deck)
    add_box(slide, "Prices incl. VAT", 1, 12, width=20)
    for text, left, top in [("19 €", 12, 7), ("9 €", 1, 7), ("Pro", 12, 3), ("Basic", 1, 3)]:
        add_box(slide, text, left, top)
    add_box(slide, "Our plans", 1, 1, width=20)
    assert lines(saved(deck)) == ["Our plans", "Basic", "9 €", "Pro", "19 €", "Prices incl. VAT"]


def test_placeholders_stand_where_their_layout_puts_them(deck):
    slide = add_slide(deck, "Plans", COMPARISON)
    for at, text in enumerate(["Basic", "One seat", "Pro", "Ten seats"], 1):
        slide.placeholders[at].text = text
    slide.shapes._spTree.append(slide.placeholders[1].element)
    assert read(saved(deck)).sections[0].text == "Basic\n\n- One seat\n\nPro\n\n- Ten seats"


def test_boxes_of_names_beside_their_prices_are_read_as_rows(deck):
    slide = add_slide(deck)
    group = slide.shapes.add_group_shape()
    for top, (name, price) in enumerate([("Standard", "4.90 €"), ("Express", "14.90 €")]):
        add_box(slide, name, 1, 3 + 2 * top)
        add_box(group, price, 15, 13 + 2 * top)
    group.top = Cm(3)
    assert lines(saved(deck)) == ["Standard | 4.90 €", "Express | 14.90 €"]


def test_a_label_is_followed_by_the_text_beside_it(deck):
    slide, texts = add_slide(deck), ["Returns", "Within a month.", "Shipping", "Always free."]
    for at, text in enumerate(texts):
        add_box(slide, text, 1 + at % 2 * 6, 3 + at // 2 * 4, width=15 if at % 2 else 5)
    assert lines(saved(deck)) == texts


def test_a_table_keeps_its_merged_cells(deck):
    rows = [["Country", "Service", "Price"], ["Austria", "Standard", "4.90"], ["", "Express", "9"]]
    table = add_slide(deck).shapes.add_table(3, 3, 0, 0, Cm(20), Cm(5)).table
    for row, texts in zip(table.rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    assert lines(saved(deck))[1] == "Country: Austria | Service: Express | Price: 9"


@pytest.mark.parametrize("is_marked", [True, False])
def test_a_tables_first_row_is_a_header_if_it_is_marked(deck, is_marked):
    table = add_slide(deck).shapes.add_table(2, 2, 0, 0, Cm(20), Cm(5)).table
    for cell, text in zip(table.iter_cells(), ["Room", "View", "Loft", "Sea"], strict=True):
        cell.text = text
    table.first_row = is_marked
    assert lines(saved(deck))[-1] == ("Room: Loft | View: Sea" if is_marked else "Loft | Sea")


def test_links_struck_prices_and_raised_cents_keep_their_meaning(deck):
    paragraph = add_box(add_slide(deck), "", 1, 1).text_frame.paragraphs[0]
    old, _, cents, link = runs = [paragraph.add_run() for _ in range(4)]
    for run, text in zip(runs, ["$12", " $9", "99", " Order"], strict=True):
        run.text = text
    old.font._element.set("strike", "sngStrike")
    cents.font._element.set("baseline", "30000")
    link.hyperlink.address = "https://shop.example/order"
    assert lines(saved(deck)) == ["~~$12~~ $9.99 [Order](https://shop.example/order)"]


def test_automatic_numbers_are_counted_by_level(deck):
    frame = add_box(add_slide(deck), "Pack\nBox\nTape\nSend\nPost", 1, 1).text_frame
    for paragraph, level in zip(frame.paragraphs, [0, 1, 1, 0, 1], strict=True):
        paragraph.level = level
        kind = 'type="alphaLcParenR"' if level else 'type="arabicPeriod" startAt="3"'
        paragraph._pPr.append(parse_xml(f"<a:buAutoNum {nsdecls('a')} {kind}/>"))
    assert lines(saved(deck)) == ["3. Pack", "a) Box", "b) Tape", "4. Send", "a) Post"]


def test_a_chart_is_read_as_a_table(deck):
    data = CategoryChartData(number_format="0%")
    data.categories = ["Austria", "Italy"]
    data.add_series("Food", [0.1, None])
    data.add_series("Lamps", [0.2, 0.22])
    frame = add_slide(deck).shapes.add_chart(XL_CHART_TYPE.BAR_CLUSTERED, 0, 0, Cm(9), Cm(9), data)
    frame.chart.chart_title.text_frame.text = "VAT"
    assert lines(saved(deck)) == [
        "VAT > Austria | Food: 10% | Lamps: 20%",
        "VAT > Italy | Lamps: 22%",
    ]


def test_smartart_is_read_in_the_order_of_its_outline(deck):
    slide = add_slide(deck)
    points = "".join(
        f'<pt modelId="{text}"><t><a:p><a:r><a:t>{text}</a:t></a:r></a:p></t></pt>'
        for text in ("Send", "Box", "Pack")
    )
    links = "".join(
        f'<cxn srcId="{parent}" destId="{child}" srcOrd="{at}"/>'
        for parent, child, at in [("0", "Send", 1), ("0", "Pack", 0), ("Pack", "Box", 0)]
    )
    model = (
        f'<dataModel xmlns="{DIAGRAM}" {nsdecls("a")}><ptLst><pt modelId="0" type="doc"/>{points}'
        f"</ptLst><cxnLst>{links}</cxnLst></dataModel>"
    )
    part = Part(PackURI("/ppt/diagrams/data1.xml"), "text/xml", slide.part.package, model.encode())
    id = slide.part.relate_to(part, "diagramData")
    slide.shapes._spTree.append(
        parse_xml(
            f"<p:graphicFrame {nsdecls('p', 'a', 'r')}><p:nvGraphicFramePr><p:cNvPr/>"
            f'</p:nvGraphicFramePr><a:graphic><a:graphicData><relIds xmlns="{DIAGRAM}" '
            f'r:dm="{id}"/></a:graphicData></a:graphic></p:graphicFrame>'
        )
    )
    assert lines(saved(deck)) == ["Pack\n- Box", "Send"]


def test_a_picture_gives_its_alt_text_or_a_warning(deck):
    for title, text in [("Sizes", "S fits 36 to 38"), ("Prices", "prices.png")]:
        picture = add_slide(deck, title).shapes.add_picture(io.BytesIO(png()), 0, Cm(5))
        picture.element.nvPicPr.cNvPr.set("descr", text)

    parsed = read(saved(deck))

    assert parsed.sections[0] == Section("S fits 36 to 38", ("Sizes",), 1)
    assert parsed.warnings == (
        "Left out slide 2: pictures cannot be read. Type their text, or give them alt text.",
    )


def test_the_masters_own_text_is_read_once(deck):
    first, _ = add_slide(deck, "Tea"), add_slide(deck, "Milk")
    deck.slide_master.shapes._spTree.append(add_box(first, "Prices incl. VAT", 1, 17).element)
    assert lines(saved(deck)) == ["Tea", "Milk", "Prices incl. VAT"]
