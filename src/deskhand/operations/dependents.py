"""Finds what depends on an assistant, a tool or a channel, so that deleting it is no surprise."""

from dataclasses import dataclass, field

import sqlalchemy as sa

from deskhand.actions.approvals import count_pending
from deskhand.actions.tables import NEEDS_FOLLOW_UP, actions
from deskhand.assistants.tables import assistants
from deskhand.channels.tables import channels
from deskhand.conversations.tables import conversations
from deskhand.knowledge.tables import document_assistants, documents
from deskhand.tools.traces import WITH_A_CUSTOMER


@dataclass(frozen=True)
class Dependents:
    assistants: list[str] = field(default_factory=list)
    channels: list[str] = field(default_factory=list)
    open_conversations: int = 0
    requests: int = 0  # that wait for approval
    unsettled_writes: int = 0
    documents: int = 0  # that no other assistant reads


def of_assistant(conn: sa.Connection, account_id: int, id: int) -> Dependents:
    own = sa.select(channels.c.name).filter_by(account_id=account_id, assistant_id=id)
    reader, other = document_assistants, document_assistants.alias()
    read_by_another = sa.exists().where(
        other.c.document_id == documents.c.id,
        other.c.assistant_id != id,
        other.c.assistant_id == assistants.c.id,
        assistants.c.deleted_at.is_(None),
    )
    its_alone = (
        sa.select(sa.func.count())
        .select_from(documents.join(reader))
        .where(reader.c.assistant_id == id, documents.c.parent_id.is_(None))
        .where(~documents.c.shared, ~read_by_another)
    )
    return Dependents(
        channels=list(conn.scalars(own.filter_by(deleted_at=None).order_by(channels.c.id))),
        open_conversations=_open_conversations(conn, account_id, assistant_id=id),
        requests=sum(count_pending(conn, account_id, assistant_id=id).values()),
        documents=conn.execute(its_alone).scalar_one(),
    )


def of_tool(conn: sa.Connection, account_id: int, id: int) -> Dependents:
    living = sa.select(assistants.c.definition).filter_by(account_id=account_id, deleted_at=None)
    unsettled = sa.select(sa.func.count()).where(
        actions.c.account_id == account_id,
        actions.c.outcome.in_(("unknown", "failed")),
        actions.c.tool_id == id,
        NEEDS_FOLLOW_UP,
    )
    return Dependents(
        assistants=[
            each["name"]
            for each in conn.scalars(living.order_by(assistants.c.id))
            if each.get("tool_ids") is None or id in each["tool_ids"]
        ],
        requests=count_pending(conn, account_id).get(id, 0),
        unsettled_writes=conn.execute(unsettled).scalar_one(),
    )


def of_channel(conn: sa.Connection, account_id: int, id: int) -> Dependents:
    return Dependents(open_conversations=_open_conversations(conn, account_id, channel_id=id))


def _open_conversations(conn: sa.Connection, account_id: int, **which: int) -> int:
    query = sa.select(sa.func.count()).select_from(conversations).where(WITH_A_CUSTOMER)
    return conn.execute(query.filter_by(account_id=account_id, status="open", **which)).scalar_one()
