"""Routes that list, create, edit, check and delete channels."""

from typing import Literal, get_args, get_origin

from fastapi import APIRouter, Response
from pydantic.fields import FieldInfo
from starlette.datastructures import QueryParams

from deskhand.assistants.assignable import assistant_names
from deskhand.base.egress import Egress
from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject
from deskhand.base.pagination import PageRequest
from deskhand.base.validation import Id
from deskhand.channels import manage, store
from deskhand.channels.interface import ChannelKind
from deskhand.channels.messaging.supervisor import recheck_channel
from deskhand.channels.registry import KINDS
from deskhand.console.deletion import confirmations
from deskhand.console.shell.context import Admin, Staff

router = APIRouter(prefix="/channels")

_ADVANCED = ("api_url", "graph_version", "trust_claimed_details")
_SHOWN_SECRETS = ("verify_token",)  # secrets that are copied along with the webhook URL


def _is_public(url: str) -> bool:
    try:
        Egress(allow_hosts="").check_url(url)
    except Invalid:
        return False
    return True


@router.get("")
async def list_channels(ctx: Staff, cursor: Id | None = None) -> Response:
    db = ctx.db
    page = await db.read(store.list_channels, ctx.app.vault, ctx.account_id, PageRequest(cursor))
    assistants = await db.read(assistant_names, ctx.account_id)
    name = "table" if "part" in ctx.request.query_params else "list"
    return ctx.render(f"channels/{name}.html", page=page, kinds=KINDS, assistants=assistants)


@router.get("/new/{kind_name}")
async def new_channel(ctx: Admin, kind_name: str) -> Response:
    kind = manage.get_kind(kind_name)
    return ctx.render(
        "channels/editor.html",
        channel=None,
        kind=kind,
        controls=_controls(kind, {}),
        assistants=await ctx.db.read(assistant_names, ctx.account_id),
    )


@router.post("/new/{kind_name}")
async def create_channel(ctx: Admin, kind_name: str) -> Response:
    app, values = ctx.app, _read_channel(await ctx.form(), manage.get_kind(kind_name))
    await manage.check_urls(app.egress, values)
    channel = await app.db.write(manage.create_channel, app.vault, ctx.actor, values)
    return ctx.done(f"/channels/{channel.id}", ctx._("Saved"))


@router.get("/{id}")
async def show_channel(ctx: Staff, id: Id) -> Response:
    channel = await ctx.db.read(store.get_channel, ctx.app.vault, ctx.account_id, id)
    kind, config = KINDS[channel.kind], manage.visible_config(ctx.actor, channel)
    return ctx.render(
        "channels/editor.html",
        channel=channel,
        kind=kind,
        config=config,
        controls=_controls(kind, config),
        addresses=manage.visible_addresses(ctx.actor, channel, ctx.app.public_url),
        is_public=_is_public(ctx.app.public_url),
        assistants=await ctx.db.read(assistant_names, ctx.account_id),
    )


@router.post("/{id}")
async def save_channel(ctx: Admin, id: Id) -> Response:
    channel = await ctx.db.read(store.get_channel, ctx.app.vault, ctx.account_id, id)
    values = _read_channel(await ctx.form(), KINDS[channel.kind])
    await manage.check_urls(ctx.app.egress, values)
    unchanged = await ctx.precondition()
    await ctx.db.write(manage.update_channel, ctx.app.vault, ctx.actor, id, values, unchanged)
    return ctx.done(f"/channels/{id}", ctx._("Saved"))


@router.get("/{id}/connection")
async def show_connection(ctx: Staff, id: Id) -> Response:
    channel = await ctx.db.read(store.get_channel, ctx.app.vault, ctx.account_id, id)
    return ctx.render("channels/connection.html", channel=channel, kind=KINDS[channel.kind])


@router.post("/{id}/check")
async def check_channel(ctx: Admin, id: Id) -> Response:
    channel = await recheck_channel(ctx.app, ctx.account_id, id)
    return ctx.done(toast=None if channel.problem else ctx._("The connection works."))


@router.post("/{id}/enabled")
async def switch_channel(ctx: Admin, id: Id) -> Response:
    app, change = ctx.app, {"enabled": "enabled" in await ctx.form()}
    await app.db.write(manage.update_channel, app.vault, ctx.actor, id, change)
    return ctx.done(toast=ctx._("Saved"))


@router.post("/{id}/delete")
async def delete_channel(ctx: Admin, id: Id) -> Response:
    if "confirmed" not in await ctx.form():
        return ctx.ask(await confirmations.for_channel(ctx, id))
    await ctx.db.write(manage.delete_channel, ctx.app.vault, ctx.actor, id)
    return ctx.done("/channels", ctx._("Deleted"))


def _controls(kind: ChannelKind, config: JsonObject) -> list[JsonObject]:
    return [_control(name, field, config) for name, field in kind.config.model_fields.items()]


def _control(name: str, field: FieldInfo, config: JsonObject) -> JsonObject:
    default = None if field.is_required() else field.get_default()
    value = config.get(name, default) if field.repr else None
    is_set = bool(config.get(name))
    return {
        "field": name,
        "name": f"config.{name}",
        "type": _type(field),
        "title": field.title or name,
        "hint": field.description,
        "options": [(each, str(each).capitalize()) for each in get_args(field.annotation)],
        # A text's default is only a placeholder, so that one can see what was changed.
        "value": None if _type(field) == "text" and str(value) == str(default) else value,
        "default": default,
        "rare": name in _ADVANCED,
        "removable": is_set and field.default is None,
        "shown_again": is_set and name in _SHOWN_SECRETS,
    }


def _read_channel(form: QueryParams, kind: ChannelKind) -> JsonObject:
    config: JsonObject = {}
    for name, field in kind.config.model_fields.items():
        text = form.get(f"config.{name}", "").strip()
        if _type(field) == "checkbox":
            config[name] = bool(text)
        elif _type(field) == "list":
            config[name] = text.replace(",", " ").split()
        elif text or field.repr or f"remove.{name}" in form:  # an empty secret is kept
            config[name] = text or None
    return {
        "kind": kind.name,
        "name": form.get("name", "").strip() or None,
        "assistant_id": form.get("assistant_id"),
        "config": config,
    }


def _type(field: FieldInfo) -> str:
    if not field.repr:
        return "secret"
    shape = get_origin(field.annotation) or field.annotation
    types: dict[object, str] = {bool: "checkbox", list: "list", Literal: "select"}
    return types.get(shape, "text")
