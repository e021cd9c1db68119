"""PDF files as a browser prints them."""

import base64

import pytest

from tests.support.documents import png
from tests.support.pdfs import paragraphs

pytestmark = pytest.mark.full


@pytest.fixture
def printed(browser):
    def read(html):
        page = browser.new_page()
        try:
            page.set_content(f"<!doctype html><body style='font:10pt sans-serif'>{html}")
            return paragraphs(page.pdf(tagged=True, print_background=True))
        finally:
            page.close()

    return read


@pytest.mark.parametrize("style", ["", "border=1", "cellpadding=6", "width=100% rules=rows"])
@pytest.mark.parametrize("head", ["thead", "tbody"])
def test_a_long_table_with_merged_cells(printed, style, head):
    rows = "".join(
        f"<tr><td rowspan=2>Zone {n}<td>By road<td>{n}.10<td><tr><td>By air<td><td>{n}.90"
        for n in range(40)
    )
    names = "<tr><th rowspan=2>Zone<th rowspan=2>Way<th colspan=2>Price<tr><th>Letter<th>Parcel"

    assert printed(f"<table {style}><{head}>{names}</{head}>{rows}</table>") == [
        row
        for n in range(40)
        for row in (
            f"Zone: Zone {n} | Way: By road | Price – Letter: {n}.10",
            f"Zone: Zone {n} | Way: By air | Price – Parcel: {n}.90",
        )
    ]


def test_cents_that_are_drawn_last_and_alt_text(printed):
    cents = "<sup style='position:relative;vertical-align:baseline;top:-.5em'>99</sup>"
    tick = f"<img alt=yes width=12 src='data:image/png;base64,{base64.b64encode(png()).decode()}'>"
    rows = f"<tr><td>Free<td>$0<td><tr><td>Pro<td><s>$12</s> $9{cents}<td>{tick}"

    assert printed(f"<table cellpadding=6><tr><th>Plan<th>Price<th>Support{rows}</table>") == [
        "Plan: Free | Price: $0",
        "Plan: Pro | Price: ~~$12~~ $9.99 | Support: yes",
    ]


@pytest.mark.parametrize("font", ["DejaVu Sans", "Noto Naskh Arabic", "Noto Sans Arabic"])
@pytest.mark.parametrize(
    "sentence",
    [
        "لا يمكن الاسترجاع بعد 30 يوما، والسعر 19.50 ريال (شامل الضريبة) عبر Apple Pay فقط.",
        "السلام عليكم ورحمة الله، للأطفال خصم 15% في الإجازة.",
        "המשלוח עולה 25 שקלים (כולל מס) עם Israel Post בלבד. טלפון 03-1234567.",
    ],
)
def test_right_to_left_text_is_in_reading_order(printed, font, sentence):
    assert printed(f"<p dir=rtl style=\"font-family:'{font}'\">{sentence}") == [sentence]


def test_a_right_to_left_table(printed):
    rows = (
        "<tr><th>المنتج<th>السعر<th>التوصيل<tr><td>سلالم<td>80<td><tr><td>طاولة كبيرة<td>120<td>15"
    )

    assert printed(f"<table dir=rtl cellpadding=8>{rows}</table>") == [
        "المنتج: سلالم | السعر: 80",
        "المنتج: طاولة كبيرة | السعر: 120 | التوصيل: 15",
    ]
