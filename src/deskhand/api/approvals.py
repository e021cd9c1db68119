from dataclasses import dataclass, fields
from datetime import datetime
from uuid import UUID

from fastapi import APIRouter

from deskhand.actions import approvals, decisions
from deskhand.actions.decisions import Decision
from deskhand.api.access import Anyone, App
from deskhand.api.inputs import Body, Paging, PathId, takes
from deskhand.assistants.phrasebook import phrasebook_for
from deskhand.base.fields import validated
from deskhand.base.jsontext import JsonObject
from deskhand.base.paging import Page
from deskhand.conversations.entries import ApprovalStatus, Decider

router = APIRouter(prefix="/approvals", tags=["Actions"])


@dataclass(frozen=True)
class Approval:
    id: int
    conversation_id: UUID
    by: Decider
    status: ApprovalStatus
    tool: str
    arguments: JsonObject
    summary: str
    created_at: datetime
    expires_at: datetime
    decided_by: str | None


def _shown(approval: approvals.Approval) -> Approval:
    values = {field.name: getattr(approval, field.name) for field in fields(Approval)}
    values["conversation_id"] = approval.conversation_uuid
    return Approval(**values)


@router.get("")
async def list_approvals(
    actor: Anyone,
    app: App,
    window: Paging,
    conversation_id: UUID | None = None,
    status: ApprovalStatus | None = None,
    by: Decider | None = None,
) -> Page[Approval]:
    """Oldest first."""
    page = await app.db.read(approvals.list_approvals, actor, window, conversation_id, status, by)
    return page.map(_shown)


@router.get("/{id}")
async def get_approval(actor: Anyone, app: App, id: PathId) -> Approval:
    return _shown(await app.db.read(approvals.find, actor, id))


@router.post("/{id}", openapi_extra=takes(Decision))
async def decide_approval(actor: Anyone, app: App, id: PathId, body: Body) -> Approval:
    """Operators decide staff approvals, and backends pass on a customer's. 409 once it is over."""
    yes = validated(Decision, body).decision == "approve"
    return _shown(await app.db.write(decisions.decide, phrasebook_for, actor, id, yes))
