"""The daily token budget, which keeps strangers from running up the bill."""

import sqlalchemy as sa

from deskhand.assistants.definition import AssistantFields
from deskhand.base import clock
from deskhand.base.db import Database
from deskhand.base.schema import BigInt, Moment, metadata, reference, upsert
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.tables import usage

# A running sum, so that a check reads only the usage that came since the last one.
token_tallies = sa.Table(
    "token_tallies",
    metadata,
    reference("assistant_id", "assistants"),
    sa.Column("day_began", Moment, nullable=False),
    sa.Column("tokens", BigInt, nullable=False),
    sa.Column("last_usage_at", Moment, nullable=False),
    sa.Column("last_usage_id", BigInt, nullable=False),
    sa.PrimaryKeyConstraint("assistant_id"),
)


async def over_budget(db: Database, assistant: AssistantFields, conversation: Conversation) -> bool:
    budget = assistant.daily_token_budget
    if not budget or conversation.origin != "channel":
        return False
    return await db.write(_used_today, conversation.assistant_id, assistant) >= budget


def _used_today(conn: sa.Connection, id: int, assistant: AssistantFields) -> int:
    began = (
        clock.now().astimezone(assistant.zone).replace(hour=0, minute=0, second=0, microsecond=0)
    )
    so_far = sa.select(*token_tallies.c["tokens", "last_usage_at", "last_usage_id"])
    tally = conn.execute(so_far.filter_by(assistant_id=id, day_began=began)).first()
    tokens, last_at, last_id = tally or (0, began, 0)
    news = sa.select(
        sa.func.sum(usage.c.input_tokens + usage.c.output_tokens),
        sa.func.max(usage.c.at),
        sa.func.max(usage.c.id),
    ).where(usage.c.assistant_id == id, usage.c.at >= last_at, usage.c.id > last_id)
    added, last_at, last_id = conn.execute(news).one()
    total = int(tokens + (added or 0))
    if added:
        values = {
            "day_began": began,
            "tokens": total,
            "last_usage_at": last_at,
            "last_usage_id": last_id,
        }
        first = upsert(conn, token_tallies).values(assistant_id=id, **values)
        conn.execute(first.on_conflict_do_update(index_elements=["assistant_id"], set_=values))
    return total
