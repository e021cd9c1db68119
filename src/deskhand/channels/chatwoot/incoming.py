"""Verifies Chatwoot's webhooks, and parses them into events."""

import hmac
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated
from uuid import uuid4

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from deskhand.base import clock
from deskhand.base.errors import Invalid, Unauthenticated
from deskhand.base.jsontext import JsonObject
from deskhand.base.validation import validated
from deskhand.channels.chatwoot.mail import read_mail
from deskhand.channels.messaging.events import (
    AutomaticMessage,
    ButtonPress,
    Customer,
    CustomerMessage,
    Echo,
    Media,
    OwnerReport,
    OwnerUpdate,
    PlatformEvent,
    PlatformOwner,
    StaffNote,
    name_in_url,
    parse_language,
    parse_timestamp,
)
from deskhand.channels.messaging.placeholders import placeholder
from deskhand.channels.widget.identity import proven_by_hash
from deskhand.conversations.contacts import Claims, NewContact

_TOLERANCE_SECONDS = 300
_STATUS_EVENTS = ("conversation_status_changed", "conversation_opened", "conversation_resolved")
_OWNERS: dict[str, PlatformOwner] = {"pending": "assistant", "resolved": "closed"}
# Some of Chatwoot's inboxes report a pressed button as a message that holds its value.
_BUTTON_VALUE = re.compile(r"(approve|decline):\d+")
# The attachments that are no files. Their `data_url` is a page elsewhere, such as a map.
_LABELS = {"location": "location", "contact": "contact", "fallback": "link", "embed": "link"}
_NAME_PARTS = ("firstName", "lastName", "first_name", "last_name")  # from WhatsApp, from Telegram

_Attributes = Annotated[JsonObject, BeforeValidator(lambda value: value or {})]


class _Payload(BaseModel):
    # An event holds the visitor's own credential, which must not reach a log.
    model_config = ConfigDict(coerce_numbers_to_str=True, hide_input_in_errors=True)


class _Identified(_Payload):
    id: int


class _Sender(_Identified):
    type: str | None = None
    name: str | None = None
    identifier: str | None = None
    email: str | None = None
    phone_number: str | None = None
    additional_attributes: _Attributes = {}


class _ContactInbox(_Identified):
    hmac_verified: bool | None = None


class _Meta(_Payload):
    sender: _Sender
    hmac_verified: bool | None = None


class _Conversation(_Identified):
    """A conversation in Chatwoot. Its `id` is the display id, counted for each account."""

    inbox_id: int | None = None
    status: str
    meta: _Meta
    contact_inbox: _ContactInbox | None = None
    account: _Identified | None = None
    additional_attributes: _Attributes = {}
    updated_at: float | None = Field(None, allow_inf_nan=False)


class _Attachment(_Payload):
    file_type: str | None = None
    data_url: str | None = None
    fallback_title: str | None = None  # a place's name, a card's phone number or a link's title
    coordinates_lat: str | None = None
    coordinates_long: str | None = None
    meta: _Attributes = {}


class _Message(_Identified):
    message_type: str
    created_at: object = None
    content: str | None = None
    content_type: str | None = None
    content_attributes: _Attributes = {}
    additional_attributes: _Attributes = {}
    private: bool | None = None
    sender: _Sender | None = None
    account: _Identified
    conversation: _Conversation
    attachments: list[_Attachment] | None = None


class _Choice(_Payload):
    value: str
    title: str | None = None


class _Submission(_Payload):
    submitted_values: list[_Choice] = Field(min_length=1)


def verify_signature(secret: str, headers: Mapping[str, str], body: bytes) -> None:
    sent_at = headers.get("x-chatwoot-timestamp", "")
    digest = hmac.digest(secret.encode(), f"{sent_at}.".encode() + body, "sha256")
    given = headers.get("x-chatwoot-signature", "")
    if not hmac.compare_digest(given.encode(), f"sha256={digest.hex()}".encode()):
        raise Unauthenticated("The signature does not match the bot's webhook secret.")
    if not sent_at.isdecimal() or abs(clock.now().timestamp() - int(sent_at)) > _TOLERANCE_SECONDS:
        raise Unauthenticated("The request is more than 5 minutes off. Check both servers' clocks.")


def parse_events(
    payload: JsonObject, headers: Mapping[str, str], trusts_claims: bool
) -> list[PlatformEvent]:
    name = payload.get("event")
    with suppress(ValidationError):
        if name in _STATUS_EVENTS:
            conversation = _Conversation.model_validate(payload)
            key = f"status:{headers.get('x-chatwoot-delivery') or uuid4()}"
            return [OwnerUpdate(key, _customer(conversation, conversation.account, trusts_claims))]
        if name in ("message_created", "message_updated"):
            message = _Message.model_validate(payload)
            customer = _customer(message.conversation, message.account, trusts_claims)
            if not message.private:
                parse = _parse_created if name == "message_created" else _parse_updated
                return parse(message, customer)
            if _is_by_staff(message):
                return [StaffNote(f"message:{message.id}", customer.thread)]
    return []


