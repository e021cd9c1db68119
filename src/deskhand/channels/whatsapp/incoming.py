"""Parses WhatsApp's webhooks into events."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from pydantic import BaseModel, Field

from deskhand.base.jsontext import JsonObject
from deskhand.channels.messaging.events import (
    ButtonPress,
    Customer,
    CustomerMessage,
    DeliveryFailure,
    Echo,
    Media,
    PlatformEvent,
    parse_timestamp,
)
from deskhand.channels.messaging.placeholders import placeholder
from deskhand.channels.meta.client import GraphError
from deskhand.channels.meta.incoming import sort_by_time, valid_items
from deskhand.conversations.contacts import NewContact

# An edit is among them because an old message, changed to "yes", must not count as consent.
_IGNORED = {"reaction", "system", "edit", "revoke", "request_welcome"}
_PHONE = re.compile(r"\+?(\d{5,20})", re.ASCII)


class _Entry(BaseModel):
    changes: Any = None


class _Metadata(BaseModel):
    phone_number_id: str = Field(coerce_numbers_to_str=True)


class _Value(BaseModel):
    """The content of one change. The items of its lists are validated one by one."""

    metadata: _Metadata
    contacts: Any = None
    messages: Any = None
    statuses: Any = None
    message_echoes: Any = None


class _Change(BaseModel):
    value: _Value


class _Profile(BaseModel):
    name: str | None = None
    username: str | None = None


class _User(BaseModel):
    wa_id: str | None = None
    user_id: str | None = None  # the business-scoped user id, or BSUID
    profile: _Profile = _Profile()


class _Text(BaseModel):
    body: str


class _File(BaseModel):
    id: str
    caption: str = ""
    filename: str | None = None
    voice: bool = True  # of audio; older versions do not say


class _Choice(BaseModel):
    id: str
    title: str = ""


class _Interactive(BaseModel):
    button_reply: _Choice | None = None
    list_reply: _Choice | None = None


class _TemplateButton(BaseModel):
    text: str


class _Location(BaseModel):
    latitude: float
    longitude: float
    name: str = ""
    address: str = ""


class _CardName(BaseModel):
    formatted_name: str = ""


class _CardPhone(BaseModel):
    phone: str = ""


class _Card(BaseModel):
    name: _CardName = _CardName()
    phones: list[_CardPhone] = []


class _OrderItem(BaseModel):
    product_retailer_id: str
    quantity: int


class _Order(BaseModel):
    text: str = ""
    product_items: list[_OrderItem] = []


class _Message(BaseModel):
    id: str
    timestamp: int = 0
    type: str
    sender: str | None = Field(None, alias="from")
    from_user_id: str | None = None
    to: str | None = None
    to_user_id: str | None = None
    group_id: str | None = None
    text: _Text | None = None
    image: _File | None = None
    audio: _File | None = None
    video: _File | None = None
    document: _File | None = None
    sticker: _File | None = None
    interactive: _Interactive = _Interactive()
    button: _TemplateButton | None = None
    location: _Location | None = None
    contacts: list[_Card] = []
    order: _Order | None = None

    @property
    def attached(self) -> _File | None:
        return self.image or self.audio or self.video or self.document or self.sticker


class _Status(BaseModel):
    id: str
    status: str
    timestamp: int = 0
    recipient_id: str | None = None
    recipient_user_id: str | None = None
    errors: list[GraphError] = []


def parse_events(payload: JsonObject, number_id: str, token: str) -> list[PlatformEvent]:
    return sort_by_time(
        timed
        for entry in valid_items(_Entry, payload.get("entry"))
        for change in valid_items(_Change, entry.changes)
        if change.value.metadata.phone_number_id == number_id
        for timed in _timed_events(change.value, token)
    )


def _timed_events(value: _Value, token: str) -> Iterator[tuple[int, PlatformEvent | None]]:
    users = list(valid_items(_User, value.contacts))
    for message in _relevant_messages(value.messages):
        if customer := _customer(message.sender, message.from_user_id, users):
            yield message.timestamp, _customer_event(message, customer)
    for echo in _relevant_messages(value.message_echoes):
        if customer := _customer(echo.to, echo.to_user_id, users):
            yield echo.timestamp, Echo(echo.id, customer, _echo_text(echo), message_id=echo.id)
    for status in valid_items(_Status, value.statuses):
        yield status.timestamp, _delivery_failure(status, token)


def _relevant_messages(items: object) -> Iterator[_Message]:
    messages = valid_items(_Message, items)
    return (each for each in messages if each.type not in _IGNORED and not each.group_id)


def _customer(address: str | None, user_id: str | None, users: Sequence[_User]) -> Customer | None:
    """Return the customer, named by their BSUID if possible: a number can change hands."""
    user_id = user_id or (None if _phone(address) else address)
    by_id = (each for each in users if user_id and each.user_id == user_id)
    by_phone = (each for each in users if address and each.wa_id == address)
    user = next(by_id, None) or next(by_phone, _User())
    phone, user_id = _phone(address) or _phone(user.wa_id), user_id or user.user_id
    if not (key := user_id or phone):
        return None
    name = user.profile.name or user.profile.username or ""
    name = re.sub(r"[\x00-\x1f\x7f]", " ", name)[:255]
    contact = NewContact(name=name, phone=phone, verified=bool(phone))
    recipient = {"to": phone.removeprefix("+")} if phone else {"recipient": user_id}
    return Customer(key, key, contact, route={"address": recipient}, phone=phone)


def _phone(address: str | None) -> str | None:
    found = _PHONE.fullmatch(address or "")
    return f"+{found[1]}" if found else None


def _customer_event(message: _Message, customer: Customer) -> PlatformEvent:
    customer = replace(customer, last_message_id=message.id)
    if choice := message.interactive.button_reply or message.interactive.list_reply:
        return ButtonPress(message.id, customer, choice.id, choice.title)
    media: tuple[Media, ...] = ()
    if file := message.attached:
        media = (Media(file.id, message.type == "audio" and file.voice, file.filename),)
    written_at = parse_timestamp(message.timestamp)
    in_album = message.type in ("image", "video", "document")  # WhatsApp marks no albums
    return CustomerMessage(
        message.id, customer, _text(message), media, written_at, in_album=in_album
    )


def _echo_text(echo: _Message) -> str:
    if file := echo.attached:
        return f"{file.caption}\n{placeholder(echo.type, file.filename)}".lstrip()
    return _text(echo) or placeholder(echo.type)


def _text(message: _Message) -> str:
    if message.text:
        return message.text.body
    if message.button:
        return message.button.text
    if message.attached:
        return message.attached.caption
    if place := message.location:
        return placeholder(
            "location", place.name, place.address, f"{place.latitude}, {place.longitude}"
        )
    if order := message.order:
        items = (f"{item.quantity} x {item.product_retailer_id}" for item in order.product_items)
        return f"{placeholder('order', *items)}\n{order.text}".rstrip()
    return "\n".join(
        placeholder("contact", card.name.formatted_name, *(each.phone for each in card.phones))
        for card in message.contacts
    )


def _delivery_failure(status: _Status, token: str) -> DeliveryFailure | None:
    thread = _phone(status.recipient_id) or status.recipient_user_id or status.recipient_id
    if status.status != "failed" or not thread:
        return None
    cause = " ".join(error.explain(token) for error in status.errors) or "Meta gave no reason."
    return DeliveryFailure(f"failed:{status.id}", thread, status.id, cause)
