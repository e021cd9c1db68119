"""Tells the customer what became of each write, whatever the model says and whoever answers.

A write that was sent, or refused for good, is told of at once. One that the model may still put
right is marked as unsent, and is told of when the turn ends without a call in its place.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import sqlalchemy as sa

from deskhand.actions import ledger
from deskhand.actions.ledger import Action
from deskhand.actions.similarity import amends, likeness
from deskhand.base.errors import NotFound
from deskhand.conversations import log, store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Entry, Message, Notice, ToolCall, ToolResult
from deskhand.conversations.sentences import Phrasebook, SentenceKey, load_phrasebook
from deskhand.tools.traces import tool_ids_after

_SENTENCES: dict[Notice, SentenceKey] = {
    "done": "action_done",
    "not_done": "action_failed",
    "unknown": "action_unknown",
}


@dataclass(frozen=True)
class Request:
    """A write that has no action, as a notice names it."""

    tool: str
    tool_id: int | None
    title: str
    details: str
    likeness: str


@dataclass(frozen=True)
class Statement:
    notice: Notice
    text: str
    subject: str  # equal for statements about one action

    @property
    def message(self) -> Message:
        return Message("system", self.text, notice=self.notice, subject=self.subject)

    def after(self, opening: str) -> "Statement":
        return Statement(self.notice, f"{opening} {self.text}", self.subject)


def naming(phrasebook: Phrasebook, key: SentenceKey, title: str, details: str) -> str:
    """Return a sentence about a request, with the values that tell it from others below."""
    return f"{phrasebook.say(key, action=title)}\n{details}".rstrip()


def about_action(action: Action, phrasebook: Phrasebook) -> Statement:
    notice: Notice = (
        "unknown" if action.unsettled else "done" if action.outcome == "ok" else "not_done"
    )
    text = naming(phrasebook, _SENTENCES[notice], action.title or action.tool, action.details)
    return Statement(notice, text, f"#{action.id}")


def is_about_an_action(subject: str) -> bool:
    return subject.startswith("#")


def about_doubt(
    conn: sa.Connection,
    conversation: Conversation,
    phrasebook: Phrasebook,
    stale: Action,
    details: str,
) -> Statement:
    """State a write in doubt, and see to it that this conversation hears how that ends.

    `details` are its twin's, and name it while its first attempt is under way.
    """
    action, id = ledger.lock(conn, stale.id) or stale, conversation.id
    if action.unsettled and id not in (action.conversation_id, *action.also_tell):
        ledger.change(conn, action.id, also_tell=[*action.also_tell, id])
    return about_action(replace(action, details=action.details or details), phrasebook)


def about_unsent(
    conn: sa.Connection,
    conversation: Conversation,
    phrasebook: Phrasebook,
    request: Request,
    key: SentenceKey = "action_not_sent",
) -> Statement:
    """State that a request was not sent. That must not sound as if its twin had not been."""
    twin = ledger.twin_with_effect(
        conn, conversation, request.tool_id, request.tool, request.likeness
    )
    if twin and twin.unsettled:
        return about_doubt(conn, conversation, phrasebook, twin, request.details)
    if twin and key == "action_not_sent":
        key = "action_not_repeated"
    text = naming(phrasebook, key, request.title, request.details)
    return Statement("not_done", text, f"{request.tool} {request.likeness}")


def tell(
    conn: sa.Connection,
    conversation: Conversation,
    statement: Statement,
    call_seq: int | None = None,
) -> None:
    """Send a statement, unless it is what this turn last said of the same action."""
    turn = log.read(conn, conversation.id, conversation.answered_seq, log.MAX_ENTRIES_READ)
    messages = (entry.body for entry in reversed(turn) if isinstance(entry.body, Message))
    last = next((each.notice for each in messages if each.subject == statement.subject), None)
    if last != statement.notice:
        log.append(conn, conversation.id, replace(statement.message, call_seq=call_seq))


def tell_elsewhere(conn: sa.Connection, action: Action) -> None:
    """Tell the outcome in the person's other conversations, where it was said to be unknown."""
    for id in sorted(set(action.also_tell) - {action.conversation_id}):
        with suppress(NotFound):
            other = store.lock(conn, id)
            tell(conn, other, about_action(action, load_phrasebook(conn, other.id)))
    if action.also_tell:
        ledger.change(conn, action.id, also_tell=[])


def tell_unsent(conn: sa.Connection, conversation: Conversation) -> None:
    """Tell of the writes that were held back and not made good. Call it before a turn ends."""
    if conversation.untold_from is None:
        return
    phrasebook = load_phrasebook(conn, conversation.id)
    entries = log.read(conn, conversation.id, conversation.untold_from, log.MAX_ENTRIES_READ)
    tool_ids = tool_ids_after(conn, conversation.id, conversation.untold_from)
    for request in _left_unsent(entries, tool_ids):
        tell(conn, conversation, about_unsent(conn, conversation, phrasebook, request))
    store.change(conn, conversation.id, untold_from=None)


def _left_unsent(entries: Sequence[Entry], tool_ids: Mapping[int, int | None]) -> Iterator[Request]:
    calls = {entry.seq: entry.body for entry in entries if isinstance(entry.body, ToolCall)}
    results = [
        e.body for e in entries if isinstance(e.body, ToolResult) and e.body.call_seq in calls
    ]
    unsent = {result.call_seq for result in results if result.unsent}
    # A call that has no result yet has no trace, and goes by its name.
    ids = {call.tool: tool_ids[seq] for seq, call in calls.items() if seq in tool_ids}
    tools = {seq: tool_ids.get(seq, ids.get(call.tool)) or call.tool for seq, call in calls.items()}
    likenesses = {seq: (tools[seq], likeness(call.arguments)) for seq, call in calls.items()}
    spare = {seq: call for seq, call in calls.items() if not call.approval_id}
    for result in results:
        if result.unsent is None:
            continue
        seq, call = result.call_seq, calls[result.call_seq]
        twins = (other for other in calls if likenesses[other] == likenesses[seq])
        if any(other > seq or (other < seq and other not in unsent) for other in twins):
            continue  # its twin has a statement, or a question
        successors = (
            other
            for other, later in spare.items()
            if (tools[other] == tools[seq] and later.step.saw > seq)
            and amends(call.arguments, later.arguments, result.unsent.faulty)
        )
        if (successor := next(successors, None)) is None:
            what = str(result.action), result.unsent.details, result.unsent.likeness
            yield Request(call.tool, tool_ids.get(seq), *what)
        else:
            del spare[successor]  # it takes the place of one call only
