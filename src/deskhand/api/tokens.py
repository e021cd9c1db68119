"""Routes that issue, list and revoke API tokens."""

from fastapi import APIRouter

from deskhand.accounts import tokens
from deskhand.accounts.tokens import IssuedToken, NewToken, Token
from deskhand.api.access import Admin, App
from deskhand.api.inputs import Body, Paging, PathId, request_body
from deskhand.base.fields import validated
from deskhand.base.paging import Page

router = APIRouter(prefix="/tokens", tags=["Tokens"])


@router.post("", status_code=201, openapi_extra=request_body(NewToken))
async def create_token(actor: Admin, app: App, body: Body) -> IssuedToken:
    """The `token` is shown this once."""
    return await app.db.write(tokens.issue_token, actor, validated(NewToken, body))


@router.get("")
async def list_tokens(actor: Admin, app: App, window: Paging) -> Page[Token]:
    return await app.db.read(tokens.list_tokens, actor.account_id, window)


@router.get("/{id}")
async def get_token(actor: Admin, app: App, id: PathId) -> Token:
    return await app.db.read(tokens.get_token, actor.account_id, id)


@router.delete("/{id}", status_code=204)
async def revoke_token(actor: Admin, app: App, id: PathId) -> None:
    await app.db.write(tokens.revoke_token, actor, id)
