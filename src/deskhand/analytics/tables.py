"""The tables of what was counted. All of it is derived, and holds no customer's words."""

import sqlalchemy as sa

from deskhand.base.schema import metadata, reference, table

# What one conversation adds to one figure. When the conversation is erased, the row stays until it
# has been taken off its day's sums.
contributions = table(
    "contributions",
    reference("account_id", "accounts"),
    reference("conversation_id", "conversations", nullable=True, on_delete="SET NULL"),
    sa.Column("episode_seq", sa.Integer, nullable=False),  # where its part of the log begins
    sa.Column("counted_as", sa.Text, nullable=False),
    sa.Column("day", sa.Date, nullable=False),
    sa.Column("figure", sa.Text, nullable=False),
    sa.Column("detail", sa.Text, nullable=False),
    sa.Column("count", sa.Integer, nullable=False),
    sa.Index(None, "conversation_id", "episode_seq"),
    sa.Index(None, "account_id", "figure", "day", "conversation_id"),
)

daily_counts = sa.Table(
    "daily_counts",
    metadata,
    reference("account_id", "accounts"),
    sa.Column("day", sa.Date, nullable=False),
    sa.Column("counts", sa.JSON, nullable=False),  # by figure, and then by detail
    sa.PrimaryKeyConstraint("account_id", "day"),
)
