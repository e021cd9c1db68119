import pytest

from deskhand.base.errors import Invalid
from tests.support.reading import lines, read

SCRIPT = '<script src="/app.js"></script>'


def text(html, url=None):
    return lines(read("page.html", html, url))


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("$9<sup>99</sup>", "$9.99"),
        ("<sup>$</sup>9<sup>99</sup>/mo", "$9.99/mo"),
        ("9,<sup>99</sup> €", "9,99 €"),
        ("1.299<sup>00</sup>&nbsp;€", "1.299,00 €"),
        ("49 <sup>90 €</sup>", "49.90 €"),
        ("<b>19</b><sup>.12</sup>", "19.12"),
        ("24<sup>95</sup>", "24.95"),
        ('£7<span class="price-cents">50</span>', "£7.50"),
        ('£7<span style="vertical-align: super">50</span>', "£7.50"),
        ("£7<small>50</small>", "£7.50"),
        ("19€<sup>90</sup>, 1.79<sup>9</sup> €", "19€90, 1.799 €"),
        ("1<sup>1</sup>/<sub>2</sub> in", "1 1/2 in"),
        ("<span>Menu 2</span><span>12.50</span>", "Menu 2 12.50"),
        (
            '<span>€19</span><span>5 left</span> <span>1</span><span lang="de">29</span>',
            "€19 5 left 129",
        ),
        ("<span>€29</span><span>€19</span>", "€29 €19"),
        (
            '<p>In stock</p><div style="display:none">Sold out</div><p class="d-none">Gone',
            "In stock",
        ),
        ('<p class="hidden md:block">Open daily', "Open daily"),
        ("<h3>Dogs?</h3><div hidden>Yes.</div>", "Dogs? > Yes."),
        ("<select><option selected>S 10 €<option>M 12 €</select>", "S 10 € / M 12 €"),
        ('<span data-cfemail="0160416c2f6564">[email protected]</span>', "a@m.de"),
        ("$49<sup>1</sup>", "$49 [1]"),
        ("4.90<sup>12</sup> €", "4.90 [12] €"),
        ("30<sup>1,2)</sup> days", "30 [1,2] days"),
        ("up to 500<sup>12</sup>", "up to 500 [12]"),
        ('$49<sup><a href="#gone">50</a></sup>', "$49 [50]"),
        (
            "20 m<sup>2</sup>, 10<sup>6</sup>, 2<sup>48</sup>, 1<sup>st</sup>",
            "20 m², 10⁶, 2⁴⁸, 1st",
        ),
        ("<del>29 EUR</del> <ins>19 EUR</ins>", "~~29 EUR~~ 19 EUR"),
        ("<s>$29<sup>99</sup> </s>$19", "~~$29.99~~ $19"),
        ('<span style="text-decoration:line-through">29</span> 19', "~~29~~ 19"),
        ('<span class="price--old">29</span> 19', "~~29~~ 19"),
        ('<style>.c3{text-decoration:line-through}</style><p><i class="c3">29</i> 19', "~~29~~ 19"),
        ('<span class="old-price"><s>29</s> 19</span>', "~~29~~ 19"),
        ("<del>Free returns. No fees.</del>", "~~Free returns.~~ ~~No fees.~~"),
        ('<span class="a">$29</span><span class="b">19</span>', "$29 19"),
        ('In stock<span hidden>Sold out</span><b style="display: none">0 €</b>', "In stock"),
        ('We take <img src="v.png" alt="Visa"><img alt="IMG_1.jpg">', "We take Visa"),
        ('Name: <input value="Ada"><input type="hidden" value="x">', "Name: Ada"),
        ("Size <select><option>S<option selected>M</select>", "Size M"),
        ('<input type="checkbox" checked>Gift wrap', "☒ Gift wrap"),
    ],
)
def test_markup_keeps_its_meaning(html, expected):
    assert text(html) == [expected]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (
            'Fill in <a href="../return form">this form</a>.',
            "Fill in [this form](https://shop.example/return%20form).",
        ),
        (
            '<a href="mailto:help@shop.example">Write to us</a>',
            "[Write to us](mailto:help@shop.example)",
        ),
        ('<a href="mailto:help@shop.example">help@shop.example</a>', "help@shop.example"),
        ('<a href="tel:+4930123">Call</a>', "[Call](tel:+4930123)"),
        ('<base href="/de/"><a href="agb">AGB</a>', "[AGB](https://shop.example/de/agb)"),
        (
            '<a href="#top">Up</a> <a href="javascript:go()">Go</a> <a href="http://[">On</a>',
            "Up Go On",
        ),
    ],
)
def test_a_link_keeps_its_address(html, expected):
    assert text(html, "https://shop.example/help/faq") == [expected]


