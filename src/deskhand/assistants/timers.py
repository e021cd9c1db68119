"""Closes idle conversations, and gives back those that staff have left."""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta

import sqlalchemy as sa

from deskhand.assistants.definition import AssistantFields
from deskhand.assistants.hours import next_opening
from deskhand.assistants.tables import assistants
from deskhand.base import clock
from deskhand.base.db import Database
from deskhand.conversations import idleness
from deskhand.conversations.idleness import Idleness

_Timer = tuple[Callable[[sa.Connection, Idleness], None], Idleness]


async def run_timers(db: Database) -> None:
    while due := await db.read(_due):
        for act, idle in due:
            await db.write(act, idle)


def _due(conn: sa.Connection) -> list[_Timer]:
    return [(act, idle) for act, idle in _timers(conn) if idleness.any_is(conn, idle)]


def _timers(conn: sa.Connection) -> Iterator[_Timer]:
    now = clock.now()
    query = sa.select(assistants.c.id, assistants.c.definition, assistants.c.deleted_at)
    for id, definition, deleted in conn.execute(query).all():
        fields = AssistantFields.model_validate(definition)
        if (minutes := fields.hand_back_after_minutes) and not deleted:
            since = now - timedelta(minutes=minutes)
            left = idleness.left_by_staff_since(id, since)
            if _is_away(fields, since) or _is_away(fields, now):
                left &= idleness.seen_by_staff()  # the others were told when to expect a person
            yield idleness.give_back, left
        if minutes := fields.close_after_minutes:
            yield idleness.close, idleness.quiet_since(id, now - timedelta(minutes=minutes))


def _is_away(fields: AssistantFields, moment: datetime) -> bool:
    return next_opening(fields.opening_hours, moment.astimezone(fields.zone)) is not None
