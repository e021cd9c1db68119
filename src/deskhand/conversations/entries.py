"""The kinds of entry in the log. They are stored, so fields are only added, with a default."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Annotated, Literal
from uuid import uuid4

from pydantic import Field, TypeAdapter, with_config

from deskhand.base.jsontext import JsonObject
from deskhand.conversations.conversation import Owner

Author = Literal["customer", "assistant", "staff", "system"]
Outcome = Literal["ok", "invalid", "refused", "failed", "unknown"]
OwnerReason = Literal["auto", "manual"]
Trigger = Literal["model", "conversation_start", "conversation_end"]
Decider = Literal["customer", "staff"]
ApprovalStatus = Literal["pending", "approved", "declined", "expired", "lapsed"]
LapseReason = Literal["replaced", "withdrawn", "tool_changed", "taken_over", "restored"]
NoticeKind = Literal["done", "not_done", "unknown", "waiting"]
Resolution = Literal["done", "not_done", "resend"]
PhoneCallStatus = Literal["started", "connected", "transferring", "ended"]
VerificationStatus = Literal["offered", "sent", "expired", "proven"]
ProofMethod = Literal["email_code", "shared_contact"]
ContactButton = Literal["show", "remove"]
RatingStep = Literal["question", "thanks"]
Score = Literal["good", "bad"]


@dataclass(frozen=True)
class Attachment:
    url: str  # a path, for our own files
    content_type: str
    name: str | None = None
    size: int | None = None  # in bytes, if known

    def served_from(self, public_url: str) -> "Attachment":
        return replace(self, url=public_url + self.url) if self.url.startswith("/") else self


@dataclass(frozen=True)
class ContextNote:
    """What the server has told the model about the customer, the channel and the team."""

    text: str
    before: int  # its position in the model's history


@with_config(serialize_by_alias=True)
@dataclass(frozen=True)
class ModelStep:
    """What is known of the model's step that wrote an entry. It is never shown."""

    saw: int  # the log's position when the model was asked
    opaque: JsonObject | None = None  # what the provider wants back unchanged
    # The model is too weak to write without asking. The alias is the key in stored entries.
    confirm_writes: Annotated[bool, Field(alias="guided")] = False
    handed_back: bool = False  # staff had the request before, and may have carried it out by hand
    text: str = ""  # what it wrote beside its calls, which is shown only before a question
    saw_images: bool = False  # so its calls may hold values that stand in no text
    context: ContextNote | None = None  # if this step was the first to get it


@dataclass(frozen=True)
class Message:
    """A message from the customer, the assistant, staff, or the server itself ("system")."""

    author: Author
    text: str
    attachments: tuple[Attachment, ...] = ()
    client_id: str | None = None
    step: ModelStep | None = None
    sender: str | None = None  # the name of the staff member or token
    call_seq: int | None = None  # the call that sent it, in the middle of a turn
    approval_id: int | None = None  # what it asks the customer to confirm
    echo: bool = False  # staff wrote it on the platform, so it is not sent there
    had_seen: int | None = None  # how far the log had gone out when the customer wrote, if known
    notice: NoticeKind | None = None  # the server states what became of a request
    subject: str | None = None  # equal for notices about one action
    update_seq: int | None = None  # the backend's update that it passes on
    interim: bool = False  # it is no answer, such as that the answer is taking longer
    contact_button: ContactButton | None = None  # a messenger's, which shares the phone number
    language: str | None = None  # of a question or notice, for its buttons and its label
    rating: RatingStep | None = None  # it asks for a rating, or thanks for one
    kind: Literal["message"] = "message"

    @property
    def files(self) -> list[Attachment]:
        """The attachments that add to its text, which a voice note does not."""
        return [each for each in self.attachments if not each.content_type.startswith("audio/")]

    @property
    def preview(self) -> str:
        """What stands for it in a list or an alert: its text, or else its files."""
        if self.text.strip() or not self.attachments:
            return self.text
        return "📎 " + ", ".join(each.name or each.content_type for each in self.attachments)


@dataclass(frozen=True)
class ToolCall:
    """A call of a tool. It is open until a `ToolResult` names its position."""

    call_id: str
    tool: str
    arguments: JsonObject
    step: ModelStep
    unreadable: str | None = None  # what the model wrote, if that was no JSON object
    approval_id: int | None = None  # the server makes this call, because that was approved
    action_id: int | None = None  # the server makes this call, to send that action again
    trigger: Trigger = "model"
    known: tuple[
        str, ...
    ] = ()  # for a start tool, the sources that had a value, such as contact.email
    kind: Literal["tool_call"] = "tool_call"

    @staticmethod
    def new_id() -> str:
        return f"call_{uuid4().hex[:24]}"


@dataclass(frozen=True)
class Unsent:
    """A refused write that the model may correct. The customer is told if it does not."""

    details: str
    likeness: str
    faulty: tuple[str, ...] = ()  # the parameters that such a call is expected to change
    wording: JsonObject | None = None  # its label and details, for a notice in any language


