"""What a platform tells us, in our own words."""

from dataclasses import KW_ONLY, dataclass, field
from datetime import datetime
from typing import Literal

from pydantic import AwareDatetime, TypeAdapter, ValidationError

from deskhand.base.jsontext import JsonObject
from deskhand.conversations.contacts import Claims, NewContact
from deskhand.conversations.conversation import Owner

Answerer = Owner | Literal["closed"]

_MOMENT = TypeAdapter(AwareDatetime)


def moment_of(timestamp: object) -> datetime | None:
    """From seconds, milliseconds or ISO text. An unreadable time must not cost the message."""
    try:
        return _MOMENT.validate_python(timestamp)
    except ValidationError:
        return None


@dataclass(frozen=True)
class Standing:
    """Who answers, on a platform that has its own word on it."""

    answerer: Answerer
    at: float | None = None  # by the platform's clock


@dataclass(frozen=True)
class Party:
    """The customer whom an event is about."""

    thread: str  # names their conversation on the platform
    person: str  # the platform's id for them, which nobody else can use
    contact: NewContact = field(default_factory=NewContact)  # verified only by the platform's proof
    claims: Claims = field(default_factory=Claims)
    route: JsonObject = field(default_factory=dict)  # their address, added to what is known
    _: KW_ONLY
    phone: str | None = None  # if the platform may also name the thread by it
    last_message_id: str | None = None  # if the adapter needs it later
    foreign_ids: JsonObject | None = None  # by header name, what tools get in place of our ids
    standing: Standing | None = None


@dataclass(frozen=True)
class Media:
    reference: str  # whatever `download` needs
    is_voice: bool = False
    name: str | None = None


@dataclass(frozen=True)
class Said:
    """The customer wrote. With neither text nor media, it was something that we cannot show."""

    key: str  # the same in each delivery of this event
    party: Party
    text: str = ""
    media: tuple[Media, ...] = ()
    written_at: datetime | None = None  # so that a "yes" held up on its way fits no later question


@dataclass(frozen=True)
class Pressed:
    """The customer pressed a button. `value` is that of our Button."""

    key: str
    party: Party
    value: str
    label: str = ""


@dataclass(frozen=True)
class Echoed:
    """The business wrote on the platform itself."""

    key: str
    party: Party
    text: str
    sender: str | None = None
    message_id: str | None = None  # if it may be the echo of a message that we sent


@dataclass(frozen=True)
class Undelivered:
    key: str
    thread: str
    message_id: str
    cause: str


@dataclass(frozen=True)
class Moved:
    """The platform says who answers now, or that the conversation is over."""

    key: str
    party: Party  # with the new standing


Event = Said | Pressed | Echoed | Undelivered | Moved
