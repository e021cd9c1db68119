"""Stores a trace of every call with its attempts, and derives each tool's statistics."""

import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields
from datetime import datetime
from statistics import median
from typing import Any
from uuid import UUID

import sqlalchemy as sa

from deskhand.base.errors import NotFound
from deskhand.base.jsontext import JsonObject
from deskhand.base.pagination import Page, PageRequest, fetch_page
from deskhand.base.statements import Statement
from deskhand.conversations.conversation import CUSTOMER_ORIGINS
from deskhand.conversations.entries import Decider, Outcome, ProofMethod
from deskhand.conversations.tables import conversations
from deskhand.tools.fields.slugs import BUILT_IN, WITHDRAW
from deskhand.tools.http.redaction import Redactor
from deskhand.tools.interface import Attempt, Result
from deskhand.tools.rules.ruling import LookupTrace, RuleVerdict, Ruling
from deskhand.tools.tables import calls, tools

_MAX_NAME = 200

WaitsFor = Decider | ProofMethod


@dataclass(frozen=True)
class Trace:
    id: int
    at: datetime
    tool: str  # the slug at that time
    tool_id: int | None  # None for a built-in, and for a tool that was never saved
    outcome: Outcome
    conversation_id: UUID | None  # None for a connection test
    call_seq: int | None  # None also for a read that was made for a suggested reply
    duration_ms: int
    arguments: JsonObject
    model_sees: str
    attempts: list[Attempt]
    sent: bool  # a request left for the backend
    replayed: bool  # it got the result of an earlier call
    rules: list[RuleVerdict]
    lookups: list[LookupTrace]
    rule_fault: str | None  # why its rules could not be judged, or a variable not be remembered


@dataclass(frozen=True)
class TraceFilter:
    tool: str | None = None  # the tool that has this slug now, or else all calls by that name
    outcome: Outcome | None = None
    conversation_id: UUID | None = None
    tool_id: int | None = None
    waited: bool | None = None


_INSERT = Statement(calls.insert().inline())
_TRACES = sa.select(calls, conversations.c.uuid).outerjoin_from(calls, conversations)
RECENT_CALLS = 100
WITH_A_CUSTOMER = conversations.c.origin.in_(CUSTOMER_ORIGINS)
# A call of one of the business's own tools, unless it got an earlier call's result.
IS_OWN_CALL = (calls.c.tool_id.is_not(None) | calls.c.sent) & ~calls.c.replayed
# The calls of the business's own tools for customers. The join drops connection tests. One that
# waited is stored as refused, and counts as the call that it goes on as.
COUNTED_CALLS = (
    sa.select(calls.c.outcome, calls.c.sent, calls.c.duration_ms)
    .join_from(calls, conversations)
    .where(WITH_A_CUSTOMER, IS_OWN_CALL, calls.c.outcome != "refused")
)


def record_call(
    conn: sa.Connection,
    *,
    account_id: int,
    conversation_id: int | None,
    call_seq: int | None,
    tool: str,
    arguments: JsonObject,
    result: Result,
    tool_id: int | None = None,
    replayed: bool = False,
    waited_for: WaitsFor | None = None,
    ruling: Ruling | None = None,
) -> None:
    """Store a call. Without `tool_id`, it belongs to the tool that has its name at this moment."""
    if tool_id is None and tool not in (*BUILT_IN, WITHDRAW):
        tool_id = _find_tool_id(conn, account_id, tool)
    values = {
        "account_id": account_id,
        "conversation_id": conversation_id,
        "call_seq": call_seq,
        "tool": _storable_name(tool),
        "tool_id": tool_id,
        "outcome": result.outcome,
        "sent": result.sent,
        "replayed": replayed,
        "waited_for": waited_for,
        "duration_ms": sum(attempt.duration_ms for attempt in result.attempts),
        "arguments": arguments,
        "model_sees": result.text,
        "attempts": [vars(attempt) for attempt in result.attempts],
    }
    if ruling:
        values["rules"] = [vars(verdict) for verdict in ruling.verdicts]
        values |= {"lookups": list(map(asdict, ruling.lookups)), "rule_fault": ruling.fault}
    _INSERT.run(conn, **values)


def list_calls(
    conn: sa.Connection, account_id: int, only: TraceFilter, window: PageRequest
) -> Page[Trace]:
    """Return a page of traces. Each mix of filters has an index, so the log's size is no cost."""
    # Naming the account on the conversation keeps the planner off the account's whole log.
    owner = calls if only.conversation_id is None else conversations
    query = _TRACES.where(owner.c.account_id == account_id)
    if only.tool is not None:
        id = _find_tool_id(conn, account_id, only.tool)
        by_name = calls.c.tool == _storable_name(only.tool)
        query = query.where(calls.c.tool_id == id if id else by_name)
    if only.tool_id is not None:
        query = query.where(calls.c.tool_id == only.tool_id)
    if only.waited is not None:
        waited = calls.c.waited_for.is_not(None)
        query = query.where(waited & (calls.c.outcome == "refused") if only.waited else ~waited)
    if only.outcome is not None:
        query = query.where(calls.c.outcome == only.outcome)
    if only.conversation_id is not None:
        query = query.where(conversations.c.uuid == only.conversation_id)
    return fetch_page(conn, query, calls.c.id, window, newest_first=True).map(_from_row)


