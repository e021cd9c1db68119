"""The tables of threads, of events that arrived, and of deliveries."""

import sqlalchemy as sa

from deskhand.base.schema import Moment, metadata, moment, reference

# A conversation as the platform knows it.
threads = sa.Table(
    "threads",
    metadata,
    reference("conversation_id", "conversations"),
    reference("channel_id", "channels"),
    sa.Column("key", sa.Text, nullable=False),
    sa.Column("route", sa.JSON, nullable=False),  # the platform's address for sending
    sa.Column("phone", sa.Text),  # finds the thread when an event names only the number
    sa.Column("last_message_id", sa.Text),  # the platform's id of the customer's last message
    sa.Column("heard_at", Moment),  # when the customer last wrote
    # The seconds by which the platform's clock seems to be behind ours. See late_replies.py.
    sa.Column("clock_lag", sa.Double, nullable=False, server_default="0"),
    # Who answers according to the platform. The times are by its clock. See owner_sync.py.
    sa.Column("platform_owner", sa.Text),
    sa.Column("owner_reported_at", sa.Double, nullable=False, server_default="0"),
    sa.Column("owner_changed_at", sa.Double, nullable=False, server_default="0"),
    # The log is the outbox, and this is how far it has been sent.
    sa.Column("delivered_seq", sa.Integer, nullable=False, default=0),
    sa.PrimaryKeyConstraint("conversation_id"),
    sa.UniqueConstraint("channel_id", "key"),
)

# One row for each event, so that a second delivery of it is skipped.
arrivals = sa.Table(
    "arrivals",
    metadata,
    reference("channel_id", "channels"),
    sa.Column("key", sa.Text, nullable=False),
    moment("at"),
    # Set while a job works on it, so that later messages stay behind it.
    reference("waiting_in", "conversations", nullable=True, on_delete="SET NULL"),
    sa.PrimaryKeyConstraint("channel_id", "key"),
    sa.Index(None, "at"),
    sa.Index(None, "waiting_in"),
)

# One row for each part of an entry that goes to a platform.
deliveries = sa.Table(
    "deliveries",
    metadata,
    reference("conversation_id", "conversations"),
    sa.Column("seq", sa.Integer, nullable=False),
    sa.Column("part", sa.Integer, nullable=False),
    sa.Column("status", sa.Text, nullable=False),  # sending, retrying, sent, failed or held
    sa.Column("attempts", sa.Integer, nullable=False),
    sa.Column("message_id", sa.Text),
    sa.Column("digest", sa.Text, nullable=False),  # of its text, to know its echo
    sa.Column("cause", sa.Text),
    moment("at"),
    sa.PrimaryKeyConstraint("conversation_id", "seq", "part"),
)
