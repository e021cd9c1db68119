"""The HTTP clients that the providers' SDKs send through."""

from functools import partial

import httpx2

from deskhand.llm.providers.endpoint import CHAT_COMPLETIONS, Endpoint

_SENT_HEADERS = ("accept", "content-type", "content-length", "host")


class HttpClients:
    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._shared: dict[str, httpx2.AsyncClient] = {}  # one for each provider

    def to(self, endpoint: Endpoint) -> httpx2.AsyncClient:
        assert endpoint.trusted, "An address that an account chose has to go through Egress."
        if endpoint.provider not in self._shared:
            self._shared[endpoint.provider] = self._client(endpoint)
        return self._shared[endpoint.provider]

    def _client(self, endpoint: Endpoint) -> httpx2.AsyncClient:
        foreign = endpoint.provider == CHAT_COMPLETIONS
        return httpx2.AsyncClient(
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
