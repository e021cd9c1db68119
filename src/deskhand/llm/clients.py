"""Makes the HTTP clients for the server's own requests: models, embedders, transcriber and hub.

They go to addresses that the operator set, and so are trusted. An address that an account or a
customer chose goes through `base.egress` instead. Every client made here:

- uses the proxy in HTTP_PROXY or HTTPS_PROXY, except for the hosts in NO_PROXY;
- verifies TLS against the system's authorities, or those in SSL_CERT_FILE;
- gives up on connecting after ten seconds, and leaves the deadline of a request to its caller;
- has no limit on connections, so that no turn queues behind another.

Only the hub and the transcriber may redirect. A model's redirect is an error that names a setting.
"""

import socket
from collections.abc import Mapping
from contextvars import ContextVar
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.request import getproxies

import aiohttp

if TYPE_CHECKING:
    import httpx2

USER_AGENT = "Deskhand"
_CONNECT_SECONDS = 10
_KEEP_SECONDS = 4  # servers drop an idle connection at 5
_opened: ContextVar[list[socket.socket]] = ContextVar("opened")  # for the request under way


def new_session() -> aiohttp.ClientSession:
    """Make a session for the requests that we write ourselves. Call it on the event loop."""
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(
            limit=0, keepalive_timeout=_KEEP_SECONDS, socket_factory=_open_socket
        ),
        timeout=aiohttp.ClientTimeout(sock_connect=_CONNECT_SECONDS),
        headers={"User-Agent": USER_AGENT},
        cookie_jar=aiohttp.DummyCookieJar(),
        trust_env=_has_proxy(),
    )


def httpx_options(read_seconds: float) -> dict[str, Any]:
    """Return the arguments of an httpx client, for a library that sends through nothing else."""
    import httpx2  # slow to load, and many servers never need it

    return {
        "timeout": httpx2.Timeout(read_seconds, connect=_CONNECT_SECONDS),
        "limits": httpx2.Limits(max_connections=None, max_keepalive_connections=100),
    }


class HttpClients:
    """Owns the connections of remote models, so that a model can be dropped while it is in use."""

    def __init__(self, timeout: float) -> None:
        self.timeout = timeout
        self._session: aiohttp.ClientSession | None = None
        self._sdk_clients: dict[str, httpx2.AsyncClient] = {}

    async def post(
        self, url: str, headers: Mapping[str, str], body: bytes
    ) -> aiohttp.ClientResponse:
        """Send a request, and again if its kept-alive connection turns out to be dead.

        llama.cpp's server announces that it keeps a connection, and closes it after each stream.
        """
        if not self._session:
            self._session = new_session()
        while True:  # each round uses up one of the kept connections
            _opened.set(opened := list[socket.socket]())
            try:
                return await self._session.post(
                    url, data=body, headers=headers, allow_redirects=False
                )
            except aiohttp.ClientConnectorError:
                raise
            except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError, ConnectionResetError):
                if opened:
                    raise

    def for_sdk(self, provider: str) -> "httpx2.AsyncClient":
        """Return the client that a provider's SDK sends through. This blocks: use a thread."""
        import httpx2

        if provider not in self._sdk_clients:
            self._sdk_clients[provider] = httpx2.AsyncClient(**httpx_options(self.timeout))
        return self._sdk_clients[provider]

    async def aclose(self) -> None:
        if self._session:
            await self._session.close()
        while self._sdk_clients:
            await self._sdk_clients.popitem()[1].aclose()


def _open_socket(address: aiohttp.AddrInfoType) -> socket.socket:
    """Note that the request does not reuse a connection. Tracing would slow every request down."""
    new = socket.socket(*address[:3])
    _opened.get([]).append(new)
    return new


@cache
def _has_proxy() -> bool:
    """Look for a proxy once. With `trust_env`, aiohttp looks at every request, in a thread."""
    return bool(getproxies().keys() & {"http", "https"})
