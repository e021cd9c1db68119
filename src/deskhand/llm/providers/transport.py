"""The HTTP clients that the providers' SDKs send through."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack
from functools import partial

import httpx2

from deskhand.base.egress import Egress, OutboundRequest
from deskhand.llm.providers.endpoint import CHAT_COMPLETIONS, Endpoint

MAX_RESPONSE_BYTES = 32 * 1024 * 1024  # a stream spends some 250 bytes on each token
_SENT_HEADERS = ("accept", "content-type", "content-length", "host")


class HttpClients:
    def __init__(self, egress: Egress, timeout: float) -> None:
        self._egress = egress
        self._timeout = timeout
        self._shared: dict[str, httpx2.AsyncClient] = {}  # one for each provider

    def to(self, endpoint: Endpoint) -> httpx2.AsyncClient:
        if not endpoint.trusted:
            # It holds no socket of its own, so nobody has to close it.
            transport = _ThroughEgress(self._egress, self._timeout)
            return self._client(endpoint, transport)
        if endpoint.provider not in self._shared:
            self._shared[endpoint.provider] = self._client(endpoint, None)
        return self._shared[endpoint.provider]

    def _client(
        self, endpoint: Endpoint, transport: httpx2.AsyncBaseTransport | None
    ) -> httpx2.AsyncClient:
        foreign = endpoint.provider == CHAT_COMPLETIONS
        return httpx2.AsyncClient(
            transport=transport,
            trust_env=transport is None,
            timeout=httpx2.Timeout(self._timeout, connect=10),
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=100),
            event_hooks={"request": [partial(_only_own_headers, endpoint.key)] if foreign else []},
        )

    async def aclose(self) -> None:
        while self._shared:
            await self._shared.popitem()[1].aclose()


async def _only_own_headers(key: str | None, request: httpx2.Request) -> None:
    """OpenAI's SDK adds headers from the environment, which are meant for OpenAI alone."""
    headers = {name: request.headers[name] for name in _SENT_HEADERS if name in request.headers}
    headers["user-agent"] = "Deskhand"
    if key:
        headers["authorization"] = f"Bearer {key}"
    request.headers = httpx2.Headers(headers)


class _ThroughEgress(httpx2.AsyncBaseTransport):
    def __init__(self, egress: Egress, timeout: float) -> None:
        self._egress = egress
        self._timeout = timeout

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        outbound = OutboundRequest(
            method=request.method,
            url=str(request.url),
            headers={
                name: value
                for name, value in request.headers.items()
                if name not in ("host", "content-length")
            },
            body=await request.aread(),
            timeout=self._timeout,
            max_bytes=MAX_RESPONSE_BYTES,
        )
        connection = AsyncExitStack()
        response = await connection.enter_async_context(self._egress.stream(outbound))
        # Egress has decoded the body already.
        headers = [
            (name.encode(errors="replace"), value.encode(errors="replace"))
            for name, value in response.headers.items()
            if name.lower() not in ("content-encoding", "content-length")
        ]
        body = _Body(response.chunks(), connection)
        return httpx2.Response(response.status, headers=headers, stream=body)


class _Body(httpx2.AsyncByteStream):
    def __init__(self, chunks: AsyncIterator[bytes], connection: AsyncExitStack) -> None:
        self._chunks = chunks
        self._connection = connection

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self._chunks

    async def aclose(self) -> None:
        await self._connection.aclose()
