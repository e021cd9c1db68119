"""The tables of editions and their chunks."""

import sqlalchemy as sa

from deskhand.base.schema import moment, reference, table

# One indexed copy of a document. Searches see only the live one, so publishing is atomic.
editions = table(
    "editions",
    reference("account_id", "accounts"),
    # None once the document is deleted. Its chunks then go in batches.
    reference("document_id", "documents", nullable=True, on_delete="SET NULL"),
    # staged, restaged (the live one, being indexed again), live or retired
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("embedder", sa.Text),
    sa.Column("terms_version", sa.Integer, nullable=False),
    sa.Column("size", sa.Integer, nullable=False),  # in chunks
    moment("changed_at"),
    sa.Index(None, "account_id", "state", "changed_at"),
    sa.Index(None, "document_id"),
    sa.Index(None, "state"),
)

chunks = table(
    "chunks",
    reference("edition_id", "editions"),
    sa.Column("position", sa.Integer, nullable=False),
    sa.Column("section", sa.Integer, nullable=False),
    sa.Column("headings", sa.JSON, nullable=False),
    sa.Column("page", sa.Integer),
    sa.Column("text", sa.Text, nullable=False),  # a section's chunks add up to its text
    sa.Column("terms", sa.LargeBinary, nullable=False),  # little-endian uint32
    sa.Column("vector", sa.LargeBinary),  # little-endian float32
    sa.UniqueConstraint("edition_id", "position"),
)
