"""The record of every call, with each attempt that it took."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

import sqlalchemy as sa

from deskhand.base.errors import NotFound
from deskhand.base.jsontext import JsonObject
from deskhand.base.paging import Page, Window, fetch_page
from deskhand.conversations.entries import Outcome
from deskhand.conversations.tables import conversations
from deskhand.tools.http.redaction import Redactor
from deskhand.tools.interface import Attempt, Result
from deskhand.tools.tables import calls

_MAX_NAME = 200


@dataclass(frozen=True)
class Trace:
    id: int
    at: datetime
    tool: str
    outcome: Outcome
    conversation_id: UUID | None  # None for a connection test
    call_seq: int | None
    duration_ms: int
    arguments: JsonObject
    model_sees: str
    attempts: list[Attempt]


@dataclass(frozen=True)
class TraceFilter:
    tool: str | None = None
    outcome: Outcome | None = None
    conversation_id: UUID | None = None


_INSERT = calls.insert()
_TRACES = sa.select(calls, conversations.c.uuid).outerjoin_from(calls, conversations)


def record_call(
    conn: sa.Connection,
    *,
    account_id: int,
    conversation_id: int | None,
    call_seq: int | None,
    tool: str,
    arguments: JsonObject,
    result: Result,
) -> None:
    values = {
        "account_id": account_id,
        "conversation_id": conversation_id,
        "call_seq": call_seq,
        "tool": _storable(tool),
        "outcome": result.outcome,
        "duration_ms": sum(attempt.duration_ms for attempt in result.attempts),
        "arguments": arguments,
        "model_sees": result.text,
        "attempts": [vars(attempt) for attempt in result.attempts],
    }
    conn.execute(_INSERT, values)


def list_calls(
    conn: sa.Connection, account_id: int, only: TraceFilter, window: Window
) -> Page[Trace]:
    """Each combination of filters has its index, so a page costs the same in a log of any size."""
    # Naming the account on the conversation keeps the planner off the account's whole log.
    owner = calls if only.conversation_id is None else conversations
    query = _TRACES.where(owner.c.account_id == account_id)
    if only.tool is not None:
        query = query.where(calls.c.tool == _storable(only.tool))
    if only.outcome is not None:
        query = query.where(calls.c.outcome == only.outcome)
    if only.conversation_id is not None:
        query = query.where(conversations.c.uuid == only.conversation_id)
    return fetch_page(conn, query, calls.c.id, window, newest_first=True).map(_trace)


def get_call(conn: sa.Connection, account_id: int, call_id: int) -> Trace:
    row = conn.execute(
        _TRACES.where(calls.c.account_id == account_id, calls.c.id == call_id)
    ).first()
    if row is None:
        raise NotFound(f"There is no call {call_id}.")
    return _trace(row)


def redact_traces(conn: sa.Connection, account_id: int, secrets: list[str]) -> None:
    """Take secrets out of the account's stored traces."""
    redactor, texts = Redactor(secrets), sa.cast(calls.c.attempts, sa.Text)
    for secret in secrets:
        # Its longest run of letters and digits is the same in every escaping.
        mark = max(re.findall(r"[A-Za-z0-9]+", secret), key=len, default="")
        found = sa.select(calls.c.id).filter_by(account_id=account_id).where(texts.contains(mark))
        for id in conn.scalars(found).all():
            row = conn.execute(
                sa.select(calls.c.attempts, calls.c.model_sees).filter_by(id=id)
            ).one()
            clean = {name: redactor.value(value) for name, value in row._asdict().items()}
            conn.execute(calls.update().filter_by(id=id).values(clean))


def _storable(tool: str) -> str:
    """A model can name any tool, and PostgreSQL indexes neither long text nor a NUL."""
    return tool[:_MAX_NAME].replace("\0", "\ufffd")


def _trace(row: sa.Row[*tuple[Any, ...]]) -> Trace:
    return Trace(
        id=row.id,
        at=row.at,
        tool=row.tool,
        outcome=row.outcome,
        conversation_id=row.uuid,
        call_seq=row.call_seq,
        duration_ms=row.duration_ms,
        arguments=row.arguments,
        model_sees=row.model_sees,
        attempts=[Attempt(**attempt) for attempt in row.attempts],
    )
