"""Invitations to join an account. Each lasts only while the one who made it is an admin."""

from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from deskhand.accounts import audit, logins
from deskhand.accounts.links import INVITATION
from deskhand.accounts.logins import Login
from deskhand.accounts.passwords import Password, hash_password
from deskhand.accounts.roles import Actor, StaffRole
from deskhand.accounts.staff import add_member
from deskhand.accounts.tables import accounts, links, staff
from deskhand.base.db import Database
from deskhand.base.errors import Conflict, NotFound
from deskhand.base.validation import Email, Input, Line


class NewInvitation(Input):
    email: Email
    role: StaffRole


class NewMember(Input):
    name: Line
    password: Password


@dataclass(frozen=True)
class Invitation:
    id: int
    email: str
    role: StaffRole
    expires_at: datetime
    account_id: int
    account_name: str


_INVITATIONS = sa.select(
    links.c.id, links.c.email, links.c.role, links.c.expires_at, accounts.c.id, accounts.c.name
).select_from(links.join(staff).join(accounts))


def invite(conn: sa.Connection, by: Login, new: NewInvitation) -> str:
    """Create an invitation, and return its link's path. It replaces one for the same person."""
    email, account_id = new.email.lower(), by.actor.account_id
    if conn.scalar(sa.select(staff.c.id).filter_by(account_id=account_id, email=email)):
        raise Conflict(f"{email} is already in the team.", field="email")
    for earlier in list_invitations(conn, account_id):
        if earlier.email == email:
            INVITATION.withdraw(conn, id=earlier.id)
    audit.record(conn, by.actor, "invitation.created", email, role=new.role)
    return INVITATION.issue(conn, staff_id=by.staff_id, email=email, role=new.role)


def list_invitations(conn: sa.Connection, account_id: int) -> list[Invitation]:
    query = _INVITATIONS.where(INVITATION.valid(), accounts.c.id == account_id)
    return [Invitation(*row) for row in conn.execute(query.order_by(links.c.id))]


def withdraw_invitation(conn: sa.Connection, by: Actor, id: int) -> None:
    found = next((each for each in list_invitations(conn, by.account_id) if each.id == id), None)
    if found is None:
        raise NotFound("This invitation is no longer open.")
    INVITATION.withdraw(conn, id=id)
    audit.record(conn, by, "invitation.withdrawn", found.email, role=found.role)


def find_invitation(conn: sa.Connection, token: str) -> Invitation:
    link = INVITATION.find(conn, token)
    return Invitation(*conn.execute(_INVITATIONS.where(links.c.id == link.id)).one())


async def accept_invitation(db: Database, token: str, new: NewMember, browser: str) -> str:
    """Add the invited member, and return their login token."""
    to = await db.read(find_invitation, token)
    password_hash = await hash_password(new.password)

    def join(conn: sa.Connection) -> str:
        INVITATION.use(conn, token)
        staff_id = add_member(conn, to.account_id, to.email, new.name, to.role, password_hash)
        return logins.create(conn, staff_id, browser)

    return await db.write(join)
