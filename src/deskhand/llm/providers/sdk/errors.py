"""Translates what the providers' SDKs raise into errors that staff can act on."""

from collections.abc import Iterator
from json import JSONDecodeError

import httpx2
from pydantic_ai import exceptions

from deskhand.base.errors import UpstreamError
from deskhand.llm.providers import errors
from deskhand.llm.providers.endpoint import Endpoint

_STATUS_BY_ERROR = {
    exceptions.ModelAuthenticationError: 401,
    exceptions.ModelQuotaExceededError: 402,
    exceptions.ModelNotFoundError: 404,
    exceptions.ModelContextWindowExceededError: 413,
    exceptions.ModelRateLimitError: 429,
}


def translate_error(error: Exception, endpoint: Endpoint, timeout: float) -> UpstreamError:
    causes = list(_causes(error))
    if any(isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout) for cause in causes):
        return errors.unreachable(endpoint, str(causes[-1]))
    if any(isinstance(each, TimeoutError | httpx2.TimeoutException) for each in causes):
        return errors.timed_out(endpoint, timeout)
    if isinstance(error, exceptions.ModelConnectionError | httpx2.TransportError):
        return errors.cut_off(endpoint)
    if any(300 <= getattr(cause, "status_code", 0) < 400 for cause in causes):
        return errors.from_status(endpoint, 300, "")
    not_json = any(isinstance(cause, JSONDecodeError) for cause in causes)
    if not_json or not isinstance(error, exceptions.ModelAPIError | exceptions.UserError):
        return errors.unreadable(endpoint, error)
    status = getattr(error, "status_code", 0)
    meant = next((code for kind, code in _STATUS_BY_ERROR.items() if isinstance(error, kind)), 0)
    if not meant and isinstance(error, exceptions.UnexpectedModelBehavior):
        return errors.unreadable(endpoint, error)
    if not meant and status < 400:
        rejected = isinstance(error, exceptions.ModelRequestRejectedError | exceptions.UserError)
        meant = 400 if rejected else 500
    message = errors.extract_message(getattr(error, "body", None)) or ("" if status else str(error))
    wait = getattr(error, "retry_after", None)
    return errors.from_status(endpoint, status, message, wait, 0 if status in (401, 403) else meant)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(10):  # causes can form a cycle
        if error is None:
            return
        yield error
        error = error.__cause__
