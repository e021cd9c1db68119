"""The people who work in an account."""

from dataclasses import dataclass

import sqlalchemy as sa

from deskhand.accounts.roles import StaffRole
from deskhand.accounts.tables import staff
from deskhand.base.errors import NotFound
from deskhand.base.paging import Page, Window, fetch_page


@dataclass(frozen=True)
class Member:
    id: int
    name: str
    email: str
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
