"""Keep SQLite's search postings in segments of a fixed size, so that a batch changes few pages."""

from alembic import op

revision = "0035"
down_revision = "0034"

_STATEMENTS = (
    "DROP TABLE conversations_fts",
    "DROP TABLE conversations_fts_postings",
    # `hashes` is a JSON array.
    """CREATE TABLE conversations_fts (
        conversation_id INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
        seq INTEGER NOT NULL, segment INTEGER NOT NULL, hashes TEXT NOT NULL, terms BLOB,
        PRIMARY KEY (conversation_id, seq))""",
    """CREATE TABLE conversations_fts_segments (
        id INTEGER PRIMARY KEY, size INTEGER NOT NULL, newest INTEGER NOT NULL)""",
    "CREATE INDEX ix_conversations_fts_segments_newest ON conversations_fts_segments (newest)",
    """CREATE TABLE conversations_fts_postings (
        segment INTEGER, hash INTEGER, conversation_id INTEGER, seq INTEGER,
        PRIMARY KEY (segment, hash, conversation_id, seq)) WITHOUT ROWID""",
    """CREATE TRIGGER conversations_fts_unindexed AFTER DELETE ON conversations_fts BEGIN
        DELETE FROM conversations_fts_postings
        WHERE segment = old.segment AND hash IN (SELECT value FROM json_each(old.hashes))
        AND conversation_id = old.conversation_id AND seq = old.seq; END""",
    "DELETE FROM conversations_fts_queue",
    """INSERT INTO conversations_fts_queue (conversation_id, seq) SELECT id, 0 FROM conversations
        UNION ALL SELECT conversation_id, seq FROM entries WHERE kind IN ('message', 'note')
        ORDER BY 1, 2""",
)


def upgrade() -> None:
    conn = op.get_bind()
    for statement in _STATEMENTS if conn.dialect.name == "sqlite" else ():
        conn.exec_driver_sql(statement)
