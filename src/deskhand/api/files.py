"""Serves stored files to whoever knows the address: browsers, and messaging platforms."""

from fastapi import APIRouter, Response

from deskhand.api.dependencies import App
from deskhand.base.file_serving import file_response
from deskhand.base.files import ROUTE, load_file

router = APIRouter(prefix=ROUTE, tags=["Files"])


@router.head("/{token}", include_in_schema=False)
@router.get("/{token}", response_class=Response)
async def get_file(app: App, token: str) -> Response:
    """Download a file. This needs no API token, since the address cannot be guessed."""
    return file_response(await app.db.read(load_file, token), public=True)
