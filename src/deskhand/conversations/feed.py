"""Follows a conversation as it grows: stored entries, and the text of a reply being written."""

import time
from collections.abc import AsyncGenerator, Callable
from dataclasses import dataclass

import sqlalchemy as sa

from deskhand.base.db import Database, T, quick
from deskhand.base.signals import Signals
from deskhand.conversations import log, store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Entry, Message

# How soon a follower sees what another process wrote, and proxies see a sign of life.
HEARTBEAT_SECONDS = 15
_FIRST_LOOK_SECONDS = 2  # in case the answer came before anybody listened


@dataclass(frozen=True)
class Delta:
    """A piece of a reply being written. The finished message replaces it, or a Discard drops it."""

    text: str
    saw: int  # the log's position when the model was asked


class Discard:
    """The deltas so far are void."""


class Heartbeat:
    """Nothing has happened for a while."""


FeedEvent = Entry | Delta | Discard | Heartbeat
Guard = Callable[[sa.Connection], object]


class ReplyDraft:
    """Broadcasts a reply while the model writes it, for the log as it stood at `saw`."""

    def __init__(self, signals: Signals, conversation_id: int, saw: int) -> None:
        self._signals = signals
        self._topic = store.topic(conversation_id)
        self._saw = saw

    def add(self, text: str) -> None:
        self._signals.broadcast(self._topic, {"delta": text, "saw": self._saw})

    def discard(self) -> None:
        self._signals.broadcast(self._topic, {"discard": True})


async def follow(
    db: Database, conversation_id: int, after: int, guard: Guard = lambda _: None
) -> AsyncGenerator[FeedEvent]:
    """Yield the entries past `after`, and then each new entry and delta as it comes.

    It ends only when the server stops or `guard` raises. The guard runs with each read of the log.
    """
    with db.signals.listen(store.topic(conversation_id)) as listener:
        listener.deliver(None)
        drafting = silent = False
        answered = 0
        while not db.signals.closed:
            hints = await listener.take(HEARTBEAT_SECONDS)
            if not hints:
                yield Heartbeat()
            for hint in hints or [None]:
                if hint is None:
                    conversation, entries = await db.read(_read_new, conversation_id, after, guard)
                    silent, answered = (
                        not conversation.assistant_may_speak,
                        conversation.answered_seq,
                    )
                    replaced = any(is_reply(entry) for entry in entries)
                    if drafting and not replaced and not conversation.awaits_assistant:
                        yield Discard()
                    drafting = drafting and not replaced and conversation.awaits_assistant
                    for entry in entries:
                        after = entry.seq
                        yield entry
                    if entries and after < conversation.last_seq:
                        listener.deliver(None)
                # A slow follower may have read the finished reply before it comes to the deltas.
                elif "delta" in hint and not silent and hint["saw"] > answered:
                    drafting = True
                    yield Delta(hint["delta"], hint["saw"])
                elif "discard" in hint and drafting:
                    drafting = False
                    yield Discard()


def is_reply(entry: Entry) -> bool:
    return isinstance(entry.body, Message) and entry.body.step is not None


@quick
def _read_new(
    conn: sa.Connection, conversation_id: int, after: int, guard: Guard
) -> tuple[Conversation, list[Entry]]:
    guard(conn)
    conversation = store.load(conn, conversation_id)
    count = min(conversation.last_seq - after, log.PAGE_SIZE)
    return conversation, log.read(conn, conversation_id, after, count) if count > 0 else []


async def wait_until_answered(db: Database, conversation_id: int, seconds: float) -> None:
    await read_when_answered(db, conversation_id, seconds, lambda _: None)


async def read_when_answered(
    db: Database,
    conversation_id: int,
    seconds: float,
    read: Callable[[sa.Connection], T],
    just_asked: bool = False,
) -> T:
    """Wait up to `seconds` until the assistant has nothing left to do, and then `read`."""

    @quick
    def read_if_answered(conn: sa.Connection) -> list[T]:
        return [] if store.awaits_assistant(conn, conversation_id) else [read(conn)]

    deadline = time.monotonic() + seconds
    with db.signals.listen(store.state_topic(conversation_id)) as listener:
        if just_asked:
            await listener.take(min(seconds, _FIRST_LOOK_SECONDS))
        while time.monotonic() < deadline and not db.signals.closed:
            for result in await db.read(read_if_answered):
                return result
            if not db.signals.closed:
                await listener.take(min(deadline - time.monotonic(), HEARTBEAT_SECONDS))
    return await db.read(read)
