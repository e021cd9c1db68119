"""Finds conversations by their number, their contact, or the words of a message or note."""

import re
from bisect import bisect_left
from contextlib import closing
from dataclasses import replace

import sqlalchemy as sa

from deskhand.accounts.roles import Actor
from deskhand.base.pagination import Page
from deskhand.conversations.inbox import PAGE_SIZE, InboxItem, in_inbox, load_items
from deskhand.conversations.search_index import find_texts
from deskhand.conversations.tables import conversations
from deskhand.language.prefixes import PrefixQuery, without_accents

MAX_QUERY_LENGTH = 500
_EXCERPT_LENGTH = 120
_LEAD = 8  # characters before the match, which a narrow list must still show
_NUMBER = re.compile(r"#?\s*([0-9]{1,18})")


def search(conn: sa.Connection, actor: Actor, query: str, cursor: str | None) -> Page[InboxItem]:
    """Return a page of matches: the conversation with this number, then the newest first."""
    numbered = _numbered(conn, actor, query)
    wanted = PrefixQuery(query)
    excerpts: dict[int, str] = {}
    following = None
    if wanted.terms:
        before = int(cursor.partition("-")[0]) if cursor else None
        with closing(find_texts(conn, wanted, in_inbox(actor), before)) as found:
            for id, text in found:
                if len(excerpts) == PAGE_SIZE:
                    following = str(min(excerpts))
                    break
                if id not in numbered:
                    excerpts[id] = _excerpt(text, wanted.terms[0])
    items = load_items(conn, [*([] if cursor else numbered), *excerpts])
    shown = [replace(e, excerpt=excerpts.get(e.conversation.id, e.excerpt)) for e in items]
    return Page(shown, following)


def _excerpt(text: str, term: str) -> str:
    """Return the part of a text that begins just before the term, at a word where it can."""
    fold = without_accents
    before = max(fold(text).find(fold(term.strip("\"'.,;:!?()"))), 0)
    found = bisect_left(range(len(text)), before, key=lambda end: len(fold(text[:end])))
    start = max(found - _LEAD, 0)
    word = text.rfind(" ", max(start - _LEAD, 0), start) + 1
    start = word if word or start <= _LEAD else start
    return ("…" if start else "") + text[start : start + _EXCERPT_LENGTH]


def _numbered(conn: sa.Connection, actor: Actor, query: str) -> list[int]:
    number = _NUMBER.fullmatch(query.strip())
    if number is None:
        return []
    wanted = conversations.c.display_id == int(number[1])
    return list(conn.scalars(sa.select(conversations.c.id).where(in_inbox(actor), wanted)))
