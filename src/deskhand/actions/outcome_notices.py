"""What the server itself says about a turn's writes, whatever the model wrote."""

from collections.abc import Iterable
from dataclasses import replace

import sqlalchemy as sa

from deskhand.conversations import log
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Entry, Outcome, Settlement, ToolCall, ToolResult
from deskhand.conversations.sentences import Phrasebook, SentenceKey

_KEYS: dict[str, SentenceKey] = {
    "ok": "action_done",
    "failed": "action_failed",
    "unknown": "action_unknown",
}
_FOUND: dict[str, Outcome] = {"done": "ok", "not_done": "failed"}


def last_writes(entries: Iterable[Entry], answered_seq: int) -> list[ToolResult]:
    """For each tool that this turn wrote with, how that ended."""
    tools: dict[int, str] = {}
    last: dict[str, ToolResult] = {}
    for entry in entries:
        match entry.body:
            case ToolCall(tool=tool):
                tools[entry.seq] = tool
            case ToolResult(action=action) as result if action and entry.seq > answered_seq:
                if result.outcome in _KEYS:
                    last[tools.get(result.call_seq, action)] = result
            case Settlement(tool=tool, resolution=found) if found in _FOUND and tool in last:
                last[tool] = replace(last[tool], outcome=_FOUND[found])
    return list(last.values())


def statements(writes: Iterable[ToolResult], phrasebook: Phrasebook) -> list[str]:
    return [phrasebook.say(_KEYS[write.outcome], action=str(write.action)) for write in writes]


def owning_up(conn: sa.Connection, conversation: Conversation, phrasebook: Phrasebook) -> list[str]:
    """For a turn that the server ends, before the model could tell of its writes."""
    after = conversation.answered_seq
    entries = log.read(conn, conversation.id, after, log.MAX_ENTRIES_READ)
    return statements(last_writes(entries, after), phrasebook)
