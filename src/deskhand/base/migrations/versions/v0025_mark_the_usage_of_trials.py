"""Keep the tokens of trials and previews apart, also once their conversation is erased."""

import sqlalchemy as sa
from alembic import op

revision = "0025"
down_revision = "0024"


def upgrade() -> None:
    op.add_column(
        "usage", sa.Column("trying_out", sa.Boolean, nullable=False, server_default=sa.false())
    )
    op.execute(
        """UPDATE usage SET trying_out = TRUE WHERE conversation_id IN (
            SELECT id FROM conversations WHERE origin IN ('playground', 'terminal', 'preview'))"""
    )
