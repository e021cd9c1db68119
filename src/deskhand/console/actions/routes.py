"""What staff decide about writes, on a page of its own and within a conversation."""

from functools import partial
from typing import Annotated, Any
from uuid import UUID

from fastapi import APIRouter, Path, Query, Response

from deskhand.actions import decisions, review_queue, unknown_outcomes
from deskhand.actions.approvals import find as find_approval
from deskhand.assistants.toolbox import tool_finder
from deskhand.base.errors import Forbidden
from deskhand.base.fields import validated
from deskhand.base.paging import Window
from deskhand.console.inbox.names import name_of
from deskhand.console.shell.translation import marked
from deskhand.console.shell.visit import Staff, Visit
from deskhand.conversations import store
from deskhand.conversations.conversation import Conversation

router = APIRouter(prefix="/actions")

PathId = Annotated[int, Path(ge=1, lt=2**63)]
Cursor = Annotated[int | None, Query(ge=1, lt=2**63)]


@router.get("")
async def show(visit: Staff, cursor: Cursor = None) -> Response:
    return visit.page("actions/page.html", **await _lists(visit, cursor))


@router.get("/lists")
async def show_lists(visit: Staff, cursor: Cursor = None) -> Response:
    return visit.page("actions/lists.html", **await _lists(visit, cursor))


async def _lists(visit: Visit, cursor: int | None) -> dict[str, Any]:
    db = visit.app.db
    queue = await db.read(review_queue.in_account, visit.actor)
    return {
        **await _with_cards(visit, queue),
        "page": await db.read(unknown_outcomes.list_writes, visit.account_id, Window(cursor)),
        "cursor": cursor,
        "name_of": partial(name_of, visit),
    }


async def _with_cards(visit: Visit, queue: review_queue.ReviewQueue) -> dict[str, Any]:
    cards = await visit.app.db.read(review_queue.cards, tool_finder(visit.app), queue.approvals)
    return {"queue": queue, "requests": cards}


@router.get("/in/{id}")
async def show_in_conversation(visit: Staff, id: UUID) -> Response:
    conversation = await visit.app.db.read(store.find, visit.actor, id)
    queue = await visit.app.db.read(review_queue.in_conversation, conversation)
    return visit.page(
        "actions/in_conversation.html",
        conversation=conversation,
        plays_customer=_plays_customer(visit, conversation),
        **await _with_cards(visit, queue),
    )


@router.post("/approvals/{id}")
async def decide(visit: Staff, id: PathId) -> Response:
    db, form = visit.app.db, await visit.form()
    decision = validated(decisions.Decision, {k: form.get(k) for k in ("decision", "seen_seq")})
    yes, tool_for = decision.decision == "approve", tool_finder(visit.app)
    approval = await db.read(find_approval, visit.actor, id)
    if approval.by == "staff":
        await db.write(decisions.decide, tool_for, visit.actor, id, decision)
    elif _plays_customer(visit, await db.read(store.load, approval.conversation_id)):
        await db.write(decisions.decide_as_customer, approval.conversation_id, id, yes)
    else:
        raise Forbidden(marked("Only the customer can answer this."))
    said = marked("Approved: {title}") if yes else marked("Declined: {title}")
    return visit.done(toast=visit._(said, title=approval.title) if approval.by == "staff" else None)


@router.post("/{id}/settle")
async def settle(visit: Staff, id: PathId) -> Response:
    form = await visit.form()
    finding = validated(
        unknown_outcomes.Finding, {name: form.get(name) for name in ("resolution", "call_seq")}
    )
    await visit.app.db.write(unknown_outcomes.settle, visit.actor, id, finding)
    return visit.done()


def _plays_customer(visit: Visit, conversation: Conversation) -> bool:
    return visit.is_admin and conversation.origin == "playground"
