from uuid import UUID

from fastapi import APIRouter

from deskhand.actions import settling
from deskhand.actions.settling import Verdict, Write
from deskhand.api.access import App, Staff
from deskhand.api.inputs import Body, Paging, PathId, takes
from deskhand.assistants.voice import voice_for
from deskhand.base.fields import validated
from deskhand.base.paging import Page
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
        settling.list_writes, actor.account_id, window, outcome, conversation_id
    )


@router.get("/{id}")
async def get_action(actor: Staff, app: App, id: PathId) -> Write:
    return await app.db.read(settling.get_write, actor.account_id, id)


@router.post("/{id}", openapi_extra=takes(Verdict))
async def settle_action(actor: Staff, app: App, id: PathId, body: Body) -> Write:
    """`resend` sends the stored request once more, under the same Idempotency-Key."""
    verdict = validated(Verdict, body)
    return await app.db.write(settling.settle, voice_for, actor, id, verdict)
