"""Lists the conversations behind a figure of the statistics."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from deskhand.analytics.counting import account_zone, catch_up
from deskhand.analytics.daily_counts import ConversationFigure
from deskhand.analytics.statistics import last_days
from deskhand.analytics.tables import contributions
from deskhand.base.db import Database
from deskhand.base.pagination import Page, PageRequest
from deskhand.conversations import log, store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.tables import usage

ListedFigure = Literal[ConversationFigure, "cost"]
_IDS_A_DAY = 10**12  # a position holds a day and a conversation's id
_OPENING_ENTRIES, _OPENING_LENGTH = 6, 160


@dataclass(frozen=True)
class Selection:
    figure: ListedFigure
    detail: str = ""  # as `daily_counts.py` lists them. Empty for all.
    days: int = 7
    day: date | None = None  # only this one of those days


@dataclass(frozen=True)
class CountedConversation:
    conversation: Conversation
    began_at: datetime
    opening: str  # the customer's first words
    outcome: str | None
    handoff_reason: str | None
    rating: str | None


async def list_behind(
    db: Database, account_id: int, selection: Selection, window: PageRequest
) -> Page[CountedConversation]:
    """Return a page of the conversations behind a figure, the newest first."""
    await catch_up(db, account_id)
    return await db.read(_read_page, account_id, selection, window)


def _read_page(
    conn: sa.Connection, account_id: int, selection: Selection, window: PageRequest
) -> Page[CountedConversation]:
    zone = account_zone(conn, account_id)
    days = [day for day in last_days(zone, selection.days) if selection.day in (None, day)]
    if not days or "\0" in selection.detail:
        return Page([], None)
    if selection.figure == "cost":
        positions = _find_paid_for(conn, account_id, selection.detail, days, zone, window)
    else:
        positions = _find_contributors(conn, account_id, selection, days, window)
    shown = positions[: window.limit]
    following = str(shown[-1]) if len(positions) > len(shown) else None
    keys = (divmod(position, _IDS_A_DAY) for position in shown)
    return Page(
        [_describe(conn, id, _day(day) if day else days[-1]) for day, id in keys], following
    )


def _day(ordinal: int) -> date:
    return date.fromordinal(min(max(ordinal, 1), date.max.toordinal()))


def _describe(conn: sa.Connection, conversation_id: int, day: date) -> CountedConversation:
    """Describe the episode that a conversation was in on that day."""
    c, conversation = contributions.c, store.load(conn, conversation_id)
    own = c.conversation_id == conversation_id
    start = conn.scalar(sa.select(sa.func.max(c.episode_seq)).where(own, c.day <= day)) or 1
    query = sa.select(c.figure, c.detail).where(own, c.episode_seq == start)
    details: dict[str, str] = dict(conn.execute(query).all())
    try:
        first = log.read(conn, conversation_id, start - 1, _OPENING_ENTRIES)
    except (ValueError, LookupError, TypeError):  # a damaged log is counted, and so it is listed
        first = []
    opening = " ".join(each.preview for each in log.customer_messages(first).values())
    return CountedConversation(
        conversation,
        first[0].at if first else conversation.created_at,
        opening[:_OPENING_LENGTH],
        *map(details.get, ("conversations", "handoffs", "ratings")),
    )


def _find_contributors(
    conn: sa.Connection, account_id: int, wanted: Selection, days: list[date], window: PageRequest
) -> list[int]:
    day, id = contributions.c.day, contributions.c.conversation_id
    query = sa.select(day, id).filter_by(account_id=account_id, figure=wanted.figure).distinct()
    query = query.where(day.between(days[0], days[-1]), id.is_not(None))
    if wanted.detail:
        query = query.filter_by(detail=wanted.detail)
    # A conversation with calls on several days is listed on the last of them.
    later = contributions.alias()
    same = ["conversation_id", "episode_seq", "figure", *(["detail"] if wanted.detail else [])]
    is_same = (later.c[name] == contributions.c[name] for name in same)
    query = query.where(~sa.exists().where(*is_same, later.c.day > day, later.c.day <= days[-1]))
    if window.cursor is not None:
        ordinal, last_id = divmod(window.cursor, _IDS_A_DAY)
        query = query.where(sa.tuple_(day, id) < (_day(ordinal), last_id))
    rows = conn.execute(query.order_by(day.desc(), id.desc()).limit(window.limit + 1))
    return [row.day.toordinal() * _IDS_A_DAY + row.conversation_id for row in rows]


def _find_paid_for(
    conn: sa.Connection,
    account_id: int,
    detail: str,
    days: list[date],
    zone: ZoneInfo,
    window: PageRequest,
) -> list[int]:
    start, end = (datetime.combine(day, time(), zone) for day in (days[0], days[-1] + timedelta(1)))
    id = usage.c.conversation_id
    query = sa.select(id).filter_by(account_id=account_id, trying_out=False).distinct()
    query = query.where(usage.c.at >= start, usage.c.at < end, id.is_not(None))
    if detail:
        query = query.where(sa.cast(usage.c.assistant_id, sa.Text) + " " + usage.c.model == detail)
    if window.cursor is not None:
        query = query.where(id < window.cursor)
    return list(conn.scalars(query.order_by(id.desc()).limit(window.limit + 1)))
