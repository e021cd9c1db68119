"""The checks made on saving a URL. Nothing here opens a connection."""

import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand.base.egress import Egress
from deskhand.base.errors import Invalid


def refusal(url, allow_hosts=""):
    with pytest.raises(Invalid) as caught:
        Egress(allow_hosts).check_url(url)
    return caught.value.message


@pytest.mark.parametrize(
    "url",
    [
        "https://api.example.com",
        "HTTPS://API.Example.com.:8443/a%2Fb?c=d@e#f",
        "https://bücher.example/",
        "https://1password.example/",
        "https://10.0.0.1.example.com/",
        "https://local.example.com/",
        "https://my_shop.example.com/",
    ],
)
def test_an_https_url_with_a_host_name_is_accepted(url):
    assert Egress("").check_url(url) is None


@pytest.mark.parametrize(
    "host",
    [
        "203.0.113.7",
        "11.0.0.1",
        "127.0.0.1.",
        "127.1",
        "2130706433",
        "0x7f000001",
        "0X7F.0.0.0X1",
        "0177.0.0.1",
        "0",
        "１２７。０。０。１",
        "[::1]",
        "[::ffff:127.0.0.1]",
    ],
)
def test_an_ip_address_is_refused_in_any_spelling(host):
    assert "not an IP address" in refusal(f"https://{host}/")


@pytest.mark.parametrize(
    "host", ["localhost", "LOCALHOST.", "app.localhost", "printer.local", "ｌocalhost"]
)
def test_a_local_name_is_refused(host):
    assert "is a local name" in refusal(f"https://{host}/")


@pytest.mark.parametrize(
    "url", ["", "api.example.com/x", "//api.example.com", "ftp://example.com", "file:///notes"]
)
def test_other_schemes_are_refused_even_for_a_listed_host(url):
    assert refusal(url, "example.com, api.example.com") == "The URL must start with https://."


@pytest.mark.parametrize(
    "origin",
    ["", "a b.example", "a..example", "a.example:99999", "a.example:0", "[::1", "a\\b", "%6cocal"],
)
def test_a_malformed_host_or_port_is_refused(origin):
    assert "no valid host and port" in refusal(f"https://{origin}/")


def test_a_line_break_is_refused_rather_than_dropped():
    assert "line break" in refusal("https://example.com/a\r\nb")


def test_credentials_in_a_url_are_refused_and_not_repeated():
    message = refusal("https://ann:hunter2@example.com/")
    assert "user name or password" in message
    assert "hunter2" not in message


@pytest.mark.parametrize(
    ("url", "entry"),
    [
        ("http://shop-api:8000/orders?key=hunter2", "shop-api:8000"),
        ("http://example.com/", "example.com:80"),
        ("https://localhost/", "localhost:443"),
        ("http://[0:0::1]:81/", "[::1]:81"),
    ],
)
def test_a_refusal_names_the_entry_that_lifts_it(url, entry):
    message = refusal(url)
    assert f"add {entry} to DESKHAND_ALLOW_HOSTS" in message
    assert "hunter2" not in message
    Egress(entry).check_url(url)


@pytest.mark.parametrize(
    ("allow_hosts", "url"),
    [
        ("shop-api", "http://shop-api:1234/"),
        (" other , Shop-API:8000 ,", "http://SHOP-api.:8000/"),
        ("::1", "http://[::1]:81/"),
        ("[0::1]", "http://[::1]:81/"),
        ("bücher.example", "http://xn--bcher-kva.example/"),
    ],
)
def test_an_entry_matches_however_the_host_is_written(allow_hosts, url):
    assert Egress(allow_hosts).check_url(url) is None


@pytest.mark.parametrize(
    "url", ["http://shop-api:8001/", "http://a.shop-api:8000/", "http://shop-api.example:8000/"]
)
def test_an_entry_covers_no_other_port_or_host(url):
    assert "DESKHAND_ALLOW_HOSTS" in refusal(url, "shop-api:8000")


@pytest.mark.parametrize(
    "entry",
    ["http://shop", "shop/orders", "*", "*.shop", "shop:", "shop:x", ":80", "a b", "a;b", "127.1"],
)
def test_a_bad_entry_is_reported_against_the_setting(entry):
    with pytest.raises(Invalid) as caught:
        Egress(f"fine:80,{entry}")
    assert caught.value.field == "DESKHAND_ALLOW_HOSTS"
    assert f'"{entry}"' in caught.value.message


@given(st.text("a1.:[]%@/\\?#-_ xü。\ud800") | st.text())
def test_any_text_is_either_accepted_or_invalid(text):
    with contextlib.suppress(Invalid):
        assert Egress("").check_url(f"https://{text}") is None
    try:
        Egress(text)
    except Invalid as error:
        assert error.field == "DESKHAND_ALLOW_HOSTS"


async def test_saving_refuses_a_name_with_any_private_address(egress_allowing, resolver):
    resolver.names["shop.test"] = ["11.0.0.1", "10.0.0.1"]
    with pytest.raises(Invalid, match=r"a private address.*add shop\.test:443 to DESKHAND_ALLOW"):
        await egress_allowing("").check_resolved("https://shop.test/")
    await egress_allowing("shop.test:443").check_resolved("https://shop.test/")


@pytest.mark.parametrize("host", ["public.test", "unknown.test"])
async def test_saving_accepts_a_public_name_or_an_unknown_one(egress_allowing, resolver, host):
    resolver.names["public.test"] = ["11.0.0.1"]
    assert await egress_allowing("").check_resolved(f"https://{host}/") is None
