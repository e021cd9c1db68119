import io
import struct
import zlib

import pytest
from PIL import Image

from deskhand.base.files import File
from deskhand.channels.meta.images import is_convertible, to_jpeg_or_png
from tests.channels.whatsapp.fake import WhatsApp
from tests.support.scripted import call, calls, says
from tests.support.server import eventually

WHITE, GREY, RED = (255, 255, 255), (128, 128, 128), (255, 0, 0)


def saved(image, kind="PNG", **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def filled(mode, colour):
    return Image.new(mode, (8, 4), colour)


def red_in_16_bits():
    """Pillow cannot write this kind of PNG."""
    rows = (b"\0" + b"\xff\xff\0\0\0\0" * 8) * 4
    header = struct.pack(">IIBBBBB", 8, 4, 16, 2, 0, 0, 0)
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(rows), b"IEND")
    framed = (struct.pack(f">I{len(c)}sI", len(c) - 4, c, zlib.crc32(c)) for c in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


# Each with the format and the colour in which it must arrive.
IMAGES = {
    "palette": (saved(filled("P", RED)), "PNG", RED),
    "transparent": (saved(filled("P", RED), transparency=0), "PNG", WHITE),
    "monochrome": (saved(filled("1", 1)), "PNG", WHITE),
    "grey": (saved(filled("L", 128)), "PNG", GREY),
    "veiled": (saved(filled("LA", (0, 0))), "PNG", WHITE),
    "scan": (saved(filled("I;16", 128 * 257)), "PNG", GREY),
    "deep": (red_in_16_bits(), "PNG", RED),
    "print": (saved(filled("CMYK", (0, 255, 255, 0)), "JPEG"), "JPEG", RED),
    "newspaper": (saved(filled("L", 128), "JPEG"), "JPEG", GREY),
    "web": (saved(filled("RGB", GREY), "WEBP", lossless=True), "JPEG", GREY),
}


def test_an_avif_image_is_converted_too():
    file = File(saved(filled("RGB", GREY), "AVIF"), "image/avif", "lamp.avif")
    assert is_convertible(file)
    assert to_jpeg_or_png(file, 5_000_000, only_rgb=True).name == "lamp.jpg"


@pytest.fixture
def platform():
    with WhatsApp() as entered:
        yield entered


@pytest.fixture
def server_settings(platform):
    return {"allow_hosts": platform.host}


@pytest.mark.full
def test_every_kind_of_image_arrives_as_8_bit_rgb_and_looks_the_same(
    platform, server, admin, model
):
    platform.create_channel(server, admin.create("/assistants", name="Ada")["id"])
    for name, (content, kind, _) in IMAGES.items():
        upload = {"file": (f"{name}.{'webp' if name == 'web' else kind.lower()}", content)}
        admin.post("/knowledge", data={"description": name}, files=upload).raise_for_status()
    eventually(lambda: {each["status"] for each in admin.items("/knowledge")} == {"ready"})

    for number, (name, (_, kind, colour)) in enumerate(IMAGES.items(), 1):
        model.will(calls(call("sendImage", {"query": name})), says("There."))
        platform.say("Show me")
        eventually(lambda number=number: len(platform.shown()) == 2 * number)

        image = Image.open(io.BytesIO(platform.shown()[-2].images[0]))
        assert (image.format, image.mode, image.size) == (kind, "RGB", (8, 4)), name
        assert image.getpixel((0, 0)) == pytest.approx(colour, abs=2), name
