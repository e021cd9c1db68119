"""The people who work in an account."""

from dataclasses import dataclass

import sqlalchemy as sa

from deskhand.accounts.links import INVITATION
from deskhand.accounts.lock import lock_account
from deskhand.accounts.roles import Actor, StaffRole
from deskhand.accounts.tables import staff
from deskhand.base.errors import Conflict, NotFound
from deskhand.base.fields import Input, Line
from deskhand.base.paging import Page, Window, fetch_page
from deskhand.base.schema import upsert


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


def list_staff(conn: sa.Connection, account_id: int, window: Window) -> Page[Member]:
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
    return staff_id


def rename_member(conn: sa.Connection, by: Actor, new: NewName) -> None:
    conn.execute(staff.update().filter_by(id=by.staff_id).values(name=new.name))


def change_role(conn: sa.Connection, by: Actor, id: int, new: NewRole) -> None:
    get_member(conn, by.account_id, id)
    if new.role != "admin":
        _require_another_admin(conn, by.account_id, id)
        INVITATION.withdraw(conn, staff_id=id)  # or a kept link would make them an admin again
    conn.execute(staff.update().filter_by(id=id).values(role=new.role))


def remove_member(conn: sa.Connection, by: Actor, id: int) -> None:
    """Their logins and links go too, and their conversations become unassigned."""
    get_member(conn, by.account_id, id)
    _require_another_admin(conn, by.account_id, id)
    conn.execute(staff.delete().filter_by(id=id))


def _require_another_admin(conn: sa.Connection, account_id: int, id: int) -> None:
    # The lock keeps two admins from removing each other at the same moment.
    lock_account(conn, account_id)
    others = _MEMBERS.filter_by(account_id=account_id, role="admin").where(staff.c.id != id)
    if conn.execute(others).first() is None:
        raise Conflict("This is the only admin. Make someone else an admin first.")
