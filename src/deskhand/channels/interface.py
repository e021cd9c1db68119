"""What a kind of channel supplies: a `ChannelKind` and, for a platform, a `ChannelAdapter`."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import ClassVar

from fastapi import APIRouter

from deskhand.base.errors import NotFound
from deskhand.base.jsontext import JsonObject
from deskhand.base.validation import Input
from deskhand.channels.messaging.events import Media, PlatformEvent, PlatformOwner
from deskhand.channels.store import Channel
from deskhand.conversations.entries import Attachment, Note, OwnerChange
from deskhand.services import Services

EventSink = Callable[[Sequence[PlatformEvent]], Awaitable[None]]  # returns once they are stored


@dataclass(frozen=True)
class Button:
    label: str
    value: str  # ASCII, at most 40 characters


@dataclass(frozen=True)
class Outgoing:
    """A message for the customer, before an adapter renders it."""

    text: str
    is_markdown: bool
    files: tuple[Attachment, ...] = ()
    buttons: tuple[Button, ...] = ()  # the text already asks for a yes or no in words
    contact_label: str | None = None  # of a button that shares the customer's phone number
    removes_contact_button: bool = False


@dataclass(frozen=True)
class OutgoingPart:
    """A piece of a message that is sent in one request to the platform."""

    type: str  # the adapter's own name for it, such as "text"
    payload: JsonObject
    text: str = ""  # as an echo would show it
    file: Attachment | None = None
    caption: "OutgoingPart | None" = None  # goes with the file, or alone if the file cannot


@dataclass(frozen=True)
class Thread:
    """A conversation as the platform knows it. `messaging/tables.py` explains the fields."""

    key: str
    route: JsonObject
    phone: str | None
    last_message_id: str | None
    heard_at: datetime | None
    clock_lag: float
    platform_owner: PlatformOwner | None
    owner_reported_at: float
    owner_changed_at: float


class ChannelAdapter(ABC):
    """Translates between one messaging platform and `messaging`, and never touches a conversation.

    An adapter is built anew for each use. It raises each failure of the platform as an
    UpstreamError that holds no secret.
    """

    # Whether the platform keeps delivering a refused event for long enough to outlast an overload.
    redelivers_for_hours: ClassVar[bool] = True

    def __init__(self, app: Services, channel: Channel) -> None:
        self.app = app
        self.channel = channel

    @property
    def webhook_url(self) -> str:
        return webhook_addresses(self.channel, self.app.public_url)["webhook_url"]

    @abstractmethod
    def verify(self, headers: Mapping[str, str], body: bytes) -> None:
        """Raise Unauthenticated unless the platform sent exactly these bytes."""

    @abstractmethod
    def parse(self, payload: JsonObject, headers: Mapping[str, str]) -> list[PlatformEvent]:
        """Return a webhook's events. Skip what is unknown or malformed, and keep the rest."""

    async def acknowledge(self, payload: JsonObject) -> None:
        """Acknowledge a webhook after its response, for a platform that wants more than a 200."""
        return

    def handshake(self, query: Mapping[str, str]) -> str:
        """Answer the GET request with which some platforms test a webhook's URL."""
        raise NotFound("This address takes POST requests alone.")

    @abstractmethod
    def render(self, outgoing: Outgoing) -> list[OutgoingPart]:
        """Split a message into parts, always in the same way: sending resumes by position."""

    def render_for_staff(self, change: Note | OwnerChange) -> list[OutgoingPart]:
        """Render a note or a handoff, for a platform on which staff work."""
        return []

    @abstractmethod
    async def send(self, thread: Thread, part: OutgoingPart) -> str | None:
        """Make one attempt to send a part. Return the platform's id of the message."""

    @abstractmethod
    async def show_typing(self, thread: Thread) -> None: ...

    @abstractmethod
    async def download(self, media: Media) -> bytes: ...

    @abstractmethod
    async def register(self) -> str:
        """Check the credentials, register what the platform needs, and return our name there."""

    async def keep_running(self, receive: EventSink) -> None:
        """Poll, or renew a token. One server runs this, even if `register` failed."""
        return


def webhook_addresses(channel: Channel, public_url: str) -> dict[str, str]:
    return {"webhook_url": f"{public_url}/hooks/{channel.kind}/{channel.token}"}


@dataclass(frozen=True)
class ChannelKind:
    """A kind of channel: its name, its settings, and its adapter or routes."""

    name: str
    title: str
    description: str
    # The console makes its form from the titles and descriptions. Secrets have repr=False.
    config: type[Input]
    # What the other side must be given, by its name in the API. It takes the public URL.
    addresses: Callable[[Channel, str], dict[str, str]] = webhook_addresses
    router: APIRouter | None = None  # for a kind whose customers connect to us, like the widget
    adapter: type[ChannelAdapter] | None = None  # for a platform to which we send messages
    steps: tuple[str, ...] = ()  # how to set it up, in plain sentences. German: its own de.po
    asks_for_rating: bool = False  # with two buttons, at the end of a conversation
    reply_window: timedelta | None = None  # how long after their message a customer can be reached

    @property
    def secret_fields(self) -> set[str]:
        return {name for name, field in self.config.model_fields.items() if not field.repr}
