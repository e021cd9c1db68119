"""The handshake, the signature and the batches, which are alike on all of Meta's platforms."""

import hmac
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from deskhand.base.errors import Forbidden, Unauthenticated
from deskhand.channels.messaging.events import Event
from deskhand.channels.messaging.messenger import Messenger, webhook_url
from deskhand.channels.store import Channel

M = TypeVar("M", bound=BaseModel)


class MetaMessenger(Messenger):
    def handshake(self, query: Mapping[str, str]) -> str:
        expected = self.channel.config["verify_token"]
        given = query.get("hub.verify_token", "")
        if query.get("hub.mode") != "subscribe" or not _same(given, expected):
            raise Forbidden("The verify token is not the one in the channel's settings.")
        return query.get("hub.challenge", "")

    def verify(self, headers: Mapping[str, str], body: bytes) -> None:
        secret = self.channel.config["app_secret"]
        expected = f"sha256={hmac.digest(secret.encode(), body, 'sha256').hex()}"
        if not _same(headers.get("x-hub-signature-256", ""), expected):
            raise Unauthenticated("The signature does not match the channel's app secret.")


def addresses(channel: Channel, public_url: str) -> dict[str, str]:
    return {"webhook_url": webhook_url(channel, public_url)}


def well_formed(shape: type[M], items: object) -> Iterator[M]:
    """One malformed item must not spoil a batch, which Meta would send again for days."""
    for item in items if isinstance(items, list) else ():
        with suppress(ValidationError):
            yield shape.model_validate(item)


def in_order(timed: Iterable[tuple[int, Event | None]]) -> list[Event]:
    return [event for _, event in sorted(timed, key=lambda pair: pair[0]) if event]


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(), expected.encode())
