"""WhatsApp's markup, its settings, its adapter and its kind of channel."""

from collections.abc import Mapping, Sequence
from urllib.parse import quote

import regex
from pydantic import BaseModel, Field

from deskhand.base import clock
from deskhand.base.errors import UpstreamError
from deskhand.base.jsontext import JsonObject
from deskhand.channels.interface import Button, ChannelKind, Outgoing, OutgoingPart, Thread
from deskhand.channels.messaging.events import Media, PlatformEvent
from deskhand.channels.meta.adapter import MAX_LABEL, REPLY_WINDOW, MetaAdapter, TextFormat
from deskhand.channels.meta.client import WINDOW_CLOSED, AnyResponse, GraphId, MetaConfig
from deskhand.channels.meta.files import with_ascii_name
from deskhand.channels.outgoing_files import load_attachment, with_files
from deskhand.channels.rendering import JOINER, Span, StyledText, utf16_units
from deskhand.channels.whatsapp import files
from deskhand.channels.whatsapp.incoming import parse_events
from deskhand.conversations.entries import Attachment

_MARKS = {"bold": "*", "italic": "_", "strike": "~", "code": "`", "pre": "```"}
# What WhatsApp would take for a bullet, a quote, or the first mark of a pair. It has no escapes.
_MARKUP = regex.compile(
    r"(?m)https?://[!-~]+(*SKIP)(*FAIL)|(?<=^[^\S\n]*)(?:[-*](?=[ \t])|>)"
    r"|`(?=.*`)|(?<![\p{L}\p{N}])([*_~])(?=\S.*?\1)"
)
_PRODUCT = {"messaging_product": "whatsapp"}


def _write(piece: StyledText) -> str:
    """Put WhatsApp's marks around each span, and a joiner before each sign that looks like one."""
    text = piece.text
    marks: list[tuple[int, str]] = []
    code: set[int] = set()
    for span in piece.spans:  # the inner ones first
        body = text[span.start : span.end]
        start, end = span.end - len(body.lstrip()), span.start + len(body.rstrip())
        if _can_mark(piece, span, start, end):
            mark = _MARKS[span.style]
            marks = [(start, mark), *marks, (end, mark)]
            code.update(range(start, end) if mark[0] == "`" else ())
        elif span.style == "strike":
            marks = [(start, f"{JOINER}~{JOINER}~"), *marks, (end, f"{JOINER}~{JOINER}~")]
    # Each character to be sent, with whether it is a sign of the text's own.
    sent = [(each, at not in code) for at, each in enumerate(text)]
    for at, mark in sorted(marks, key=lambda each: each[0])[::-1]:
        sent[at:at] = [(each, False) for each in mark]
    whole = "".join(each for each, _ in sent)
    return _MARKUP.sub(lambda sign: JOINER * sent[sign.start()][1] + sign[0], whole)


def _can_mark(piece: StyledText, span: Span, start: int, end: int) -> bool:
    """Return whether WhatsApp would pair the marks: not inside a word, nor around a third."""
    text, body = piece.text, piece.text[start:end]
    inside_word = text[start - 1 : start].isalnum() or text[end : end + 1].isalnum()
    nested = any(
        other.style == span.style and other.start <= start < other.end
        for other in piece.spans[piece.spans.index(span) + 1 :]
    )
    return bool(body) and not (inside_word or nested or _MARKS[span.style][0] in body)


def _message(text: str, buttons: Sequence[Button]) -> JsonObject:
    if not buttons:
        return {"type": "text", "text": {"body": text, "preview_url": False}}
    replies = [
        {"type": "reply", "reply": {"id": button.value, "title": button.label[:MAX_LABEL]}}
        for button in buttons
    ]
    interactive = {"type": "button", "body": {"text": text}, "action": {"buttons": replies}}
    return {"type": "interactive", "interactive": interactive}


class WhatsAppConfig(MetaConfig):
    phone_number_id: GraphId = Field(
        title="Phone number ID", description="The ID that Meta shows, not the phone number."
    )


class _Created(BaseModel):
    id: str


class _SendResponse(BaseModel):
    messages: list[_Created] = Field(min_length=1)


class _MediaUrl(BaseModel):
    url: str


class _Number(BaseModel):
    display_phone_number: str


class WhatsAppAdapter(MetaAdapter):
    config_type = WhatsAppConfig
    text_format = TextFormat(_write, utf16_units, 4096, 1024, _message)

    @property
    def _number_id(self) -> str:
        return str(self.channel.config["phone_number_id"])

    def parse(self, payload: JsonObject, headers: Mapping[str, str]) -> list[PlatformEvent]:
        return parse_events(payload, self._number_id, self.channel.config["access_token"])

    def render(self, outgoing: Outgoing) -> list[OutgoingPart]:
        return with_files(self.text_format.render(outgoing), outgoing, files.can_be_caption)

    async def send(self, thread: Thread, part: OutgoingPart) -> str | None:
        # Meta would accept the message, and report its failure only later.
        if thread.heard_at is None or clock.now() - thread.heard_at > REPLY_WINDOW:
            raise UpstreamError(WINDOW_CLOSED, permanent=True)
        message = await self._upload(part.file, part.caption) if part.file else part.payload
        body = {**_PRODUCT, "recipient_type": "individual", **thread.route["address"], **message}
        sent = await self.graph.post(f"{self._number_id}/messages", _SendResponse, body)
        return sent.messages[0].id

    async def show_typing(self, thread: Thread) -> None:
        if message_id := thread.last_message_id:
            read = {**_PRODUCT, "status": "read", "message_id": message_id}
            body = {**read, "typing_indicator": {"type": "text"}}
            await self.graph.post(f"{self._number_id}/messages", AnyResponse, body)

    async def download(self, media: Media) -> bytes:
        located = await self.graph.get(quote(media.reference, safe=""), _MediaUrl)
        return await self.graph.download(located.url, with_token=True)

    async def register(self) -> str:
        number = await self.graph.get(self._number_id, _Number, fields="display_phone_number")
        return number.display_phone_number

    async def _upload(self, attachment: Attachment, caption: OutgoingPart | None) -> JsonObject:
        """Upload a file, and return the message that carries it."""
        kind, file = await files.fit(await load_attachment(self.app, attachment))
        path, form = f"{self._number_id}/media", {**_PRODUCT, "type": file.content_type}
        created = await self.graph.upload(path, _Created, form, "file", with_ascii_name(file))
        media: JsonObject = {"id": created.id}
        if kind == "document":
            media["filename"] = file.name
        if caption:
            media["caption"] = caption.text
        return {"type": kind, kind: media}


WHATSAPP = ChannelKind(
    name="whatsapp",
    title="WhatsApp",
    description="Your business number, through Meta's Cloud API.",
    config=WhatsAppConfig,
    adapter=WhatsAppAdapter,
    asks_for_rating=True,
    reply_window=REPLY_WINDOW,
    steps=(
        "Create an app with WhatsApp at developers.facebook.com, and add your number.",
        "Give a system user's token the permissions whatsapp_business_messaging and "
        "whatsapp_business_management.",
        "Enter the phone number ID, the app secret and a system user's permanent token here.",
        "Save this channel. At Meta, enter its webhook address and your verify token.",
        "Subscribe to the webhook fields messages and smb_message_echoes.",
        "Subscribe the app to your WhatsApp Business account, and switch it to Live.",
    ),
)
