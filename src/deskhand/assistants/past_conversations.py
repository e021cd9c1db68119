"""The built-in tool that searches what a customer discussed in earlier conversations."""

import asyncio
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from deskhand.base.db import Database
from deskhand.base.jsontext import JsonObject
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import (
    Author,
    Message,
    Verification,
    parse_body,
)
from deskhand.conversations.tables import conversations, entries
from deskhand.conversations.unanswered import without_command
from deskhand.knowledge.index import rank_texts
from deskhand.llm.interface import ToolSpec
from deskhand.tools.interface import CallContext, Result, ToolPolicy
from deskhand.tools.truncation import truncate_json

_MAX_PAST_MESSAGES = 2000
_HITS = 5
_LATEST = 6
_MAX_RESULT = 8_000
_QUERY = {"type": "string", "description": "Words that the earlier messages would contain."}


@dataclass(frozen=True)
class _PastMessage:
    conversation_id: int
    at: datetime
    author: Author
    text: str


def _read_past(conn: sa.Connection, current: Conversation) -> list[_PastMessage]:
    """Return the contact's messages that are not in the model's history, oldest first.

    Only proof joins two conversations to one contact, so no further check is needed.
    """
    query = (
        sa.select(entries.c.conversation_id, entries.c.seq, entries.c.at, entries.c.body)
        .join_from(conversations, entries)
        .where(
            conversations.c.contact_id == current.contact.id,
            entries.c.kind.in_(("message", "verification")),
            (conversations.c.id != current.id) | (entries.c.seq < current.history_from),
        )
        .order_by(conversations.c.id.desc(), entries.c.seq.desc())
        .limit(_MAX_PAST_MESSAGES)
    )
    rows = [(row, parse_body(row.body)) for row in reversed(conn.execute(query).all())]
    codes = {(r.conversation_id, b.code_seq) for r, b in rows if isinstance(b, Verification)}
    return [
        _PastMessage(row.conversation_id, row.at, body.author, without_command(body.text))
        for row, body in rows
        if isinstance(body, Message) and without_command(body.text)
        # A request for consent can show bound values, which no model may see.
        if not body.approval_id and (row.conversation_id, row.seq) not in codes
    ]


@dataclass(frozen=True)
class SearchPreviousConversations:
    db: Database
    zone: ZoneInfo

    policy = ToolPolicy()
    spec = ToolSpec(
        "searchPreviousConversations",
        "Search earlier conversations",
        "Searches what this same customer discussed with us before. Use it when they refer to an "
        'earlier conversation, as in "last time" or "as I told you".',
        {"type": "object", "properties": {"query": _QUERY}, "required": ["query"]},
    )

    async def run(self, arguments: JsonObject, context: CallContext) -> Result:
        past = await self.db.read(_read_past, context.conversation) if context.conversation else []
        ranked = await asyncio.to_thread(rank_texts, arguments["query"], [m.text for m in past])
        chosen = _with_neighbours(past, [position for position, _ in ranked[:_HITS]])
        answer: JsonObject = {"messages": list(map(self._to_json, chosen or past[-_LATEST:]))}
        if not past:
            answer["note"] = "No earlier conversation is known to be this customer's."
        elif not chosen:
            answer["note"] = "No message has these words. These are the latest ones."
        return Result("ok", truncate_json(answer, _MAX_RESULT))

    def _to_json(self, message: _PastMessage) -> JsonObject:
        day = message.at.astimezone(self.zone).date().isoformat()
        return {"date": day, "author": message.author, "text": message.text}


def _with_neighbours(past: list[_PastMessage], hits: list[int]) -> list[_PastMessage]:
    """Return the hits with the message before and after, since a question needs its answer."""
    near = {
        position
        for hit in hits
        for position in range(max(hit - 1, 0), min(hit + 2, len(past)))
        if past[position].conversation_id == past[hit].conversation_id
    }
    return [past[position] for position in sorted(near)]
