"""Words a provider's failures for staff: the cause, the cure, and whether to try again."""

import json
import re
from contextlib import suppress

from deskhand.base.errors import UpstreamError
from deskhand.llm.interface import ModelReply
from deskhand.llm.providers.endpoint import Endpoint

HIT_TOKEN_LIMIT = "The reply hit the token limit. Ask for shorter answers, or use a larger model."
_MAX_QUOTED = 300
# Servers that copy OpenAI's protocol do not copy its error codes.
_TOO_LONG = re.compile(r"context[ _](length|size|window)|(prompt|input) is too long", re.IGNORECASE)
_MAX_NESTING = 24  # of an error's body
# Endings, in the words of the protocol, of pydantic-ai, and of servers that pass a vendor's on.
_COMPLETE = frozenset(
    {"stop", "stop_sequence", "end_turn", "eos", "eos_token", "complete"}
    | {"tool_calls", "tool_call", "tool_use", "function_call"}
)
_AT_TOKEN_LIMIT = ("length", "model_length", "max_tokens", "model_context_window_exceeded")
_FILTERED = ("content_filter", "safety", "refusal", "sensitive")


class EmptyReply(UpstreamError):
    """The model is up, and has ended its reply without a word or a call."""


class NoConnection(UpstreamError):
    """The model's server could not be reached."""


class TimedOut(UpstreamError):
    """The reply was not complete in time."""


class CutOff(UpstreamError):
    """The reply stopped before its end."""


class ErrorResponse(UpstreamError):
    """The provider has answered with an error."""

    def __init__(self, worded: UpstreamError, status: int, reason: str = "") -> None:
        super().__init__(worded.message, permanent=worded.permanent, retry_after=worded.retry_after)
        self.status = status  # the one that it meant, such as 413 for a context that is too long
        self.reason = reason  # in its own words, which may repeat the customer's


def is_complete(finish: str) -> bool:
    return finish.lower() in _COMPLETE


def is_too_long(reason: str) -> bool:
    return bool(_TOO_LONG.search(reason))


def check_finished(finish: str | None, reply: ModelReply, endpoint: Endpoint) -> None:
    """Raise UpstreamError if a reply is empty, or its ending is not known to be a good one."""
    finish = (finish or "").lower()
    if finish in _AT_TOKEN_LIMIT:
        cause = HIT_TOKEN_LIMIT
        raise model_error(endpoint, cause, permanent=True)
    if finish in _FILTERED:
        cause = "The provider's content filter stopped the reply."
        raise ErrorResponse(model_error(endpoint, cause, permanent=True), 400)
    if not is_complete(finish):
        raise cut_off(endpoint, finish)
    if not reply.text and not reply.calls:
        raise EmptyReply(model_error(endpoint, "The reply was empty.").message)


def from_response(
    endpoint: Endpoint, status: int, body: str, retry_after: float | None = None
) -> UpstreamError:
    """Explain a Chat Completions server's error. Within a stream, its status is 200."""
    as_status = 0
    if "insufficient_quota" in body:
        as_status = 402
    elif "tool_use_failed" in body:  # Groq's 400 for a call that its model garbled this time
        as_status = 500
    elif status == 200 and (code := re.search(r'"code":\s*(4\d\d)\b', body)):
        status = int(code[1])
    return from_status(endpoint, status, read_reason(body), retry_after, as_status)


