"""The widget's tables."""

import sqlalchemy as sa

from deskhand.base.schema import Moment, metadata, reference, table

visitors = table(
    "visitors",
    reference("channel_id", "channels"),
    sa.Column("digest", sa.Text, nullable=False, unique=True),
    sa.Column("person", sa.JSON, nullable=False),
    sa.Column("key_digest", sa.Text, nullable=False),  # a proof ends when its key is replaced
    sa.Column("expires_at", Moment, nullable=False, index=True),
)

# What it takes to bring a visitor back to a conversation. Most conversations have no row.
widget_chats = sa.Table(
    "widget_chats",
    metadata,
    reference("conversation_id", "conversations"),
    sa.Column("seen_seq", sa.Integer, nullable=False, server_default="0"),
    sa.Column("website", sa.Text),  # the origin at which a signed-in visitor began it
    sa.PrimaryKeyConstraint("conversation_id"),
)
