"""Finds conversations by their number, their contact, or the words of a message or note."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import TSQUERY, distinct_on

from deskhand.accounts.roles import Actor
from deskhand.base.pagination import Page
from deskhand.base.unspaced_scripts import RUN, normalized, spaced_run
from deskhand.conversations.inbox import PAGE_SIZE, InboxItem, in_inbox, load_items
from deskhand.conversations.tables import conversations

MAX_QUERY_LENGTH = 500
_EXCERPT_LENGTH = 120
_LEAD = 8  # characters before the match, which a narrow list must still show
_NUMBER = re.compile(r"#?\s*([0-9]{1,18})")
_ACCENTS = re.compile("[\u0300-\u036f]")

# The full-text index, on SQLite and on PostgreSQL. The migrations' triggers maintain it.
_SEQ_BITS = 32
_SHORTEST_PREFIX = 3
_MAX_CONVERSATIONS = 200  # more than a page
_INDEX = sa.table("conversations_fts", sa.column("rowid", sa.Integer), sa.column("text", sa.Text))
_CONVERSATION = _INDEX.c.rowid.bitwise_rshift(_SEQ_BITS)
_ROWS = sa.table("conversations_fts", *map(sa.column, ("conversation_id", "seq", "text", "words")))


def search(conn: sa.Connection, actor: Actor, query: str, cursor: str | None) -> Page[InboxItem]:
    """Return a page of matches: the conversation with this number, then the newest first."""
    numbered = _numbered(conn, actor, query)
    terms = _split_terms(query)
    excerpts: dict[int, str] = {}
    following = None
    if terms:
        before = int(cursor.partition("-")[0]) if cursor else None
        with closing(_find_matches(conn, terms, in_inbox(actor), before)) as found:
            for id, text in found:
                if len(excerpts) == PAGE_SIZE and id not in excerpts:
                    following = str(min(excerpts))
                    break
                if id not in numbered and id not in excerpts:
                    excerpts[id] = _excerpt(text, terms[0])
    items = load_items(conn, [*([] if cursor else numbered), *excerpts])
    shown = [replace(e, excerpt=excerpts.get(e.conversation.id, e.excerpt)) for e in items]
    return Page(shown, following)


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


def _split_terms(query: str) -> list[str]:
    """Split a query at spaces, and around each run of a script that has none."""
    parts = (part for word in normalized(query).split() for part in RUN.split(word))
    return [part for part in parts if any(map(str.isalnum, part))]


def _find_matches(
    conn: sa.Connection, terms: list[str], among: sa.ColumnElement[bool], before: int | None
) -> Generator[tuple[int, str]]:
    """Yield each text that has all the terms, after its conversation's id, the newest first."""
    if conn.dialect.name == "postgresql":
        yield from _on_postgres(conn, terms, among, before)
        return
    # As a subquery, so that the index leads and reading can stop after one page.
    allowed = sa.exists().where(conversations.c.id == _CONVERSATION, among)
    query = sa.select(_CONVERSATION, _INDEX.c.text).where(
        sa.literal_column(_INDEX.name).match(" ".join(map(_phrase, terms))), allowed
    )
    if before is not None:
        query = query.where(_INDEX.c.rowid < min(before << _SEQ_BITS, 2**63 - 1))
    with conn.execute(query.order_by(_INDEX.c.rowid.desc())) as rows:
        yield from rows


def _on_postgres(
    conn: sa.Connection, terms: list[str], among: sa.ColumnElement[bool], before: int | None
) -> Iterator[tuple[int, str]]:
    id = _ROWS.c.conversation_id
    terms = [term.replace("\0", " ") for term in terms[:50]]
    each = conn.execute(sa.select(*map(_postgres_query, terms))).one()
    wanted = " & ".join(f"({query})" for query in each if query not in ("", ":*"))
    # The index knows pairs of characters, but not whether they follow each other.
    text = sa.func.normalize(_ROWS.c.text, sa.literal_column("NFKC"))
    query = sa.select(id, _ROWS.c.text).where(
        _ROWS.c.words.op("@@")(sa.cast(wanted, TSQUERY)),
        *(sa.func.strpos(text, term) > 0 for term in terms if RUN.match(term) and len(term) > 2),
        sa.exists().where(conversations.c.id == id, among),
        sa.true() if before is None else id < sa.literal(min(before, 2**63 - 1), sa.BigInteger),
    )
    newest = query.ext(distinct_on(id)).order_by(id.desc(), _ROWS.c.seq.desc())
    yield from conn.execute(newest.limit(_MAX_CONVERSATIONS))


def _postgres_query(term: str) -> sa.ColumnElement[str]:
    if RUN.match(term):
        return sa.func.array_to_string(sa.func.deskhand_grams(term), " & ")
    phrase = sa.cast(sa.func.phraseto_tsquery("simple", sa.func.deskhand_words(term)), sa.Text)
    return phrase + ":*" if len(term) >= _SHORTEST_PREFIX else phrase


def _phrase(term: str) -> str:
    if RUN.match(term):
        return f'spaced : "{spaced_run(term)}"'
    quoted = '"' + term.replace('"', " ").replace("\0", " ") + '"'
    return quoted + "*" if len(term) >= _SHORTEST_PREFIX else quoted


def purge_erased_words(conn: sa.Connection) -> None:
    """Purge erased words from SQLite's index, which only marks them until it is merged."""
    if conn.dialect.name == "sqlite":
        conn.exec_driver_sql(
            "INSERT INTO conversations_fts (conversations_fts) VALUES ('optimize')"
        )
