"""The base classes of the adapters for Meta's platforms, and how they render a message."""

import hmac
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property
from typing import ClassVar

from pydantic import BaseModel

from deskhand.base.errors import Forbidden, Unauthenticated, UpstreamError
from deskhand.base.jsontext import JsonObject
from deskhand.channels.interface import Button, ChannelAdapter, Outgoing, OutgoingPart, Thread
from deskhand.channels.messaging.events import Media, PlatformEvent
from deskhand.channels.meta.client import FACEBOOK_API, AnyResponse, GraphClient, MetaConfig
from deskhand.channels.meta.incoming import FILE_ECHO, parse_events
from deskhand.channels.outgoing_files import with_files
from deskhand.channels.rendering import Size, StyledText, parse_markdown, split
from deskhand.conversations.entries import Attachment

MAX_LABEL = 20
REPLY_WINDOW = timedelta(hours=24)


@dataclass(frozen=True)
class TextFormat:
    """One platform's markup, its limits on length, and the body of its text message."""

    write: Callable[[StyledText], str]  # in the platform's own markup
    size: Size
    limit: int
    limit_with_buttons: int
    message: Callable[[str, Sequence[Button]], JsonObject]

    def render(self, outgoing: Outgoing) -> list[OutgoingPart]:
        text, buttons = outgoing.text, outgoing.buttons
        whole = parse_markdown(text, links=False) if outgoing.is_markdown else StyledText(text)
        limit = self.limit_with_buttons if buttons else self.limit
        pieces = self._split(whole, limit)
        return [
            OutgoingPart("text", self.message(piece, buttons if n == len(pieces) else ()), piece)
            for n, piece in enumerate(pieces, 1)
        ]

    def _split(self, whole: StyledText, limit: int) -> list[str]:
        """Split first and add the markup then, so that no pair of marks is torn apart."""
        room = limit
        while True:
            pieces = [self.write(piece).strip() for piece in split(whole, room, self.size)]
            largest = max(map(self.size, pieces), default=0)
            if largest <= limit:
                return pieces
            room = room * limit // largest


class MetaAdapter(ChannelAdapter):
    """What all three share: the client, the handshake and the signature."""

    config_type: ClassVar[type[MetaConfig]]
    text_format: ClassVar[TextFormat]

    @property
    def api_host(self) -> str:
        return FACEBOOK_API

    @cached_property
    def graph(self) -> GraphClient:
        config = self.config_type.model_validate(self.channel.config)
        return GraphClient(self.app.egress, config, self.api_host)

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


class SendResponse(BaseModel):
    message_id: str | None = None


class DirectMessageAdapter(MetaAdapter):
    """Sends and receives direct messages, which Instagram and Facebook do in the same way."""

    object_name: ClassVar[str]  # in its webhooks
    envelope: ClassVar[JsonObject] = {}

    @property
    def account_id(self) -> str:
        return str(self.channel.config["account_id"])

    @property
    def node(self) -> str:
        """The Graph node that sends, and that the app is subscribed to."""
        return self.account_id

    def parse(self, payload: JsonObject, headers: Mapping[str, str]) -> list[PlatformEvent]:
        return parse_events(payload, self.object_name, self.account_id)

    def render(self, outgoing: Outgoing) -> list[OutgoingPart]:
        parts = with_files(self.text_format.render(outgoing), outgoing, lambda *_: False)
        return [replace(each, text=FILE_ECHO) if each.file else each for each in parts]

    async def send(self, thread: Thread, part: OutgoingPart) -> str | None:
        address = {"recipient": {"id": thread.key}, **self.envelope}
        if part.file:
            return (await self.send_file(address, part.file)).message_id
        body = address | {"message": part.payload}
        return (await self.graph.post(f"{self.node}/messages", SendResponse, body)).message_id

    @abstractmethod
    async def send_file(self, address: JsonObject, attachment: Attachment) -> SendResponse:
        """Send a file in a message that has these other fields."""

    async def show_typing(self, thread: Thread) -> None:
        body = {"recipient": {"id": thread.key}, "sender_action": "typing_on"}
        await self.graph.post(f"{self.node}/messages", AnyResponse, body)

    async def download(self, media: Media) -> bytes:
        return await self.graph.download(media.reference, with_token=False)

    async def subscribe(self, token_owner: str, fields: str) -> None:
        """Subscribe to webhooks. Refuse a wrong ID, with which every message would be ignored."""
        if token_owner != self.account_id:
            message = f"The access token is for the ID {token_owner}, not {self.account_id}."
            raise UpstreamError(message, permanent=True)
        body = {"subscribed_fields": fields}
        await self.graph.post(f"{self.node}/subscribed_apps", AnyResponse, body)


def text_message(text: str, buttons: Sequence[Button]) -> JsonObject:
    replies = [
        {"content_type": "text", "title": button.label[:MAX_LABEL], "payload": button.value}
        for button in buttons
    ]
    return {"text": text, "quick_replies": replies} if replies else {"text": text}
