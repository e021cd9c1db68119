"""Shows the Overview page, and the conversations behind each of its figures."""

from datetime import date
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from deskhand.analytics.drill_down import ListedFigure, Selection, list_behind
from deskhand.analytics.onboarding import load_checklist
from deskhand.analytics.statistics import load_statistics
from deskhand.base.pagination import PageRequest
from deskhand.base.validation import MAX_ID
from deskhand.console.overview.charts import build_charts
from deskhand.console.overview.formats import Formats
from deskhand.console.shell.context import Staff

router = APIRouter(prefix="/overview")

_PAGE_SIZE = 50
Days = Literal["7", "30"]


@router.get("")
async def overview(ctx: Staff, days: Days = "7") -> Response:
    figures = await load_statistics(ctx.db, ctx.account_id, int(days))
    formats = Formats(ctx.language)
    return ctx.render(
        "overview/overview.html",
        days=days,
        figures=figures,
        show=formats,
        charts=build_charts(figures.by_day, formats),
        steps=await ctx.db.read(load_checklist, ctx.account_id),
    )


@router.get("/conversations")
async def list_counted_conversations(
    ctx: Staff,
    figure: ListedFigure = "conversations",
    detail: str = "",
    days: Days = "7",
    day: date | None = None,
    cursor: Annotated[int | None, Query(ge=0, le=MAX_ID)] = None,
) -> Response:
    selection, window = Selection(figure, detail, int(days), day), PageRequest(cursor, _PAGE_SIZE)
    return ctx.render(
        "overview/conversations.html",
        days=days,
        selection=selection,
        show=Formats(ctx.language),
        page=await list_behind(ctx.db, ctx.account_id, selection, window),
    )
