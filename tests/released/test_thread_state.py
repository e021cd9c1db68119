"""Threads that kept their state in `route` still have it after the upgrade."""

import json
from contextlib import nullcontext

import pytest
import sqlalchemy as sa

from deskhand.base.migrations.upgrade import upgrade
from deskhand.channels.messaging import threads
from tests.released.installation import Release
from tests.support.postgres import new_database

WHATSAPP = {"address": {"to": "4915112345"}}
CHATWOOT = {"conversation": 7, "account": 1}
OLD_ROUTES = {
    1: {},
    2: WHATSAPP | {"phone": "+4915112345", "last_message_id": "wamid.1", "lag": 61.5},
    3: CHATWOOT | {"standing": "staff", "seen_at": 1798538906.531669, "moved_at": 1798538900},
}


@pytest.mark.parametrize("kind", ["sqlite", pytest.param("postgres", marks=pytest.mark.full)])
def test_state_moves_to_columns_and_the_route_keeps_the_address(tmp_path, kind):
    release = Release("38ce822")
    (recorded,) = release.rows["threads"]
    release.rows["threads"] = [
        recorded | {"conversation_id": id, "key": str(id), "route": json.dumps(route)}
        for id, route in OLD_ROUTES.items()
    ]
    with new_database() if kind == "postgres" else nullcontext({}) as database:
        url = database.get("database_url", f"sqlite:///{tmp_path / 'old.db'}")
        release.build(url)
        engine = sa.create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
        upgrade(engine)
        with engine.connect() as conn:
            plain, whatsapp, chatwoot = (threads.load(conn, id) for id in OLD_ROUTES)
        engine.dispose()

    assert (plain.route, whatsapp.route, chatwoot.route) == ({}, WHATSAPP, CHATWOOT)
    assert (plain.phone, plain.clock_lag, plain.platform_owner) == (None, 0, None)
    assert (whatsapp.phone, whatsapp.last_message_id) == ("+4915112345", "wamid.1")
    assert (whatsapp.clock_lag, chatwoot.platform_owner) == (61.5, "staff")
    assert chatwoot.owner_reported_at == 1798538906.531669
    assert chatwoot.owner_changed_at == 1798538900
