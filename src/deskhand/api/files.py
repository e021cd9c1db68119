"""Serves the knowledge's images to anyone, and a conversation's files to those who may read it."""

from contextlib import suppress
from urllib.parse import quote

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from deskhand.accounts.roles import Actor
from deskhand.accounts.tokens import authenticate
from deskhand.api.dependencies import App, bearer_token
from deskhand.base.errors import NotFound, Unauthenticated
from deskhand.base.file_serving import file_response, is_signed
from deskhand.base.files import ROUTE, load_file
from deskhand.conversations.attachments import check_access
from deskhand.services import Services

router = APIRouter(prefix=ROUTE, tags=["Files"])


@router.head("/{token}", include_in_schema=False)
@router.get("/{token}", response_class=Response)
async def get_file(
    app: App, request: Request, token: str, expires: str = "", signature: str = ""
) -> Response:
    """Download a file.

    A conversation's own file needs an API token that may read the conversation, or the `expires`
    and `signature` of a webhook's address. An image of the knowledge needs neither.
    """
    if signature and is_signed(app.vault, token, expires, signature):
        return file_response(await app.db.read(load_file, token))
    try:
        is_public = await app.db.read(check_access, await _find_actor(app, request), token)
    except NotFound:
        if "text/html" not in request.headers.get("accept", ""):
            raise
        # This may be staff who follow a link. Their browser sends its login only to the console.
        return RedirectResponse(f"/console{ROUTE}/{quote(token, safe='')}", 303)
    return file_response(await app.db.read(load_file, token), public=is_public)


async def _find_actor(app: Services, request: Request) -> Actor | None:
    with suppress(Unauthenticated):
        return await app.db.read(authenticate, bearer_token(request))
    return None
