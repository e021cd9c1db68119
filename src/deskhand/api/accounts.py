"""Routes for an account's audit log, staff and API tokens."""

from fastapi import APIRouter

from deskhand.accounts import audit, staff, tokens
from deskhand.accounts.audit import AuditEntry
from deskhand.accounts.staff import Member
from deskhand.accounts.tokens import IssuedToken, NewToken, Token
from deskhand.api.dependencies import Admin, App, Body, Paging, PathId, Staff, request_body
from deskhand.base.pagination import Page
from deskhand.base.validation import validated

router = APIRouter()


@router.get("/audit", tags=["Staff"])
async def list_audit(actor: Admin, app: App, window: Paging) -> Page[AuditEntry]:
    """List who changed or approved what, newest first."""
    return await app.db.read(audit.list_audit, actor.account_id, window)


@router.get("/staff", tags=["Staff"])
async def list_staff(actor: Staff, app: App, window: Paging) -> Page[Member]:
    """List the people to whom a conversation can be assigned."""
    return await app.db.read(staff.list_staff, actor.account_id, window)


@router.post("/tokens", tags=["Tokens"], status_code=201, openapi_extra=request_body(NewToken))
async def create_token(actor: Admin, app: App, body: Body) -> IssuedToken:
    """Create an API token. The `token` is shown this once."""
    return await app.db.write(tokens.issue_token, actor, validated(NewToken, body))


@router.get("/tokens", tags=["Tokens"])
async def list_tokens(actor: Admin, app: App, window: Paging) -> Page[Token]:
    return await app.db.read(tokens.list_tokens, actor.account_id, window)


@router.get("/tokens/{id}", tags=["Tokens"])
async def get_token(actor: Admin, app: App, id: PathId) -> Token:
    return await app.db.read(tokens.get_token, actor.account_id, id)


@router.delete("/tokens/{id}", tags=["Tokens"], status_code=204)
async def revoke_token(actor: Admin, app: App, id: PathId) -> None:
    await app.db.write(tokens.revoke_token, actor, id)
