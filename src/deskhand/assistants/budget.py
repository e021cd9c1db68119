"""Daily token limits, which keep strangers, and other accounts, from running up the bill."""

from datetime import timedelta

import sqlalchemy as sa

from deskhand.assistants.definition import AssistantFields
from deskhand.assistants.store import Assistant
from deskhand.base import clock
from deskhand.base.errors import UpstreamError
from deskhand.base.rate_limits import RateLimit
from deskhand.base.schema import BigInt, Moment, metadata, reference, upsert
from deskhand.base.write_probe import write_when_possible
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.tables import usage
from deskhand.llm.interface import ModelReply, ModelRequest
from deskhand.llm.models import ModelChoice
from deskhand.services import Services

_COMMIT_MARGIN = timedelta(seconds=30)  # until then, another server may still commit older usage
_ACCOUNT_AT_LIMIT = "Its account has used up its tokens for today (DESKHAND_ACCOUNT_DAILY_TOKENS)."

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


async def check_budget(
    app: Services, assistant: Assistant, conversation: Conversation
) -> str | None:
    """Return a note for staff if a token limit keeps the assistant from asking its model."""
    if await _is_account_at_limit(app, assistant.account_id, assistant.model_choice):
        return _ACCOUNT_AT_LIMIT
    budget = assistant.definition.daily_token_budget if conversation.channel_id else 0
    if budget and await app.db.write(_used_today, assistant.id, assistant.definition) >= budget:
        return "It has used up its tokens for today (daily_token_budget)."
    return None


async def require_account_tokens(app: Services, account_id: int, choice: ModelChoice) -> None:
    """Raise UpstreamError if the account's limit rules out this model."""
    if await _is_account_at_limit(app, account_id, choice):
        raise UpstreamError(_ACCOUNT_AT_LIMIT, permanent=True)


async def _is_account_at_limit(app: Services, account_id: int, choice: ModelChoice) -> bool:
    limit = _account_limit(app, choice)
    return limit is not None and await (app.real_db or app.db).read(limit.is_used_up, account_id)


async def count_toward_account_limit(
    app: Services, account_id: int, choice: ModelChoice, request: ModelRequest, reply: ModelReply
) -> None:
    """Count a reply's tokens. Some servers report none, and four characters then stand for one."""
    if limit := _account_limit(app, choice):
        reported = reply.usage.input_tokens + reply.usage.output_tokens
        tokens = reported or len(f"{request}{reply}") // 4
        await write_when_possible(app.real_db or app.db, limit.add, account_id, tokens)


def _account_limit(app: Services, choice: ModelChoice) -> RateLimit | None:
    """Return the limit on what an account other than the first may cost the server."""
    tokens = app.settings.account_daily_tokens
    if not tokens or choice.by_first_account or not choice.costs_the_server:
        return None
    return RateLimit("tokens of an account", tokens, timedelta(days=1))


def _used_today(conn: sa.Connection, id: int, assistant: AssistantFields) -> int:
    began = (
        clock.now().astimezone(assistant.zone).replace(hour=0, minute=0, second=0, microsecond=0)
    )
    so_far = sa.select(*token_tallies.c["tokens", "counted_until"])
    tally = conn.execute(so_far.filter_by(assistant_id=id, day_began=began)).first()
    tokens, counted_until = tally or (0, began)
    if (settled := clock.now() - _COMMIT_MARGIN) > counted_until + _COMMIT_MARGIN:
        tokens += _used(conn, id, usage.c.at >= counted_until, usage.c.at < settled)
        counted_until = settled
        values = {"day_began": began, "tokens": tokens, "counted_until": settled}
        first = upsert(conn, token_tallies).values(assistant_id=id, **values)
        conn.execute(first.on_conflict_do_update(index_elements=["assistant_id"], set_=values))
    return int(tokens) + _used(conn, id, usage.c.at >= counted_until)


def _used(conn: sa.Connection, id: int, *when: sa.ColumnElement[bool]) -> int:
    total = sa.select(sa.func.sum(usage.c.input_tokens + usage.c.output_tokens))
    return int(conn.scalar(total.where(usage.c.assistant_id == id, *when)) or 0)
