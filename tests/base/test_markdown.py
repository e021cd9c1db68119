import pytest

from deskhand.base.markdown import to_html


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("**bold** and *slanted*", "<strong>bold</strong> and <em>slanted</em>"),
        ("2*3*4 and 2**3**4", "2*3*4 and 2**3**4"),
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
