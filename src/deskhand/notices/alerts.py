"""Sends alerts to staff, by e-mail or to a Telegram group."""

from pydantic import BaseModel, ValidationError

from deskhand.base.egress import EgressError, OutboundRequest
from deskhand.base.errors import UpstreamError
from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.base.mail import send_mail
from deskhand.notices.alert_text import render_alert
from deskhand.notices.definition import TELEGRAM_URL
from deskhand.notices.seam import TIMEOUT_SECONDS, Notification, SendResult
from deskhand.services import Services


class _TelegramParameters(BaseModel):
    retry_after: int | None = None
    migrate_to_chat_id: int | None = None


class _TelegramResponse(BaseModel):
    ok: bool
    description: str = ""
    parameters: _TelegramParameters = _TelegramParameters()


async def send_email_alert(
    app: Services, config: JsonObject, notification: Notification
) -> SendResult:
    try:
        await send_mail(
            app.settings, config["to"], *render_alert(notification.payload, config["language"])
        )
    except UpstreamError as error:
        return SendResult(error=error.message, permanent=error.permanent)
    return SendResult()


async def send_telegram_alert(
    app: Services, config: JsonObject, notification: Notification
) -> SendResult:
    token, origin = config["bot_token"], config["api_url"] or TELEGRAM_URL
    message = {
        "chat_id": config["chat_id"],
        "text": render_alert(notification.payload, config["language"])[1],
        "link_preview_options": {"is_disabled": True},
    }
    headers, body = {"Content-Type": "application/json"}, compact_json(message).encode()
    url = f"{origin}/bot{token}/sendMessage"
    try:
        response = await app.egress.send(
            OutboundRequest("POST", url, headers, body, TIMEOUT_SECONDS)
        )
        answer = _TelegramResponse.model_validate_json(response.body)
    except EgressError as error:
        return SendResult(error.status, error.message)
    except ValidationError:
        return SendResult(response.status, f"The receiver answered with status {response.status}.")
    if answer.ok:
        return SendResult(response.status)
    permanent = 400 <= response.status < 500 and response.status != 429
    cause = _cause(response.status, answer, token)
    return SendResult(response.status, cause, permanent, retry_after=answer.parameters.retry_after)


def _cause(status: int, answer: _TelegramResponse, token: str) -> str:
    if status in (401, 404):
        return "Telegram does not accept the bot's token."
    if new_id := answer.parameters.migrate_to_chat_id:
        return f"The group has a new id. Enter {new_id}."
    reason = answer.description.replace(token.partition(":")[2], "…")[:200].rstrip(".")
    return f"Telegram refused the message: {reason}."
