"""Keep an image for the conversations in which it was sent."""

import json

import sqlalchemy as sa
from alembic import op

from deskhand.base.schema import BigInt

revision = "0018"
down_revision = "0017"

_WITH_FILES = sa.text(
    "SELECT conversation_id, body FROM entries WHERE kind = 'message' AND body LIKE '%/files/%'"
)
_HOLD = sa.text(
    """INSERT INTO file_holds (file_id, conversation_id) SELECT id, :conversation FROM files
    WHERE token = :token AND conversation_id IS NULL ON CONFLICT DO NOTHING"""
)


def upgrade() -> None:
    op.add_column(
        "files", sa.Column("disowned", sa.Boolean(), server_default=sa.false(), nullable=False)
    )
    op.create_index("ix_files_disowned", "files", ["disowned"])
    op.create_table(
        "file_holds",
        sa.Column("file_id", BigInt, sa.ForeignKey("files.id", ondelete="CASCADE")),
        sa.Column("conversation_id", BigInt, sa.ForeignKey("conversations.id", ondelete="CASCADE")),
        sa.PrimaryKeyConstraint("file_id", "conversation_id"),
    )
    op.create_index("ix_file_holds_conversation_id", "file_holds", ["conversation_id"])
    conn = op.get_bind()
    sent = [
        {"conversation": conversation_id, "token": attachment["url"].removeprefix("/files/")}
        for conversation_id, body in conn.execute(_WITH_FILES)
        if (message := json.loads(body))["author"] == "assistant"
        for attachment in message.get("attachments", ())
    ]
    if sent:
        conn.execute(_HOLD, sent)
