import sqlalchemy as sa

from deskhand.base.schema import moment, reference, table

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
