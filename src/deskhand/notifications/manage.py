"""Validates, saves and audits changes to webhooks and alerts."""

import sqlalchemy as sa
from yarl import URL

from deskhand.accounts import audit
from deskhand.accounts.roles import Actor
from deskhand.base.batch_delete import delete_batch
from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject
from deskhand.base.secrets import Vault
from deskhand.base.validation import validated
from deskhand.notifications import store
from deskhand.notifications.definition import (
    AlertFields,
    EmailAlertConfig,
    TelegramAlertConfig,
    WebhookFields,
)
from deskhand.notifications.senders import new_secret
from deskhand.notifications.store import Subscription
from deskhand.notifications.tables import notifications
from deskhand.services import Services

# What was read can be sent back as it is.
_READ_ONLY = ("id", "secret", "problem", "created_at")


async def create_webhook(app: Services, by: Actor, given: JsonObject) -> Subscription:
    values = await _validate_webhook(app, given, new_secret())
    return await app.db.write(_insert, app.vault, by, values)


async def create_alert(app: Services, by: Actor, given: JsonObject) -> Subscription:
    return await app.db.write(_insert, app.vault, by, await _validate_alert(app, given))


async def update(app: Services, by: Actor, old: Subscription, changes: JsonObject) -> Subscription:
    """Apply changes to a webhook or an alert. What they leave out is kept."""
    given = {"events": old.events, "enabled": old.enabled}
    given |= {name: value for name, value in changes.items() if name not in _READ_ONLY}
    config = dict(old.config)
    if old.kind == "webhook":
        values = await _validate_webhook(app, {"url": config["url"]} | given, config["secret"])
    else:
        given = {"kind": old.kind, "language": config.pop("language"), "config": {}} | given
        if given["kind"] != old.kind:
            raise Invalid("The kind cannot be changed. Add a new alert.", field="kind")
        if isinstance(given["config"], dict):
            given["config"] = _merge_config(config, given["config"])
        values = await _validate_alert(app, given)
    if values["config"] != old.config:
        values |= {"problem": None, "paused_until": None}
    return await app.db.write(_update, app.vault, by, old, values)


async def set_enabled(app: Services, by: Actor, old: Subscription, *, enabled: bool) -> None:
    await app.db.write(_update, app.vault, by, old, {"enabled": enabled})


async def delete(app: Services, by: Actor, old: Subscription) -> None:
    its_log = notifications.c.subscription_id == old.id
    while await app.db.write(delete_batch, notifications, its_log):
        pass
    await app.db.write(_delete, by, old)


def _insert(conn: sa.Connection, vault: Vault, by: Actor, values: JsonObject) -> Subscription:
    new = store.insert(conn, vault, by.account_id, values)
    _audit(conn, by, "created", new)
    return new


def _update(
    conn: sa.Connection, vault: Vault, by: Actor, old: Subscription, values: JsonObject
) -> Subscription:
    new = store.update(conn, vault, old, values)
    before, after = ({"enabled": s.enabled, "events": s.events, **s.config} for s in (old, new))
    if changed := [name for name in after if before.get(name) != after[name]]:
        _audit(conn, by, "updated", new, **audit.diff(before, after, changed, ["enabled"]))
    return new


def _delete(conn: sa.Connection, by: Actor, old: Subscription) -> None:
    store.delete(conn, old)
    _audit(conn, by, "deleted", old)


def _audit(conn: sa.Connection, by: Actor, verb: str, of: Subscription, **details: object) -> None:
    """Audit a change. A webhook is named by its host, as the rest of its URL may be a secret."""
    family, config = "webhook" if of.kind == "webhook" else "alert", of.config
    target = config.get("to") or config.get("chat_id") or str(URL(config["url"]).host)
    audit.record(conn, by, f"{family}.{verb}", target, **{f"{family}_id": of.id}, **details)


def _merge_config(stored: JsonObject, given: JsonObject) -> JsonObject:
    """Merge configs. A token that nobody may read must not follow to another address."""
    moved = (stored | given).get("api_url") != stored.get("api_url")
    if moved and "bot_token" in stored and "bot_token" not in given:
        message = "The address has changed. Enter this again to use it there."
        raise Invalid(message, field="config.bot_token")
    return stored | given


async def _validate_webhook(app: Services, given: JsonObject, secret: str) -> JsonObject:
    fields = validated(WebhookFields, given)
    await _check_url(app, fields.url, "url")
    config = {"url": fields.url, "secret": secret}
    return {"kind": "webhook", "events": fields.events, "enabled": fields.enabled, "config": config}


async def _validate_alert(app: Services, given: JsonObject) -> JsonObject:
    fields = validated(AlertFields, given)
    shape = EmailAlertConfig if fields.kind == "email" else TelegramAlertConfig
    try:
        config = validated(shape, fields.config).model_dump()
    except Invalid as error:
        raise Invalid(error.message, field=f"config.{error.field}") from None
    if config.get("api_url"):
        await _check_url(app, config["api_url"], "config.api_url")
    config["language"] = fields.language
    return fields.model_dump(exclude={"language"}) | {"config": config}


async def _check_url(app: Services, url: str, field: str) -> None:
    try:
        await app.egress.check_resolved(url)
    except Invalid as refusal:
        raise Invalid(refusal.message, field=field) from None
