"""Store what a request is worded from, so that a later message can be in another language."""

import sqlalchemy as sa
from alembic import op

revision = "0039"
down_revision = "0038"


def upgrade() -> None:
    op.add_column("actions", sa.Column("wording", sa.JSON))
    op.add_column("approvals", sa.Column("wording", sa.JSON))
    op.add_column("approvals", sa.Column("question", sa.JSON))
    op.add_column("approvals", sa.Column("language", sa.Text))
