"""The record of writes. One is entered before it is sent, so a crash cannot send it again."""

import hashlib
import unicodedata
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

import sqlalchemy as sa

from deskhand.actions.tables import actions
from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Outcome


@dataclass(frozen=True)
class Action:
    id: int
    call_seq: int
    outcome: Outcome | None  # None while it is under way, and after a crash
    idempotency_key: str


_ACTIONS = sa.select(actions.c.id, actions.c.call_seq, actions.c.outcome, actions.c.idempotency_key)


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
    conn: sa.Connection,
    conversation: Conversation,
    call_seq: int,
    tool: str,
    arguments: JsonObject,
    key: str | None = None,
) -> Action:
    values = {
        "account_id": conversation.account_id,
        "conversation_id": conversation.id,
        "call_seq": call_seq,
        "tool": tool,
        "arguments": arguments,
        "fingerprint": fingerprint(arguments),
        "idempotency_key": key or str(uuid4()),
    }
    insert = actions.insert().returning(*_ACTIONS.selected_columns)
    return Action(*conn.execute(insert, values).one())


def of_call(conn: sa.Connection, conversation_id: int, call_seq: int) -> Action | None:
    row = conn.execute(
        _ACTIONS.filter_by(conversation_id=conversation_id, call_seq=call_seq)
    ).first()
    return Action(*row) if row else None


def latest_twin(
    conn: sa.Connection, conversation: Conversation, tool: str, arguments: JsonObject
) -> Action | None:
    """The newest equal write in this conversation."""
    twins = _ACTIONS.filter_by(
        conversation_id=conversation.id, tool=tool, fingerprint=fingerprint(arguments)
    )
    row = conn.execute(twins.order_by(actions.c.call_seq.desc())).first()
    return Action(*row) if row else None


def between(conn: sa.Connection, conversation_id: int, after: int, before: int) -> list[Action]:
    query = _ACTIONS.filter_by(conversation_id=conversation_id).where(
        actions.c.call_seq > after, actions.c.call_seq < before
    )
    return [Action(*row) for row in conn.execute(query.order_by(actions.c.call_seq))]


def close(conn: sa.Connection, conversation_id: int, call_seq: int, outcome: Outcome) -> None:
    action = actions.update().filter_by(conversation_id=conversation_id, call_seq=call_seq)
    conn.execute(action.values(outcome=outcome))
