"""Routes that write to a conversation's log, and read it in pages, by waiting, or as a stream."""

import time
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass
from functools import partial
from typing import Annotated
from uuid import UUID

import sqlalchemy as sa
from fastapi import APIRouter, Header, Query, Request, Response
from fastapi.responses import StreamingResponse

from deskhand.accounts.roles import Actor
from deskhand.accounts.tokens import authenticate
from deskhand.api.dependencies import (
    Anyone,
    App,
    Backend,
    Body,
    Staff,
    bearer_token,
    request_body,
    services_of,
)
from deskhand.api.entries import Entry, may_see, to_view
from deskhand.assistants.outages import wait_for_probe
from deskhand.assistants.suggestions import Suggestion, suggest_reply
from deskhand.base import multipart, sse
from deskhand.base.db import quick
from deskhand.base.errors import CallerError, Conflict, Unauthenticated
from deskhand.base.files import File
from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.base.pagination import Page
from deskhand.base.validation import validated
from deskhand.channels.messaging.deliveries import post_reply
from deskhand.channels.rendering import strip_markdown
from deskhand.conversations import feed, log, store
from deskhand.conversations.attachments import MAX_FILES, open_message
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.messages import (
    NewMessage,
    NewMessageWithFiles,
    NewNote,
    NewUpdate,
    post_note,
    post_to_locked,
    post_update,
    validated_message,
)
from deskhand.conversations.ratings import NewRating, post_rating
from deskhand.services import Services

router = APIRouter(prefix="/conversations/{id}", tags=["Conversations"])

MAX_WAIT_SECONDS = 3600
_DELTA_RECHECK_SECONDS = 1
_MAX_SEQ = 2**31 - 1
Position = Annotated[int, Query(ge=0, le=_MAX_SEQ, description="Only entries with a higher seq.")]


@dataclass(frozen=True)
class Stored:
    seq: int


def _message_bodies() -> JsonObject:
    """Return the `openapi_extra` for a message as JSON, or as a form with files."""
    form = NewMessageWithFiles.model_json_schema()
    form["properties"]["file"] = {
        "type": "array",
        "items": {"type": "string", "format": "binary", "minLength": 1},
        "maxItems": MAX_FILES,
    }
    extra = request_body(NewMessage)
    extra["requestBody"]["content"][multipart.MEDIA_TYPE] = {"schema": form}
    return extra


@router.post(
    "/messages",
    status_code=202,
    openapi_extra=_message_bodies(),
    responses={202: {"model": Stored}, 200: {"model": Page[Entry], "description": "With `wait`."}},
)
async def create_message(
    actor: Anyone,
    id: UUID,
    request: Request,
    response: Response,
    wait: Annotated[float | None, Query(ge=0, le=MAX_WAIT_SECONDS)] = None,
) -> Stored | Page[Entry]:
    """Add a message to the conversation. To attach files, send it as a multipart form.

    With `wait`, the answer holds the entries from this message on. It comes as soon as the
    assistant has nothing left to do, or after that many seconds with what there is by then.
    """
    app = services_of(request)
    message, before, seq = await _receive(app, actor, id, request)
    if wait is None:
        return Stored(seq)
    response.status_code, token, deadline = 200, bearer_token(request), time.monotonic() + wait
    if before.owner == "staff":
        await wait_for_probe(app.db, before.id, seq, wait)

    def read_page(conn: sa.Connection) -> Page[Entry]:
        return _page(conn, app, authenticate(conn, token), before.id, seq - 1)

    asks = before.is_with_assistant and message.author == "customer" and seq > before.last_seq
    seconds = deadline - time.monotonic()
    return await feed.read_when_answered(app.db, before.id, seconds, read_page, just_asked=asks)


async def _receive(
    app: Services, actor: Actor, id: UUID, request: Request
) -> tuple[NewMessage, Conversation, int]:
    """Read and store a message. Its files leave the memory before the caller waits."""
    if multipart.is_multipart(request):
        await app.db.read(store.find, actor, id)  # before megabytes are read
    async with open_message(request, app.uploads_in_memory) as (body, files):
        try:
            message = validated_message(body, files)
            actor.require("operator" if message.author == "staff" else "backend")
        except CallerError:
            await app.db.read(store.find, actor, id)  # a wrong id is named first
            raise
        if message.author == "customer":
            app.admission.admit(actor.account_id)
        post = _post if files else _post_quickly
        return message, *await app.db.write(post, actor, id, message, files)


@quick
def _post_quickly(
    conn: sa.Connection, actor: Actor, id: UUID, message: NewMessage, files: Sequence[File]
) -> tuple[Conversation, int]:
    return _post(conn, actor, id, message, files)


