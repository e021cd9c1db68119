"""Routes for channels."""

from datetime import datetime

from fastapi import APIRouter, Response
from pydantic import BaseModel, ConfigDict

from deskhand.accounts.roles import Actor
from deskhand.api.dependencies import Admin, App, Body, Paging, PathId, Staff, request_body
from deskhand.api.versions import IfMatch
from deskhand.base.jsontext import JsonObject
from deskhand.base.pagination import Page
from deskhand.channels import manage, store
from deskhand.channels.manage import ChannelFields
from deskhand.channels.messaging.supervisor import recheck_channel
from deskhand.services import Services

router = APIRouter(prefix="/channels", tags=["Channels"])


class Channel(BaseModel):
    """A widget also has `script_tag` and `preview_url`.

    Only admins get the config's secrets and, where the kind has one, `webhook_url`.
    """

    model_config = ConfigDict(extra="allow")

    id: int
    kind: str
    name: str
    enabled: bool
    assistant_id: int
    config: JsonObject
    known_as: str | None
    problem: str | None
    problem_at: datetime | None
    heard_at: datetime | None
    created_at: datetime
    updated_at: datetime


def _to_view(actor: Actor, app: Services, channel: store.Channel) -> Channel:
    values = {name: getattr(channel, name) for name in Channel.model_fields}
    values["config"] = manage.visible_config(actor, channel)
    return Channel(**values | manage.visible_addresses(actor, channel, app.public_url))


def _respond(actor: Actor, app: Services, channel: store.Channel, response: Response) -> Channel:
    response.headers["ETag"] = channel.etag
    return _to_view(actor, app, channel)


@router.post("", status_code=201, openapi_extra=request_body(ChannelFields))
async def create_channel(actor: Admin, app: App, body: Body, response: Response) -> Channel:
    await manage.check_urls(app.egress, body)
    created = await app.db.write(manage.create_channel, app.vault, actor, body)
    return _respond(actor, app, created, response)


@router.get("")
async def list_channels(actor: Staff, app: App, window: Paging) -> Page[Channel]:
    page = await app.db.read(store.list_channels, app.vault, actor.account_id, window)
    return page.map(lambda channel: _to_view(actor, app, channel))


@router.get("/{id}")
async def get_channel(actor: Staff, app: App, id: PathId, response: Response) -> Channel:
    found = await app.db.read(store.get_channel, app.vault, actor.account_id, id)
    return _respond(actor, app, found, response)


@router.patch("/{id}", openapi_extra=request_body(ChannelFields, partial=True))
async def update_channel(
    actor: Admin, app: App, id: PathId, body: Body, precondition: IfMatch, response: Response
) -> Channel:
    """Change a channel. What `config` leaves out is kept, and a null restores the default."""
    found = await app.db.read(store.get_channel, app.vault, actor.account_id, id)
    # What was read can be sent back as it is.
    read_only = _to_view(actor, app, found).model_dump().keys() - ChannelFields.model_fields.keys()
    changes = {name: value for name, value in body.items() if name not in read_only}
    await manage.check_urls(app.egress, changes)
    changed = await app.db.write(manage.update_channel, app.vault, actor, id, changes, precondition)
    return _respond(actor, app, changed, response)


@router.post("/{id}/check")
async def check_channel(actor: Admin, app: App, id: PathId, response: Response) -> Channel:
    """Try the credentials at the platform. `problem` is null if they work."""
    return _respond(actor, app, await recheck_channel(app, actor.account_id, id), response)


@router.delete("/{id}", status_code=204)
async def delete_channel(actor: Admin, app: App, id: PathId, precondition: IfMatch) -> None:
    """Delete a channel. Its conversations stay."""
    await app.db.write(manage.delete_channel, app.vault, actor, id, precondition)
