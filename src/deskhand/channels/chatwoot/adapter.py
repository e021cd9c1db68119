"""Chatwoot's settings, its adapter and its kind of channel."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import Annotated

from pydantic import AfterValidator, Field
from yarl import URL

from deskhand.base.errors import UpstreamError
from deskhand.base.jsontext import JsonObject
from deskhand.base.validation import Input, Line
from deskhand.channels.chatwoot import incoming
from deskhand.channels.chatwoot.client import ChatwootClient
from deskhand.channels.chatwoot.markdown import from_markdown, from_plain
from deskhand.channels.interface import ChannelAdapter, ChannelKind, Outgoing, OutgoingPart, Thread
from deskhand.channels.messaging.events import Media, PlatformEvent
from deskhand.channels.outgoing_files import MAX_CAPTION, load_attachment, with_files
from deskhand.channels.rendering import JOINER, StyledText, split, utf16_units
from deskhand.conversations.entries import Attachment, Note, OwnerChange

_LIMIT = 75_000  # half of Chatwoot's, which leaves room for a joiner after each character
_PIECE = 15_000  # of a text that is too long, which fits however much is escaped
# Chatwoot puts {% raw %} around backticks, so only a tag can break out of them.
_LIQUID = re.compile(r"(`.*?`)|\{(?=[{%`])", re.DOTALL)


def _base_url(address: str) -> str:
    """Return the base URL of whatever page of Chatwoot was copied out of the address bar."""
    return re.sub(r"(?<!/)/(app|api/v1)(/.*)?$", "", address).rstrip("/")


class ChatwootConfig(Input):
    base_url: Annotated[Line, AfterValidator(_base_url)] = Field(
        title="Address of your Chatwoot", description="Such as https://chatwoot.example.com."
    )
    access_token: Line = Field(
        repr=False,
        title="The bot's access token",
        description="Chatwoot shows it when you add the bot. A person's token will not do.",
    )
    secret: Line | None = Field(
        None,
        repr=False,
        title="The bot's webhook secret",
        description="Chatwoot signs with it since version 4.13. "
        "Without it, whoever knows the webhook URL can pose as any customer.",
    )
    trust_claimed_details: bool = Field(
        False,
        title="Trust unsigned e-mail addresses and phone numbers",
        description="As Chatwoot does. A signed-in visitor can then give someone else's e-mail "
        "address, and your tools receive it as verified.",
    )


class ChatwootAdapter(ChannelAdapter):
    redelivers_for_hours = False  # it gives up after three attempts in six seconds

    @cached_property
    def _config(self) -> ChatwootConfig:
        return ChatwootConfig.model_validate(self.channel.config)

    @property
    def _client(self) -> ChatwootClient:
        return ChatwootClient(self.app.egress, self._config.base_url, self._config.access_token)

    def verify(self, headers: Mapping[str, str], body: bytes) -> None:
        if self._config.secret:  # without one, the unguessable URL is the only guard
            incoming.verify_signature(self._config.secret, headers, body)

    def parse(self, payload: JsonObject, headers: Mapping[str, str]) -> list[PlatformEvent]:
        return incoming.parse_events(payload, headers, self._config.trust_claimed_details)

    @staticmethod
    def render(outgoing: Outgoing) -> list[OutgoingPart]:
        payloads = _payloads(outgoing.text, outgoing.is_markdown)
        if outgoing.buttons and payloads:
            items = [{"title": each.label, "value": each.value} for each in outgoing.buttons]
            payloads[-1] |= {"content_type": "input_select", "content_attributes": {"items": items}}
        texts = [OutgoingPart("messages", each, each["content"]) for each in payloads]
        return with_files(texts, outgoing, _can_be_caption)

    @staticmethod
    def render_for_staff(change: Note | OwnerChange) -> list[OutgoingPart]:
        if isinstance(change, OwnerChange):
            status = "open" if change.owner == "staff" else "pending"
            return [OutgoingPart("toggle_status", {"status": status})]
        text = f"{change.sender}: {change.text}" if change.sender else change.text
        payloads = _payloads(text, is_markdown=False)
        return [OutgoingPart("messages", each | {"private": True}) for each in payloads]

    async def send(self, thread: Thread, part: OutgoingPart) -> str | None:
        if part.file:
            fields = part.caption.payload if part.caption else {"message_type": "outgoing"}
            file = await load_attachment(self.app, part.file)
            answer = await self._client.post_file(_path(thread, "messages"), fields, file)
        else:
            answer = await self._client.post(_path(thread, part.type), part.payload)
        return str(answer["id"]) if "id" in answer else None

    async def show_typing(self, thread: Thread) -> None:
        await self._client.post(_path(thread, "toggle_typing_status"), {"typing_status": "on"})

    async def download(self, media: Media) -> bytes:
        return await self._client.download(media.reference)

    async def register(self) -> str:
        await self._client.check_token()
        return URL(self._config.base_url).authority


def _can_be_caption(text: str, file: Attachment) -> bool:
    """Chatwoot may pass the message on to WhatsApp, with its rules for captions."""
    return utf16_units(text) <= MAX_CAPTION and not file.content_type.startswith("audio/")


def _path(thread: Thread, action: str) -> str:
    if "account" not in thread.route:
        raise UpstreamError("Chatwoot has sent no message of this conversation.", permanent=True)
    return "accounts/{account}/conversations/{conversation}/".format(**thread.route) + action


def _escape_liquid(text: str) -> str:
    """Break up Liquid's tags: Chatwoot reads each text as Liquid, and then as Markdown."""
    return _LIQUID.sub(
        lambda found: found[1].replace("{%", f"{{{JOINER}%") if found[1] else "{" + JOINER, text
    )


def _payloads(text: str, is_markdown: bool) -> list[JsonObject]:
    contents = [from_markdown(text) if is_markdown else from_plain(text)]
    if len(contents[0]) > _LIMIT:
        contents = [from_plain(piece.text) for piece in split(StyledText(text), _PIECE, len)]
    return [
        {"content": _escape_liquid(each), "message_type": "outgoing"}
        for each in contents
        if each.strip()
    ]


CHATWOOT = ChannelKind(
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
