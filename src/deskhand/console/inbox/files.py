"""Serves a conversation's files to signed-in staff."""

from fastapi import APIRouter, Response

from deskhand.base.file_serving import file_response
from deskhand.base.files import ROUTE, load_file
from deskhand.console.shell.context import Guest
from deskhand.conversations.attachments import check_access

router = APIRouter(prefix=ROUTE)

# The browser may keep a photo, which never changes, but must ask again before it shows it.
_REVALIDATE = {"ETag": '"stored"', "Cache-Control": "private,no-cache"}


@router.get("/{token}")
async def get_file(ctx: Guest, token: str) -> Response:
    await ctx.db.read(check_access, ctx.login.actor if ctx.login else None, token)
    if ctx.request.headers.get("if-none-match") == _REVALIDATE["ETag"]:
        return Response(
            status_code=304, headers=_REVALIDATE | {"Content-Security-Policy": "sandbox"}
        )
    response = file_response(await ctx.db.read(load_file, token))
    response.headers.update(_REVALIDATE)
    return response
