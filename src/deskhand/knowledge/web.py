"""Fetches knowledge from the web: single pages, and the pages of a sitemap (sitemaps.org)."""

import asyncio
import re
import zlib
from collections import deque
from dataclasses import dataclass, field
from xml.parsers import expat

from yarl import URL

from deskhand.base.egress import Egress, EgressError, InboundResponse, OutboundRequest
from deskhand.base.errors import Invalid, UpstreamError
from deskhand.base.retry import parse_retry_after
from deskhand.knowledge.readers.limits import MAX_FILE_BYTES, MB

MAX_REDIRECTS = 10
_TIMEOUT = 60
_REDIRECTS = (301, 302, 303, 307, 308)
_ADVICE = {
    401: "The page needs a login. Upload it as a file instead.",
    403: "The site refuses Deskhand, or the page needs a login. Upload it as a file instead.",
    404: "Check the address.",
}

MAX_SITEMAPS = 100
_MAX_ENTRIES = 50_000  # the protocol's limit for one file
_MAX_DEPTH = 20
_GZIP = b"\x1f\x8b"
_FIRST_ELEMENT = re.compile(rb"<(?![?!])(?:[\w-]+:)?(\w+)")
_COMMENT = re.compile(rb"<!--.*?-->", re.DOTALL)


@dataclass(frozen=True)
class FetchedPage:
    url: str  # after redirects
    data: bytes = field(repr=False)
    content_type: str
    charset: str | None


async def fetch(egress: Egress, url: str) -> FetchedPage:
    """Fetch a page. Redirects are followed here, so that egress judges every hop.

    Raise Invalid if the address is ruled out, and UpstreamError if the site fails.
    """
    egress.check_url(url.strip())
    address = _resolve(URL(), url)
    for hop in range(MAX_REDIRECTS + 1):
        response = await _get(egress, address, redirected=hop > 0)
        if response.status == 200:
            return FetchedPage(str(address), response.body, response.content_type, response.charset)
        if response.status not in _REDIRECTS or "Location" not in response.headers:
            raise _status_error(address, response)
        address = _resolve(address, response.headers["Location"])
    raise UpstreamError(
        f"The address redirects more than {MAX_REDIRECTS} times. It may need cookies or a login.",
        permanent=True,
    )


def _resolve(base: URL, reference: str) -> URL:
    try:
        return base.join(URL(reference.strip())).with_fragment(None)
    except ValueError:
        raise Invalid("The address, or the one that it redirects to, is not a valid URL.") from None


async def _get(egress: Egress, address: URL, *, redirected: bool) -> InboundResponse:
    request = OutboundRequest(
        "GET",
        str(address),
        {"Accept": "text/html, */*;q=0.8"},
        timeout=_TIMEOUT,
        max_bytes=MAX_FILE_BYTES,
        repeatable=True,
    )
    try:
        return await egress.send(request)
    except EgressError as error:
        if error.kind == "refused":
            lead = "The address redirects to one that is refused. " if redirected else ""
            raise Invalid(lead + error.message) from None
        if error.kind == "too_large":
            raise Invalid(f"The page is larger than {MAX_FILE_BYTES // MB} MB.") from None
        raise UpstreamError(error.message, permanent=error.kind in ("tls", "protocol")) from None


def _status_error(address: URL, response: InboundResponse) -> UpstreamError:
    status, wait = response.status, parse_retry_after(response.headers)
    return UpstreamError(
        f"{address.host} answered with status {status}. {_ADVICE.get(status, '')}".strip(),
        permanent=status < 500 and status not in (408, 429),
        retry_after=wait and min(wait, 3600),
    )


def is_sitemap(fetched: FetchedPage) -> bool:
    try:
        head = _decompress(fetched.data, 8192)
    except Invalid:
        return False
    root = _FIRST_ELEMENT.search(_COMMENT.sub(b"", head))
    return root is not None and root[1] in (b"urlset", b"sitemapindex")


