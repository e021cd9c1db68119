"""Add the widget."""

import sqlalchemy as sa
from alembic import op

from deskhand.base.schema import BigInt

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "visitors",
        sa.Column("id", BigInt, nullable=False),
        sa.Column("channel_id", BigInt, nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("person", sa.JSON(), nullable=False),
        sa.Column("key_digest", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["channel_id"], ["channels.id"], name=op.f("fk_visitors_channel_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_visitors")),
        sa.UniqueConstraint("digest", name=op.f("uq_visitors_digest")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_visitors_expires_at"), "visitors", ["expires_at"])

    op.create_table(
        "token_tallies",
        sa.Column("assistant_id", BigInt, nullable=False),
        sa.Column("day_began", sa.DateTime(), nullable=False),
        sa.Column("tokens", BigInt, nullable=False),
        sa.Column("counted_until", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["assistant_id"],
            ["assistants.id"],
            name=op.f("fk_token_tallies_assistant_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("assistant_id", name=op.f("pk_token_tallies")),
    )
