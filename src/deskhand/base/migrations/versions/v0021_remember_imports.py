"""Remember what each import said of its tools."""

import sqlalchemy as sa
from alembic import op

from deskhand.base.schema import BigInt

revision = "0021"
down_revision = "0020"


def upgrade() -> None:
    op.create_table(
        "tool_imports",
        sa.Column("id", BigInt, nullable=False),
        sa.Column("tool_id", BigInt, nullable=False),
        sa.Column("identity", sa.JSON(), nullable=False),
        sa.Column("fields", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["tool_id"], ["tools.id"], name=op.f("fk_tool_imports_tool_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_tool_imports")),
        sa.UniqueConstraint("tool_id", name=op.f("uq_tool_imports_tool_id")),
        sqlite_autoincrement=True,
    )
