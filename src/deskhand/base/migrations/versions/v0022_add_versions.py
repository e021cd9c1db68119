"""Keep the versions of tools, assistants and documents, and count a channel's edits."""

from hashlib import sha256

import sqlalchemy as sa
from alembic import op

revision = "0022"
down_revision = "0021"

BigInt = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "versions",
        sa.Column("id", BigInt, primary_key=True),
        sa.Column(
            "account_id", BigInt, sa.ForeignKey("accounts.id", ondelete="CASCADE"), nullable=False
        ),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("subject_id", BigInt, nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("actor", sa.Text()),
        sa.Column("changed", sa.JSON(), nullable=False),
        sa.Column("restored_from", sa.Integer()),
        sa.Column("content", sa.JSON()),
        sa.Column("secrets", sa.Text()),
        sa.UniqueConstraint("kind", "subject_id", "version"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "document_files",
        sa.Column("id", BigInt, primary_key=True),
        sa.Column(
            "document_id", BigInt, sa.ForeignKey("documents.id", ondelete="CASCADE"), nullable=False
        ),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("content_type", sa.Text(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.UniqueConstraint("document_id", "digest"),
        sqlite_autoincrement=True,
    )
    op.add_column(
        "channels", sa.Column("revision", sa.Integer(), server_default="1", nullable=False)
    )
    op.add_column("documents", sa.Column("file_digest", sa.Text()))
    op.add_column(
        "documents", sa.Column("version", sa.Integer(), server_default="1", nullable=False)
    )
    _digest_files(op.get_bind())


def _digest_files(conn: sa.Connection) -> None:
    stored = sa.text("SELECT id, file_token FROM documents WHERE file_token IS NOT NULL")
    read = sa.text("SELECT content FROM files WHERE token = :token")
    write = sa.text("UPDATE documents SET file_digest = :digest WHERE id = :id")
    for id, token in conn.execute(stored).all():  # one at a time: a file can have 50 MB
        content = conn.scalar(read, {"token": token}) or b""
        conn.execute(write, {"id": id, "digest": sha256(content).hexdigest()})
