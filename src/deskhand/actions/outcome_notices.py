"""Tells the customer what became of each write, whatever the model says and whoever answers.

A write that was sent, or refused for good, gets its notice at once. One that the model may still
correct is marked as unsent, and gets its notice when the turn ends without a call in its place.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import sqlalchemy as sa

from deskhand.actions import ledger
from deskhand.actions.ledger import Action
from deskhand.actions.similarity import is_amendment, likeness
from deskhand.actions.summary import Wording, for_wordings
from deskhand.base.errors import NotFound
from deskhand.conversations import log, store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Entry, Message, NoticeKind, ToolCall, ToolResult
from deskhand.conversations.phrasebook import Phrasebook, load_phrasebook
from deskhand.conversations.sentences import SentenceKey
from deskhand.language.localized import Localized
from deskhand.tools.traces import tool_ids_after

_NOTICES: dict[str | None, tuple[NoticeKind, SentenceKey]] = {
    "ok": ("done", "action_done"),
    "unknown": ("unknown", "action_unknown"),
    None: ("unknown", "action_unknown"),  # it is under way
}


@dataclass(frozen=True)
class UnsentRequest:
    """A write that was never sent, with what a notice needs to name it."""

    tool: str
    tool_id: int | None
    title: str
    wording: Wording
    likeness: str


def describe_request(
    conn: sa.Connection,
    conversation: Conversation,
    wording: Wording,
    *keys: SentenceKey,
    closing: SentenceKey | None = None,
) -> Message:
    """Return a message of sentences about a request, followed by the values that identify it."""
    phrasebook = load_phrasebook(conn, conversation.id)
    used = [*keys, *filter(None, [closing]), *_label_key(phrasebook)]
    book = for_wordings(phrasebook, [wording], *used)
    sentences = " ".join(book.say(key, action=book.name(wording.label)) for key in keys)
    text = f"{sentences}\n{wording.render_details(book)}".rstrip()
    if closing:
        text += f"\n\n{book.say(closing)}"
    return Message("system", text, language=book.language)


def _label_key(phrasebook: Phrasebook) -> list[SentenceKey]:
    return ["notice_label"] if phrasebook.labels_notices else []


def wording_of(action: Action) -> Wording:
    return Wording.load(action.wording, action.title or action.tool, action.details)


def notice_for_action(
    conn: sa.Connection,
    conversation: Conversation,
    action: Action,
    cause: Sequence[SentenceKey] = (),
) -> Message:
    kind, key = _NOTICES.get(action.outcome, ("not_done", "action_failed"))
    message = describe_request(conn, conversation, wording_of(action), *cause, key)
    return replace(message, notice=kind, subject=f"#{action.id}")


def notice_for_receipt(
    conn: sa.Connection, conversation: Conversation, action: Action, receipt: Localized
) -> Message | None:
    """Return the notice that a tool's own receipt is, unless that is empty."""
    phrasebook = load_phrasebook(conn, conversation.id)
    book = phrasebook.for_message(*_label_key(phrasebook), texts=[receipt])
    if not (text := book.choose(receipt)):
        return None
    return Message("system", text, notice="done", subject=f"#{action.id}", language=book.language)


def is_action_subject(subject: str) -> bool:
    """Return whether a notice's subject is an action, and not a request that was never sent."""
    return subject.startswith("#")


def notice_for_unknown(
    conn: sa.Connection,
    conversation: Conversation,
    stale: Action,
    wording: Wording,
    cause: Sequence[SentenceKey] = (),
) -> Message:
    """Return the notice for a write in doubt, and register this conversation to hear its outcome.

    `wording` comes from its duplicate, and describes it while its first attempt is under way.
    """
    action, id = ledger.lock(conn, stale.id) or stale, conversation.id
    if action.unsettled and id not in (action.conversation_id, *action.also_tell):
        ledger.update(conn, action.id, also_tell=[*action.also_tell, id])
    if not action.details:
        action = replace(action, wording=wording.dump())
    return notice_for_action(conn, conversation, action, cause)


def notice_for_unsent(
    conn: sa.Connection,
    conversation: Conversation,
    request: UnsentRequest,
    key: SentenceKey = "action_not_sent",
    cause: Sequence[SentenceKey] = (),
) -> Message:
    """Return the notice for an unsent request, worded so that it denies no duplicate's effect."""
    duplicate = ledger.find_duplicate_with_effect(
        conn, conversation, request.tool_id, request.tool, request.likeness
    )
    if duplicate and duplicate.unsettled:
        return notice_for_unknown(conn, conversation, duplicate, request.wording, cause)
    if duplicate and key == "action_not_sent":
        key = "action_not_repeated"
    message = describe_request(conn, conversation, request.wording, *cause, key)
    return replace(message, notice="not_done", subject=f"{request.tool} {request.likeness}")


def tell(
    conn: sa.Connection, conversation: Conversation, message: Message, call_seq: int | None = None
) -> None:
    """Append a notice to the log, unless this turn last said the same of the same write."""
    turn = log.read_all(conn, conversation.id, conversation.answered_seq)
    messages = (entry.body for entry in reversed(turn) if isinstance(entry.body, Message))
    last = next((each.notice for each in messages if each.subject == message.subject), None)
    if last != message.notice:
        log.append(conn, conversation.id, replace(message, call_seq=call_seq))


def tell_other_conversations(conn: sa.Connection, action: Action) -> None:
    """Tell the outcome in the person's other conversations, where it was said to be unknown."""
    for id in sorted(set(action.also_tell) - {action.conversation_id}):
        with suppress(NotFound):
            other = store.lock(conn, id)
            tell(conn, other, notice_for_action(conn, other, action))
    if action.also_tell:
        ledger.update(conn, action.id, also_tell=[])


def tell_unsent(conn: sa.Connection, conversation: Conversation) -> None:
    """Send the notices for refused writes that no later call corrected. Call it as a turn ends."""
    if conversation.untold_from is None:
        return
    entries = log.read_all(conn, conversation.id, conversation.untold_from)
    tool_ids = tool_ids_after(conn, conversation.id, conversation.untold_from)
    for request in _find_unsent(entries, tool_ids):
        tell(conn, conversation, notice_for_unsent(conn, conversation, request))
    store.update(conn, conversation.id, untold_from=None)


def _find_unsent(
    entries: Sequence[Entry], tool_ids: Mapping[int, int | None]
) -> Iterator[UnsentRequest]:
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
        duplicates = (other for other in calls if likenesses[other] == likenesses[seq])
        if any(other > seq or (other < seq and other not in unsent) for other in duplicates):
            continue  # its duplicate has a notice, or a question
        successors = (
            other
            for other, later in spare.items()
            if (tools[other] == tools[seq] and later.step.saw > seq)
            and is_amendment(call.arguments, later.arguments, result.unsent.faulty)
        )
        if (successor := next(successors, None)) is None:
            wording = Wording.load(result.unsent.wording, str(result.action), result.unsent.details)
            what = str(result.action), wording, result.unsent.likeness
            yield UnsentRequest(call.tool, tool_ids.get(seq), *what)
        else:
            del spare[successor]  # it takes the place of one call only
