"""The routes at which Twilio reaches a phone channel, and its kind of channel."""

import asyncio
from contextlib import suppress
from urllib.parse import parse_qsl

from fastapi import APIRouter, Request, Response, WebSocket, WebSocketDisconnect, status

from deskhand.base.errors import CallerError, Unauthenticated
from deskhand.base.request_body import read_body
from deskhand.base.validation import validated
from deskhand.channels.interface import ChannelKind
from deskhand.channels.store import Channel, get_by_token
from deskhand.channels.twilio_voice import calls, outgoing
from deskhand.channels.twilio_voice.config import PhoneConfig
from deskhand.channels.twilio_voice.incoming import CallForm, SetupFrame, verify
from deskhand.channels.twilio_voice.relay import CallRelay, next_frame
from deskhand.conversations import feed
from deskhand.services import Services

KIND = "twilio_voice"
_SETUP_SECONDS = 10
_LAST_TURN_SECONDS = 10  # Twilio waits 15 for an answer
_HANG_UP_CODES = (status.WS_1000_NORMAL_CLOSURE, status.WS_1005_NO_STATUS_RCVD)

router = APIRouter(prefix="/voice/{token}", include_in_schema=False)


async def _verify(request: Request, token: str, step: str) -> tuple[Services, Channel, CallForm]:
    app: Services = request.app.state.services
    channel = await app.db.read(get_by_token, app.vault, KIND, token)
    form = parse_qsl((await read_body(request)).decode(errors="replace"), keep_blank_values=True)
    query = f"?{request.url.query}" if request.url.query else ""
    url = outgoing.webhook_url(channel, app.public_url) + step + query
    verify(channel, url, request.headers, form)
    return app, channel, validated(CallForm, dict(form))


@router.post("")
async def incoming_call(request: Request, token: str) -> Response:
    app, channel, form = await _verify(request, token, "")
    greeting, phrasebook = await app.db.write(calls.begin, channel, form)
    socket_token = calls.issue_socket_token(app.vault, channel, form.sid)
    return outgoing.connect(channel, app.public_url, greeting, phrasebook.language, socket_token)


@router.post("/after")
async def after_relay(request: Request, token: str) -> Response:
    app, channel, form = await _verify(request, token, "/after")
    id = await app.db.read(calls.get_conversation_id, channel, form.sid)
    farewell = await (
        _hang_up(app, id) if form.is_over else app.db.write(calls.transfer, channel, id)
    )
    return outgoing.say_farewell(channel, app.public_url, farewell)


@router.post("/dialled")
async def after_transfer(request: Request, token: str) -> Response:
    app, channel, form = await _verify(request, token, "/dialled")
    id = await app.db.read(calls.get_conversation_id, channel, form.sid)
    farewell = await app.db.write(calls.after_dialling, id, form)
    return outgoing.say_farewell(channel, app.public_url, farewell)


@router.websocket("/relay")
async def relay(socket: WebSocket, token: str) -> None:
    with suppress(WebSocketDisconnect):
        try:
            await _run_call(socket.app.state.services, socket, token)
        except (CallerError, TimeoutError):
            await socket.close(status.WS_1008_POLICY_VIOLATION)


async def _run_call(app: Services, socket: WebSocket, token: str) -> None:
    channel = await app.db.read(get_by_token, app.vault, KIND, token)
    verify(channel, outgoing.socket_url(channel, app.public_url), socket.headers)
    await socket.accept()
    setup = await asyncio.wait_for(next_frame(socket), _SETUP_SECONDS)
    if not isinstance(setup, SetupFrame):
        raise Unauthenticated("A call begins with its setup.")
    conversation, phrasebook = await app.db.write(calls.connect, app.vault, channel, setup)
    call = CallRelay(app.db, socket, conversation, phrasebook)
    try:
        await call.run()
    except WebSocketDisconnect as ending:
        # After any other ending, Twilio's next request tells whether the caller is still there.
        if ending.code in _HANG_UP_CODES and not call.handed_over:
            await _hang_up(app, conversation.id)
        return
    # Twilio takes it for a failure if we close first.
    with suppress(TimeoutError):
        async with asyncio.timeout(_SETUP_SECONDS):
            while call.handed_over:
                await next_frame(socket)
    await socket.close(status.WS_1012_SERVICE_RESTART)


async def _hang_up(app: Services, conversation_id: int) -> calls.Farewell:
    """End the call after its last turn, since a caller may say yes and hang up at once."""
    await feed.wait_until_answered(app.db, conversation_id, _LAST_TURN_SECONDS)
    return await app.db.write(calls.hang_up, conversation_id)


TWILIO_VOICE = ChannelKind(
    name=KIND,
    title="Phone",
    description="Answers calls to a Twilio number.",
    config=PhoneConfig,
    addresses=lambda channel, url: {"webhook_url": outgoing.webhook_url(channel, url)},
    router=router,
    steps=(
        "In the Twilio console, accept the AI terms in the voice settings.",
        "Enter the account's auth token here, and save.",
        "Set the number's webhook for incoming calls to the webhook URL, with HTTP POST.",
        "Call the number.",
    ),
)
