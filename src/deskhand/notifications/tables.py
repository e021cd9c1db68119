"""The tables of subscriptions, of their notifications, and of the attempts to send those."""

import sqlalchemy as sa

from deskhand.base.schema import Moment, moment, reference, table

subscriptions = table(
    "subscriptions",
    reference("account_id", "accounts"),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("events", sa.JSON, nullable=False),
    sa.Column("enabled", sa.Boolean, nullable=False),
    sa.Column("config", sa.Text, nullable=False),  # sealed
    sa.Column("problem", sa.Text),  # why the last attempt failed
    sa.Column("sending", sa.Boolean, nullable=False, default=False),  # a job to send is queued
    sa.Column("paused_until", Moment),  # as the receiver asked
    moment("created_at"),
    sa.Index(None, "account_id"),
)

# One event for one subscription.
notifications = table(
    "notices",  # its stored name; it has nothing to do with a write's notice
    reference("subscription_id", "subscriptions"),
    reference("conversation_id", "conversations", nullable=True),
    sa.Column("event_id", sa.Text, nullable=False),
    sa.Column("event", sa.Text, nullable=False),
    sa.Column("payload", sa.JSON, nullable=False),
    sa.Column("attempts", sa.Integer, nullable=False, default=0),
    sa.Column("due_at", Moment),  # none once it has arrived or is given up
    moment("created_at"),
    sa.UniqueConstraint("subscription_id", "event_id"),
    sa.Index(None, "subscription_id", "due_at"),
    sa.Index(None, "conversation_id"),
    sa.Index(None, "created_at"),
)

attempts = table(
    "notice_attempts",
    reference("notice_id", "notices"),
    reference("subscription_id", "subscriptions"),
    sa.Column("attempt", sa.Integer, nullable=False),
    moment("at"),
    sa.Column("status", sa.Integer),
    sa.Column("error", sa.Text),
    sa.Column("duration_ms", sa.Integer, nullable=False),
    sa.Index(None, "notice_id"),
    sa.Index(None, "subscription_id", "id"),
)
