"""The part of the search that differs by database. The migrations' triggers keep the index."""

from collections.abc import Generator, Iterator

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import TSQUERY, distinct_on

from deskhand.conversations.tables import conversations

_SEQ_BITS = 32
_SHORTEST_PREFIX = 3
_INDEX = sa.table("conversations_fts", sa.column("rowid", sa.Integer), sa.column("text", sa.Text))
_CONVERSATION = _INDEX.c.rowid.bitwise_rshift(_SEQ_BITS)
_EXCERPT = sa.func.snippet(sa.literal_column(_INDEX.name), 0, "", "", "…", 10)
_ROWS = sa.table("conversations_fts", *map(sa.column, ("conversation_id", "seq", "text", "words")))
_MOST_CONVERSATIONS = 200  # more than a page


def matches(
    conn: sa.Connection, words: list[str], among: sa.ColumnElement[bool], before: int | None
) -> Generator[tuple[int, str]]:
    """A conversation's id and an excerpt for each text with all the words, the newest first."""
    if conn.dialect.name == "postgresql":
        yield from _on_postgres(conn, words, among, before)
        return
    # As a subquery, so that the index leads and reading can stop after one page.
    allowed = sa.exists().where(conversations.c.id == _CONVERSATION, among)
    query = sa.select(_CONVERSATION, _EXCERPT).where(
        _INDEX.c.text.match(" ".join(map(_phrase, words))), allowed
    )
    if before is not None:
        query = query.where(_INDEX.c.rowid < min(before << _SEQ_BITS, 2**63 - 1))
    with conn.execute(query.order_by(_INDEX.c.rowid.desc())) as rows:
        yield from rows


def _on_postgres(
    conn: sa.Connection, words: list[str], among: sa.ColumnElement[bool], before: int | None
) -> Iterator[tuple[int, str]]:
    id = _ROWS.c.conversation_id
    phrases = conn.execute(sa.select(*map(_postgres_phrase, words[:50]))).one()
    wanted = " & ".join(
        f"({phrase}{':*' if len(word) >= _SHORTEST_PREFIX else ''})"
        for word, phrase in zip(words, phrases, strict=False)
        if phrase
    )
    query = sa.select(id, _ROWS.c.text).where(
        _ROWS.c.words.op("@@")(sa.cast(wanted, TSQUERY)),
        sa.exists().where(conversations.c.id == id, among),
        sa.true() if before is None else id < sa.literal(min(before, 2**63 - 1), sa.BigInteger),
    )
    newest = query.ext(distinct_on(id)).order_by(id.desc(), _ROWS.c.seq.desc())
    for conversation_id, text in conn.execute(newest.limit(_MOST_CONVERSATIONS)):
        start = max(text.lower().find(words[0].lower()) - 30, 0)
        yield conversation_id, ("…" if start else "") + text[start : start + 120]


def _postgres_phrase(word: str) -> sa.ColumnElement[str]:
    return sa.cast(sa.func.phraseto_tsquery("simple", sa.func.deskhand_words(word)), sa.Text)


def _phrase(word: str) -> str:
    quoted = '"' + word.replace('"', " ").replace("\0", " ") + '"'
    return quoted + "*" if len(word) >= _SHORTEST_PREFIX else quoted


def forget_erased(conn: sa.Connection) -> None:
    """SQLite's index only marks words as deleted until it is merged."""
    if conn.dialect.name == "sqlite":
        conn.exec_driver_sql(
            "INSERT INTO conversations_fts (conversations_fts) VALUES ('optimize')"
        )
