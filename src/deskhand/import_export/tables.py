"""The table that records each tool's last import."""

import sqlalchemy as sa

from deskhand.base.schema import reference, table

# Where a tool came from, and what the file said of it. Whatever differs from that is an edit.
tool_imports = table(
    "tool_imports",
    reference("tool_id", "tools"),
    sa.Column("identity", sa.JSON, nullable=False),
    sa.Column("fields", sa.JSON, nullable=False),  # each credential as a slow hash
    sa.UniqueConstraint("tool_id"),
)
