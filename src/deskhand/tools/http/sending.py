"""Sends a request, and is the only place that tries one again."""

import asyncio
import time
from dataclasses import dataclass, field, replace

from multidict import CIMultiDict

from deskhand.base import retry
from deskhand.base.egress import Egress, EgressError, InboundResponse, OutboundRequest
from deskhand.tools.http.tokens import TokenError, TokenSource

_LONGEST_PAUSE = 5.0  # a customer is waiting
_LEAST_TIME_FOR_AN_ATTEMPT = 0.25
_PASSING_STATUSES = {408, 429, 500, 502, 503, 504}
_PASSING_FAILURES = {"dns", "connect", "dropped"}


@dataclass(frozen=True)
class Sent:
    answer: InboundResponse | EgressError
    duration_ms: int
    token: str = field(default="", repr=False)  # the OAuth2 token that went with it


async def send(
    egress: Egress, request: OutboundRequest, *, retrying: bool, tokens: TokenSource | None = None
) -> list[Sent]:
    """Every attempt, in order. They share the request's timeout."""
    deadline = time.monotonic() + request.timeout
    attempts = await _try(egress, request, tokens, deadline, may_resend=True)
    for number in range(retry.HTTP_TOOL.retries if retrying else 0):
        answer = attempts[-1].answer
        if not _may_pass(answer):
            break
        headers = {} if isinstance(answer, EgressError) else answer.headers
        pause = retry.HTTP_TOOL.pause(number, retry.parse_retry_after(headers))
        time_left = deadline - time.monotonic() - pause
        if pause > _LONGEST_PAUSE or time_left < _LEAST_TIME_FOR_AN_ATTEMPT:
            break
        await asyncio.sleep(pause)
        again = replace(request, timeout=time_left)
        may_resend = not any(map(_is_unauthorized, attempts))
        attempts += await _try(egress, again, tokens, deadline, may_resend=may_resend)
    return attempts


async def _try(
    egress: Egress,
    request: OutboundRequest,
    tokens: TokenSource | None,
    deadline: float,
    *,
    may_resend: bool,
) -> list[Sent]:
    """A 401 says that the backend did not act, so even a write is sent again with a new token."""
    if tokens is None:
        return [await _attempt(egress, request)]
    first = await _with_token(egress, request, tokens, deadline)
    has_time = deadline - time.monotonic() >= _LEAST_TIME_FOR_AN_ATTEMPT
    if may_resend and has_time and _is_unauthorized(first):
        return [first, await _with_token(egress, request, tokens, deadline)]
    return [first]


async def _with_token(
    egress: Egress, request: OutboundRequest, tokens: TokenSource, deadline: float
) -> Sent:
    started = time.monotonic()
    token = await tokens.token(egress, deadline)
    now = time.monotonic()
    if isinstance(token, str) and deadline - now < _LEAST_TIME_FOR_AN_ATTEMPT:
        # A write that is sent with no time to answer would end as unknown.
        token = TokenError("The token URL did not answer in time.")
    if isinstance(token, TokenError):
        return Sent(token, round((now - started) * 1000))
    headers = CIMultiDict(request.headers)
    headers["Authorization"] = f"Bearer {token}"
    sent = await _attempt(egress, replace(request, headers=headers, timeout=deadline - now))
    if _is_unauthorized(sent):
        tokens.discard(token)
    return replace(sent, token=token)


def _is_unauthorized(sent: Sent) -> bool:
    return sent.answer.status == 401


async def _attempt(egress: Egress, request: OutboundRequest) -> Sent:
    started = time.monotonic()
    answer: InboundResponse | EgressError
    try:
        answer = await egress.send(request)
    except EgressError as error:
        answer = error
    return Sent(answer, round((time.monotonic() - started) * 1000))


def _may_pass(answer: InboundResponse | EgressError) -> bool:
    if isinstance(answer, EgressError):
        return answer.kind in _PASSING_FAILURES
    return answer.status in _PASSING_STATUSES
