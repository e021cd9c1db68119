"""The widget's settings and kind, its pages, and its script's routes. No cookie is involved."""

import secrets
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack
from html import escape
from typing import Annotated

from fastapi import APIRouter, Depends, Header, Path, Request, Response
from fastapi.staticfiles import StaticFiles
from pydantic import AfterValidator, Field

from deskhand.actions.decisions import Decision
from deskhand.assistants.store import get_assistant, get_assistant_fields
from deskhand.base import clock, sse
from deskhand.base.errors import NotFound
from deskhand.base.file_serving import file_response
from deskhand.base.jsontext import JsonObject
from deskhand.base.multipart import is_multipart
from deskhand.base.request_body import read_body, read_json_object
from deskhand.base.validation import Input, Line, validated
from deskhand.channels.interface import ChannelKind
from deskhand.channels.store import Channel, get_by_token
from deskhand.channels.widget import chat, limits, links, pages, visitors
from deskhand.channels.widget.identity import SetUserArguments
from deskhand.channels.widget.origins import parse_origin
from deskhand.channels.widget.stream import stream_events
from deskhand.conversations import store
from deskhand.conversations.attachments import open_message
from deskhand.conversations.ratings import NewRating
from deskhand.language.tags import language_in_force
from deskhand.llm.local.model import LocalModel
from deskhand.services import Services

router = APIRouter(include_in_schema=False)
_FILES = StaticFiles(packages=[("deskhand.channels.widget", "static")])
_URL_SAFE = r"^[\w-]+$"


class WidgetConfig(Input):
    allowed_origins: list[Annotated[Line, AfterValidator(parse_origin)]] = Field(
        [],
        max_length=100,
        title="Allowed websites",
        description="One on each line, such as https://shop.example.com or https://*.example.com. "
        "No other website can show the widget.",
    )
    hmac_token: Line = Field(
        default_factory=lambda: secrets.token_urlsafe(32),
        repr=False,
        title="HMAC token",
        description="Your website's server signs with it who is signed in. One is made for you. "
        "If you come from Chatwoot, enter your inbox's token.",
    )
    trust_claimed_details: bool = Field(
        False,
        title="Trust unsigned e-mail addresses and phone numbers",
        description="As Chatwoot does. A signed-in visitor can then give someone else's e-mail "
        "address, and your tools receive it as verified.",
    )


