"""Routes for webhooks and alerts. Both are subscriptions, so one set of routes serves them."""

from collections.abc import Awaitable, Callable
from datetime import datetime
from typing import Literal, Self

from fastapi import APIRouter
from pydantic import BaseModel

from deskhand.accounts.roles import Actor
from deskhand.api.dependencies import Admin, App, Body, Paging, PathId, request_body
from deskhand.base.jsontext import JsonObject
from deskhand.base.pagination import Page
from deskhand.base.validation import Id
from deskhand.conversations.events import EventName
from deskhand.notifications import manage, outbox, store
from deskhand.notifications.definition import AlertFields, WebhookFields
from deskhand.notifications.outbox import Delivery, list_deliveries
from deskhand.notifications.store import Family, Subscription
from deskhand.services import Services


class Webhook(BaseModel):
    id: int
    url: str
    events: list[EventName]
    enabled: bool
    secret: str
    problem: str | None
    created_at: datetime

    @classmethod
    def from_subscription(cls, webhook: Subscription) -> Self:
        return cls(**vars(webhook) | webhook.config)


class Alert(BaseModel):
    """A bot's token is never given back."""

    id: int
    kind: Literal["email", "telegram"]
    config: JsonObject
    events: list[EventName]
    language: str
    enabled: bool
    problem: str | None
    created_at: datetime

    @classmethod
    def from_subscription(cls, alert: Subscription) -> Self:
        config = {name: value for name, value in alert.config.items() if name != "bot_token"}
        language = config.pop("language")
        return cls(**vars(alert) | {"config": config, "language": language})


def _build_router(
    family: Family,
    fields: type[BaseModel],
    view: type[Webhook | Alert],
    add: Callable[[Services, Actor, JsonObject], Awaitable[Subscription]],
) -> APIRouter:
    """Build one family's routes, which take `fields` and answer with `view`."""
    routes = APIRouter(prefix=f"/{family}s", tags=[f"{family}s".title()])
    page_view = Page[view]  # type: ignore[valid-type]

    async def find(actor: Actor, app: Services, id: int) -> Subscription:
        return await app.db.read(store.get_subscription, app.vault, actor.account_id, id, family)

    @routes.post(
        "",
        name=f"create_{family}",
        status_code=201,
        response_model=view,
        openapi_extra=request_body(fields),
    )
    async def create(actor: Admin, app: App, body: Body) -> Webhook | Alert:
        return view.from_subscription(await add(app, actor, body))

    @routes.get("", name=f"list_{family}s", response_model=page_view)
    async def list_all(actor: Admin, app: App, window: Paging) -> Page[Webhook | Alert]:
        page = await app.db.read(
            store.list_subscriptions, app.vault, actor.account_id, family, window
        )
        return page.map(view.from_subscription)

    @routes.get("/{id}", name=f"get_{family}", response_model=view)
    async def get(actor: Admin, app: App, id: PathId) -> Webhook | Alert:
        return view.from_subscription(await find(actor, app, id))

    @routes.patch(
        "/{id}",
        name=f"update_{family}",
        response_model=view,
        openapi_extra=request_body(fields, partial=True),
    )
    async def update(actor: Admin, app: App, id: PathId, body: Body) -> Webhook | Alert:
        changed = await manage.update(app, actor, await find(actor, app, id), body)
        return view.from_subscription(changed)

    @routes.delete("/{id}", name=f"delete_{family}", status_code=204)
    async def delete(actor: Admin, app: App, id: PathId) -> None:
        await manage.delete(app, actor, await find(actor, app, id))

    @routes.post("/{id}/test", name=f"test_{family}")
    async def send_test(actor: Admin, app: App, id: PathId) -> Delivery:
        """Send the event `test` once, and answer with how that went."""
        return await outbox.send_test(app, await find(actor, app, id))

    @routes.get("/{id}/deliveries", name=f"list_{family}_deliveries")
    async def deliveries(actor: Admin, app: App, id: PathId, window: Paging) -> Page[Delivery]:
        """List the attempts at delivery, the newest first."""
        return await app.db.read(list_deliveries, (await find(actor, app, id)).id, window)

    @routes.post("/{id}/deliveries/{delivery_id}/resend", name=f"resend_{family}_delivery")
    async def resend(actor: Admin, app: App, id: PathId, delivery_id: Id) -> Delivery:
        return await outbox.resend(app, await find(actor, app, id), delivery_id)

    return routes


router = APIRouter()
router.include_router(_build_router("webhook", WebhookFields, Webhook, manage.create_webhook))
router.include_router(_build_router("alert", AlertFields, Alert, manage.create_alert))
