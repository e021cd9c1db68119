"""The built-in tool that searches what a customer discussed in earlier conversations."""

import asyncio
from dataclasses import dataclass
from zoneinfo import ZoneInfo

import numpy as np
import sqlalchemy as sa

from deskhand.base.db import Database
from deskhand.base.jsontext import JsonObject
from deskhand.conversations import log
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import (
    Entry,
    Message,
    Verification,
    parse_body,
)
from deskhand.conversations.search_index import indexed_texts, recallable_text
from deskhand.conversations.tables import conversations, entries
from deskhand.knowledge.index import rank_texts
from deskhand.language.terms import Terms, text_terms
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
    seq: int
    content: bytes | str  # its terms, or its text if the index has none

    def terms(self) -> Terms:
        if isinstance(self.content, str):
            return text_terms(self.content)
        return np.frombuffer(self.content, "<u4")


def _read_past(conn: sa.Connection, current: Conversation) -> list[_PastMessage]:
    """Return the contact's messages that are not in the model's history, oldest first.

    Only proof joins two conversations to one contact, so no further check is needed.
    """
    id, seq, indexed = entries.c.conversation_id, entries.c.seq, indexed_texts.c
    theirs = sa.select(conversations.c.id).filter_by(contact_id=current.contact.id)
    query = (
        sa.select(id, seq, indexed.terms, sa.case((indexed.terms.is_(None), entries.c.body)))
        .outerjoin(indexed_texts, (indexed.conversation_id == id) & (indexed.seq == seq))
        .where(
            id.in_(theirs),
            entries.c.kind.in_(("message", "verification")),
            (id != current.id) | (seq < current.history_from),
        )
        .order_by(id.desc(), seq.desc())
        .limit(_MAX_PAST_MESSAGES)
    )
    past, codes = [], set()
    for conversation_id, position, terms, stored in conn.execute(query).all():
        body = parse_body(stored) if stored else None
        if isinstance(body, Verification):
            codes.add((conversation_id, body.code_seq))
        elif (content := (recallable_text(body) or None) if body else terms) is not None:
            past.append(_PastMessage(conversation_id, position, content))
    return [each for each in reversed(past) if (each.conversation_id, each.seq) not in codes]


def _rank(query: str, past: list[_PastMessage]) -> list[int]:
    return [position for position, _ in rank_texts(query, [each.terms() for each in past])]


def _read_entries(conn: sa.Connection, messages: list[_PastMessage]) -> list[Entry]:
    """Read the messages, leaving out any that have been erased meanwhile."""
    found = (log.read(conn, each.conversation_id, each.seq - 1, limit=1) for each in messages)
    return [entry for page in found for entry in page]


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
        ranked = await asyncio.to_thread(_rank, arguments["query"], past)
        chosen = _with_neighbours(past, ranked[:_HITS])
        shown = await self.db.read(_read_entries, chosen or past[-_LATEST:])
        answer: JsonObject = {"messages": list(map(self._to_json, shown))}
        if not past:
            answer["note"] = "No earlier conversation is known to be this customer's."
        elif not chosen:
            answer["note"] = "No message has these words. These are the latest ones."
        return Result("ok", truncate_json(answer, _MAX_RESULT))

    def _to_json(self, entry: Entry) -> JsonObject:
        assert isinstance(entry.body, Message)
        day = entry.at.astimezone(self.zone).date().isoformat()
        return {"date": day, "author": entry.body.author, "text": recallable_text(entry.body)}


def _with_neighbours(past: list[_PastMessage], hits: list[int]) -> list[_PastMessage]:
    """Return the hits with the message before and after, since a question needs its answer."""
    near = {
        position
        for hit in hits
        for position in range(max(hit - 1, 0), min(hit + 2, len(past)))
        if past[position].conversation_id == past[hit].conversation_id
    }
    return [past[position] for position in sorted(near)]
