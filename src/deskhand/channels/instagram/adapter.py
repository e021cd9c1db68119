"""Instagram's settings, its adapter and its kind of channel."""

import asyncio
from datetime import timedelta

import sqlalchemy as sa
from pydantic import BaseModel, Field

from deskhand.base import clock
from deskhand.base.errors import UpstreamError
from deskhand.base.jsontext import JsonObject
from deskhand.base.secrets import Vault
from deskhand.channels import store
from deskhand.channels.instagram import files
from deskhand.channels.interface import ChannelKind, EventSink
from deskhand.channels.meta.adapter import (
    REPLY_WINDOW,
    DirectMessageAdapter,
    SendResponse,
    TextFormat,
    text_message,
)
from deskhand.channels.meta.client import FACEBOOK_API, GraphClient, GraphId, MetaConfig
from deskhand.channels.outgoing_files import UPLOAD_SECONDS, load_attachment
from deskhand.channels.rendering import to_plain_text, utf8_bytes
from deskhand.channels.store import Channel
from deskhand.conversations.entries import Attachment
from deskhand.services import Services

_INSTAGRAM_API = "https://graph.instagram.com"
_FIELDS = "messages,messaging_postbacks"  # here, echoes are among the messages
_RENEW_AFTER = timedelta(hours=25)  # Meta renews no token that is younger than a day


class InstagramConfig(MetaConfig):
    account_id: GraphId = Field(
        title="Instagram account ID", description="The number that Meta shows, not the username."
    )


class _User(BaseModel):
    user_id: str = Field(coerce_numbers_to_str=True)
    username: str


class _Account(BaseModel):
    id: str
    username: str


class _Page(BaseModel):
    instagram_business_account: _Account | None = None


class _Token(BaseModel):
    access_token: str = Field(min_length=1, repr=False)


class InstagramAdapter(DirectMessageAdapter):
    """Reaches Instagram by Instagram Login, or with the token of a linked Facebook Page."""

    config_type = InstagramConfig
    object_name = "instagram"
    text_format = TextFormat(to_plain_text, utf8_bytes, 1000, 1000, text_message)

    @property
    def _uses_page_token(self) -> bool:
        """Whether the token is a Page's. Those begin with EAA, and Instagram's with IG."""
        return str(self.channel.config["access_token"]).startswith("EAA")

    @property
    def api_host(self) -> str:
        return FACEBOOK_API if self._uses_page_token else _INSTAGRAM_API

    @property
    def node(self) -> str:
        return "me" if self._uses_page_token else self.account_id

    async def send_file(self, address: JsonObject, attachment: Attachment) -> SendResponse:
        kind, file = await files.fit(await load_attachment(self.app, attachment))
        url = files.address_for_meta(self.app.vault, self.webhook_url, attachment.url, file)
        body = address | {"message": {"attachment": {"type": kind, "payload": {"url": url}}}}
        return await self.graph.post(f"{self.node}/messages", SendResponse, body, UPLOAD_SECONDS)

    async def register(self) -> str:
        account = await self._account()
        await self.subscribe(account.id, _FIELDS)
        return f"@{account.username}"

    async def keep_running(self, receive: EventSink) -> None:
        if not self._uses_page_token:
            await _renew_token_when_due(self.app, self.channel, self.graph)

    async def _account(self) -> _Account:
        if not self._uses_page_token:
            user = await self.graph.get("me", _User, fields="user_id,username")
            return _Account(id=user.user_id, username=user.username)
        page = await self.graph.get("me", _Page, fields="instagram_business_account{id,username}")
        if page.instagram_business_account is None:
            raise UpstreamError("The token's Page has no Instagram account linked.", permanent=True)
        return page.instagram_business_account


async def _renew_token_when_due(app: Services, channel: Channel, graph: GraphClient) -> None:
    """Wait, and renew an Instagram Login token, which would expire after 60 days.

    Storing it moves `updated_at`, so the supervisor restarts the channel and the next wait begins.
    """
    await asyncio.sleep((channel.updated_at + _RENEW_AFTER - clock.now()).total_seconds())
    try:
        renewed = await graph.exchange_token("refresh_access_token", _Token, "ig_refresh_token")
    except UpstreamError as error:
        raise UpstreamError(
            f"The access token could not be renewed. {error.message}",
            permanent=error.permanent,
            retry_after=error.retry_after,
        ) from None
    await app.db.write(_store_token, app.vault, channel, renewed.access_token)


def _store_token(conn: sa.Connection, vault: Vault, before: Channel, token: str) -> None:
    config = store.lock_channel(conn, vault, before.account_id, before.id).config
    if config["access_token"] == before.config["access_token"]:  # else an admin was quicker
        store.update(conn, vault, before.id, {"config": config | {"access_token": token}})


INSTAGRAM = ChannelKind(
    name="instagram",
    title="Instagram",
    description="Direct messages to your professional Instagram account.",
    config=InstagramConfig,
    router=files.router,
    adapter=InstagramAdapter,
    asks_for_rating=True,
    reply_window=REPLY_WINDOW,
    steps=(
        "Create an app with Instagram at developers.facebook.com, and add your account.",
        "Give its token the permissions instagram_business_basic and "
        "instagram_business_manage_messages.",
        "Enter the account ID, its token and the Instagram app secret here.",
        "If you use a linked Page's token instead, enter the Meta app's own secret.",
        "A Page's token needs instagram_basic, instagram_manage_messages, pages_messaging, "
        "pages_manage_metadata and pages_read_engagement.",
        "Save this channel. At Meta, enter its webhook address and your verify token.",
        "Subscribe to the webhook fields messages and messaging_postbacks.",
        "Switch the app to Live. Meta may ask for App Review before customers can write.",
    ),
)
