"""The tables of documents, of who may use them, and of their past files."""

import sqlalchemy as sa

from deskhand.base.schema import BigInt, Moment, metadata, moment, reference, table

documents = table(
    "documents",
    reference("account_id", "accounts"),
    reference("parent_id", "documents", nullable=True),  # of a page, its sitemap
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("given_title", sa.Text),  # without one, the content names the document
    sa.Column("description", sa.Text),
    sa.Column("shared", sa.Boolean, nullable=False, default=True),
    sa.Column("version", sa.Integer, nullable=False, server_default="1"),  # in its history
    # The source that was last asked for. Each request raises the revision.
    sa.Column("revision", sa.Integer, nullable=False, default=1),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("url", sa.Text),
    sa.Column("max_pages", sa.Integer),
    sa.Column("refresh_hours", sa.Integer),
    sa.Column("refresh_at", Moment),
    sa.Column("file_token", sa.Text),
    sa.Column("file_name", sa.Text),
    sa.Column("file_digest", sa.Text),  # SHA-256
    sa.Column("size", BigInt),
    sa.Column("status", sa.Text, nullable=False, default="pending"),
    sa.Column("progress", sa.Float, nullable=False, default=0),
    sa.Column("error", sa.Text),
    sa.Column("starts", sa.Integer, nullable=False, default=0),  # ingest runs since any progress
    sa.Column("readers_version", sa.Integer, nullable=False, server_default="0"),  # that last tried
    # The revision that searches see. It stays while a newer one is pending or has failed.
    sa.Column("live_digest", sa.Text),  # empty for a sitemap, whose pages hold the content
    sa.Column("live_url", sa.Text),
    sa.Column("live_image_token", sa.Text),
    sa.Column("live_warnings", sa.JSON),
    moment("created_at"),
    moment("updated_at"),
    sa.Index(None, "account_id"),
    sa.Index(None, "parent_id"),
    sa.Index(None, "refresh_at"),
    sa.Index(None, "readers_version"),
)

# Who may use a document that is not shared. Pages follow their sitemap.
document_assistants = sa.Table(
    "document_assistants",
    metadata,
    reference("document_id", "documents"),
    reference("assistant_id", "assistants"),
    sa.PrimaryKeyConstraint("document_id", "assistant_id"),
)

# The texts and files of past versions. Unlike those in `files`, they have no public address.
document_files = table(
    "document_files",
    reference("document_id", "documents"),
    sa.Column("digest", sa.Text, nullable=False),
    sa.Column("content_type", sa.Text, nullable=False),
    sa.Column("content", sa.LargeBinary, nullable=False),
    sa.UniqueConstraint("document_id", "digest"),
)
