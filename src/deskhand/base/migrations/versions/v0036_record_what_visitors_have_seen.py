"""Record what visitors have seen."""

import sqlalchemy as sa
from alembic import op

from deskhand.base.schema import BigInt

revision = "0036"
down_revision = "0035"


def upgrade() -> None:
    op.create_table(
        "widget_chats",
        sa.Column("conversation_id", BigInt, nullable=False),
        sa.Column("seen_seq", sa.Integer(), server_default="0", nullable=False),
        sa.Column("website", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["conversation_id"],
            ["conversations.id"],
            name=op.f("fk_widget_chats_conversation_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("conversation_id", name=op.f("pk_widget_chats")),
    )
