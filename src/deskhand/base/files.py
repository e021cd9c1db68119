"""Stored files. They live in the database, so that every server and every backup has them."""

import secrets
from dataclasses import dataclass

import sqlalchemy as sa

from deskhand.base.errors import NotFound
from deskhand.base.schema import metadata, moment, reference, table, upsert

ROUTE = "/files"
NO_SUCH_FILE = "There is no such file."

files = table(
    "files",
    reference("account_id", "accounts"),
    # A conversation's own files go with it.
    reference("conversation_id", "conversations", nullable=True),
    sa.Column("token", sa.Text, nullable=False, unique=True),
    sa.Column("name", sa.Text),
    sa.Column("content_type", sa.Text, nullable=False),
    moment("created_at"),
    sa.Column("content", sa.LargeBinary, nullable=False),
    # Its owner has deleted it, and it lasts only for the conversations that hold it.
    sa.Column("disowned", sa.Boolean, nullable=False, server_default=sa.false(), index=True),
    sa.Index(None, "conversation_id"),
)

# A conversation in which another owner's file was sent, such as an image of the knowledge.
file_holds = sa.Table(
    "file_holds",
    metadata,
    reference("file_id", "files"),
    reference("conversation_id", "conversations"),
    sa.PrimaryKeyConstraint("file_id", "conversation_id"),
    sa.Index(None, "conversation_id"),
)
_UNHELD = ~sa.exists().where(file_holds.c.file_id == files.c.id)
# Its owner has deleted it, and the conversations that kept it have been erased.
ABANDONED = (files.c.disowned == sa.true()) & _UNHELD


@dataclass(frozen=True)
class File:
    content: bytes
    content_type: str
    name: str | None = None


def save_file(
    conn: sa.Connection, account_id: int, file: File, conversation_id: int | None = None
) -> str:
    """Store a file, and return its unguessable token. With a conversation, the file is private."""
    token = secrets.token_urlsafe(24)
    owners = {"account_id": account_id, "conversation_id": conversation_id}
    conn.execute(files.insert(), {"token": token, **owners, **vars(file)})
    return token


def load_file(conn: sa.Connection, token: str) -> File:
    return _load(conn, files.c.token == token)


def load_conversation_file(conn: sa.Connection, conversation_id: int, token: str) -> File:
    """Load a file that the conversation owns or holds. Any other is not found."""
    return _load(conn, files.c.token == token, of_conversation(conversation_id))


def of_conversation(id: int) -> sa.ColumnElement[bool]:
    """Match the files that a conversation owns or holds."""
    owned = sa.select(files.c.id).filter_by(conversation_id=id).correlate(None)
    held = sa.select(file_holds.c.file_id).filter_by(conversation_id=id)
    return files.c.id.in_(sa.union_all(owned, held))


def _load(conn: sa.Connection, *conditions: sa.ColumnElement[bool]) -> File:
    query = sa.select(files.c.content, files.c.content_type, files.c.name).where(*conditions)
    row = conn.execute(query).first()
    if row is None:
        raise NotFound(NO_SUCH_FILE)
    return File(*row)


def get_content_type(conn: sa.Connection, token: str) -> str:
    return str(conn.execute(sa.select(files.c.content_type).filter_by(token=token)).scalar_one())


def hold_file(conn: sa.Connection, token: str, conversation_id: int) -> bool:
    """Keep a file for as long as the conversation lasts. Return False if it is already deleted."""
    owned = sa.select(files.c.id).filter_by(token=token, disowned=False)
    id = conn.scalar(owned.with_for_update(read=True))
    if id is not None:
        hold = upsert(conn, file_holds).values(file_id=id, conversation_id=conversation_id)
        conn.execute(hold.on_conflict_do_nothing())
    return id is not None


def delete_file(conn: sa.Connection, token: str) -> None:
    """Delete a file, or leave that to erasure while a conversation holds it."""
    # The lock waits for a hold that is being taken at this moment.
    id = conn.scalar(sa.select(files.c.id).filter_by(token=token).with_for_update())
    if not conn.execute(files.delete().where(files.c.id == id, _UNHELD)).rowcount:
        conn.execute(files.update().filter_by(id=id).values(disowned=True))


def file_url_path(token: str) -> str:
    """Return a file's URL path. It is stored without the host, which may change."""
    return f"{ROUTE}/{token}"


def token_in(path: str) -> str | None:
    """Return the token in a file's URL path, or None if the file is not one of ours."""
    return path.removeprefix(f"{ROUTE}/") if path.startswith(f"{ROUTE}/") else None
