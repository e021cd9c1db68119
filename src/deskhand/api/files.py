"""Serves stored files to whoever knows the address: browsers, and messaging platforms."""

from urllib.parse import quote

from fastapi import APIRouter, Response

from deskhand.api.dependencies import App
from deskhand.base.files import ROUTE, load_file

router = APIRouter(prefix=ROUTE, tags=["Files"])

# What cannot run a script. Anything else, SVG and PDF too, is only offered for download.
_IMAGES = ("png", "jpeg", "webp", "gif")
_SOUNDS = ("mpeg", "mp4", "aac", "ogg", "opus", "wav", "x-wav", "webm", "amr", "flac")
_INLINE = {f"image/{name}" for name in _IMAGES} | {f"audio/{name}" for name in _SOUNDS}


@router.head("/{token}", include_in_schema=False)
@router.get("/{token}", response_class=Response)
async def get_file(app: App, token: str) -> Response:
    """Download a file. This needs no API token, since the address cannot be guessed."""
    file = await app.db.read(load_file, token)
    media_type = file.content_type.partition(";")[0].strip().lower()
    inline = media_type in _INLINE
    disposition = "inline" if inline else "attachment"
    if file.name:
        disposition += f"; filename*=UTF-8''{quote(file.name, safe='')}"
    headers = {
        "Content-Disposition": disposition,
        "X-Content-Type-Options": "nosniff",
        "Content-Security-Policy": "sandbox",
        "Cache-Control": "private, max-age=3600",
        "X-Robots-Tag": "noindex",
    }
    shown_as = media_type if inline else "application/octet-stream"
    return Response(file.content, headers=headers, media_type=shown_as)
