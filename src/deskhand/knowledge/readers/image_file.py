"""Checks an image. No text is read from it: it is found by its description."""

import io

from PIL import Image

from deskhand.base.errors import TooLarge
from deskhand.knowledge.readers.interface import ParsedDocument
from deskhand.knowledge.readers.limits import MAX_PIXELS

# Phones save JPEGs with a second picture inside, which Pillow calls MPO.
_TYPES = {"PNG": "image/png", "JPEG": "image/jpeg", "MPO": "image/jpeg", "WEBP": "image/webp"}


def read_image(data: bytes) -> ParsedDocument:
    Image.MAX_IMAGE_PIXELS = None  # the check below has the better message
    with Image.open(io.BytesIO(data), formats=["PNG", "JPEG", "WEBP"]) as image:
        if image.width * image.height > MAX_PIXELS:
            raise TooLarge(f"The image has more than {MAX_PIXELS:,} pixels. Scale it down.")
        image.load()
        return ParsedDocument([], image_type=_TYPES[image.format or ""])
