"""Index conversations in plain rows, in the background, so that erasing some costs little.

A later migration that copies `contacts`, `conversations` or `entries` must make the triggers again.
"""

from alembic import op

revision = "0032"
down_revision = "0031"

_DETAILS = ["name"] + [
    f"{standing}_{detail}"
    for detail in ("email", "phone", "identifier")
    for standing in ("proven", "claimed")
]
_OLD, _NEW = (", ".join(f"{row}.{detail}" for detail in _DETAILS) for row in ("old", "new"))
_IS_TEXT = "kind IN ('message', 'note')"
# Seq 0 is the contact.
_QUEUE = "INSERT INTO conversations_fts_queue (conversation_id, seq)"
_QUEUE_ALL = f"""{_QUEUE} SELECT id, 0 FROM conversations
    UNION ALL SELECT conversation_id, seq FROM entries WHERE {_IS_TEXT} ORDER BY 1, 2"""
_QUEUE_ENTRY = f"{_QUEUE} VALUES (new.conversation_id, new.seq)"
_QUEUE_CONVERSATION = f"{_QUEUE} VALUES (new.id, 0)"
_QUEUE_CONTACT = f"{_QUEUE} SELECT id, 0 FROM conversations WHERE contact_id = new.id"

_SQLITE_TRIGGERS = {
    "entry_added": f"INSERT ON entries WHEN new.{_IS_TEXT} BEGIN {_QUEUE_ENTRY}",
    "added": f"INSERT ON conversations BEGIN {_QUEUE_CONVERSATION}",
    "moved": f"UPDATE OF contact_id ON conversations BEGIN {_QUEUE_CONVERSATION}",
    "contact_changed": f"UPDATE ON contacts WHEN ({_OLD}) IS NOT ({_NEW}) BEGIN {_QUEUE_CONTACT}",
}
_REPLACED = "entry_added entry_changed entry_erased added moved erased contact_changed"
_ON_SQLITE = (
    *(f"DROP TRIGGER conversations_fts_{name}" for name in _REPLACED.split()),
    "DROP TABLE conversations_fts",
    """CREATE TABLE conversations_fts_queue (id INTEGER PRIMARY KEY AUTOINCREMENT,
        conversation_id INTEGER NOT NULL, seq INTEGER NOT NULL)""",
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
    *(
        f"CREATE TRIGGER conversations_fts_{name} AFTER {trigger}; END"
        for name, trigger in _SQLITE_TRIGGERS.items()
    ),
)

_POSTGRES_ACTIONS = {
    "entries": _QUEUE_ENTRY,
    "conversations": _QUEUE_CONVERSATION,
    "contacts": _QUEUE_CONTACT,
}
_ON_POSTGRES = (
    "DROP TABLE conversations_fts",
    "DROP FUNCTION deskhand_words, deskhand_grams",
    """CREATE TABLE conversations_fts_queue (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        conversation_id bigint NOT NULL, seq integer NOT NULL)""",
    """CREATE TABLE conversations_fts (
        conversation_id bigint REFERENCES conversations ON DELETE CASCADE,
        seq integer, hashes integer[] NOT NULL, terms bytea,
        PRIMARY KEY (conversation_id, seq))""",
    # Hashes do not compress, and trying would take time.
    "ALTER TABLE conversations_fts ALTER hashes SET STORAGE EXTERNAL,"
    " ALTER terms SET STORAGE EXTERNAL",
    "CREATE INDEX ON conversations_fts USING gin (hashes)",
    *(
        f"CREATE OR REPLACE FUNCTION deskhand_index_{table}() RETURNS trigger LANGUAGE plpgsql"
        f" AS $$ BEGIN {action}; RETURN NULL; END $$"
        for table, action in _POSTGRES_ACTIONS.items()
    ),
    "DROP TRIGGER deskhand_index ON contacts",
    f"""CREATE TRIGGER deskhand_index AFTER UPDATE ON contacts FOR EACH ROW
        WHEN (({_OLD}) IS DISTINCT FROM ({_NEW})) EXECUTE FUNCTION deskhand_index_contacts()""",
)


def upgrade() -> None:
    conn = op.get_bind()
    for statement in (*(_ON_SQLITE if conn.dialect.name == "sqlite" else _ON_POSTGRES), _QUEUE_ALL):
        conn.exec_driver_sql(statement)
