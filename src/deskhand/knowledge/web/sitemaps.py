"""The pages that a sitemap lists (sitemaps.org)."""

import asyncio
import re
import zlib
from collections import deque
from xml.parsers import expat

from yarl import URL

from deskhand.base.egress import Egress
from deskhand.base.errors import Invalid
from deskhand.knowledge.readers.limits import MAX_FILE_BYTES, MB
from deskhand.knowledge.web.pages import Fetched, fetch

MAX_SITEMAPS = 100
_MAX_ENTRIES = 50_000  # the protocol's limit for one file
_MAX_DEPTH = 20
_GZIP = b"\x1f\x8b"
_FIRST_ELEMENT = re.compile(rb"<(?![?!])(?:[\w-]+:)?(\w+)")
_COMMENT = re.compile(rb"<!--.*?-->", re.DOTALL)


def is_sitemap(fetched: Fetched) -> bool:
    try:
        head = _unpacked(fetched.data, 8192)
    except Invalid:
        return False
    root = _FIRST_ELEMENT.search(_COMMENT.sub(b"", head))
    return root is not None and root[1] in (b"urlset", b"sitemapindex")


async def sitemap_pages(egress: Egress, url: str, cap: int) -> list[str]:
    """The first `cap` pages on the sitemap's own site.

    If one sitemap of an index fails, all fails: a partial list would look like deleted pages.
    """
    pages: dict[str, None] = {}
    waiting, seen, site, count = deque([url]), {url}, None, 0
    while waiting and len(pages) < cap:
        if (count := count + 1) > MAX_SITEMAPS:
            raise Invalid(f"The index has more than {MAX_SITEMAPS} sitemaps. Add them one by one.")
        fetched = await fetch(egress, waiting.popleft())
        site = site or _site(fetched.url)
        is_index, addresses = await asyncio.to_thread(_listed, fetched, site)
        if is_index:
            waiting.extend(address for address in addresses if address not in seen)
            seen.update(addresses)
        else:
            pages.update(dict.fromkeys(addresses))
    if not pages:
        raise Invalid("The sitemap lists no pages on its own site.")
    return list(pages)[:cap]


def _listed(fetched: Fetched, site: str | None) -> tuple[bool, list[str]]:
    if not is_sitemap(fetched):
        raise Invalid("The address is not a sitemap. Most sites have theirs at /sitemap.xml.")
    xml = _unpacked(fetched.data, MAX_FILE_BYTES + 1)
    if len(xml) > MAX_FILE_BYTES:
        raise Invalid(f"Unpacked, the sitemap is larger than {MAX_FILE_BYTES // MB} MB.")
    entries = _Entries(xml.lstrip())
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


def _unpacked(data: bytes, most: int) -> bytes:
    if not data.startswith(_GZIP):
        return data[:most]
    try:
        return zlib.decompressobj(wbits=31).decompress(data, most)
    except zlib.error:
        raise Invalid("The sitemap's gzip file is damaged.") from None


class _Entries:
    """Streams through the XML, and builds no tree."""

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
