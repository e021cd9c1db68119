"""Routes for the questions that the assistant could not answer."""

from fastapi import APIRouter

from deskhand.analytics.gaps import store
from deskhand.analytics.gaps.grouping import catch_up
from deskhand.analytics.gaps.store import Gap, GapPage, GapQuestion, GapStatus
from deskhand.api.dependencies import App, Paging, PathId, Staff
from deskhand.base.pagination import Page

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
