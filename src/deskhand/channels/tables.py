"""The table of channels."""

import sqlalchemy as sa

from deskhand.base.schema import Moment, moment, reference, table

channels = table(
    "channels",
    reference("account_id", "accounts"),
    reference("assistant_id", "assistants", on_delete=None),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("enabled", sa.Boolean, nullable=False),
    sa.Column("token", sa.Text, nullable=False, unique=True),  # names it in addresses
    sa.Column("config", sa.Text, nullable=False),  # sealed by the vault
    sa.Column("revision", sa.Integer, nullable=False, server_default="1"),  # counts the edits
    sa.Column("known_as", sa.Text),  # our name on the platform, once the credentials were checked
    sa.Column("problem", sa.Text),
    sa.Column("problem_at", Moment),
    sa.Column("standing_problem", sa.Text),  # only the end of its cause clears it
    sa.Column("standing_problem_at", Moment),
    sa.Column("heard_at", Moment),
    sa.Column("restored_at", Moment),  # older messages may have been answered, and forgotten
    moment("created_at"),
    moment("updated_at"),
    sa.Column("deleted_at", Moment),  # the row stays, because its conversations do
    sa.Index(None, "account_id"),
)