def from_status(
    endpoint: Endpoint,
    status: int,
    message: str,
    retry_after: float | None = None,
    as_status: int = 0,
) -> UpstreamError:
    """Explain an error status. `as_status` corrects a provider that sends a wrong one."""
    names, kind = endpoint.names, as_status or status
    quoted = _quote(f"HTTP {status} {message}" if status >= 400 else message, endpoint)
    if 300 <= kind < 400:
        cause, quoted = f"The server redirects elsewhere. Set {names.url} to the final address.", ""
    elif kind == 401:
        # Not quoted: providers repeat a part of the key here.
        cause, quoted = f"The key was refused (HTTP {status}). Check {names.key}.", ""
    elif kind == 402:
        cause = "The quota is used up. Add credit or raise the limit with the provider."
    elif kind == 403:
        cause = f"Access was denied. Check {names.key}, and that it may use this model."
    elif kind == 404:
        also = f", and that {names.url} ends in /v1" if endpoint.url else ""
        cause = f"The provider does not know this model. Check {names.model}{also}."
    elif kind == 413 or (kind in (400, 422) and is_too_long(message)):
        kind = 413
        cause = (
            "The conversation is too long for the model's context. "
            "Shorten the instructions, enable fewer tools, or use a larger model."
        )
    elif 400 <= kind < 500 and kind not in (408, 409, 429):
        cause = "The provider rejected the request."
    else:
        cause = "The provider's rate limit was reached." if kind == 429 else "The provider failed."
        worded = model_error(endpoint, cause + quoted, retry_after=retry_after)
        return ErrorResponse(worded, kind, message)
    return ErrorResponse(model_error(endpoint, cause + quoted, permanent=True), kind, message)


def unreachable(endpoint: Endpoint, detail: str) -> UpstreamError:
    where = endpoint.names.url if endpoint.url else "this server's access to the internet"
    cause = f"No connection to the model's server. Check that it is up, and check {where}."
    return NoConnection(model_error(endpoint, cause + _quote(detail, endpoint)).message)


def timed_out(endpoint: Endpoint, timeout: float) -> UpstreamError:
    cause = f"No complete reply in {timeout:g} s. If it is slow, raise DESKHAND_MODEL_TIMEOUT."
    return TimedOut(model_error(endpoint, cause).message)


def cut_off(endpoint: Endpoint, finish: str = "") -> UpstreamError:
    cause = "The reply was cut off before its end." + _quote(finish, endpoint)
    return CutOff(model_error(endpoint, cause).message)


def ollama_context(endpoint: Endpoint) -> UpstreamError:
    cause = (
        "The conversation is too long for the model's context. "
        "Raise OLLAMA_CONTEXT_LENGTH for both Ollama and Deskhand, or use a larger model."
    )
    return ErrorResponse(model_error(endpoint, cause, permanent=True), 413)


def unreadable(endpoint: Endpoint, error: Exception) -> UpstreamError:
    cure = f" Check that {endpoint.names.url} streams Chat Completions." if endpoint.url else ""
    return model_error(
        endpoint, f"The reply was empty or unreadable ({type(error).__name__}).{cure}"
    )


def model_error(
    endpoint: Endpoint, cause: str, *, permanent: bool = False, retry_after: float | None = None
) -> UpstreamError:
    message = f"Model {endpoint.name}: {cause}"
    return UpstreamError(message, permanent=permanent, retry_after=retry_after)


def read_reason(body: str) -> str:
    """Return the reason in an error's body, or else the body itself."""
    return extract_message(body) or body


def extract_message(body: object, depth: int = 0) -> str:
    """Return the messages in an error's body, wherever its server puts them."""
    if depth > _MAX_NESTING:
        return ""
    inner: list[object] = []
    match body:
        case str():
            with suppress(ValueError, RecursionError):  # a gateway passes a body on as text
                if isinstance(parsed := json.loads(body), dict | list):
                    return extract_message(parsed, depth + 1)
            return body
        case {"msg": str(message), "loc": list(place)}:  # pydantic's, as from Mistral and vLLM
            return f"{'.'.join(map(str, place))}: {message}"
        case dict():
            inner = [body.get(name) for name in ("message", "msg", "error", "errors", "detail")]
            if isinstance(metadata := body.get("metadata"), dict):
                inner.append(metadata.get("raw"))  # OpenRouter's own message says nothing
            if isinstance(field := body.get("param"), str) and field not in str(inner):
                inner.append(field)
        case list():
            inner = body
    messages = (extract_message(each, depth + 1) for each in inner)
    return "; ".join(dict.fromkeys(filter(None, messages)))


def _quote(text: str, endpoint: Endpoint) -> str:
    """Quote a provider on a second line, which the log leaves out: it may repeat the customer."""
    if endpoint.key:
        text = text.replace(endpoint.key, "[key]")
    text = "".join(filter(str.isprintable, " ".join(text[: 4 * _MAX_QUOTED].split())))
    return f"\n({text[:_MAX_QUOTED]})" if text else ""
