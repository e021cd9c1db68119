"""The API's view of a log's entries. What only serves the model's history is left out."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

from deskhand.accounts.roles import Actor
from deskhand.base.jsontext import JsonObject
from deskhand.conversations import entries
from deskhand.conversations.conversation import Owner
from deskhand.conversations.entries import (
    ApprovalStatus,
    Attachment,
    Author,
    Decider,
    LapseReason,
    NoticeKind,
    Outcome,
    OwnerReason,
    PhoneCallStatus,
    ProofMethod,
    Resolution,
    Score,
    Trigger,
    VerificationStatus,
)


class _Positioned(BaseModel):
    seq: int
    at: datetime


class Message(_Positioned):
    kind: Literal["message"]
    author: Author
    text: str
    attachments: list[Attachment]
    client_id: str | None
    approval_id: int | None
    notice: NoticeKind | None
    update_seq: int | None
    interim: bool
    sender: str | None


class ToolCall(_Positioned):
    kind: Literal["tool_call"]
    call_id: str
    tool: str
    arguments: JsonObject
    trigger: Trigger


class ToolResult(_Positioned):
    kind: Literal["tool_result"]
    call_id: str
    outcome: Outcome
    text: str


class Update(_Positioned):
    kind: Literal["update"]
    text: str
    sender: str
    client_id: str | None


class OwnerChange(_Positioned):
    kind: Literal["owner_change"]
    owner: Owner
    reason: OwnerReason


class Note(_Positioned):
    kind: Literal["note"]
    author: Author
    text: str
    sender: str | None


class Approval(_Positioned):
    kind: Literal["approval"]
    approval_id: int
    by: Decider
    status: ApprovalStatus
    tool: str
    summary: str
    sender: str | None
    reason: LapseReason | None


class Settlement(_Positioned):
    kind: Literal["settlement"]
    action_id: int
    tool: str
    resolution: Resolution
    sender: str


class Verification(_Positioned):
    kind: Literal["verification"]
    status: VerificationStatus
    method: ProofMethod
    email: str | None


class PhoneCall(_Positioned):
    kind: Literal["phone_call"]
    status: PhoneCallStatus


class Interruption(_Positioned):
    kind: Literal["interruption"]
    heard: str
    message_seq: int | None


class Rating(_Positioned):
    kind: Literal["rating"]
    score: Score
    comment: str


Entry = Annotated[
    Message
    | ToolCall
    | ToolResult
    | Update
    | OwnerChange
    | Note
    | Approval
    | Settlement
    | Verification
    | PhoneCall
    | Interruption
    | Rating,
    Field(discriminator="kind"),
]
_ENTRY: TypeAdapter[Entry] = TypeAdapter(Entry)


def may_see(actor: Actor, entry: entries.Entry) -> bool:
    """Return whether the actor may read an entry. A backend gets no notes: it may pass them on."""
    return actor.role != "backend" or not isinstance(entry.body, entries.Note)


def to_view(entry: entries.Entry, public_url: str) -> Entry:
    fields = {"seq": entry.seq, "at": entry.at, **vars(entry.body)}
    if isinstance(entry.body, entries.Message):
        fields["attachments"] = [each.served_from(public_url) for each in entry.body.attachments]
    return _ENTRY.validate_python(fields)
