"""Meta takes only JPEG and PNG images, and only up to a size."""

import asyncio
import io

from PIL import Image, ImageOps

from deskhand.base.errors import NotFound, UpstreamError
from deskhand.base.files import File, load_file
from deskhand.services import Services

MAX_BYTES = 5_000_000  # WhatsApp's limit, which is the lowest
_LONGEST_SIDE = 2048  # keeps even a picture of noise under that limit


async def sendable_image(app: Services, token: str) -> File:
    try:
        file = await app.db.read(load_file, token)
    except NotFound:
        raise UpstreamError("The image has been deleted.", permanent=True) from None
    if file.content_type in ("image/jpeg", "image/png") and len(file.content) <= MAX_BYTES:
        return file
    try:
        return await asyncio.to_thread(_as_jpeg, file)
    except OSError:
        raise UpstreamError("The file is not a readable image.", permanent=True) from None


def _as_jpeg(file: File) -> File:
    with Image.open(io.BytesIO(file.content), formats=["PNG", "JPEG", "WEBP"]) as image:
        image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
        upright = ImageOps.exif_transpose(image).convert("RGBA")
    flat = Image.new("RGB", upright.size, "white")
    flat.paste(upright, mask=upright)
    flat.save(content := io.BytesIO(), "JPEG", quality=85)
    return File(content.getvalue(), "image/jpeg", file.name)
