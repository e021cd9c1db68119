"""Fetches one address. Redirects are followed here, so that Egress judges every hop."""

from dataclasses import dataclass, field

from yarl import URL

from deskhand.base.egress import Egress, EgressError, InboundResponse, OutboundRequest
from deskhand.base.errors import Invalid, UpstreamError
from deskhand.base.retry import parse_retry_after
from deskhand.knowledge.readers.limits import MAX_FILE_BYTES, MB

MAX_REDIRECTS = 10
_SECONDS = 60
_REDIRECTS = (301, 302, 303, 307, 308)
_ADVICE = {
    401: "The page needs a login. Upload it as a file instead.",
    403: "The site refuses Deskhand, or the page needs a login. Upload it as a file instead.",
    404: "Check the address.",
}


@dataclass(frozen=True)
class Fetched:
    url: str  # after redirects
    data: bytes = field(repr=False)
    content_type: str
    charset: str | None


async def fetch(egress: Egress, url: str) -> Fetched:
    """Raises Invalid if the address is ruled out, and UpstreamError if the site fails."""
    egress.check_url(url.strip())
    address = _resolved(URL(), url)
    for hop in range(MAX_REDIRECTS + 1):
        response = await _get(egress, address, redirected=hop > 0)
        if response.status == 200:
            return Fetched(str(address), response.body, response.content_type, response.charset)
        if response.status not in _REDIRECTS or "Location" not in response.headers:
            raise _failure(address, response)
        address = _resolved(address, response.headers["Location"])
    raise UpstreamError(
        f"The address redirects more than {MAX_REDIRECTS} times. It may need cookies or a login.",
        permanent=True,
    )


def _resolved(base: URL, reference: str) -> URL:
    try:
        return base.join(URL(reference.strip())).with_fragment(None)
    except ValueError:
        raise Invalid("The address, or the one that it redirects to, is not a valid URL.") from None


async def _get(egress: Egress, address: URL, *, redirected: bool) -> InboundResponse:
    request = OutboundRequest(
        "GET",
        str(address),
        {"Accept": "text/html, */*;q=0.8"},
        timeout=_SECONDS,
        max_bytes=MAX_FILE_BYTES,
        repeatable=True,
    )
    try:
        return await egress.send(request)
    except EgressError as error:
        if error.kind == "refused":
            lead = "The address redirects to one that is refused. " if redirected else ""
            raise Invalid(lead + error.message) from None
        if error.kind == "too_large":
            raise Invalid(f"The page is larger than {MAX_FILE_BYTES // MB} MB.") from None
        raise UpstreamError(error.message, permanent=error.kind in ("tls", "protocol")) from None


def _failure(address: URL, response: InboundResponse) -> UpstreamError:
    status, wait = response.status, parse_retry_after(response.headers)
    return UpstreamError(
        f"{address.host} answered with status {status}. {_ADVICE.get(status, '')}".strip(),
        permanent=status < 500 and status not in (408, 429),
        retry_after=wait and min(wait, 3600),
    )
