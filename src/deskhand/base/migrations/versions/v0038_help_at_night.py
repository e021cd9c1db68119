"""Let the assistant cover for staff, and keep the address to which their replies are mailed."""

import sqlalchemy as sa
from alembic import op

revision = "0038"
down_revision = "0037"


def upgrade() -> None:
    op.add_column("conversations", sa.Column("cover", sa.Text))
    op.add_column("conversations", sa.Column("reply_email", sa.Text))
    op.add_column(
        "challenges",
        sa.Column("for_replies", sa.Boolean, nullable=False, server_default=sa.false()),
    )
