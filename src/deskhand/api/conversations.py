"""Routes that begin, list and change conversations. `messages.py` has those for their logs."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Annotated
from uuid import UUID

import sqlalchemy as sa
from fastapi import APIRouter, Query, Request
from pydantic import Field

from deskhand.accounts.roles import Actor
from deskhand.api.dependencies import (
    Anyone,
    App,
    Backend,
    Body,
    Paging,
    Staff,
    request_body,
    services_of,
)
from deskhand.assistants.store import find_assistant_language, get_assistant_languages
from deskhand.base.db import quick
from deskhand.base.errors import NotFound
from deskhand.base.jsontext import JsonObject
from deskhand.base.pagination import Page
from deskhand.base.request_body import read_json_object
from deskhand.base.validation import MAX_ID, Id, Input, validated
from deskhand.conversations import conversation as state
from deskhand.conversations import entries, ratings, store
from deskhand.conversations.contacts import NewContact
from deskhand.conversations.conversation import ConversationStatus, Origin, Owner
from deskhand.conversations.ownership import ConversationChange, apply_change
from deskhand.conversations.usage import TokenUse, usage_totals
from deskhand.conversations.variables import Variables
from deskhand.language.tags import LanguageTag, base_language, language_in_force

router = APIRouter(prefix="/conversations", tags=["Conversations"])


class NewConversation(Input):
    assistant_id: Id
    contact: NewContact | None = None
    variables: Variables = Field(default_factory=dict, description="Values for `vars`.")
    language: LanguageTag | None = Field(
        None, description="The customer's language, such as pt-BR, until their messages show one."
    )


@dataclass(frozen=True)
class Contact:
    id: int
    name: str | None
    identifier: str | None
    email: str | None
    phone: str | None
    verified: bool
    attributes: JsonObject


@dataclass(frozen=True)
class ConversationRating:
    score: entries.Score
    comment: str


@dataclass(frozen=True)
class Conversation:
    id: UUID
    display_id: int
    assistant_id: int
    contact: Contact
    variables: JsonObject
    language: str
    owner: Owner
    status: ConversationStatus
    assignee_id: int | None
    waiting_since: datetime | None
    last_seq: int
    usage: TokenUse
    rating: ConversationRating | None
    created_at: datetime
    updated_at: datetime


def _to_view(
    conversation: state.Conversation,
    usage: TokenUse,
    assistants_language: str,
    rating: entries.Rating | None = None,
) -> Conversation:
    person = conversation.contact
    proof: JsonObject = {"verified": person.verified, "attributes": person.attributes}
    return Conversation(
        id=conversation.uuid,
        display_id=conversation.display_id,
        assistant_id=conversation.assistant_id,
        contact=Contact(person.id, person.name, **asdict(person.details) | proof),
        variables=conversation.variables,
        language=language_in_force(conversation.language, assistants_language),
        owner=conversation.owner,
        status=conversation.status,
        assignee_id=conversation.assignee_id,
        waiting_since=conversation.waiting_since,
        last_seq=conversation.last_seq,
        usage=usage,
        rating=ConversationRating(rating.score, rating.comment) if rating else None,
        created_at=conversation.created_at,
        updated_at=conversation.updated_at,
    )


def _load_views(
    conn: sa.Connection, conversations: Sequence[state.Conversation]
) -> dict[int, Conversation]:
    """Return the conversations' views by their internal ids."""
    ids = [each.id for each in conversations]
    usage, rated = usage_totals(conn, ids), ratings.find_latest(conn, ids)
    languages = get_assistant_languages(conn, {each.assistant_id for each in conversations})
    return {
        each.id: _to_view(each, usage[each.id], languages[each.assistant_id], rated.get(each.id))
        for each in conversations
    }


def _load_view(conn: sa.Connection, conversation: state.Conversation) -> Conversation:
    return _load_views(conn, [conversation])[conversation.id]


@router.post("", status_code=201, openapi_extra=request_body(NewConversation))
async def create_conversation(actor: Backend, request: Request) -> Conversation:
    """Start a conversation. One `identifier` is one contact only when it is `verified`."""
    app, new = services_of(request), validated(NewConversation, await read_json_object(request))
    return await app.db.write(_create, actor, new)


@quick
def _create(conn: sa.Connection, actor: Actor, new: NewConversation) -> Conversation:
    assistants_language = find_assistant_language(conn, actor.account_id, new.assistant_id)
    if assistants_language is None:
        raise NotFound(f"There is no assistant {new.assistant_id}.", field="assistant_id")
    origin: Origin = "backend" if actor.role == "backend" else "api"
    contact = new.contact or NewContact()
    created = store.create_conversation(
        conn,
        actor.account_id,
        new.assistant_id,
        contact,
        origin,
        variables=new.variables,
        language=new.language and base_language(new.language),
    )
    return _to_view(created, TokenUse(), assistants_language)


@router.get("")
async def list_conversations(
    actor: Anyone,
    app: App,
    window: Paging,
    owner: Owner | None = None,
    status: ConversationStatus | None = None,
    assistant_id: Annotated[int | None, Query(ge=1, le=MAX_ID)] = None,
    assignee_id: Annotated[int | None, Query(ge=1, le=MAX_ID)] = None,
) -> Page[Conversation]:
    """List conversations, newest first. A backend token sees those that backend tokens began."""
    page = await app.db.read(
        store.list_conversations,
        actor,
        window,
        owner=owner,
        status=status,
        assistant_id=assistant_id,
        assignee_id=assignee_id,
    )
    views = await app.db.read(_load_views, page.items)
    return page.map(lambda conversation: views[conversation.id])


@router.get("/{id}")
async def get_conversation(actor: Anyone, app: App, id: UUID) -> Conversation:
    return await app.db.read(_load_view, await app.db.read(store.find, actor, id))


@router.patch("/{id}", openapi_extra=request_body(ConversationChange))
async def update_conversation(actor: Staff, app: App, id: UUID, body: Body) -> Conversation:
    """Change owner, status or assignee. Handed back, the assistant answers what is open."""
    found = await app.db.read(store.find, actor, id)
    changed = await app.db.write(apply_change, found.id, validated(ConversationChange, body))
    return await app.db.read(_load_view, changed)
