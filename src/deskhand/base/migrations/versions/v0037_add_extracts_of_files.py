"""Store what was extracted from a customer's files for the model."""

import sqlalchemy as sa
from alembic import op

from deskhand.base.schema import BigInt

revision = "0037"
down_revision = "0036"


def upgrade() -> None:
    op.create_table(
        "file_extracts",
        sa.Column("file_id", BigInt, nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("is_cut", sa.Boolean(), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["file_id"], ["files.id"], name=op.f("fk_file_extracts_file_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("file_id", name=op.f("pk_file_extracts")),
    )
    op.create_table(
        "file_images",
        sa.Column("file_id", BigInt, nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["file_id"], ["files.id"], name=op.f("fk_file_images_file_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("file_id", "position", name=op.f("pk_file_images")),
    )
