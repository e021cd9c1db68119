"""Tells a customer, once, that the answer is taking longer. The turn goes on."""

import math
import time

import sqlalchemy as sa

from deskhand.assistants.turn_state import TurnState
from deskhand.base import clock
from deskhand.base.db import Database
from deskhand.conversations import log, store
from deskhand.conversations.entries import Message
from deskhand.conversations.phrasebook import load_phrasebook

_GRACE = 0.2  # the share of the time that a model gets even if a slow tool has used up the rest


class DelayNotice:
    """The notice for a turn, which is due `seconds` after the customer began to wait. 0: never."""

    def __init__(self, db: Database, state: TurnState, seconds: float) -> None:
        self._db = db
        self._state = state
        self._seconds = seconds

    def due_at(self) -> float:
        """Return the monotonic time at which to send it, for a request that starts now."""
        if not self._seconds:
            return math.inf
        waited = max((clock.now() - self._state.began_at).total_seconds(), 0)
        return time.monotonic() + max(self._seconds - waited, self._seconds * _GRACE)

    async def send(self) -> None:
        seen = self._state.conversation
        await self._db.write(_append_notice, seen.id, seen.answered_seq)


def _append_notice(conn: sa.Connection, conversation_id: int, answered_seq: int) -> None:
    conversation, once = store.lock(conn, conversation_id), f"delay:{answered_seq}"
    still_waits = conversation.awaits_assistant and conversation.answered_seq == answered_seq
    if still_waits and not log.find_seq(conn, conversation_id, once):
        text = load_phrasebook(conn, conversation_id).say("taking_longer")
        log.append(conn, conversation_id, Message("system", text, interim=True), once)
