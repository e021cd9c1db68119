"""Index the inbox.

A later migration that copies `contacts`, `conversations` or `entries` must make the triggers again.
"""

from alembic import op

revision = "0007"
down_revision = "0006"

_VIEWS = (
    ["updated_at"],
    ["waiting_since"],
    ["status", "updated_at"],
    ["status", "owner", "updated_at"],
    ["assignee_id", "status", "updated_at"],
)

# A row's id is its conversation's, followed by 32 bits of the entry's seq. Seq 0 is the contact.
_TABLE = """CREATE VIRTUAL TABLE conversations_fts USING fts5(
    text, tokenize = 'unicode61 remove_diacritics 2',
    prefix = '3 4 5 6 7 8 9 10 11 12', columnsize = 0
)"""
_PUT = "INSERT INTO conversations_fts (rowid, text)"
_DROP = "DELETE FROM conversations_fts WHERE rowid"
_DETAILS = " || ".join(
    f"coalesce(p.{standing}_{detail} || ' ', '')"
    for detail in ("email", "phone", "identifier")
    for standing in ("proven", "claimed")
)
_PUT_CONTACTS = f"""{_PUT} SELECT c.id << 32, coalesce(p.name || ' ', '') || {_DETAILS}
    FROM conversations c JOIN contacts p ON p.id = c.contact_id"""
_PUT_ENTRIES = f"""{_PUT} SELECT (conversation_id << 32) + seq, json_extract(body, '$.text')
    FROM entries WHERE kind IN ('message', 'note')"""
_PUT_ENTRY = f"{_PUT_ENTRIES} AND conversation_id = new.conversation_id AND seq = new.seq;"
_DROP_ENTRY = f"{_DROP} = (old.conversation_id << 32) + old.seq;"
_TRIGGERS = {
    "entry_added": f"INSERT ON entries BEGIN {_PUT_ENTRY}",
    "entry_changed": f"UPDATE OF body ON entries BEGIN {_DROP_ENTRY} {_PUT_ENTRY}",
    "entry_erased": f"DELETE ON entries BEGIN {_DROP_ENTRY}",
    "added": f"INSERT ON conversations BEGIN {_PUT_CONTACTS} WHERE c.id = new.id;",
    "moved": f"""UPDATE OF contact_id ON conversations BEGIN
        {_DROP} = old.id << 32; {_PUT_CONTACTS} WHERE c.id = new.id;""",
    "erased": f"DELETE ON conversations BEGIN {_DROP} = old.id << 32;",
    "contact_changed": f"""UPDATE ON contacts BEGIN
        {_DROP} IN (SELECT id << 32 FROM conversations WHERE contact_id = new.id);
        {_PUT_CONTACTS} WHERE p.id = new.id;""",
}


def upgrade() -> None:
    op.create_index(
        "ix_calls_account_id_tool_outcome_id", "calls", ["account_id", "tool", "outcome", "id"]
    )
    for view in _VIEWS:
        columns = ["account_id", *view]
        op.create_index(f"ix_conversations_{'_'.join(columns)}", "conversations", columns)
    if op.get_bind().dialect.name == "sqlite":
        for statement in (_TABLE, _PUT_CONTACTS, _PUT_ENTRIES):
            op.execute(statement)
        for name, trigger in _TRIGGERS.items():
            op.execute(f"CREATE TRIGGER conversations_fts_{name} AFTER {trigger} END")
