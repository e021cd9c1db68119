"""The table of versions."""

import sqlalchemy as sa

from deskhand.base.schema import BigInt, moment, reference, table

versions = table(
    "versions",
    reference("account_id", "accounts"),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("subject_id", BigInt, nullable=False),
    sa.Column("version", sa.Integer, nullable=False),
    moment("at"),
    sa.Column("actor", sa.Text),  # a name, so that it outlives the person or token
    sa.Column("changed", sa.JSON, nullable=False),
    sa.Column("restored_from", sa.Integer),
    # Filled when the next version is made. The newest one's content is the subject's own row.
    sa.Column("content", sa.JSON(none_as_null=True)),
    sa.Column("secrets", sa.Text),  # sealed by the vault
    sa.UniqueConstraint("kind", "subject_id", "version"),
)
