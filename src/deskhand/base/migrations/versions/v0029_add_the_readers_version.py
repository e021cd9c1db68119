"""Record which readers have read a document, so that better ones can read it again."""

import sqlalchemy as sa
from alembic import op

revision = "0029"
down_revision = "0028"


def upgrade() -> None:
    column = sa.Column("readers_version", sa.Integer, server_default="0", nullable=False)
    op.add_column("documents", column)
    op.create_index("ix_documents_readers_version", "documents", ["readers_version"])
    # A table's rows are now chunked one by one, so the same text must not count as unchanged.
    op.execute(
        "UPDATE documents SET live_digest = 'outdated' WHERE id IN ("
        " SELECT document_id FROM editions JOIN chunks ON chunks.edition_id = editions.id"
        " WHERE editions.state = 'live' AND chunks.text LIKE '% | %')"
    )
