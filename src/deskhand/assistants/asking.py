"""Asks the model. This is the one place where a request to it is tried again."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from deskhand.assistants.commit import Proposal, is_overtaken
from deskhand.base import metrics, retry
from deskhand.base.db import Database
from deskhand.base.errors import UpstreamError
from deskhand.conversations import store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.feed import HEARTBEAT_SECONDS, Draft
from deskhand.llm.interface import Model, ModelReply, ModelRequest


async def ask(model: Model, request: ModelRequest, draft: Draft | None) -> ModelReply:
    """Without a draft, the reply is not streamed."""

    async def attempt() -> ModelReply:
        try:
            with metrics.MODEL_SECONDS.time():
                return await model.respond(request, draft.add if draft else lambda _: None)
        except UpstreamError:
            if draft:
                draft.discard()
            raise

    reply = await retry.MODEL_REQUEST.run(attempt)
    metrics.TOKENS.labels("input").inc(reply.usage.input_tokens)
    metrics.TOKENS.labels("output").inc(reply.usage.output_tokens)
    return reply


async def unless_overtaken(
    db: Database, seen: Conversation, insist: bool, proposing: Coroutine[Any, Any, Proposal]
) -> Proposal | None:
    """Stops the model as soon as its reply is of no use, since a caller cannot wait for its end."""

    async def watch() -> None:
        with db.signals.listen(store.topic(seen.id)) as listener:
            while not await db.read(is_overtaken, seen.id, seen.last_seq, insist):
                while (hints := await listener.take(HEARTBEAT_SECONDS)) and all(hints):
                    pass  # only deltas

    tasks = work, watcher = asyncio.create_task(proposing), asyncio.create_task(watch())
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    if work in done:
        return work.result()
    watcher.result()
    return None
