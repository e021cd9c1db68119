"""Parses the webhooks of Instagram and Facebook, which have one form, into events."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, TypeVar

from pydantic import BaseModel, Field, ValidationError

from deskhand.base.jsontext import JsonObject
from deskhand.channels.messaging.events import (
    ButtonPress,
    Customer,
    CustomerMessage,
    Echo,
    Media,
    PlatformEvent,
    name_in_url,
    parse_timestamp,
)
from deskhand.channels.messaging.placeholders import placeholder

M = TypeVar("M", bound=BaseModel)

_FILE_TYPES = {"image", "audio", "video", "file"}
FILE_ECHO = placeholder("file")  # stands for a file of any type in an echo


class _Account(BaseModel):
    id: str = Field(min_length=1, coerce_numbers_to_str=True)


class _Content(BaseModel):
    url: str | None = None
    title: str | None = None


class _Attachment(BaseModel):
    type: str
    payload: _Content | None = None

    @property
    def media(self) -> Media | None:
        if self.type in _FILE_TYPES and self.payload and self.payload.url:
            return Media(self.payload.url, self.type == "audio", self.name)
        return None

    @property
    def name(self) -> str | None:
        """A document's name, with which Meta ends its address. Other files have only an id."""
        url = self.payload.url if self.payload and self.type == "file" else None
        name = name_in_url(url or "")
        return name if "." in name else None

    @property
    def echo(self) -> str:
        return FILE_ECHO if self.type in _FILE_TYPES else placeholder(self.type)

    @property
    def description(self) -> str:
        # Meta forbids keeping the story in which an account was mentioned.
        shown = self.payload if self.payload and self.type != "story_mention" else _Content()
        return placeholder(self.type, shown.title, shown.url)


class _QuickReply(BaseModel):
    payload: str


class _Message(BaseModel):
    mid: str
    text: str = ""
    attachments: list[_Attachment] = []
    quick_reply: _QuickReply | None = None
    is_echo: bool = False
    is_deleted: bool = False


class _Postback(BaseModel):
    mid: str | None = None
    title: str = ""
    payload: str = ""


class _Item(BaseModel):
    sender: _Account
    recipient: _Account
    timestamp: int = 0
    message: _Message | None = None
    postback: _Postback | None = None


class _Entry(_Account):
    messaging: Any = None


def parse_events(payload: JsonObject, object_name: str, account_id: str) -> list[PlatformEvent]:
    if payload.get("object") != object_name:
        return []
    return sort_by_time(
        (item.timestamp, _event(item))
        for entry in valid_items(_Entry, payload.get("entry"))
        if entry.id == account_id
        for item in valid_items(_Item, entry.messaging)
    )


def valid_items(shape: type[M], items: object) -> Iterator[M]:
    """Yield the valid items. One bad item must not spoil a batch, which Meta resends for days."""
    for item in items if isinstance(items, list) else ():
        with suppress(ValidationError):
            yield shape.model_validate(item)


def sort_by_time(timed: Iterable[tuple[int, PlatformEvent | None]]) -> list[PlatformEvent]:
    return [event for _, event in sorted(timed, key=lambda pair: pair[0]) if event]


def _event(item: _Item) -> PlatformEvent | None:
    message, customer = item.message, Customer(item.sender.id, item.sender.id)
    if pressed := item.postback:
        key = pressed.mid or f"postback:{item.sender.id}:{item.timestamp}"
        return ButtonPress(key, customer, pressed.payload, pressed.title)
    if message is None or message.is_deleted:
        return None
    if message.is_echo:
        text = message.text or " ".join(each.echo for each in message.attachments)
        customer = Customer(item.recipient.id, item.recipient.id)
        names = tuple(each.name for each in message.attachments if each.name)
        text = text or placeholder("message")
        return Echo(message.mid, customer, text, message_id=message.mid, file_names=names)
    if message.quick_reply:
        return ButtonPress(message.mid, customer, message.quick_reply.payload, message.text)
    if not message.text and {each.type for each in message.attachments} == {"story_mention"}:
        return None  # nobody asked anything
    words = [message.text, *(each.description for each in message.attachments if not each.media)]
    media = tuple(each.media for each in message.attachments if each.media)
    text = "\n".join(filter(None, words))
    return CustomerMessage(message.mid, customer, text, media, parse_timestamp(item.timestamp))
