"""From WhatsApp's webhooks to events."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from deskhand.base.jsontext import JsonObject
from deskhand.channels.messaging.events import (
    Echoed,
    Event,
    Media,
    Party,
    Pressed,
    Said,
    Undelivered,
    moment_of,
)
from deskhand.channels.meta.outgoing import placeholder
from deskhand.channels.meta.webhook import in_order, well_formed
from deskhand.channels.whatsapp.config import WhatsAppConfig
from deskhand.channels.whatsapp.payloads import Change, Entry, Message, Status, User, Value
from deskhand.conversations.contacts import NewContact

# An edit is among them because an old message, changed to "yes", must not count as consent.
_IGNORED = {"reaction", "system", "edit", "revoke", "request_welcome"}
_PHONE = re.compile(r"\+?(\d{5,20})", re.ASCII)


def events_in(payload: JsonObject, config: WhatsAppConfig) -> list[Event]:
    return in_order(
        timed
        for entry in well_formed(Entry, payload.get("entry"))
        for change in well_formed(Change, entry.changes)
        if change.value.metadata.phone_number_id == config.phone_number_id
        for timed in _timed_events(change.value, config.access_token)
    )


def _timed_events(value: Value, token: str) -> Iterator[tuple[int, Event | None]]:
    users = list(well_formed(User, value.contacts))
    for message in _heeded(value.messages):
        if party := _party(message.sender, message.from_user_id, users):
            yield message.timestamp, _from_customer(message, party)
    for echo in _heeded(value.message_echoes):
        if party := _party(echo.to, echo.to_user_id, users):
            text = _in_words(echo) or placeholder(echo.type)
            yield echo.timestamp, Echoed(echo.id, party, text, message_id=echo.id)
    for status in well_formed(Status, value.statuses):
        yield status.timestamp, _failure(status, token)


def _heeded(items: object) -> Iterator[Message]:
    messages = well_formed(Message, items)
    return (each for each in messages if each.type not in _IGNORED and not each.group_id)


def _party(address: str | None, user_id: str | None, users: Sequence[User]) -> Party | None:
    """The BSUID names the thread where there is one, since a number can pass to someone else."""
    user_id = user_id or (None if _phone(address) else address)
    by_id = (each for each in users if user_id and each.user_id == user_id)
    by_phone = (each for each in users if address and each.wa_id == address)
    user = next(by_id, None) or next(by_phone, User())
    phone, user_id = _phone(address) or _phone(user.wa_id), user_id or user.user_id
    if not (key := user_id or phone):
        return None
    name = user.profile.name or user.profile.username or ""
    name = re.sub(r"[\x00-\x1f\x7f]", " ", name)[:255]
    route: JsonObject = {"address": {"recipient": user_id}}
    if phone:
        route = {"address": {"to": phone.removeprefix("+")}, "phone": phone}
    return Party(key, key, NewContact(name=name, phone=phone, verified=bool(phone)), route=route)


def _phone(address: str | None) -> str | None:
    found = _PHONE.fullmatch(address or "")
    return f"+{found[1]}" if found else None


def _from_customer(message: Message, party: Party) -> Event:
    party = replace(party, route=party.route | {"last_message_id": message.id})
    if choice := message.interactive.button_reply or message.interactive.list_reply:
        return Pressed(message.id, party, choice.id, choice.title)
    media: tuple[Media, ...] = ()
    if file := message.attached:
        media = (Media(file.id, message.type == "audio" and file.voice, file.filename),)
    return Said(message.id, party, _in_words(message), media, moment_of(message.timestamp))


def _in_words(message: Message) -> str:
    if message.text:
        return message.text.body
    if message.button:
        return message.button.text
    if message.attached:
        return message.attached.caption
    if place := message.location:
        return _listed(
            "location", place.name, place.address, f"{place.latitude}, {place.longitude}"
        )
    if order := message.order:
        items = (f"{item.quantity} x {item.product_retailer_id}" for item in order.product_items)
        return _listed("order", *items, order.text)
    return "\n".join(
        _listed("contact", card.name.formatted_name, *(each.phone for each in card.phones))
        for card in message.contacts
    )


def _listed(kind: str, *details: str) -> str:
    return f"{placeholder(kind)} {'; '.join(filter(None, details))}"


def _failure(status: Status, token: str) -> Undelivered | None:
    thread = _phone(status.recipient_id) or status.recipient_user_id or status.recipient_id
    if status.status != "failed" or not thread:
        return None
    cause = " ".join(error.explained(token) for error in status.errors) or "Meta gave no reason."
    return Undelivered(f"failed:{status.id}", thread, status.id, cause)
