"""Telegram's settings, its adapter, which polls or takes webhooks, and its kind of channel."""

import asyncio
import hmac
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, ValidationError

from deskhand.base import clock
from deskhand.base.errors import Unauthenticated, UpstreamError
from deskhand.base.files import File
from deskhand.base.jsontext import JsonObject
from deskhand.base.validation import Input, Line
from deskhand.channels.interface import (
    ChannelAdapter,
    ChannelKind,
    EventSink,
    Outgoing,
    OutgoingPart,
    Thread,
    webhook_addresses,
)
from deskhand.channels.messaging.events import Media, PlatformEvent
from deskhand.channels.outgoing_files import MAX_CAPTION, load_attachment, with_files
from deskhand.channels.platform_http import ApiUrl, matching
from deskhand.channels.rendering import Span, StyledText, parse_markdown, split, utf16_units
from deskhand.channels.store import Channel, record_standing_problem
from deskhand.channels.telegram.client import BadRequest, TelegramClient
from deskhand.channels.telegram.incoming import WANTED_UPDATES, parse_events, parse_updates
from deskhand.services import Services

_POLL_SECONDS = 25
_FIRST_POLL_SECONDS = 5  # an admin may be waiting to hear whether it works
_WEBHOOK_CHECK_SECONDS = 60
_RECENT_ERROR_SECONDS = 600
_BETWEEN_EMPTY_POLLS = 0.2  # for a server that answers at once
_ACKNOWLEDGE_SECONDS = 3  # the next poll waits behind it
_MAX_PHOTO_BYTES = 10_000_000
_MEDIA_KINDS = {
    "image/jpeg": "photo",
    "image/png": "photo",
    "image/webp": "photo",
    "video/mp4": "video",
    "audio/mpeg": "audio",
    "audio/mp4": "audio",
}
_TOKEN = matching(
    r"(?a)\d+:[\w-]+", "Copy the whole token from @BotFather. It looks like 123456:ABC-def."
)
_TEXT_LIMIT = 4096
_ENTITY_TYPES = {"strike": "strikethrough", "link": "text_link"}


class TelegramConfig(Input):
    bot_token: Annotated[Line, _TOKEN] = Field(
        repr=False, title="Bot token", description="As @BotFather gave it to you."
    )
    mode: Literal["polling", "webhook"] = Field(
        "polling",
        title="How messages arrive",
        description="Polling works anywhere, even on a laptop. "
        "A webhook needs a public HTTPS address.",
    )
    api_url: ApiUrl = Field(
        "https://api.telegram.org",
        title="API address",
        description="Change it only for a proxy or a Bot API server of your own.",
    )


class _WebhookInfo(BaseModel):
    url: str
    pending_update_count: int = 0
    last_error_date: int = 0
    last_error_message: str = ""

    def problem(self, own_url: str) -> str | None:
        """Return what keeps Telegram from delivering to our URL, if anything does."""
        if self.url != own_url:
            return "Another program or channel has taken this bot over. Stop it, and check again."
        # Telegram goes on naming an error that has passed.
        is_recent = clock.now().timestamp() - self.last_error_date < _RECENT_ERROR_SECONDS
        if is_recent and self.pending_update_count:
            cause = self.last_error_message[:300].rstrip(".")
            return f"Telegram cannot deliver messages to the webhook URL: {cause}."
        return None


