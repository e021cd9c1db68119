"""The jobs that follow a platform's events.

Those derived from `DeliveryDue` share the outbox's key, and so wait for a send that is under way.
"""

from dataclasses import dataclass

from deskhand.base.jobs.queue import Job
from deskhand.base.jsontext import JsonObject
from deskhand.conversations.log import DeliveryDue


@dataclass(frozen=True)
class IntakeDue(Job):
    """Store a message that has files to fetch, or that came behind such a message."""

    kind = "intake_due"
    conversation_id: int
    arrival: str
    text: str
    media: list[JsonObject]
    had_seen: int

    @property
    def key(self) -> str:
        return intake_key(self.conversation_id)


def intake_key(conversation_id: int) -> str:
    return f"intake:{conversation_id}"


@dataclass(frozen=True)
class TypingDue(DeliveryDue):
    kind = "typing_due"


@dataclass(frozen=True)
class HandleEcho(DeliveryDue):
    """Store an echo as staff's message, unless it turns out to be one of ours."""

    kind = "echo_came"
    arrival: str
    message_id: str
    text: str
    sender: str | None


@dataclass(frozen=True)
class RecordDeliveryFailure(DeliveryDue):
    kind = "failure_came"
    message_id: str
    cause: str
