"""The phone channel's settings and kind, and the routes that answer Twilio with TwiML."""

import asyncio
import re
from contextlib import suppress
from urllib.parse import parse_qsl
from xml.etree.ElementTree import Element, SubElement, tostring

from babel.core import get_global
from fastapi import APIRouter, Request, Response, WebSocket, WebSocketDisconnect, status
from pydantic import Field, field_validator

from deskhand.base.errors import CallerError, Unauthenticated
from deskhand.base.request_body import read_body
from deskhand.base.validation import Input, Line, validated
from deskhand.channels.interface import ChannelKind
from deskhand.channels.store import Channel, get_by_token
from deskhand.channels.twilio_voice import calls
from deskhand.channels.twilio_voice.calls import Farewell
from deskhand.channels.twilio_voice.incoming import CallForm, SetupFrame, verify
from deskhand.channels.twilio_voice.relay import CallRelay, next_frame
from deskhand.conversations import feed
from deskhand.conversations.conversation import PHONE
from deskhand.services import Services

_SETUP_SECONDS = 10
_LAST_TURN_SECONDS = 10  # Twilio waits 15 for an answer
_HANG_UP_CODES = (status.WS_1000_NORMAL_CLOSURE, status.WS_1005_NO_STATUS_RCVD)

router = APIRouter(prefix="/voice/{token}", include_in_schema=False)
# ConversationRelay has a voice for each language. That of <Say> does not speak these.
_SAY_VOICES = {
    "nl-NL": "Polly.Lotte",
    "pl-PL": "Polly.Ewa",
    "pt-BR": "Polly.Camila",
    "pt-PT": "Polly.Ines",
    "tr-TR": "Polly.Filiz",
    "uk-UA": "Google.uk-UA-Standard-A",
}
_RING_SECONDS = 25
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class PhoneConfig(Input):
    auth_token: Line = Field(
        title="Auth token", description="From the Twilio console's account page.", repr=False
    )
    transfer_to: Line | None = Field(
        None,
        title="Transfer calls to",
        description="The number that rings when a person is needed, such as +4930123456.",
    )
    signing_key: Line | None = Field(
        None,
        title="Shared signing key",
        description="Only if Twilio signs your webhooks with a shared key (SHA-256).",
        repr=False,
    )

    @field_validator("transfer_to")
    @classmethod
    def _normalize_number(cls, typed: str | None) -> str | None:
        if typed is None:
            return None
        # Address books wrap a copied number in invisible marks of direction.
        number = re.sub(r"\(0\)|[\s()./\-\u2010-\u2015\u202a-\u202e]", "", typed)
        number = re.sub("^00", "+", number)
        if not re.fullmatch(r"\+[1-9][0-9]{6,14}", number):
            raise ValueError("Give the number with its country code, such as +4930123456.")
        return number


async def _verify(request: Request, token: str, step: str) -> tuple[Services, Channel, CallForm]:
    app: Services = request.app.state.services
    channel = await app.db.read(get_by_token, app.vault, PHONE, token)
    form = parse_qsl((await read_body(request)).decode(errors="replace"), keep_blank_values=True)
    query = f"?{request.url.query}" if request.url.query else ""
    url = _webhook_url(channel, app.public_url) + step + query
    verify(channel, url, request.headers, form)
    return app, channel, validated(CallForm, dict(form))


@router.post("")
async def incoming_call(request: Request, token: str) -> Response:
    app, channel, form = await _verify(request, token, "")
    greeting, language = await app.db.write(calls.begin, channel, form)
    socket_token = calls.issue_socket_token(app.vault, channel, form.sid)
    return _connect(channel, app.public_url, greeting, language, socket_token)


@router.post("/after")
async def after_relay(request: Request, token: str) -> Response:
    app, channel, form = await _verify(request, token, "/after")
    id = await app.db.read(calls.get_conversation_id, channel, form.sid)
    farewell = await (
        _hang_up(app, id) if form.is_over else app.db.write(calls.transfer, channel, id)
    )
    return _say_farewell(channel, app.public_url, farewell)


@router.post("/dialled")
async def after_transfer(request: Request, token: str) -> Response:
    app, channel, form = await _verify(request, token, "/dialled")
    id = await app.db.read(calls.get_conversation_id, channel, form.sid)
    farewell = await app.db.write(calls.after_dialling, id, form)
    return _say_farewell(channel, app.public_url, farewell)


@router.websocket("/relay")
async def relay(socket: WebSocket, token: str) -> None:
    with suppress(WebSocketDisconnect):
        try:
            await _run_call(socket.app.state.services, socket, token)
        except (CallerError, TimeoutError):
            await socket.close(status.WS_1008_POLICY_VIOLATION)


async def _run_call(app: Services, socket: WebSocket, token: str) -> None:
    channel = await app.db.read(get_by_token, app.vault, PHONE, token)
    verify(channel, _socket_url(channel, app.public_url), socket.headers)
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


async def _hang_up(app: Services, conversation_id: int) -> Farewell:
    """End the call after its last turn, since a caller may say yes and hang up at once."""
    await feed.wait_until_answered(app.db, conversation_id, _LAST_TURN_SECONDS)
    return await app.db.write(calls.hang_up, conversation_id)


def _webhook_url(channel: Channel, public_url: str) -> str:
    return f"{public_url}/voice/{channel.token}"


def _socket_url(channel: Channel, public_url: str) -> str:
    return "ws" + _webhook_url(channel, public_url).removeprefix("http") + "/relay"


def _connect(
    channel: Channel, public_url: str, greeting: str, language: str, socket_token: str
) -> Response:
    root = Element("Response")
    verb = SubElement(root, "Connect", action=f"{_webhook_url(channel, public_url)}/after")
    relay = SubElement(
        verb,
        "ConversationRelay",
        url=_socket_url(channel, public_url),
        welcomeGreeting=greeting,
        welcomeGreetingInterruptible="none",  # it says that this is an AI
        language=_with_region(language),
        interruptible="any",
        reportInputDuringAgentSpeech="any",
        dtmfDetection="true",
    )
    SubElement(relay, "Parameter", name="token", value=socket_token)
    return _twiml(root)


def _say_farewell(channel: Channel, public_url: str, farewell: Farewell) -> Response:
    root = Element("Response")
    if farewell.words:
        say = SubElement(root, "Say", language=(language := _with_region(farewell.language)))
        say.text = farewell.words
        if voice := _SAY_VOICES.get(language):
            say.set("voice", voice)
    if farewell.dial:
        action = f"{_webhook_url(channel, public_url)}/dialled"
        SubElement(root, "Dial", action=action, timeout=str(_RING_SECONDS)).text = farewell.dial
    else:
        SubElement(root, "Hangup")
    return _twiml(root)


def _with_region(language: str) -> str:
    """Add the likely region to a language, since Twilio wants de-DE for de."""
    if "-" in language:
        return language
    likely = get_global("likely_subtags").get(language)
    return f"{language}-{likely.rpartition('_')[2]}" if likely else language


def _twiml(root: Element) -> Response:
    return Response(_NOT_IN_XML.sub(" ", tostring(root, "unicode")), media_type="text/xml")


TWILIO_VOICE = ChannelKind(
    name=PHONE,
    title="Phone",
    description="Answers calls to a Twilio number.",
    config=PhoneConfig,
    addresses=lambda channel, url: {"webhook_url": _webhook_url(channel, url)},
    router=router,
    steps=(
        "In the Twilio console, accept the AI terms in the voice settings.",
        "Enter the account's auth token here, and save.",
        "Set the number's webhook for incoming calls to the webhook URL, with HTTP POST.",
        "Call the number.",
    ),
)
