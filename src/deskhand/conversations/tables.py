"""The tables of contacts, conversations, entries and token usage."""

import sqlalchemy as sa

from deskhand.base.schema import BigInt, Moment, metadata, moment, reference, table

_ASSIGNED = sa.text("assignee_id IS NOT NULL")
_MAY_BE_ASKED = sa.text("rating_check_at IS NOT NULL")

# What this package reads of tables whose own packages lie above it.
assistants = sa.table("assistants", sa.column("id"), sa.column("definition", sa.JSON))
channels = sa.table("channels", sa.column("id", BigInt), sa.column("kind", sa.Text))
model_outages = sa.table("model_outages", sa.column("conversation_id"))


def _counted_as() -> sa.Column[str]:
    """Declare the mark of how the statistics have counted a row. It is empty until they have."""
    return sa.Column("counted_as", sa.Text, nullable=False, server_default="")


contacts = table(
    "contacts",
    reference("account_id", "accounts"),
    sa.Column("name", sa.Text),
    sa.Column("verified", sa.Boolean, nullable=False),
    sa.Column("proven_identifier", sa.Text),
    sa.Column("proven_email", sa.Text),
    sa.Column("proven_phone", sa.Text),
    sa.Column("claimed_identifier", sa.Text),
    sa.Column("claimed_email", sa.Text),
    sa.Column("claimed_phone", sa.Text),
    sa.Column("attributes", sa.JSON, nullable=False, server_default="{}"),  # proven
    moment("created_at"),
    sa.UniqueConstraint("account_id", "proven_identifier"),
    sa.Index(None, "proven_phone"),  # the migrations also index lower(proven_email)
)

# A way by which a contact reaches us: the API, or one channel.
identities = table(
    "identities",
    reference("contact_id", "contacts"),
    sa.Column("source", sa.Text, nullable=False),
    sa.Column("address", sa.Text),  # who they are there, such as a Telegram user's id
    sa.UniqueConstraint("source", "address"),
    sa.Index(None, "contact_id"),
)

conversations = table(
    "conversations",
    sa.Column("uuid", sa.Uuid, nullable=False, unique=True),
    reference("account_id", "accounts"),
    sa.Column("display_id", BigInt, nullable=False),
    reference("assistant_id", "assistants", on_delete=None),
    reference("contact_id", "contacts"),
    reference("identity_id", "identities"),
    reference("channel_id", "channels", nullable=True, on_delete=None),
    # Its channel lets a verified contact's claims fill the gaps in what is proven.
    sa.Column("trusts_claims", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("has_outbox", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("foreign_ids", sa.JSON(none_as_null=True)),
    sa.Column("started", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("ended_seq", sa.Integer, nullable=False, server_default="0"),
    sa.Column("language", sa.Text),  # of the customer's latest message that showed one clearly
    sa.Column("variables", sa.JSON, nullable=False, server_default="{}"),
    sa.Column("origin", sa.Text, nullable=False),
    sa.Column("owner", sa.Text, nullable=False, default="assistant"),
    sa.Column("status", sa.Text, nullable=False, default="open"),
    sa.Column("last_seq", sa.Integer, nullable=False, default=0),
    sa.Column("due_seq", sa.Integer, nullable=False, default=0),
    sa.Column("answered_seq", sa.Integer, nullable=False, default=0),
    sa.Column("history_from", sa.Integer, nullable=False, default=1),
    sa.Column("untold_from", sa.Integer, index=True),
    reference("assignee_id", "staff", nullable=True, on_delete="SET NULL"),
    sa.Column("waiting_since", Moment),
    sa.Column("staff_active_at", Moment),
    sa.Column("cover", sa.Text),
    sa.Column("reply_email", sa.Text),
    _counted_as(),
    sa.Column("rating_check_at", Moment),
    sa.Column("rating_asked_at", Moment),
    moment("created_at"),
    moment("updated_at"),
    sa.UniqueConstraint("account_id", "display_id"),
    sa.Index(None, "assistant_id", "status", "owner", "updated_at"),
    sa.Index(None, "contact_id"),
    sa.Index(None, "identity_id"),
    sa.Index(None, "assignee_id", sqlite_where=_ASSIGNED, postgresql_where=_ASSIGNED),
    sa.Index(None, "account_id", "counted_as", "id"),
    sa.Index(None, "rating_check_at", sqlite_where=_MAY_BE_ASKED, postgresql_where=_MAY_BE_ASKED),
    # One for each view of the inbox.
    sa.Index(None, "account_id", "updated_at"),
    sa.Index(None, "account_id", "waiting_since"),
    sa.Index(None, "account_id", "status", "updated_at"),
    sa.Index(None, "account_id", "status", "owner", "updated_at"),
    sa.Index(None, "account_id", "assignee_id", "status", "updated_at"),
)

# `Conversation.assistant_may_speak`, in SQL.
ASSISTANT_MAY_SPEAK = (conversations.c.owner == "assistant") | (
    conversations.c.cover.is_not_distinct_from("active")
)

# Counted apart from the conversations, so that a number is not given again after an erasure.
display_ids = sa.Table(
    "display_ids",
    metadata,
    reference("account_id", "accounts"),
    sa.Column("last", BigInt, nullable=False),
    sa.PrimaryKeyConstraint("account_id"),
)

entries = sa.Table(
    "entries",
    metadata,
    reference("conversation_id", "conversations"),
    sa.Column("seq", sa.Integer, nullable=False),
    moment("at"),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("once", sa.Text),  # what makes a second delivery of this entry a duplicate
    sa.Column("body", sa.Text, nullable=False),
    sa.PrimaryKeyConstraint("conversation_id", "seq"),
    sa.UniqueConstraint("conversation_id", "once"),
)

# One row for each answered request to a model, dropped drafts included.
usage = table(
    "usage",
    reference("account_id", "accounts"),
    reference("assistant_id", "assistants"),
    reference("conversation_id", "conversations", nullable=True, on_delete="SET NULL"),
    moment("at"),
    sa.Column("model", sa.Text, nullable=False),
    sa.Column("input_tokens", sa.Integer, nullable=False),
    sa.Column("output_tokens", sa.Integer, nullable=False),
    sa.Column("cached_tokens", sa.Integer, nullable=False),
    sa.Column("cache_write_tokens", sa.Integer, nullable=False, server_default="0"),
    sa.Column("cost", BigInt),  # in billionths of a dollar, once counted and if known
    _counted_as(),
    # Spent in a trial or a preview. The row outlives the conversation that would tell.
    sa.Column("trying_out", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Index(None, "conversation_id"),
    sa.Index(None, "assistant_id", "at"),
    sa.Index(None, "account_id", "at"),
    sa.Index(None, "account_id", "counted_as", "id"),
)
