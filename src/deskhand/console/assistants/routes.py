"""Routes that list, create, edit and delete assistants."""

from typing import Annotated
from zoneinfo import available_timezones

import sqlalchemy as sa
from babel.dates import get_day_names
from fastapi import APIRouter, Query, Response

from deskhand.assistants import store
from deskhand.assistants.definition import AssistantFields
from deskhand.assistants.equipment import choose_documents, equipment_of
from deskhand.assistants.hours import DAYS
from deskhand.base.errors import Invalid
from deskhand.base.fields import MAX_ID, Id
from deskhand.base.paging import Window
from deskhand.console.assistants.editing import changes_in, ids_in
from deskhand.console.deleting import questions
from deskhand.console.shell.context import Admin, RequestContext, Staff
from deskhand.conversations.sentences import STANDARD, Phrasebook
from deskhand.llm.interface import Model
from deskhand.llm.local.model import EMBEDDED
from deskhand.versions.store import etag_of

router = APIRouter(prefix="/assistants")


_ZONES = sorted(name for name in available_timezones() if "/" in name or name == "UTC")


async def assistant_of(ctx: RequestContext, id: int) -> store.Assistant:
    return await ctx.db.read(store.get_assistant, ctx.app.vault, ctx.account_id, id)


def model_of(ctx: RequestContext, assistant: store.Assistant) -> Model | None:
    """Return the model, or None if it is no longer allowed: the editor must still open."""
    try:
        return ctx.app.models.get(assistant.model_choice)
    except Invalid:
        return None


@router.get("")
async def assistants(
    ctx: Staff, cursor: Annotated[int | None, Query(ge=0, le=MAX_ID)] = None
) -> Response:
    app = ctx.app
    page = await app.db.read(store.list_assistants, app.vault, ctx.account_id, Window(cursor))
    return ctx.render("assistants/list.html", page=page, zones=_ZONES)


@router.post("")
async def create(ctx: Admin) -> Response:
    app, form = ctx.app, await ctx.form()
    values = {name: form.get(name) for name in ("name", "timezone")} | {"language": ctx.language}
    new = await app.db.write(store.create_assistant, app.vault, app.models, ctx.actor, values)
    return ctx.done(f"/assistants/{new.id}")


@router.get("/{id}")
async def editor(ctx: Staff, id: Id) -> Response:
    version = await ctx.db.read(etag_of, "assistant", id)  # before the fields: never newer
    assistant = await assistant_of(ctx, id)
    definition, model = assistant.definition, model_of(ctx, assistant)
    language = Phrasebook(definition.language, {}).standard_language
    day_names = get_day_names("wide", locale=ctx.language)
    return ctx.render(
        "assistants/editor.html",
        id=id,
        version=version,
        fields=AssistantFields.model_validate(definition.model_dump(exclude={"model_key"})),
        key_fingerprint=ctx.app.vault.fingerprint(definition.model_key),
        has_key=bool(definition.model_key),
        embedded=model is not None and model.name == f"local:{EMBEDDED}",
        equipment=await ctx.db.read(equipment_of, ctx.account_id),
        days={day: day_names[number] for number, day in enumerate(DAYS)},
        standard={key: texts[language] for key, texts in STANDARD.items()},
        zones=_ZONES,
    )


@router.post("/{id}")
async def save(ctx: Admin, id: Id) -> Response:
    app, form, found = ctx.app, await ctx.form(), await assistant_of(ctx, id)
    unchanged = await ctx.precondition()

    def store_all(conn: sa.Connection) -> None:
        choose_documents(
            conn, ctx.actor, found, ids_in(form, "offered_document"), ids_in(form, "document")
        )
        store.update_assistant(
            conn, app.vault, app.models, ctx.actor, id, changes_in(form), unchanged
        )

    await app.db.write(store_all)
    return ctx.done(toast=ctx._("Saved"))


@router.post("/{id}/delete")
async def delete(ctx: Admin, id: Id) -> Response:
    if "confirmed" not in await ctx.form():
        return ctx.ask(await questions.about_assistant(ctx, id))
    await ctx.db.write(store.delete_assistant, ctx.app.vault, ctx.actor, id)
    return ctx.done("/assistants", ctx._("The assistant was deleted."))
