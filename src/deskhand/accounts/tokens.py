"""API tokens. Only a digest is stored, so a token is shown once."""

import secrets
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from deskhand.accounts import audit
from deskhand.accounts.roles import Actor, Role
from deskhand.accounts.tables import tokens
from deskhand.base.db import quick
from deskhand.base.errors import NotFound, Unauthenticated
from deskhand.base.pagination import Page, PageRequest, fetch_page
from deskhand.base.secrets import digest
from deskhand.base.statements import Statement
from deskhand.base.validation import Input, Line


class NewToken(Input):
    name: Line
    role: Role


@dataclass(frozen=True)
class Token:
    id: int
    name: str
    role: Role
    created_at: datetime


@dataclass(frozen=True)
class IssuedToken(Token):
    token: str


_SHOWN = (tokens.c.id, tokens.c.name, tokens.c.role, tokens.c.created_at)
_BY_DIGEST = Statement(
    sa.select(*tokens.c["account_id", "role", "name"]).filter_by(digest=sa.bindparam("digest"))
)


def issue_token(conn: sa.Connection, by: Actor, new: NewToken) -> IssuedToken:
    token = f"dh_{secrets.token_urlsafe(32)}"
    values = {"account_id": by.account_id, "digest": digest(token), **new.model_dump()}
    row = conn.execute(tokens.insert().returning(*_SHOWN), values).one()
    audit.record(conn, by, "token.created", new.name, token_id=row.id, role=new.role)
    return IssuedToken(**row._asdict(), token=token)


@quick
def authenticate(conn: sa.Connection, token: str) -> Actor:
    row = _BY_DIGEST.first(conn, digest=digest(token))
    if row is None:
        raise Unauthenticated("This token is unknown or was revoked.")
    return Actor(*row)


def list_tokens(conn: sa.Connection, account_id: int, window: PageRequest) -> Page[Token]:
    query = sa.select(*_SHOWN).where(tokens.c.account_id == account_id)
    return fetch_page(conn, query, tokens.c.id, window).map(lambda row: Token(*row))


def get_token(conn: sa.Connection, account_id: int, token_id: int) -> Token:
    query = sa.select(*_SHOWN).where(tokens.c.account_id == account_id, tokens.c.id == token_id)
    row = conn.execute(query).first()
    if row is None:
        raise NotFound(f"There is no token {token_id}.")
    return Token(*row)


def revoke_token(conn: sa.Connection, by: Actor, token_id: int) -> None:
    token = get_token(conn, by.account_id, token_id)
    if conn.execute(tokens.delete().where(tokens.c.id == token.id)).rowcount:
        audit.record(conn, by, "token.revoked", token.name, token_id=token.id, role=token.role)
