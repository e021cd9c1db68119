"""Count outcomes and cost by day. What is stored already is counted in the background."""

import sqlalchemy as sa
from alembic import op

from deskhand.base.schema import BigInt

revision = "0040"
down_revision = "0039"


def upgrade() -> None:
    op.create_table(
        "daily_counts",
        sa.Column("account_id", BigInt, nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("counts", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["account_id"],
            ["accounts.id"],
            name=op.f("fk_daily_counts_account_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("account_id", "day", name=op.f("pk_daily_counts")),
    )
    op.create_table(
        "contributions",
        sa.Column("id", BigInt, nullable=False),
        sa.Column("account_id", BigInt, nullable=False),
        sa.Column("conversation_id", BigInt, nullable=True),
        sa.Column("episode_seq", sa.Integer(), nullable=False),
        sa.Column("counted_as", sa.Text(), nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("figure", sa.Text(), nullable=False),
        sa.Column("detail", sa.Text(), nullable=False),
        sa.Column("count", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["account_id"],
            ["accounts.id"],
            name=op.f("fk_contributions_account_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["conversation_id"],
            ["conversations.id"],
            name=op.f("fk_contributions_conversation_id"),
            ondelete="SET NULL",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_contributions")),
        sqlite_autoincrement=True,
    )
    _index("contributions", "account_id", "figure", "day", "conversation_id")
    _index("contributions", "conversation_id", "episode_seq")
    op.drop_index("ix_conversations_account_id_created_at", "conversations")
    op.add_column(
        "usage", sa.Column("cache_write_tokens", sa.Integer, server_default="0", nullable=False)
    )
    op.add_column("usage", sa.Column("cost", BigInt))
    for table in ("conversations", "usage"):
        op.add_column(table, sa.Column("counted_as", sa.Text, server_default="", nullable=False))
        _index(table, "account_id", "counted_as", "id")


def _index(table: str, *columns: str) -> None:
    op.create_index(f"ix_{table}_{'_'.join(columns)}", table, columns)
