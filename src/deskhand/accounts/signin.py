"""Signs staff in, with a password or the demo's link."""

from datetime import timedelta

import sqlalchemy as sa

from deskhand.accounts import logins
from deskhand.accounts.links import DEMO
from deskhand.accounts.passwords import TypedPassword, verify_password
from deskhand.accounts.tables import staff
from deskhand.base.db import Database
from deskhand.base.errors import Unauthenticated
from deskhand.base.rate_limits import RateLimit
from deskhand.base.validation import Email, Input

# A refused try counts toward none of these. So a stranger at one address uses up only a fifth of
# a person's tries, and cannot lock them out.
_PERIOD = timedelta(minutes=5)
_PER_PAIR = RateLimit("sign-in", 10, _PERIOD)
_PER_EMAIL = RateLimit("sign-in as", 50, _PERIOD)
_PER_ADDRESS = RateLimit("sign-in from", 100, _PERIOD)

_WRONG = "The e-mail address or the password is wrong."


class Credentials(Input):
    email: Email
    password: TypedPassword


async def sign_in(db: Database, given: Credentials, address: str, browser: str) -> str:
    """Check the credentials, within rate limits, and return a login token."""
    email = given.email.lower()

    def count_attempt(conn: sa.Connection) -> str | None:
        _PER_PAIR.spend(conn, (email, address))
        _PER_EMAIL.spend(conn, email)
        _PER_ADDRESS.spend(conn, address)
        query = sa.select(staff.c.password_hash).filter_by(email=email)
        return conn.execute(query).scalar()

    password_hash = await db.write(count_attempt)
    if not await verify_password(password_hash, given.password):
        raise Unauthenticated(_WRONG, field="password")

    def begin(conn: sa.Connection) -> str:
        # The password may have been changed while it was checked.
        same = sa.select(staff.c.id).filter_by(email=email, password_hash=password_hash)
        if (staff_id := conn.scalar(same.with_for_update(read=True))) is None:
            raise Unauthenticated(_WRONG, field="password")
        _PER_PAIR.reset(conn, (email, address))
        return logins.create(conn, staff_id, browser)

    return await db.write(begin)


def sign_in_to_demo(conn: sa.Connection, token: str, browser: str) -> str:
    return logins.create(conn, DEMO.find(conn, token).staff_id, browser)
