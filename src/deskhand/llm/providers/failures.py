"""A provider's failures in words for staff: the cause, the cure, and whether to try again."""

import re
from collections.abc import Iterator
from json import JSONDecodeError

import httpx2
from pydantic_ai import exceptions as raised
from pydantic_ai.messages import ModelResponse

from deskhand.base.egress import EgressError
from deskhand.base.errors import UpstreamError
from deskhand.llm.providers.endpoint import Endpoint
from deskhand.llm.seam import ModelReply

_MAX_QUOTED = 300
_LASTING = ("refused", "tls", "too_large")
_CUT_OFF = "The reply was cut off before its end."
# Servers that copy OpenAI's protocol do not copy its error codes.
_TOO_LONG = re.compile(r"context[ _](length|size|window)|(prompt|input) is too long", re.IGNORECASE)


def refuse_unfinished(response: ModelResponse, reply: ModelReply, endpoint: Endpoint) -> None:
    if response.finish_reason == "length":
        cause = "The reply hit the token limit. Ask for shorter answers, or use a larger model."
        raise _failure(endpoint, cause, permanent=True)
    if response.finish_reason == "content_filter":
        cause = "The provider's content filter stopped the reply."
        raise _failure(endpoint, cause, permanent=True)
    if response.state != "complete" or response.finish_reason == "error":
        raise _failure(endpoint, _CUT_OFF)
    if not reply.text and not reply.calls:
        raise _failure(endpoint, "The reply was empty.")


def explained(error: Exception, endpoint: Endpoint, timeout: float) -> UpstreamError:
    causes = list(_chain(error))
    timeouts = (TimeoutError, EgressError, httpx2.ReadTimeout, httpx2.WriteTimeout)
    egress = next((cause for cause in causes if isinstance(cause, EgressError)), None)
    if egress and egress.kind != "timeout":
        return _failure(endpoint, egress.message, permanent=egress.kind in _LASTING)
    if any(isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout) for cause in causes):
        where = endpoint.names.url if endpoint.url else "this server's access to the internet"
        cause = f"No connection to the model's server. Check that it is up, and check {where}."
        return _failure(endpoint, cause + _quoted(str(causes[-1]), endpoint))
    if any(isinstance(cause, timeouts) for cause in causes):
        cause = f"No complete reply in {timeout:g} s. If it is slow, raise DESKHAND_MODEL_TIMEOUT."
        return _failure(endpoint, cause)
    if isinstance(error, raised.ModelConnectionError | httpx2.TransportError):
        return _failure(endpoint, _CUT_OFF)
    if any(300 <= getattr(cause, "status_code", 0) < 400 for cause in causes):
        cause = f"The server redirects elsewhere. Set {endpoint.names.url} to the final address."
        return _failure(endpoint, cause, permanent=True)
    not_json = any(isinstance(cause, JSONDecodeError) for cause in causes)
    if isinstance(error, raised.ModelAPIError | raised.UserError) and not not_json:
        return _refused(error, endpoint)
    return _unreadable(error, endpoint)


def _refused(error: raised.ModelAPIError | raised.UserError, endpoint: Endpoint) -> UpstreamError:
    names = endpoint.names
    status = getattr(error, "status_code", 0)
    said = _words(getattr(error, "body", None)) or ("" if status else str(error))
    quoted = _quoted(f"HTTP {status} {said}" if status >= 400 else said, endpoint)
    if status == 401 or (status != 403 and isinstance(error, raised.ModelAuthenticationError)):
        # Not quoted: providers repeat a part of the key here.
        cause = f"The key was refused (HTTP {status}). Check {names.key}."
        return _failure(endpoint, cause, permanent=True)
    if status == 402 or isinstance(error, raised.ModelQuotaExceededError):
        cause = "The quota is used up. Add credit or raise the limit with the provider."
    elif status == 403:
        cause = f"Access was denied. Check {names.key}, and that it may use this model."
    elif status == 404 or isinstance(error, raised.ModelNotFoundError):
        also = f", and that {names.url} ends in /v1" if endpoint.url else ""
        cause = f"The provider does not know this model. Check {names.model}{also}."
    elif isinstance(error, raised.ModelContextWindowExceededError) or (
        status in (400, 413, 422) and _TOO_LONG.search(said)
    ):
        cause = (
            "The conversation is too long for the model's context. "
            "Shorten the instructions, enable fewer tools, or use a larger model."
        )
    elif isinstance(error, raised.UnexpectedModelBehavior):
        return _unreadable(error, endpoint)
    elif _will_stay(error, status):
        cause = "The provider rejected the request."
    else:
        limited = status == 429 or isinstance(error, raised.ModelRateLimitError)
        cause = "The provider's rate limit was reached." if limited else "The provider failed."
        return _failure(endpoint, cause + quoted, retry_after=getattr(error, "retry_after", None))
    return _failure(endpoint, cause + quoted, permanent=True)


def _will_stay(error: Exception, status: int) -> bool:
    if status >= 400:
        return status < 500 and status not in (408, 409, 429)
    return isinstance(error, raised.ModelRequestRejectedError | raised.UserError)


def _unreadable(error: Exception, endpoint: Endpoint) -> UpstreamError:
    cure = f" Check that {endpoint.names.url} streams Chat Completions." if endpoint.url else ""
    return _failure(endpoint, f"The reply was empty or unreadable ({type(error).__name__}).{cure}")


def _failure(
    endpoint: Endpoint, cause: str, *, permanent: bool = False, retry_after: float | None = None
) -> UpstreamError:
    message = f"Model {endpoint.name}: {cause}"
    return UpstreamError(message, permanent=permanent, retry_after=retry_after)


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(10):  # causes can form a cycle
        if error is None:
            return
        yield error
        error = error.__cause__


def _words(body: object) -> str:
    """The message in an error's body, which Google wraps in a list."""
    match body:
        case str():
            return body
        case {"message": inner} | {"error": inner} | {"detail": inner} | [inner, *_]:
            return _words(inner)
    return ""


def _quoted(text: str, endpoint: Endpoint) -> str:
    if endpoint.key:
        text = text.replace(endpoint.key, "[key]")
    text = "".join(filter(str.isprintable, " ".join(text[: 4 * _MAX_QUOTED].split())))
    return f" ({text[:_MAX_QUOTED]})" if text else ""
