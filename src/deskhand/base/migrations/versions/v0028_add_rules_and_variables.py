"""Add variables, contact attributes, the verdicts of rules, and approvals of several requests."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from deskhand.base.schema import BigInt, Moment

revision = "0028"
down_revision = "0027"


def upgrade() -> None:
    op.add_column("actions", _json("subjects", "[]"))
    op.add_column("actions", sa.Column("ended_at", Moment))
    op.create_index("ix_actions_account_id_ended_at", "actions", ["account_id", "ended_at"])
    op.add_column("approvals", sa.Column("confirmation", sa.Text))
    op.add_column("approvals", _json("rules", "[]"))
    consented = sa.Column("consented", sa.Boolean, server_default=sa.false(), nullable=False)
    op.add_column("approvals", consented)
    op.add_column("approvals", _json("also", "[]"))
    op.add_column("approvals", sa.Column("listed_in", BigInt))
    op.add_column("calls", _json("rules", "[]"))
    op.add_column("calls", _json("lookups", "[]"))
    op.add_column("calls", sa.Column("rule_fault", sa.Text))
    op.add_column("contacts", _json("attributes", "{}"))
    op.add_column("conversations", _json("variables", "{}"))
    op.add_column("tools", sa.Column("rule_fault", sa.Text))
    op.add_column("tools", sa.Column("rule_fault_at", Moment))
    _keep_constants("tools", "definition")
    _keep_constants("versions", "content")


def _json(name: str, default: str) -> sa.Column[Any]:
    return sa.Column(name, sa.JSON, server_default=default, nullable=False)


def _keep_constants(table_name: str, column: str) -> None:
    """Mark a bound text that begins with `vars.` as a constant, or it would now name a variable."""
    table, conn = sa.table(table_name, sa.column("id"), sa.column(column, sa.JSON)), op.get_bind()
    mentions = sa.func.lower(sa.cast(table.c[column], sa.Text)).contains("vars.")
    for id, stored in conn.execute(sa.select(table).where(mentions)).all():
        bound = stored.get("fields", stored).get("bound", {})  # a version nests its fields
        marked = {
            name: {"constant": value}
            for name, value in bound.items()
            if isinstance(value, str) and value.strip("{} ").lower().startswith("vars.")
        }
        if marked:
            bound.update(marked)
            conn.execute(table.update().where(table.c.id == id).values({column: stored}))
