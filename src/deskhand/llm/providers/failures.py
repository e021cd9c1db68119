"""Sorts what the providers' SDKs raise."""

from collections.abc import Iterator
from json import JSONDecodeError

import httpx2
from pydantic_ai import exceptions as raised

from deskhand.base.errors import UpstreamError
from deskhand.llm.providers import wording
from deskhand.llm.providers.endpoint import Endpoint

_MEANINGS = {
    raised.ModelAuthenticationError: 401,
    raised.ModelQuotaExceededError: 402,
    raised.ModelNotFoundError: 404,
    raised.ModelContextWindowExceededError: 413,
    raised.ModelRateLimitError: 429,
}


def explained(error: Exception, endpoint: Endpoint, timeout: float) -> UpstreamError:
    causes = list(_chain(error))
    if any(isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout) for cause in causes):
        return wording.unreachable(endpoint, str(causes[-1]))
    if any(isinstance(each, TimeoutError | httpx2.TimeoutException) for each in causes):
        return wording.too_slow(endpoint, timeout)
    if isinstance(error, raised.ModelConnectionError | httpx2.TransportError):
        return wording.cut_off(endpoint)
    if any(300 <= getattr(cause, "status_code", 0) < 400 for cause in causes):
        return wording.refused(endpoint, 300, "", None)
    not_json = any(isinstance(cause, JSONDecodeError) for cause in causes)
    if not_json or not isinstance(error, raised.ModelAPIError | raised.UserError):
        return wording.unreadable(endpoint, error)
    status = getattr(error, "status_code", 0)
    means = next((code for kind, code in _MEANINGS.items() if isinstance(error, kind)), 0)
    if not means and isinstance(error, raised.UnexpectedModelBehavior):
        return wording.unreadable(endpoint, error)
    if not means and status < 400:
        means = (
            400 if isinstance(error, raised.ModelRequestRejectedError | raised.UserError) else 500
        )
    said = wording.words_in(getattr(error, "body", None)) or ("" if status else str(error))
    wait = getattr(error, "retry_after", None)
    return wording.refused(endpoint, status, said, wait, 0 if status in (401, 403) else means)


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(10):  # causes can form a cycle
        if error is None:
            return
        yield error
        error = error.__cause__
