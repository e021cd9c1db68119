"""Renders messages and images as the requests that Meta's platforms take."""

import asyncio
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PIL import Image, ImageOps

from deskhand.base.errors import NotFound, UpstreamError
from deskhand.base.files import File, load_file
from deskhand.base.jsontext import JsonObject
from deskhand.channels.interface import Button, Outgoing, OutgoingPart
from deskhand.channels.rendering import Size, StyledText, parse_markdown, split
from deskhand.services import Services

MAX_LABEL = 20
_MAX_IMAGE_BYTES = 5_000_000  # WhatsApp's limit, which is the lowest
_LONGEST_SIDE = 2048  # keeps even a picture of noise under that limit


@dataclass(frozen=True)
class TextFormat:
    """One platform's markup, its limits on length, and the body of its text message."""

    write: Callable[[StyledText], str]  # in the platform's own markup
    size: Size
    limit: int
    limit_with_buttons: int
    message: Callable[[str, Sequence[Button]], JsonObject]

    def render(self, outgoing: Outgoing) -> list[OutgoingPart]:
        text, buttons = outgoing.text, outgoing.buttons
        whole = parse_markdown(text, links=False) if outgoing.is_markdown else StyledText(text)
        limit = self.limit_with_buttons if buttons else self.limit
        pieces = self._split(whole, limit)
        texts = [
            OutgoingPart(
                "text", self.message(piece, buttons if number == len(pieces) else ()), piece
            )
            for number, piece in enumerate(pieces, 1)
        ]
        images = [
            OutgoingPart("image", {"token": image.url.rpartition("/")[2]}, placeholder("image"))
            for image in outgoing.images
        ]
        # Quick replies vanish as soon as another message follows them.
        return images + texts if buttons else texts + images

    def _split(self, whole: StyledText, limit: int) -> list[str]:
        """Split first and add the markup then, so that no pair of marks is torn apart."""
        room = limit
        while True:
            pieces = [self.write(piece).strip() for piece in split(whole, room, self.size)]
            largest = max(map(self.size, pieces), default=0)
            if largest <= limit:
                return pieces
            room = room * limit // largest


def text_message(text: str, buttons: Sequence[Button]) -> JsonObject:
    replies = [
        {"content_type": "text", "title": button.label[:MAX_LABEL], "payload": button.value}
        for button in buttons
    ]
    return {"text": text, "quick_replies": replies} if replies else {"text": text}


def placeholder(kind: str) -> str:
    """Return the text that stands in the conversation for something that is not fetched."""
    return f"[{kind}]"


async def load_sendable_image(app: Services, token: str) -> File:
    """Load an image, converting it if needed: Meta takes only JPEG and PNG, up to a size."""
    try:
        file = await app.db.read(load_file, token)
    except NotFound:
        raise UpstreamError("The image has been deleted.", permanent=True) from None
    if file.content_type in ("image/jpeg", "image/png") and len(file.content) <= _MAX_IMAGE_BYTES:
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
