"""A browser's one stream: the account's news, and those of the conversations that it shows."""

import asyncio
import time
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query, Response

from deskhand.actions import review_queue
from deskhand.base import sse
from deskhand.base.errors import NotFound
from deskhand.base.jsontext import compact_json
from deskhand.console.inbox.names import name_of
from deskhand.console.shell.visit import Staff, Visit
from deskhand.conversations import feed, inbox, store
from deskhand.conversations.entries import Entry

router = APIRouter()

MAX_WATCHED = 20
_PAUSE_SECONDS = 1  # between two `inbox` events, however busy the account is
_DELTA_RECHECK_SECONDS = 1

Event = tuple[str, dict[str, object]]


@router.get("/events")
async def events(
    visit: Staff, watch: Annotated[list[UUID], Query(default_factory=list, max_length=MAX_WATCHED)]
) -> Response:
    return sse.respond(_merged(visit, [_account(visit), *(_watched(visit, id) for id in watch)]))


async def _merged(visit: Visit, sources: list[AsyncGenerator[Event]]) -> AsyncIterator[str]:
    """Ends with the first source, or with the login."""
    coming = {asyncio.ensure_future(anext(source, None)): source for source in sources}
    checked = 0.0
    try:
        while True:
            ready, _ = await asyncio.wait(coming, return_when=asyncio.FIRST_COMPLETED)
            for task in ready:
                source, event = coming.pop(task), task.result()
                if event is None:
                    if source is sources[0]:
                        return
                    continue
                name, data = event
                # Deltas come too fast to ask the database about each one.
                if name != "delta" or time.monotonic() - checked > _DELTA_RECHECK_SECONDS:
                    if not await visit.still_signed_in():
                        return
                    checked = time.monotonic()
                coming[asyncio.ensure_future(anext(source, None))] = source
                yield sse.event(name, compact_json(data))
    finally:
        for task in coming:
            task.cancel()


async def _account(visit: Visit) -> AsyncGenerator[Event]:
    db = visit.app.db
    with db.signals.listen(store.account_topic(visit.account_id)) as listener:
        while not db.signals.closed:
            held = (await db.read(review_queue.in_account, visit.actor)).held
            waiting = await db.read(inbox.count_waiting, visit.actor, held)
            newest = await db.read(inbox.newly_waiting, visit.actor, held)
            yield "inbox", {"waiting": waiting, "newest": [_notice(visit, each) for each in newest]}
            await _pause(visit)
            if not db.signals.closed:
                await listener.take(feed.HEARTBEAT_SECONDS)


async def _pause(visit: Visit) -> None:
    """Nothing is published on this topic, so only the server's stop cuts it short."""
    with visit.app.db.signals.listen("stopping") as listener:
        await listener.take(_PAUSE_SECONDS)


def _notice(visit: Visit, item: inbox.Item) -> dict[str, object]:
    conversation = item.conversation
    return {
        "conversation": str(conversation.uuid),
        "since": (conversation.waiting_since or conversation.updated_at).timestamp(),
        "title": visit._("{name} is waiting for staff", name=name_of(visit, conversation)),
        "text": item.excerpt,
    }


async def _watched(visit: Visit, id: UUID) -> AsyncGenerator[Event]:
    """`moved` only tells a page to fetch, since each page stands at its own position."""
    which = {"conversation": str(id)}
    try:
        conversation = await visit.app.db.read(store.find, visit.actor, id)
    except NotFound:
        return  # which must not end the stream for the other tabs
    yield "moved", {**which, "seq": conversation.last_seq, "reply": True}
    following = feed.follow(visit.app.db, conversation.id, conversation.last_seq)
    try:
        async with aclosing(following) as news:
            async for event in news:
                if isinstance(event, Entry):
                    yield "moved", {**which, "seq": event.seq, "reply": feed.is_reply(event)}
                elif isinstance(event, feed.Delta):
                    yield "delta", {**which, "text": event.text}
                elif isinstance(event, feed.Discard):
                    yield "discard", {**which}
    except NotFound:
        yield "erased", {**which}
