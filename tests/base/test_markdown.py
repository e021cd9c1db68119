import re

import pytest

from deskhand.base.markdown import plain_to_html, to_html


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("**bold** and *slanted*", "<strong>bold</strong> and <em>slanted</em>"),
        ("2*3*4 and 2**3**4", "2*3*4 and 2**3**4"),
        ("**@shop**, **/help**", "<strong>@shop</strong>, <strong>/help</strong>"),
        ("**Bold *it***", "<strong>Bold <em>it</em></strong>"),
        ("***It* is bold**", "<strong><em>It</em> is bold</strong>"),
        ("**Total:**20", "<strong>Total:</strong>20"),
        ("**/build/** and **/a/**/b", "**/build/** and **/a/**/b"),
        ("<b>x</b>", "&lt;b&gt;x&lt;/b&gt;"),
        ("[x](javascript:alert(1))", "[x](javascript:alert(1))"),
    ],
)
def test_markup_stays_text(text, html):
    assert to_html(text) == f"<p>{html}</p>\n"


def test_an_image_is_only_a_link():
    html = to_html("![x](https://tracker.example/pixel.png)")

    assert "<img" not in html
    assert 'rel="noopener' in html


def test_a_models_usual_markdown_is_formatted():
    text = "## Plan\n1. **Tea**\n   - `hot`\n2. ~~Milk~~\n\n---\n| a |\n|--|\n| [b](tel:1) |"
    text += "\n```sh\nls\n```"

    tags = " ".join(re.findall(r"<(\w+)", to_html(text)))

    assert tags == "h2 ol li strong ul li code li s hr table thead tr th tbody tr td a pre code"


@pytest.mark.parametrize("mark", ["**", "*", "_", "***"])
def test_emphasis_is_no_part_of_an_address(mark):
    html = to_html(f"See {mark}https://a.example/returns/{mark}.")

    assert re.findall('href="(.*?)"', html) == ["https://a.example/returns/"]
    assert re.sub("<.*?>", "", html) == "See https://a.example/returns/.\n"


@pytest.mark.parametrize(
    ("text", "bullets"),
    [
        ("Options:\n\n*   **30 days** to return\n*   Free shipping", 2),
        ("* 2 kettles\n* $20\n* 9:00-17:00", 3),
        ("* Order 7\n  * 2 kettles\n* Order 8", 3),
        ("* 3\n* 1.19", 0),
        ("Price: 80 EUR\n* 4 nights\n* 2 rooms", 0),
        ("A room\n* 4 nights\n* 2 rooms\n= 640 EUR", 0),
        ("- Rp 20.000\n- Tea", 0),
        ("- eur 20\n- Tea", 0),
    ],
)
def test_a_marker_becomes_a_bullet_unless_it_may_be_a_sign(text, bullets):
    assert to_html(text).count("<li>") == bullets


def test_a_list_of_any_depth_keeps_its_end():
    assert "x39" in to_html("\n".join(f"{'  ' * depth}- x{depth}" for depth in range(40)))


@pytest.mark.parametrize("render", [to_html, plain_to_html])
@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("Track it (https://a.example/t?id=7&amp=%41).", "https://a.example/t?id=7&amp;amp=%41"),
        ("请看https://a.example/7。谢谢", "https://a.example/7"),
        ("Ask <anna@x.de>", "mailto:anna@x.de"),
        ("At www.shop.com/a, or ftp://x.de", "http://www.shop.com/a"),
        ('https://a.example/"onclick="x"', "https://a.example/&quot;onclick=&quot;x"),
    ],
)
def test_an_address_becomes_a_link(render, text, address):
    assert re.findall('href="(.*?)"', render(text)) == [address]


def test_each_block_has_its_own_direction_where_some_text_runs_from_the_right():
    html = to_html("Hello.\n\n- אחד\n- שניים")
    assert re.findall(r'<(\w+) dir="auto"', html) == ["p", "ul"]
