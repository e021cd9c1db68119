"""The tables of actions and their keys, approvals, e-mail codes and restore points."""

import sqlalchemy as sa

from deskhand.base.schema import BigInt, Moment, metadata, moment, reference, table

# A write, recorded before it is sent.
actions = table(
    "actions",
    reference("account_id", "accounts"),
    reference("conversation_id", "conversations"),
    sa.Column("call_seq", sa.Integer, nullable=False),
    sa.Column("tool", sa.Text, nullable=False),
    sa.Column("fingerprint", sa.Text, nullable=False),  # of the canonical arguments
    sa.Column("idempotency_key", sa.Text, nullable=False),
    sa.Column("outcome", sa.Text),  # none while it is under way
    moment("created_at"),
    sa.Column("arguments", sa.JSON, nullable=False),
    sa.Column("tool_id", BigInt),
    sa.Column("title", sa.Text, nullable=False, server_default=""),
    sa.Column("doubted", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("resolution", sa.Text),
    sa.Column("settled_by", sa.Text),
    sa.Column("likeness", sa.Text),  # equal for near duplicates
    sa.Column("details", sa.Text, nullable=False, server_default=""),  # names it in a notice
    sa.Column("revision", sa.Integer, nullable=False, server_default="0"),  # of the tool
    # The attempts that count toward the cap and the backoff. One in doubt is not counted twice.
    sa.Column("attempts", sa.Integer, nullable=False, server_default="1"),
    sa.Column("attempted_at", Moment),
    sa.Column("retry_at", Moment, index=True),  # for an end tool that failed
    sa.Column("needs_review", sa.Boolean, nullable=False, server_default=sa.false()),  # it gave up
    sa.Column("also_tell", sa.JSON, nullable=False, server_default="[]"),
    sa.Column("subjects", sa.JSON, nullable=False, server_default="[]"),  # digests of its lookups
    sa.Column("end_number", BigInt),  # orders the ends of an account's attempts
    sa.Column("restore_note", sa.Text),  # set while a restore holds it back; staff read it
    sa.Column("wording", sa.JSON),  # its label and details, for a notice in any language
    sa.UniqueConstraint("conversation_id", "call_seq"),
    sa.Index(None, "account_id", "end_number"),
    sa.Index(None, "needs_review", "account_id"),
    sa.Index(None, "account_id", "id"),
    sa.Index(None, "account_id", "outcome", "id"),
)

# Staff or a retry have yet to say how the write ends.
NEEDS_FOLLOW_UP = (
    (actions.c.outcome == "unknown") | actions.c.needs_review | actions.c.retry_at.is_not(None)
)

# How many idempotency keys a conversation has been given for one request.
key_counts = sa.Table(
    "key_counts",
    metadata,
    reference("conversation_id", "conversations"),
    sa.Column("request", sa.Text, nullable=False),  # the tool's id and a digest of the arguments
    sa.Column("given", sa.Integer, nullable=False),
    sa.PrimaryKeyConstraint("conversation_id", "request"),
)

# A call that waits for consent.
approvals = table(
    "approvals",
    reference("account_id", "accounts"),
    reference("conversation_id", "conversations"),
    sa.Column("call_seq", sa.Integer, nullable=False),  # the call that asked for it
    sa.Column("decider", sa.Text, nullable=False),
    sa.Column("status", sa.Text, nullable=False, default="pending"),
    sa.Column("tool", sa.Text, nullable=False),
    sa.Column("tool_id", BigInt, nullable=False),
    sa.Column("revision", sa.Integer, nullable=False),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("fingerprint", sa.Text, nullable=False),
    sa.Column("summary", sa.Text, nullable=False),
    sa.Column("arguments", sa.JSON, nullable=False),
    moment("created_at"),
    sa.Column("expires_at", Moment, nullable=False),
    sa.Column("decided_by", sa.Text),
    sa.Column("likeness", sa.Text),
    sa.Column("details", sa.Text, nullable=False, server_default=""),
    sa.Column("repeats", BigInt),  # the action that the customer knows this to repeat
    sa.Column("reason", sa.Text),  # why it lapsed
    sa.Column("confirmation", sa.Text),  # as the tool's template gave it
    sa.Column("rules", sa.JSON, nullable=False, server_default="[]"),  # that staff would overrule
    # The customer has said yes to the request that now waits for staff.
    sa.Column("consented", sa.Boolean, nullable=False, server_default=sa.false()),
    # Requests that are asked as one list share one approval. It names the others' tools, and
    # they point to it and follow its status.
    sa.Column("also", sa.JSON, nullable=False, server_default="[]"),
    sa.Column("listed_in", BigInt),
    # For staff: how far the person's newest conversations had come, as a seq for each id.
    sa.Column("log_ends", sa.JSON, nullable=False, server_default="{}"),
    sa.Column("wording", sa.JSON),  # its label and details, for a notice in any language
    sa.Column("question", sa.JSON),  # the same for its summary
    sa.Column("language", sa.Text),  # of the summary and the confirmation
    sa.Index(None, "conversation_id"),
    sa.Index(None, "account_id", "id"),
    sa.Index(None, "status", "account_id", "id"),
)

# The state of a conversation's e-mail verification.
challenges = sa.Table(
    "challenges",
    metadata,
    reference("conversation_id", "conversations"),
    sa.Column("call_seq", sa.Integer, nullable=False),  # the call that waits
    sa.Column("checked_seq", sa.Integer, nullable=False),  # messages are looked at up to here
    sa.Column("email", sa.Text),
    sa.Column("code", sa.Text),  # sealed by the vault
    sa.Column("tries", sa.Integer, nullable=False, default=0),
    moment("since"),  # the offer, or the sending of the code
    sa.Column("tool_id", BigInt),
    # The address is also wanted for mailing staff's replies.
    sa.Column("for_replies", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.PrimaryKeyConstraint("conversation_id"),
)

# How far the latest restore has brought a conversation back.
restore_points = sa.Table(
    "restore_points",
    metadata,
    reference("conversation_id", "conversations"),
    sa.Column("seq", sa.Integer, nullable=False),
    moment("at"),
    sa.Column("blocks_writes", sa.Boolean, nullable=False),  # of its person, until staff act
    sa.PrimaryKeyConstraint("conversation_id"),
)
