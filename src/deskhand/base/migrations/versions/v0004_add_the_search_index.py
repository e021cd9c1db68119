"""Add the search index."""

import sqlalchemy as sa
from alembic import op

from deskhand.base.schema import BigInt

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "editions",
        sa.Column("id", BigInt, primary_key=True),
        _reference("account_id", "accounts"),
        _reference("document_id", "documents"),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("embedder", sa.Text),
        sa.Column("terms_version", sa.Integer, nullable=False),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("changed_at", sa.DateTime, nullable=False),
        sa.Index("ix_editions_account_id_state_changed_at", "account_id", "state", "changed_at"),
        sa.Index("ix_editions_document_id", "document_id"),
        sa.Index("ix_editions_state", "state"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "chunks",
        sa.Column("id", BigInt, primary_key=True),
        _reference("edition_id", "editions"),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("section", sa.Integer, nullable=False),
        sa.Column("headings", sa.JSON, nullable=False),
        sa.Column("page", sa.Integer),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("terms", sa.LargeBinary, nullable=False),
        sa.Column("vector", sa.LargeBinary),
        sa.UniqueConstraint("edition_id", "position", name="uq_chunks_edition_id_position"),
        sqlite_autoincrement=True,
    )


def _reference(name: str, target: str) -> sa.Column[int]:
    foreign_key = sa.ForeignKey(f"{target}.id", ondelete="CASCADE")
    return sa.Column(name, BigInt, foreign_key, nullable=False)
