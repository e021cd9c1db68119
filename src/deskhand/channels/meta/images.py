"""Converts an image if Meta would not take it as it is."""

import io
from pathlib import PurePosixPath

from PIL import Image

from deskhand.base.errors import UpstreamError
from deskhand.base.files import File
from deskhand.knowledge.readers.photo import FORMATS, flatten

_AS_THEY_ARE = ("image/jpeg", "image/png")
_UNREADABLE = (OSError, ValueError, MemoryError, Image.DecompressionBombError)
_LONGEST_SIDE = 2048  # keeps even a picture of noise under 5 MB, as a JPEG
_PNG_BIT_DEPTH = 24  # its place in the file. Pillow calls 16-bit colour RGB too.


def is_convertible(file: File) -> bool:
    """Return whether a file is an image that would lose no motion and no pages as a JPEG."""
    if file.content_type in _AS_THEY_ARE:
        return True
    if not file.content_type.startswith("image/"):
        return False
    try:
        with _open(file) as image:
            return not getattr(image, "is_animated", False)
    except _UNREADABLE:
        return False


def to_jpeg_or_png(file: File, max_bytes: int, only_rgb: bool) -> File:
    """Return an image as a JPEG or PNG within the limit, and with `only_rgb` as 8-bit RGB(A)."""
    fits = file.content_type in _AS_THEY_ARE and len(file.content) <= max_bytes
    try:
        if fits and (not only_rgb or _is_8_bit_rgb(file)):
            return file
        return _convert(file, max_bytes)
    except _UNREADABLE:
        raise UpstreamError("The file is not a readable image.", permanent=True) from None


def _open(file: File) -> Image.Image:
    return Image.open(io.BytesIO(file.content), formats=FORMATS)


def _is_8_bit_rgb(file: File) -> bool:
    with _open(file) as image:
        is_deep = image.format == "PNG" and file.content[_PNG_BIT_DEPTH] != 8
        return image.mode in ("RGB", "RGBA") and not is_deep


def _convert(file: File, max_bytes: int) -> File:
    """Convert to 8-bit RGB. A PNG stays one if it fits, as JPEG would blur a drawing or QR code."""
    with _open(file) as image:
        flat = flatten(image, _LONGEST_SIDE)
    if file.content_type == "image/png":
        flat.save(png := io.BytesIO(), "PNG")
        if png.tell() <= max_bytes:
            return File(png.getvalue(), "image/png", file.name)
    flat.save(jpeg := io.BytesIO(), "JPEG", quality=85)
    return File(jpeg.getvalue(), "image/jpeg", f"{PurePosixPath(file.name or 'image').stem}.jpg")
