"""Creates and changes webhooks and alerts. A change names only what differs."""

import sqlalchemy as sa
from yarl import URL

from deskhand.accounts import audit
from deskhand.accounts.roles import Actor
from deskhand.base.errors import Invalid
from deskhand.base.fields import validated
from deskhand.base.jsontext import JsonObject
from deskhand.base.secrets import Vault
from deskhand.notices import store
from deskhand.notices.definition import AlertFields, EmailConfig, TelegramConfig, WebhookFields
from deskhand.notices.store import Subscription
from deskhand.notices.webhook import new_secret
from deskhand.services import Services

# What was read can be sent back as it is.
_READ_ONLY = ("id", "secret", "problem", "created_at")


async def create_webhook(app: Services, by: Actor, given: JsonObject) -> Subscription:
    values = await _webhook(app, given, new_secret())
    return await app.db.write(_add, app.vault, by, values)


async def create_alert(app: Services, by: Actor, given: JsonObject) -> Subscription:
    return await app.db.write(_add, app.vault, by, await _alert(app, given))


async def update(app: Services, by: Actor, old: Subscription, changes: JsonObject) -> Subscription:
    given = {"events": old.events, "enabled": old.enabled}
    given |= {name: value for name, value in changes.items() if name not in _READ_ONLY}
    config = dict(old.config)
    if old.kind == "webhook":
        values = await _webhook(app, {"url": config["url"]} | given, config["secret"])
    else:
        given = {"kind": old.kind, "language": config.pop("language"), "config": {}} | given
        if given["kind"] != old.kind:
            raise Invalid("The kind cannot be changed. Add a new alert.", field="kind")
        if isinstance(given["config"], dict):
            given["config"] = _merged(config, given["config"])
        values = await _alert(app, given)
    if values["config"] != old.config:
        values |= {"problem": None, "paused_until": None}
    return await app.db.write(_change, app.vault, by, old, values)


async def switch(app: Services, by: Actor, old: Subscription, *, enabled: bool) -> None:
    await app.db.write(_change, app.vault, by, old, {"enabled": enabled})


async def delete(app: Services, by: Actor, old: Subscription) -> None:
    await app.db.write(_delete, by, old)


def _add(conn: sa.Connection, vault: Vault, by: Actor, values: JsonObject) -> Subscription:
    new = store.add(conn, vault, by.account_id, values)
    _audit(conn, by, "created", new)
    return new


def _change(
    conn: sa.Connection, vault: Vault, by: Actor, old: Subscription, values: JsonObject
) -> Subscription:
    new = store.change(conn, vault, old, values)
    before, after = ({"enabled": s.enabled, "events": s.events, **s.config} for s in (old, new))
    if changed := [name for name in after if before.get(name) != after[name]]:
        _audit(conn, by, "updated", new, **audit.difference(before, after, changed, ["enabled"]))
    return new


def _delete(conn: sa.Connection, by: Actor, old: Subscription) -> None:
    store.delete(conn, old)
    _audit(conn, by, "deleted", old)


def _audit(conn: sa.Connection, by: Actor, verb: str, of: Subscription, **details: object) -> None:
    """A webhook is named by its host alone, since the rest of its URL may be a secret."""
    family, config = "webhook" if of.kind == "webhook" else "alert", of.config
    target = config.get("to") or config.get("chat_id") or str(URL(config["url"]).host)
    audit.record(conn, by, f"{family}.{verb}", target, **{f"{family}_id": of.id}, **details)


def _merged(stored: JsonObject, given: JsonObject) -> JsonObject:
    """A token that nobody may read must not follow the alert to another address."""
    moved = (stored | given).get("api_url") != stored.get("api_url")
    if moved and "bot_token" in stored and "bot_token" not in given:
        message = "The address has changed. Enter this again to use it there."
        raise Invalid(message, field="config.bot_token")
    return stored | given


async def _webhook(app: Services, given: JsonObject, secret: str) -> JsonObject:
    fields = validated(WebhookFields, given)
    await _judge(app, fields.url, "url")
    config = {"url": fields.url, "secret": secret}
    return {"kind": "webhook", "events": fields.events, "enabled": fields.enabled, "config": config}


async def _alert(app: Services, given: JsonObject) -> JsonObject:
    fields = validated(AlertFields, given)
    shape = EmailConfig if fields.kind == "email" else TelegramConfig
    try:
        config = validated(shape, fields.config).model_dump()
    except Invalid as error:
        raise Invalid(error.message, field=f"config.{error.field}") from None
    if config.get("api_url"):
        await _judge(app, config["api_url"], "config.api_url")
    config["language"] = fields.language
    return fields.model_dump(exclude={"language"}) | {"config": config}


async def _judge(app: Services, url: str, field: str) -> None:
    try:
        await app.egress.check_resolved(url)
    except Invalid as refusal:
        raise Invalid(refusal.message, field=field) from None
