"""Routes by which staff approve writes and settle unknown outcomes, also within a conversation."""

from typing import Any
from uuid import UUID

from fastapi import APIRouter, Response

from deskhand.actions import decisions, review_queue, unknown_outcomes
from deskhand.actions.approvals import find as find_approval
from deskhand.actions.unknown_outcomes import Finding
from deskhand.assistants.toolbox import tool_finder
from deskhand.base.errors import Forbidden
from deskhand.base.pagination import PageRequest
from deskhand.base.validation import Id, validated
from deskhand.console.shell.context import RequestContext, Staff
from deskhand.console.shell.translation import N_
from deskhand.conversations import store
from deskhand.conversations.conversation import Conversation

router = APIRouter(prefix="/actions")


@router.get("")
async def show(ctx: Staff, cursor: Id | None = None) -> Response:
    return ctx.render("actions/page.html", **await _lists(ctx, cursor))


@router.get("/lists")
async def show_lists(ctx: Staff, cursor: Id | None = None) -> Response:
    return ctx.render("actions/lists.html", **await _lists(ctx, cursor))


async def _lists(ctx: RequestContext, cursor: int | None) -> dict[str, Any]:
    queue = await ctx.db.read(review_queue.load_for_account, ctx.actor)
    page = await ctx.db.read(unknown_outcomes.list_writes, ctx.account_id, PageRequest(cursor))
    return {**await _with_cards(ctx, queue), "page": page, "cursor": cursor}


async def _with_cards(ctx: RequestContext, queue: review_queue.ReviewQueue) -> dict[str, Any]:
    cards = await ctx.db.read(review_queue.build_cards, tool_finder(ctx.app), queue.approvals)
    return {"queue": queue, "requests": cards}


@router.get("/in/{id}")
async def show_in_conversation(ctx: Staff, id: UUID) -> Response:
    conversation = await ctx.db.read(store.find, ctx.actor, id)
    queue = await ctx.db.read(review_queue.load_for_conversation, conversation)
    return ctx.render(
        "actions/in_conversation.html",
        conversation=conversation,
        plays_customer=_plays_customer(ctx, conversation),
        **await _with_cards(ctx, queue),
    )


@router.post("/approvals/{id}")
async def decide(ctx: Staff, id: Id) -> Response:
    db, form = ctx.db, await ctx.form()
    decision = validated(decisions.Decision, {k: form.get(k) for k in ("decision", "seen_seq")})
    yes, tool_for = decision.decision == "approve", tool_finder(ctx.app)
    approval = await db.read(find_approval, ctx.actor, id)
    if approval.by == "staff":
        await db.write(decisions.decide, tool_for, ctx.actor, id, decision)
    elif _plays_customer(ctx, await db.read(store.load, approval.conversation_id)):
        await db.write(decisions.decide_as_customer, approval.conversation_id, id, yes)
    else:
        raise Forbidden(N_("Only the customer can answer this."))
    said = N_("Approved: {title}") if yes else N_("Declined: {title}")
    return ctx.done(toast=ctx._(said, title=approval.title) if approval.by == "staff" else None)


@router.post("/{id}/settle")
async def settle(ctx: Staff, id: Id) -> Response:
    form = await ctx.form()
    finding = validated(Finding, {k: form.get(k) for k in ("resolution", "call_seq")})
    await ctx.db.write(unknown_outcomes.settle, ctx.actor, id, finding)
    return ctx.done()


def _plays_customer(ctx: RequestContext, conversation: Conversation) -> bool:
    """Return whether the user may answer as the customer: an admin in the playground."""
    return ctx.is_admin and conversation.origin == "playground"
