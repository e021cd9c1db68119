"""The tables of assistants. `conversations/phrasebook.py` also reads their `definition`."""

import sqlalchemy as sa

from deskhand.base import clock
from deskhand.base.schema import Moment, metadata, moment, reference, table

assistants = table(
    "assistants",
    reference("account_id", "accounts"),
    sa.Column("definition", sa.JSON, nullable=False),  # without the models' keys
    sa.Column("model_key", sa.Text),  # sealed by the vault
    sa.Column("fallback_model_key", sa.Text),  # likewise
    moment("created_at"),
    moment("updated_at"),
    sa.Column("deleted_at", Moment),  # the row stays, because its conversations do
    sa.Index(None, "account_id"),
)

# The conversations that went to staff because the model was down.
model_outages = sa.Table(
    "model_outages",
    metadata,
    reference("conversation_id", "conversations"),
    reference("assistant_id", "assistants"),
    sa.Column("handoff_seq", sa.Integer, nullable=False),
    sa.Column("was_waiting", sa.Boolean, nullable=False),  # for staff, before the handoff
    sa.Column("probes", sa.Integer, nullable=False, default=0),
    sa.Column("probe_at", Moment),  # None: only when the customer writes
    sa.Column("scheduled_at", Moment, default=clock.now, onupdate=clock.now),
    sa.Column("released", sa.Boolean, nullable=False, default=False),  # ahead of the schedule
    sa.PrimaryKeyConstraint("conversation_id"),
    sa.Index(None, "assistant_id"),
)
