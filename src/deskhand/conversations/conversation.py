"""The types of a conversation and of its contact."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal
from uuid import UUID

from deskhand.base.jsontext import JsonObject

Owner = Literal["assistant", "staff"]
ConversationStatus = Literal["open", "closed"]
Cover = Literal["ready", "active"]  # see cover.py
# Who began it: an admin's token, the business's own server, a customer, or staff trying it out.
# A widget's preview is open to all and reaches the inbox, so only the statistics leave it out.
Origin = Literal["api", "backend", "channel", "preview", "terminal", "playground"]
TRIAL_ORIGINS: tuple[Origin, ...] = ("playground", "terminal")
CUSTOMER_ORIGINS: tuple[Origin, ...] = ("api", "backend", "channel")  # these count in statistics
PHONE = "twilio_voice"  # the kind of channel whose conversations are calls


@dataclass(frozen=True)
class ContactDetails:
    identifier: str | None = None
    email: str | None = None
    phone: str | None = None


@dataclass(frozen=True)
class Contact:
    id: int
    identity_id: int  # the link between this contact and the way by which they reached us
    name: str | None
    verified: bool
    proven: ContactDetails
    claimed: ContactDetails
    attributes: JsonObject = field(default_factory=dict)  # proven, like the identifier

    @property
    def details(self) -> ContactDetails:
        """The details that backends get: the proven ones if verified, and else the claimed ones."""
        return self.proven if self.verified else self.claimed


@dataclass(frozen=True)
class Conversation:
    """A conversation's row as it was read. A field that ends in `_seq` is a position in its log."""

    id: int
    uuid: UUID
    display_id: int
    account_id: int
    assistant_id: int
    contact: Contact
    origin: Origin
    channel_id: int | None
    owner: Owner
    status: ConversationStatus
    last_seq: int
    due_seq: int  # the newest entry that calls for an answer
    answered_seq: int  # the log is dealt with up to here
    history_from: int  # the model's history starts at this entry
    assignee_id: int | None
    waiting_since: datetime | None  # since when the customer waits for staff
    created_at: datetime
    updated_at: datetime
    started: bool = False  # its start tools were called since it was last opened
    ended_seq: int = 0  # its end tools were given the log up to here
    foreign_ids: JsonObject | None = None  # by header name: the ids of a platform with its own
    untold_from: int | None = None  # refused writes after this seq still need their notice
    language: str | None = None  # the customer's, once a message has shown it clearly
    variables: JsonObject = field(default_factory=dict)
    cover: Cover | None = None  # set while a handoff waits, and nobody has stepped in
    reply_email: str | None = None  # proven. Staff's replies go there if the visitor misses them.
    rating_check_at: datetime | None = None  # see rating_checks.py
    rating_asked_at: datetime | None = None  # or when the customer last rated without being asked

    @property
    def is_trial(self) -> bool:
        return self.origin in TRIAL_ORIGINS

    @property
    def unanswered(self) -> bool:
        return self.due_seq > self.answered_seq

    @property
    def assistant_may_speak(self) -> bool:
        return self.owner == "assistant" or self.cover == "active"

    @property
    def is_with_assistant(self) -> bool:
        return self.assistant_may_speak and self.status == "open"

    @property
    def awaits_assistant(self) -> bool:
        return self.unanswered and self.is_with_assistant


def turn_key(conversation_id: int) -> str:
    """Return the key of the jobs that must not run beside a conversation's turn."""
    return f"turn:{conversation_id}"
