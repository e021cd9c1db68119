"""The routes that the frame's script calls, and the widget's kind of channel."""

from collections.abc import AsyncIterator
from html import escape
from typing import Annotated

from fastapi import APIRouter, Depends, Header, Path, Request, Response

from deskhand.actions.decisions import Decision
from deskhand.assistants.store import get_assistant
from deskhand.base import clock, sse
from deskhand.base.bodies import read_body, read_json_object
from deskhand.base.fields import validated
from deskhand.base.jsontext import JsonObject
from deskhand.channels.seam import Kind
from deskhand.channels.store import Channel
from deskhand.channels.widget import chat, limits, pages, stream, visitors
from deskhand.channels.widget.access import App, CurrentVisitor, Network, Token, Widget
from deskhand.channels.widget.config import WidgetConfig
from deskhand.channels.widget.identity import SetUserArguments
from deskhand.conversations import store
from deskhand.llm.local.model import LocalModel

router = APIRouter(prefix="/widget/{channel}")


@router.post("/visitor")
async def admit(
    app: App, widget: Widget, token: Token, network: Network, request: Request
) -> JsonObject:
    user = validated(SetUserArguments, await read_json_object(request))
    token, until = await app.db.write(visitors.admit, widget, token, user, network)
    return {"token": token, "expires_in": int((until - clock.now()).total_seconds())}


@router.post("/sign-out", status_code=204)
async def sign_out(app: App, request: Request) -> None:
    """End a visit. The token is the body, so that a closing page can send it as a beacon."""
    await app.db.write(visitors.sign_out, (await read_body(request)).decode("latin-1"))


@router.post("/messages", status_code=202)
async def send(
    app: App, visitor: CurrentVisitor, token: Token, network: Network, request: Request
) -> JsonObject:
    message = validated(chat.VisitorMessage, await read_json_object(request))
    app.load.admit(visitor.channel.account_id)
    return {"seq": await app.db.write(chat.receive, visitor.channel, token, message, network)}


@router.post("/approvals/{id}", status_code=204)
async def decide(
    app: App,
    visitor: CurrentVisitor,
    token: Token,
    id: Annotated[int, Path(ge=1, lt=2**63)],
    request: Request,
) -> None:
    yes = validated(Decision, await read_json_object(request)).decision == "approve"
    await app.db.write(chat.decide, visitor.channel, token, id, yes)


async def _limit_streams(visitor: CurrentVisitor, network: Network) -> AsyncIterator[None]:
    with (
        limits.open_stream(visitor.key, limits.STREAMS_OF_VISITOR),
        limits.open_stream(network, limits.STREAMS_OF_NETWORK),
    ):
        yield


@router.get("/events", dependencies=[Depends(_limit_streams)])
async def follow(
    app: App,
    visitor: CurrentVisitor,
    token: Token,
    last_event_id: Annotated[int, Header(ge=0, lt=2**31)] = 0,
) -> Response:
    id = await app.db.read(chat.find_conversation_id, visitor)
    if id is None:
        return Response(status_code=204, headers={"Cache-Control": "no-store"})
    conversation = await app.db.read(store.load, id)
    response = sse.respond(stream.events(app, visitor.channel.token, token, id, last_event_id))
    # By this the frame notices that what it shows was erased, and another conversation began.
    response.headers["X-Deskhand-Conversation-Id"] = str(conversation.uuid)
    return response


@router.get("/model")
async def model_progress(app: App, widget: Widget) -> JsonObject:
    assistant = await app.db.read(get_assistant, app.vault, widget.account_id, widget.assistant_id)
    model = app.models.get(assistant.model_choice)
    now = model.progress if isinstance(model, LocalModel) else None
    if now and now.stage == "downloading" and now.total_bytes:
        return {"stage": "downloading", "percent": 100 * now.done_bytes // now.total_bytes}
    return {"stage": "loading" if now else None}


def _addresses(channel: Channel, public_url: str) -> dict[str, str]:
    loader = escape(f"{public_url}/widget.js")
    return {
        "script_tag": f'<script src="{loader}" data-channel="{channel.token}" defer></script>',
        "preview_url": f"{public_url}/widget/{channel.token}/preview",
    }


_router = APIRouter(include_in_schema=False)
_router.include_router(pages.router)
_router.include_router(router)

WIDGET = Kind(
    name="widget",
    title="Website widget",
    description="A chat on your website, added with one line of HTML.",
    config=WidgetConfig,
    addresses=_addresses,
    router=_router,
)
