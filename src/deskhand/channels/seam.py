"""What a kind of channel supplies."""

from collections.abc import Callable
from dataclasses import dataclass

from fastapi import APIRouter

from deskhand.base.fields import Input
from deskhand.channels.messaging.messenger import Messenger
from deskhand.channels.store import Channel


@dataclass(frozen=True)
class Kind:
    name: str
    title: str
    description: str
    # The console makes its form from the titles and descriptions. Secrets have repr=False.
    config: type[Input]
    # What the other side must be given, by its name in the API. It takes the public URL.
    addresses: Callable[[Channel, str], dict[str, str]]
    router: APIRouter | None = None
    messenger: type[Messenger] | None = None  # None for one that holds a live connection
    steps: tuple[str, ...] = ()  # how to set it up, in plain sentences. German: its own de.po

    @property
    def secret_fields(self) -> set[str]:
        return {name for name, field in self.config.model_fields.items() if not field.repr}
