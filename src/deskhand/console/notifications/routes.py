"""Routes that edit, test and delete alerts and webhooks, and that resend a delivery."""

from typing import Annotated

from fastapi import APIRouter, Depends, Response

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject
from deskhand.base.pagination import PageRequest
from deskhand.base.validation import Id
from deskhand.console.shell.context import Admin, RequestContext
from deskhand.notifications import manage, outbox, store
from deskhand.notifications.definition import ALERT_EVENTS, EVENTS, TELEGRAM_URL
from deskhand.notifications.outbox import Delivery, list_deliveries
from deskhand.notifications.store import MAX_SUBSCRIPTIONS, Subscription, SubscriptionKind

router = APIRouter(prefix="/notices")

_LOG_PAGE_SIZE = 50


async def _load(ctx: Admin, id: Id) -> Subscription:
    return await ctx.db.read(store.get_subscription, ctx.app.vault, ctx.account_id, id)


Loaded = Annotated[Subscription, Depends(_load)]


def _choices(kind: SubscriptionKind) -> JsonObject:
    events = EVENTS if kind == "webhook" else ALERT_EVENTS
    return {"kind": kind, "events": events, "telegram_url": TELEGRAM_URL}


async def _read_form(ctx: RequestContext, kind: SubscriptionKind) -> JsonObject:
    form = await ctx.form()
    if not (events := form.getlist("events")):
        raise Invalid("Choose at least one event.", field="events")
    if kind == "webhook":
        return {"url": form.get("url", ""), "events": events}
    names = ("to",) if kind == "email" else ("bot_token", "chat_id")
    config: JsonObject = {name: form.get(f"config.{name}", "") for name in names}
    if "config.api_url" in form:
        config["api_url"] = form["config.api_url"].strip() or None
    if not config.get("bot_token"):
        config.pop("bot_token", None)  # the stored one is kept
    language = form.get("language", ctx.language)
    return {"kind": kind, "config": config, "events": events, "language": language}


@router.get("")
async def overview(ctx: Admin) -> Response:
    app, window = ctx.app, PageRequest(limit=MAX_SUBSCRIPTIONS)
    alerts, webhooks = [
        await app.db.read(store.list_subscriptions, app.vault, ctx.account_id, family, window)
        for family in store.FAMILIES
    ]
    return ctx.render("notifications/list.html", alerts=alerts.items, webhooks=webhooks.items)


@router.get("/new/{kind}")
async def new(ctx: Admin, kind: SubscriptionKind) -> Response:
    return ctx.render("notifications/editor.html", found=None, **_choices(kind))


@router.post("/new/{kind}")
async def create(ctx: Admin, kind: SubscriptionKind) -> Response:
    add = manage.create_webhook if kind == "webhook" else manage.create_alert
    created = await add(ctx.app, ctx.actor, await _read_form(ctx, kind))
    return ctx.done(f"/notices/{created.id}", ctx._("Saved. Send a test to check it."))


@router.get("/{id}")
async def show(ctx: Admin, found: Loaded, cursor: Id | None = None) -> Response:
    log = await ctx.db.read(list_deliveries, found.id, PageRequest(cursor, _LOG_PAGE_SIZE))
    template = (
        "notifications/log.html"
        if "part" in ctx.request.query_params
        else "notifications/editor.html"
    )
    return ctx.render(template, found=found, log=log, **_choices(found.kind))


@router.post("/{id}")
async def save(ctx: Admin, found: Loaded) -> Response:
    await manage.update(ctx.app, ctx.actor, found, await _read_form(ctx, found.kind))
    return ctx.done(f"/notices/{found.id}", ctx._("Saved. Send a test to check it."))


@router.post("/{id}/switch")
async def switch(ctx: Admin, found: Loaded) -> Response:
    await manage.set_enabled(ctx.app, ctx.actor, found, enabled="enabled" in await ctx.form())
    return ctx.done("/notices")


@router.post("/{id}/delete")
async def delete(ctx: Admin, found: Loaded) -> Response:
    await manage.delete(ctx.app, ctx.actor, found)
    return ctx.done("/notices", ctx._("The notification was deleted."))


@router.post("/{id}/test")
async def test(ctx: Admin, found: Loaded) -> Response:
    return _after_sending(ctx, found, await outbox.send_test(ctx.app, found))


@router.post("/{id}/resend/{delivery_id}")
async def resend(ctx: Admin, found: Loaded, delivery_id: Id) -> Response:
    return _after_sending(ctx, found, await outbox.resend(ctx.app, found, delivery_id))


def _after_sending(ctx: RequestContext, found: Subscription, delivery: Delivery) -> Response:
    """Reload the page, which shows a failed delivery at its top."""
    return ctx.done(f"/notices/{found.id}", ctx._("It was delivered.") if delivery.ok else None)
