"""Routes that give the figures of the Overview page, and the conversations behind them."""

from datetime import date
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query

from deskhand.analytics.drill_down import ListedFigure, Selection, list_behind
from deskhand.analytics.statistics import MAX_DAYS, Statistics, load_statistics
from deskhand.api.dependencies import App, Paging, Staff
from deskhand.base.pagination import Page

router = APIRouter(prefix="/statistics", tags=["Results"])

Days = Annotated[int, Query(ge=1, le=MAX_DAYS, description="Calendar days, with today.")]


@router.get("")
async def get_statistics(actor: Staff, app: App, days: Days = 7) -> Statistics:
    """Get outcomes, ratings, times and cost. `cost` is in US dollars, or null if it is unknown."""
    return await load_statistics(app.db, actor.account_id, days)


@router.get("/conversations")
async def list_counted_conversations(
    actor: Staff,
    app: App,
    window: Paging,
    figure: ListedFigure = "conversations",
    detail: Annotated[str, Query(description="Such as an outcome, a reason or a score.")] = "",
    days: Days = 7,
    day: date | None = None,
) -> Page[UUID]:
    """List the ids of the conversations behind a figure, newest first."""
    page = await list_behind(app.db, actor.account_id, Selection(figure, detail, days, day), window)
    return page.map(lambda item: item.conversation.uuid)
