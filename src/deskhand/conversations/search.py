"""Finds conversations by their number, their contact, or the words of a message or note."""

import re
from contextlib import closing
from dataclasses import replace

import sqlalchemy as sa

from deskhand.accounts.roles import Actor
from deskhand.base.paging import Page
from deskhand.conversations import fulltext
from deskhand.conversations.inbox import PAGE_SIZE, Item, in_inbox, items_of
from deskhand.conversations.tables import conversations

MAX_QUERY_LENGTH = 500
_NUMBER = re.compile(r"#?\s*([0-9]{1,18})")


def search(conn: sa.Connection, actor: Actor, query: str, cursor: str | None) -> Page[Item]:
    """The conversation with this number comes first, and then the others, the newest first."""
    numbered = _numbered(conn, actor, query)
    words = [word for word in query.split() if any(map(str.isalnum, word))]
    excerpts: dict[int, str] = {}
    following = None
    if words:
        before = int(cursor.partition("-")[0]) if cursor else None
        with closing(fulltext.matches(conn, words, in_inbox(actor), before)) as found:
            for id, excerpt in found:
                if len(excerpts) == PAGE_SIZE and id not in excerpts:
                    following = str(min(excerpts))
                    break
                if id not in numbered:
                    excerpts.setdefault(id, excerpt)
    items = items_of(conn, [*([] if cursor else numbered), *excerpts])
    return Page(
        [replace(item, excerpt=excerpts.get(item.conversation.id, item.excerpt)) for item in items],
        following,
    )


def _numbered(conn: sa.Connection, actor: Actor, query: str) -> list[int]:
    number = _NUMBER.fullmatch(query.strip())
    if number is None:
        return []
    wanted = conversations.c.display_id == int(number[1])
    return list(conn.scalars(sa.select(conversations.c.id).where(in_inbox(actor), wanted)))
