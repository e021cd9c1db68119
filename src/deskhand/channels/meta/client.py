"""The settings and the client for Meta's Graph API and media hosts, with their errors."""

import json
import re
from typing import Annotated, TypeVar
from urllib.parse import urlencode

from pydantic import BaseModel, Field, ValidationError

from deskhand.base.egress import Egress, InboundResponse, OutboundRequest
from deskhand.base.errors import UpstreamError
from deskhand.base.files import File
from deskhand.base.jsontext import JsonObject
from deskhand.base.retry import parse_retry_after
from deskhand.base.validation import Input, Line
from deskhand.channels.outgoing_files import UPLOAD_SECONDS, encode_form
from deskhand.channels.platform_http import (
    INT_AS_STR,
    ApiUrl,
    is_transient,
    matching,
    send_request,
)
from deskhand.conversations.attachments import MAX_TOTAL_BYTES

GraphId = Annotated[
    str,
    INT_AS_STR,
    matching(r"(?a)[\w-]{1,64}", "Give the ID that Meta shows, such as 106540352242922."),
]
_Token = Annotated[str, matching(r"[!-~]{1,2048}", "Paste the token alone, without spaces.")]
_Version = Annotated[str, matching(r"(?a)v\d{1,3}\.\d", "Give a version such as v26.0.")]
FACEBOOK_API = "https://graph.facebook.com"
WINDOW_CLOSED = (
    "Meta allows a reply only within 24 hours of the customer's last message. "
    "Reach them another way, or wait until they write."
)
_TRANSIENT = {1, 2, 131000, 131016, 131057, 133004}
# Seconds to wait where Meta does not say.
_THROTTLED = {4: 60, 17: 60, 32: 60, 80006: 60, 80007: 60, 613: 5, 130429: 1, 131056: 6}
_BAD_TOKEN = "Meta refuses the access token. Enter a new one in the channel's settings."
_UNREACHABLE = "The customer cannot be reached there."
_ADVICE: dict[int | tuple[int, int | None], str] = {
    0: _BAD_TOKEN,
    190: _BAD_TOKEN,
    131047: WINDOW_CLOSED,
    (10, 2534022): WINDOW_CLOSED,
    (10, 2018278): WINDOW_CLOSED,
    551: _UNREACHABLE,
    131026: _UNREACHABLE,
    (200, 1545041): _UNREACHABLE,
    (10, 2018108): _UNREACHABLE,
    (100, 2534014): _UNREACHABLE,
    (200, 2534041): "Allow access to messages in the Instagram app's settings.",
    131030: "Add the customer's number to the test number's list of recipients.",
    131042: "Check the payment method of the WhatsApp Business account.",
}
_MEDIA_HOST = re.compile(
    r"https://([a-z0-9-]+\.)*(fbsbx\.com|fbcdn\.net|facebook\.com|cdninstagram\.com|whatsapp\.net)/"
)

M = TypeVar("M", bound=BaseModel)


class MetaConfig(Input):
    access_token: _Token = Field(
        title="Access token", description="Lets Deskhand send messages.", repr=False
    )
    app_secret: Line = Field(
        title="App secret", description="Proves that a message comes from Meta.", repr=False
    )
    verify_token: Line = Field(
        title="Verify token",
        description="Any phrase. Enter the same one with the webhook at Meta.",
        repr=False,
    )
    graph_version: _Version = Field(
        "v26.0", title="Graph API version", description="Change it when Meta retires this one."
    )
    api_url: ApiUrl | None = Field(
        None, title="API address", description="Only for a proxy or a test server."
    )


class _ErrorData(BaseModel):
    details: str = ""


