"""Stored files. They live in the database, so that every server and every backup has them."""

import secrets
from dataclasses import dataclass

import sqlalchemy as sa

from deskhand.base.errors import NotFound
from deskhand.base.schema import moment, reference, table

ROUTE = "/files"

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
    sa.Index(None, "conversation_id"),
)


@dataclass(frozen=True)
class File:
    content: bytes
    content_type: str
    name: str | None = None


def save_file(
    conn: sa.Connection, account_id: int, file: File, conversation_id: int | None = None
) -> str:
    """Gives the unguessable token by which anyone can fetch it."""
    token = secrets.token_urlsafe(24)
    owners = {"account_id": account_id, "conversation_id": conversation_id}
    conn.execute(files.insert(), {"token": token, **owners, **vars(file)})
    return token


def load_file(conn: sa.Connection, token: str) -> File:
    query = sa.select(files.c.content, files.c.content_type, files.c.name).filter_by(token=token)
    row = conn.execute(query).first()
    if row is None:
        raise NotFound("There is no such file.")
    return File(*row)


def delete_file(conn: sa.Connection, token: str) -> None:
    conn.execute(files.delete().filter_by(token=token))


def path_of(token: str) -> str:
    """Stored without the host, which may change."""
    return f"{ROUTE}/{token}"
