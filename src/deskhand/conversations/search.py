"""Finds conversations by their number, their contact, or the words of a message or note."""

import re
import unicodedata
from bisect import bisect_left
from contextlib import closing
from dataclasses import replace

import sqlalchemy as sa

from deskhand.accounts.roles import Actor
from deskhand.base.paging import Page
from deskhand.conversations import fulltext
from deskhand.conversations.inbox import PAGE_SIZE, Item, in_inbox, load_items
from deskhand.conversations.tables import conversations

MAX_QUERY_LENGTH = 500
_EXCERPT_LENGTH = 120
_LEAD = 8  # characters before the match, which a narrow list must still show
_NUMBER = re.compile(r"#?\s*([0-9]{1,18})")
_ACCENTS = re.compile("[\u0300-\u036f]")


def search(conn: sa.Connection, actor: Actor, query: str, cursor: str | None) -> Page[Item]:
    """Return a page of matches: the conversation with this number, then the newest first."""
    numbered = _numbered(conn, actor, query)
    terms = fulltext.split_terms(query)
    excerpts: dict[int, str] = {}
    following = None
    if terms:
        before = int(cursor.partition("-")[0]) if cursor else None
        with closing(fulltext.matches(conn, terms, in_inbox(actor), before)) as found:
            for id, text in found:
                if len(excerpts) == PAGE_SIZE and id not in excerpts:
                    following = str(min(excerpts))
                    break
                if id not in numbered and id not in excerpts:
                    excerpts[id] = _excerpt(text, terms[0])
    items = load_items(conn, [*([] if cursor else numbered), *excerpts])
    return Page(
        [replace(item, excerpt=excerpts.get(item.conversation.id, item.excerpt)) for item in items],
        following,
    )


def _excerpt(text: str, term: str) -> str:
    """Return the part of a text that begins just before the term, at a word where it can."""
    before = max(_folded(text).find(_folded(term.strip("\"'.,;:!?()"))), 0)
    found = bisect_left(range(len(text)), before, key=lambda end: len(_folded(text[:end])))
    start = max(found - _LEAD, 0)
    word = text.rfind(" ", max(start - _LEAD, 0), start) + 1
    start = word if word or start <= _LEAD else start
    return ("…" if start else "") + text[start : start + _EXCERPT_LENGTH]


def _folded(text: str) -> str:
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text).lower())


def _numbered(conn: sa.Connection, actor: Actor, query: str) -> list[int]:
    number = _NUMBER.fullmatch(query.strip())
    if number is None:
        return []
    wanted = conversations.c.display_id == int(number[1])
    return list(conn.scalars(sa.select(conversations.c.id).where(in_inbox(actor), wanted)))
