"""Store a hash of each open question, by which a repeat finds the gap of the first."""

import sqlalchemy as sa
from alembic import op

revision = "0043"
down_revision = "0042"


def upgrade() -> None:
    op.add_column("gap_questions", sa.Column("fingerprint", sa.BigInteger))
    op.create_index(
        "ix_gap_questions_account_id_fingerprint_gap_id",
        "gap_questions",
        ["account_id", "fingerprint", "gap_id"],
    )
