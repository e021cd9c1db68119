"""The one address at which a platform reaches a channel."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from starlette.background import BackgroundTask

from deskhand.base.bodies import MEGABYTE, read_body
from deskhand.base.errors import NotFound
from deskhand.base.jsontext import parse_json
from deskhand.channels.messaging.adapters import MESSENGERS, messenger_for
from deskhand.channels.messaging.intake import take_in
from deskhand.channels.messaging.messenger import Messenger
from deskhand.channels.messaging.upkeep import verify
from deskhand.channels.store import addressed_by
from deskhand.services import Services

router = APIRouter(prefix="/hooks/{kind}/{token}", include_in_schema=False)

MAX_BODY = 4 * MEGABYTE  # Meta's batches have up to 3


async def _messenger(request: Request, kind: str, token: str) -> Messenger:
    if kind not in MESSENGERS:
        raise NotFound("There is no such channel.")
    app: Services = request.app.state.services
    return messenger_for(app, await app.db.read(addressed_by, app.vault, kind, token))


@router.get("")
async def handshake(request: Request, kind: str, token: str) -> Response:
    answer = (await _messenger(request, kind, token)).handshake(request.query_params)
    return PlainTextResponse(answer, headers={"X-Content-Type-Options": "nosniff"})


@router.post("")
async def receive(request: Request, kind: str, token: str) -> Response:
    messenger = await _messenger(request, kind, token)
    body = await read_body(request, MAX_BODY)
    await verify(messenger, request.headers, body)
    messenger.app.load.admit(messenger.channel.account_id)  # platforms deliver again
    payload = parse_json(body)
    if not isinstance(payload, dict):
        return Response()
    events = messenger.parse(payload, request.headers)
    await messenger.app.db.write(take_in, messenger.channel, events)
    return Response(background=BackgroundTask(messenger.acknowledge, payload))