async def _services(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


App = Annotated[Services, Depends(_services)]
ChannelToken = Annotated[str, Path(pattern=_URL_SAFE)]


async def _widget(app: App, channel: ChannelToken) -> Channel:
    return await app.db.read(get_by_token, app.vault, "widget", channel)


async def _token(authorization: Annotated[str, Header()] = "") -> str:
    return authorization.removeprefix("Bearer ")


async def _network(request: Request) -> str:
    return limits.network_key(request.client.host if request.client else "")


Widget = Annotated[Channel, Depends(_widget)]
Token = Annotated[str, Depends(_token)]
Network = Annotated[str, Depends(_network)]


async def _visitor(app: App, widget: Widget, token: Token) -> chat.Customer:
    return await app.db.read(chat.authenticate, app.vault, widget, token)


CurrentVisitor = Annotated[chat.Customer, Depends(_visitor)]


@router.get("/widget.js")
async def loader(request: Request) -> Response:
    response = await _FILES.get_response("loader.js", request.scope)
    response.headers["Cache-Control"] = "no-cache"  # checked each time, so that an upgrade shows
    return response


@router.get("/widget/static/{version}/{name}")
async def static_file(request: Request, version: str, name: str) -> Response:
    response = await _FILES.get_response(name, request.scope)
    is_current = version == pages.static_version()  # during an upgrade, another server's may not be
    response.headers["Cache-Control"] = "max-age=31536000, immutable" if is_current else "no-store"
    return response


@router.get("/widget/{channel}")
async def frame(app: App, widget: Widget, request: Request, language: str = "") -> Response:
    assistant = await app.db.read(get_assistant_fields, widget.assistant_id)
    return pages.frame(widget, assistant, pages.language_hint(request, language))


@router.get("/widget/{channel}/chat")
async def full_page(app: App, channel: ChannelToken, request: Request) -> Response:
    """Serve the page that a mailed link opens. Its script reads the link's secret."""
    hint = pages.language_hint(request)
    try:
        widget = await _widget(app, channel)
    except NotFound:
        return pages.unavailable(language_in_force(hint, "en"))
    assistant = await app.db.read(get_assistant_fields, widget.assistant_id)
    return pages.frame(widget, assistant, hint, alone=True)


@router.get("/widget/{channel}/preview")
async def preview(app: App, widget: Widget, request: Request) -> Response:
    assistant = await app.db.read(get_assistant_fields, widget.assistant_id)
    return pages.preview(
        widget, language_in_force(pages.language_hint(request), assistant.language)
    )


@router.get("/widget/{channel}/texts")
async def texts(
    app: App, widget: Widget, request: Request, language: str = "", conversation: str = ""
) -> JsonObject:
    """Return the frame's wording for a conversation's language, or else for the website's."""
    assistant = await app.db.read(get_assistant_fields, widget.assistant_id)
    return pages.wording(assistant, conversation or pages.language_hint(request, language))


@router.get("/widget/{channel}/link")
async def open_link(app: App, widget: Widget, token: Token, response: Response) -> JsonObject:
    response.headers["Cache-Control"] = "no-store"
    return await app.db.read(links.describe_link, app.vault, widget, token)


@router.post("/widget/{channel}/visitor")
async def admit(
    app: App, widget: Widget, token: Token, network: Network, request: Request
) -> JsonObject:
    user = validated(SetUserArguments, await read_json_object(request))
    token, until = await app.db.write(visitors.admit, widget, token, user, network)
    return {"token": token, "expires_in": int((until - clock.now()).total_seconds())}


@router.post("/widget/{channel}/sign-out", status_code=204)
async def sign_out(app: App, request: Request) -> None:
    """End a visit. The token is the body, so that a closing page can send it as a beacon."""
    await app.db.write(visitors.sign_out, (await read_body(request)).decode("latin-1"))


@router.post("/widget/{channel}/messages", status_code=202)
async def send(
    app: App, visitor: CurrentVisitor, token: Token, network: Network, request: Request
) -> JsonObject:
    async with AsyncExitStack() as stack:
        if is_multipart(request):
            stack.enter_context(limits.open_transfer(visitor.key, network))
        opening = open_message(request, app.uploads_in_memory)
        fields, files = await stack.enter_async_context(opening)
        message = validated(chat.VisitorCaption if files else chat.VisitorMessage, fields)
        hint = pages.language_hint(request, message.language)
        app.admission.admit(visitor.channel.account_id)
        sent = chat.Submission(message, files, network, hint)
        return {"seq": await app.db.write(chat.receive, app.vault, visitor.channel, token, sent)}


async def _limit_downloads(visitor: CurrentVisitor, network: Network) -> AsyncIterator[None]:
    with limits.open_transfer(visitor.key, network):
        yield


@router.get("/widget/{channel}/files/{file}", dependencies=[Depends(_limit_downloads)])
async def download(
    app: App, visitor: CurrentVisitor, file: Annotated[str, Path(pattern=_URL_SAFE)]
) -> Response:
    return file_response(await app.db.read(chat.load_file, visitor, file))


@router.post("/widget/{channel}/seen", status_code=204)
async def report_seen(app: App, visitor: CurrentVisitor, request: Request) -> None:
    seq = validated(chat.Seen, await read_json_object(request)).seq
    await app.db.write(chat.mark_seen, visitor, seq)


@router.post("/widget/{channel}/approvals/{id}", status_code=204)
async def decide(
    app: App,
    visitor: CurrentVisitor,
    token: Token,
    id: Annotated[int, Path(ge=1, lt=2**63)],
    request: Request,
) -> None:
    yes = validated(Decision, await read_json_object(request)).decision == "approve"
    await app.db.write(chat.decide, app.vault, visitor.channel, token, id, yes)


@router.post("/widget/{channel}/rating", status_code=204)
async def rate(app: App, visitor: CurrentVisitor, request: Request) -> None:
    await app.db.write(chat.rate, visitor, validated(NewRating, await read_json_object(request)))


async def _limit_streams(visitor: CurrentVisitor, network: Network) -> AsyncIterator[None]:
    with limits.open_stream(visitor.key, network):
        yield


@router.get("/widget/{channel}/events", dependencies=[Depends(_limit_streams)])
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
    response = sse.respond(stream_events(app, visitor.channel.token, token, id, last_event_id))
    # By this the frame notices that what it shows was erased, and another conversation began.
    response.headers["X-Deskhand-Conversation-Id"] = str(conversation.uuid)
    return response


@router.get("/widget/{channel}/model")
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


WIDGET = ChannelKind(
    name="widget",
    title="Website widget",
    description="A chat on your website, added with one line of HTML.",
    config=WidgetConfig,
    addresses=_addresses,
    router=router,
    asks_for_rating=True,
)