class TelegramAdapter(ChannelAdapter):
    def __init__(self, app: Services, channel: Channel) -> None:
        super().__init__(app, channel)
        self._config = TelegramConfig.model_validate(channel.config)
        token = self._config.bot_token
        self._api = TelegramClient(app.egress, self._config.api_url, token)
        self._bot_id = token.partition(":")[0]
        self._secret = hmac.digest(token.encode(), channel.token.encode(), "sha256").hex()

    def verify(self, headers: Mapping[str, str], body: bytes) -> None:
        given = headers.get("X-Telegram-Bot-Api-Secret-Token", "")
        if not hmac.compare_digest(given.encode(), self._secret.encode()):
            raise Unauthenticated("The secret token is missing or wrong.")

    def parse(self, payload: JsonObject, headers: Mapping[str, str]) -> list[PlatformEvent]:
        return parse_events(parse_updates([payload]), self._bot_id)

    async def acknowledge(self, payload: JsonObject) -> None:
        """Stop a pressed button's spinner, and take the buttons away."""
        for press in filter(None, (update.callback_query for update in parse_updates([payload]))):
            message = {"chat_id": press.message.chat.id, "message_id": press.message.message_id}
            await asyncio.gather(
                self._call_ignoring_errors("answerCallbackQuery", {"callback_query_id": press.id}),
                self._call_ignoring_errors("editMessageReplyMarkup", message),
            )

    async def _call_ignoring_errors(self, method: str, fields: JsonObject) -> None:
        with suppress(UpstreamError):
            await self._api.call(method, fields, _ACKNOWLEDGE_SECONDS)

    @staticmethod
    def render(outgoing: Outgoing) -> list[OutgoingPart]:
        whole = parse_markdown(outgoing.text) if outgoing.is_markdown else StyledText(outgoing.text)
        messages = _messages(whole)
        if markup := _reply_markup(outgoing):
            messages[-1]["reply_markup"] = markup
        texts = [OutgoingPart("text", message, message["text"]) for message in messages]
        return with_files(texts, outgoing, lambda text, _: utf16_units(text) <= MAX_CAPTION)

    async def send(self, thread: Thread, part: OutgoingPart) -> str:
        chat: JsonObject = {"chat_id": int(thread.key)}
        if part.file:
            fields = chat | ({"caption": part.caption.text} if part.caption else {})
            sent = await self._send_file(fields, await load_attachment(self.app, part.file))
        else:
            sent = await self._send_text(chat, part.payload)
        return str(sent["message_id"])

    async def _send_text(self, chat: JsonObject, message: JsonObject) -> Any:
        try:
            return await self._api.call("sendMessage", chat | message)
        except BadRequest:
            if not message["entities"]:
                raise
        return [await self._send_text(chat, plain) for plain in _without_formatting(message)][-1]

    async def _send_file(self, fields: JsonObject, file: File) -> Any:
        """Send a file as what Telegram can show or play, and otherwise as a document."""
        kind = _MEDIA_KINDS.get(file.content_type)
        if kind and (kind != "photo" or len(file.content) <= _MAX_PHOTO_BYTES):
            with suppress(BadRequest):  # such as for a photo that is very long and narrow
                return await self._api.upload(f"send{kind.title()}", fields, kind, file)
        return await self._api.upload("sendDocument", fields, "document", file)

    async def show_typing(self, thread: Thread) -> None:
        await self._api.call("sendChatAction", {"chat_id": int(thread.key), "action": "typing"})

    async def download(self, media: Media) -> bytes:
        file_id = media.reference.rpartition(" ")[2]  # in a stored job, a type may come first
        return await self._api.download(file_id)

    async def register(self) -> str:
        if self._config.mode == "polling":
            await self._api.call("deleteWebhook", {})
        else:
            webhook = {"url": self.webhook_url, "secret_token": self._secret}
            await self._api.call("setWebhook", webhook | {"allowed_updates": WANTED_UPDATES})
            await self._check_webhook()
        bot = await self._api.call("getMe", {})
        return f"@{bot.get('username', self._bot_id)}"

    async def keep_running(self, receive: EventSink) -> None:
        if self._config.mode == "polling":
            await self._poll(receive)
        # Without a webhook to watch, a failed `register` gets its next try at once.
        elif await self._check_webhook():
            while True:
                await asyncio.sleep(_WEBHOOK_CHECK_SECONDS)
                await self._check_webhook()

    async def _check_webhook(self) -> bool:
        """Note what keeps Telegram from delivering. Return whether the webhook is ours."""
        try:
            info = _WebhookInfo.model_validate(await self._api.call("getWebhookInfo", {}))
        except (UpstreamError, ValidationError):
            return False
        problem = info.problem(self.webhook_url)
        await self.app.db.write(record_standing_problem, self.channel.id, problem)
        return info.url == self.webhook_url

    async def _poll(self, receive: EventSink) -> None:
        """Long-poll for updates. A batch is stored before the next poll confirms it."""
        stored: JsonObject = {}
        seconds, began = _FIRST_POLL_SECONDS, time.monotonic()
        while True:
            wanted: JsonObject = {"timeout": seconds, "allowed_updates": WANTED_UPDATES}
            batch = await self._api.call("getUpdates", wanted | stored, seconds + 10)
            if batch:
                await receive(parse_events(parse_updates(batch), self._bot_id))
                await asyncio.gather(*map(self.acknowledge, batch))
            else:
                await asyncio.sleep(_BETWEEN_EMPTY_POLLS)
            # A quick answer proves nothing: a rival's next poll may still break ours off.
            if seconds < _POLL_SECONDS and (not batch or time.monotonic() - began > seconds):
                await self.app.db.write(record_standing_problem, self.channel.id, None)
                seconds = _POLL_SECONDS
            # An offset makes Telegram forget all below it. It is not kept beyond one poll,
            # because the ids start anew at random after a quiet week.
            stored = {"offset": batch[-1]["update_id"] + 1} if batch else {}


