"""The tables of tools and of their calls."""

import sqlalchemy as sa

from deskhand.base.schema import BigInt, Moment, moment, reference, table

tools = table(
    "tools",
    reference("account_id", "accounts"),
    sa.Column("slug", sa.Text, nullable=False),
    sa.Column("enabled", sa.Boolean, nullable=False),
    sa.Column("definition", sa.JSON, nullable=False),  # without the credentials
    sa.Column("credentials", sa.Text, nullable=False),  # sealed by the vault
    sa.Column("revision", sa.Integer, nullable=False, default=1),
    # The latest revision that changed what is sent. Approvals from before it have lapsed.
    sa.Column("request_revision", sa.Integer, nullable=False, server_default="1"),
    sa.Column("failures", sa.Integer, nullable=False, server_default="0"),  # in a row
    sa.Column("paused_until", Moment),
    sa.Column("outdated_digest", sa.Text),  # accepted, but no longer what the MCP server offers
    sa.Column("rule_fault", sa.Text),  # why its rules last could not be judged
    sa.Column("rule_fault_at", Moment),
    moment("created_at"),
    moment("updated_at"),
    sa.UniqueConstraint("account_id", "slug"),
)

# The trace. It outlives its tool, whose id is never given again.
calls = table(
    "calls",
    reference("account_id", "accounts"),
    reference("conversation_id", "conversations", nullable=True),  # none in a connection test
    sa.Column("call_seq", sa.Integer),
    sa.Column("tool", sa.Text, nullable=False),  # the name at that time
    sa.Column("outcome", sa.Text, nullable=False),
    sa.Column("duration_ms", sa.Integer, nullable=False),
    moment("at"),
    sa.Column("arguments", sa.JSON, nullable=False),
    sa.Column("model_sees", sa.JSON, nullable=False),  # a string; as JSON it may hold a NUL
    sa.Column("attempts", sa.JSON, nullable=False),
    sa.Column("tool_id", BigInt),  # none for a built-in, and for a tool that was never saved
    sa.Column("sent", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("replayed", sa.Boolean, nullable=False, server_default=sa.false()),
    # For a call that waited: on whom, under which request, and the call that it went on as.
    sa.Column("waited_for", sa.Text),
    sa.Column("approval_id", BigInt),
    sa.Column("resumed_seq", sa.Integer),
    sa.Column("rules", sa.JSON, nullable=False, server_default="[]"),  # their verdicts
    sa.Column("lookups", sa.JSON, nullable=False, server_default="[]"),
    sa.Column("rule_fault", sa.Text),
    sa.Index(None, "account_id", "id"),
    sa.Index(None, "account_id", "at"),
    sa.Index(None, "account_id", "tool", "id"),
    sa.Index(None, "account_id", "tool_id", "id"),
    sa.Index(None, "account_id", "outcome", "id"),
    sa.Index(None, "account_id", "tool", "outcome", "id"),
    sa.Index(None, "account_id", "tool_id", "outcome", "id"),
    sa.Index(None, "conversation_id", "id"),
)
