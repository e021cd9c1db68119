"""Direct messages, which Instagram and Messenger send in the same way."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import ClassVar

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel

from deskhand.base.errors import NotFound, UpstreamError
from deskhand.base.files import File
from deskhand.base.jsontext import JsonObject
from deskhand.channels.messaging.events import Event, Media
from deskhand.channels.messaging.messenger import Button, Outgoing, Part, Thread
from deskhand.channels.meta.client import FACEBOOK, Anything, Graph
from deskhand.channels.meta.config import GraphId, MetaConfig
from deskhand.channels.meta.direct_incoming import events_in
from deskhand.channels.meta.images import sendable_image
from deskhand.channels.meta.outgoing import MAX_LABEL, Dialect
from deskhand.channels.meta.webhook import MetaMessenger
from deskhand.channels.store import addressed_by
from deskhand.services import Services


class DirectConfig(MetaConfig):
    account_id: GraphId


class _Sent(BaseModel):
    message_id: str | None = None


class DirectMessenger(MetaMessenger):
    object_name: ClassVar[str]  # in its webhooks
    dialect: ClassVar[Dialect]
    envelope: ClassVar[JsonObject] = {}

    @cached_property
    def config(self) -> DirectConfig:
        return DirectConfig.model_validate(self.channel.config)

    @property
    def graph(self) -> Graph:
        return Graph(self.app.egress, self.config, FACEBOOK)

    @property
    def node(self) -> str:
        """What sends, and what the app is subscribed to."""
        return self.config.account_id

    def parse(self, payload: JsonObject, headers: Mapping[str, str]) -> list[Event]:
        return events_in(payload, self.object_name, self.config.account_id)

    def parts(self, outgoing: Outgoing) -> list[Part]:
        return self.dialect.parts(outgoing)

    async def send(self, thread: Thread, part: Part) -> str | None:
        message = part.payload
        if part.action == "image":
            url = f"{self.webhook_url}/images/{part.payload['token']}"
            message = {"attachment": {"type": "image", "payload": {"url": url}}}
        body = {"recipient": {"id": thread.key}, "message": message, **self.envelope}
        return (await self.graph.post(f"{self.node}/messages", _Sent, body)).message_id

    async def show_typing(self, thread: Thread) -> None:
        body = {"recipient": {"id": thread.key}, "sender_action": "typing_on"}
        await self.graph.post(f"{self.node}/messages", Anything, body)

    async def download(self, media: Media) -> File:
        return await self.graph.download(media.reference, with_token=False)

    async def subscribe(self, token_owner: str, fields: str) -> None:
        """With the wrong ID, every message would be ignored without a sign."""
        if token_owner != self.config.account_id:
            message = f"The access token is for the ID {token_owner}, not {self.config.account_id}."
            raise UpstreamError(message, permanent=True)
        body = {"subscribed_fields": fields}
        await self.graph.post(f"{self.node}/subscribed_apps", Anything, body)


def text_message(text: str, buttons: Sequence[Button]) -> JsonObject:
    replies = [
        {"content_type": "text", "title": button.label[:MAX_LABEL], "payload": button.value}
        for button in buttons
    ]
    return {"text": text, "quick_replies": replies} if replies else {"text": text}


def image_router(kind: str) -> APIRouter:
    """Meta fetches each image from here, in a format that it takes."""
    router = APIRouter(include_in_schema=False)

    @router.get(f"/hooks/{kind}/{{token}}/images/{{file_token}}")
    async def image(request: Request, token: str, file_token: str) -> Response:
        app: Services = request.app.state.services
        await app.db.read(addressed_by, app.vault, kind, token)
        try:
            file = await sendable_image(app, file_token)
        except UpstreamError as error:
            raise NotFound(error.message) from None
        headers = {"X-Content-Type-Options": "nosniff"}
        return Response(file.content, media_type=file.content_type, headers=headers)

    return router
