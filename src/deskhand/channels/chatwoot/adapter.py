"""The adapter for Chatwoot, and its kind of channel."""

from collections.abc import Mapping
from functools import cached_property

from yarl import URL

from deskhand.base.errors import UpstreamError
from deskhand.base.files import File, load_file
from deskhand.base.jsontext import JsonObject
from deskhand.channels.chatwoot import incoming
from deskhand.channels.chatwoot.client import ChatwootClient
from deskhand.channels.chatwoot.config import ChatwootConfig
from deskhand.channels.chatwoot.outgoing import render, render_for_staff
from deskhand.channels.messaging.events import Media, PlatformEvent
from deskhand.channels.messaging.messenger import (
    ChannelAdapter,
    OutgoingMessage,
    OutgoingPart,
    Thread,
)
from deskhand.channels.seam import Kind
from deskhand.conversations.entries import Note, OwnerChange


class ChatwootAdapter(ChannelAdapter):
    @cached_property
    def _config(self) -> ChatwootConfig:
        return ChatwootConfig.model_validate(self.channel.config)

    @property
    def _client(self) -> ChatwootClient:
        return ChatwootClient(self.app.egress, self._config)

    def verify(self, headers: Mapping[str, str], body: bytes) -> None:
        if self._config.secret:  # without one, the unguessable URL is the only guard
            incoming.verify_signature(self._config.secret, headers, body)

    def parse(self, payload: JsonObject, headers: Mapping[str, str]) -> list[PlatformEvent]:
        return incoming.parse_events(payload, headers, self._config.trust_claimed_details)

    def render(self, outgoing: OutgoingMessage) -> list[OutgoingPart]:
        return render(outgoing)

    def render_for_staff(self, change: Note | OwnerChange) -> list[OutgoingPart]:
        return render_for_staff(change)

    async def send(self, thread: Thread, part: OutgoingPart) -> str | None:
        if part.action == "image":
            file = await self.app.db.read(load_file, part.payload["path"].rpartition("/")[2])
            answer = await self._client.post_file(_path(thread, "messages"), file)
        else:
            answer = await self._client.post(_path(thread, part.action), part.payload)
        return str(answer["id"]) if "id" in answer else None

    async def show_typing(self, thread: Thread) -> None:
        await self._client.post(_path(thread, "toggle_typing_status"), {"typing_status": "on"})

    async def download(self, media: Media) -> File:
        return await self._client.download(media.reference)

    async def connect(self) -> str:
        await self._client.check_token()
        return URL(self._config.base_url).authority


def _path(thread: Thread, action: str) -> str:
    if "account" not in thread.route:
        raise UpstreamError("Chatwoot has sent no message of this conversation.", permanent=True)
    return "accounts/{account}/conversations/{conversation}/".format(**thread.route) + action


CHATWOOT = Kind(
    name="chatwoot",
    title="Chatwoot",
    description="Answers as a bot in your Chatwoot inbox, and hands over to your team there.",
    config=ChatwootConfig,
    adapter=ChatwootAdapter,
    steps=(
        "In Chatwoot, add a bot under Settings, Bots. Any webhook URL will do for now.",
        "Enter the bot's access token and webhook secret here, and save.",
        "Copy the webhook URL from this page into the bot in Chatwoot.",
        "Choose the bot in your Chatwoot inbox's settings, under Bot Configuration.",
    ),
)
