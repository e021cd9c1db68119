"""The command that asks for a person, and the question that a handoff leaves unanswered."""

from collections.abc import Sequence

import sqlalchemy as sa

from deskhand.conversations import log
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Entry, Message, OwnerChange, PhoneCall, ToolResult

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
    for entry in _unanswered(conn, conversation):
        match entry.body:
            case Message(author="customer") as message if is_only_command(message):
                asked = True
            case Message(author="customer") | OwnerChange(open_after=int()):
                return False
    return asked


def left_open(conn: sa.Connection, conversation: Conversation) -> int | None:
    """Return the position past which a handoff at this moment leaves the customer unanswered.

    What led to a write lies before it, so that the request is not put a second time.
    """
    if only_asked_for_person(conn, conversation):
        return None
    start = conversation.answered_seq
    for entry in _unanswered(conn, conversation):
        match entry.body:
            case OwnerChange(owner="assistant", open_after=int(earlier)):
                start = earlier
            case ToolResult(action=str(), outcome="ok" | "unknown"):
                start = entry.seq
    return start


def still_open(conn: sa.Connection, conversation: Conversation) -> int | None:
    """Return where the last handoff's question begins, unless staff have dealt with it."""
    if conversation.status == "closed" or conversation.waiting_since is None:
        return None
    for entry in reversed(_latest(conn, conversation)):
        match entry.body:
            case PhoneCall(status="transferring" | "ended"):
                break  # nobody would hear the answer
            case OwnerChange(open_after=start):
                # A reply, or closing, ends the wait. One that began later is for something else.
                return start if conversation.waiting_since <= entry.at else None
    return None


def was_given_back_in_vain(conn: sa.Connection, conversation: Conversation) -> bool:
    """Return whether the timer has returned this question before, and it was handed over again."""
    for entry in reversed(_latest(conn, conversation)):
        match entry.body:
            case OwnerChange(owner="assistant", reason="auto", open_after=int()):
                return conversation.waiting_since is not None
            case Message(author="customer" | "staff") | Message(author="assistant", call_seq=None):
                break
    return False


def _unanswered(conn: sa.Connection, conversation: Conversation) -> Sequence[Entry]:
    return log.read(conn, conversation.id, conversation.answered_seq, log.MAX_ENTRIES_READ)


def _latest(conn: sa.Connection, conversation: Conversation) -> Sequence[Entry]:
    return log.read(conn, conversation.id, max(conversation.last_seq - log.PAGE_SIZE, 0))