def _post(
    conn: sa.Connection, actor: Actor, id: UUID, message: NewMessage, files: Sequence[File]
) -> tuple[Conversation, int]:
    """Store a message. Return the conversation as it was before, and the message's position."""
    conversation = store.find_and_lock(conn, actor, id)
    if message.author == "staff":
        return conversation, post_reply(conn, conversation.id, message, actor.name, files)
    if conversation.origin == "terminal":
        raise Conflict("This customer writes in a terminal chat. Begin a new conversation.")
    return conversation, post_to_locked(conn, conversation, message, files=files)


@router.post("/notes", status_code=201, openapi_extra=request_body(NewNote))
async def create_note(actor: Staff, app: App, id: UUID, body: Body) -> Entry:
    """Add a note for staff. Neither the customer, the model nor a backend token sees it."""
    conversation = await app.db.read(store.find, actor, id)
    seq = await app.db.write(post_note, conversation.id, validated(NewNote, body), actor.name)
    (entry,) = await app.db.read(log.read, conversation.id, seq - 1, 1)
    return to_view(entry, app.public_url)


@router.post("/updates", status_code=202, openapi_extra=request_body(NewUpdate))
async def create_update(actor: Backend, app: App, id: UUID, body: Body) -> Stored:
    """Report news for the customer, such as the end of a slow job. `id` is a call's `chatId`.

    It is passed on whoever owns the conversation, and even if that is closed.
    """
    conversation = await app.db.read(store.find_in_account, actor.account_id, id)
    update = validated(NewUpdate, body)
    app.admission.admit(actor.account_id)
    return Stored(await app.db.write(post_update, conversation.id, update, actor.name))


@router.post("/rating", status_code=201, openapi_extra=request_body(NewRating))
async def create_rating(actor: Backend, app: App, id: UUID, body: Body) -> Entry:
    """Record what the customer thought of the conversation, which may be closed.

    The latest rating counts. A repeat of it stores nothing, and no rating starts a turn.
    """
    conversation = await app.db.read(store.find, actor, id)
    entry = await app.db.write(post_rating, conversation.id, validated(NewRating, body))
    return to_view(entry, app.public_url)


@router.get("/entries")
async def list_entries(
    actor: Anyone, app: App, id: UUID, after: Position = 0, cursor: Position = 0
) -> Page[Entry]:
    """List entries in pages of 200. `next` is the `after`, or `cursor`, of the next page."""
    conversation = await app.db.read(store.find, actor, id)
    return await app.db.read(_page, app, actor, conversation.id, max(after, cursor))


def _page(
    conn: sa.Connection, app: Services, actor: Actor, conversation_id: int, after: int
) -> Page[Entry]:
    found = log.read(conn, conversation_id, after, log.PAGE_SIZE + 1)
    page = found[: log.PAGE_SIZE]
    following = str(page[-1].seq) if len(found) > len(page) else None
    return Page(
        [to_view(entry, app.public_url) for entry in page if may_see(actor, entry)], following
    )


@router.get(
    "/events", response_class=StreamingResponse, responses={200: {"content": {sse.MEDIA_TYPE: {}}}}
)
async def stream_events(
    actor: Anyone,
    app: App,
    id: UUID,
    request: Request,
    after: Position = 0,
    last_event_id: Annotated[int | None, Header(ge=0, le=_MAX_SEQ)] = None,
) -> Response:
    """Follow the conversation as server-sent events.

    `entry` has the seq as its id. `delta` has `text`, a provisional piece of a reply. The reply's
    entry replaces the pieces, or `discard` takes them back.
    """
    conversation = await app.db.read(store.find, actor, id)
    start = after if last_event_id is None else last_event_id
    return sse.respond(_events(app, actor, bearer_token(request), conversation.id, start))


async def _events(
    app: Services, actor: Actor, token: str, conversation_id: int, after: int
) -> AsyncIterator[str]:
    checked, still_valid = time.monotonic(), partial(authenticate, token=token)
    with suppress(Unauthenticated):
        async with aclosing(feed.follow(app.db, conversation_id, after, still_valid)) as events:
            async for event in events:
                if isinstance(event, feed.Heartbeat):
                    yield sse.HEARTBEAT
                elif isinstance(event, feed.Delta):
                    # Deltas come too fast to ask the database about each one.
                    if time.monotonic() - checked >= _DELTA_RECHECK_SECONDS:
                        await app.db.read(still_valid)
                        checked = time.monotonic()
                    yield sse.event("delta", compact_json({"text": event.text}))
                elif isinstance(event, feed.Discard):
                    yield sse.event("discard", "{}")
                elif may_see(actor, event):
                    json = to_view(event, app.public_url).model_dump_json()
                    yield sse.event("entry", json, event.seq)


@router.post("/suggestion")
async def create_suggestion(actor: Staff, app: App, id: UUID) -> Suggestion:
    """Let the assistant draft a reply for staff. It may read, and it writes and sends nothing."""
    return await suggest_reply(app, actor, id, strip_markdown)
