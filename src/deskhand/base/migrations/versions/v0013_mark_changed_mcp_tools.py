"""Mark the tools that their MCP server has changed."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.add_column("tools", sa.Column("outdated_digest", sa.Text(), nullable=True))
