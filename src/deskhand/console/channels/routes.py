"""Routes that list, create, edit, check and delete channels."""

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
from deskhand.console.shell.context import Admin, Staff

router = APIRouter(prefix="/channels")


def _is_public(url: str) -> bool:
    try:
        Egress(allow_hosts="").check_url(url)
    except Invalid:
        return False
    return True


@router.get("")
async def list_channels(ctx: Staff, cursor: Id | None = None) -> Response:
    db = ctx.db
    page = await db.read(store.list_channels, ctx.app.vault, ctx.account_id, Window(cursor))
    assistants = await db.read(assistant_names, ctx.account_id)
    name = "table" if "part" in ctx.request.query_params else "list"
    return ctx.render(f"channels/{name}.html", page=page, kinds=KINDS, assistants=assistants)


@router.get("/new/{kind_name}")
async def new_channel(ctx: Admin, kind_name: str) -> Response:
    kind = manage.kind_named(kind_name)
    return ctx.render(
        "channels/editor.html",
        channel=None,
        kind=kind,
        controls=controls(kind, {}),
        assistants=await ctx.db.read(assistant_names, ctx.account_id),
    )


@router.post("/new/{kind_name}")
async def create_channel(ctx: Admin, kind_name: str) -> Response:
    app, values = ctx.app, channel_from(await ctx.form(), manage.kind_named(kind_name))
    await manage.check_urls(app.egress, values)
    channel = await app.db.write(manage.create_channel, app.vault, ctx.actor, values)
    return ctx.done(f"/channels/{channel.id}", ctx._("Saved"))


@router.get("/{id}")
async def show_channel(ctx: Staff, id: Id) -> Response:
    app = ctx.app
    channel = await app.db.read(store.get_channel, app.vault, ctx.account_id, id)
    kind, config = KINDS[channel.kind], manage.config_for(ctx.actor, channel)
    return ctx.render(
        "channels/editor.html",
        channel=channel,
        kind=kind,
        config=config,
        controls=controls(kind, config),
        addresses=manage.addresses_for(ctx.actor, channel, app.public_url),
        is_public=_is_public(app.public_url),
        assistants=await app.db.read(assistant_names, ctx.account_id),
    )


@router.post("/{id}")
async def save_channel(ctx: Admin, id: Id) -> Response:
    app = ctx.app
    channel = await app.db.read(store.get_channel, app.vault, ctx.account_id, id)
    values = channel_from(await ctx.form(), KINDS[channel.kind])
    await manage.check_urls(app.egress, values)
    unchanged = await ctx.precondition()
    await app.db.write(manage.update_channel, app.vault, ctx.actor, id, values, unchanged)
    return ctx.done(f"/channels/{id}", ctx._("Saved"))


@router.get("/{id}/connection")
async def show_connection(ctx: Staff, id: Id) -> Response:
    channel = await ctx.db.read(store.get_channel, ctx.app.vault, ctx.account_id, id)
    return ctx.render("channels/connection.html", channel=channel, kind=KINDS[channel.kind])


@router.post("/{id}/check")
async def check_channel(ctx: Admin, id: Id) -> Response:
    channel = await check_on_request(ctx.app, ctx.account_id, id)
    return ctx.done(toast=None if channel.problem else ctx._("The connection works."))


@router.post("/{id}/enabled")
async def switch_channel(ctx: Admin, id: Id) -> Response:
    app, change = ctx.app, {"enabled": "enabled" in await ctx.form()}
    await app.db.write(manage.update_channel, app.vault, ctx.actor, id, change)
    return ctx.done(toast=ctx._("Saved"))


@router.post("/{id}/delete")
async def delete_channel(ctx: Admin, id: Id) -> Response:
    if "confirmed" not in await ctx.form():
        return ctx.ask(await questions.about_channel(ctx, id))
    await ctx.db.write(manage.delete_channel, ctx.app.vault, ctx.actor, id)
    return ctx.done("/channels", ctx._("Deleted"))
