"""Stores what was extracted from a customer's files for the model. It is deleted with the file."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from deskhand.base.files import files
from deskhand.base.schema import metadata, reference, upsert

MAX_FILES = 30  # whose content a model gets at once

file_extracts = sa.Table(
    "file_extracts",
    metadata,
    reference("file_id", "files"),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("is_cut", sa.Boolean, nullable=False),
    sa.Column("note", sa.Text, nullable=False),
    sa.PrimaryKeyConstraint("file_id"),
)
file_images = sa.Table(
    "file_images",
    metadata,
    reference("file_id", "files"),
    sa.Column("position", sa.Integer, nullable=False),
    sa.Column("content", sa.LargeBinary, nullable=False),
    sa.PrimaryKeyConstraint("file_id", "position"),
)


@dataclass(frozen=True)
class StoredExtract:
    text: str
    is_cut: bool
    note: str
    image_count: int


def save_extract(
    conn: sa.Connection, token: str, text: str, is_cut: bool, note: str, images: Sequence[bytes]
) -> None:
    """Store a file's extract, unless it has one or was erased meanwhile."""
    id = conn.scalar(sa.select(files.c.id).filter_by(token=token).with_for_update(read=True))
    if id is None:
        return
    insert = upsert(conn, file_extracts).values(file_id=id, text=text, is_cut=is_cut, note=note)
    if conn.scalar(insert.on_conflict_do_nothing().returning(file_extracts.c.file_id)):
        for position, image in enumerate(images):
            conn.execute(file_images.insert().values(file_id=id, position=position, content=image))


def load_extracts(conn: sa.Connection, tokens: Collection[str]) -> dict[str, StoredExtract]:
    """Return the extracts of those files that have one, by token, and without their images."""
    count = sa.select(sa.func.count()).where(file_images.c.file_id == files.c.id).scalar_subquery()
    query = sa.select(files.c.token, *file_extracts.c["text", "is_cut", "note"], count)
    rows = conn.execute(query.join_from(files, file_extracts).where(files.c.token.in_(tokens)))
    return {token: StoredExtract(*fields) for token, *fields in rows}


def load_images(conn: sa.Connection, tokens: Collection[str]) -> dict[str, list[bytes]]:
    query = sa.select(files.c.token, file_images.c.content).join_from(files, file_images)
    query = query.where(files.c.token.in_(tokens)).order_by(file_images.c.position)
    images: dict[str, list[bytes]] = {}
    for token, content in conn.execute(query):
        images.setdefault(token, []).append(content)
    return images


def load_texts(conn: sa.Connection, conversation_id: int) -> list[str]:
    """Return the text of each of a conversation's newest documents that were read for the model."""
    query = sa.select(file_extracts.c.text).join_from(files, file_extracts)
    query = query.where(files.c.conversation_id == conversation_id, file_extracts.c.text != "")
    return list(conn.scalars(query.order_by(files.c.id.desc()).limit(MAX_FILES)))