def test_a_saved_page_finds_its_links_by_its_own_address():
    page = '<link rel="canonical" href="https://shop.example/a"><p><a href="/b">More</a>'

    assert text(page) == ["[More](https://shop.example/b)"]


def test_a_footnote_stands_in_place_of_its_mark():
    page = """<p>Free shipping<sup><a href="#n">7</a></sup> for $49<sup>2</sup>, 5 m<sup>2</sup></p>
    <p id="n">In Germany. <a href="#back">↩</a></p><p><sup>2</sup> plus VAT<br>Thanks</p>"""

    assert text(page)[0] == "Free shipping [In Germany.] for $49 [plus VAT], 5 m²"


def test_lists_keep_their_numbers():
    page = """<ol start="3"><li>Open<ol type="a"><li>Lid<li>Box</ol><li value="9">Close</ol>
    <ol reversed type="I"><li>Go<li>Stop</ol>"""

    assert text(page) == ["3. Open", "a. Lid", "b. Box", "9. Close", "II. Go", "I. Stop"]


def test_merged_cells_count_for_every_row():
    page = """<table><caption>Postage</caption><tr><th>Country<th>Service<th>Price
    <tr><td rowspan="2">Austria<td>Standard<td>6.90<tr><td>Express<td rowspan="0">14.90
    <tr><td>Belgium<td>Express</table>"""

    assert text(page) == [
        "Postage > Country: Austria | Service: Standard | Price: 6.90",
        "Postage > Country: Austria | Service: Express | Price: 14.90",
        "Postage > Country: Belgium | Service: Express | Price: 14.90",
    ]


@pytest.mark.parametrize(
    ("no", "yes", "expected"),
    [
        ('<img src="a.png" alt="No">', '<img src="b.png" alt="Yes">', ("No", "Yes")),
        ("<svg><title>No</title></svg>", '<svg aria-label="Yes"></svg>', ("No", "Yes")),
        ('<i class="fa fa-times"></i>', '<i class="bi bi-check-circle-fill"></i>', ("✗", "✓")),
        ('<img src="/i/cross.svg?v=2">', '<svg><use href="#icon-tick"/></svg>', ("✗", "✓")),
        ('<input type="checkbox">', '<input type="checkbox" checked>', ("☐", "☒")),
    ],
)
def test_ticks_in_a_table_are_read(no, yes, expected):
    page = f"<table><tr><td><th>Basic<th>Plus<tr><th>Phone<td>{no}<td>{yes}</table>"

    assert text(page) == ["Phone | Basic: {} | Plus: {}".format(*expected)]


def test_symbols_without_words_are_named_and_not_guessed():
    cell = '<td class="no-border"><img src="7f3a.png">'
    parsed = read(
        "a.html", f"<table><tr><th>What<th>Basic<th>Plus<tr><td>Phone{cell}{cell}</table>"
    )

    assert lines(parsed) == ["What | Basic | Plus", "Phone"]
    assert "without alt text" in parsed.warnings[0]


def test_a_table_of_labels_has_no_header_and_one_of_divs_has():
    labels = "<table><tr><th>Colour<td>Red<tr><th>Power<td>9 W<tr><th>Spare<td>7 W</table>"
    row = '<div role="row"><i role="{0}">{1}</i><i role="{0}">{2}</i></div>'.format
    divs = (
        f'<div role="table">{row("columnheader", "Hue", "Look")}{row("cell", "Red", "Matt")}</div>'
    )

    assert text(labels + divs) == [
        "Colour | Red",
        "Power | 9 W",
        "Spare | 7 W",
        "Hue: Red | Look: Matt",
    ]


def test_a_table_that_arranges_a_page_keeps_the_table_inside():
    inner = "<table><tr><th>Size<th>Price<tr><td>S<td>3</table>"

    assert text(f"<table><tr><td>Hello.<td><h2>Tea</h2>{inner}</table>") == [
        "Hello.",
        "Tea > Size: S | Price: 3",
    ]


