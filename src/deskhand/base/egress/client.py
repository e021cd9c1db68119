"""The HTTP client that guards against server-side request forgery (SSRF)."""

import asyncio
import socket
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager

import aiohttp
from aiohttp.abc import AbstractResolver
from multidict import CIMultiDict, CIMultiDictProxy

from deskhand.base.egress.addresses import why_not_public
from deskhand.base.egress.connections import ConnectionPools
from deskhand.base.egress.interface import EgressError, InboundResponse, OutboundRequest
from deskhand.base.egress.policy import HostPolicy
from deskhand.base.egress.transfer import Transfer
from deskhand.base.errors import Invalid

_LOOKUP_SECONDS = 3


class StreamedResponse:
    """A response whose head has arrived. The request's deadline and size limit still apply."""

    def __init__(self, transfer: Transfer, response: aiohttp.ClientResponse) -> None:
        self._transfer = transfer
        self._response = response
        self.status = response.status
        self.reason = _storable(response.reason or "")
        self.headers: Mapping[str, str] = CIMultiDictProxy(
            CIMultiDict(
                [(_storable(name), _storable(value)) for name, value in response.headers.items()]
            )
        )

    async def chunks(self) -> AsyncIterator[bytes]:
        """Yield the body as it arrives, decompressed whatever Content-Encoding says."""
        while chunk := await self._transfer.read(self._response):
            yield chunk

    async def whole(self) -> InboundResponse:
        body = b"".join([chunk async for chunk in self.chunks()])
        charset = _storable(self._response.charset or "") or None
        content_type = self.headers.get("Content-Type", "").partition(";")[0].strip().lower()
        return InboundResponse(self.status, self.reason, self.headers, body, charset, content_type)


class Egress:
    """Calls public HTTPS hosts, and those in `allow_hosts` (the text of DESKHAND_ALLOW_HOSTS)."""

    def __init__(self, allow_hosts: str, resolver: AbstractResolver | None = None) -> None:
        self._policy = HostPolicy(allow_hosts)
        self._connections = ConnectionPools(resolver)

    def check_url(self, url: str) -> None:
        """Raise Invalid if the URL's text alone rules it out."""
        self._policy.admit(url)

    async def check_resolved(self, url: str) -> None:
        """Check a URL before saving it: also that its name leads to public addresses."""
        destination = self._policy.admit(url)
        if destination.listed:
            return
        try:
            async with asyncio.timeout(_LOOKUP_SECONDS):
                answers = await self._connections.resolver().resolve(
                    destination.host, destination.port, family=socket.AF_UNSPEC
                )
        except OSError:
            return  # the name may not exist yet, and every connection is judged anyway
        for answer in answers:
            if reason := why_not_public(answer["host"]):
                raise Invalid(destination.address_refusal(reason))

    async def send(self, request: OutboundRequest) -> InboundResponse:
        """Send a request, or raise EgressError. Any status is a response, even a redirect."""
        async with self.stream(request) as response:
            return await response.whole()

    @asynccontextmanager
    async def stream(self, request: OutboundRequest) -> AsyncIterator[StreamedResponse]:
        """Send a request, and yield the response as soon as its head has arrived."""
        try:
            destination = self._policy.admit(request.url)
        except Invalid as refusal:
            raise EgressError(refusal.message, kind="refused", sent=False) from None
        transfer = Transfer(request, destination, self._connections)
        async with await transfer.start() as response:
            yield StreamedResponse(transfer, response)

    async def aclose(self) -> None:
        await self._connections.aclose()


def _storable(text: str) -> str:
    """Replace the lone surrogates that aiohttp makes of bad UTF-8. No database accepts them."""
    return text.encode(errors="surrogateescape").decode(errors="replace")
