"""The tables of accounts, staff, API tokens, logins and sign-in links."""

import sqlalchemy as sa

from deskhand.base.schema import Moment, moment, reference, table

accounts = table("accounts", sa.Column("name", sa.Text, nullable=False), moment("created_at"))

staff = table(
    "staff",
    reference("account_id", "accounts"),
    sa.Column("email", sa.Text, nullable=False, unique=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("role", sa.Text, nullable=False),
    sa.Column("password_hash", sa.Text),
    moment("created_at"),
)

tokens = table(
    "tokens",
    reference("account_id", "accounts"),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("role", sa.Text, nullable=False),
    sa.Column("digest", sa.Text, nullable=False, unique=True),
    moment("created_at"),
)

# One browser in which a staff member is signed in.
logins = table(
    "logins",
    reference("staff_id", "staff"),
    sa.Column("digest", sa.Text, nullable=False, unique=True),
    sa.Column("browser", sa.Text, nullable=False),
    moment("created_at"),
    sa.Index(None, "staff_id"),
)

# A secret address that lets someone in without a password.
links = table(
    "links",
    sa.Column("purpose", sa.Text, nullable=False),
    sa.Column("digest", sa.Text, nullable=False, unique=True),
    reference("staff_id", "staff", nullable=True),  # whom it signs in, or who invited
    sa.Column("email", sa.Text),  # of the invited person
    sa.Column("role", sa.Text),
    sa.Column("expires_at", Moment, nullable=False),
)
