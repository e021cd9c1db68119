"""Routes that list, create, edit and delete assistants."""

from typing import Annotated
from zoneinfo import available_timezones

import sqlalchemy as sa
from babel.dates import get_day_names
from fastapi import APIRouter, Query, Response
from starlette.datastructures import QueryParams

from deskhand.assistants import store
from deskhand.assistants.assignable import assign_documents, list_assignable
from deskhand.assistants.definition import KEY_FIELDS, AssistantFields
from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject
from deskhand.base.pagination import PageRequest
from deskhand.base.validation import MAX_ID, Id
from deskhand.console.deletion import confirmations
from deskhand.console.shell.by_language import read_by_language
from deskhand.console.shell.context import Admin, RequestContext, Staff
from deskhand.conversations.opening_hours import DAYS
from deskhand.conversations.sentences import ENGLISH, standard_sentences
from deskhand.language.localized import map_texts
from deskhand.language.tags import language_in_force
from deskhand.llm.interface import Model
from deskhand.llm.local.model import EMBEDDED
from deskhand.llm.providers.endpoint import ASSISTANT, FALLBACK, PROVIDERS
from deskhand.scenarios.model_check import check_model
from deskhand.tools.fields.slugs import BUILT_IN
from deskhand.versions.store import current_etag

router = APIRouter(prefix="/assistants")


_ZONES = sorted(name for name in available_timezones() if "/" in name or name == "UTC")


async def load_assistant(ctx: RequestContext, id: int) -> store.Assistant:
    return await ctx.db.read(store.get_assistant, ctx.app.vault, ctx.account_id, id)


def find_model(ctx: RequestContext, assistant: store.Assistant) -> Model | None:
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
    page = await app.db.read(store.list_assistants, app.vault, ctx.account_id, PageRequest(cursor))
    return ctx.render("assistants/list.html", page=page, zones=_ZONES)


@router.post("")
async def create(ctx: Admin) -> Response:
    app, form = ctx.app, await ctx.form()
    values = {name: form.get(name) for name in ("name", "timezone")} | {"language": ctx.language}
    new = await app.db.write(store.create_assistant, app.vault, app.models, ctx.actor, values)
    return ctx.done(f"/assistants/{new.id}")


@router.get("/{id}")
async def editor(ctx: Staff, id: Id) -> Response:
    version = await ctx.db.read(current_etag, "assistant", id)  # before the fields: never newer
    assistant = await load_assistant(ctx, id)
    definition, model = assistant.definition, find_model(ctx, assistant)
    day_names = get_day_names("wide", locale=ctx.language)
    return ctx.render(
        "assistants/editor.html",
        id=id,
        version=version,
        fields=AssistantFields.model_validate(definition.model_dump(exclude=KEY_FIELDS)),
        key_fingerprints={
            name: ctx.app.vault.fingerprint(key)
            for name, key in definition.model_dump(include=KEY_FIELDS).items()
            if key
        },
        providers=PROVIDERS,
        embedded=model is not None and model.name == f"local:{EMBEDDED}",
        assignable=await ctx.db.read(list_assignable, ctx.account_id),
        days={day: day_names[number] for number, day in enumerate(DAYS)},
        standard=standard_sentences(language_in_force(None, definition.language)),
        zones=_ZONES,
    )


@router.post("/{id}")
async def save(ctx: Admin, id: Id) -> Response:
    app, form, found = ctx.app, await ctx.form(), await load_assistant(ctx, id)
    offered, chosen = _read_ids(form, "offered_document"), _read_ids(form, "document")
    unchanged = await ctx.precondition()

    def store_all(conn: sa.Connection) -> None:
        assign_documents(conn, ctx.actor, found, offered, chosen)
        changes = _read_changes(form)
        store.update_assistant(conn, app.vault, app.models, ctx.actor, id, changes, unchanged)

    await app.db.write(store_all)
    return ctx.done(toast=ctx._("Saved"))


@router.post("/{id}/model-check")
async def model_check(ctx: Admin, id: Id, fallback: bool = False) -> Response:
    """Check the model that the form names, whether or not that is saved."""
    assistant, changes = await load_assistant(ctx, id), _read_model(await ctx.form())
    choice = store.with_changes(assistant, changes).choice_to_check(fallback)
    check = await check_model(ctx.app, ctx.account_id, choice)
    return ctx.render("assistants/model_check.html", check=check)


@router.post("/{id}/delete")
async def delete(ctx: Admin, id: Id) -> Response:
    if "confirmed" not in await ctx.form():
        return ctx.ask(await confirmations.for_assistant(ctx, id))
    await ctx.db.write(store.delete_assistant, ctx.app.vault, ctx.actor, id)
    return ctx.done("/assistants", ctx._("The assistant was deleted."))


def _read_changes(form: QueryParams) -> JsonObject:
    """Return the changes in the form. An absent field keeps its value, and a blank one resets."""
    changes: JsonObject = {k: form[k].strip() for k in AssistantFields.model_fields if k in form}
    changes |= _read_model(form)
    if "greeting" in form:
        changes["greeting"] = map_texts(str.strip, read_by_language(form, "greeting"))
    sentences = {key: read_by_language(form, f"sentences.{key}") for key in ENGLISH}
    return changes | {
        "tool_ids": None if "all_tools" in form else form.getlist("tool"),
        "disabled_builtins": sorted(BUILT_IN - set(form.getlist("builtin"))),
        "ask_for_rating": "ask_for_rating" in form,
        "opening_hours": _week(form) | _holidays(form),
        "sentences": {key: text for key, text in sentences.items() if text},
    }


def _read_model(form: QueryParams) -> JsonObject:
    changes: JsonObject = {}
    for names, forget in ((ASSISTANT, "forget_key"), (FALLBACK, "forget_fallback_key")):
        changes |= {k: form[k].strip() for k in (names.model, names.url) if k in form}
        if key := form.get(names.key, "").strip():
            changes[names.key] = key
        elif forget in form:
            changes[names.key] = None
    return changes


def _read_ids(form: QueryParams, name: str) -> set[int]:
    return {int(text) for text in form.getlist(name) if text.isdecimal() and len(text) < 20}


def _week(form: QueryParams) -> dict[str, str]:
    week = {day: form.get(f"opening_hours.{day}", "").strip() for day in DAYS}
    return week if any(week.values()) else {}


def _holidays(form: QueryParams) -> dict[str, str]:
    holidays: dict[str, str] = {}
    for name in (name for name in form if name.startswith("holiday.")):
        day, spans = form[name], form.get(name.replace("holiday", "holiday_hours", 1), "")
        if day in holidays:
            raise Invalid(f"{day} is listed twice.", field="opening_hours")
        if day:
            holidays[day] = spans
        elif spans.strip():
            raise Invalid("Choose a date for these hours.", field="opening_hours")
    return holidays
