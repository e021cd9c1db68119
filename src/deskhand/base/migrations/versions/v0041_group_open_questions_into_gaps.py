"""Group open questions into gaps."""

import sqlalchemy as sa
from alembic import op

from deskhand.base.schema import BigInt

revision = "0041"
down_revision = "0040"


def upgrade() -> None:
    op.create_table(
        "gap_revisions",
        sa.Column("account_id", BigInt, nullable=False),
        sa.Column("revision", BigInt, nullable=False),
        sa.ForeignKeyConstraint(
            ["account_id"],
            ["accounts.id"],
            name=op.f("fk_gap_revisions_account_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("account_id", name=op.f("pk_gap_revisions")),
    )
    op.create_table(
        "gaps",
        sa.Column("id", BigInt, nullable=False),
        sa.Column("account_id", BigInt, nullable=False),
        sa.Column("closed_as", sa.Text(), nullable=True),
        sa.Column("closed_at", sa.DateTime(), nullable=True),
        sa.Column("document_id", BigInt, nullable=True),
        sa.Column("merged_into", BigInt, nullable=True),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("count", sa.Integer(), nullable=False),
        sa.Column("last_asked_at", sa.DateTime(), nullable=True),
        sa.Column("question", sa.Text(), nullable=False),
        sa.Column("conversation_ids", sa.JSON(), nullable=False),
        sa.Column("method", sa.Text(), nullable=False),
        sa.Column("centroid", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(
            ["account_id"], ["accounts.id"], name=op.f("fk_gaps_account_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["document_id"], ["documents.id"], name=op.f("fk_gaps_document_id"), ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(
            ["merged_into"], ["gaps.id"], name=op.f("fk_gaps_merged_into"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_gaps")),
        sqlite_autoincrement=True,
    )
    op.create_index(
        "ix_gaps_account_id_status_count_id", "gaps", ["account_id", "status", "count", "id"]
    )
    op.create_index(
        "ix_gaps_document_id_closed_as_account_id",
        "gaps",
        ["document_id", "closed_as", "account_id"],
    )
    op.create_index("ix_gaps_merged_into", "gaps", ["merged_into"])

    op.create_table(
        "gap_questions",
        sa.Column("id", BigInt, nullable=False),
        sa.Column("account_id", BigInt, nullable=False),
        sa.Column("conversation_id", BigInt, nullable=False),
        sa.Column("seq", sa.Integer(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("staff_reply_seqs", sa.JSON(), nullable=False),
        sa.Column("gap_id", BigInt, nullable=True),
        sa.Column("method", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(
            ["account_id"],
            ["accounts.id"],
            name=op.f("fk_gap_questions_account_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["conversation_id"],
            ["conversations.id"],
            name=op.f("fk_gap_questions_conversation_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(["gap_id"], ["gaps.id"], name=op.f("fk_gap_questions_gap_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_gap_questions")),
        sa.UniqueConstraint(
            "conversation_id", "seq", name=op.f("uq_gap_questions_conversation_id_seq")
        ),
        sqlite_autoincrement=True,
    )
    op.create_index(
        "ix_gap_questions_account_id_method_id", "gap_questions", ["account_id", "method", "id"]
    )
    op.create_index(
        "ix_gap_questions_gap_id_at_conversation_id",
        "gap_questions",
        ["gap_id", "at", "conversation_id"],
    )
