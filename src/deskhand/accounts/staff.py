"""The people who work in an account."""

from dataclasses import dataclass, replace

import sqlalchemy as sa

from deskhand.accounts import audit
from deskhand.accounts.links import INVITATION
from deskhand.accounts.roles import Actor, StaffRole
from deskhand.accounts.store import lock_account
from deskhand.accounts.tables import links, staff
from deskhand.base.errors import Conflict, NotFound
from deskhand.base.pagination import Page, PageRequest, fetch_page
from deskhand.base.schema import upsert
from deskhand.base.validation import Input, Line


@dataclass(frozen=True)
class Member:
    id: int
    name: str
    email: str
    role: StaffRole


class NewName(Input):
    name: Line


class NewRole(Input):
    role: StaffRole


_MEMBERS = sa.select(staff.c.id, staff.c.name, staff.c.email, staff.c.role)


def list_staff(conn: sa.Connection, account_id: int, window: PageRequest) -> Page[Member]:
    query = _MEMBERS.filter_by(account_id=account_id)
    return fetch_page(conn, query, staff.c.id, window).map(lambda row: Member(*row))


def get_member(conn: sa.Connection, account_id: int, id: int, field: str | None = None) -> Member:
    row = conn.execute(_MEMBERS.filter_by(account_id=account_id, id=id)).first()
    if row is None:
        raise NotFound(f"There is no staff member {id}.", field=field)
    return Member(*row)


def add_member(
    conn: sa.Connection, account_id: int, email: str, name: str, role: StaffRole, password_hash: str
) -> int:
    email = email.lower()
    person = {"email": email, "name": name, "role": role, "password_hash": password_hash}
    insert = upsert(conn, staff).values(account_id=account_id, **person).on_conflict_do_nothing()
    staff_id: int | None = conn.scalar(insert.returning(staff.c.id))
    if staff_id is None:
        raise Conflict(f"{email} already belongs to an account.", field="email")
    newcomer = Member(staff_id, name, email, role)
    audit_member(conn, Actor(account_id, role, name, staff_id), "staff.joined", newcomer, role=role)
    return staff_id


def rename_member(conn: sa.Connection, by: Actor, new: NewName) -> None:
    assert by.staff_id
    member = get_member(conn, by.account_id, by.staff_id)
    if new.name != member.name:
        conn.execute(staff.update().filter_by(id=member.id).values(name=new.name))
        audit_member(conn, by, "staff.renamed", replace(member, name=new.name))


def change_role(conn: sa.Connection, by: Actor, id: int, new: NewRole) -> None:
    lock_account(conn, by.account_id)
    member = get_member(conn, by.account_id, id)
    if new.role == member.role:
        return
    if new.role != "admin":
        _require_another_admin(conn, by.account_id, id)
        _withdraw_invitations(conn, by, id)  # or a kept link would make them an admin again
    conn.execute(staff.update().filter_by(id=id).values(role=new.role))
    audit_member(conn, by, "staff.role_changed", member, old_role=member.role, role=new.role)


def remove_member(conn: sa.Connection, by: Actor, id: int) -> None:
    """Remove a member with their logins and links. Their conversations become unassigned."""
    lock_account(conn, by.account_id)
    member = get_member(conn, by.account_id, id)
    _require_another_admin(conn, by.account_id, id)
    _withdraw_invitations(conn, by, id)
    conn.execute(staff.delete().filter_by(id=id))
    audit_member(conn, by, "staff.removed", member)


def audit_member(
    conn: sa.Connection, by: Actor, event: str, member: Member, **details: object
) -> None:
    details |= {"member_id": member.id, "title": member.name}
    audit.record(conn, by, event, member.email, **details)


def _withdraw_invitations(conn: sa.Connection, by: Actor, inviter_id: int) -> None:
    theirs = sa.select(links.c.email, links.c.role).filter_by(staff_id=inviter_id)
    for email, role in conn.execute(theirs.where(INVITATION.valid())).all():
        audit.record(conn, by, "invitation.withdrawn", email, role=role)
    INVITATION.withdraw(conn, staff_id=inviter_id)


def _require_another_admin(conn: sa.Connection, account_id: int, id: int) -> None:
    """Refuse the last admin. Lock the account first, or two could remove each other."""
    others = _MEMBERS.filter_by(account_id=account_id, role="admin").where(staff.c.id != id)
    if conn.execute(others).first() is None:
        raise Conflict("This is the only admin. Make someone else an admin first.")