class GraphError(BaseModel):
    """An error of the Graph API. Its code decides on a retry, as throttling can be HTTP 400."""

    code: int
    error_subcode: int | None = None
    message: str = ""
    title: str = ""
    is_transient: bool = False
    error_data: _ErrorData | str | None = None

    def explain(self, token: str) -> str:
        advice = _ADVICE.get((self.code, self.error_subcode)) or _ADVICE.get(self.code, "")
        details = self.error_data.details if isinstance(self.error_data, _ErrorData) else ""
        # Meta quotes a token that it finds malformed.
        words = (details or self.message or self.title).replace(token, "[token]")[:300]
        return f"{advice} Meta's error {self.code}: {words}".strip()

    def to_exception(self, token: str, status: int, retry_after: float | None) -> UpstreamError:
        transient = self.code in _TRANSIENT or self.code in _THROTTLED or self.is_transient
        return UpstreamError(
            self.explain(token),
            permanent=not (transient or is_transient(status)),
            retry_after=retry_after or _THROTTLED.get(self.code),
        )


class AnyResponse(BaseModel):
    """A response of which only the success matters."""


class _ErrorResponse(BaseModel):
    error: GraphError


class GraphClient:
    def __init__(self, egress: Egress, config: MetaConfig, host: str) -> None:
        self._egress = egress
        self._token = config.access_token
        self._root = config.api_url or host
        self._base = f"{self._root}/{config.graph_version}"
        self._bearer = {"Authorization": f"Bearer {self._token}"}

    async def get(self, path: str, shape: type[M], **query: str) -> M:
        url = f"{self._base}/{path}?{urlencode(query)}".removesuffix("?")
        request = OutboundRequest("GET", url, self._bearer, repeatable=True)
        return await self._request(request, shape)

    async def post(self, path: str, shape: type[M], body: JsonObject, seconds: float = 30) -> M:
        return await self._post(path, shape, "application/json", json.dumps(body).encode(), seconds)

    async def upload(
        self, path: str, shape: type[M], fields: dict[str, str], field: str, file: File
    ) -> M:
        return await self._post(
            path, shape, *await encode_form(fields, field, file), UPLOAD_SECONDS
        )

    async def exchange_token(self, path: str, shape: type[M], grant_type: str) -> M:
        """Trade the token for a new one. These paths have no version, and take it in the query."""
        query = urlencode({"grant_type": grant_type, "access_token": self._token})
        return await self._request(OutboundRequest("GET", f"{self._root}/{path}?{query}"), shape)

    async def download(self, url: str, *, with_token: bool) -> bytes:
        if not is_media_url(url, self._root):
            raise UpstreamError("The file is on a host that is not Meta's.", permanent=True)
        headers = self._bearer if with_token else {}
        request = OutboundRequest("GET", url, headers, timeout=60, max_bytes=MAX_TOTAL_BYTES)
        return (await self._send(request)).body

    async def _post(
        self, path: str, shape: type[M], content_type: str, body: bytes, seconds: float
    ) -> M:
        url, headers = f"{self._base}/{path}", self._bearer | {"Content-Type": content_type}
        return await self._request(OutboundRequest("POST", url, headers, body, seconds), shape)

    async def _request(self, request: OutboundRequest, shape: type[M]) -> M:
        response = await self._send(request)
        try:
            return shape.model_validate_json(response.body)
        except ValidationError:
            raise UpstreamError("Meta's answer has an unknown form.", permanent=True) from None

    async def _send(self, request: OutboundRequest) -> InboundResponse:
        response = await send_request(self._egress, request)
        if response.status < 300:
            return response
        status, retry_after = response.status, parse_retry_after(response.headers)
        try:
            error = _ErrorResponse.model_validate_json(response.body).error
        except ValidationError:
            message, permanent = f"Meta answered with HTTP {status}.", not is_transient(status)
            raise UpstreamError(message, permanent=permanent, retry_after=retry_after) from None
        raise error.to_exception(self._token, status, retry_after)


def is_media_url(url: str, api_root: str) -> bool:
    return url.startswith(f"{api_root}/") or bool(_MEDIA_HOST.match(url))
