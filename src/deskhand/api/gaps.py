"""Routes for the questions that the assistant could not answer."""

from fastapi import APIRouter

from deskhand.analytics.gaps import answers, store
from deskhand.analytics.gaps.answers import AnsweredGap, NewAnswer
from deskhand.analytics.gaps.drafts import Draft, draft_answer
from deskhand.analytics.gaps.grouping import catch_up
from deskhand.analytics.gaps.store import Gap, GapPage, GapQuestion, GapStatus
from deskhand.api.dependencies import Admin, App, Body, Paging, PathId, Staff, request_body
from deskhand.base.pagination import Page
from deskhand.base.validation import validated

router = APIRouter(prefix="/gaps", tags=["Results"])


@router.get("")
async def list_gaps(actor: Staff, app: App, window: Paging, status: GapStatus = "open") -> GapPage:
    """List the gaps, most asked first. `count` is the number of conversations."""
    return await store.list_gaps(app, actor.account_id, window, status)


@router.get("/{id}")
async def get_gap(actor: Staff, app: App, id: PathId) -> Gap:
    """Get a gap. The id of one that was merged into another gives that other one."""
    await catch_up(app, actor.account_id)
    return await app.db.read(store.get_gap, actor.account_id, id)


@router.get("/{id}/questions")
async def list_gap_questions(
    actor: Staff, app: App, id: PathId, window: Paging
) -> Page[GapQuestion]:
    """List all of a gap's questions with what staff replied, newest first."""
    return await app.db.read(store.list_questions, actor.account_id, id, window)


@router.get("/{id}/draft")
async def get_gap_draft(actor: Admin, app: App, id: PathId) -> Draft:
    """Get what an answer can start from: staff's latest reply, without its personal details."""
    return await draft_answer(app, actor.account_id, id)


@router.post("/{id}/answer", openapi_extra=request_body(NewAnswer))
async def answer_gap(actor: Admin, app: App, id: PathId, body: Body) -> AnsweredGap:
    """Add an answer to the knowledge, and close the gap. It returns once a search finds it."""
    return await answers.answer_gap(app, actor, id, validated(NewAnswer, body))


@router.post("/{id}/dismiss")
async def dismiss_gap(actor: Admin, app: App, id: PathId) -> Gap:
    """Close a gap without an answer. It stays closed, however often it is asked."""
    return await app.db.write(answers.dismiss_gap, actor, id)


@router.post("/{id}/reopen")
async def reopen_gap(actor: Admin, app: App, id: PathId) -> Gap:
    """Open a dismissed gap again."""
    return await app.db.write(answers.restore_gap, actor, id)
