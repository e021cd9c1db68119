"""The daily token budget, which keeps strangers from running up the bill."""

from datetime import timedelta

import sqlalchemy as sa

from deskhand.assistants.definition import AssistantFields
from deskhand.base import clock
from deskhand.base.db import Database
from deskhand.base.schema import BigInt, Moment, metadata, reference, upsert
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.tables import usage

_SETTLED_AFTER = timedelta(seconds=30)  # until then, another server may still commit older usage

# A running sum, so that a check reads only the last minute's usage.
token_tallies = sa.Table(
    "token_tallies",
    metadata,
    reference("assistant_id", "assistants"),
    sa.Column("day_began", Moment, nullable=False),
    sa.Column("tokens", BigInt, nullable=False),
    sa.Column("counted_until", Moment, nullable=False),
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
    so_far = sa.select(*token_tallies.c["tokens", "counted_until"])
    tally = conn.execute(so_far.filter_by(assistant_id=id, day_began=began)).first()
    tokens, counted_until = tally or (0, began)
    if (settled := clock.now() - _SETTLED_AFTER) > counted_until + _SETTLED_AFTER:
        tokens += _used(conn, id, usage.c.at >= counted_until, usage.c.at < settled)
        counted_until = settled
        values = {"day_began": began, "tokens": tokens, "counted_until": settled}
        first = upsert(conn, token_tallies).values(assistant_id=id, **values)
        conn.execute(first.on_conflict_do_update(index_elements=["assistant_id"], set_=values))
    return int(tokens) + _used(conn, id, usage.c.at >= counted_until)


def _used(conn: sa.Connection, id: int, *when: sa.ColumnElement[bool]) -> int:
    total = sa.select(sa.func.sum(usage.c.input_tokens + usage.c.output_tokens))
    return int(conn.scalar(total.where(usage.c.assistant_id == id, *when)) or 0)
