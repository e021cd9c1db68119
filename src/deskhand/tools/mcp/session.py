"""Runs one short session with an MCP server, whose requests all go through egress."""

import asyncio
import json
import logging
import time
from dataclasses import dataclass, replace
from importlib import import_module
from typing import TYPE_CHECKING

import httpx2

from deskhand.base.egress import Egress, EgressError, InboundResponse, OutboundRequest
from deskhand.base.jsontext import JsonObject
from deskhand.tools.compiled import ReadyTool
from deskhand.tools.http.client import RawAttempt, send
from deskhand.tools.http.oauth import get_token_source
from deskhand.tools.http.request import PlacedArguments, build_request, request_headers
from deskhand.tools.http.response_text import status_line
from deskhand.tools.interface import CallContext
from deskhand.tools.mcp.link import RemoteTool

if TYPE_CHECKING:
    from deskhand.tools.mcp.client import McpReply

logger = logging.getLogger(__name__)

_MAX_BYTES = 4 * 1024 * 1024
_CLOSE_TIMEOUT = 1.0
_MIN_TIMEOUT = 0.25  # a write that is sent with no time to answer would end as unknown
_GRACE_SECONDS = 0.5  # so that a request's own timeout comes first, and names the cause


@dataclass(frozen=True)
class McpExchange:
    request: OutboundRequest
    sent: list[RawAttempt]

    @property
    def answer(self) -> InboundResponse | EgressError:
        return self.sent[-1].answer


class EgressTransport(httpx2.AsyncBaseTransport):
    """Carries the SDK's requests through egress, and remembers what became of them."""

    def __init__(self, egress: Egress, tool: ReadyTool, context: CallContext) -> None:
        self._egress, self._tool, self._context = egress, tool, context
        self._url = build_request(tool, {}, context).url
        self._tokens = get_token_source(egress, context.account_id, tool.definition)
        self.deadline = time.monotonic() + tool.definition.effective_timeout
        self.latest: McpExchange | None = None
        self.call: McpExchange | None = None
        self.tokens_used: set[str] = set()

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        if request.method == "GET":
            return httpx2.Response(405)  # nothing here listens to the server's own messages
        outbound, method = await self._outbound(request)
        if request.method == "DELETE":
            await self._send(replace(outbound, timeout=_CLOSE_TIMEOUT))
            return httpx2.Response(204)
        # Whatever the SDK may want to try again, nothing follows the call or a lost connection.
        if self.call or (self.latest and isinstance(self.latest.answer, EgressError)):
            return httpx2.Response(503)
        if outbound.timeout < _MIN_TIMEOUT:
            late = EgressError("The server did not answer in time.", kind="timeout", sent=False)
            self.latest = McpExchange(outbound, [RawAttempt(late, 0)])
            return httpx2.Response(503)
        if method == "tools/call":  # stands if the session ends while the request is under way
            cut = EgressError("The session ended before the answer.", kind="dropped", sent=True)
            self.call = McpExchange(outbound, [RawAttempt(cut, 0)])
        self.latest = McpExchange(outbound, await self._send(outbound))
        if method == "tools/call":
            self.call = self.latest
        return _to_sdk_response(self.latest.answer)

    async def _outbound(self, request: httpx2.Request) -> tuple[OutboundRequest, str | None]:
        body = await request.aread() or None
        method = json.loads(body).get("method") if body else None
        key = self._context.idempotency_key if method == "tools/call" else None
        context = replace(self._context, idempotency_key=key)
        headers = request_headers(self._tool, body, context, PlacedArguments(self._tool, {}))
        for name, value in request.headers.items():
            if name in ("accept", "content-type") or name.startswith("mcp-"):
                headers[name] = value
        left = self.deadline - time.monotonic()
        return OutboundRequest(request.method, self._url, headers, body, left, _MAX_BYTES), method

    async def _send(self, request: OutboundRequest) -> list[RawAttempt]:
        sent = await send(self._egress, request, retrying=False, tokens=self._tokens)
        self.tokens_used |= {each.token for each in sent}
        return sent


def _to_sdk_response(answer: InboundResponse | EgressError) -> httpx2.Response:
    """Convert an answer for the SDK. A redirect, which it would follow, becomes a 503."""
    if isinstance(answer, EgressError) or 300 <= answer.status < 400:
        return httpx2.Response(503)
    headers = {
        name.encode(): answer.headers[name].encode()
        for name in ("content-type", "mcp-session-id")
        if name in answer.headers
    }
    return httpx2.Response(answer.status, headers=headers, content=answer.body)


@dataclass
class McpSession:
    """How far a session got: the tools that it listed, and the reply to its call."""

    transport: EgressTransport
    tools: dict[str, RemoteTool] | None = None
    reply: "McpReply | None" = None

    @property
    def failure_reason(self) -> str:
        """Why the session got no further, in words for staff."""
        answer = self.transport.latest.answer if self.transport.latest else None
        if isinstance(answer, EgressError):
            return answer.message
        if answer and answer.status in (401, 403):
            return "The MCP server refuses access. Check the authentication."
        if answer and 300 <= answer.status < 400:
            return "This URL redirects, and redirects are not followed. Enter the final address."
        if answer and (answer.status >= 500 or answer.status == 429):
            return f"The MCP server answered {status_line(answer.status)}. Try again later."
        if self.tools is not None:
            return "The MCP server gave no result for the call."
        return "No MCP server answers here. Enter its streamable HTTP URL, often ending in /mcp."


async def run_session(
    egress: Egress, tool: ReadyTool, context: CallContext, arguments: JsonObject | None = None
) -> McpSession:
    """List the server's tools. With `arguments`, also call the tool, if it is still as accepted."""
    # The SDK is slow to load, and most servers never need it.
    await asyncio.to_thread(import_module, "deskhand.tools.mcp.client")
    from deskhand.tools.mcp.client import connect

    session, link = McpSession(EgressTransport(egress, tool, context)), tool.definition.mcp
    seconds = session.transport.deadline - time.monotonic() + _GRACE_SECONDS
    try:
        async with asyncio.timeout(seconds), connect(session.transport) as connection:
            session.tools = await connection.tools()
            if link and arguments is not None and is_as_accepted(tool, session.tools):
                session.reply = await connection.call(link.name, arguments)
    except Exception as error:  # of many kinds, and in groups; the transport knows how far it got
        logger.info("An MCP session ended with %s", type(error).__name__)
    return session


def is_as_accepted(tool: ReadyTool, offered: dict[str, RemoteTool]) -> bool:
    link = tool.definition.mcp
    return link is not None and link.name in offered and offered[link.name].digest == link.digest
