"""The list, a conversation beside it, and what staff do there."""

from functools import partial
from typing import Annotated, Any
from urllib.parse import urlencode
from uuid import UUID, uuid4

import sqlalchemy as sa
from fastapi import APIRouter, Depends, Query, Response
from pydantic import BaseModel

from deskhand.accounts.staff import list_staff
from deskhand.actions import review_queue
from deskhand.assistants.store import fields_of
from deskhand.base.errors import Conflict
from deskhand.base.fields import validated
from deskhand.base.paging import Window
from deskhand.channels.replies import outage_of, post_reply
from deskhand.channels.store import name_of_channel
from deskhand.console.inbox import events, transcript
from deskhand.console.inbox.names import name_of
from deskhand.console.shell.translation import marked
from deskhand.console.shell.visit import Staff, Visit
from deskhand.conversations import inbox, log, store
from deskhand.conversations.messages import NewMessage, NewNote, SeenSeq, post_note
from deskhand.conversations.ownership import ConversationChange, apply_change
from deskhand.conversations.search import MAX_QUERY_LENGTH, search

router = APIRouter(prefix="/inbox")
router.include_router(events.router)
router.include_router(transcript.router)

_WHOLE_TEAM = Window(limit=10_000)
Context = dict[str, Any]


class _Closing(BaseModel):
    seen_seq: SeenSeq


async def _held(visit: Staff) -> inbox.Held:
    return (await visit.app.db.read(review_queue.in_account, visit.actor)).held


Held = Annotated[inbox.Held, Depends(_held)]


async def _listing(
    visit: Staff,
    held: Held,
    view: inbox.View | None = None,
    q: Annotated[str, Query(max_length=MAX_QUERY_LENGTH)] = "",
    cursor: Annotated[str | None, Query(pattern=inbox.CURSOR)] = None,
) -> Context:
    db, q = visit.app.db, q.strip()
    waiting = await db.read(inbox.count_waiting, visit.actor, held)
    view = view or ("waiting" if waiting else "all")
    if q:
        page = await db.read(search, visit.actor, q, cursor)
    else:
        page = await db.read(inbox.list_view, visit.actor, view, cursor, held)
    shown = {name: value for name, value in (("view", view), ("q", q), ("cursor", cursor)) if value}
    return {
        "page": page,
        "held": held,
        "view": view,
        "q": q,
        "shown": shown,
        "query": urlencode(shown),
        "waiting": f"{waiting - 1}+" if waiting == inbox.MAX_COUNT else waiting,
        "name_of": partial(name_of, visit),
    }


async def _opened(visit: Staff, id: UUID, held: Held) -> Context:
    db = visit.app.db
    conversation = await db.read(store.find, visit.actor, id)
    return {
        "conversation": held[id].conversation if id in held else conversation,
        "assistant": (await db.read(fields_of, conversation.assistant_id)).name,
        "channel_name": await db.read(name_of_channel, conversation.channel_id),
        "outage": await db.read(outage_of, conversation),
        "team": (await db.read(list_staff, visit.account_id, _WHOLE_TEAM)).items,
        "name": name_of(visit, conversation),
    }


Listing = Annotated[Context, Depends(_listing)]
Opened = Annotated[Context, Depends(_opened)]


@router.get("")
async def show_inbox(visit: Staff, listing: Listing) -> Response:
    return visit.page("inbox/page.html", **listing, conversation=None, current=None)


@router.get("/list")
async def show_list(visit: Staff, listing: Listing, current: UUID | None = None) -> Response:
    return visit.page("inbox/list.html", **listing, current=current)


@router.get("/{id}")
async def show_conversation(visit: Staff, id: UUID, opened: Opened, listing: Listing) -> Response:
    return visit.page("inbox/page.html", **listing, **opened, current=id, client_id=uuid4())


@router.get("/{id}/state")
async def show_state(visit: Staff, opened: Opened) -> Response:
    return visit.page("inbox/state.html", **opened)


@router.get("/{id}/contact")
async def show_contact(visit: Staff, opened: Opened) -> Response:
    return visit.page("inbox/contact.html", **opened)


@router.get("/{id}/outage")
async def show_outage(visit: Staff, id: UUID) -> Response:
    conversation = await visit.app.db.read(store.find, visit.actor, id)
    return visit.page("inbox/outage.html", outage=await visit.app.db.read(outage_of, conversation))


@router.post("/{id}/write")
async def write(visit: Staff, id: UUID) -> Response:
    db, form = visit.app.db, await visit.form()
    conversation = await db.read(store.find, visit.actor, id)
    fields = {"text": form.get("text", ""), "client_id": form.get("client_id") or None}
    if form.get("kind") == "note":
        await db.write(post_note, conversation.id, validated(NewNote, fields), visit.actor.name)
    else:
        reply = validated(NewMessage, fields | {"author": "staff"})
        await db.write(post_reply, conversation.id, reply, visit.actor.name)
    return visit.done()


@router.post("/{id}/take-over")
async def take_over(visit: Staff, id: UUID) -> Response:
    return await _change(visit, id, owner="staff", assignee_id=visit.actor.staff_id)


@router.post("/{id}/hand-back")
async def hand_back(visit: Staff, id: UUID) -> Response:
    return await _change(visit, id, owner="assistant", assignee_id=None)


@router.post("/{id}/assign")
async def assign(visit: Staff, id: UUID) -> Response:
    return await _change(visit, id, assignee_id=(await visit.form()).get("assignee_id") or None)


@router.post("/{id}/close")
async def close(visit: Staff, id: UUID) -> Response:
    """Closing settles all that was asked, so it names the last message that the page knew of."""
    db, form = visit.app.db, await visit.form()
    seen = validated(_Closing, {"seen_seq": form.get("seen_seq") or None}).seen_seq
    conversation = await db.read(store.find, visit.actor, id)
    await db.write(_close, conversation.id, seen)
    return visit.done()


def _close(conn: sa.Connection, conversation_id: int, seen: int | None) -> None:
    conversation = store.lock(conn, conversation_id)
    if seen is not None and log.said_after(conn, conversation, seen):
        raise Conflict(marked("The customer has written again. Read that before you close."))
    apply_change(conn, conversation_id, ConversationChange(status="closed"))


@router.post("/{id}/reopen")
async def reopen(visit: Staff, id: UUID) -> Response:
    return await _change(visit, id, status="open", owner="staff")


async def _change(visit: Visit, id: UUID, **fields: Any) -> Response:
    conversation = await visit.app.db.read(store.find, visit.actor, id)
    await visit.app.db.write(apply_change, conversation.id, validated(ConversationChange, fields))
    return visit.done()