def _reply_markup(outgoing: Outgoing) -> JsonObject | None:
    if outgoing.buttons:
        row = [{"text": each.label, "callback_data": each.value} for each in outgoing.buttons]
        return {"inline_keyboard": [row]}
    if outgoing.contact_label:
        button = {"text": outgoing.contact_label, "request_contact": True}
        return {"keyboard": [[button]], "resize_keyboard": True, "one_time_keyboard": True}
    return {"remove_keyboard": True} if outgoing.removes_contact_button else None


def _without_formatting(message: JsonObject) -> list[JsonObject]:
    """Return a message as plain ones, with the addresses of its links after the text."""
    addresses = [entity["url"] for entity in message["entities"] if "url" in entity]
    messages = _messages(StyledText("\n".join([message["text"], *addresses])))
    if "reply_markup" in message:
        messages[-1]["reply_markup"] = message["reply_markup"]
    return messages


def _messages(whole: StyledText) -> list[JsonObject]:
    """Split a text into messages. Formatting goes as entities, so nothing is escaped."""
    return [
        {
            "text": piece.text,
            "entities": [_entity(piece.text, span) for span in piece.spans],
            # For a preview Telegram would open the link, which may be good for one visit only.
            "link_preview_options": {"is_disabled": True},
        }
        for piece in split(whole, _TEXT_LIMIT, utf16_units)
    ]


def _entity(text: str, span: Span) -> JsonObject:
    return {
        "type": _ENTITY_TYPES.get(span.style, span.style),
        "offset": utf16_units(text[: span.start]),
        "length": utf16_units(text[span.start : span.end]),
        **({"url": span.url} if span.url else {}),
    }


def _addresses(channel: Channel, public_url: str) -> dict[str, str]:
    return {} if channel.config["mode"] == "polling" else webhook_addresses(channel, public_url)


TELEGRAM = ChannelKind(
    name="telegram",
    title="Telegram",
    description="A Telegram bot. All it needs is a bot token.",
    config=TelegramConfig,
    addresses=_addresses,
    adapter=TelegramAdapter,
    asks_for_rating=True,
    steps=(
        "In Telegram, send /newbot to @BotFather and choose a name.",
        "Enter the token that it gives you here, and save.",
        "Open your bot in Telegram and press Start.",
    ),
)
