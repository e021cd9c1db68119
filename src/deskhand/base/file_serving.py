"""Serves a stored file safely, and signs addresses that work without a login for a while."""

import hmac
import re
from datetime import timedelta
from urllib.parse import quote

from anyascii import anyascii
from starlette.responses import Response

from deskhand.base import clock
from deskhand.base.files import File, token_in
from deskhand.base.secrets import Vault

SIGNED_FOR = timedelta(hours=1)

# What cannot run a script. Anything else, SVG and PDF too, is only offered for download.
_IMAGES = ("png", "jpeg", "webp", "gif", "avif")
_SOUNDS = ("mpeg", "mp4", "aac", "ogg", "opus", "wav", "x-wav", "webm", "amr", "flac")
INLINE_IMAGES = frozenset(f"image/{name}" for name in _IMAGES)
_INLINE = INLINE_IMAGES | {f"audio/{name}" for name in _SOUNDS}
# A download keeps one of these types, so that a phone knows the app for it. No page can load
# them as a script or a style sheet.
_KEPT_TYPE = re.compile(
    r"application/(pdf|zip|msword|vnd\.(ms-|openxmlformats-|oasis\.)[a-z.-]+)"
    r"|(image|audio|video)/[a-z0-9.-]+|text/(plain|csv|calendar|vcard)"
)


def file_response(file: File, *, public: bool = False) -> Response:
    """Return the file with headers under which it cannot run a script on our origin.

    Unless it is public, no cache may keep it, since the next person at this browser may not see it.
    """
    media_type = file.content_type.partition(";")[0].strip().lower()
    disposition = "inline" if media_type in _INLINE else "attachment"
    if file.name:
        plain = re.sub(r"[^\w .()+,=@-]", "_", anyascii(file.name))  # for curl -OJ
        disposition += f"; filename=\"{plain}\"; filename*=UTF-8''{quote(file.name, safe='')}"
    headers = {
        "Content-Type": media_type
        if _KEPT_TYPE.fullmatch(media_type)
        else "application/octet-stream",
        "Content-Disposition": disposition,
        "X-Content-Type-Options": "nosniff",
        "Content-Security-Policy": "sandbox",
        "Cache-Control": "private, max-age=3600" if public else "private, no-store",
        "Referrer-Policy": "no-referrer",
        "X-Robots-Tag": "noindex",
    }
    return Response(file.content, headers=headers)


def signed_url(vault: Vault, public_url: str, path: str, lasts: timedelta = SIGNED_FOR) -> str:
    """Return an address at which anyone can fetch a stored file until the time is up."""
    token = token_in(path)
    if token is None:
        return path
    expires = str(int((clock.now() + lasts).timestamp()))
    return f"{public_url}{path}?expires={expires}&signature={_sign(vault, token, expires)}"


def is_signed(vault: Vault, token: str, expires: str, signature: str) -> bool:
    genuine = hmac.compare_digest(_sign(vault, token, expires).encode(), signature.encode())
    return genuine and clock.now().timestamp() < int(expires)


def _sign(vault: Vault, token: str, expires: str) -> str:
    return vault.fingerprint(["file", token, expires])
