"""The record of writes. One is entered before it is sent, so a crash cannot send it again."""

import hashlib
import unicodedata
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any
from uuid import uuid4

import sqlalchemy as sa

from deskhand.actions.calls import ValidCall
from deskhand.actions.tables import actions
from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.conversations import log
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Outcome, Resolution, ToolResult
from deskhand.tools.interface import Result


@dataclass(frozen=True)
class Action:
    """One thing to be done, under one key, however often it is tried."""

    id: int
    call_seq: int  # of the latest attempt
    title: str
    arguments: JsonObject
    outcome: Outcome | None  # None while it is under way, and after a crash
    idempotency_key: str
    doubted: bool
    resolution: Resolution | None

    @property
    def unsettled(self) -> bool:
        return self.outcome in (None, "unknown")


_ACTIONS = sa.select(*(actions.c[field.name] for field in fields(Action)))
_OF_CALL = _ACTIONS.where(
    actions.c.conversation_id == sa.bindparam("conversation"),
    actions.c.call_seq == sa.bindparam("seq"),
)


def fingerprint(arguments: JsonObject) -> str:
    return hashlib.sha256(compact_json(_canonical(arguments), sort_keys=True).encode()).hexdigest()


def _canonical(value: Any) -> Any:
    """Without the differences that mean nothing: 2.0 for 2, null for absent, space around text."""
    match value:
        case dict():
            return {name: _canonical(item) for name, item in value.items() if item is not None}
        case list():
            return [_canonical(item) for item in value]
        case float() if value.is_integer():
            return int(value)
        case str():
            return unicodedata.normalize("NFC", value.strip())
    return value


def enter(
    conn: sa.Connection, conversation: Conversation, call: ValidCall, arguments: JsonObject
) -> str:
    """Gives the new action's key."""
    values = {
        "account_id": conversation.account_id,
        "conversation_id": conversation.id,
        "call_seq": call.seq,
        "tool": call.spec.name,
        "tool_id": call.policy.tool_id,
        "title": call.spec.title,
        "arguments": arguments,
        "fingerprint": fingerprint(arguments),
        "idempotency_key": (key := str(uuid4())),
    }
    conn.execute(actions.insert(), values)
    return key


def enter_again(conn: sa.Connection, action: Action, call_seq: int) -> str:
    attempt = {"call_seq": call_seq, "outcome": None, "doubted": action.unsettled}
    conn.execute(actions.update().filter_by(id=action.id).values(attempt))
    return action.idempotency_key


def close(conn: sa.Connection, action_id: int, outcome: Outcome) -> None:
    # What is unknown once more can be settled once more.
    reopened = {"resolution": None, "settled_by": None} if outcome == "unknown" else {}
    conn.execute(actions.update().filter_by(id=action_id).values(outcome=outcome, **reopened))


def load(conn: sa.Connection, action_id: int) -> Action:
    return Action(*conn.execute(_ACTIONS.filter_by(id=action_id)).one())


def of_call(conn: sa.Connection, conversation_id: int, call_seq: int) -> Action | None:
    row = conn.execute(_OF_CALL, {"conversation": conversation_id, "seq": call_seq}).first()
    return Action(*row) if row else None


def latest_identical_write(
    conn: sa.Connection, call: ValidCall, arguments: JsonObject
) -> Action | None:
    equal = actions.c.fingerprint == fingerprint(arguments)
    return _newest(conn, _same_tool(call), equal)


def unsettled(conn: sa.Connection, call: ValidCall) -> Action | None:
    doubtful = actions.c.outcome.is_(None) | (actions.c.outcome == "unknown")
    return _newest(conn, _same_tool(call), doubtful)


def count_since(conn: sa.Connection, call: ValidCall, moment: datetime) -> int:
    query = sa.select(sa.func.count()).where(_same_tool(call), actions.c.created_at > moment)
    return conn.execute(query).scalar_one()


def just_done(conn: sa.Connection, conversation: Conversation, action: Action) -> bool:
    """Return whether the action succeeded in this turn, and is still the customer's last wish.

    It is not if another write followed and the customer then wrote again, as in 2, 3, "no, 2".
    """
    if action.outcome != "ok" or action.resolution == "done":
        return False
    return action.call_seq > conversation.answered_seq and not _newest(
        conn,
        actions.c.conversation_id == conversation.id,
        actions.c.outcome == "ok",
        actions.c.call_seq > action.call_seq,
        actions.c.call_seq < conversation.due_seq,
    )


def stored_result(conn: sa.Connection, conversation_id: int, call_seq: int) -> Result | None:
    seq = log.stored_as(conn, conversation_id, ToolResult.once(call_seq))
    for entry in log.read(conn, conversation_id, seq - 1, limit=1) if seq else ():
        if isinstance(entry.body, ToolResult):
            return Result(entry.body.outcome, entry.body.text, entry.body.prose)
    return None


def _same_tool(call: ValidCall) -> sa.ColumnElement[bool]:
    """By id or by name, so that neither renaming a tool nor making it anew forgets its writes."""
    tool = (actions.c.tool_id == call.policy.tool_id) | (actions.c.tool == call.spec.name)
    return (actions.c.conversation_id == call.conversation_id) & tool


def _newest(conn: sa.Connection, *conditions: sa.ColumnElement[bool]) -> Action | None:
    query = _ACTIONS.where(*conditions).order_by(actions.c.call_seq.desc()).limit(1)
    row = conn.execute(query).first()
    return Action(*row) if row else None
