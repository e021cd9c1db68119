"""What a kind of channel supplies."""

from collections.abc import Callable
from dataclasses import dataclass

from fastapi import APIRouter

from deskhand.base.fields import Input
from deskhand.channels.messaging.messenger import ChannelAdapter, webhook_url
from deskhand.channels.store import Channel


def webhook_addresses(channel: Channel, public_url: str) -> dict[str, str]:
    return {"webhook_url": webhook_url(channel, public_url)}


@dataclass(frozen=True)
class Kind:
    """A kind of channel: its name, its settings, and its adapter or routes."""

    name: str
    title: str
    description: str
    # The console makes its form from the titles and descriptions. Secrets have repr=False.
    config: type[Input]
    # What the other side must be given, by its name in the API. It takes the public URL.
    addresses: Callable[[Channel, str], dict[str, str]] = webhook_addresses
    router: APIRouter | None = None
    adapter: type[ChannelAdapter] | None = None  # None for one that holds a live connection
    steps: tuple[str, ...] = ()  # how to set it up, in plain sentences. German: its own de.po

    @property
    def secret_fields(self) -> set[str]:
        return {name for name, field in self.config.model_fields.items() if not field.repr}
