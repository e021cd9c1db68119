"""A model behind a Chat Completions server: sends the request, and reads the stream."""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace

import aiohttp
from pydantic_core import to_json

from deskhand.base.egress import Egress, EgressError, OutboundRequest
from deskhand.base.jsontext import JsonObject
from deskhand.base.retry import parse_retry_after
from deskhand.llm.clients import USER_AGENT, HttpClients
from deskhand.llm.interface import ModelReply, ModelRequest, OnText
from deskhand.llm.preparation import OnProgress, Preparation
from deskhand.llm.providers import errors
from deskhand.llm.providers.chat import ollama
from deskhand.llm.providers.chat.dialect import Dialect
from deskhand.llm.providers.chat.profiles import load_dialect
from deskhand.llm.providers.chat.reply import ReplyBuilder
from deskhand.llm.providers.endpoint import Endpoint
from deskhand.llm.providers.portable import PortableRequest
from deskhand.llm.providers.vision import Vision

_MAX_BYTES = 32 * 1024 * 1024  # a stream spends some 250 bytes on each token
_MAX_DIALECTS = 6  # that one request is sent in

_Response = tuple[int, Mapping[str, str], AsyncIterator[bytes]]


@dataclass
class _Refused(Exception):
    """The server answered with an error, in its status or in its stream."""

    status: int
    body: str
    retry_after: float | None = None


class _IsOllama(Exception):
    """The server has turned out to be Ollama, before any of its reply was passed on."""


class ChatModel:
    def __init__(self, endpoint: Endpoint, clients: HttpClients, egress: Egress) -> None:
        self.name = endpoint.name
        self.endpoint = endpoint
        self._clients = clients
        self._egress = egress
        self._preparation = Preparation(lambda _: load_dialect(endpoint))
        self._learnt: Dialect | None = None  # the one in which the server last answered
        self._vision = Vision(self.name)

    async def prepare(self, on_progress: OnProgress | None = None) -> Dialect:
        """Load what is known of this provider's quirks. This sends nothing."""
        return await self._preparation.run()

    async def respond(self, request: ModelRequest, on_text: OnText) -> ModelReply:
        return await self._vision.respond(self._ask, request, on_text)

    async def _ask(self, request: ModelRequest, on_text: OnText) -> ModelReply:
        endpoint, timeout = self.endpoint, self._clients.timeout
        dialect, portable = self._learnt or await self.prepare(), PortableRequest(request)
        try:
            async with asyncio.timeout(timeout):
                reply = await self._negotiate(portable.request, dialect, on_text)
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
            raise errors.unreachable(endpoint, str(error)) from None
        except TimeoutError:
            raise errors.timed_out(endpoint, timeout) from None
        except EgressError as error:
            if error.kind == "timeout":
                raise errors.timed_out(endpoint, timeout) from None
            permanent = error.kind in ("refused", "tls", "too_large")
            raise errors.model_error(endpoint, error.message, permanent=permanent) from None
        except aiohttp.ClientError:
            raise errors.cut_off(endpoint) from None
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise errors.unreadable(endpoint, error) from None
        return portable.restore(reply)

    async def _negotiate(
        self, request: ModelRequest, dialect: Dialect, on_text: OnText
    ) -> ModelReply:
        """Ask, and ask in another dialect as long as a refusal points to one. Keep what worked."""
        endpoint, tried = self.endpoint, []
        body = dialect.build_body(request, endpoint)
        while True:
            tried.append((dialect.ollama, body))
            builder = ReplyBuilder(on_text)
            try:
                await self._exchange(body, dialect, builder)
                break
            except _IsOllama:
                dialect = replace(dialect, ollama="native")
            except _Refused as refusal:
                reason = errors.read_reason(refusal.body)
                error = errors.from_response(
                    endpoint, refusal.status, refusal.body, refusal.retry_after
                )
                if dialect.ollama != "native":
                    dialect = dialect.after_refusal(body, reason)
                elif errors.is_too_long(reason):
                    raise errors.ollama_context(endpoint) from None
                elif _lacks_route(refusal, compatible_works=len(tried) > 1):
                    dialect = replace(dialect, ollama="compatible")
                body = dialect.build_body(request, endpoint)
                if builder.text or (dialect.ollama, body) in tried or len(tried) >= _MAX_DIALECTS:
                    raise error from None
        self._learnt, reply = dialect, builder.build(endpoint.origin)
        if dialect.ollama and ollama.dropped_messages(body, reply.usage):
            raise errors.ollama_context(endpoint)
        errors.check_finished(builder.finish, reply, endpoint)
        return reply

    async def _exchange(self, body: JsonObject, dialect: Dialect, builder: ReplyBuilder) -> None:
        base, native = str(self.endpoint.url), dialect.ollama == "native"
        url = ollama.native_url(base) if native else f"{base}/chat/completions"
        encoded = to_json(ollama.native_body(body) if native else body)
        async with self._post(url, encoded) as (status, headers, pieces):
            if status != 200:
                text = b"".join([piece async for piece in pieces]).decode(errors="replace")
                raise _Refused(status, text, parse_retry_after(headers, allow_date=True))
            async for data in _read_chunks(pieces, headers.get("Content-Type", "")):
                chunk = json.loads(data.decode())
                if chunk.get("error") or chunk.get("object") == "error":
                    raise _Refused(status, data.decode(errors="replace"))
                is_ollama = chunk.get("system_fingerprint") == ollama.FINGERPRINT
                if is_ollama and not dialect.ollama and not builder.text:
                    raise _IsOllama
                builder.add(ollama.as_chat_chunk(chunk) if native and "done" in chunk else chunk)

    @asynccontextmanager
    async def _post(self, url: str, body: bytes) -> AsyncIterator[_Response]:
        """Send straight to the operator's own address, and through Egress to an account's."""
        headers = {"Content-Type": "application/json", "User-Agent": USER_AGENT}
        if key := self.endpoint.key:
            headers["Authorization"] = f"Bearer {key}"
            if self.endpoint.provider == "azure":
                headers["api-key"] = key  # Azure takes either, and its gateways often only this
        if self.endpoint.trusted:
            async with await self._clients.post(url, headers, body) as own:
                yield own.status, own.headers, own.content.iter_any()
        else:
            timeout = self._clients.timeout
            request = OutboundRequest("POST", url, headers, body, timeout, _MAX_BYTES, True)
            async with self._egress.stream(request) as guarded:
                yield guarded.status, guarded.headers, guarded.chunks()


def _lacks_route(refusal: _Refused, *, compatible_works: bool) -> bool:
    """Return whether something other than Ollama has turned down a request for its own API."""
    from_ollama = re.match(r'\{"error": ?"', refusal.body)
    is_no_outage = compatible_works or 300 <= refusal.status < 408
    return refusal.status in (404, 405) or (is_no_outage and not from_ollama)


async def _read_chunks(body: AsyncIterator[bytes], content_type: str) -> AsyncIterator[bytes]:
    """Yield the JSON texts of an event stream, of lines of JSON, or of a whole document."""
    is_events = "event-stream" in content_type
    if not is_events and "ndjson" not in content_type:
        yield b"".join([piece async for piece in body])
        return
    prefix, rest = b"data:" if is_events else b"", b""
    async for piece in body:
        *lines, rest = (rest + piece).split(b"\n")
        for line in lines:
            data = line[len(prefix) :].strip()
            if line.startswith(prefix) and data not in (b"", b"[DONE]"):
                yield data
