"""A provider's failures in words for staff: the cause, the cure, and whether to try again."""

import re

from deskhand.base.errors import UpstreamError
from deskhand.llm.interface import ModelReply
from deskhand.llm.providers.endpoint import Endpoint

_MAX_QUOTED = 300
# Servers that copy OpenAI's protocol do not copy its error codes.
_TOO_LONG = re.compile(r"context[ _](length|size|window)|(prompt|input) is too long", re.IGNORECASE)


def refuse_unfinished(finish: str | None, reply: ModelReply, endpoint: Endpoint) -> None:
    if finish == "length":
        cause = "The reply hit the token limit. Ask for shorter answers, or use a larger model."
        raise failure(endpoint, cause, permanent=True)
    if finish == "content_filter":
        cause = "The provider's content filter stopped the reply."
        raise failure(endpoint, cause, permanent=True)
    if finish == "error":
        raise cut_off(endpoint)
    if not reply.text and not reply.calls:
        raise failure(endpoint, "The reply was empty.")


def refused(
    endpoint: Endpoint, status: int, said: str, retry_after: float | None, means: int = 0
) -> UpstreamError:
    """`means` is the status that would have been right, where the provider sends another."""
    names, kind = endpoint.names, means or status
    quoted = _quoted(f"HTTP {status} {said}" if status >= 400 else said, endpoint)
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
    elif kind == 413 or (kind in (400, 422) and _TOO_LONG.search(said)):
        cause = (
            "The conversation is too long for the model's context. "
            "Shorten the instructions, enable fewer tools, or use a larger model."
        )
    elif 400 <= kind < 500 and kind not in (408, 409, 429):
        cause = "The provider rejected the request."
    else:
        cause = "The provider's rate limit was reached." if kind == 429 else "The provider failed."
        return failure(endpoint, cause + quoted, retry_after=retry_after)
    return failure(endpoint, cause + quoted, permanent=True)


def unreachable(endpoint: Endpoint, detail: str) -> UpstreamError:
    where = endpoint.names.url if endpoint.url else "this server's access to the internet"
    cause = f"No connection to the model's server. Check that it is up, and check {where}."
    return failure(endpoint, cause + _quoted(detail, endpoint))


def too_slow(endpoint: Endpoint, timeout: float) -> UpstreamError:
    cause = f"No complete reply in {timeout:g} s. If it is slow, raise DESKHAND_MODEL_TIMEOUT."
    return failure(endpoint, cause)


def cut_off(endpoint: Endpoint) -> UpstreamError:
    return failure(endpoint, "The reply was cut off before its end.")


def unreadable(endpoint: Endpoint, error: Exception) -> UpstreamError:
    cure = f" Check that {endpoint.names.url} streams Chat Completions." if endpoint.url else ""
    return failure(endpoint, f"The reply was empty or unreadable ({type(error).__name__}).{cure}")


def failure(
    endpoint: Endpoint, cause: str, *, permanent: bool = False, retry_after: float | None = None
) -> UpstreamError:
    message = f"Model {endpoint.name}: {cause}"
    return UpstreamError(message, permanent=permanent, retry_after=retry_after)


def words_in(body: object) -> str:
    """The message in an error's body, which Google wraps in a list."""
    match body:
        case str():
            return body
        case {"message": inner} | {"error": inner} | {"detail": inner} | [inner, *_]:
            return words_in(inner)
    return ""


def _quoted(text: str, endpoint: Endpoint) -> str:
    """On a line of its own, which the log leaves out: a provider may repeat the customer."""
    if endpoint.key:
        text = text.replace(endpoint.key, "[key]")
    text = "".join(filter(str.isprintable, " ".join(text[: 4 * _MAX_QUOTED].split())))
    return f"\n({text[:_MAX_QUOTED]})" if text else ""
