"""Redraws an image for a model or a messenger: upright, small, in sRGB, and without metadata."""

import io
from contextlib import suppress

from PIL import Image, ImageCms, ImageFile, ImageOps, ImageStat

from deskhand.knowledge.readers.limits import MAX_PIXELS

MAX_SIDE = 1568  # pixels. Providers scale anything larger down themselves.
MAX_BYTES = 300_000  # so that ten fit into Groq's 4 MB as base64
FORMATS = ["JPEG", "PNG", "WEBP", "GIF", "AVIF", "TIFF", "BMP"]
_QUALITIES = (85, 70, 55)
_NEARLY_WHITE = 230


def open_photo(data: bytes) -> ImageFile.ImageFile:
    """Read an image's header. Raises UnidentifiedImageError if it is none that we can decode."""
    Image.MAX_IMAGE_PIXELS = None  # `flatten` checks, once it knows how much has to be decoded
    return Image.open(io.BytesIO(data), formats=FORMATS)


def redraw(image: Image.Image) -> bytes:
    """Return an image as a JPEG for a model."""
    return _encode(flatten(image, MAX_SIDE))


def flatten(image: Image.Image, max_side: int) -> Image.Image:
    """Return an image's first frame as 8-bit RGB. Raises MemoryError if it has too many pixels."""
    scale = min(1, max_side / max(image.size))
    # A JPEG can be decoded at an eighth of its size, which a phone's 200 megapixels need.
    image.draft(None, (max(1, int(image.width * scale)), max(1, int(image.height * scale))))
    if image.width * image.height > MAX_PIXELS:
        raise MemoryError
    image.load()
    with suppress(Exception):  # Pillow fails on broken EXIF in many ways, and the pixels are fine
        ImageOps.exif_transpose(image, in_place=True)
    profile = image.info.get("icc_profile")
    image = _with_eight_bits(image)
    image.thumbnail((max_side, max_side), Image.Resampling.LANCZOS)
    image = _in_srgb(_opaque(image), profile)
    return Image.frombytes("RGB", image.size, image.tobytes())  # the pixels alone


def _with_eight_bits(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I") or image.mode == "F":  # `convert` alone would clip them to white
        deep = image.convert("F")
        brightest = deep.getextrema()[1]
        assert isinstance(brightest, float)
        # Cameras store 12 bits in such files, and floats have no fixed range.
        white = 2**16 - 1 if 2**12 <= brightest < 2**16 else brightest or 1
        return deep.point(lambda value: value * (255 / white)).convert("L")
    if image.has_transparency_data:
        return image if image.mode == "RGBA" else image.convert("RGBA")
    return image if image.mode in ("RGB", "L", "CMYK") else image.convert("RGB")


def _opaque(image: Image.Image) -> Image.Image:
    """Put a transparent image on white, or on black if it is white itself."""
    if image.mode != "RGBA":
        return image
    visible = ImageStat.Stat(image.convert("L"), image.getchannel("A"))
    is_white = visible.count[0] and visible.mean[0] > _NEARLY_WHITE
    ground = Image.new("RGB", image.size, "black" if is_white else "white")
    ground.paste(image, mask=image)
    return ground


def _in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if profile:
        with suppress(ImageCms.PyCMSError):  # it is broken, or meant for another mode
            source, srgb = io.BytesIO(profile), ImageCms.createProfile("sRGB")
            image = ImageCms.profileToProfile(image, source, srgb, outputMode="RGB") or image
    return image.convert("RGB")


def _encode(image: Image.Image) -> bytes:
    while True:
        for quality in _QUALITIES:
            image.save(output := io.BytesIO(), "JPEG", quality=quality)
            if output.tell() <= MAX_BYTES:
                return output.getvalue()
        image.thumbnail((side := max(image.size) * 4 // 5, side), Image.Resampling.LANCZOS)
