"""Reads the log for staff: in pages from its end, and with each result beside its call."""

from dataclasses import dataclass

import sqlalchemy as sa

from deskhand.conversations import log
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Entry, ToolResult

PART_SIZE = 100


@dataclass(frozen=True)
class TranscriptLine:
    entry: Entry
    result: ToolResult | None = None  # of a call that has ended


@dataclass(frozen=True)
class TranscriptPage:
    """The entries past `after`, up to `last`. A result brings along its call from before that."""

    lines: list[TranscriptLine]
    after: int
    last: int


def read_page(
    conn: sa.Connection, conversation: Conversation, after: int | None, until: int | None
) -> TranscriptPage:
    """Read the page that follows `after`, or else the one that ends at `until` or the log's end."""
    size = PART_SIZE
    if after is None:
        until = conversation.last_seq if until is None else min(until, conversation.last_seq)
        size = min(size, until)
        after = until - size
    entries = log.read(conn, conversation.id, after, size)
    lines: dict[int, TranscriptLine] = {}
    for entry in entries:
        if isinstance(entry.body, ToolResult):
            seq = entry.body.call_seq
            call = lines[seq].entry if seq in lines else log.entry_at(conn, conversation.id, seq)
            lines[seq] = TranscriptLine(call, entry.body)
        else:
            lines[entry.seq] = TranscriptLine(entry)
    return TranscriptPage(list(lines.values()), after, entries[-1].seq if entries else after)
