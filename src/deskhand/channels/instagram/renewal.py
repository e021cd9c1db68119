"""Renews an Instagram Login token, which would expire after 60 days."""

import asyncio
from datetime import timedelta

import sqlalchemy as sa
from pydantic import BaseModel, Field

from deskhand.base import clock
from deskhand.base.errors import UpstreamError
from deskhand.base.secrets import Vault
from deskhand.channels import store
from deskhand.channels.meta.client import Graph
from deskhand.channels.store import Channel
from deskhand.services import Services

_AFTER = timedelta(hours=25)  # Meta renews no token that is younger than a day


class _Renewed(BaseModel):
    access_token: str = Field(min_length=1, repr=False)


async def renew_when_due(app: Services, channel: Channel, graph: Graph) -> None:
    """Storing the token moves `updated_at` and restarts upkeep, which begins the next wait."""
    await asyncio.sleep((channel.updated_at + _AFTER - clock.now()).total_seconds())
    try:
        renewed = await graph.exchange_token("refresh_access_token", _Renewed, "ig_refresh_token")
    except UpstreamError as error:
        raise UpstreamError(
            f"The access token could not be renewed. {error.message}",
            permanent=error.permanent,
            retry_after=error.retry_after,
        ) from None
    await app.db.write(_store, app.vault, channel, renewed.access_token)


def _store(conn: sa.Connection, vault: Vault, before: Channel, token: str) -> None:
    config = store.locked_channel(conn, vault, before.account_id, before.id).config
    if config["access_token"] == before.config["access_token"]:  # else an admin was quicker
        store.update(conn, vault, before.id, {"config": config | {"access_token": token}})
