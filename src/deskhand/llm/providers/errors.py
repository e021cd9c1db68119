"""Words a provider's failures for staff: the cause, the cure, and whether to try again."""

import re

from deskhand.base.errors import UpstreamError
from deskhand.llm.interface import ModelReply
from deskhand.llm.providers.endpoint import Endpoint

_MAX_QUOTED = 300
# Servers that copy OpenAI's protocol do not copy its error codes.
_TOO_LONG = re.compile(r"context[ _](length|size|window)|(prompt|input) is too long", re.IGNORECASE)


def check_finished(finish: str | None, reply: ModelReply, endpoint: Endpoint) -> None:
    """Raise UpstreamError if a reply is empty, or ended for another reason than being complete."""
    if finish == "length":
        cause = "The reply hit the token limit. Ask for shorter answers, or use a larger model."
        raise model_error(endpoint, cause, permanent=True)
    if finish == "content_filter":
        cause = "The provider's content filter stopped the reply."
        raise model_error(endpoint, cause, permanent=True)
    if finish == "error":
        raise cut_off(endpoint)
    if not reply.text and not reply.calls:
        raise model_error(endpoint, "The reply was empty.")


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
    elif kind == 413 or (kind in (400, 422) and _TOO_LONG.search(message)):
        cause = (
            "The conversation is too long for the model's context. "
            "Shorten the instructions, enable fewer tools, or use a larger model."
        )
    elif 400 <= kind < 500 and kind not in (408, 409, 429):
        cause = "The provider rejected the request."
    else:
        cause = "The provider's rate limit was reached." if kind == 429 else "The provider failed."
        return model_error(endpoint, cause + quoted, retry_after=retry_after)
    return model_error(endpoint, cause + quoted, permanent=True)


def unreachable(endpoint: Endpoint, detail: str) -> UpstreamError:
    where = endpoint.names.url if endpoint.url else "this server's access to the internet"
    cause = f"No connection to the model's server. Check that it is up, and check {where}."
    return model_error(endpoint, cause + _quote(detail, endpoint))


def timed_out(endpoint: Endpoint, timeout: float) -> UpstreamError:
    cause = f"No complete reply in {timeout:g} s. If it is slow, raise DESKHAND_MODEL_TIMEOUT."
    return model_error(endpoint, cause)


def cut_off(endpoint: Endpoint) -> UpstreamError:
    return model_error(endpoint, "The reply was cut off before its end.")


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


def extract_message(body: object) -> str:
    """Return the message in an error's body, which Google wraps in a list."""
    match body:
        case str():
            return body
        case {"message": inner} | {"error": inner} | {"detail": inner} | [inner, *_]:
            return extract_message(inner)
    return ""


def _quote(text: str, endpoint: Endpoint) -> str:
    """Quote a provider on a second line, which the log leaves out: it may repeat the customer."""
    if endpoint.key:
        text = text.replace(endpoint.key, "[key]")
    text = "".join(filter(str.isprintable, " ".join(text[: 4 * _MAX_QUOTED].split())))
    return f"\n({text[:_MAX_QUOTED]})" if text else ""
