"""The route of the Overview page."""

from typing import Literal
from zoneinfo import ZoneInfo

from fastapi import APIRouter, Response

from deskhand.assistants.figures import last_days
from deskhand.assistants.store import list_assistants
from deskhand.base.paging import Window
from deskhand.channels.first_steps import first_steps
from deskhand.console.overview.charts import charts_of
from deskhand.console.shell.context import Staff

router = APIRouter(prefix="/overview")


@router.get("")
async def overview(ctx: Staff, days: Literal["7", "30"] = "7") -> Response:
    db, account_id = ctx.db, ctx.account_id
    oldest = await db.read(list_assistants, ctx.app.vault, account_id, Window(limit=1))
    zone = oldest.items[0].definition.zone if oldest.items else ZoneInfo("UTC")
    period = await db.read(last_days, account_id, int(days), zone)
    return ctx.render(
        "overview/overview.html",
        days=days,
        zone=zone.key,
        total=period.total,
        charts=charts_of(ctx, period),
        steps=await db.read(first_steps, account_id),
    )
