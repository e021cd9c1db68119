"""Routes that list conversations, and by which staff reply, take over, assign and close."""

from typing import Annotated, Any
from urllib.parse import urlencode
from uuid import UUID, uuid4

import sqlalchemy as sa
from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from deskhand.accounts.staff import list_staff
from deskhand.actions import review_queue
from deskhand.assistants.store import get_assistant_fields
from deskhand.assistants.suggestions import suggest_reply
from deskhand.base.errors import Conflict, Invalid
from deskhand.base.jsontext import JsonObject
from deskhand.base.pagination import PageRequest
from deskhand.base.validation import validated
from deskhand.channels.messaging.deliveries import carries_files, get_outage, post_reply
from deskhand.channels.rendering import strip_markdown
from deskhand.channels.store import get_channel_name
from deskhand.console.inbox import events, transcript
from deskhand.console.shell.context import RequestContext, Staff
from deskhand.console.shell.translation import N_
from deskhand.conversations import attachments, inbox, log, store
from deskhand.conversations.messages import NewNote, SeenSeq, post_note, validated_message
from deskhand.conversations.ownership import ConversationChange, apply_change
from deskhand.conversations.search import MAX_QUERY_LENGTH, search

router = APIRouter(prefix="/inbox")
router.include_router(events.router)
router.include_router(transcript.router)

_WHOLE_TEAM = PageRequest(limit=10_000)
TemplateVars = dict[str, Any]


class _CloseForm(BaseModel):
    seen_seq: SeenSeq


async def _undecided(ctx: Staff) -> inbox.UndecidedItems:
    return (await ctx.db.read(review_queue.load_for_account, ctx.actor)).undecided


Undecided = Annotated[inbox.UndecidedItems, Depends(_undecided)]


async def _listing(
    ctx: Staff,
    undecided: Undecided,
    view: inbox.View | None = None,
    q: Annotated[str, Query(max_length=MAX_QUERY_LENGTH)] = "",
    cursor: Annotated[str | None, Query(pattern=inbox.CURSOR)] = None,
) -> TemplateVars:
    db, q = ctx.db, q.strip()
    waiting = await db.read(inbox.count_waiting, ctx.actor, undecided)
    view = view or ("waiting" if waiting else "all")
    if q:
        page = await db.read(search, ctx.actor, q, cursor)
    else:
        page = await db.read(inbox.list_view, ctx.actor, view, cursor, undecided)
    shown = {name: value for name, value in (("view", view), ("q", q), ("cursor", cursor)) if value}
    return {
        "page": page,
        "undecided": undecided,
        "view": view,
        "q": q,
        "shown": shown,
        "query": urlencode(shown),
        "waiting": f"{waiting - 1}+" if waiting == inbox.MAX_COUNT else waiting,
    }


async def _open_conversation(ctx: Staff, id: UUID, undecided: Undecided) -> TemplateVars:
    conversation = await ctx.db.read(store.find, ctx.actor, id)
    return {
        "conversation": undecided[id].conversation if id in undecided else conversation,
        "assistant": (await ctx.db.read(get_assistant_fields, conversation.assistant_id)).name,
        "channel_name": await ctx.db.read(get_channel_name, conversation.channel_id),
        "outage": await ctx.db.read(get_outage, conversation),
        "team": (await ctx.db.read(list_staff, ctx.account_id, _WHOLE_TEAM)).items,
        "name": ctx.contact_name(conversation),
    }


Listing = Annotated[TemplateVars, Depends(_listing)]
Opened = Annotated[TemplateVars, Depends(_open_conversation)]


@router.get("")
async def show_inbox(ctx: Staff, listing: Listing) -> Response:
    return ctx.render("inbox/page.html", **listing, conversation=None, current=None)


@router.get("/list")
async def show_list(ctx: Staff, listing: Listing, current: UUID | None = None) -> Response:
    return ctx.render("inbox/list.html", **listing, current=current)


