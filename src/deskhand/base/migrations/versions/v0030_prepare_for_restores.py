"""Count the idempotency keys that were given out, and record what a restore has held back."""

import sqlalchemy as sa
from alembic import op

revision = "0030"
down_revision = "0029"

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def _conversation(table: str) -> sa.Column[int]:
    name = f"fk_{table}_conversation_id"
    reference = sa.ForeignKey("conversations.id", name=name, ondelete="CASCADE")
    return sa.Column("conversation_id", _ID, reference, nullable=False)


def upgrade() -> None:
    op.add_column("actions", sa.Column("restore_note", sa.Text))
    op.add_column("channels", sa.Column("restored_at", sa.DateTime))
    op.create_table(
        "key_counts",
        _conversation("key_counts"),
        sa.Column("request", sa.Text, nullable=False),
        sa.Column("given", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("conversation_id", "request", name="pk_key_counts"),
    )
    op.create_table(
        "restore_points",
        _conversation("restore_points"),
        sa.Column("seq", sa.Integer, nullable=False),
        sa.Column("at", sa.DateTime, nullable=False),
        sa.Column("blocks_writes", sa.Boolean, nullable=False),
        sa.PrimaryKeyConstraint("conversation_id", name="pk_restore_points"),
    )
