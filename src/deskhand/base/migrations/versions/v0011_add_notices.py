"""Add webhooks and alerts."""

import sqlalchemy as sa
from alembic import op

from deskhand.base.schema import BigInt

revision = "0011"
down_revision = "0010"


def _belongs(table: str, column: str, target: str) -> sa.ForeignKeyConstraint:
    name = op.f(f"fk_{table}_{column}")
    return sa.ForeignKeyConstraint([column], [f"{target}.id"], name=name, ondelete="CASCADE")


def _index(table: str, *columns: str) -> None:
    op.create_index(op.f(f"ix_{table}_{'_'.join(columns)}"), table, list(columns))


def upgrade() -> None:
    op.create_table(
        "wanted_events",
        sa.Column("account_id", BigInt, nullable=False),
        sa.Column("names", sa.Text(), nullable=False),
        _belongs("wanted_events", "account_id", "accounts"),
        sa.PrimaryKeyConstraint("account_id", name=op.f("pk_wanted_events")),
    )
    op.create_table(
        "subscriptions",
        sa.Column("id", BigInt, nullable=False),
        sa.Column("account_id", BigInt, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("events", sa.JSON(), nullable=False),
        sa.Column("enabled", sa.Boolean(), nullable=False),
        sa.Column("config", sa.Text(), nullable=False),
        sa.Column("problem", sa.Text(), nullable=True),
        sa.Column("sending", sa.Boolean(), nullable=False),
        sa.Column("paused_until", sa.DateTime(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        _belongs("subscriptions", "account_id", "accounts"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_subscriptions")),
        sqlite_autoincrement=True,
    )
    _index("subscriptions", "account_id")
    op.create_table(
        "notices",
        sa.Column("id", BigInt, nullable=False),
        sa.Column("subscription_id", BigInt, nullable=False),
        sa.Column("conversation_id", BigInt, nullable=True),
        sa.Column("event_id", sa.Text(), nullable=False),
        sa.Column("event", sa.Text(), nullable=False),
        sa.Column("payload", sa.JSON(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        _belongs("notices", "subscription_id", "subscriptions"),
        _belongs("notices", "conversation_id", "conversations"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_notices")),
        sa.UniqueConstraint(
            "subscription_id", "event_id", name=op.f("uq_notices_subscription_id_event_id")
        ),
        sqlite_autoincrement=True,
    )
    _index("notices", "subscription_id", "due_at")
    _index("notices", "conversation_id")
    _index("notices", "created_at")
    op.create_table(
        "notice_attempts",
        sa.Column("id", BigInt, nullable=False),
        sa.Column("notice_id", BigInt, nullable=False),
        sa.Column("subscription_id", BigInt, nullable=False),
        sa.Column("attempt", sa.Integer(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("status", sa.Integer(), nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("duration_ms", sa.Integer(), nullable=False),
        _belongs("notice_attempts", "notice_id", "notices"),
        _belongs("notice_attempts", "subscription_id", "subscriptions"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_notice_attempts")),
        sqlite_autoincrement=True,
    )
    _index("notice_attempts", "notice_id")
    _index("notice_attempts", "subscription_id", "id")
