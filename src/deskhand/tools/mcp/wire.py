"""Carries one session's requests through Egress, and remembers what became of them."""

import json
import time
from dataclasses import dataclass, replace

import httpx2
from multidict import CIMultiDict

from deskhand.base.egress import Egress, EgressError, InboundResponse, OutboundRequest
from deskhand.tools.http.building import build_request
from deskhand.tools.http.headers import request_headers
from deskhand.tools.http.placing import Placed
from deskhand.tools.http.sending import Sent, send
from deskhand.tools.http.tokens import token_source
from deskhand.tools.interface import CallContext
from deskhand.tools.stored import ReadyTool

MAX_RESPONSE_BYTES = 4 * 1024 * 1024
_CLOSE_TIMEOUT = 1.0
_MIN_TIMEOUT = 0.25  # a write that is sent with no time to answer would end as unknown


@dataclass(frozen=True)
class Exchange:
    request: OutboundRequest
    sent: list[Sent]

    @property
    def answer(self) -> InboundResponse | EgressError:
        return self.sent[-1].answer


class Wire(httpx2.AsyncBaseTransport):
    """Carries the SDK's requests through egress, and remembers what became of them."""

    def __init__(self, egress: Egress, tool: ReadyTool, context: CallContext) -> None:
        self._egress, self._tool, self._context = egress, tool, context
        self._template = build_request(tool, {}, context)
        self._tokens = token_source(egress, context.account_id, tool.definition)
        self.deadline = time.monotonic() + tool.definition.effective_timeout
        self.latest: Exchange | None = None
        self.call: Exchange | None = None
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
            self.latest = Exchange(outbound, [Sent(late, 0)])
            return httpx2.Response(503)
        if method == "tools/call":  # stands if the session ends while the request is under way
            cut = EgressError("The session ended before the answer.", kind="dropped", sent=True)
            self.call = Exchange(outbound, [Sent(cut, 0)])
        self.latest = Exchange(outbound, await self._send(outbound))
        if method == "tools/call":
            self.call = self.latest
        return _to_sdk_response(self.latest.answer)

    async def _outbound(self, request: httpx2.Request) -> tuple[OutboundRequest, str | None]:
        body = await request.aread() or None
        method = json.loads(body).get("method") if body else None
        key = self._context.idempotency_key if method == "tools/call" else None
        context = replace(self._context, idempotency_key=key)
        headers = CIMultiDict(request_headers(self._tool, body, context, Placed(self._tool, {})))
        for name, value in request.headers.items():
            if name in ("accept", "content-type") or name.startswith("mcp-"):
                headers[name] = value
        left = self.deadline - time.monotonic()
        url = self._template.url
        return OutboundRequest(request.method, url, headers, body, left, MAX_RESPONSE_BYTES), method

    async def _send(self, request: OutboundRequest) -> list[Sent]:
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
