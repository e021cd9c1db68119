"""Daily token limits, which keep strangers, and other accounts, from running up the bill."""

from datetime import datetime, timedelta

import sqlalchemy as sa

from deskhand.assistants.store import Assistant
from deskhand.base import clock
from deskhand.base.db import Database, quick
from deskhand.base.errors import UpstreamError
from deskhand.base.rate_limits import RateLimit
from deskhand.base.schema import BigInt, Moment, metadata, reference, upsert
from deskhand.base.statements import Statement
from deskhand.base.write_probe import write_when_possible
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.tables import usage
from deskhand.llm.interface import ModelReply, ModelRequest
from deskhand.llm.models import ModelChoice
from deskhand.services import Services

_COMMIT_MARGIN = timedelta(seconds=30)  # until then, another server may still commit older usage
_TOKENS_AN_IMAGE = 1_600  # about what providers count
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
_TALLY = Statement(
    sa.select(*token_tallies.c["tokens", "counted_until"]).filter_by(
        assistant_id=sa.bindparam("assistant"), day_began=sa.bindparam("began")
    )
)
_SUM = sa.select(sa.func.sum(usage.c.input_tokens + usage.c.output_tokens)).where(
    usage.c.assistant_id == sa.bindparam("assistant"), usage.c.at >= sa.bindparam("since")
)
_USED_SINCE = Statement(_SUM)


async def check_budget(
    app: Services, assistant: Assistant, conversation: Conversation
) -> str | None:
    """Return a note for staff if a token limit keeps the assistant from asking its model."""
    if await _is_account_at_limit(app, assistant.account_id, assistant.model_choice):
        return _ACCOUNT_AT_LIMIT
    budget = assistant.definition.daily_token_budget if conversation.channel_id else 0
    if budget and await _used_today(app.db, assistant) >= budget:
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
        tokens = reported or len(f"{request}{reply}") // 4 + reply.images_seen * _TOKENS_AN_IMAGE
        await write_when_possible(app.real_db or app.db, limit.add, account_id, tokens)


def _account_limit(app: Services, choice: ModelChoice) -> RateLimit | None:
    """Return the limit on what an account other than the first may cost the server."""
    tokens = app.settings.account_daily_tokens
    if not tokens or choice.by_first_account or not choice.costs_the_server:
        return None
    return RateLimit("tokens of an account", tokens, timedelta(days=1))


async def _used_today(db: Database, assistant: Assistant) -> int:
    now = clock.now()
    zone = assistant.definition.zone
    began = now.astimezone(zone).replace(hour=0, minute=0, second=0, microsecond=0)
    tokens, counted_until = await db.read(_read_used, assistant.id, began)
    if (settled := now - _COMMIT_MARGIN) > counted_until + _COMMIT_MARGIN:
        await db.write(_advance_tally, assistant.id, began, settled)
    return tokens


@quick
def _read_used(conn: sa.Connection, id: int, began: datetime) -> tuple[int, datetime]:
    """Return the tokens since the day began, and up to when the tally has them."""
    tokens, counted_until = _read_tally(conn, id, began)
    since = _USED_SINCE.scalar(conn, assistant=id, since=counted_until)
    return tokens + int(since or 0), counted_until


def _read_tally(conn: sa.Connection, id: int, began: datetime) -> tuple[int, datetime]:
    tokens, counted_until = _TALLY.first(conn, assistant=id, began=began) or (0, began)
    # One from before the clock was set back would miss what is used from now on.
    return (tokens, counted_until) if counted_until <= clock.now() else (0, began)


def _advance_tally(conn: sa.Connection, id: int, began: datetime, until: datetime) -> None:
    tokens, counted_until = _read_tally(conn, id, began)
    if counted_until < until:
        between = _SUM.where(usage.c.at < until)
        tokens += int(conn.scalar(between, {"assistant": id, "since": counted_until}) or 0)
        values = {"day_began": began, "tokens": tokens, "counted_until": until}
        first = upsert(conn, token_tallies).values(assistant_id=id, **values)
        conn.execute(first.on_conflict_do_update(index_elements=["assistant_id"], set_=values))
