import re

import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfdoc

from deskhand.base.errors import Invalid
from tests.support.pdfs import drawn, flowed, paragraphs, read, table, text, typed


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (
            'Fill in <a href="https://shop.example/form"><u>this form</u></a> first.',
            "Fill in [this form](https://shop.example/form) first.",
        ),
        ("The mug costs $9<super>99</super> today.", "The mug costs $9.99 today."),
        ("Delivery costs 15<super>1</super> euros.", "Delivery costs 15 [1] euros."),
        ("A room of 20 m<super>2</super> has H<sub>2</sub>O.", "A room of 20 m² has H2O."),
        ("Now <strike>29 EUR</strike> 19 EUR.", "Now ~~29 EUR~~ 19 EUR."),
        ("Only <u>29 EUR</u> today.", "Only 29 EUR today."),
    ],
)
def test_markup_in_prose_and_in_a_cell(markup, expected):
    rows = [["Item", "Note"], ["Mug", markup], ["Cup", "None"]]

    assert paragraphs(flowed(text(markup))) == [expected]
    assert paragraphs(flowed(table(rows, "grid", widths=220)))[0] == f"Item: Mug | Note: {expected}"


def test_a_footnote_stands_in_place_of_its_mark():
    rows = [["Plan", "Price"], ["Basic", "15<super>1</super>"], ["Pro", "29*"], ["Max", "49"]]
    notes = text("<super>1</super> Billed yearly.", size=8), text("* Without tax.", size=8)

    assert paragraphs(flowed(table(rows), *notes)) == [
        "Plan: Basic | Price: 15 [Billed yearly.]",
        "Plan: Pro | Price: 29 [Without tax.]",
        "Plan: Max | Price: 49",
    ]


def test_a_mark_takes_the_first_footnote_below_it():
    parts = []
    for name, note in (("Tea", "Per pot."), ("Cake", "Per slice.")):
        parts += [
            text(f"{name} costs 4<super>1</super>."),
            text(f"<super>1</super> {note}", size=8),
        ]

    assert paragraphs(flowed(*parts)) == ["Tea costs 4 [Per pot.].", "Cake costs 4 [Per slice.]."]


def annotate(canvas, subtype, rectangle, **entries):
    entries |= {"Type": pdfdoc.PDFName("Annot"), "Subtype": pdfdoc.PDFName(subtype)}
    canvas._addAnnotation(pdfdoc.PDFDictionary({"Rect": pdfdoc.PDFArray(rectangle), **entries}))


def test_a_price_corrected_with_annotations():
    def draw(canvas):
        typed(canvas, [["The mug costs", "29.00"]], (60, 128))
        annotate(canvas, "StrikeOut", [127, 697, 155, 709])
        annotate(canvas, "FreeText", [158, 696, 200, 710], Contents=pdfdoc.PDFString("19.00"))

    assert paragraphs(drawn(draw)) == ["The mug costs ~~29.00~~ 19.00"]


def filled_form(canvas):
    form, size = canvas.acroForm, {"width": 120, "height": 16}
    typed(canvas, [["Name:", "Phone:"]], (60, 300), top=740)
    form.textfield("Anna Berg", name="name", x=110, y=735, **size)
    form.textfield("0113 496", name="phone", x=350, y=735, **size)
    typed(canvas, [["Town", "Country"]], (60, 300), top=700)
    form.textfield("Leeds", name="town", x=60, y=679, **size)
    form.choice(
        "uk", name="land", options=[("France", "fr"), ("England", "uk")], x=300, y=679, **size
    )
    typed(canvas, [["Gift wrap"], ["Newsletter"]], [78], top=640, step=16)
    form.checkbox(True, name="wrap", x=60, y=637, size=12)
    form.checkbox(False, name="news", x=60, y=621, size=12)
    typed(canvas, [["Pay by", "card", "invoice"]], (60, 128, 198), top=580)
    form.radio("card", False, name="pay", x=112, y=577, size=12)
    form.radio("invoice", True, name="pay", x=182, y=577, size=12)
    canvas.drawString(60, 540, "PIN:")
    form.textfield("1234", name="pin", fieldFlags="password", x=110, y=535, **size)


@pytest.mark.parametrize("has_appearances", [True, False])
def test_a_filled_form_has_each_value_beside_its_label(has_appearances):
    data = drawn(filled_form)
    if not has_appearances:
        data = re.sub(rb"/AP\b", b"/XX", data)

    assert paragraphs(data) == [
        "Name: Anna Berg Phone: 0113 496",
        "Town: Leeds Country: England",
        "☒ Gift wrap\n☐ Newsletter",
        "Pay by ☐ card ☒ invoice",
        "PIN:",
    ]


