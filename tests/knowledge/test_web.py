import gzip

import pytest

from deskhand.base.egress import Egress
from deskhand.base.errors import Invalid, UpstreamError
from deskhand.knowledge.web import FetchedPage, fetch, is_sitemap, sitemap_pages
from tests.support.loopback import Answer, Loopback


@pytest.fixture
async def egress(backend):
    client = Egress(backend.host)
    yield client
    await client.aclose()


def sitemap(addresses, root="urlset", entry="url"):
    entries = "".join(f"<{entry}><loc> {address} </loc></{entry}>" for address in addresses)
    namespace = "http://www.sitemaps.org/schemas/sitemap/0.9"
    return f'\n<?xml version="1.0"?><{root} xmlns="{namespace}">{entries}</{root}>'.encode()


async def test_an_address_is_encoded_as_typed_and_redirects_are_followed(egress, backend):
    answers = {
        "/gr%C3%B6%C3%9Fe%20x": Answer(301, headers={"Location": "faq"}),
        "/faq": Answer(200, b"Hi", {"Content-Type": "text/html; charset=latin-1"}),
    }
    backend.answer = lambda request: answers[request.path]

    fetched = await fetch(egress, f"{backend.url}/größe x#top")

    assert fetched == FetchedPage(f"{backend.url}/faq", b"Hi", "text/html", "latin-1")
    assert not is_sitemap(fetched)


async def test_a_redirect_to_a_server_that_is_not_allowed_is_not_followed(egress, backend):
    with Loopback() as other:
        backend.answer = Answer(302, headers={"Location": other.url})
        with pytest.raises(Invalid, match=r"redirects.*DESKHAND_ALLOW_HOSTS"):
            await fetch(egress, backend.url)
        assert other.requests == []


async def test_a_redirect_loop_ends(egress, backend):
    backend.answer = Answer(302, headers={"Location": "/"})
    with pytest.raises(UpstreamError, match="more than 10 times"):
        await fetch(egress, backend.url)


@pytest.mark.parametrize(("status", "permanent"), [(404, True), (429, False), (503, False)])
async def test_a_failure_says_whether_waiting_helps(egress, backend, status, permanent):
    backend.answer = Answer(status)
    with pytest.raises(UpstreamError, match=str(status)) as failure:
        await fetch(egress, backend.url)
    assert failure.value.permanent is permanent


async def test_an_index_gives_its_own_sites_pages_once_up_to_the_cap(egress, backend):
    site = backend.url
    with Loopback() as other:
        listed = [f"{site}/", f"{other.url}/b", f"{site}/a.gz", f"{site}/never"]
        files = {
            "/": sitemap(listed, "sitemapindex", "sitemap"),
            "/a.gz": gzip.compress(sitemap([other.url, *(f"{site}/{n}" for n in (1, 1, 2, 3))])),
        }
        backend.answer = lambda request: Answer(200, files[request.path])

        assert await sitemap_pages(egress, f"{site}/", 2) == [f"{site}/1", f"{site}/2"]
        assert other.requests == []


@pytest.mark.parametrize(
    "cause", ["DOCTYPE", "not valid XML", "not a sitemap", "no pages", "larger than 50 MB"]
)
async def test_a_bad_sitemap_is_refused_with_the_cause(egress, backend, cause):
    bodies = {
        "DOCTYPE": b'<!DOCTYPE urlset [<!ENTITY a "b">]><urlset>&a;</urlset>',
        "not valid XML": b"<urlset><url>",
        "not a sitemap": b"<html></html>",
        "no pages": sitemap([]),
    }
    backend.answer = Answer(200, bodies.get(cause) or gzip.compress(b"<urlset>" + bytes(2**26), 1))
    with pytest.raises(Invalid, match=cause):
        await sitemap_pages(egress, backend.url, 10)
