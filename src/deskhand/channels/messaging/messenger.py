"""What an adapter for a messaging platform supplies. It never touches a conversation."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from deskhand.base.errors import NotFound
from deskhand.base.files import File
from deskhand.base.jsontext import JsonObject
from deskhand.channels.messaging.events import Answerer, Event, Media
from deskhand.channels.store import Channel
from deskhand.conversations.entries import Attachment, Note, OwnerChange
from deskhand.services import Services

Receive = Callable[[Sequence[Event]], Awaitable[None]]  # returns once they are stored


@dataclass(frozen=True)
class Button:
    label: str
    value: str  # ASCII, at most 40 characters


@dataclass(frozen=True)
class Outgoing:
    text: str
    is_markdown: bool
    by_staff: bool = False
    images: tuple[Attachment, ...] = ()  # with the paths of stored files
    buttons: tuple[Button, ...] = ()  # the text already asks for a yes or no in words


@dataclass(frozen=True)
class Part:
    """One request to the platform."""

    action: str  # the adapter's own name for it
    payload: JsonObject
    text: str = ""  # as an echo would show it


@dataclass(frozen=True)
class Thread:
    """A conversation as the platform knows it. `messaging/tables.py` explains the fields."""

    key: str
    route: JsonObject
    phone: str | None
    last_message_id: str | None
    heard_at: datetime | None
    clock_lag: float
    platform_owner: Answerer | None
    owner_reported_at: float
    owner_changed_at: float


class Messenger(ABC):
    """Made anew for each use. Each failure of the platform is an UpstreamError without secrets."""

    def __init__(self, app: Services, channel: Channel) -> None:
        self.app = app
        self.channel = channel

    @property
    def webhook_url(self) -> str:
        return webhook_url(self.channel, self.app.public_url)

    @abstractmethod
    def verify(self, headers: Mapping[str, str], body: bytes) -> None:
        """Raises Unauthenticated unless the platform sent exactly these bytes."""

    @abstractmethod
    def parse(self, payload: JsonObject, headers: Mapping[str, str]) -> list[Event]:
        """Leaves out what is unknown or malformed, and keeps the rest of a batch."""

    async def acknowledge(self, payload: JsonObject) -> None:
        """For a platform that wants more than a 200. Runs once the webhook has had its answer."""
        return

    def handshake(self, query: Mapping[str, str]) -> str:
        raise NotFound("This address takes POST requests alone.")

    @abstractmethod
    def parts(self, outgoing: Outgoing) -> list[Part]:
        """Always the same for the same message, since sending resumes at a part's position."""

    def parts_for_staff(self, change: Note | OwnerChange) -> list[Part]:
        """For a platform on which staff work."""
        return []

    @abstractmethod
    async def send(self, thread: Thread, part: Part) -> str | None:
        """One attempt. Gives the platform's id of the message."""

    @abstractmethod
    async def show_typing(self, thread: Thread) -> None: ...

    @abstractmethod
    async def download(self, media: Media) -> File: ...

    @abstractmethod
    async def connect(self) -> str:
        """Checks the credentials and registers what the platform needs. Gives our name there."""

    async def keep_running(self, receive: Receive) -> None:
        """Polls, or renews a token. One server runs it, even if `connect` failed."""
        return


def webhook_url(channel: Channel, public_url: str) -> str:
    return f"{public_url}/hooks/{channel.kind}/{channel.token}"
