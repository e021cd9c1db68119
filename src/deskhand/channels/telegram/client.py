"""Calls the Bot API. The token is part of every URL, so no error ever quotes one."""

from typing import Any
from urllib.parse import quote

from pydantic import BaseModel, ValidationError

from deskhand.base.egress import Egress, OutboundRequest
from deskhand.base.errors import UpstreamError
from deskhand.base.files import File
from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.base.request_body import MEGABYTE
from deskhand.channels.outgoing_files import encode_form
from deskhand.channels.platform_http import ResponseTooLarge, is_transient, send_request
from deskhand.conversations.attachments import MAX_TOTAL_BYTES

_MAX_JSON_BYTES = 16 * MEGABYTE  # 100 updates, each with the longest text and a quote of one
_FILE_SECONDS = 120
_WRONG_TOKEN = "Telegram does not know this bot token. Copy it again from @BotFather."
_ADVICE = {
    401: _WRONG_TOKEN,
    404: _WRONG_TOKEN,
    409: "Another program or channel is fetching this bot's messages. Stop it, or use another bot.",
}


class BadRequest(UpstreamError):
    """Telegram objects to the content, and may take it in a plainer form."""


class _Parameters(BaseModel):
    retry_after: float | None = None


class _Response(BaseModel):
    ok: bool
    result: Any = None
    description: str = ""
    parameters: _Parameters = _Parameters()


class TelegramClient:
    def __init__(self, egress: Egress, url: str, token: str) -> None:
        self._egress = egress
        self._url = url
        self._token = token

    async def call(self, method: str, fields: JsonObject, seconds: float = 30) -> Any:
        return await self._post(method, "application/json", compact_json(fields).encode(), seconds)

    async def upload(self, method: str, fields: JsonObject, field: str, file: File) -> Any:
        texts = {name: str(value) for name, value in fields.items()}
        return await self._post(method, *await encode_form(texts, field, file), _FILE_SECONDS)

    async def download(self, file_id: str) -> bytes:
        try:
            path = quote((await self.call("getFile", {"file_id": file_id}))["file_path"])
        except BadRequest as error:
            if "file is too big" in error.message:  # a bot gets none of over 20 MB
                raise ResponseTooLarge(error.message) from None
            raise
        url = f"{self._url}/file/bot{self._token}/{path}"
        request = OutboundRequest("GET", url, timeout=_FILE_SECONDS, max_bytes=MAX_TOTAL_BYTES)
        response = await send_request(self._egress, request)
        if response.status != 200:
            raise UpstreamError(f"Telegram answered with status {response.status}.")
        return response.body

    async def _post(self, method: str, content_type: str, body: bytes, seconds: float) -> Any:
        url, headers = f"{self._url}/bot{self._token}/{method}", {"Content-Type": content_type}
        repeatable = method.startswith("get")
        request = OutboundRequest("POST", url, headers, body, seconds, _MAX_JSON_BYTES, repeatable)
        response = await send_request(self._egress, request)
        try:
            answer = _Response.model_validate_json(response.body)
        except ValidationError:
            cause = f"The answer, with status {response.status}, was not Telegram's."
            raise UpstreamError(cause) from None
        if not answer.ok:
            raise self._error(response.status, answer)
        return answer.result

    def _error(self, status: int, answer: _Response) -> UpstreamError:
        said = answer.description.replace(self._token.partition(":")[2], "…")[:300]
        return (BadRequest if status == 400 else UpstreamError)(
            _ADVICE.get(status) or f"Telegram says: {said.rstrip('.') or status}.",
            permanent=not is_transient(status) and status != 409,
            retry_after=answer.parameters.retry_after,
        )
