"""Routes that feed <live-transcript>, for any conversation of the account or its playground."""

from typing import Annotated
from uuid import UUID

import sqlalchemy as sa
from fastapi import APIRouter, Query, Response
from fastapi.responses import RedirectResponse

from deskhand.actions.verdicts import waits_for
from deskhand.base.errors import NotFound
from deskhand.base.file_serving import INLINE_IMAGES
from deskhand.base.pagination import PageRequest
from deskhand.channels.messaging import deliveries
from deskhand.console.shell.context import ROOT, Staff
from deskhand.console.shell.translation import N_
from deskhand.conversations import store
from deskhand.conversations.log import read_transcript
from deskhand.tools.traces import TraceFilter, list_calls

router = APIRouter(prefix="/{id}")

Position = Annotated[int | None, Query(ge=0, lt=2**31)]


@router.get("/entries")
async def entries(
    ctx: Staff, id: UUID, after: Position = None, until: Position = None, unfold: bool = False
) -> Response:
    conversation = await ctx.db.read(store.find, ctx.actor, id)
    part = await ctx.db.read(read_transcript, conversation, after, until)
    troubles = await ctx.db.read(deliveries.list_undelivered, conversation)
    sending = await ctx.db.read(deliveries.is_sending, conversation.id)
    shown = {"part": part, "unfold": unfold, "troubles": troubles, "sending": sending}
    helpers = {"waits_for": waits_for, "inline_images": INLINE_IMAGES}
    return ctx.render("inbox/entries.html", conversation=conversation, **helpers, **shown)


@router.get("/calls/{seq}")
async def trace(ctx: Staff, id: UUID, seq: int) -> Response:
    trace_id = await ctx.db.read(_trace_id, ctx.account_id, id, seq)
    return RedirectResponse(f"{ROOT}/calls/{trace_id}", 303)


def _trace_id(conn: sa.Connection, account_id: int, id: UUID, seq: int) -> int:
    window = PageRequest()
    while True:
        page = list_calls(conn, account_id, TraceFilter(conversation_id=id), window)
        for each in page.items:
            if each.call_seq == seq:
                return each.id
        if page.next is None:
            raise NotFound(N_("This call has no trace."))
        window = PageRequest(int(page.next))
