import sqlalchemy as sa

from deskhand.base.schema import moment, reference, table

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
    sa.UniqueConstraint("conversation_id", "call_seq"),
    sa.Index(None, "account_id", "outcome", "id"),
)
