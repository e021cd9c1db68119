"""Search the inbox in scripts that have no spaces between words."""

from alembic import op

revision = "0017"
down_revision = "0016"

# A row's id is its conversation's, followed by 32 bits of the entry's seq. Seq 0 is the contact.
_TABLE = """CREATE VIRTUAL TABLE conversations_fts USING fts5(
    text, spaced, tokenize = 'unicode61 remove_diacritics 2',
    prefix = '3 4 5 6 7 8 9 10 11 12', columnsize = 0
)"""
_PUT = """INSERT INTO conversations_fts (rowid, text, spaced)
    SELECT id, text, deskhand_spaced(text) FROM ({});"""
_DROP = "DELETE FROM conversations_fts WHERE rowid"
_DETAILS = ["name"] + [
    f"{standing}_{detail}"
    for detail in ("email", "phone", "identifier")
    for standing in ("proven", "claimed")
]
_DESCRIPTION = " || ".join(f"coalesce(p.{detail} || ' ', '')" for detail in _DETAILS)
_CONTACTS = f"""SELECT c.id << 32 AS id, {_DESCRIPTION} AS text
    FROM conversations c JOIN contacts p ON p.id = c.contact_id"""
_ENTRIES = """SELECT (conversation_id << 32) + seq AS id, json_extract(body, '$.text') AS text
    FROM entries WHERE kind IN ('message', 'note')"""
_PUT_ENTRY = _PUT.format(f"{_ENTRIES} AND conversation_id = new.conversation_id AND seq = new.seq")
_PUT_CONTACT = _PUT.format(f"{_CONTACTS} WHERE c.id = new.id")
_TRIGGERS = {
    "entry_added": f"INSERT ON entries BEGIN {_PUT_ENTRY}",
    "entry_changed": f"""UPDATE OF body ON entries BEGIN
        {_DROP} = (old.conversation_id << 32) + old.seq; {_PUT_ENTRY}""",
    "added": f"INSERT ON conversations BEGIN {_PUT_CONTACT}",
    "moved": f"UPDATE OF contact_id ON conversations BEGIN {_DROP} = old.id << 32; {_PUT_CONTACT}",
    "contact_changed": f"""UPDATE OF {", ".join(_DETAILS)} ON contacts BEGIN
        {_DROP} IN (SELECT id << 32 FROM conversations WHERE contact_id = new.id);
        {_PUT.format(f"{_CONTACTS} WHERE p.id = new.id")}""",
}
_ON_SQLITE = (
    "DROP TABLE conversations_fts",
    _TABLE,
    _PUT.format(_CONTACTS),
    _PUT.format(_ENTRIES),
    *(f"DROP TRIGGER conversations_fts_{name}" for name in _TRIGGERS),
    *(f"CREATE TRIGGER conversations_fts_{name} AFTER {on} END" for name, on in _TRIGGERS.items()),
)

_RUN = (
    r"[\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ece\u0edc-\u0edf"
    r"\u0f40-\u0f84\u0f90-\u0fbc\u1000-\u103f\u1050-\u108f\u1780-\u17d3"
    r"\u3005-\u3007\u3041-\u3096\u309d-\u309f\u30a1-\u30fa\u30fc-\u30ff\u3105-\u312f"
    r"\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff\u1100-\u11ff\uac00-\ud7a3]+"
)
# Phrases of single characters will not do here: a tsvector keeps 256 positions of a word.
_ON_POSTGRES = (
    f"""CREATE FUNCTION deskhand_grams(text) RETURNS text[] IMMUTABLE LANGUAGE sql RETURN ARRAY(
        SELECT unnest(ARRAY[one, one || coalesce(next, '')])
        FROM regexp_matches(normalize($1, NFKC), '{_RUN}', 'g') AS run,
            string_to_array(run[1], NULL) AS characters,
            unnest(characters, characters[2:]) AS pair (one, next))""",
    "ALTER TABLE conversations_fts DROP COLUMN words",
    f"""ALTER TABLE conversations_fts ADD COLUMN words tsvector GENERATED ALWAYS AS (
        to_tsvector('simple',
            deskhand_words(regexp_replace(normalize(text, NFKC), '{_RUN}', ' ', 'g')))
        || array_to_tsvector(deskhand_grams(text))) STORED""",
    "CREATE INDEX ON conversations_fts USING gin (words)",
)


def upgrade() -> None:
    conn = op.get_bind()
    for statement in _ON_SQLITE if conn.dialect.name == "sqlite" else _ON_POSTGRES:
        conn.exec_driver_sql(statement)
