"""Finds what a handoff left unanswered, and recognises the command that asks for a person."""

from collections.abc import Iterator, Sequence

import sqlalchemy as sa

from deskhand.conversations import log
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import (
    ApprovalChange,
    Entry,
    Message,
    Note,
    OwnerChange,
    PhoneCall,
    ToolCall,
    ToolResult,
    Verification,
)

HANDOFF_COMMANDS = ("/human", "/mensch")


def asks_for_person(text: str) -> bool:
    return next(iter(text.lower().split(maxsplit=1)), "") in HANDOFF_COMMANDS


def without_command(text: str) -> str:
    """Return the customer's own words. The command is for the server, and no model sees it."""
    while asks_for_person(text):
        text = "".join(text.split(maxsplit=1)[1:])
    return text


def is_only_command(message: Message) -> bool:
    has_content = without_command(message.text) or message.attachments
    return asks_for_person(message.text) and not has_content


def only_asked_for_person(conn: sa.Connection, conversation: Conversation) -> bool:
    """Return whether nothing but the command is unanswered."""
    asked = False
    for entry in log.read_all(conn, conversation.id, conversation.answered_seq):
        match entry.body:
            case Message(author="customer") as message if is_only_command(message):
                asked = True
            case Message(author="customer") | OwnerChange(open_after=int()):
                return False
    return asked


def find_start_at_handoff(conn: sa.Connection, conversation: Conversation) -> int:
    """Return the position past which a handoff at this moment leaves the customer unanswered."""
    start = conversation.answered_seq
    for entry in log.read_all(conn, conversation.id, conversation.answered_seq):
        match entry.body:
            case OwnerChange(owner="assistant", open_after=int(earlier)):
                start = earlier
    return start


def find_end_at_handoff(conn: sa.Connection, conversation: Conversation) -> int:
    """Return how far the customer had written when the model, a rule or a command handed over."""
    ends = []
    for entry in log.read_all(conn, conversation.id, conversation.answered_seq):
        match entry.body:
            case ToolCall(step=step):
                ends.append(step.saw)
            case Message(author="customer", text=text) if asks_for_person(text):
                ends.append(entry.seq)
    return max(ends, default=conversation.last_seq)


def find_start_at_hand_back(conn: sa.Connection, conversation: Conversation) -> int | None:
    """Return where the last handoff's question begins, unless it has been dealt with since."""
    handoff = _waiting_handoff(conn, conversation)
    if handoff is None or not isinstance(handoff.body, OwnerChange):
        return None
    start = handoff.body.open_after
    if start is None:
        start = _last_answered(conn, conversation, handoff.seq)
    entries = log.read_all(conn, conversation.id, start)
    questions = open_messages(entries, start, conversation.last_seq + 1)
    # What came after the last passing on counts as unanswered in any case.
    added = (each.seq for each in entries if isinstance(each.body, Note) and each.body.passes_on)
    end = max(added, default=0)
    return questions[0].seq - 1 if questions and questions[0].seq < max(end, handoff.seq) else None


def open_messages(entries: Sequence[Entry], start: int, end: int) -> list[Entry]:
    """Return the customer's messages between two positions that follow their last request.

    What led to a write or an approval must not be put to the model a second time.
    """
    spans = [
        (max(start, after, _last_request(entries, before)), before)
        for after, before in _left_open(entries, end)
        if before > start
    ]
    return [
        entry
        for entry in entries
        if any(after < entry.seq < before for after, before in spans)
        and isinstance(message := entry.body, Message)
        and message.author == "customer"
        and not is_only_command(message)
    ]


def _left_open(entries: Sequence[Entry], end: int) -> Iterator[tuple[int, int]]:
    """Yield the stretches before `end`, but of the assistant's cover only what it passed on."""
    after, handoff, is_covering = 0, 0, False
    for entry in entries:
        match entry.body:
            case _ if entry.seq >= end:
                break
            case OwnerChange(owner="staff"):
                handoff = entry.seq
            case OwnerChange():
                after, handoff, is_covering = entry.seq if is_covering else after, 0, False
            case Note(passes_on=span) if span:
                yield span
            case (
                Message(author="assistant")
                | Verification()
                | ToolCall(trigger="model", approval_id=None, action_id=None)
            ) if handoff and not is_covering:
                yield after, handoff
                is_covering = True
    if not is_covering:
        yield after, end


def _last_request(entries: Sequence[Entry], end: int) -> int:
    """Return the last position that led to a write or a request for approval, or answered one."""
    drafted_at: dict[int, int] = {}
    position, latest_draft, with_staff = 0, 0, False
    for entry in entries:
        match entry.body:
            case ToolResult(call_seq=call_seq, action=action, outcome=outcome):
                latest_draft = drafted_at.get(call_seq, 0)
                # A failure before the handoff is what the customer needs help with.
                has_ended = outcome in ("ok", "unknown") or (outcome == "failed" and with_staff)
                if action and has_ended:
                    position = max(position, latest_draft)
            case _ if entry.seq >= end:
                pass  # only the result of a write that was under way still counts
            case ToolCall(approval_id=None, action_id=None, step=step):
                drafted_at[entry.seq] = step.saw
            case ApprovalChange(status="pending") | Message(notice="waiting"):
                position = max(position, latest_draft)
            case ApprovalChange(by="customer", status="approved" | "declined"):
                position = entry.seq
            case OwnerChange(owner=owner):
                with_staff = owner == "staff"
    return position


def _waiting_handoff(conn: sa.Connection, conversation: Conversation) -> Entry | None:
    if conversation.status == "closed" or conversation.waiting_since is None:
        return None
    for entry in reversed(_latest(conn, conversation)):
        match entry.body:
            case PhoneCall(status="transferring" | "ended"):
                break  # nobody would hear the answer
            case OwnerChange(reason=reason):
                # A reply, or closing, ends the wait. One that began later is for something else.
                waits = reason == "auto" and conversation.waiting_since <= entry.at
                return entry if waits else None
    return None


def _last_answered(conn: sa.Connection, conversation: Conversation, handoff: int) -> int:
    """Return where the question begins, for a handoff whose entry does not say so."""
    start = max(handoff - log.PAGE_SIZE, 0)
    for entry in log.read(conn, conversation.id, start, handoff - start):
        match entry.body:
            case Message(author=author, call_seq=None, notice=None) if author != "customer":
                start = entry.body.step.saw if entry.body.step else entry.seq
    return start


def was_handed_back_before(conn: sa.Connection, conversation: Conversation) -> bool:
    """Return whether this question was handed back before, and came to staff again."""
    for entry in reversed(_latest(conn, conversation)):
        match entry.body:
            case OwnerChange(owner="assistant", open_after=int()):
                return conversation.waiting_since is not None
            case Message(author="customer" | "staff") | Message(author="assistant", call_seq=None):
                break
    return False


def _latest(conn: sa.Connection, conversation: Conversation) -> Sequence[Entry]:
    return log.read(conn, conversation.id, max(conversation.last_seq - log.PAGE_SIZE, 0))
