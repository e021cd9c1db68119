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
    conn: sa.Connection, conversation: Conversation, call_seq: int, tool: str, arguments: JsonObject
) -> Action:
    values = {
        "account_id": conversation.account_id,
        "conversation_id": conversation.id,
        "call_seq": call_seq,
        "tool": tool,
        "arguments": arguments,
        "fingerprint": fingerprint(arguments),
        "idempotency_key": str(uuid4()),
    }
    insert = actions.insert().returning(*_ACTIONS.selected_columns)
    return Action(*conn.execute(insert, values).one())


def of_call(conn: sa.Connection, conversation_id: int, call_seq: int) -> Action | None:
    row = conn.execute(
        _ACTIONS.filter_by(conversation_id=conversation_id, call_seq=call_seq)
    ).first()
    return Action(*row) if row else None


def same_in_this_turn(
    conn: sa.Connection, conversation: Conversation, tool: str, arguments: JsonObject
) -> Action | None:
    """An equal write that took effect, or may have."""
    query = _ACTIONS.filter_by(
        conversation_id=conversation.id, tool=tool, fingerprint=fingerprint(arguments)
    ).where(
        actions.c.call_seq > conversation.answered_seq, actions.c.outcome.in_(("ok", "unknown"))
    )
    row = conn.execute(query).first()
    return Action(*row) if row else None


def close(conn: sa.Connection, conversation_id: int, call_seq: int, outcome: Outcome) -> None:
    action = actions.update().filter_by(conversation_id=conversation_id, call_seq=call_seq)
    conn.execute(action.values(outcome=outcome))
