"""Routes of the playground, where an admin chats with an assistant as a customer."""

from typing import Any
from uuid import UUID

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse
from starlette.datastructures import QueryParams

from deskhand.assistants import playground
from deskhand.base.errors import errors_in_field
from deskhand.base.validation import Id, Input, validated
from deskhand.base.yamltext import parse_yaml
from deskhand.console.assistants.model_status import watch_model
from deskhand.console.assistants.routes import find_model, load_assistant
from deskhand.console.shell.context import Admin
from deskhand.conversations.contacts import NewContact
from deskhand.conversations.messages import NewMessage, post_message
from deskhand.conversations.variables import Variables
from deskhand.llm.local.model import LocalModel

router = APIRouter(prefix="/assistants/{id}/playground")


class _Given(Input):
    variables: Variables


def _parse_values(form: QueryParams, field: str) -> Any:
    with errors_in_field(field):
        return parse_yaml(text.encode()) if (text := form.get(field, "").strip()) else None


@router.post("")
async def say(ctx: Admin, id: Id, conversation: UUID | None = None) -> Response:
    """Post a message. The first creates the conversation, so opening the page stores nothing."""
    db, form, assistant = ctx.db, await ctx.form(), await load_assistant(ctx, id)
    message = validated(NewMessage, {"text": form.get("text", "")})
    if conversation:
        trial = await db.read(playground.find, ctx.actor, id, conversation)
        await db.write(post_message, trial.id, message)
    else:
        details = {name: form.get(name) for name in ("identifier", "name", "email", "phone")}
        proof = {"verified": True, "attributes": _parse_values(form, "contact.attributes")}
        played = validated(NewContact, details | proof if "verified" in form else {})
        given = validated(_Given, {"variables": _parse_values(form, "variables") or {}})
        trial = await db.write(playground.start, assistant, played, given.variables, message)
    if isinstance(model := find_model(ctx, assistant), LocalModel):
        watch_model(ctx, model)
    return JSONResponse({"conversation": str(trial.uuid)})


@router.get("/{conversation}")
async def show(ctx: Admin, id: Id, conversation: UUID) -> Response:
    trial = await ctx.db.read(playground.find, ctx.actor, id, conversation)
    return ctx.render("assistants/trial.html", conversation=trial, unfold=True)


@router.get("/{conversation}/state")
async def show_state(ctx: Admin, id: Id, conversation: UUID) -> Response:
    trial = await ctx.db.read(playground.find, ctx.actor, id, conversation)
    return ctx.render("assistants/trial_state.html", conversation=trial)


@router.post("/{conversation}/end")
async def end(ctx: Admin, id: Id, conversation: UUID) -> Response:
    trial = await ctx.db.read(playground.find, ctx.actor, id, conversation)
    await ctx.db.write(playground.close, trial.id)
    return ctx.done()