def _parse_created(message: _Message, customer: Customer) -> list[PlatformEvent]:
    key, text = f"message:{message.id}", message.content or ""
    if message.message_type == "incoming":
        if _BUTTON_VALUE.fullmatch(text):
            return [ButtonPress(key, customer, text)]
        return [_parse_incoming(key, message, customer)]
    if message.message_type == "outgoing" and _is_by_staff(message):
        name = message.sender.name if message.sender else None
        lines = filter(None, [text, *map(_describe, message.attachments or [])])
        return [Echo(key, customer, "\n".join(lines) or "📎", name, str(message.id))]
    return []


def _parse_incoming(key: str, message: _Message, customer: Customer) -> PlatformEvent:
    mail, attachments = read_mail(message.content_attributes), message.attachments or []
    described = [_describe(each) for each in attachments if each.file_type in _LABELS]
    text = "\n".join(filter(None, [mail.mark_quote(message.content or ""), *described]))
    if mail.is_automatic:
        return AutomaticMessage(key, customer, f"{mail.subject}\n\n{text}".strip())
    files = (each for each in attachments if each.file_type not in _LABELS)
    media = tuple(
        Media(f.data_url, f.file_type == "audio", name_in_url(f.data_url))
        for f in files
        if f.data_url
    )
    written_at = parse_timestamp(message.created_at)
    return CustomerMessage(key, customer, text, media, written_at, mail.subject)


def _describe(attachment: _Attachment) -> str:
    """Put a location, a contact card, a link or a file into words."""
    if attachment.file_type not in _LABELS:
        return placeholder("file", name_in_url(attachment.data_url or ""))
    name = " ".join(str(part) for part in map(attachment.meta.get, _NAME_PARTS) if part)
    point = ", ".join(filter(None, [attachment.coordinates_lat, attachment.coordinates_long]))
    kind = _LABELS[attachment.file_type or ""]
    return placeholder(kind, name, attachment.fallback_title, point or attachment.data_url)


def _is_by_staff(message: _Message) -> bool:
    if message.content_attributes.get("external_echo"):  # written in the platform's own app
        return True
    is_campaign = message.additional_attributes.get("campaign_id")
    return message.sender is not None and message.sender.type == "user" and not is_campaign


def _parse_updated(message: _Message, customer: Customer) -> list[PlatformEvent]:
    if message.content_type != "input_select":
        return []
    choice = _Submission.model_validate(message.content_attributes).submitted_values[0]
    return [ButtonPress(f"choice:{message.id}", customer, choice.value, choice.title or "")]


def _customer(
    conversation: _Conversation, account: _Identified | None, trusts_claims: bool
) -> Customer:
    """Return who the conversation is with, keeping what is proven apart from what is claimed."""
    sender, link = conversation.meta.sender, conversation.contact_inbox
    # Events about a conversation may lack the account. An inbox belongs to one account.
    thread = f"{conversation.inbox_id}:{conversation.id}"
    claimed, claims = _claimed_contact(sender), Claims()
    verified = conversation.meta.hmac_verified or (link and link.hmac_verified)
    # Trimmed, " 42" would be taken for the contact "42".
    if verified and (identifier := claimed.identifier) == (sender.identifier or None):
        contact = proven_by_hash(identifier or "", claimed)
        claims = Claims(claimed.email, claimed.phone, trusts_claims)
        person = f"identifier:{identifier}" if identifier else f"contact:{sender.id}"
    else:
        # Not the contact's id: Chatwoot merges contacts on an e-mail address that anyone can give.
        contact, person = claimed, f"link:{link.id}" if link else f"conversation:{thread}"
    route = {"conversation": conversation.id} | ({"account": account.id} if account else {})
    foreign_ids = {
        "X-Chatwoot-Account-Id": account and account.id,
        "X-Chatwoot-Conversation-Id": None,  # a bot is not told it, and ours would name another
        "X-Chatwoot-Conversation-Display-Id": conversation.id,
        "X-Chatwoot-Contact-Id": sender.id,
        "X-Chatwoot-Contact-Inbox-Id": link and link.id,
    }
    report = OwnerReport(_OWNERS.get(conversation.status, "staff"), conversation.updated_at)
    language = parse_language(
        conversation.additional_attributes.get("conversation_language"),  # detected by Chatwoot
        conversation.additional_attributes.get("browser_language"),
        sender.additional_attributes.get("language_code"),  # from Telegram
    )
    return Customer(
        thread, person, contact, claims, route, foreign_ids, owner_report=report, language=language
    )


def _claimed_contact(sender: _Sender) -> NewContact:
    """Return the sender's details without any invalid one, so that the message still arrives."""
    details = sender.model_dump(include={"identifier", "name", "email"})
    details["phone"] = sender.phone_number
    while True:
        try:
            return validated(NewContact, details)
        except Invalid as error:
            del details[error.field or ""]
