import pytest

from deskhand.knowledge.readers import read_document, read_pasted
from deskhand.knowledge.readers.interface import ParsedDocument, Section
from tests.support.documents import docx, pdf, png
from tests.support.reading import lines, read


async def test_a_pdf_has_pages_headings_and_whole_sentences():
    first = (
        "# Returns\nYou may return any article within thirty days of its deliv-\n"
        "ery, if you tell us first by sending a short message or an E-\nMail to our\nstaff.\n\n"
        "Wir zahlen Hin-\nund Rückversand."
    )
    reading = await read_document(pdf([first, "", "Monday 9-17\nTuesday 9-12"]), "TERMS.PDF")

    assert reading.sections == [
        Section(
            "You may return any article within thirty days of its delivery, if you tell us first "
            "by sending a short message or an E-Mail to our staff.\n\n"
            "Wir zahlen Hin- und Rückversand.",
            ("Returns",),
            1,
        ),
        Section("Monday 9-17\nTuesday 9-12", ("Returns",), 3),
    ]


async def test_a_word_file_keeps_headings_lists_and_tables_in_order():
    table = [["Zone", "Days", "Price"], ["EU", "3", "9 €"]]
    file = docx("# Shipping", "We ship:", "- parcels", table, "Ask us.", "## Islands", "Slower.")

    assert (await read_document(file, "a.docx")).sections == [
        Section(
            "We ship:\n\n- parcels\n\nZone: EU | Days: 3 | Price: 9 €\n\nAsk us.", ("Shipping",)
        ),
        Section("Slower.", ("Shipping", "Islands")),
    ]


async def test_a_short_page_loses_its_furniture_and_none_of_its_text():
    page = """<html><head><meta charset="iso-8859-1"><title>FAQ</title></head><body>
    <nav><a href="/">Home</a></nav><div class="cookie-banner">Accept all cookies</div>
    <h1>Help</h1><details><summary>Dogs?</summary>Yes.</details>
    <table><tr><th>Size<th>Price<tr><td>Groß<td>9</table><script>track()</script>
    <ul><li><p>No <b>cash</b></p></ul><footer>Imprint</footer></body></html>"""

    assert await read_document(page.encode("latin-1"), None, "text/html") == ParsedDocument(
        [
            Section("Yes.", ("Help", "Dogs?")),
            Section("Size: Groß | Price: 9\n\n- No cash", ("Help",)),
        ],
        "FAQ",
    )


async def test_content_that_is_only_named_like_furniture_stays():
    page = f"""<div class="with-sidebar">Dogs</div><p>{"All about us. " * 50}</p>
    <aside>Closed</aside><div id="cookies">Baked</div><div class="menu">Soup</div>"""

    [section] = (await read_document(page.encode(), "a.html")).sections

    assert {"Dogs", "Closed", "Baked", "Soup"} <= set(section.text.split())


async def test_a_running_footer_is_kept_once():
    gap = "\n" * 61
    pages = [f"{text}{gap}Page {n} of 3" for n, text in enumerate(["One.", "Two.", "Three."], 1)]

    reading = await read_document(pdf(pages), "a.pdf")

    assert [part.text for part in reading.sections] == ["One.\n\nPage 1 of 3", "Two.", "Three."]


async def test_markdown_is_cut_at_its_headings_only():
    text = (
        "---\r\ntitle: Guide\r\n---\r\n# **Set-up**\r\n```\r\n# a comment\r\n```\r\n"
        "Prices\n---\n|Size|Price|\n|-|-|\n|S|3|\n\n## Closed on Mondays"
    )
    assert await read_pasted(text) == ParsedDocument(
        [
            Section("```\n# a comment\n```", ("Set-up",)),
            Section("Size: S | Price: 3", ("Set-up", "Prices")),
            Section("Closed on Mondays", ("Set-up",)),
        ],
        "Guide",
    )


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(
            (text, encoding)
            for text in ("Größe", "Käse: 5 € – „frisch“", "Un café coûte 3 €", "Tür zu")
            for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")
        ),
        ("Delivery costs £4.95 and is free over £50.", "cp1252"),
        ("Przesyłka kosztuje 15 zł, a zwrot jest możliwy w ciągu miesiąca.", "cp1250"),
        ("Доставка триває три дні.", "cp1251"),
        ("Kargo ücreti 30 liradır. İade süresi on dört gündür.", "cp1254"),
        ("运费为十元，三天内送达。", "gbk"),
        pytest.param("Lamp\n" * 50_000 + "Größe", "utf-8", id="late umlaut"),
        ("?Ä✓", "utf-8"),
        ("Доставка 📦 ±½ 配送", "utf-8"),
    ],
)
async def test_text_is_decoded(text, encoding):
    assert (await read_document(text.encode(encoding), "a.txt")).sections == [Section(text)]


@pytest.mark.parametrize(
    ("text", "encoding", "declared"),
    [
        ("5 €, £4", "cp1252", "ISO-8859-1"),
        ("Größe", "utf-8", "iso-8859-1"),
        ("ciągu", "iso8859-2", "iso-8859-2"),
        ("Größe", "utf-8", "utf8mb4"),
        ("运费", "gbk", "GB2312"),
        ("送料", "shift_jis", "Shift_JIS"),
    ],
)
def test_a_servers_charset_counts_unless_the_bytes_say_otherwise(text, encoding, declared):
    assert read("a.txt", text.encode(encoding), charset=declared).sections == [Section(text)]


async def test_a_long_pasted_text_is_read_like_a_short_one():
    [section] = (await read_pasted("# Größen\n" + "Maß " * 30_000)).sections

    assert section == Section(("Maß " * 30_000).strip(), ("Größen",))


def test_html_in_markdown_keeps_its_meaning():
    text = (
        "$9<sup>99</sup>, was <del>$15</del>.\n\n<!-- 5 EUR -->\n\n"
        "<table><tr><th>Size<th>Price<tr><td>S<td rowspan=2>3<tr><td>M</table>"
    )

    assert lines(read("a.md", text)) == [
        *("$9.99, was ~~$15~~.", "Size: S | Price: 3", "Size: M | Price: 3"),
    ]


def test_markdown_has_footnotes_and_addresses_where_they_are_used():
    text = "Free[^1] with [this form][f].\n\n# End\n\n[^1]: In Germany.\n\n[f]: https://a.example/f"

    assert (
        lines(read("a.md", text))[0] == "Free [In Germany.] with [this form](https://a.example/f)."
    )


async def test_an_image_is_typed_by_its_content():
    assert await read_document(png(), "plan.JPG") == ParsedDocument([], image_type="image/png")
