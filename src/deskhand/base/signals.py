"""Publish and subscribe for change hints. A lost one only delays a reader of the database."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from deskhand.base.jsontext import JsonObject

_BACKLOG = 10_000  # a listener that stalls loses its oldest hints and does not fill the memory


class Listener:
    def __init__(self) -> None:
        self._payloads: deque[JsonObject | None] = deque(maxlen=_BACKLOG)
        self._arrived = asyncio.Event()

    def deliver(self, payload: JsonObject | None) -> None:
        self._payloads.append(payload)
        self._arrived.set()

    async def take(self, seconds: float) -> list[JsonObject | None]:
        """Return all hints that have arrived, in order. Wait up to `seconds` for the first."""
        if not self._payloads:
            timer = asyncio.get_running_loop().call_later(seconds, self._arrived.set)
            try:
                await self._arrived.wait()
            finally:
                timer.cancel()
        self._arrived.clear()
        payloads = list(self._payloads)
        self._payloads.clear()
        return payloads


class Signals:
    """The topics and their listeners. Use it only on the event loop."""

    def __init__(self) -> None:
        self._listeners: dict[str, set[Listener]] = {}
        self.closed = False
        self.forward: Callable[[str, JsonObject | None], None] | None = None  # to other servers

    def publish(self, topic: str, payload: JsonObject | None = None) -> None:
        """Deliver a hint to the listeners of this server."""
        for listener in self._listeners.get(topic, ()):
            listener.deliver(payload)

    def broadcast(self, topic: str, payload: JsonObject | None = None) -> None:
        """Publish on every server."""
        self.publish(topic, payload)
        if self.forward:
            self.forward(topic, payload)

    def wake_everyone(self) -> None:
        for topic in self._listeners:
            self.publish(topic)

    def close(self) -> None:
        """Wake all listeners so that open streams end, and the server can stop."""
        self.closed = True
        self.wake_everyone()

    @contextmanager
    def listen(self, topic: str) -> Iterator[Listener]:
        listener = Listener()
        listeners = self._listeners.setdefault(topic, set())
        listeners.add(listener)
        try:
            yield listener
        finally:
            listeners.remove(listener)
            if not listeners:
                del self._listeners[topic]
