"""Brings the daily counts up to date with the logs and the usage of models.

A turn only clears its conversation's `counted_as`. The counting follows in the background, or just
before somebody reads the figures. What was counted by another definition, or in another time zone,
is counted again.
"""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from deskhand.accounts.store import account_names
from deskhand.analytics import outcomes
from deskhand.analytics.contributions import OWN_CALLS, CallRow, Episode, count_episodes
from deskhand.analytics.daily_counts import Key, add_to_days
from deskhand.analytics.gaps.questions import replace_questions
from deskhand.analytics.prices import list_price
from deskhand.analytics.tables import contributions
from deskhand.assistants.tables import assistants
from deskhand.base import clock
from deskhand.base.db import Database
from deskhand.base.logs import logger
from deskhand.conversations import log
from deskhand.conversations.conversation import CUSTOMER_ORIGINS
from deskhand.conversations.phrasebook import DEFAULT_TIMEZONE
from deskhand.conversations.tables import conversations, usage
from deskhand.llm.interface import Usage
from deskhand.tools.tables import calls

NANO = 10**9
_BATCH = 100
_BATCH_ENTRIES = 5_000
_QUIET = timedelta(minutes=1)  # so that a log is not read again after each message
_MAX_AWAITED = 2_000  # rows that a reader waits for. More are left to the background.
_MAX_WAIT_SECONDS = 10

_Row = sa.Row[*tuple[Any, ...]]
_ERASED = contributions.c.conversation_id.is_(None)


@dataclass(frozen=True)
class _Basis:
    """For whom and by which rules we count."""

    account_id: int
    zone: ZoneInfo

    @property
    def name(self) -> str:
        return f"{outcomes.VERSION} {self.zone.key}"


@dataclass(frozen=True)
class _Counted:
    conversation_id: int
    last_seq: int
    from_seq: int  # what was counted from here on is replaced
    episodes: list[Episode]


def account_zone(conn: sa.Connection, account_id: int) -> ZoneInfo:
    """Return the time zone in which the account's days begin: its oldest assistant's."""
    living = sa.select(assistants.c.definition["timezone"].as_string()).filter_by(
        account_id=account_id, deleted_at=None
    )
    return ZoneInfo(conn.scalar(living.order_by(assistants.c.id).limit(1)) or DEFAULT_TIMEZONE)


async def count_in_background(db: Database) -> None:
    for account_id in await db.read(account_names):
        began = time.monotonic()
        while await _count_batch(db, account_id, only_quiet=True):
            await asyncio.sleep(time.monotonic() - began)  # a backlog must leave room for turns
            began = time.monotonic()


async def catch_up(db: Database, account_id: int) -> bool:
    """Count what has changed, before the figures are read. Return False if too much is left."""
    if (waiting := await db.read(_count_waiting, account_id)) >= _MAX_AWAITED:
        return False
    deadline = time.monotonic() + _MAX_WAIT_SECONDS
    # On a busy server, something is always new. What was waiting at the start is enough.
    while waiting > 0 and (done := await _count_batch(db, account_id, only_quiet=False)):
        waiting -= done
        if time.monotonic() > deadline:
            return False
    return True


def _load_basis(conn: sa.Connection, account_id: int) -> _Basis:
    return _Basis(account_id, account_zone(conn, account_id))


def _stale(table: sa.Table, basis: _Basis, query: sa.Select[*tuple[Any, ...]]) -> list[Any]:
    """Return queries for the rows that are not counted on this basis, the changed ones first."""
    own, mark = query.where(table.c.account_id == basis.account_id), table.c.counted_as
    return [  # as ranges, since an index cannot serve "unequal"
        own.where(mark == "").order_by(table.c.id.desc()),
        own.where(mark > "", mark < basis.name).order_by(mark.desc(), table.c.id.desc()),
        own.where(mark > basis.name).order_by(mark.desc(), table.c.id.desc()),
    ]


