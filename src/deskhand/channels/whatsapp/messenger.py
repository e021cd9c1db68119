from collections.abc import Mapping
from datetime import timedelta
from functools import cached_property
from urllib.parse import quote

from pydantic import BaseModel, Field

from deskhand.base import clock
from deskhand.base.errors import UpstreamError
from deskhand.base.files import File
from deskhand.base.jsontext import JsonObject
from deskhand.channels.messaging.events import Event, Media
from deskhand.channels.messaging.messenger import Outgoing, Part, Thread
from deskhand.channels.meta.client import FACEBOOK, Anything, Graph
from deskhand.channels.meta.errors import WINDOW_CLOSED
from deskhand.channels.meta.images import sendable_image
from deskhand.channels.meta.webhook import MetaMessenger
from deskhand.channels.whatsapp.config import WhatsAppConfig
from deskhand.channels.whatsapp.incoming import events_in
from deskhand.channels.whatsapp.outgoing import DIALECT

_WINDOW = timedelta(hours=24)
_PRODUCT = {"messaging_product": "whatsapp"}


class _Created(BaseModel):
    id: str


class _Sent(BaseModel):
    messages: list[_Created] = Field(min_length=1)


class _Located(BaseModel):
    url: str


class _Number(BaseModel):
    display_phone_number: str


class WhatsAppMessenger(MetaMessenger):
    @cached_property
    def _config(self) -> WhatsAppConfig:
        return WhatsAppConfig.model_validate(self.channel.config)

    @property
    def _graph(self) -> Graph:
        return Graph(self.app.egress, self._config, FACEBOOK)

    @property
    def _messages(self) -> str:
        return f"{self._config.phone_number_id}/messages"

    def parse(self, payload: JsonObject, headers: Mapping[str, str]) -> list[Event]:
        return events_in(payload, self._config)

    def parts(self, outgoing: Outgoing) -> list[Part]:
        return DIALECT.parts(outgoing)

    async def send(self, thread: Thread, part: Part) -> str | None:
        # Meta would accept the message, and report its failure only later.
        if thread.heard_at is None or clock.now() - thread.heard_at > _WINDOW:
            raise UpstreamError(WINDOW_CLOSED, permanent=True)
        message = part.payload
        if part.action == "image":
            message = {"type": "image", "image": {"id": await self._upload(message["token"])}}
        body = {**_PRODUCT, "recipient_type": "individual", **thread.route["address"], **message}
        return (await self._graph.post(self._messages, _Sent, body)).messages[0].id

    async def show_typing(self, thread: Thread) -> None:
        if message_id := thread.route.get("last_message_id"):
            read = {**_PRODUCT, "status": "read", "message_id": message_id}
            body = {**read, "typing_indicator": {"type": "text"}}
            await self._graph.post(self._messages, Anything, body)

    async def download(self, media: Media) -> File:
        located = await self._graph.get(quote(media.reference, safe=""), _Located)
        return await self._graph.download(located.url, with_token=True)

    async def connect(self) -> str:
        id = self._config.phone_number_id
        number = await self._graph.get(id, _Number, fields="display_phone_number")
        return number.display_phone_number

    async def _upload(self, token: str) -> str:
        file = await sendable_image(self.app, token)
        path = f"{self._config.phone_number_id}/media"
        return (
            await self._graph.upload(path, _Created, file, type=file.content_type, **_PRODUCT)
        ).id
