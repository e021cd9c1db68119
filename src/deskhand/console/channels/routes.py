from fastapi import APIRouter, Response

from deskhand.assistants.equipment import assistant_names
from deskhand.base.egress import Egress
from deskhand.base.errors import Invalid
from deskhand.base.fields import Id
from deskhand.base.paging import Window
from deskhand.channels import manage, store
from deskhand.channels.kinds import KINDS
from deskhand.channels.messaging.upkeep import check_on_request
from deskhand.console.channels.form import channel_from, controls
from deskhand.console.deleting import questions
from deskhand.console.shell.visit import Admin, Staff

router = APIRouter(prefix="/channels")


def _is_public(url: str) -> bool:
    try:
        Egress(allow_hosts="").check_url(url)
    except Invalid:
        return False
    return True


@router.get("")
async def list_channels(visit: Staff, cursor: Id | None = None) -> Response:
    db = visit.app.db
    page = await db.read(store.list_channels, visit.app.vault, visit.account_id, Window(cursor))
    assistants = await db.read(assistant_names, visit.account_id)
    name = "table" if "part" in visit.request.query_params else "list"
    return visit.page(f"channels/{name}.html", page=page, kinds=KINDS, assistants=assistants)


@router.get("/new/{kind_name}")
async def new_channel(visit: Admin, kind_name: str) -> Response:
    kind = manage.kind_named(kind_name)
    return visit.page(
        "channels/editor.html",
        channel=None,
        kind=kind,
        controls=controls(kind, {}),
        assistants=await visit.app.db.read(assistant_names, visit.account_id),
    )


@router.post("/new/{kind_name}")
async def create_channel(visit: Admin, kind_name: str) -> Response:
    app, values = visit.app, channel_from(await visit.form(), manage.kind_named(kind_name))
    await manage.check_urls(app.egress, values)
    channel = await app.db.write(manage.create_channel, app.vault, visit.actor, values)
    return visit.done(f"/channels/{channel.id}", visit._("Saved"))


@router.get("/{id}")
async def show_channel(visit: Staff, id: Id) -> Response:
    app = visit.app
    channel = await app.db.read(store.get_channel, app.vault, visit.account_id, id)
    kind, config = KINDS[channel.kind], manage.config_for(visit.actor, channel)
    return visit.page(
        "channels/editor.html",
        channel=channel,
        kind=kind,
        config=config,
        controls=controls(kind, config),
        addresses=manage.addresses_for(visit.actor, channel, app.public_url),
        is_public=_is_public(app.public_url),
        assistants=await app.db.read(assistant_names, visit.account_id),
    )


@router.post("/{id}")
async def save_channel(visit: Admin, id: Id) -> Response:
    app = visit.app
    channel = await app.db.read(store.get_channel, app.vault, visit.account_id, id)
    values = channel_from(await visit.form(), KINDS[channel.kind])
    await manage.check_urls(app.egress, values)
    unchanged = await visit.unless_changed()
    await app.db.write(manage.update_channel, app.vault, visit.actor, id, values, unchanged)
    return visit.done(f"/channels/{id}", visit._("Saved"))


@router.get("/{id}/connection")
async def show_connection(visit: Staff, id: Id) -> Response:
    channel = await visit.app.db.read(store.get_channel, visit.app.vault, visit.account_id, id)
    return visit.page("channels/connection.html", channel=channel, kind=KINDS[channel.kind])


@router.post("/{id}/check")
async def check_channel(visit: Admin, id: Id) -> Response:
    channel = await check_on_request(visit.app, visit.account_id, id)
    return visit.done(toast=None if channel.problem else visit._("The connection works."))


@router.post("/{id}/enabled")
async def switch_channel(visit: Admin, id: Id) -> Response:
    app, change = visit.app, {"enabled": "enabled" in await visit.form()}
    await app.db.write(manage.update_channel, app.vault, visit.actor, id, change)
    return visit.done(toast=visit._("Saved"))


@router.post("/{id}/delete")
async def delete_channel(visit: Admin, id: Id) -> Response:
    if "confirmed" not in await visit.form():
        return visit.ask(await questions.about_channel(visit, id))
    await visit.app.db.write(manage.delete_channel, visit.app.vault, visit.actor, id)
    return visit.done("/channels", visit._("Deleted"))
