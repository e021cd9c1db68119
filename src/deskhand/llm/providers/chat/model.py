"""One streamed request to a Chat Completions server."""

import asyncio
import json
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from functools import cache
from urllib.request import getproxies

import aiohttp

from deskhand.base.egress import Egress, EgressError, OutboundRequest
from deskhand.base.errors import UpstreamError
from deskhand.base.jsontext import compact_json
from deskhand.base.retry import parse_retry_after
from deskhand.llm.interface import ModelReply, ModelRequest, OnText
from deskhand.llm.providers import wording
from deskhand.llm.providers.chat.reply import Assembly
from deskhand.llm.providers.chat.request import body_of
from deskhand.llm.providers.endpoint import Endpoint

_MAX_BYTES = 32 * 1024 * 1024  # a stream spends some 250 bytes on each token
_LASTING = ("refused", "tls", "too_large")

_Response = tuple[int, Mapping[str, str], AsyncIterator[bytes]]


class ChatConnections:
    """The operator's own address is trusted. One that an account chose goes through Egress."""

    def __init__(self, egress: Egress, timeout: float) -> None:
        self.timeout = timeout
        self._egress = egress
        self._session: aiohttp.ClientSession | None = None

    @asynccontextmanager
    async def post(self, endpoint: Endpoint, body: bytes) -> AsyncIterator[_Response]:
        url = f"{endpoint.url}/chat/completions"
        headers = {"Content-Type": "application/json", "User-Agent": "Deskhand"}
        if endpoint.key:
            headers["Authorization"] = f"Bearer {endpoint.key}"
        if not endpoint.trusted:
            request = OutboundRequest("POST", url, headers, body, self.timeout, _MAX_BYTES, True)
            async with self._egress.stream(request) as guarded:
                yield guarded.status, guarded.headers, guarded.chunks()
            return
        self._session = self._session or aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=4),  # servers drop at 5 s
            timeout=aiohttp.ClientTimeout(sock_connect=10),
            cookie_jar=aiohttp.DummyCookieJar(),
            trust_env=_uses_a_proxy(),
        )
        async with self._session.post(
            url, data=body, headers=headers, allow_redirects=False
        ) as own:
            yield own.status, own.headers, own.content.iter_any()

    async def aclose(self) -> None:
        if self._session:
            await self._session.close()


@cache
def _uses_a_proxy() -> bool:
    """Otherwise aiohttp would look for one, in a thread, at every request."""
    return bool(getproxies().keys() & {"http", "https"})


class ChatModel:
    def __init__(self, endpoint: Endpoint, connections: ChatConnections) -> None:
        self._endpoint = endpoint
        self._connections = connections

    @property
    def name(self) -> str:
        return self._endpoint.name

    async def respond(self, request: ModelRequest, on_text: OnText) -> ModelReply:
        endpoint, timeout, assembly = self._endpoint, self._connections.timeout, Assembly(on_text)
        body = compact_json(body_of(request, endpoint)).encode()
        try:
            async with asyncio.timeout(timeout), self._connections.post(endpoint, body) as response:
                await self._read(*response, assembly)
            reply = assembly.reply(endpoint.origin)
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
            raise wording.unreachable(endpoint, str(error)) from None
        except TimeoutError:
            raise wording.too_slow(endpoint, timeout) from None
        except EgressError as error:
            if error.kind == "timeout":
                raise wording.too_slow(endpoint, timeout) from None
            raise wording.failure(
                endpoint, error.message, permanent=error.kind in _LASTING
            ) from None
        except aiohttp.ClientError:
            raise wording.cut_off(endpoint) from None
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise wording.unreadable(endpoint, error) from None
        wording.refuse_unfinished(assembly.finish or "error", reply, endpoint)
        return reply

    async def _read(
        self, status: int, headers: Mapping[str, str], body: AsyncIterator[bytes], into: Assembly
    ) -> None:
        if status != 200:
            raise self._refusal(status, headers, await _whole(body))
        streamed = "event-stream" in headers.get("Content-Type", "")
        async for data in _events(body) if streamed else _as_one(body):
            chunk = json.loads(data)
            if chunk.get("error"):
                raise wording.refused(self._endpoint, 200, wording.words_in(chunk["error"]), None)
            into.add(chunk)

    def _refusal(self, status: int, headers: Mapping[str, str], body: bytes) -> UpstreamError:
        said = body.decode(errors="replace")
        means = 402 if "insufficient_quota" in said else 0
        with suppress(ValueError, RecursionError):
            said = wording.words_in(json.loads(said))
        return wording.refused(self._endpoint, status, said, parse_retry_after(headers), means)


async def _events(body: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    rest = b""
    async for piece in body:
        *lines, rest = (rest + piece).split(b"\n")
        for line in lines:
            if line.startswith(b"data:") and (data := line[5:].strip()) not in (b"", b"[DONE]"):
                yield data


async def _as_one(body: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    yield await _whole(body)


async def _whole(body: AsyncIterator[bytes]) -> bytes:
    return b"".join([piece async for piece in body])
