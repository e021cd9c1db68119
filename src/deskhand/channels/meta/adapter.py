"""The base classes of the adapters for Meta's platforms."""

import hmac
from collections.abc import Mapping
from functools import cached_property
from typing import ClassVar

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel

from deskhand.base.errors import Forbidden, NotFound, Unauthenticated, UpstreamError
from deskhand.base.files import File
from deskhand.base.jsontext import JsonObject
from deskhand.channels.interface import ChannelAdapter, Outgoing, OutgoingPart, Thread
from deskhand.channels.messaging.events import Media, PlatformEvent
from deskhand.channels.meta.client import (
    FACEBOOK_API,
    AnyResponse,
    GraphClient,
    GraphId,
    MetaConfig,
)
from deskhand.channels.meta.incoming import parse_events
from deskhand.channels.meta.outgoing import TextFormat, load_sendable_image
from deskhand.channels.store import get_by_token
from deskhand.services import Services


class MetaAdapter(ChannelAdapter):
    """Answers the handshake and checks the signature, which are alike on all three."""

    def handshake(self, query: Mapping[str, str]) -> str:
        expected = self.channel.config["verify_token"]
        given = query.get("hub.verify_token", "")
        if query.get("hub.mode") != "subscribe" or not _equal_secrets(given, expected):
            raise Forbidden("The verify token is not the one in the channel's settings.")
        return query.get("hub.challenge", "")

    def verify(self, headers: Mapping[str, str], body: bytes) -> None:
        secret = self.channel.config["app_secret"]
        expected = f"sha256={hmac.digest(secret.encode(), body, 'sha256').hex()}"
        if not _equal_secrets(headers.get("x-hub-signature-256", ""), expected):
            raise Unauthenticated("The signature does not match the channel's app secret.")


def _equal_secrets(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(), expected.encode())


class _DirectConfig(MetaConfig):
    account_id: GraphId


class _SendResponse(BaseModel):
    message_id: str | None = None


class DirectMessageAdapter(MetaAdapter):
    """Sends and receives direct messages, which Instagram and Facebook do in the same way."""

    object_name: ClassVar[str]  # in its webhooks
    text_format: ClassVar[TextFormat]
    envelope: ClassVar[JsonObject] = {}

    @cached_property
    def config(self) -> _DirectConfig:
        return _DirectConfig.model_validate(self.channel.config)

    @property
    def graph(self) -> GraphClient:
        return GraphClient(self.app.egress, self.config, FACEBOOK_API)

    @property
    def node(self) -> str:
        """The Graph node that sends, and that the app is subscribed to."""
        return self.config.account_id

    def parse(self, payload: JsonObject, headers: Mapping[str, str]) -> list[PlatformEvent]:
        return parse_events(payload, self.object_name, self.config.account_id)

    def render(self, outgoing: Outgoing) -> list[OutgoingPart]:
        return self.text_format.render(outgoing)

    async def send(self, thread: Thread, part: OutgoingPart) -> str | None:
        message = part.payload
        if part.action == "image":
            url = f"{self.webhook_url}/images/{part.payload['token']}"
            message = {"attachment": {"type": "image", "payload": {"url": url}}}
        body = {"recipient": {"id": thread.key}, "message": message, **self.envelope}
        return (await self.graph.post(f"{self.node}/messages", _SendResponse, body)).message_id

    async def show_typing(self, thread: Thread) -> None:
        body = {"recipient": {"id": thread.key}, "sender_action": "typing_on"}
        await self.graph.post(f"{self.node}/messages", AnyResponse, body)

    async def download(self, media: Media) -> File:
        return await self.graph.download(media.reference, with_token=False)

    async def subscribe(self, token_owner: str, fields: str) -> None:
        """Subscribe to webhooks. Refuse a wrong ID, with which every message would be ignored."""
        if token_owner != self.config.account_id:
            message = f"The access token is for the ID {token_owner}, not {self.config.account_id}."
            raise UpstreamError(message, permanent=True)
        body = {"subscribed_fields": fields}
        await self.graph.post(f"{self.node}/subscribed_apps", AnyResponse, body)


def build_image_router(kind: str) -> APIRouter:
    """Build the route from which Meta fetches our images, in a format that it takes."""
    router = APIRouter(include_in_schema=False)

    @router.get(f"/hooks/{kind}/{{token}}/images/{{file_token}}")
    async def image(request: Request, token: str, file_token: str) -> Response:
        app: Services = request.app.state.services
        await app.db.read(get_by_token, app.vault, kind, token)
        try:
            file = await load_sendable_image(app, file_token)
        except UpstreamError as error:
            raise NotFound(error.message) from None
        headers = {"X-Content-Type-Options": "nosniff"}
        return Response(file.content, media_type=file.content_type, headers=headers)

    return router
