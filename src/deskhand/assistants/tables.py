"""The table of assistants. `conversations/phrasebook.py` also reads its `definition`."""

import sqlalchemy as sa

from deskhand.base.schema import Moment, moment, reference, table

assistants = table(
    "assistants",
    reference("account_id", "accounts"),
    sa.Column("definition", sa.JSON, nullable=False),  # without the model's key
    sa.Column("model_key", sa.Text),  # sealed by the vault
    moment("created_at"),
    moment("updated_at"),
    sa.Column("deleted_at", Moment),  # the row stays, because its conversations do
    sa.Index(None, "account_id"),
)