def _count_waiting(conn: sa.Connection, account_id: int) -> int:
    basis = _load_basis(conn, account_id)
    queries = [
        *_stale(conversations, basis, sa.select(conversations.c.id)),
        *_stale(usage, basis, sa.select(usage.c.id)),
        _select_erased(account_id),
    ]
    some = (query.limit(_MAX_AWAITED).subquery() for query in queries)
    counts = (sa.select(sa.func.count()).select_from(each).scalar_subquery() for each in some)
    return sum(conn.execute(sa.select(*counts)).one())


def _select_erased(account_id: int) -> sa.Select[int]:
    # The addition keeps the planner off the account's index, which would read all of its rows.
    return sa.select(contributions.c.id).where(
        _ERASED, contributions.c.account_id + 0 == account_id
    )


@dataclass(frozen=True)
class _Batch:
    basis: _Basis
    conversations: list[_Counted]
    costs: dict[int, int | None]  # by the id of the usage
    erased: Sequence[int]

    def __len__(self) -> int:
        return len(self.conversations) + len(self.costs) + len(self.erased)


async def _count_batch(db: Database, account_id: int, only_quiet: bool) -> int:
    """Count some of what is waiting, and return how many rows that was."""
    if batch := await db.read(_read_batch, account_id, only_quiet):
        await db.write(_store_batch, batch)
    return len(batch)


def _read_batch(conn: sa.Connection, account_id: int, only_quiet: bool) -> _Batch:
    """Do the slow part, outside of a write: judge logs and look prices up."""
    basis = _load_basis(conn, account_id)

    def first_stale(table: sa.Table, query: Any, moment: str, limit: int) -> Sequence[_Row]:
        if only_quiet:
            query = query.where(~table.c[moment].between(clock.now() - _QUIET, clock.horizon()))
        found = (conn.execute(each.limit(limit)).all() for each in _stale(table, basis, query))
        return next(filter(None, found), [])

    heads = sa.select(*conversations.c["id", "origin", "last_seq", "created_at", "updated_at"])
    requests = first_stale(usage, sa.select(usage), "at", 4 * _BATCH)
    return _Batch(
        basis,
        _judge(conn, basis, first_stale(conversations, heads, "updated_at", _BATCH)),
        {row.id: _cost(row) for row in requests},
        conn.scalars(_select_erased(account_id).limit(4 * _BATCH)).all(),
    )


def _judge(conn: sa.Connection, basis: _Basis, heads: Sequence[_Row]) -> list[_Counted]:
    if not heads:
        return []
    ids, of = [head.id for head in heads], contributions.c
    # Only a log's last episode can change.
    latest = sa.select(of.conversation_id, sa.func.max(of.episode_seq)).where(
        of.conversation_id.in_(ids), of.counted_as == basis.name
    )
    starts: dict[int, int] = dict(conn.execute(latest.group_by(of.conversation_id)).all())
    traces: dict[int, list[CallRow]] = defaultdict(list)
    for call in conn.execute(OWN_CALLS.where(calls.c.conversation_id.in_(ids))):
        traces[call.conversation_id].append(call)
    counted, size = [], 0
    for head in heads:
        start = starts.get(head.id, 1)
        episodes = _read_episodes(conn, head, start, traces[head.id], basis.zone)
        counted.append(_Counted(head.id, head.last_seq, start, episodes))
        if (size := size + head.last_seq - start) > _BATCH_ENTRIES:
            break
    return counted


def _read_episodes(
    conn: sa.Connection, head: _Row, start: int, traces: Sequence[CallRow], zone: ZoneInfo
) -> list[Episode]:
    """Count a log from `start` on. One that cannot be judged must not hold up all the others."""
    if head.origin not in CUSTOMER_ORIGINS or head.last_seq < start:
        return []
    try:
        entries = log.read(conn, head.id, start - 1, head.last_seq)
        return list(count_episodes(entries, traces, zone, head.origin == "channel"))
    except sa.exc.SQLAlchemyError:
        raise
    except Exception as error:
        # Only the type, since the error's text may quote the customer.
        logger.error("counted as unanswered", conversation=head.id, cause=type(error).__name__)
        day = (head.created_at if start == 1 else head.updated_at).astimezone(zone).date()
        return [Episode(start, Counter([Key(day, "conversations", "unanswered")]), ())]


