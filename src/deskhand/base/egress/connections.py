"""Connection pools, the last check before a socket is opened, and how far a request got."""

import asyncio
import socket
import ssl
from dataclasses import dataclass
from importlib.metadata import version
from types import SimpleNamespace

import aiohttp
from aiohttp.abc import AbstractResolver

from deskhand.base.egress.addresses import why_not_public
from deskhand.base.fairness import current_account

MAX_CONNECTIONS_PER_HOST = 128
_MAX_HEADER_BYTES = 32_768  # real Content-Security-Policy headers pass aiohttp's 8 KB


class AddressRefused(OSError):
    """Raised in place of opening a socket to an address that is not public.

    All have the same text, or the connector would merge several into a plain OSError.
    """

    def __init__(self, reason: str) -> None:
        super().__init__("The address is not public.")
        self.reason = reason


def _public_socket(candidate: aiohttp.AddrInfoType) -> socket.socket:
    """Open a socket if the very address to be dialled is public. This stops DNS rebinding."""
    family, kind, protocol, _, address = candidate
    if reason := why_not_public(str(address[0])):
        raise AddressRefused(reason)
    return socket.socket(family, kind, protocol)


class ConnectionPools:
    """The aiohttp sessions. Each is made on first use, because it needs a running loop."""

    def __init__(self, resolver: AbstractResolver | None) -> None:
        self._resolver = resolver
        self._sessions: dict[tuple[int | None, bool, bool], aiohttp.ClientSession] = {}
        self._tls: ssl.SSLContext | None = None
        self._loading_tls = asyncio.Lock()

    def resolver(self) -> AbstractResolver:
        return self._resolver or aiohttp.ThreadedResolver()

    def session(self, *, listed: bool, keep_alive: bool) -> aiohttp.ClientSession:
        # A pool for each account, or one could take all connections to a host that many use.
        key = (current_account.get(), listed, keep_alive)
        if key not in self._sessions:
            connector = aiohttp.TCPConnector(
                resolver=self.resolver(),
                socket_factory=None if listed else _public_socket,
                force_close=not keep_alive,
                limit=0,  # under a shared limit, one stalled host would starve the others
                limit_per_host=MAX_CONNECTIONS_PER_HOST,
            )
            self._sessions[key] = aiohttp.ClientSession(
                connector=connector,
                headers={
                    "User-Agent": f"Deskhand/{version('deskhand')}",
                    "Accept-Encoding": "gzip, deflate",
                },
                skip_auto_headers=["Content-Type"],
                cookie_jar=aiohttp.DummyCookieJar(),
                trust_env=False,  # a proxy would dial addresses that we never see
                timeout=aiohttp.ClientTimeout(),  # each transfer has its own deadline
                max_field_size=_MAX_HEADER_BYTES,
                trace_configs=[_progress_tracing()],
            )
        return self._sessions[key]

    async def tls(self) -> ssl.SSLContext:
        """Return a context that trusts the system's CAs, or SSL_CERT_FILE and SSL_CERT_DIR."""
        async with self._loading_tls:
            if self._tls is None:
                self._tls = await asyncio.to_thread(ssl.create_default_context)
                self._tls.set_alpn_protocols(["http/1.1"])
            return self._tls

    async def aclose(self) -> None:
        while self._sessions:
            _, session = self._sessions.popitem()
            await session.close()


@dataclass
class TransferProgress:
    """How far a request got, which decides what its failure means."""

    reused_connection: bool = False
    sent: bool = False
    status: int | None = None


def _progress_tracing() -> aiohttp.TraceConfig:
    """Return the hooks that fill in a request's `trace_request_ctx`, a TransferProgress."""

    async def note_reuse(_session: object, context: SimpleNamespace, _event: object) -> None:
        context.trace_request_ctx.reused_connection = True

    async def note_sending(_session: object, context: SimpleNamespace, _event: object) -> None:
        context.trace_request_ctx.sent = True

    tracing = aiohttp.TraceConfig()
    tracing.on_connection_reuseconn.append(note_reuse)
    tracing.on_request_headers_sent.append(note_sending)  # fires before the first byte is written
    return tracing
