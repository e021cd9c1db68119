"""Store when to check whether a customer can be asked for a rating, and when they last were."""

import sqlalchemy as sa
from alembic import op

revision = "0042"
down_revision = "0041"


def upgrade() -> None:
    op.add_column("conversations", sa.Column("rating_check_at", sa.DateTime))
    op.add_column("conversations", sa.Column("rating_asked_at", sa.DateTime))
    planned = sa.text("rating_check_at IS NOT NULL")
    op.create_index(
        "ix_conversations_rating_check_at",
        "conversations",
        ["rating_check_at"],
        sqlite_where=planned,
        postgresql_where=planned,
    )
