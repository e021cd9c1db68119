"""Carries signals between servers, by LISTEN and NOTIFY."""

import asyncio
import json
from collections import deque
from collections.abc import Iterator
from uuid import uuid4

from deskhand.base.jsontext import JsonObject
from deskhand.base.postgres.database import PostgresDatabase

_CHANNEL = "deskhand_signals"
_PIECE = 7000  # NOTIFY takes 8,000 bytes
_GATHER_SECONDS = 0.02  # a reply's many small pieces travel together
_BACKLOG = 10_000


class SignalRelay:
    def __init__(self, db: PostgresDatabase) -> None:
        self._db = db
        self._name = uuid4().hex
        self._waiting: deque[tuple[str, JsonObject | None]] = deque(maxlen=_BACKLOG)
        self._arrived = asyncio.Event()
        db.signals.forward = self._enqueue

    def _enqueue(self, topic: str, payload: JsonObject | None) -> None:
        self._waiting.append((topic, payload))
        self._arrived.set()

    async def send(self) -> None:
        async with await self._db.connect() as conn:
            while await self._arrived.wait():
                self._arrived.clear()
                batch = json.dumps(list(self._waiting), separators=(",", ":"))
                self._waiting.clear()
                notify = "SELECT pg_notify(%s, piece) FROM unnest(%s::text[]) AS piece"
                await conn.execute(notify, [_CHANNEL, list(self._pieces(batch))])
                await asyncio.sleep(_GATHER_SECONDS)

    def _pieces(self, batch: str) -> Iterator[str]:
        """Split a batch into payloads, numbered since PostgreSQL would merge equal ones.

        Those of one transaction arrive together and in order.
        """
        starts = range(0, len(batch), _PIECE)
        for number, start in enumerate(starts, 1):
            yield f"{self._name} {len(starts) - number} {batch[start : start + _PIECE]}"

    async def receive(self) -> None:
        async with await self._db.connect() as conn:
            await conn.execute(f"LISTEN {_CHANNEL}")
            self._db.signals.wake_everyone()  # for what was missed without a connection
            batch = ""
            async for notification in conn.notifies():
                sender, remaining, piece = notification.payload.split(" ", 2)
                if sender == self._name:
                    continue
                batch += piece
                if remaining == "0":
                    for topic, payload in json.loads(batch):
                        self._db.signals.publish(topic, payload)
                    batch = ""