@dataclass(frozen=True)
class ToolResult:
    call_id: str
    call_seq: int
    outcome: Outcome
    text: str
    prose: bool = False
    action: str | None = None  # the tool's title, if the call was a write
    rejected: bool = False  # the backend said no, and why
    told: str | None = None  # the server's notice about it, unless that was a receipt
    unsent: Unsent | None = None
    rule: str | None = None  # the message of the business's rule that refused the call
    kind: Literal["tool_result"] = "tool_result"

    @staticmethod
    def once(call_seq: int) -> str:
        return f"result:{call_seq}"


@dataclass(frozen=True)
class Update:
    """News from the business's backend, such as the end of a slow job. A message passes it on."""

    text: str
    sender: str  # the name of the token
    client_id: str | None = None
    kind: Literal["update"] = "update"

    @staticmethod
    def passed_on(seq: int) -> str:
        """Return the `once` of the entry that deals with the update at `seq`."""
        return f"passed_on:{seq}"


@dataclass(frozen=True)
class OwnerChange:
    owner: Owner
    reason: OwnerReason
    echo: bool = False  # the platform made this change, so it is not told of it
    open_after: int | None = None  # the customer's messages after this seq are unanswered
    kind: Literal["owner_change"] = "owner_change"


@dataclass(frozen=True)
class Note:
    """A note for staff. Neither the customer nor the model sees it."""

    author: Literal["assistant", "staff", "system"]
    text: str
    sender: str | None = None
    alarming: bool = False  # something went wrong
    echo: bool = False  # it repeats what the platform shows, and so is not sent there
    # The customer's messages between these positions are added to a handoff that waits already.
    passes_on: tuple[int, int] | None = None
    kind: Literal["note"] = "note"


@dataclass(frozen=True)
class ApprovalChange:
    """A change of an approval: one entry when it is asked for, and one when it ends."""

    approval_id: int
    by: Decider
    status: ApprovalStatus
    tool: str
    summary: str
    sender: str | None = None
    reason: LapseReason | None = None
    repeat: bool = False  # the same was done before
    also: tuple[str, ...] = ()  # the tools of the other requests, if it is a list
    title: str = ""  # of the tool. Older entries have it only as their summary's first line.
    labels: tuple[str, ...] = ()  # the tool's name for customers, in each language
    kind: Literal["approval"] = "approval"

    @property
    def names(self) -> tuple[str, ...]:
        title = self.title or self.summary.partition("\n")[0]
        return names_for_consent(title, self.tool, self.also, self.labels)


def names_for_consent(
    title: str, tool: str, also: Sequence[str], labels: Sequence[str] = ()
) -> tuple[str, ...]:
    """Return the names by which a yes can refer to a request. A list of several tools has none.

    "Yes, cancel it" would not say whether the booking in the same list is wanted too.
    """
    return (*labels, title, tool) if set(also) <= {tool} else ()


@dataclass(frozen=True)
class Settlement:
    """What staff decided about a write whose outcome was unknown."""

    action_id: int
    tool: str
    resolution: Resolution
    sender: str
    kind: Literal["settlement"] = "settlement"


@dataclass(frozen=True)
class Verification:
    """A step in proving an e-mail address by a code, or a phone number by sharing it."""

    status: VerificationStatus
    email: str | None = None
    code_seq: int | None = None  # the message that holds the code, which no model may see
    method: ProofMethod = "email_code"
    kind: Literal["verification"] = "verification"

    @staticmethod
    def shared(call_seq: int) -> str:
        """Return the `once` of the entry that ends this call's wait for a shared contact."""
        return f"shared:{call_seq}"


@dataclass(frozen=True)
class PhoneCall:
    """A stage of the call that this conversation is. Each is reached at most once."""

    status: PhoneCallStatus
    kind: Literal["phone_call"] = "phone_call"

    @property
    def once(self) -> str:
        return f"{self.kind}:{self.status}"


@dataclass(frozen=True)
class Interruption:
    """The caller spoke over us, and heard only this much."""

    heard: str
    message_seq: int | None = None  # None for a reply that was never finished
    kind: Literal["interruption"] = "interruption"


@dataclass(frozen=True)
class Rating:
    """What the customer thought of the conversation. A later one replaces it."""

    score: Score
    comment: str = ""
    kind: Literal["rating"] = "rating"


EntryBody = (
    Message
    | ToolCall
    | ToolResult
    | Update
    | OwnerChange
    | Note
    | ApprovalChange
    | Settlement
    | Verification
    | PhoneCall
    | Interruption
    | Rating
)
_JSON: TypeAdapter[EntryBody] = TypeAdapter(Annotated[EntryBody, Field(discriminator="kind")])
parse_body, dump_body = _JSON.validate_json, _JSON.dump_json


def is_about_rating(body: EntryBody) -> bool:
    return isinstance(body, Rating) or (isinstance(body, Message) and body.rating is not None)


def is_aside(body: EntryBody) -> bool:
    """Return whether an entry is no answer, no question and no part of the model's history."""
    return isinstance(body, Rating) or (isinstance(body, Message) and body.interim)


@dataclass(frozen=True)
class Entry:
    seq: int
    at: datetime
    body: EntryBody