def get_call(conn: sa.Connection, account_id: int, call_id: int) -> Trace:
    query = _TRACES.where(calls.c.account_id == account_id, calls.c.id == call_id)
    if (row := conn.execute(query).first()) is None:
        raise NotFound(f"There is no call {call_id}.")
    return _from_row(row)


def tool_ids_after(conn: sa.Connection, conversation_id: int, seq: int) -> dict[int, int | None]:
    """Return the tool of each of a conversation's later calls, by the call's position."""
    later = calls.c.conversation_id == conversation_id, calls.c.call_seq > seq
    return dict(conn.execute(sa.select(calls.c.call_seq, calls.c.tool_id).where(*later)).all())


def deleted_tools(conn: sa.Connection, account_id: int) -> dict[int, str]:
    """Return the slug in the latest call of each deleted tool that has calls, by the tool's id."""
    own = calls.c.account_id == account_id
    # It hops from one tool to the next in the index, where DISTINCT would read every call.
    lowest = sa.select(sa.func.min(calls.c.tool_id).label("id")).where(own)
    called = lowest.cte(recursive=True)
    following = lowest.where(calls.c.tool_id > called.c.id).scalar_subquery()
    called = called.union_all(sa.select(following).where(called.c.id.is_not(None)))
    names = sa.select(calls.c.tool).where(own, calls.c.tool_id == called.c.id)
    latest = names.order_by(calls.c.id.desc()).limit(1).scalar_subquery()
    gone = called.c.id.is_not(None), ~sa.exists().where(tools.c.id == called.c.id)
    return dict(conn.execute(sa.select(called.c.id, latest).where(*gone)).all())


def redact_traces(conn: sa.Connection, account_id: int, secrets: list[str]) -> None:
    """Take secrets out of the account's stored traces."""
    redactor, texts = Redactor(secrets), sa.cast(calls.c.attempts, sa.Text)
    for secret in secrets:
        # Its longest run of letters and digits is the same in every escaping.
        mark = max(re.findall(r"[A-Za-z0-9]+", secret), key=len, default="")
        found = sa.select(calls.c.id).filter_by(account_id=account_id).where(texts.contains(mark))
        for id in conn.scalars(found).all():
            row = conn.execute(sa.select(*calls.c["attempts", "model_sees"]).filter_by(id=id)).one()
            clean = {name: redactor.value(value) for name, value in row._asdict().items()}
            conn.execute(calls.update().filter_by(id=id).values(clean))


def _find_tool_id(conn: sa.Connection, account_id: int, slug: str) -> int | None:
    query = sa.select(tools.c.id).filter_by(account_id=account_id, slug=_storable_name(slug))
    return conn.execute(query).scalar()


def _storable_name(tool: str) -> str:
    """Clean a name from the model, since PostgreSQL indexes neither long text nor a NUL."""
    return tool[:_MAX_NAME].replace("\0", "\ufffd")


def _from_row(row: sa.Row[*tuple[Any, ...]]) -> Trace:
    values = {field.name: getattr(row, field.name) for field in fields(Trace)}
    values.update(conversation_id=row.uuid, attempts=[Attempt(**each) for each in row.attempts])
    values["rules"] = [RuleVerdict(**each) for each in row.rules]
    values["lookups"] = [
        LookupTrace(**each | {"attempt": each["attempt"] and Attempt(**each["attempt"])})
        for each in row.lookups
    ]
    return Trace(**values)


@dataclass(frozen=True)
class ToolStats:
    calls: int
    success_rate: float
    median_ms: int | None  # None if no request went out


def recent_stats(
    conn: sa.Connection, account_id: int, tool_ids: Iterable[int]
) -> dict[int, ToolStats]:
    """Return the statistics of each tool's latest calls, by its id, if any of them count."""
    return {id: stats for id in tool_ids if (stats := _tool_stats(conn, account_id, id))}


def _tool_stats(conn: sa.Connection, account_id: int, tool_id: int) -> ToolStats | None:
    its_own = COUNTED_CALLS.where(calls.c.account_id == account_id, calls.c.tool_id == tool_id)
    rows = conn.execute(its_own.order_by(calls.c.id.desc()).limit(RECENT_CALLS)).all()
    if not rows:
        return None
    durations = [row.duration_ms for row in rows if row.sent]
    rate = sum(row.outcome == "ok" for row in rows) / len(rows)
    return ToolStats(len(rows), rate, round(median(durations)) if durations else None)