def test_what_is_on_a_card_belongs_to_its_product():
    card = '<div class="card">{}<a href="/{}"><h3>{}</h3></a><h2>{}</h2></div>'.format
    page = f"<div>{card('', 'a', 'Desk', '$49')}{card('Sold out', 'b', 'Wall', '$20')}</div><p>Bye"

    assert text(page) == ["[Desk](/a) > $49", "[Wall](/b) > Sold out", "[Wall](/b) > $20", "Bye"]


def test_a_price_above_its_name_or_in_large_type_stays_with_its_product():
    dish = "<section><span>{}</span><h4>{}</h4><h2>from {} €</h2></section>".format

    assert text(dish("8,50", "Plain", 6) + dish("9,50", "Hot", 7)) == [
        *("Plain > 8,50", "Plain > from 6 €", "Hot > 9,50", "Hot > from 7 €"),
    ]


def test_each_tab_names_its_own_table():
    tab = '<button role="tab" aria-controls="{0}">{0}</button>'.format
    table = "<table><tr><th>Way<th>Price<tr><td>Post<td>{}</table>"
    panel = '<div role="tabpanel" id="{}" {}>' + table + "</div>"
    page = tab("DE") + tab("CH") + panel.format("DE", "", 4) + panel.format("CH", "hidden", 19)

    assert text(page) == ["DE > Way: Post | Price: 4", "CH > Way: Post | Price: 19"]


@pytest.mark.parametrize(
    "page",
    [
        "<table><tr><th>What<th>Basic<th>Pro</table><table><tr><td>SSO<td><td>Yes<tr><td>Users<td>3<td>9",
        "<table><tr><td>What<td><h3>Basic</h3><td><h3>Pro</h3>"
        "<tr><td>SSO<td><td>Yes<tr><td>Users<td>3<td>9",
        "".join(
            f'<div class="row"><div>{a}</div><div>{b}</div><div>{c}</div></div>'
            for a, b, c in [("What", "Basic", "Pro"), ("SSO", "", "Yes"), ("Users", 3, 9)]
        ),
    ],
)
def test_what_looks_like_one_table_is_one(page):
    assert text(page) == ["What: SSO | Pro: Yes", "What: Users | Basic: 3 | Pro: 9"]


def test_a_list_with_ticks_and_unknown_symbols_is_named():
    parsed = read("a.html", '<ul><li><i class="fa fa-check"></i>Mail<li><i class="k7"></i>Phone')

    assert (lines(parsed), "in a list" in parsed.warnings[0]) == (["- ✓ Mail", "- Phone"], True)


def test_a_plan_without_a_heading_is_named_by_its_first_line():
    plan = '<div class="plan"><div><i></i>{}</div><p>{}</p><ul><li>{}</ul></div>'.format

    assert text(plan("Free", "$0", "1 user") + plan("Pro", "$9", "5 users")) == [
        *("Free > $0", "Free > - 1 user", "Pro > $9", "Pro > - 5 users"),
    ]


@pytest.mark.parametrize(
    "body",
    [
        '<noscript>Turn on JavaScript.</noscript><div id="root">Loading…</div>',
        '<div id="__next"></div><footer>© 2026 Lamps</footer>',
        '<h1>Prices</h1><div id="widget">Wird geladen</div><p>© 2027 Lamps</p>',
        "<app-root>Wird geladen...</app-root>",
        "<p>Please enable JavaScript to see this page.</p>",
        "<noscript>This app needs JavaScript.</noscript><div>Help centre</div>",
    ],
)
def test_a_page_that_scripts_build_is_refused(body):
    with pytest.raises(Invalid, match="without JavaScript"):
        read("a.html", f"<title>Help</title>{body}{SCRIPT}")


def test_a_short_page_with_scripts_is_read_and_a_gap_in_a_long_one_is_named():
    short = read(
        "a.html", f'<noscript>No JavaScript</noscript><div id="app"><p>Open 9-17</div>{SCRIPT}'
    )
    long = read("a.html", f'<p>{"We sell lamps. " * 20}</p><div id="app">Loading...</div>{SCRIPT}')

    assert (lines(short), short.warnings) == (["Open 9-17"], ())
    assert "JavaScript loads" in long.warnings[0]
