"""A model behind any Chat Completions server: one streamed request, and its reply.

The protocol is spoken directly. Through an SDK it would take most of a turn's CPU.
"""

import asyncio
import json
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

import aiohttp

from deskhand.base.egress import Egress, EgressError, OutboundRequest
from deskhand.base.errors import UpstreamError
from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.base.retry import parse_retry_after
from deskhand.llm.chat_format import chat_messages, chat_tools, read_usage
from deskhand.llm.clients import USER_AGENT, HttpClients
from deskhand.llm.interface import ModelReply, ModelRequest, OnText, Usage
from deskhand.llm.messages import (
    AssistantPart,
    CallPart,
    ReasoningPart,
    build_reply,
    fix_surrogates,
)
from deskhand.llm.providers import errors
from deskhand.llm.providers.endpoint import Endpoint

_THINK_START, _THINK_END = "<think>", "</think>"
_MAX_BYTES = 32 * 1024 * 1024  # a stream spends some 250 bytes on each token

_Response = tuple[int, Mapping[str, str], AsyncIterator[bytes]]


class ChatModel:
    def __init__(self, endpoint: Endpoint, clients: HttpClients, egress: Egress) -> None:
        self.name = endpoint.name
        self._endpoint = endpoint
        self._clients = clients
        self._egress = egress

    async def respond(self, request: ModelRequest, on_text: OnText) -> ModelReply:
        endpoint, timeout, builder = self._endpoint, self._clients.timeout, _ReplyBuilder(on_text)
        body = {
            "model": endpoint.model,
            "stream": True,
            "stream_options": {"include_usage": True},
            **chat_tools(request.tools),
            "messages": chat_messages(request, endpoint.origin),
        }
        encoded = compact_json(body).encode()
        try:
            async with asyncio.timeout(timeout), self._post(encoded) as response:
                await self._read(response, builder)
            reply = builder.build(endpoint.origin)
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
        errors.check_finished(builder.finish or "error", reply, endpoint)
        return reply

    @asynccontextmanager
    async def _post(self, body: bytes) -> AsyncIterator[_Response]:
        """Send straight to the operator's own address, and through Egress to an account's."""
        url, timeout = f"{self._endpoint.url}/chat/completions", self._clients.timeout
        headers = {"Content-Type": "application/json", "User-Agent": USER_AGENT}
        if key := self._endpoint.key:
            headers["Authorization"] = f"Bearer {key}"
        if self._endpoint.trusted:
            session = self._clients.session()
            async with session.post(url, data=body, headers=headers, allow_redirects=False) as own:
                yield own.status, own.headers, own.content.iter_any()
        else:
            request = OutboundRequest("POST", url, headers, body, timeout, _MAX_BYTES, True)
            async with self._egress.stream(request) as guarded:
                yield guarded.status, guarded.headers, guarded.chunks()

    async def _read(self, response: _Response, builder: "_ReplyBuilder") -> None:
        status, headers, body = response
        if status != 200:
            raise self._status_error(status, headers, b"".join([piece async for piece in body]))
        async for data in _read_events(body, "event-stream" in headers.get("Content-Type", "")):
            chunk = json.loads(data)
            if error := chunk.get("error"):
                raise errors.from_status(self._endpoint, 200, errors.extract_message(error))
            builder.add(chunk)

    def _status_error(self, status: int, headers: Mapping[str, str], body: bytes) -> UpstreamError:
        message, wait = body.decode(errors="replace"), parse_retry_after(headers)
        as_status = 402 if "insufficient_quota" in message else 0
        with suppress(ValueError, RecursionError):
            message = errors.extract_message(json.loads(message))
        return errors.from_status(self._endpoint, status, message, wait, as_status)


async def _read_events(body: AsyncIterator[bytes], streamed: bool) -> AsyncIterator[bytes]:
    if not streamed:
        yield b"".join([piece async for piece in body])
        return
    rest = b""
    async for piece in body:
        *lines, rest = (rest + piece).split(b"\n")
        for line in lines:
            if line.startswith(b"data:") and (data := line[5:].strip()) not in (b"", b"[DONE]"):
                yield data


@dataclass
class _PartialCall:
    id: str
    name: str = ""
    arguments: str = ""
    details: JsonObject | None = None


class _ReplyBuilder:
    """Puts a reply together from chunks. One of another shape raises KeyError or the like."""

    def __init__(self, on_text: OnText) -> None:
        self.finish: str | None = None
        self._on_text = on_text
        self._text = ""
        self._held: str | None = ""  # the start, until it is clear that it is no thinking
        self._reasoning: dict[str, str] = {}
        self._reasoning_details: list[JsonObject] = []
        self._calls: list[_PartialCall] = []
        self._by_index: dict[int | None, _PartialCall] = {}
        self._usage = Usage()

    def add(self, chunk: JsonObject) -> None:
        self._usage = read_usage(chunk) or self._usage
        for choice in (chunk.get("choices") or [])[:1]:
            self.finish = choice.get("finish_reason") or self.finish
            delta = choice.get("delta") or choice.get("message") or {}
            if text := _content_text(delta.get("content") or delta.get("refusal")):
                self._add_text(text)
            for name in ("reasoning", "reasoning_content"):
                if reasoning := delta.get(name):
                    self._reasoning[name] = self._reasoning.get(name, "") + reasoning
            self._reasoning_details += delta.get("reasoning_details") or ()
            for piece in delta.get("tool_calls") or ():
                self._add_to_call(piece)

    def _add_text(self, text: str) -> None:
        if self._held is not None:
            self._held += text
            text = self._held.lstrip()
            if text.startswith(_THINK_START):
                text = text.partition(_THINK_END)[2].lstrip()
            if _THINK_START.startswith(text):
                return
            self._held = None
        self._text += text
        self._on_text(fix_surrogates(text))

    def _add_to_call(self, piece: JsonObject) -> None:
        function, id, index = piece.get("function") or {}, piece.get("id"), piece.get("index")
        call = self._by_index.get(index)
        # Some servers give every call the index 0, or none.
        if call is None or (function.get("name") and (index is None or (id and id != call.id))):
            self._calls.append(call := _PartialCall(str(id or "")))
            self._by_index[index] = call
        call.name = call.name or str(function.get("name") or "")
        arguments = function.get("arguments") or ""
        call.arguments += arguments if isinstance(arguments, str) else compact_json(arguments)
        if extra := piece.get("extra_content"):
            call.details = {"extra_content": extra}

    def build(self, origin: str) -> ModelReply:
        parts: list[AssistantPart] = [
            ReasoningPart(fix_surrogates(text), id=name) for name, text in self._reasoning.items()
        ]
        if items := self._reasoning_details:
            parts.append(ReasoningPart(id="reasoning_details", details={"items": items}))
        parts += [CallPart(c.id, c.name, c.arguments, details=c.details) for c in self._calls]
        return build_reply(self._text, parts, origin, self._usage)


def _content_text(content: str | list[JsonObject] | None) -> str:
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type") == "text")
    return content or ""
