"""The tables of open questions and their groups. Both hold customers' words."""

import sqlalchemy as sa

from deskhand.base.schema import BigInt, Moment, metadata, reference, table

gaps = table(
    "gaps",
    reference("account_id", "accounts"),
    # What staff last did about it, and when.
    sa.Column("closed_as", sa.Text),
    sa.Column("closed_at", Moment),
    reference("document_id", "documents", nullable=True, on_delete="SET NULL"),
    # A gap whose questions went to another stays as a pointer, so that its id keeps working.
    reference("merged_into", "gaps", nullable=True),
    # The rest sums up its questions, and changes in the same transaction as they do.
    sa.Column("status", sa.Text, nullable=False, default="open"),
    sa.Column("count", sa.Integer, nullable=False, default=0),
    sa.Column("last_asked_at", Moment),
    sa.Column("question", sa.Text, nullable=False, default=""),
    sa.Column("conversation_ids", sa.JSON, nullable=False, default=[]),
    sa.Column("method", sa.Text, nullable=False, default=""),  # of the centroid
    sa.Column("centroid", sa.LargeBinary),
    sa.Index(None, "account_id", "status", "count", "id"),
    sa.Index(None, "document_id", "closed_as", "account_id"),
    sa.Index(None, "merged_into"),
)

gap_questions = table(
    "gap_questions",
    reference("account_id", "accounts"),
    reference("conversation_id", "conversations"),
    sa.Column("seq", sa.Integer, nullable=False),
    sa.Column("at", Moment, nullable=False),
    sa.Column("reason", sa.Text, nullable=False),
    sa.Column("staff_reply_seqs", sa.JSON, nullable=False),
    reference("gap_id", "gaps", nullable=True, on_delete=None),
    # What made its vector: an embedder, or its words. It is empty until the question is grouped.
    sa.Column("method", sa.Text, nullable=False, default=""),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("vector", sa.LargeBinary),
    sa.Column("fingerprint", sa.BigInteger),  # a hash of the text
    sa.UniqueConstraint("conversation_id", "seq"),
    sa.Index(None, "gap_id", "at", "conversation_id"),
    sa.Index(None, "account_id", "method", "id"),
    sa.Index(None, "account_id", "fingerprint", "gap_id"),
)

# Raised by whoever changes an account's gaps. It is their lock, and shows a plan to be out of date.
gap_revisions = sa.Table(
    "gap_revisions",
    metadata,
    reference("account_id", "accounts"),
    sa.Column("revision", BigInt, nullable=False),
    sa.PrimaryKeyConstraint("account_id"),
)
