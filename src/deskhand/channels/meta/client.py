"""Requests to the Graph API, and to the hosts that keep its media."""

import json
import re
import secrets
from typing import TypeVar
from urllib.parse import urlencode

from pydantic import BaseModel, ValidationError

from deskhand.base.egress import Egress, EgressError, InboundResponse, OutboundRequest
from deskhand.base.errors import UpstreamError
from deskhand.base.files import File
from deskhand.base.jsontext import JsonObject
from deskhand.base.retry import parse_retry_after
from deskhand.channels.messaging.messenger import MAX_MEDIA_BYTES
from deskhand.channels.meta.config import MetaConfig
from deskhand.channels.meta.errors import GraphError, may_pass

FACEBOOK = "https://graph.facebook.com"

_MEDIA_HOST = re.compile(
    r"https://([a-z0-9-]+\.)*(fbsbx\.com|fbcdn\.net|facebook\.com|cdninstagram\.com|whatsapp\.net)/"
)

M = TypeVar("M", bound=BaseModel)


class Anything(BaseModel):
    """For an answer of which only the success matters."""


class _Refusal(BaseModel):
    error: GraphError


class Graph:
    def __init__(self, egress: Egress, config: MetaConfig, host: str) -> None:
        self._egress = egress
        self._token = config.access_token
        self._root = config.api_url or host
        self._base = f"{self._root}/{config.graph_version}"
        self._bearer = {"Authorization": f"Bearer {self._token}"}

    async def get(self, path: str, shape: type[M], **query: str) -> M:
        url = f"{self._base}/{path}?{urlencode(query)}".removesuffix("?")
        return await self._ask(OutboundRequest("GET", url, self._bearer, repeatable=True), shape)

    async def post(self, path: str, shape: type[M], body: JsonObject) -> M:
        return await self._post(path, shape, "application/json", json.dumps(body).encode())

    async def upload(self, path: str, shape: type[M], file: File, **fields: str) -> M:
        boundary = secrets.token_hex(16)
        start = f"--{boundary}\r\nContent-Disposition: form-data; name="
        head = "".join(f'{start}"{name}"\r\n\r\n{value}\r\n' for name, value in fields.items())
        head += f'{start}"file"; filename="{file.content_type.replace("/", ".")}"\r\n'
        head += f"Content-Type: {file.content_type}\r\n\r\n"
        body = head.encode() + file.content + f"\r\n--{boundary}--\r\n".encode()
        return await self._post(path, shape, f"multipart/form-data; boundary={boundary}", body)

    async def exchange_token(self, path: str, shape: type[M], grant_type: str) -> M:
        """These addresses have no version, and take the token in the query."""
        query = urlencode({"grant_type": grant_type, "access_token": self._token})
        return await self._ask(OutboundRequest("GET", f"{self._root}/{path}?{query}"), shape)

    async def download(self, url: str, *, with_token: bool) -> File:
        if not is_media_url(url, self._root):
            raise UpstreamError("The file is on a host that is not Meta's.", permanent=True)
        headers = self._bearer if with_token else {}
        response = await self._send(
            OutboundRequest("GET", url, headers, timeout=60, max_bytes=MAX_MEDIA_BYTES)
        )
        return File(response.body, response.content_type or "application/octet-stream")

    async def _post(self, path: str, shape: type[M], content_type: str, body: bytes) -> M:
        headers = self._bearer | {"Content-Type": content_type}
        return await self._ask(
            OutboundRequest("POST", f"{self._base}/{path}", headers, body), shape
        )

    async def _ask(self, request: OutboundRequest, shape: type[M]) -> M:
        response = await self._send(request)
        try:
            return shape.model_validate_json(response.body)
        except ValidationError:
            raise UpstreamError("Meta's answer has an unknown form.", permanent=True) from None

    async def _send(self, request: OutboundRequest) -> InboundResponse:
        try:
            response = await self._egress.send(request)
        except EgressError as error:
            permanent = error.kind in ("refused", "too_large")
            raise UpstreamError(error.message, permanent=permanent) from None
        if response.status >= 300:
            raise self._failure(response)
        return response

    def _failure(self, response: InboundResponse) -> UpstreamError:
        status, retry_after = response.status, parse_retry_after(response.headers)
        try:
            error = _Refusal.model_validate_json(response.body).error
        except ValidationError:
            message = f"Meta answered with HTTP {status}."
            return UpstreamError(message, permanent=not may_pass(status), retry_after=retry_after)
        return error.as_upstream(self._token, status, retry_after)


def is_media_url(url: str, api_root: str) -> bool:
    return url.startswith(f"{api_root}/") or bool(_MEDIA_HOST.match(url))
