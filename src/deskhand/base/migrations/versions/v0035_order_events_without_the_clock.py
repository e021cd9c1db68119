"""Order writes and withdrawals without the clock, and note when a probe was scheduled."""

import sqlalchemy as sa
from alembic import op

from deskhand.base.schema import BigInt, Moment

revision = "0035"
down_revision = "0034"


def upgrade() -> None:
    op.drop_index("ix_actions_account_id_ended_at", "actions")
    op.drop_column("actions", "ended_at")
    op.add_column("actions", sa.Column("end_number", BigInt))
    op.create_index("ix_actions_account_id_end_number", "actions", ["account_id", "end_number"])
    op.add_column("approvals", sa.Column("log_ends", sa.JSON, nullable=False, server_default="{}"))
    op.add_column("model_outages", sa.Column("scheduled_at", Moment))
