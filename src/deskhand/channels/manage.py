"""Validates, saves and audits changes to channels of any kind."""

import sqlalchemy as sa
from pydantic import Field

from deskhand.accounts import audit
from deskhand.accounts.roles import Actor
from deskhand.assistants.store import get_assistant
from deskhand.base.egress import Egress
from deskhand.base.errors import Invalid, NotFound
from deskhand.base.etags import ALWAYS, Precondition
from deskhand.base.jsontext import JsonObject
from deskhand.base.secrets import Vault
from deskhand.base.validation import Id, Input, Line, validated
from deskhand.channels import store
from deskhand.channels.interface import ChannelKind
from deskhand.channels.registry import KINDS
from deskhand.channels.store import Channel

URL_FIELDS = ("api_url", "base_url")  # config fields that say where the credentials are sent


class ChannelFields(Input):
    kind: str = Field(description=f"One of: {', '.join(KINDS)}.")
    assistant_id: Id
    name: Line | None = Field(None, description="For staff. Default: the kind's title.")
    enabled: bool = True
    config: JsonObject = Field({}, repr=False, description="Its fields depend on the kind.")


def get_kind(name: str) -> ChannelKind:
    if name not in KINDS:
        raise Invalid(f"Use one of: {', '.join(KINDS)}.", field="kind")
    return KINDS[name]


def create_channel(conn: sa.Connection, vault: Vault, by: Actor, values: JsonObject) -> Channel:
    new = validated(ChannelFields, values)
    columns = _columns(new, {})
    _check_assistant(conn, vault, by.account_id, new.assistant_id)
    channel = store.insert(conn, vault, by.account_id, columns)
    _audit(conn, by, "channel.created", channel)
    return channel


def update_channel(
    conn: sa.Connection,
    vault: Vault,
    by: Actor,
    id: int,
    changes: JsonObject,
    precondition: Precondition = ALWAYS,
) -> Channel:
    """Apply changes. What `config` leaves out is kept, and a null brings back the default."""
    before = store.lock_channel(conn, vault, by.account_id, id)
    precondition.check(before.etag)
    kept = {name: getattr(before, name) for name in ChannelFields.model_fields}
    new = validated(ChannelFields, kept | changes)
    if new.kind != before.kind:
        raise Invalid("A channel keeps its kind. Add another channel.", field="kind")
    if new.assistant_id != before.assistant_id:
        _check_assistant(conn, vault, by.account_id, new.assistant_id)
    columns = _columns(new, before.config)
    if any(columns["config"].get(name) != before.config.get(name) for name in URL_FIELDS):
        _require_credentials(KINDS[new.kind], changes.get("config", {}))
    old, now = _flatten(kept), _flatten(columns)
    if not (changed := [name for name in now if old.get(name, now[name]) != now[name]]):
        return store.update(conn, vault, id, columns | {"revision": before.revision})
    after = store.update(conn, vault, id, columns)
    details = audit.diff(old, now, changed, ("name", "enabled"))
    _audit(conn, by, "channel.updated", after, **details)
    return after


def delete_channel(
    conn: sa.Connection, vault: Vault, by: Actor, id: int, precondition: Precondition = ALWAYS
) -> None:
    channel = store.lock_channel(conn, vault, by.account_id, id)
    precondition.check(channel.etag)
    store.mark_deleted(conn, vault, id)
    _audit(conn, by, "channel.deleted", channel)


async def check_urls(egress: Egress, values: JsonObject) -> None:
    """Refuse forbidden URLs. Call it before the saving transaction, as it may wait for DNS."""
    config = values.get("config")
    for name in URL_FIELDS:
        if isinstance(config, dict) and isinstance(url := config.get(name), str):
            try:
                await egress.check_resolved(url.strip())
            except Invalid as error:
                raise Invalid(error.message, field=f"config.{name}") from None


def visible_addresses(actor: Actor, channel: Channel, public_url: str) -> dict[str, str]:
    """Return the channel's addresses that the actor may see.

    A webhook's URL is a credential: for a platform that does not sign, the only one.
    """
    addresses = KINDS[channel.kind].addresses(channel, public_url)
    hidden = set() if actor.role == "admin" else {"webhook_url"}
    return {name: address for name, address in addresses.items() if name not in hidden}


def visible_config(actor: Actor, channel: Channel) -> JsonObject:
    """Return the channel's config, with its secrets only for an admin."""
    hidden = set() if actor.role == "admin" else KINDS[channel.kind].secret_fields
    return {name: value for name, value in channel.config.items() if name not in hidden}


def _columns(new: ChannelFields, kept_config: JsonObject) -> JsonObject:
    kind = get_kind(new.kind)
    given = {name: value for name, value in (kept_config | new.config).items() if value is not None}
    try:
        config = validated(kind.config, given).model_dump(mode="json")
    except Invalid as error:
        field = f"config.{error.field}" if error.field else "config"
        raise Invalid(error.message, field=field) from None
    return new.model_dump() | {"name": new.name or kind.title, "config": config}


def _flatten(columns: JsonObject) -> JsonObject:
    own = {name: value for name, value in columns.items() if name != "config"}
    return own | {f"config.{name}": value for name, value in columns["config"].items()}


def _audit(conn: sa.Connection, by: Actor, event: str, channel: Channel, **details: object) -> None:
    audit.record(conn, by, event, channel.name, channel_id=channel.id, kind=channel.kind, **details)


def _require_credentials(kind: ChannelKind, given: JsonObject) -> None:
    for name, field in kind.config.model_fields.items():
        if not field.repr and field.is_required() and name not in given:
            message = "The address has changed. Enter this again to use it there."
            raise Invalid(message, field=f"config.{name}")


def _check_assistant(conn: sa.Connection, vault: Vault, account_id: int, id: int) -> None:
    try:
        get_assistant(conn, vault, account_id, id)
    except NotFound as error:
        raise NotFound(error.message, field="assistant_id") from None
