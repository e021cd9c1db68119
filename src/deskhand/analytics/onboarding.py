"""The onboarding checklist: how far an account has come in setting Deskhand up."""

from dataclasses import dataclass

import sqlalchemy as sa

from deskhand.assistants.tables import assistants
from deskhand.channels.tables import channels
from deskhand.conversations.conversation import TRIAL_ORIGINS
from deskhand.conversations.tables import conversations
from deskhand.knowledge.tables import documents
from deskhand.tools.tables import tools

_SETTLED_AFTER = 50  # conversations; by then, a step that is missing is not wanted


@dataclass(frozen=True)
class Checklist:
    assistant: bool
    tool: bool
    knowledge: bool
    channel: bool


def load_checklist(conn: sa.Connection, account_id: int) -> Checklist | None:
    """Return which steps are done, or None once the account is no longer new."""

    def has(table: sa.Table, *conditions: sa.ColumnElement[bool], skip: int = 0) -> bool:
        query = sa.select(table.c.id).where(table.c.account_id == account_id, *conditions)
        return conn.scalar(query.offset(skip).limit(1)) is not None

    steps = Checklist(
        assistant=has(assistants, assistants.c.deleted_at.is_(None)),
        tool=has(tools),
        knowledge=has(documents),
        channel=has(channels, channels.c.deleted_at.is_(None)),
    )
    real = conversations.c.origin.not_in(TRIAL_ORIGINS)
    settled = all(vars(steps).values()) or has(conversations, real, skip=_SETTLED_AFTER)
    return None if settled else steps
