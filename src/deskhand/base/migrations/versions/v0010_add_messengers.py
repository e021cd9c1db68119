"""Add messengers."""

import sqlalchemy as sa
from alembic import op

from deskhand.base.schema import BigInt

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.create_table(
        "arrivals",
        sa.Column("channel_id", BigInt, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("waiting_in", BigInt, nullable=True),
        sa.ForeignKeyConstraint(
            ["channel_id"], ["channels.id"], name=op.f("fk_arrivals_channel_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["waiting_in"],
            ["conversations.id"],
            name=op.f("fk_arrivals_waiting_in"),
            ondelete="SET NULL",
        ),
        sa.PrimaryKeyConstraint("channel_id", "key", name=op.f("pk_arrivals")),
    )
    with op.batch_alter_table("arrivals", recreate="never") as batch_op:
        batch_op.create_index(batch_op.f("ix_arrivals_at"), ["at"], unique=False)
        batch_op.create_index(batch_op.f("ix_arrivals_waiting_in"), ["waiting_in"], unique=False)

    op.create_table(
        "deliveries",
        sa.Column("conversation_id", BigInt, nullable=False),
        sa.Column("seq", sa.Integer(), nullable=False),
        sa.Column("part", sa.Integer(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("message_id", sa.Text(), nullable=True),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("cause", sa.Text(), nullable=True),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["conversation_id"],
            ["conversations.id"],
            name=op.f("fk_deliveries_conversation_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("conversation_id", "seq", "part", name=op.f("pk_deliveries")),
    )
    op.create_table(
        "threads",
        sa.Column("conversation_id", BigInt, nullable=False),
        sa.Column("channel_id", BigInt, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("route", sa.JSON(), nullable=False),
        sa.Column("heard_at", sa.DateTime(), nullable=True),
        sa.Column("delivered_seq", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["channel_id"], ["channels.id"], name=op.f("fk_threads_channel_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["conversation_id"],
            ["conversations.id"],
            name=op.f("fk_threads_conversation_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("conversation_id", name=op.f("pk_threads")),
        sa.UniqueConstraint("channel_id", "key", name=op.f("uq_threads_channel_id_key")),
    )
    with op.batch_alter_table("channels", recreate="never") as batch_op:
        batch_op.add_column(sa.Column("known_as", sa.Text(), nullable=True))
        batch_op.add_column(sa.Column("problem", sa.Text(), nullable=True))
        batch_op.add_column(sa.Column("problem_at", sa.DateTime(), nullable=True))
        batch_op.add_column(sa.Column("heard_at", sa.DateTime(), nullable=True))

    with op.batch_alter_table("conversations", recreate="never") as batch_op:
        batch_op.add_column(
            sa.Column("has_outbox", sa.Boolean(), server_default=sa.false(), nullable=False)
        )
        batch_op.add_column(sa.Column("foreign_ids", sa.JSON(none_as_null=True), nullable=True))
