"""The three ways to send a notification: a webhook, an e-mail, and a Telegram message."""

import base64
import hmac
import secrets
from dataclasses import dataclass
from datetime import timedelta

from pydantic import BaseModel, ValidationError
from yarl import URL

from deskhand.base import clock
from deskhand.base.egress import EgressError, OutboundRequest
from deskhand.base.errors import UpstreamError
from deskhand.base.file_serving import signed_url
from deskhand.base.files import token_in
from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.base.mail import send_mail
from deskhand.base.retry import parse_retry_after
from deskhand.notifications.definition import TELEGRAM_URL
from deskhand.notifications.store import Subscription
from deskhand.services import Services

_TIMEOUT_SECONDS = 15
_SECRET_PREFIX = "whsec_"
_JSON = {"Content-Type": "application/json"}
_QUOTED_LENGTH = 500
_FILES_SIGNED_FOR = timedelta(hours=24)  # a receiver may queue the event, and fetch them later
_TEXTS = {
    "en": {
        "handoff": "Conversation #{number} is waiting for your team",
        "approval_waiting": "Conversation #{number} is waiting for your approval",
        "unknown_outcome": "Conversation #{number}: check whether an action took effect",
        "test": "This is a test. Alerts from Deskhand arrive here",
        "name": "Contact",
        "last_message": "Last message",
        "summary": "To approve",
        "title": "Action",
    },
    "de": {
        "handoff": "Gespräch #{number} wartet auf Ihr Team",
        "approval_waiting": "Gespräch #{number} wartet auf Ihre Freigabe",
        "unknown_outcome": "Gespräch #{number}: Prüfen Sie, ob eine Aktion ausgeführt wurde",
        "test": "Dies ist ein Test. Hinweise von Deskhand kommen hier an",
        "name": "Kontakt",
        "last_message": "Letzte Nachricht",
        "summary": "Freizugeben",
        "title": "Aktion",
    },
}


@dataclass(frozen=True)
class Notification:
    """One event, to be sent to one subscription."""

    id: int
    event_id: str
    payload: JsonObject


@dataclass(frozen=True)
class SendResult:
    status: int | None = None
    error: str | None = None  # staff read it, so it holds no secret
    permanent: bool = False  # this notification will never arrive
    gone: bool = False  # nor will any other
    retry_after: float | None = None


async def send(app: Services, subscription: Subscription, notification: Notification) -> SendResult:
    """Make one attempt to send a notification. A failure is returned, not raised."""
    senders = {"webhook": _post_webhook, "email": _send_email, "telegram": _send_telegram}
    return await senders[subscription.kind](app, subscription.config, notification)


def new_secret() -> str:
    return _SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


async def _post_webhook(
    app: Services, config: JsonObject, notification: Notification
) -> SendResult:
    body = compact_json(_with_signed_files(app, notification.payload)).encode()
    headers = _JSON | _signature_headers(config["secret"], notification, body)
    # A URL is sent unchanged, unless it was typed with characters that cannot travel.
    url = config["url"]
    url = url if url.isascii() and " " not in url else str(URL(url))
    request = OutboundRequest("POST", url, headers, body, _TIMEOUT_SECONDS)
    try:
        async with app.egress.stream(request) as response:  # its body is of no interest
            status, wait = response.status, parse_retry_after(response.headers, allow_date=True)
    except EgressError as error:
        return SendResult(error.status, error.message)
    if 200 <= status < 300:
        return SendResult(status)
    if status == 410:
        cause = "The receiver answered 410 Gone, which switches it off."
        return SendResult(status, cause, gone=True)
    if 300 <= status < 400:
        return SendResult(status, "The receiver answered with a redirect. Give the final URL.")
    return SendResult(status, f"The receiver answered with status {status}.", retry_after=wait)


def _with_signed_files(app: Services, payload: JsonObject) -> JsonObject:
    """Give the files addresses that need no login. Each attempt gets new ones, stored nowhere."""

    def signed(file: JsonObject) -> JsonObject:
        path = file["url"].removeprefix(app.public_url)
        if token_in(path) is None:
            return file
        return file | {"url": signed_url(app.vault, app.public_url, path, _FILES_SIGNED_FOR)}

    if not (files := payload["data"].get("attachments")):
        return payload
    return payload | {"data": payload["data"] | {"attachments": [signed(each) for each in files]}}


def _signature_headers(secret: str, notification: Notification, body: bytes) -> dict[str, str]:
    """Sign a webhook as https://www.standardwebhooks.com specifies."""
    timestamp = str(int(clock.now().timestamp()))
    key = base64.b64decode(secret.removeprefix(_SECRET_PREFIX))
    signature = hmac.digest(key, f"{notification.event_id}.{timestamp}.".encode() + body, "sha256")
    return {
        "webhook-id": notification.event_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }


class _TelegramParameters(BaseModel):
    retry_after: int | None = None
    migrate_to_chat_id: int | None = None


class _TelegramResponse(BaseModel):
    ok: bool
    description: str = ""
    parameters: _TelegramParameters = _TelegramParameters()


async def _send_email(app: Services, config: JsonObject, notification: Notification) -> SendResult:
    subject, text = _render(notification.payload, config["language"])
    try:
        await send_mail(app.settings, config["to"], subject, text)
    except UpstreamError as error:
        return SendResult(error=error.message, permanent=error.permanent)
    return SendResult()


async def _send_telegram(
    app: Services, config: JsonObject, notification: Notification
) -> SendResult:
    token, origin = config["bot_token"], config["api_url"] or TELEGRAM_URL
    message = {
        "chat_id": config["chat_id"],
        "text": _render(notification.payload, config["language"])[1],
        "link_preview_options": {"is_disabled": True},
    }
    url, body = f"{origin}/bot{token}/sendMessage", compact_json(message).encode()
    try:
        response = await app.egress.send(
            OutboundRequest("POST", url, _JSON, body, _TIMEOUT_SECONDS)
        )
        answer = _TelegramResponse.model_validate_json(response.body)
    except EgressError as error:
        return SendResult(error.status, error.message)
    except ValidationError:
        return SendResult(response.status, f"The receiver answered with status {response.status}.")
    if answer.ok:
        return SendResult(response.status)
    permanent = 400 <= response.status < 500 and response.status != 429
    cause = _telegram_error(response.status, answer, token)
    return SendResult(response.status, cause, permanent, retry_after=answer.parameters.retry_after)


def _telegram_error(status: int, answer: _TelegramResponse, token: str) -> str:
    if status in (401, 404):
        return "Telegram does not accept the bot's token."
    if new_id := answer.parameters.migrate_to_chat_id:
        return f"The group has a new id. Enter {new_id}."
    reason = answer.description.replace(token.partition(":")[2], "…")[:200].rstrip(".")
    return f"Telegram refused the message: {reason}."


def _render(payload: JsonObject, language: str) -> tuple[str, str]:
    """Return the subject and the text. A customer's words are quoted, and never in the subject."""
    texts, data = _TEXTS[language], payload["data"]
    conversation = data.get("conversation", {})
    subject = texts[payload["type"]].format(number=conversation.get("display_id"))
    facts = data | conversation.get("contact", {})
    quoted = [
        f"{texts[name]}: “{_one_line(facts[name])}”"
        for name in ("name", "last_message", "summary", "title")
        if facts.get(name)
    ]
    # Our link comes first, so that one in the customer's words cannot pass for it.
    parts = (f"{subject}.", conversation.get("url"), "\n".join(quoted))
    return subject, "\n\n".join(filter(None, parts))


def _one_line(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _QUOTED_LENGTH else f"{line[:_QUOTED_LENGTH]}…"