async def sitemap_pages(egress: Egress, url: str, cap: int) -> list[str]:
    """Return the first `cap` pages that a sitemap lists on its own site.

    If one sitemap of an index fails, all fails: a partial list would look like deleted pages.
    """
    pages: dict[str, None] = {}
    waiting, seen, site, count = deque([url]), {url}, None, 0
    while waiting and len(pages) < cap:
        if (count := count + 1) > MAX_SITEMAPS:
            raise Invalid(f"The index has more than {MAX_SITEMAPS} sitemaps. Add them one by one.")
        fetched = await fetch(egress, waiting.popleft())
        site = site or _site(fetched.url)
        is_index, addresses = await asyncio.to_thread(_parse_sitemap, fetched, site)
        if is_index:
            waiting.extend(address for address in addresses if address not in seen)
            seen.update(addresses)
        else:
            pages.update(dict.fromkeys(addresses))
    if not pages:
        raise Invalid("The sitemap lists no pages on its own site.")
    return list(pages)[:cap]


def _parse_sitemap(fetched: FetchedPage, site: str | None) -> tuple[bool, list[str]]:
    if not is_sitemap(fetched):
        raise Invalid("The address is not a sitemap. Most sites have theirs at /sitemap.xml.")
    xml = _decompress(fetched.data, MAX_FILE_BYTES + 1)
    if len(xml) > MAX_FILE_BYTES:
        raise Invalid(f"Unpacked, the sitemap is larger than {MAX_FILE_BYTES // MB} MB.")
    entries = _SitemapParser(xml.lstrip())
    addresses = [entry.strip().partition("#")[0] for entry in entries.locations]
    if fetched.url.startswith("https:"):  # sitemaps often outlive a site's move to HTTPS
        addresses = [re.sub("^http:", "https:", address) for address in addresses]
    own = dict.fromkeys(address for address in addresses if _site(address) == site)
    return entries.is_index, list(own)


def _site(address: str) -> str | None:
    try:
        url = URL(address)
        if url.scheme not in ("http", "https") or not url.host:
            return None
        return f"{url.host.removeprefix('www.')}:{'' if url.is_default_port() else url.port}"
    except ValueError:
        return None


def _decompress(data: bytes, max_bytes: int) -> bytes:
    if not data.startswith(_GZIP):
        return data[:max_bytes]
    try:
        return zlib.decompressobj(wbits=31).decompress(data, max_bytes)
    except zlib.error:
        raise Invalid("The sitemap's gzip file is damaged.") from None


class _SitemapParser:
    """Collects a sitemap's locations as it streams through the XML, and builds no tree."""

    def __init__(self, xml: bytes) -> None:
        self.locations: list[str] = []
        self.is_index = False
        self._path: list[str] = []
        self._text: list[str] = []
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartDoctypeDeclHandler = self._refuse_doctype
        parser.StartElementHandler = self._start
        parser.CharacterDataHandler = self._text.append
        parser.EndElementHandler = self._end
        try:
            parser.Parse(xml, True)
        except (expat.ExpatError, ValueError, LookupError) as error:
            raise Invalid(f"The sitemap is not valid XML: {error}.") from None

    def _refuse_doctype(self, *_: object) -> None:
        raise Invalid("The sitemap has a DOCTYPE, which can define entities. Remove it.")

    def _start(self, name: str, _attributes: object) -> None:
        self._path.append(name.rpartition(":")[2])
        self._text.clear()
        self.is_index = self._path[0] == "sitemapindex"
        if len(self._path) > _MAX_DEPTH:
            raise Invalid(f"The sitemap's elements are nested more than {_MAX_DEPTH} deep.")

    def _end(self, _name: str) -> None:
        # An image's <loc> lies one level deeper.
        if self._path[2:] == ["loc"] and len(self.locations) < _MAX_ENTRIES:
            self.locations.append("".join(self._text))
        self._path.pop()
