from datetime import datetime

from fastapi import APIRouter

from deskhand.api.access import Admin, App, Staff
from deskhand.api.inputs import Body, Paging, PathId, takes
from deskhand.assistants import store
from deskhand.assistants.definition import AssistantDefinition, AssistantFields
from deskhand.base.jsontext import JsonObject
from deskhand.base.paging import Page

router = APIRouter(prefix="/assistants", tags=["Assistants"])


class Assistant(AssistantFields):
    id: int
    has_model_key: bool
    created_at: datetime
    updated_at: datetime


_READ_ONLY = Assistant.model_fields.keys() - AssistantFields.model_fields.keys()


def _shown(assistant: store.Assistant) -> Assistant:
    return Assistant(
        id=assistant.id,
        has_model_key=bool(assistant.definition.model_key),
        created_at=assistant.created_at,
        updated_at=assistant.updated_at,
        **assistant.definition.model_dump(exclude={"model_key"}),
    )


def _writable(body: JsonObject) -> JsonObject:
    """What was read can be sent back as it is."""
    return {name: value for name, value in body.items() if name not in _READ_ONLY}


@router.post("", status_code=201, openapi_extra=takes(AssistantDefinition))
async def create_assistant(actor: Admin, app: App, body: Body) -> Assistant:
    values = _writable(body)
    return _shown(await app.db.write(store.create_assistant, app.vault, app.models, actor, values))


@router.get("")
async def list_assistants(actor: Staff, app: App, window: Paging) -> Page[Assistant]:
    page = await app.db.read(store.list_assistants, app.vault, actor.account_id, window)
    return page.map(_shown)


@router.get("/{id}")
async def get_assistant(actor: Staff, app: App, id: PathId) -> Assistant:
    return _shown(await app.db.read(store.get_assistant, app.vault, actor.account_id, id))


@router.patch("/{id}", openapi_extra=takes(AssistantDefinition, partial=True))
async def update_assistant(actor: Admin, app: App, id: PathId, body: Body) -> Assistant:
    """Applies from the next turn. A null brings back a field's default."""
    return _shown(
        await app.db.write(
            store.update_assistant, app.vault, app.models, actor, id, _writable(body)
        )
    )


@router.delete("/{id}", status_code=204)
async def delete_assistant(actor: Admin, app: App, id: PathId) -> None:
    """Its conversations stay. One that goes on is handed to staff."""
    await app.db.write(store.delete_assistant, app.vault, actor, id)
