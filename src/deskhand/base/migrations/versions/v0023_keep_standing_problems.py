"""Keep a channel's standing problem apart from the result of its last check."""

import sqlalchemy as sa
from alembic import op

revision = "0023"
down_revision = "0022"


def upgrade() -> None:
    op.add_column("channels", sa.Column("standing_problem", sa.Text(), nullable=True))
    op.add_column("channels", sa.Column("standing_problem_at", sa.DateTime(), nullable=True))
