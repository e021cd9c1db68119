"""Add triggers."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    started: sa.Column[bool] = sa.Column(
        "started", sa.Boolean(), server_default=sa.false(), nullable=False
    )
    ended_seq = sa.Column("ended_seq", sa.Integer(), server_default="0", nullable=False)
    op.add_column("conversations", started)
    op.add_column("conversations", ended_seq)
