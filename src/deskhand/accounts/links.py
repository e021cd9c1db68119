"""Links that let someone in without a password. Only a digest is stored, so each is shown once."""

import secrets
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import sqlalchemy as sa

from deskhand.accounts.tables import links
from deskhand.base import clock
from deskhand.base.errors import NotFound
from deskhand.base.secrets import digest

_GONE = "This link has expired or was already used. Sign in, or ask for a new link."


@dataclass(frozen=True)
class LinkKind:
    """One kind of link, with its lifetime."""

    name: str  # stored, and part of the path
    lifetime: timedelta

    def issue(self, conn: sa.Connection, **about: object) -> str:
        """Create a link, and return its path."""
        token = secrets.token_urlsafe(32)
        link = {"purpose": self.name, "digest": digest(token), **about}
        conn.execute(links.insert().values(expires_at=clock.now() + self.lifetime, **link))
        return f"/console/{self.name}/{token}"

    def find(self, conn: sa.Connection, token: str) -> sa.Row[*tuple[Any, ...]]:
        link = conn.execute(links.select().where(self.valid()).filter_by(digest=digest(token)))
        if found := link.first():
            return found
        raise NotFound(_GONE)

    def use(self, conn: sa.Connection, token: str) -> sa.Row[*tuple[Any, ...]]:
        """Use up a link, and return its row. If the transaction fails, the link stays good."""
        link = self.find(conn, token)
        if not conn.execute(links.delete().filter_by(id=link.id)).rowcount:
            raise NotFound(_GONE)
        return link

    def withdraw(self, conn: sa.Connection, **about: object) -> None:
        conn.execute(links.delete().filter_by(purpose=self.name, **about))

    def valid(self) -> sa.ColumnElement[bool]:
        return sa.and_(links.c.purpose == self.name, links.c.expires_at > clock.now())


SETUP = LinkKind("setup", timedelta(days=1))
INVITATION = LinkKind("join", timedelta(days=7))
RESET = LinkKind("reset-password", timedelta(hours=1))
DEMO = LinkKind("demo", timedelta(days=30))


def issue_demo_link(conn: sa.Connection, staff_id: int) -> str:
    """Return a path that signs in whoever opens it, again and again. For throwaway data only."""
    return DEMO.issue(conn, staff_id=staff_id)


def delete_expired_links(conn: sa.Connection) -> None:
    conn.execute(links.delete().where(links.c.expires_at <= clock.now()))
