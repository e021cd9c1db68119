"""The files that Instagram takes, and the route from which Meta fetches them.

Not every kind of token can upload a file, so Meta gets an address that works for an hour.
"""

from urllib.parse import quote

from fastapi import APIRouter, Request, Response

from deskhand.base.errors import NotFound, UpstreamError
from deskhand.base.file_serving import file_response, is_signed, signed_url
from deskhand.base.files import ROUTE, File, load_file
from deskhand.base.secrets import Vault
from deskhand.channels.meta.files import FileRules, MediaKind, with_ascii_name
from deskhand.channels.store import get_by_token
from deskhand.services import Services

_RULES = FileRules(
    {
        "application/pdf": "file",
        "audio/aac": "audio",
        "audio/mp4": "audio",
        "audio/wav": "audio",
        "video/mp4": "video",
        "video/quicktime": "video",
        "video/webm": "video",
        "video/x-msvideo": "video",
    },
    max_image_bytes=8_000_000,
    refusal="Instagram carries only still images, PDF, video, and audio as AAC, M4A or WAV.",
)

router = APIRouter(include_in_schema=False)


async def fit(file: File) -> tuple[MediaKind, File]:
    kind, fitting = await _RULES.fit(file)
    return kind, with_ascii_name(fitting)


def address_for_meta(vault: Vault, webhook_url: str, path: str, file: File) -> str:
    """Return a stored file's address. It ends in the file's name, which the customer sees."""
    address, _, query = signed_url(vault, webhook_url, path).partition("?")
    return f"{address}/{quote(file.name or 'file', safe='')}?{query}"


@router.get(f"/hooks/instagram/{{token}}{ROUTE}/{{file_token}}/{{name}}")
async def serve_file(
    request: Request, token: str, file_token: str, expires: str = "", signature: str = ""
) -> Response:
    app: Services = request.app.state.services
    if not is_signed(app.vault, file_token, expires, signature):
        raise NotFound("There is no such file.")
    await app.db.read(get_by_token, app.vault, "instagram", token)
    try:
        _, file = await fit(await app.db.read(load_file, file_token))
    except UpstreamError as error:
        raise NotFound(error.message) from None
    return file_response(file)
