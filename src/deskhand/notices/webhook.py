"""Sends a webhook, signed as https://www.standardwebhooks.com specifies."""

import base64
import hmac
import secrets

from yarl import URL

from deskhand.base import clock
from deskhand.base.egress import EgressError, OutboundRequest
from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.base.retry import parse_retry_after
from deskhand.notices.seam import TIMEOUT_SECONDS, Notification, SendResult
from deskhand.services import Services

_PREFIX = "whsec_"


def new_secret() -> str:
    return _PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


async def send_webhook(app: Services, config: JsonObject, notification: Notification) -> SendResult:
    body = compact_json(notification.payload).encode()
    headers = {"Content-Type": "application/json"} | _signature_headers(
        config["secret"], notification, body
    )
    # A URL is sent unchanged, unless it was typed with characters that cannot travel.
    url = config["url"]
    url = url if url.isascii() and " " not in url else str(URL(url))
    request = OutboundRequest("POST", url, headers, body, TIMEOUT_SECONDS)
    try:
        async with app.egress.stream(request) as response:  # its body is of no interest
            status, wait = response.status, parse_retry_after(response.headers, allow_date=True)
    except EgressError as error:
        return SendResult(error.status, error.message)
    if 200 <= status < 300:
        return SendResult(status)
    if status == 410:
        return SendResult(
            status, "The receiver answered 410 Gone, which switches it off.", gone=True
        )
    if 300 <= status < 400:
        return SendResult(status, "The receiver answered with a redirect. Give the final URL.")
    return SendResult(status, f"The receiver answered with status {status}.", retry_after=wait)


def _signature_headers(secret: str, notification: Notification, body: bytes) -> dict[str, str]:
    timestamp = str(int(clock.now().timestamp()))
    key = base64.b64decode(secret.removeprefix(_PREFIX))
    signature = hmac.digest(key, f"{notification.event_id}.{timestamp}.".encode() + body, "sha256")
    return {
        "webhook-id": notification.event_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }
