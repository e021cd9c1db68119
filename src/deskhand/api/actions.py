"""Routes that list writes, and settle those whose outcome is unknown."""

from uuid import UUID

from fastapi import APIRouter

from deskhand.actions import review_queue
from deskhand.actions.review_queue import Finding, Write
from deskhand.api.access import App, Staff
from deskhand.api.inputs import Body, Paging, PathId, request_body
from deskhand.base.pagination import Page
from deskhand.base.validation import validated
from deskhand.conversations.entries import Outcome

router = APIRouter(prefix="/actions", tags=["Actions"])


@router.get("")
async def list_actions(
    actor: Staff,
    app: App,
    window: Paging,
    outcome: Outcome | None = None,
    conversation_id: UUID | None = None,
) -> Page[Write]:
    """Writes, newest first. `outcome=unknown` gives those that staff have to settle."""
    return await app.db.read(
        review_queue.list_writes, actor.account_id, window, outcome, conversation_id
    )


@router.get("/{id}")
async def get_action(actor: Staff, app: App, id: PathId) -> Write:
    return await app.db.read(review_queue.get_write, actor.account_id, id)


@router.post("/{id}", openapi_extra=request_body(Finding))
async def settle_action(actor: Staff, app: App, id: PathId, body: Body) -> Write:
    """`resend` sends the stored request once more, under the same Idempotency-Key."""
    finding = validated(Finding, body)
    return await app.db.write(review_queue.settle, actor, id, finding)
