from typing import Annotated

from fastapi import APIRouter, Depends, Response

from deskhand.base.errors import Invalid
from deskhand.base.fields import Id
from deskhand.base.jsontext import JsonObject
from deskhand.base.paging import Window
from deskhand.console.shell.visit import Admin, Visit
from deskhand.notices import manage, outbox, store
from deskhand.notices.definition import ALERT_EVENTS, EVENTS, TELEGRAM_URL
from deskhand.notices.deliveries import Delivery, list_deliveries
from deskhand.notices.store import MAX_SUBSCRIPTIONS, Kind, Subscription

router = APIRouter(prefix="/notices")

_LOG_PAGE_SIZE = 50


async def _found(visit: Admin, id: Id) -> Subscription:
    return await visit.app.db.read(store.find, visit.app.vault, visit.account_id, id)


Found = Annotated[Subscription, Depends(_found)]


def _choices(kind: Kind) -> JsonObject:
    events = EVENTS if kind == "webhook" else ALERT_EVENTS
    return {"kind": kind, "events": events, "telegram_url": TELEGRAM_URL}


async def _given(visit: Visit, kind: Kind) -> JsonObject:
    form = await visit.form()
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
    language = form.get("language", visit.language)
    return {"kind": kind, "config": config, "events": events, "language": language}


@router.get("")
async def overview(visit: Admin) -> Response:
    app, window = visit.app, Window(limit=MAX_SUBSCRIPTIONS)
    alerts, webhooks = [
        await app.db.read(store.list_subscriptions, app.vault, visit.account_id, family, window)
        for family in store.FAMILIES
    ]
    return visit.page("notices/list.html", alerts=alerts.items, webhooks=webhooks.items)


@router.get("/new/{kind}")
async def new(visit: Admin, kind: Kind) -> Response:
    return visit.page("notices/editor.html", found=None, **_choices(kind))


@router.post("/new/{kind}")
async def create(visit: Admin, kind: Kind) -> Response:
    add = manage.create_webhook if kind == "webhook" else manage.create_alert
    created = await add(visit.app, visit.actor, await _given(visit, kind))
    return visit.done(f"/notices/{created.id}", visit._("Saved. Send a test to check it."))


@router.get("/{id}")
async def show(visit: Admin, found: Found, cursor: Id | None = None) -> Response:
    log = await visit.app.db.read(list_deliveries, found.id, Window(cursor, _LOG_PAGE_SIZE))
    template = "notices/log.html" if "part" in visit.request.query_params else "notices/editor.html"
    return visit.page(template, found=found, log=log, **_choices(found.kind))


@router.post("/{id}")
async def save(visit: Admin, found: Found) -> Response:
    await manage.update(visit.app, visit.actor, found, await _given(visit, found.kind))
    return visit.done(f"/notices/{found.id}", visit._("Saved. Send a test to check it."))


@router.post("/{id}/switch")
async def switch(visit: Admin, found: Found) -> Response:
    await manage.switch(visit.app, visit.actor, found, enabled="enabled" in await visit.form())
    return visit.done("/notices")


@router.post("/{id}/delete")
async def delete(visit: Admin, found: Found) -> Response:
    await manage.delete(visit.app, visit.actor, found)
    return visit.done("/notices", visit._("The notification was deleted."))


@router.post("/{id}/test")
async def test(visit: Admin, found: Found) -> Response:
    return _reported(visit, found, await outbox.send_test(visit.app, found))


@router.post("/{id}/resend/{delivery_id}")
async def resend(visit: Admin, found: Found, delivery_id: Id) -> Response:
    return _reported(visit, found, await outbox.resend(visit.app, found, delivery_id))


def _reported(visit: Visit, found: Subscription, delivery: Delivery) -> Response:
    """The page is loaded again either way, and shows a failure at its top."""
    return visit.done(f"/notices/{found.id}", visit._("It was delivered.") if delivery.ok else None)
