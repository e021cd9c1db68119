from urllib.parse import parse_qsl, unquote, urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from yarl import URL

from deskhand.base.errors import Invalid
from deskhand.tools.templates import RenderError, UrlTemplate

ORIGIN = "https://shop.example"
TRICKY = st.sampled_from(["/", "..", "?", "#", "&x=", "+", " ", "%2F", "%", "\\", "ü"])
TEXTS = st.lists(st.text(max_size=4) | TRICKY, max_size=5).map("".join)
OUTPUTS = [
    "{{ v }}",
    "{{ v | url_encode }}",
    "{{ v | url_encode | replace: '+', '%20' }}",
    "{{ v | url_encode | strip | append: '' }}",
    "{{ v | replace: ' ', '%20' | replace: '#', '%23' }}",
    "{% echo v | url_encode %}",
    "{% cycle v, 'other' %}",
    "{% liquid\n assign w = v | url_encode\n echo w %}",
    "{% capture w %}{{ v }}{% endcapture %}{{ w }}",
    "{% capture w %}{{ v }}{% endcapture %}{{ w | url_encode }}",
    "{% capture w %}{{ v | url_encode }}{% endcapture %}{{ w }}",
    "{% for i in (1..1) %}{% if v %}{{ v }}{% endif %}{% endfor %}",
]


def url(rest, **values):
    return UrlTemplate(ORIGIN + rest, {"absent", *values}).render(values)


@pytest.mark.parametrize("output", OUTPUTS)
@settings(max_examples=30)
@given(text=TEXTS.filter(lambda text: text not in ("", ".", "..")))
def test_any_string_survives_in_the_path(output, text):
    rendered = url(f"/a/{output}/b", v=text)
    parts = urlsplit(rendered)
    assert [unquote(each) for each in parts.path.split("/")] == ["", "a", text, "b"]
    assert (parts.query, parts.fragment) == ("", "")
    assert rendered.isascii() and str(URL(rendered, encoded=True)) == rendered


@pytest.mark.parametrize("output", [*OUTPUTS, "{{ v | replace: ' ', '+' }}"])
@settings(max_examples=30)
@given(text=TEXTS)
def test_any_string_survives_in_the_query(output, text):
    query = urlsplit(url(f"/?a={output}&b=1", v=text)).query
    assert parse_qsl(query, keep_blank_values=True) == [("a", text), ("b", "1")]


@pytest.mark.parametrize(
    ("rest", "value", "expected"),
    [
        ("/orders/{{ v }}", "RE/26 #7", "/orders/RE%2F26%20%237"),
        ("/{{ v | url_encode }}", "a b+c", "/a%20b%2Bc"),
        ("/größe 1/%2F?q=ä b&p=5%#top\n", 0, "/gr%C3%B6%C3%9Fe%201/%2F?q=%C3%A4%20b&p=5%25"),
        ("?like=%{{ v }}%", "41", "/?like=%2541%25"),
        ("/?a={{ absent }}&b={{ v }}", False, "/?a=&b=false"),
        ("/x{% if absent %}?a={{ absent }}{% endif %}/{{ v }}", 0, "/x/0"),
        ("/?ids={{ v }}", [1, 2], "/?ids=1%2C2"),
        ("/?id={{ v | join: '&id=' }}", [1, "&"], "/?id=1&id=%26"),
        ("/{{ v | split: '/' | join: '/' }}", "a b/c", "/a%20b/c"),
        ("/?f={{ v | json }}", {"a": 1}, "/?f=%7B%22a%22%3A1%7D"),
        ("/?tel={{ v | prepend: '+' }}", 49, "/?tel=%2B49"),
        ("/?q={{ v | append: ' & Co #1' }}", "A", "/?q=A%20%26%20Co%20%231"),
        ("/{% capture q %}a={{ v }}&b=2{% endcapture %}?{{ q }}", "&", "/?a=%26&b=2"),
        (
            "/x{% assign s = '?' %}"
            "{% for i in v %}{{ s }}i={{ i }}{% assign s = '&' %}{% endfor %}",
            [1, 2],
            "/x?i=1&i=2",
        ),
    ],
)
def test_a_url_comes_out_ready_to_send(rest, value, expected):
    assert url(rest, v=value) == ORIGIN + expected


@pytest.mark.parametrize(
    ("rest", "value"),
    [
        ("/orders/{{ id }}", ""),
        ("/orders/{{ id }}", None),
        ("/orders/{{ id }}", ".."),
        ("/orders/{{ id }}/items", "."),
        ("/orders/{{ id }}.json", ""),
        ("/orders/{{ id }}{{ id }}", "."),
        ("/orders/%2E{{ id }}", "."),
        ("/orders/{{ id | url_encode }}", ".."),
        ("/orders/{{ id | default: '' }}", None),
        ("/orders/{{ 'A-' | append: id }}", ""),
        ("/orders/{{ id | replace: '-', '/' }}", "..-admin"),
        ("/orders/{{ id | replace: '-', '/' }}", "-"),
        ("/orders/{{ id | split: '/' | join: '/' }}", "a/../b"),
    ],
)
def test_a_path_value_cannot_lead_to_another_resource(rest, value):
    with pytest.raises(RenderError, match="'id'"):
        url(rest, id=value)


def test_a_probe_may_leave_variables_empty():
    template = UrlTemplate(ORIGIN + "/orders/{{ id }}?a={{ id }}", ["id"])
    assert template.render({}, allow_empty=True) == ORIGIN + "/orders/?a="


@pytest.mark.parametrize(
    ("source", "origin"),
    [
        (" HTTPS://Bücher.example:443/{{ v }}", "https://xn--bcher-kva.example"),
        ("http://shop_api:8000?a={{ v }}", "http://shop_api:8000"),
        ("http://[2001:db8::1]:81", "http://[2001:db8::1]:81"),
    ],
)
def test_the_origin_is_fixed(source, origin):
    template = UrlTemplate(source, ["v"])
    assert template.origin == origin
    assert template.render({"v": "@other.example"}).startswith(origin + "/")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("{{ v }}", "column 1: Scheme, host and port"),
        ("http{{ v }}://shop.example/", "column 5: Scheme, host and port"),
        ("https://{{ v }}.example/", "column 9: Scheme, host and port"),
        ("https://shop.example:{{ v }}/", "column 22: Scheme, host and port"),
        ("https://shop.example{{ v }}", "column 21: Scheme, host and port"),
        ("https://shop.example{% if v %}/a{% endif %}", "column 21: Scheme, host and port"),
        ("shop.example/{{ v }}", "must start with https://"),
        ("ftp://shop.example/", "must start with https://"),
        ("https://me:pw@shop.example/", "basic authentication"),
        ("https://shop.example:port/", "host or port is not valid"),
        ("https://shop example/", "host or port is not valid"),
        ("https:///a", "host or port is not valid"),
        ("https://shop.example/#{{ v }}", "column 23: Nothing after '#'"),
    ],
)
def test_a_bad_url_is_refused_on_saving(source, message):
    with pytest.raises(Invalid, match=message):
        UrlTemplate(source, ["v"])