@pytest.mark.parametrize("is_ruled", [True, False])
def test_fields_in_the_cells_of_a_table(is_ruled):
    def draw(canvas):
        rows = [["Item", "Price", "Quantity"], ["Mug", "4.00"], ["Cup", "3.00"], ["Pot", "9.00"]]
        typed(canvas, rows, step=20)
        if is_ruled:
            canvas.grid([55, 195, 295, 395], [714, 694, 674, 654, 634])
        for row, value in enumerate(["2", "", "1"]):
            canvas.acroForm.textfield(
                value, name=f"q{row}", x=298, y=676 - 20 * row, width=60, height=16
            )

    assert paragraphs(drawn(draw)) == [
        "Item: Mug | Price: 4.00 | Quantity: 2",
        "Item: Cup | Price: 3.00",
        "Item: Pot | Price: 9.00 | Quantity: 1",
    ]


def xfa_form(needs_rendering):
    def draw(canvas):
        canvas.drawString(60, 700, "Please wait...")
        entries = {"Fields": pdfdoc.PDFArray([]), "XFA": pdfdoc.PDFStream(content="<xdp/>")}
        canvas.setCatalogEntry("AcroForm", pdfdoc.PDFDictionary(entries))

    data = drawn(draw)
    return data.replace(b"/PageMode /UseNone", b"/NeedsRendering true") if needs_rendering else data


def test_an_xfa_form_is_said():
    assert "XFA form" in read(xfa_form(False)).warnings[0]
    with pytest.raises(Invalid, match="XFA form"):
        read(xfa_form(True))


def test_ticks_in_symbol_fonts():

    def draw(canvas):
        typed(canvas, [["Feature", "Free", "Pro"], ["Export"], ["Backups"], ["Mail"]])
        canvas.setFont("ZapfDingbats", 10)
        typed(canvas, [["", "✗", "✓"], ["", "", "✓"]], top=686)
        canvas.setFont("Times-Bold", 10)
        typed(canvas, [["", "û", "ü"]], top=658)

    assert paragraphs(drawn(draw).replace(b"/Times-Bold", b"/Wingdings ")) == [
        "Feature: Export | Free: ✗ | Pro: ✓",
        "Feature: Backups | Pro: ✓",
        "Feature: Mail | Free: ✗ | Pro: ✓",
    ]


def picture(canvas, *box):
    canvas.drawImage(ImageReader(Image.new("L", (8, 8))), *box)


def test_pictures_in_place_of_values_are_said():
    def draw(canvas):
        typed(canvas, [["Plan", "Price", "Support"], ["Free", "0.00"], ["Pro", "9.00"]])
        picture(canvas, 305, 671, 9, 9)

    assert read(drawn(draw)).warnings == (
        "Left out the symbols in a table on page 1: they are pictures. "
        "Write words such as yes and no in their place.",
    )


def test_a_page_that_is_mostly_a_picture_is_said():
    def draw(canvas):
        canvas.drawString(60, 740, "Our prices")
        picture(canvas, 50, 100, 500, 620)

    parsed = read(drawn(lambda canvas: canvas.drawString(60, 700, "Welcome."), draw))

    assert parsed.sections[-1].text == "Our prices"
    assert parsed.warnings == (
        "Left out the picture on page 2: it fills most of the page. "
        "If it shows text, run text recognition (OCR) on the PDF.",
    )


def without_unicode(*pages):
    """Build a PDF whose Courier text has glyph numbers in place of characters."""
    data = drawn(*pages)
    font = re.search(rb"/BaseFont /Courier.*?/Type /Font", data, re.DOTALL)[0]
    return data.replace(
        font,
        b"/Type/Font/Subtype/Type0/BaseFont/X/Encoding/Identity-H/DescendantFonts"
        b"[<</Type/Font/Subtype/CIDFontType2/BaseFont/X/DW 600>>]",
    )


def garbage(canvas):
    canvas.setFont("Courier", 10)
    canvas.drawString(60, 700, "".join(f"!{letter}" for letter in "7KH#RUGHU#LV#VKLSSHG"))


def test_text_without_unicode_is_left_out_and_said():
    parsed = read(without_unicode(lambda canvas: canvas.drawString(60, 700, "Welcome."), garbage))

    assert [section.text for section in parsed.sections] == ["Welcome."]
    assert parsed.warnings == (
        "Left out some text on page 2: its font does not say which letters it shows. "
        "Run text recognition (OCR) on the PDF.",
    )
    with pytest.raises(Invalid, match="fonts do not say"):
        read(without_unicode(garbage))
