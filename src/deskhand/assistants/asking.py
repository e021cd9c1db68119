"""Asks the model. This is the one place where a request to it is tried again."""

import asyncio
import time

from deskhand.base.errors import UpstreamError
from deskhand.conversations.feed import Draft
from deskhand.llm.seam import Model, ModelReply, ModelRequest

_PAUSES = (0.5, 2.0)
_PATIENCE_SECONDS = 30  # after this, the customer is better served by a person


async def ask(model: Model, request: ModelRequest, draft: Draft | None) -> ModelReply:
    """Without a draft, the reply is not streamed."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    pauses = list(_PAUSES)
    while True:
        try:
            return await model.respond(request, draft.add if draft else lambda _: None)
        except UpstreamError as error:
            if draft:
                draft.discard()
            if error.permanent or not pauses:
                raise
            pause = max(pauses.pop(0), error.retry_after or 0)
            if time.monotonic() + pause > deadline:
                raise
            await asyncio.sleep(pause)
