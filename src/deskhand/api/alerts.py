from datetime import datetime
from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel

from deskhand.api.access import Admin, App
from deskhand.api.inputs import Body, Paging, PathId, takes
from deskhand.base.fields import Id
from deskhand.base.jsontext import JsonObject
from deskhand.base.paging import Page
from deskhand.conversations.events import Event
from deskhand.notices import manage, outbox, store
from deskhand.notices.definition import AlertFields
from deskhand.notices.deliveries import Delivery, list_deliveries
from deskhand.notices.store import Subscription
from deskhand.services import Services

router = APIRouter(prefix="/alerts", tags=["Alerts"])


class Alert(BaseModel):
    """A bot's token is never given back."""

    id: int
    kind: Literal["email", "telegram"]
    config: JsonObject
    events: list[Event]
    language: str
    enabled: bool
    problem: str | None
    created_at: datetime


def _shown(alert: Subscription) -> Alert:
    config = {name: value for name, value in alert.config.items() if name != "bot_token"}
    language = config.pop("language")
    return Alert(**vars(alert) | {"config": config, "language": language})


async def _find(app: Services, account_id: int, id: int) -> Subscription:
    return await app.db.read(store.find, app.vault, account_id, id, "alert")


@router.post("", status_code=201, openapi_extra=takes(AlertFields))
async def create_alert(actor: Admin, app: App, body: Body) -> Alert:
    return _shown(await manage.create_alert(app, actor, body))


@router.get("")
async def list_alerts(actor: Admin, app: App, window: Paging) -> Page[Alert]:
    page = await app.db.read(store.list_subscriptions, app.vault, actor.account_id, "alert", window)
    return page.map(_shown)


@router.get("/{id}")
async def get_alert(actor: Admin, app: App, id: PathId) -> Alert:
    return _shown(await _find(app, actor.account_id, id))


@router.patch("/{id}", openapi_extra=takes(AlertFields, partial=True))
async def update_alert(actor: Admin, app: App, id: PathId, body: Body) -> Alert:
    return _shown(await manage.update(app, actor, await _find(app, actor.account_id, id), body))


@router.delete("/{id}", status_code=204)
async def delete_alert(actor: Admin, app: App, id: PathId) -> None:
    await manage.delete(app, actor, await _find(app, actor.account_id, id))


@router.post("/{id}/test")
async def test_alert(actor: Admin, app: App, id: PathId) -> Delivery:
    """Sends the event `test` once, and answers with how that went."""
    return await outbox.send_test(app, await _find(app, actor.account_id, id))


@router.get("/{id}/deliveries")
async def list_alert_deliveries(
    actor: Admin, app: App, id: PathId, window: Paging
) -> Page[Delivery]:
    """One for each attempt, the newest first."""
    found = await _find(app, actor.account_id, id)
    return await app.db.read(list_deliveries, found.id, window)


@router.post("/{id}/deliveries/{delivery_id}/resend")
async def resend_alert_delivery(actor: Admin, app: App, id: PathId, delivery_id: Id) -> Delivery:
    return await outbox.resend(app, await _find(app, actor.account_id, id), delivery_id)
