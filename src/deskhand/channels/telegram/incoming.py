"""Parses Telegram's updates into events. Only private chats count, and edits do not."""

import re
from collections.abc import Iterable
from contextlib import suppress

from pydantic import BaseModel, Field, ValidationError

from deskhand.channels.messaging.events import (
    ButtonPress,
    Customer,
    CustomerMessage,
    Media,
    PlatformEvent,
    parse_language,
    parse_timestamp,
)
from deskhand.channels.messaging.placeholders import placeholder
from deskhand.conversations.contacts import NewContact

WANTED_UPDATES = ["message", "callback_query"]

_COMMAND = re.compile(r"(/\w+)(@\w+)?(.*)", re.ASCII | re.DOTALL)
_START = re.compile(r"/start\b")
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")


class _User(BaseModel):
    id: int
    first_name: str = ""
    last_name: str = ""
    language_code: str = ""


class _Chat(BaseModel):
    id: int
    type: str


class _File(BaseModel):
    file_id: str
    file_name: str | None = None
    width: int = 0


class _Contact(BaseModel):
    phone_number: str
    first_name: str = ""
    last_name: str = ""
    user_id: int | None = None


class _Location(BaseModel):
    latitude: float
    longitude: float


class _Venue(BaseModel):
    title: str
    address: str


class _Message(BaseModel):
    message_id: int
    date: object = None
    chat: _Chat
    sender: _User | None = Field(None, alias="from")
    text: str = ""
    caption: str = ""
    photo: list[_File] = []  # sizes of one picture
    media_group_id: str | None = None
    voice: _File | None = None
    document: _File | None = None
    audio: _File | None = None
    video: _File | None = None
    video_note: _File | None = None
    contact: _Contact | None = None
    location: _Location | None = None
    venue: _Venue | None = None
    sticker: object = None
    poll: object = None
    dice: object = None
    story: object = None
    forward_origin: object = None


class _CallbackQuery(BaseModel):
    id: str
    sender: _User = Field(alias="from")
    message: _Message
    data: str


class Update(BaseModel):
    update_id: int
    message: _Message | None = None
    callback_query: _CallbackQuery | None = None


def parse_updates(items: Iterable[object]) -> list[Update]:
    updates = []
    for item in items:
        with suppress(ValidationError):
            updates.append(Update.model_validate(item))
    return updates


def parse_events(updates: Iterable[Update], bot_id: str) -> list[PlatformEvent]:
    found = (_event(update, f"{bot_id}:{update.update_id}") for update in updates)
    return [event for event in found if event]


def _event(update: Update, key: str) -> PlatformEvent | None:
    if (press := update.callback_query) and press.message.chat.type == "private":
        return ButtonPress(key, _customer(press.message.chat, press.sender), press.data)
    message = update.message
    if not message or not message.sender or message.chat.type != "private":
        return None
    text, media = _text(message), _media(message)
    if not (text or media or message.sticker or message.poll or message.dice or message.story):
        return None  # a service message, such as that a message was pinned
    # A forwarded card may hold a number that its owner has given up since.
    card = None if message.forward_origin else message.contact
    customer = _customer(message.chat, message.sender, card)
    written_at, opens_chat = parse_timestamp(message.date), bool(_START.match(message.text))
    return CustomerMessage(
        key,
        customer,
        text,
        media,
        written_at,
        opens_chat=opens_chat,
        proves_phone=customer.contact.verified,
        in_album=message.media_group_id is not None,
    )


def _customer(chat: _Chat, user: _User, shared: _Contact | None = None) -> Customer:
    name = _CONTROL.sub(" ", f"{user.first_name} {user.last_name}")[:255]
    # Anyone can share any card. Telegram ties only a user's own number to their id.
    digits = re.sub(r"\D", "", shared.phone_number) if shared and shared.user_id == user.id else ""
    phone = f"+{digits[:15]}" if digits else None
    contact = NewContact(name=name, phone=phone, verified=bool(phone))
    return Customer(
        str(chat.id), str(user.id), contact, language=parse_language(user.language_code)
    )


def _text(message: _Message) -> str:
    if card := message.contact:
        name = f"{card.first_name} {card.last_name}".strip()
        return placeholder("contact", name, card.phone_number)
    if place := message.location:
        venue = (message.venue.title, message.venue.address) if message.venue else ()
        return placeholder("location", *venue, f"{place.latitude}, {place.longitude}")
    if command := _COMMAND.fullmatch(message.text):
        return command[1] + command[3]
    return message.text or message.caption


def _media(message: _Message) -> tuple[Media, ...]:
    photo = max(reversed(message.photo), key=lambda size: size.width, default=None)
    video = message.video or message.video_note
    file = photo or message.voice or video or message.document or message.audio
    return (Media(file.file_id, file is message.voice, file.file_name),) if file else ()
