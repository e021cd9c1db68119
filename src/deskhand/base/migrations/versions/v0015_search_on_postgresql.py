"""Search on PostgreSQL."""

from alembic import op

revision = "0015"
down_revision = "0014"

_DETAILS = ", ".join(
    f"p.{standing}_{detail}"
    for detail in ("email", "phone", "identifier")
    for standing in ("proven", "claimed")
)
_STATEMENTS = (
    "CREATE EXTENSION IF NOT EXISTS vector",
    """CREATE TABLE chunks_fts (
        chunk_id bigint PRIMARY KEY REFERENCES chunks ON DELETE CASCADE,
        edition_id bigint NOT NULL, terms tsvector NOT NULL, meaning vector)""",
    "CREATE INDEX ON chunks_fts (edition_id)",
    "CREATE INDEX ON chunks_fts USING gin (terms)",
    # As SQLite splits and folds words, so that both find the same.
    r"""CREATE FUNCTION deskhand_words(text) RETURNS text IMMUTABLE LANGUAGE sql RETURN
        regexp_replace(regexp_replace(lower(normalize($1, NFKD)), '[\u0300-\u036f]', '', 'g'),
            '[[:punct:][:space:]]+', ' ', 'g')""",
    # Seq 0 is the contact.
    """CREATE TABLE conversations_fts (
        conversation_id bigint REFERENCES conversations ON DELETE CASCADE, seq integer, text text,
        words tsvector GENERATED ALWAYS AS (to_tsvector('simple', deskhand_words(text))) STORED,
        PRIMARY KEY (conversation_id, seq))""",
    "CREATE INDEX ON conversations_fts USING gin (words)",
)
_PUT_CONTACTS = f"""INSERT INTO conversations_fts SELECT c.id, 0, concat_ws(' ', p.name, {_DETAILS})
    FROM conversations c JOIN contacts p ON p.id = c.contact_id WHERE {{}}
    ON CONFLICT (conversation_id, seq) DO UPDATE SET text = excluded.text
    WHERE conversations_fts.text <> excluded.text"""
_PUT_ENTRIES = r"""INSERT INTO conversations_fts
    SELECT conversation_id, seq, replace(body, '\u0000', '\u0020')::json->>'text'
    FROM entries WHERE kind IN ('message', 'note')"""
_TRIGGERS = {
    "entries": (
        "INSERT ON entries FOR EACH ROW WHEN (NEW.kind IN ('message', 'note'))",
        r"""INSERT INTO conversations_fts VALUES
            (NEW.conversation_id, NEW.seq, replace(NEW.body, '\u0000', '\u0020')::json->>'text')""",
    ),
    "conversations": (
        "INSERT OR UPDATE OF contact_id ON conversations FOR EACH ROW",
        _PUT_CONTACTS.format("c.id = NEW.id"),
    ),
    "contacts": ("UPDATE ON contacts FOR EACH ROW", _PUT_CONTACTS.format("p.id = NEW.id")),
}


def upgrade() -> None:
    conn = op.get_bind()
    if conn.dialect.name != "postgresql":
        return
    for statement in (*_STATEMENTS, _PUT_CONTACTS.format("true"), _PUT_ENTRIES):
        conn.exec_driver_sql(statement)
    for table, (when, action) in _TRIGGERS.items():
        conn.exec_driver_sql(
            f"CREATE FUNCTION deskhand_index_{table}() RETURNS trigger LANGUAGE plpgsql"
            f" AS $$ BEGIN {action}; RETURN NULL; END $$"
        )
        conn.exec_driver_sql(
            f"CREATE TRIGGER deskhand_index AFTER {when} EXECUTE FUNCTION deskhand_index_{table}()"
        )
