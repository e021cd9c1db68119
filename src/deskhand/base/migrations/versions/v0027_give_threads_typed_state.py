"""Move a thread's state out of its route, into columns of its own."""

import sqlalchemy as sa
from alembic import op

revision = "0027"
down_revision = "0026"

_COLUMN_OF_KEY = {
    "phone": "phone",
    "last_message_id": "last_message_id",
    "standing": "platform_owner",
    "lag": "clock_lag",
    "seen_at": "owner_reported_at",
    "moved_at": "owner_changed_at",
}


def upgrade() -> None:
    for name in ("phone", "last_message_id", "platform_owner"):
        op.add_column("threads", sa.Column(name, sa.Text(), nullable=True))
    for name in ("clock_lag", "owner_reported_at", "owner_changed_at"):
        op.add_column("threads", sa.Column(name, sa.Double(), nullable=False, server_default="0"))
    conn, names = op.get_bind(), ("conversation_id", *_COLUMN_OF_KEY.values())
    threads = sa.table("threads", sa.column("route", sa.JSON), *map(sa.column, names))
    for id, route in conn.execute(sa.select(threads.c.conversation_id, threads.c.route)).all():
        if state := {name: route.pop(key) for key, name in _COLUMN_OF_KEY.items() if key in route}:
            this = threads.update().where(threads.c.conversation_id == id)
            conn.execute(this.values(route=route, **state))
