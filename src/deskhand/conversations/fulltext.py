"""The part of the search that is SQLite's own. Triggers, made in migration 0007, keep the index."""

from collections.abc import Generator

import sqlalchemy as sa

from deskhand.conversations.tables import conversations

_SEQ_BITS = 32
_SHORTEST_PREFIX = 3
_INDEX = sa.table("conversations_fts", sa.column("rowid", sa.Integer), sa.column("text", sa.Text))
_CONVERSATION = _INDEX.c.rowid.bitwise_rshift(_SEQ_BITS)
_EXCERPT = sa.func.snippet(sa.literal_column(_INDEX.name), 0, "", "", "…", 10)


def matches(
    conn: sa.Connection, words: list[str], among: sa.ColumnElement[bool], before: int | None
) -> Generator[tuple[int, str]]:
    """A conversation's id and an excerpt for each text with all the words, the newest first."""
    # As a subquery, so that the index leads and reading can stop after one page.
    allowed = sa.exists().where(conversations.c.id == _CONVERSATION, among)
    query = sa.select(_CONVERSATION, _EXCERPT).where(
        _INDEX.c.text.match(" ".join(map(_phrase, words))), allowed
    )
    if before is not None:
        query = query.where(_INDEX.c.rowid < min(before << _SEQ_BITS, 2**63 - 1))
    with conn.execute(query.order_by(_INDEX.c.rowid.desc())) as rows:
        yield from rows


def _phrase(word: str) -> str:
    quoted = '"' + word.replace('"', " ").replace("\0", " ") + '"'
    return quoted + "*" if len(word) >= _SHORTEST_PREFIX else quoted


def forget_erased(conn: sa.Connection) -> None:
    """SQLite's index only marks words as deleted until it is merged."""
    if conn.dialect.name == "sqlite":
        conn.exec_driver_sql(
            "INSERT INTO conversations_fts (conversations_fts) VALUES ('optimize')"
        )
