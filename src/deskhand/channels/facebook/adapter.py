"""The settings, the adapter and the kind of channel for messages to a Facebook Page."""

from typing import ClassVar

from pydantic import BaseModel, Field

from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.channels.interface import ChannelKind
from deskhand.channels.meta.adapter import (
    REPLY_WINDOW,
    DirectMessageAdapter,
    SendResponse,
    TextFormat,
    text_message,
)
from deskhand.channels.meta.client import GraphId, MetaConfig
from deskhand.channels.meta.files import FileRules, with_ascii_name
from deskhand.channels.outgoing_files import load_attachment
from deskhand.channels.rendering import to_plain_text, utf16_units
from deskhand.conversations.entries import Attachment

_FILES = FileRules(
    {
        "image/gif": "image",
        "audio/aac": "audio",
        "audio/mp4": "audio",
        "audio/mpeg": "audio",
        "audio/wav": "audio",
        "video/mp4": "video",
        "video/quicktime": "video",
    },
    max_image_bytes=8_000_000,
)


class MessengerConfig(MetaConfig):
    account_id: GraphId = Field(title="Page ID", description="The ID of your Facebook Page.")


class _Page(BaseModel):
    id: str
    name: str


class FacebookAdapter(DirectMessageAdapter):
    config_type = MessengerConfig
    object_name = "page"
    text_format = TextFormat(to_plain_text, utf16_units, 2000, 2000, text_message)
    envelope: ClassVar[JsonObject] = {"messaging_type": "RESPONSE"}

    async def send_file(self, address: JsonObject, attachment: Attachment) -> SendResponse:
        kind, file = await _FILES.fit(await load_attachment(self.app, attachment))
        body: JsonObject = address | {"message": {"attachment": {"type": kind, "payload": {}}}}
        form = {k: v if isinstance(v, str) else compact_json(v) for k, v in body.items()}
        path = f"{self.node}/messages"
        return await self.graph.upload(path, SendResponse, form, "filedata", with_ascii_name(file))

    async def register(self) -> str:
        page = await self.graph.get("me", _Page, fields="id,name")
        await self.subscribe(page.id, "messages,messaging_postbacks,message_echoes")
        return page.name


FACEBOOK = ChannelKind(
    name="messenger",
    title="Messenger",
    description="Messages to your Facebook Page.",
    config=MessengerConfig,
    adapter=FacebookAdapter,
    asks_for_rating=True,
    reply_window=REPLY_WINDOW,
    steps=(
        "Create an app with Messenger at developers.facebook.com, and connect your Page.",
        "Give the Page's token the permissions pages_messaging, pages_manage_metadata and "
        "pages_read_engagement.",
        "Enter the Page ID, the Page's access token and the app secret here.",
        "Save this channel. At Meta, enter its webhook address and your verify token.",
        "Subscribe to the webhook fields messages, messaging_postbacks and message_echoes.",
        "Switch the app to Live. Meta may ask for App Review before customers can write.",
    ),
)