@router.get("/{id}")
async def show_conversation(ctx: Staff, id: UUID, opened: Opened, listing: Listing) -> Response:
    composer = {
        "client_id": uuid4(),
        "limits": attachments,
        "carries_files": await ctx.db.read(carries_files, opened["conversation"]),
    }
    return ctx.render("inbox/page.html", **listing, **opened, **composer, current=id)


@router.get("/{id}/state")
async def show_state(ctx: Staff, opened: Opened) -> Response:
    return ctx.render("inbox/state.html", **opened)


@router.get("/{id}/contact")
async def show_contact(ctx: Staff, opened: Opened) -> Response:
    return ctx.render("inbox/contact.html", **opened)


@router.get("/{id}/outage")
async def show_outage(ctx: Staff, id: UUID) -> Response:
    conversation = await ctx.db.read(store.find, ctx.actor, id)
    outage = await ctx.db.read(get_outage, conversation)
    return ctx.render("inbox/outage.html", outage=outage, conversation=conversation)


@router.post("/{id}/write")
async def write(ctx: Staff, id: UUID) -> Response:
    db = ctx.db
    conversation = await db.read(store.find, ctx.actor, id)

    async def read_plain(_: Request) -> JsonObject:
        return dict(await ctx.form())

    opening = attachments.open_message(ctx.request, ctx.app.uploads_in_memory, read_plain)
    async with opening as (form, files):
        fields = {"text": form.get("text", ""), "client_id": form.get("client_id") or None}
        if form.get("kind") == "note":
            if files:
                raise Invalid(N_("A note cannot carry files."), field="file")
            await db.write(post_note, conversation.id, validated(NewNote, fields), ctx.actor.name)
        else:
            reply = validated_message(fields | {"author": "staff"}, files)
            await db.write(post_reply, conversation.id, reply, ctx.actor.name, files)
    return ctx.done()


@router.post("/{id}/suggestion")
async def suggest(ctx: Staff, id: UUID) -> Response:
    suggestion = await suggest_reply(ctx.app, ctx.actor, id, strip_markdown)
    details = ctx.html("inbox/suggestion.html", suggestion=suggestion)
    return JSONResponse({"text": suggestion.text, "details": details})


@router.post("/{id}/take-over")
async def take_over(ctx: Staff, id: UUID) -> Response:
    return await _change(ctx, id, owner="staff", assignee_id=ctx.actor.staff_id)


@router.post("/{id}/hand-back")
async def hand_back(ctx: Staff, id: UUID) -> Response:
    return await _change(ctx, id, owner="assistant", assignee_id=None)


@router.post("/{id}/assign")
async def assign(ctx: Staff, id: UUID) -> Response:
    return await _change(ctx, id, assignee_id=(await ctx.form()).get("assignee_id") or None)


@router.post("/{id}/close")
async def close(ctx: Staff, id: UUID) -> Response:
    """Close a conversation, unless the customer has written since the page's last message."""
    db, form = ctx.db, await ctx.form()
    seen = validated(_CloseForm, {"seen_seq": form.get("seen_seq") or None}).seen_seq
    conversation = await db.read(store.find, ctx.actor, id)
    await db.write(_close, conversation.id, seen)
    return ctx.done()


def _close(conn: sa.Connection, conversation_id: int, seen: int | None) -> None:
    conversation = store.lock(conn, conversation_id)
    if seen is not None and log.customer_texts_after(conn, conversation, seen):
        raise Conflict(N_("The customer has written again. Read that before you close."))
    apply_change(conn, conversation_id, ConversationChange(status="closed"))


@router.post("/{id}/reopen")
async def reopen(ctx: Staff, id: UUID) -> Response:
    return await _change(ctx, id, status="open", owner="staff")


async def _change(ctx: RequestContext, id: UUID, **fields: Any) -> Response:
    conversation = await ctx.db.read(store.find, ctx.actor, id)
    await ctx.db.write(apply_change, conversation.id, validated(ConversationChange, fields))
    return ctx.done()
