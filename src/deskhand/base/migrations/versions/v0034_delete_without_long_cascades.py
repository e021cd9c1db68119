"""Let a deleted document's chunks go in batches, and find a removed member's conversations."""

import sqlalchemy as sa
from alembic import op

from deskhand.base.schema import BigInt

revision = "0034"
down_revision = "0033"


def upgrade() -> None:
    key = op.f("fk_editions_document_id")
    with op.batch_alter_table("editions", table_kwargs={"sqlite_autoincrement": True}) as t:
        t.alter_column("document_id", existing_type=BigInt, nullable=True)
        t.drop_constraint(key, type_="foreignkey")
        t.create_foreign_key(key, "documents", ["document_id"], ["id"], ondelete="SET NULL")
    assigned = sa.text("assignee_id IS NOT NULL")
    op.create_index(
        "ix_conversations_assignee_id",
        "conversations",
        ["assignee_id"],
        sqlite_where=assigned,
        postgresql_where=assigned,
    )
