"""Add the fallback model's key, and the conversations that wait for a model to come back."""

import sqlalchemy as sa
from alembic import op

from deskhand.base.schema import BigInt

revision = "0033"
down_revision = "0032"


def upgrade() -> None:
    op.create_table(
        "model_outages",
        sa.Column("conversation_id", BigInt, nullable=False),
        sa.Column("assistant_id", BigInt, nullable=False),
        sa.Column("handoff_seq", sa.Integer(), nullable=False),
        sa.Column("was_waiting", sa.Boolean(), nullable=False),
        sa.Column("probes", sa.Integer(), nullable=False),
        sa.Column("probe_at", sa.DateTime(), nullable=True),
        sa.Column("released", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["assistant_id"],
            ["assistants.id"],
            name=op.f("fk_model_outages_assistant_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["conversation_id"],
            ["conversations.id"],
            name=op.f("fk_model_outages_conversation_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("conversation_id", name=op.f("pk_model_outages")),
    )
    op.create_index("ix_model_outages_assistant_id", "model_outages", ["assistant_id"])
    op.add_column("assistants", sa.Column("fallback_model_key", sa.Text(), nullable=True))
