"""Calls Chatwoot's API as its bot."""

import json
from urllib.parse import urljoin

from deskhand.base.egress import Egress, InboundResponse, OutboundRequest
from deskhand.base.errors import UpstreamError
from deskhand.base.files import File
from deskhand.base.jsontext import JsonObject
from deskhand.base.retry import parse_retry_after
from deskhand.channels.outgoing_files import UPLOAD_SECONDS, encode_form
from deskhand.channels.platform_http import is_transient, send_request
from deskhand.conversations.attachments import MAX_TOTAL_BYTES

_MAX_HOPS = 5
_REDIRECTS = (301, 302, 303, 307, 308)


class ChatwootClient:
    def __init__(self, egress: Egress, url: str, token: str) -> None:
        self._egress = egress
        self._url = url
        self._token = token

    async def check_token(self) -> None:
        """Raise unless the token is a bot's. A bot may read no profile, and the refusal says so."""
        response = await self._call("GET", "profile")
        answer = _json_object(response)
        if response.status == 401 and "for bots" in str(answer.get("error")):
            return
        if response.status == 200 and "email" in answer:
            message = "This is a person's token. Use the access token of the bot."
            raise UpstreamError(message, permanent=True)
        if response.status in (200, 404):
            raise UpstreamError("No Chatwoot answers at this address.", permanent=True)
        raise _to_error(response)

    async def post(self, path: str, payload: JsonObject) -> JsonObject:
        return await self._post(path, json.dumps(payload).encode(), "application/json")

    async def post_file(self, path: str, fields: JsonObject, file: File) -> JsonObject:
        content_type, body = await encode_form(fields, "attachments[]", file)
        return await self._post(path, body, content_type, UPLOAD_SECONDS)

    async def download(self, url: str) -> bytes:
        """Download a file without the token, since its URL leads on to a storage provider."""
        for _ in range(_MAX_HOPS):
            request = OutboundRequest("GET", url, timeout=60, max_bytes=MAX_TOTAL_BYTES)
            response = await send_request(self._egress, request)
            if response.status == 200:
                return response.body
            if response.status not in _REDIRECTS or "Location" not in response.headers:
                # The event can come before the upload has ended.
                raise UpstreamError(f"Chatwoot answered with status {response.status}.")
            url = urljoin(url, response.headers["Location"])
        raise UpstreamError("The file's address redirects too often.", permanent=True)

    async def _post(
        self, path: str, body: bytes, content_type: str, seconds: float = 30
    ) -> JsonObject:
        response = await self._call("POST", path, body, {"Content-Type": content_type}, seconds)
        if not 200 <= response.status < 300:
            raise _to_error(response)
        return _json_object(response)

    async def _call(
        self,
        method: str,
        path: str,
        body: bytes | None = None,
        more: dict[str, str] | None = None,
        seconds: float = 30,
    ) -> InboundResponse:
        headers = {"api_access_token": self._token, **(more or {})}
        url = f"{self._url}/api/v1/{path}"
        return await send_request(
            self._egress, OutboundRequest(method, url, headers, body, seconds)
        )


def _json_object(response: InboundResponse) -> JsonObject:
    try:
        answer = json.loads(response.body)
    except ValueError:
        return {}
    return answer if isinstance(answer, dict) else {}


def _to_error(response: InboundResponse) -> UpstreamError:
    if response.status == 401:
        return UpstreamError(
            "Chatwoot refused the access token. "
            "Check it, and that your proxy passes on the header api_access_token.",
            permanent=True,
        )
    message = f"Chatwoot answered with status {response.status}."
    if is_transient(response.status):
        return UpstreamError(message, retry_after=parse_retry_after(response.headers))
    cause = str(_json_object(response).get("error") or "")[:200]
    return UpstreamError(f"{message} {cause}".strip(), permanent=True)
