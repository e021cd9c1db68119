"""Routes for assistants and their versions."""

from datetime import datetime
from functools import partial
from typing import Literal

from fastapi import APIRouter, Response
from pydantic import BaseModel

from deskhand.accounts.roles import Actor
from deskhand.api.dependencies import Admin, App, Body, Paging, PathId, Staff, request_body
from deskhand.api.versions import IfMatch, KeepSecrets, VersionNumber, add_version_routes, with_etag
from deskhand.assistants import store
from deskhand.assistants.definition import KEY_FIELDS, AssistantDefinition, AssistantFields
from deskhand.base.jsontext import JsonObject
from deskhand.base.pagination import Page
from deskhand.operations.version_history import read_history, restore
from deskhand.scenarios.model_check import check_model
from deskhand.services import Services

router = APIRouter(prefix="/assistants", tags=["Assistants"])
add_version_routes(router, "assistant")


class Assistant(AssistantFields):
    id: int
    has_model_key: bool
    has_fallback_model_key: bool
    created_at: datetime
    updated_at: datetime


class TranscriptLine(BaseModel):
    who: str
    text: str


class ModelCheck(BaseModel):
    verdict: Literal["ok", "warning", "failed"]
    text: str
    transcript: list[TranscriptLine]


_READ_ONLY = Assistant.model_fields.keys() - AssistantFields.model_fields.keys()


def _to_view(assistant: store.Assistant) -> Assistant:
    return Assistant(
        id=assistant.id,
        has_model_key=bool(assistant.definition.model_key),
        has_fallback_model_key=bool(assistant.definition.fallback_model_key),
        created_at=assistant.created_at,
        updated_at=assistant.updated_at,
        **assistant.definition.model_dump(exclude=KEY_FIELDS),
    )


async def _respond(app: Services, actor: Actor, id: int, response: Response) -> Assistant:
    read = partial(store.get_assistant, vault=app.vault, account_id=actor.account_id, id=id)
    return _to_view(await with_etag(app, response, "assistant", id, read))


def _writable(body: JsonObject) -> JsonObject:
    """Drop the read-only fields, so that what was read can be sent back as it is."""
    return {name: value for name, value in body.items() if name not in _READ_ONLY}


@router.post("", status_code=201, openapi_extra=request_body(AssistantDefinition))
async def create_assistant(actor: Admin, app: App, body: Body, response: Response) -> Assistant:
    new = await app.db.write(store.create_assistant, app.vault, app.models, actor, _writable(body))
    return await _respond(app, actor, new.id, response)


@router.get("")
async def list_assistants(actor: Staff, app: App, window: Paging) -> Page[Assistant]:
    page = await app.db.read(store.list_assistants, app.vault, actor.account_id, window)
    return page.map(_to_view)


@router.get("/{id}")
async def get_assistant(actor: Staff, app: App, id: PathId, response: Response) -> Assistant:
    return await _respond(app, actor, id, response)


@router.patch("/{id}", openapi_extra=request_body(AssistantDefinition, partial=True))
async def update_assistant(
    actor: Admin, app: App, id: PathId, body: Body, precondition: IfMatch, response: Response
) -> Assistant:
    """Change an assistant from its next turn on. A null brings back a field's default."""
    await app.db.write(
        store.update_assistant, app.vault, app.models, actor, id, _writable(body), precondition
    )
    return await _respond(app, actor, id, response)


@router.post("/{id}/model-check")
async def check_assistant_model(
    actor: Admin, app: App, id: PathId, fallback: bool = False
) -> ModelCheck:
    """Play a short conversation with the assistant's model, or with its fallback model.

    The tools are stand-ins.
    """
    assistant = await app.db.read(store.get_assistant, app.vault, actor.account_id, id)
    check = await check_model(app, actor.account_id, assistant.choice_to_check(fallback))
    lines = [TranscriptLine(who=who, text=text) for who, text in check.transcript]
    return ModelCheck(verdict=check.verdict, text=check.text, transcript=lines)


@router.post("/{id}/versions/{version}/restore")
async def restore_assistant(
    actor: Admin,
    app: App,
    id: PathId,
    version: VersionNumber,
    precondition: IfMatch,
    response: Response,
    keep_secrets: KeepSecrets = False,
) -> Assistant:
    """Save that version as the newest, with the models' keys that it had."""
    history = await app.db.read(read_history, app.vault, actor.account_id, "assistant", id)
    await restore(app, actor, history, version, precondition, keep_secrets=keep_secrets)
    return await _respond(app, actor, id, response)


@router.delete("/{id}", status_code=204)
async def delete_assistant(actor: Admin, app: App, id: PathId, precondition: IfMatch) -> None:
    """Delete an assistant. Its conversations stay, and one that goes on is handed to staff."""
    await app.db.write(store.delete_assistant, app.vault, actor, id, precondition)
