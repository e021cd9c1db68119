"""What the server itself says about a turn's writes, whatever the model wrote."""

from collections.abc import Iterable

import sqlalchemy as sa

from deskhand.conversations import log
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Entry, ToolResult
from deskhand.conversations.sentences import SentenceKey, Voice

_KEYS: dict[str, SentenceKey] = {
    "ok": "action_done",
    "failed": "action_failed",
    "unknown": "action_unknown",
}


def last_writes(entries: Iterable[Entry], answered_seq: int) -> list[ToolResult]:
    """For each tool that this turn wrote with, how that ended."""
    results = (e.body for e in entries if isinstance(e.body, ToolResult) and e.seq > answered_seq)
    return list({r.action: r for r in results if r.action and r.outcome in _KEYS}.values())


def statements(writes: Iterable[ToolResult], voice: Voice) -> list[str]:
    return [voice.say(_KEYS[write.outcome], action=str(write.action)) for write in writes]


def owning_up(conn: sa.Connection, conversation: Conversation, voice: Voice) -> list[str]:
    """For a turn that the server ends, before the model could tell of its writes."""
    after = conversation.answered_seq
    entries = log.read(conn, conversation.id, after, log.MAX_ENTRIES_READ)
    return statements(last_writes(entries, after), voice)