def _cost(row: _Row) -> int | None:
    if row.cost is not None or row.trying_out:
        return int(row.cost or 0)
    used = Usage(row.input_tokens, row.output_tokens, row.cached_tokens, row.cache_write_tokens)
    price = list_price(row.model, used, row.at)
    return None if price is None else round(price * NANO)


def _store_batch(conn: sa.Connection, batch: _Batch) -> None:
    changes: Counter[Key] = Counter()
    _store_conversations(conn, batch.basis, batch.conversations, changes)
    _store_usage(conn, batch.basis, batch.costs, changes)
    if batch.erased:
        _take_back(conn, contributions.c.id.in_(batch.erased), changes)
    add_to_days(conn, batch.basis.account_id, changes)


def _store_conversations(
    conn: sa.Connection, basis: _Basis, judged: list[_Counted], changes: Counter[Key]
) -> None:
    """Store what was judged, unless it was erased, has gone on, or was counted by someone else."""
    if not judged:
        return
    c = conversations.c
    heads = sa.select(c.id, c.last_seq).where(
        c.id.in_([each.conversation_id for each in judged]), c.counted_as != basis.name
    )
    now: dict[int, int] = dict(
        conn.execute(heads.order_by(c.id).with_for_update(key_share=True)).all()
    )
    current = [each for each in judged if now.get(each.conversation_id) == each.last_seq]
    ids = [each.conversation_id for each in current]
    conn.execute(conversations.update().where(c.id.in_(ids)).values(counted_as=basis.name))
    starts = {each.conversation_id: each.from_seq for each in current}
    stored = sa.select(*contributions.c["id", "conversation_id", "episode_seq"])
    rows = conn.execute(stored.where(contributions.c.conversation_id.in_(ids)))
    if replaced := [id for id, conversation_id, seq in rows if seq >= starts[conversation_id]]:
        _take_back(conn, contributions.c.id.in_(replaced), changes)
    added = []
    for each in current:
        own = {"account_id": basis.account_id, "conversation_id": each.conversation_id}
        for episode in each.episodes:
            changes.update(episode.counts)
            part = own | {"episode_seq": episode.first_seq, "counted_as": basis.name}
            added += [part | key._asdict() | {"count": n} for key, n in episode.counts.items()]
    if added:
        conn.execute(contributions.insert(), added)
    questions = {
        each.conversation_id: [q for episode in each.episodes for q in episode.open_questions]
        for each in current
    }
    replace_questions(conn, basis.account_id, starts, questions)


def _take_back(conn: sa.Connection, which: sa.ColumnElement[bool], changes: Counter[Key]) -> None:
    columns = contributions.c["day", "figure", "detail", "count"]
    for *key, count in conn.execute(contributions.delete().where(which).returning(*columns)):
        changes[Key(*key)] -= count


def _store_usage(
    conn: sa.Connection, basis: _Basis, costs: dict[int, int | None], changes: Counter[Key]
) -> None:
    if not costs:
        return
    stale = sa.select(usage).where(usage.c.id.in_(costs), usage.c.counted_as != basis.name)
    rows = conn.execute(stale.order_by(usage.c.id).with_for_update()).all()
    for row in rows:
        if row.counted_as:
            earlier_zone = ZoneInfo(row.counted_as.partition(" ")[2])
            changes.subtract(_of_usage(row, row.cost, earlier_zone))
        changes.update(_of_usage(row, costs[row.id], basis.zone))
    if rows:
        marking = usage.update().filter_by(id=sa.bindparam("row")).values(counted_as=basis.name)
        conn.execute(marking, [{"row": row.id, "cost": costs[row.id]} for row in rows])


def _of_usage(row: _Row, cost: int | None, zone: ZoneInfo) -> dict[Key, int]:
    if row.trying_out:
        return {}
    day, detail = row.at.astimezone(zone).date(), f"{row.assistant_id} {row.model}"
    return {
        Key(day, "input_tokens", detail): row.input_tokens,
        Key(day, "output_tokens", detail): row.output_tokens,
        Key(day, "cost", detail): cost or 0,
        Key(day, "unpriced", detail): int(cost is None),
    }
