"""The events into which every adapter parses its platform's payloads."""

from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field
from datetime import datetime
from typing import Literal
from urllib.parse import unquote

from pydantic import AwareDatetime, TypeAdapter, ValidationError

from deskhand.base.file_types import safe_name
from deskhand.base.jsontext import JsonObject
from deskhand.conversations.contacts import Claims, NewContact
from deskhand.conversations.conversation import Owner
from deskhand.language.tags import base_language, normalize_tag

PlatformOwner = Owner | Literal["closed"]

_TIMESTAMP = TypeAdapter(AwareDatetime)


def parse_timestamp(timestamp: object) -> datetime | None:
    """Parse seconds, milliseconds or ISO text. A bad time gives None, not an error."""
    try:
        return _TIMESTAMP.validate_python(timestamp)
    except ValidationError:
        return None


def name_in_url(url: str) -> str:
    """Return the name of the file with which an address ends, which may be empty."""
    return safe_name(unquote(url.partition("?")[0].rpartition("/")[2]))


def parse_language(*tags: object) -> str | None:
    """Return the language of the first well-formed tag, such as "pt" for "pt-BR"."""
    for tag in tags:
        with suppress(ValueError):
            if isinstance(tag, str):
                return base_language(normalize_tag(tag))
    return None


@dataclass(frozen=True)
class OwnerReport:
    """Who answers, according to a platform that tracks this itself, such as Chatwoot."""

    owner: PlatformOwner
    at: float | None = None  # by the platform's clock


@dataclass(frozen=True)
class Customer:
    """The customer whom an event is about, as the platform names them."""

    thread: str  # names their conversation on the platform
    person: str  # the platform's id for them, which nobody else can use
    contact: NewContact = field(default_factory=NewContact)  # verified only by the platform's proof
    claims: Claims = field(default_factory=Claims)
    route: JsonObject = field(default_factory=dict)  # their address, added to what is known
    foreign_ids: JsonObject | None = None  # by header name, what tools get in place of our ids
    _: KW_ONLY
    phone: str | None = None  # if the platform may also name the thread by it
    last_message_id: str | None = None  # if the adapter needs it later
    owner_report: OwnerReport | None = None
    language: str | None = None  # a hint, which counts until their messages show one


@dataclass(frozen=True)
class Media:
    reference: str  # whatever `download` needs
    is_voice: bool = False
    name: str | None = None


@dataclass(frozen=True)
class CustomerMessage:
    """The customer wrote. With neither text nor media, it was something that we cannot show."""

    key: str  # the same in each delivery of this event
    customer: Customer
    text: str = ""
    media: tuple[Media, ...] = ()
    written_at: datetime | None = None  # so that a "yes" held up on its way fits no later question
    subject: str = ""  # of an e-mail
    opens_chat: bool = False  # they pressed Start, which is stored as a greeting
    proves_phone: bool = False  # it is their own contact card
    in_album: bool = False  # more of the files that they chose together may follow


@dataclass(frozen=True)
class AutomaticMessage:
    """A program wrote from the customer's address. An answer could set off an endless exchange."""

    key: str
    customer: Customer
    text: str


@dataclass(frozen=True)
class ButtonPress:
    """The customer pressed a button. `value` is that of our Button."""

    key: str
    customer: Customer
    value: str
    label: str = ""


@dataclass(frozen=True)
class Echo:
    """The business wrote on the platform itself, or the platform repeats what we sent."""

    key: str
    customer: Customer
    text: str
    sender: str | None = None
    message_id: str | None = None  # if it may be the echo of a message that we sent
    file_names: tuple[str, ...] = ()  # shown after the text, and not compared with what we sent


@dataclass(frozen=True)
class DeliveryFailure:
    """A message that the platform had accepted did not reach the customer."""

    key: str
    thread: str
    message_id: str
    cause: str


@dataclass(frozen=True)
class OwnerUpdate:
    """The platform says who answers now, or that the conversation is over."""

    key: str
    customer: Customer  # with the new `owner_report`


@dataclass(frozen=True)
class StaffNote:
    """Staff wrote a private note on the platform. Its text stays there."""

    key: str
    thread: str


PlatformEvent = (
    CustomerMessage
    | AutomaticMessage
    | ButtonPress
    | Echo
    | DeliveryFailure
    | OwnerUpdate
    | StaffNote
)
