"""A browser's one stream of server-sent events, for its inbox and the conversations it shows."""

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
from deskhand.console.shell.context import RequestContext, Staff
from deskhand.conversations import feed, inbox, store
from deskhand.conversations.entries import Entry

router = APIRouter()

MAX_WATCHED = 20
_PAUSE_SECONDS = 1  # between two `inbox` events, however busy the account is
_DELTA_RECHECK_SECONDS = 1

Event = tuple[str, dict[str, object]]


@router.get("/events")
async def events(
    ctx: Staff, watch: Annotated[list[UUID], Query(default_factory=list, max_length=MAX_WATCHED)]
) -> Response:
    watched = [_conversation_events(ctx, id) for id in watch]
    return sse.respond(_merge(ctx, [_account_events(ctx), *watched]))


async def _merge(ctx: RequestContext, sources: list[AsyncGenerator[Event]]) -> AsyncIterator[str]:
    """Yield the events of all sources, until the first source or the login ends."""
    pending = {asyncio.ensure_future(anext(source, None)): source for source in sources}
    checked = 0.0
    try:
        while True:
            ready, _ = await asyncio.wait(pending, return_when=asyncio.FIRST_COMPLETED)
            for task in ready:
                source, event = pending.pop(task), task.result()
                if event is None:
                    if source is sources[0]:
                        return
                    continue
                name, data = event
                # Deltas come too fast to ask the database about each one.
                if name != "delta" or time.monotonic() - checked > _DELTA_RECHECK_SECONDS:
                    if not await ctx.still_signed_in():
                        return
                    checked = time.monotonic()
                pending[asyncio.ensure_future(anext(source, None))] = source
                yield sse.event(name, compact_json(data))
    finally:
        for task in pending:
            task.cancel()


async def _account_events(ctx: RequestContext) -> AsyncGenerator[Event]:
    db = ctx.db
    with db.signals.listen(store.account_topic(ctx.account_id)) as listener:
        while not db.signals.closed:
            undecided = (await db.read(review_queue.load_for_account, ctx.actor)).undecided
            waiting = await db.read(inbox.count_waiting, ctx.actor, undecided)
            newest = await db.read(inbox.newly_waiting, ctx.actor, undecided)
            notifications = [_notification(ctx, each) for each in newest]
            yield "inbox", {"waiting": waiting, "newest": notifications}
            with db.signals.listen("stopping") as pause:  # never published: only a stop wakes it
                await pause.take(_PAUSE_SECONDS)
            if not db.signals.closed:
                await listener.take(feed.HEARTBEAT_SECONDS)


def _notification(ctx: RequestContext, item: inbox.InboxItem) -> dict[str, object]:
    conversation = item.conversation
    return {
        "conversation": str(conversation.uuid),
        "since": (conversation.waiting_since or conversation.updated_at).timestamp(),
        "title": ctx._("{name} is waiting for staff", name=ctx.contact_name(conversation)),
        "text": item.excerpt,
    }


async def _conversation_events(ctx: RequestContext, id: UUID) -> AsyncGenerator[Event]:
    """Yield a conversation's events. `moved` makes a page fetch from its position."""
    which = {"conversation": str(id)}
    try:
        conversation = await ctx.db.read(store.find, ctx.actor, id)
    except NotFound:
        return  # which must not end the stream for the other tabs
    yield "moved", {**which, "seq": conversation.last_seq, "reply": True}
    following = feed.follow(ctx.db, conversation.id, conversation.last_seq)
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
