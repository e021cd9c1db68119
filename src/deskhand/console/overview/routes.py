"""Shows the Overview page. Bar heights are relative, so text keeps its size on any screen."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal
from zoneinfo import ZoneInfo

from babel.dates import format_skeleton
from babel.numbers import format_compact_decimal, format_decimal, format_percent
from fastapi import APIRouter, Response

from deskhand.analytics.onboarding import load_checklist
from deskhand.analytics.statistics import Period, daily_statistics
from deskhand.assistants.store import list_assistants
from deskhand.base.pagination import PageRequest
from deskhand.console.shell.context import RequestContext, Staff

router = APIRouter(prefix="/overview")

_NONE = "–"
_Format = Callable[[float], str]


@dataclass(frozen=True)
class Bar:
    day: str
    value: str
    height: float  # from 0 to 1


@dataclass(frozen=True)
class Chart:
    name: str
    title: str
    note: str
    total: str
    top: str  # the value of a full bar
    bars: list[Bar]


@router.get("")
async def overview(ctx: Staff, days: Literal["7", "30"] = "7") -> Response:
    db, account_id = ctx.db, ctx.account_id
    oldest = await db.read(list_assistants, ctx.app.vault, account_id, PageRequest(limit=1))
    zone = oldest.items[0].definition.zone if oldest.items else ZoneInfo("UTC")
    period = await db.read(daily_statistics, account_id, int(days), zone)
    return ctx.render(
        "overview/overview.html",
        days=days,
        zone=zone.key,
        total=period.total,
        charts=_build_charts(ctx, period),
        steps=await db.read(load_checklist, account_id),
    )


def _build_charts(ctx: RequestContext, period: Period) -> list[Chart]:
    _, locale, total = ctx._, ctx.language, period.total

    def count(value: float) -> str:
        if value < 1_000_000:
            return format_decimal(value, locale=locale)
        return format_compact_decimal(value, locale=locale, fraction_digits=2)

    def percent(share: float) -> str:
        """Format a share, without rounding to 0% or 100%."""
        return format_percent(min(max(share, 0.01), 0.99) if share % 1 else share, locale=locale)

    def chart(name: str, field: str, title: str, note: str, write: _Format = count) -> Chart:
        def shown(value: float | None) -> str:
            return _NONE if value is None else write(value)

        values = {day: getattr(each, field) for day, each in period.days.items()}
        top = max(1, *(value or 0 for value in values.values()))
        bars = [
            Bar(format_skeleton("MMMEd", day, locale=locale), shown(value), (value or 0) / top)
            for day, value in values.items()
        ]
        scale = write(top) if any(values.values()) else ""
        return Chart(name, title, note, shown(getattr(total, field)), scale, bars)

    began = _("By the day on which they began")
    unaided = _("No handover, and nothing for staff to approve or settle")
    calls = _("Failed or unknown. All calls of your tools: {count}", count=count(total.calls))
    sent = _("The median. Calls that were sent: {count}", count=count(total.sent))
    return [
        chart("conversations", "conversations", _("Conversations"), began),
        chart("share", "share_without_staff", _("Handled without staff"), unaided, percent),
        chart("failures", "failures", _("Tool failures"), calls),
        chart("latency", "median_ms", _("Tool latency"), sent, lambda ms: f"{count(ms)} ms"),
        chart("tokens", "tokens", _("Model tokens"), _("Read and written for customers")),
    ]
