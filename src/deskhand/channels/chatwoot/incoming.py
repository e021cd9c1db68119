"""Checks and reads what Chatwoot sends to its bot."""

import hmac
import re
from collections.abc import Mapping
from uuid import uuid4

from pydantic import ValidationError

from deskhand.base import clock
from deskhand.base.errors import Unauthenticated
from deskhand.base.jsontext import JsonObject
from deskhand.channels.chatwoot.identity import party_of
from deskhand.channels.chatwoot.payloads import Conversation, Message, Submission
from deskhand.channels.messaging.events import (
    Answerer,
    Echoed,
    Event,
    Media,
    Moved,
    Party,
    Pressed,
    Said,
    Standing,
    moment_of,
)

_TOLERANCE_SECONDS = 300
_STATUS_EVENTS = ("conversation_status_changed", "conversation_opened", "conversation_resolved")
_ANSWERERS: dict[str, Answerer] = {"pending": "assistant", "resolved": "closed"}
# Some of Chatwoot's inboxes report a pressed button as a message that holds its value.
_BUTTON_VALUE = re.compile(r"(approve|decline):\d+")


def verify(secret: str, headers: Mapping[str, str], body: bytes) -> None:
    sent_at = headers.get("x-chatwoot-timestamp", "")
    digest = hmac.digest(secret.encode(), f"{sent_at}.".encode() + body, "sha256")
    given = headers.get("x-chatwoot-signature", "")
    if not hmac.compare_digest(given.encode(), f"sha256={digest.hex()}".encode()):
        raise Unauthenticated("The signature does not match the bot's webhook secret.")
    if not sent_at.isdecimal() or abs(clock.now().timestamp() - int(sent_at)) > _TOLERANCE_SECONDS:
        raise Unauthenticated("The request is more than 5 minutes off. Check both servers' clocks.")


def parse(payload: JsonObject, headers: Mapping[str, str], trusts_claims: bool) -> list[Event]:
    name = payload.get("event")
    try:
        if name in _STATUS_EVENTS:
            conversation = Conversation.model_validate(payload)
            standing = _standing(conversation)
            party = party_of(conversation, conversation.account, standing, trusts_claims)
            return [Moved(f"status:{headers.get('x-chatwoot-delivery') or uuid4()}", party)]
        if name not in ("message_created", "message_updated"):
            return []
        message = Message.model_validate(payload)
        if message.private:
            return []
        standing = _standing(message.conversation)
        party = party_of(message.conversation, message.account, standing, trusts_claims)
        return _created(message, party) if name == "message_created" else _updated(message, party)
    except ValidationError:
        return []


def _standing(conversation: Conversation) -> Standing:
    return Standing(_ANSWERERS.get(conversation.status, "staff"), conversation.updated_at)


def _created(message: Message, party: Party) -> list[Event]:
    key, text = f"message:{message.id}", message.content or ""
    if message.message_type == "incoming":
        if _BUTTON_VALUE.fullmatch(text):
            return [Pressed(key, party, text)]
        files = message.attachments or []
        media = (Media(f.data_url, f.file_type == "audio") for f in files if f.data_url)
        return [Said(key, party, text, tuple(media), moment_of(message.created_at))]
    if message.message_type == "outgoing" and _by_a_person(message):
        name = message.sender.name if message.sender else None
        return [Echoed(key, party, text or "📎", name, str(message.id))]
    return []


def _by_a_person(message: Message) -> bool:
    if message.content_attributes.get("external_echo"):  # written in the messenger's own app
        return True
    is_campaign = message.additional_attributes.get("campaign_id")
    return message.sender is not None and message.sender.type == "user" and not is_campaign


def _updated(message: Message, party: Party) -> list[Event]:
    if message.content_type != "input_select":
        return []
    choice = Submission.model_validate(message.content_attributes).submitted_values[0]
    return [Pressed(f"choice:{message.id}", party, choice.value, choice.title or "")]
