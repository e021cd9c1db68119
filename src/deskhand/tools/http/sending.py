"""Sends a request, and is the only place that tries one again."""

import asyncio
import random
import time
from dataclasses import dataclass, replace

from deskhand.base.egress import Egress, EgressError, InboundResponse, OutboundRequest

_PAUSES = (0.2, 0.6)  # before the second and the third attempt
_LONGEST_PAUSE = 5.0  # a customer is waiting
_LEAST_TIME_FOR_AN_ATTEMPT = 0.25
_PASSING_STATUSES = {408, 429, 500, 502, 503, 504}
_PASSING_FAILURES = {"dns", "connect", "dropped"}


@dataclass(frozen=True)
class Sent:
    answer: InboundResponse | EgressError
    duration_ms: int


async def send(egress: Egress, request: OutboundRequest, *, retrying: bool) -> list[Sent]:
    """Every attempt, in order. They share the request's timeout."""
    deadline = time.monotonic() + request.timeout
    attempts = [await _attempt(egress, request)]
    for usual_pause in _PAUSES if retrying else ():
        answer = attempts[-1].answer
        if not _may_pass(answer):
            break
        pause = max(usual_pause * random.uniform(0.75, 1.25), _retry_after(answer))
        time_left = deadline - time.monotonic() - pause
        if pause > _LONGEST_PAUSE or time_left < _LEAST_TIME_FOR_AN_ATTEMPT:
            break
        await asyncio.sleep(pause)
        attempts.append(await _attempt(egress, replace(request, timeout=time_left)))
    return attempts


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


def _retry_after(answer: InboundResponse | EgressError) -> float:
    asked = "" if isinstance(answer, EgressError) else answer.headers.get("Retry-After", "")
    return float(asked) if asked.isdecimal() else 0
