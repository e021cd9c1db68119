from typing import Annotated
from zoneinfo import available_timezones

import sqlalchemy as sa
from babel.dates import get_day_names
from fastapi import APIRouter, Path, Query, Response

from deskhand.assistants import store
from deskhand.assistants.definition import AssistantFields
from deskhand.assistants.equipment import choose_documents, equipment_of
from deskhand.assistants.hours import DAYS
from deskhand.base.errors import Invalid
from deskhand.base.fields import MAX_ID
from deskhand.base.paging import Window
from deskhand.console.assistants.editing import changes_in, ids_in
from deskhand.console.deleting import questions
from deskhand.console.shell.visit import Admin, Staff, Visit
from deskhand.conversations.sentences import STANDARD, Phrasebook
from deskhand.llm.interface import Model
from deskhand.llm.local.model import EMBEDDED
from deskhand.versions.store import etag_of

router = APIRouter(prefix="/assistants")

PathId = Annotated[int, Path(ge=1, le=MAX_ID)]

_ZONES = sorted(name for name in available_timezones() if "/" in name or name == "UTC")


async def assistant_of(visit: Visit, id: int) -> store.Assistant:
    return await visit.app.db.read(store.get_assistant, visit.app.vault, visit.account_id, id)


def model_of(visit: Visit, assistant: store.Assistant) -> Model | None:
    """None if the server no longer allows it. The editor must still open, to mend that."""
    try:
        return visit.app.models.get(assistant.model_choice)
    except Invalid:
        return None


@router.get("")
async def assistants(
    visit: Staff, cursor: Annotated[int | None, Query(ge=0, le=MAX_ID)] = None
) -> Response:
    app = visit.app
    page = await app.db.read(store.list_assistants, app.vault, visit.account_id, Window(cursor))
    return visit.page("assistants/list.html", page=page, zones=_ZONES)


@router.post("")
async def create(visit: Admin) -> Response:
    app, form = visit.app, await visit.form()
    values = {name: form.get(name) for name in ("name", "timezone")} | {"language": visit.language}
    new = await app.db.write(store.create_assistant, app.vault, app.models, visit.actor, values)
    return visit.done(f"/assistants/{new.id}")


@router.get("/{id}")
async def editor(visit: Staff, id: PathId) -> Response:
    version = await visit.app.db.read(etag_of, "assistant", id)  # first, so that it is never newer
    assistant = await assistant_of(visit, id)
    definition, model = assistant.definition, model_of(visit, assistant)
    language = Phrasebook(definition.language, {}).standard_language
    day_names = get_day_names("wide", locale=visit.language)
    return visit.page(
        "assistants/editor.html",
        id=id,
        version=version,
        fields=AssistantFields.model_validate(definition.model_dump(exclude={"model_key"})),
        key_fingerprint=visit.app.vault.fingerprint(definition.model_key),
        has_key=bool(definition.model_key),
        embedded=model is not None and model.name == f"local:{EMBEDDED}",
        equipment=await visit.app.db.read(equipment_of, visit.account_id),
        days={day: day_names[number] for number, day in enumerate(DAYS)},
        standard={key: wordings[language] for key, wordings in STANDARD.items()},
        zones=_ZONES,
    )


@router.post("/{id}")
async def save(visit: Admin, id: PathId) -> Response:
    app, form, found = visit.app, await visit.form(), await assistant_of(visit, id)
    unchanged = await visit.unless_changed()

    def store_all(conn: sa.Connection) -> None:
        choose_documents(
            conn, visit.actor, found, ids_in(form, "offered_document"), ids_in(form, "document")
        )
        store.update_assistant(
            conn, app.vault, app.models, visit.actor, id, changes_in(form), unchanged
        )

    await app.db.write(store_all)
    return visit.done(toast=visit._("Saved"))


@router.post("/{id}/delete")
async def delete(visit: Admin, id: PathId) -> Response:
    if "confirmed" not in await visit.form():
        return visit.ask(await questions.about_assistant(visit, id))
    await visit.app.db.write(store.delete_assistant, visit.app.vault, visit.actor, id)
    return visit.done("/assistants", visit._("The assistant was deleted."))
