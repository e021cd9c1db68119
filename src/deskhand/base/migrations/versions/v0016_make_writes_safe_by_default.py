"""Make writes safe by default."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from deskhand.base.schema import BigInt

revision = "0016"
down_revision = "0015"

_BACKFILLS = (
    "UPDATE tools SET request_revision = revision",
    "UPDATE actions SET attempted_at = created_at",
    # A waiting request that repeats an earlier write was put to the customer as a repeat.
    """UPDATE approvals SET repeats = (
        SELECT max(id) FROM actions WHERE actions.conversation_id = approvals.conversation_id
        AND actions.fingerprint = approvals.fingerprint AND actions.tool_id = approvals.tool_id
        AND actions.outcome = 'ok' AND actions.call_seq < approvals.call_seq)""",
)


def upgrade() -> None:
    columns: dict[str, list[sa.Column[Any]]] = {
        "tools": [sa.Column("request_revision", sa.Integer(), server_default="1", nullable=False)],
        "conversations": [sa.Column("untold_from", sa.Integer(), nullable=True)],
        "actions": [
            sa.Column("likeness", sa.Text(), nullable=True),
            sa.Column("details", sa.Text(), server_default="", nullable=False),
            sa.Column("revision", sa.Integer(), server_default="0", nullable=False),
            sa.Column("attempts", sa.Integer(), server_default="1", nullable=False),
            sa.Column("attempted_at", sa.DateTime(), nullable=True),
            sa.Column("retry_at", sa.DateTime(), nullable=True),
            sa.Column("needs_review", sa.Boolean(), server_default=sa.false(), nullable=False),
            sa.Column("also_tell", sa.JSON(), server_default="[]", nullable=False),
        ],
        "approvals": [
            sa.Column("likeness", sa.Text(), nullable=True),
            sa.Column("details", sa.Text(), server_default="", nullable=False),
            sa.Column("repeats", BigInt, nullable=True),
            sa.Column("reason", sa.Text(), nullable=True),
        ],
    }
    for table, added in columns.items():
        for column in added:
            op.add_column(table, column)
    for statement in _BACKFILLS:
        op.execute(statement)
    op.create_index("ix_conversations_untold_from", "conversations", ["untold_from"])
    op.create_index("ix_actions_retry_at", "actions", ["retry_at"])
    op.create_index("ix_actions_needs_review_account_id", "actions", ["needs_review", "account_id"])
    op.create_index("ix_contacts_proven_phone", "contacts", ["proven_phone"])
    op.execute("CREATE INDEX ix_contacts_proven_email ON contacts (lower(proven_email))")
    _keep_approvals()


def _keep_approvals() -> None:
    """A write that did not ask goes on not asking. On any other tool, `none` was no choice."""
    conn = op.get_bind()
    tools = sa.table("tools", sa.column("id"), sa.column("definition", sa.JSON))
    for id, definition in conn.execute(sa.select(tools)).all():
        if definition.get("approval", "none") == "none":
            writes = definition.get("http_method", "GET") != "GET" and not definition.get(
                "read_only"
            )
            by_model = definition.get("trigger", "model") == "model"
            kept = definition | {"approval": "none" if writes and by_model else None}
            conn.execute(tools.update().where(tools.c.id == id).values(definition=kept))
