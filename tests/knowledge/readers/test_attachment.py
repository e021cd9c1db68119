"""What a model gets of one file from a customer."""

import io
import random
import struct
import zlib

import pytest
from PIL import Image, ImageCms, PngImagePlugin
from reportlab.pdfgen.canvas import Canvas

from deskhand.knowledge.readers.attachment import extract
from deskhand.knowledge.readers.isolation import extract_in_child
from tests.support.documents import docx, pdf, png, saved, xlsx
from tests.support.office import archive
from tests.support.vision import SECRET, assert_is_clean, phone_photo


def read(data, name="file", content_type="application/octet-stream"):
    return extract(data, name, content_type)


def redrawn(image, format, **options):
    image.save(file := io.BytesIO(), format, **options)
    [result] = read(file.getvalue()).images
    return Image.open(io.BytesIO(result))


def is_near(pixel, colour):
    return all(abs(a - b) < 12 for a, b in zip(pixel, colour, strict=True))


@pytest.mark.parametrize(
    "format",
    ["JPEG", *(pytest.param(f, marks=pytest.mark.slow) for f in ("PNG", "WEBP", "AVIF", "TIFF"))],
)
def test_a_photo_is_turned_upright_and_scaled_down_and_loses_its_metadata(format):
    [image] = read(phone_photo(format)).images
    assert_is_clean(image)


def test_a_small_image_keeps_its_size_and_loses_its_texts_and_its_profile():
    texts = PngImagePlugin.PngInfo()
    texts.add_text("comment", SECRET)
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    image = redrawn(Image.new("RGB", (40, 30), "teal"), "PNG", pnginfo=texts, icc_profile=profile)
    assert image.size == (40, 30)
    assert [marker for marker, _ in image.applist] == ["APP0"]


@pytest.mark.parametrize(
    ("mode", "colour", "format", "options", "seen"),
    [
        ("RGBA", (0, 0, 0, 0), "PNG", {}, (255, 255, 255)),
        ("RGBA", (255, 0, 0, 128), "WEBP", {"lossless": True}, (255, 127, 127)),
        ("LA", (0, 0), "PNG", {}, (255, 255, 255)),
        ("P", 0, "GIF", {"transparency": 0}, (255, 255, 255)),
        ("1", 1, "BMP", {}, (255, 255, 255)),
        ("CMYK", (255, 0, 0, 0), "JPEG", {}, (0, 255, 255)),
        ("RGB", "red", "JPEG", {"icc_profile": b"broken"}, (255, 0, 0)),
        ("RGB", "red", "JPEG", {"exif": b"Exif\0\0II*\0\x08\0\0\0\xff\xffbroken"}, (255, 0, 0)),
    ],
)
@pytest.mark.filterwarnings("ignore:.*EXIF")
def test_colours_are_those_that_the_customer_sees(mode, colour, format, options, seen):
    image = redrawn(Image.new(mode, (16, 16), colour), format, **options)
    assert is_near(image.getpixel((8, 8)), seen)


def test_sixteen_bits_keep_their_shades():
    image = Image.new("I;16", (32, 16))
    image.putdata(([32_768] * 16 + [65_535] * 16) * 16)
    assert is_near(redrawn(image, "PNG").getpixel((4, 8)), (128, 128, 128))


def test_white_on_nothing_stays_visible():
    image = Image.new("RGBA", (32, 16))
    image.paste("white", (0, 0, 16, 16))
    assert is_near(redrawn(image, "PNG").getpixel((28, 8)), (0, 0, 0))


def test_an_animation_gives_its_first_frame_and_says_so():
    first, second = (Image.new("RGB", (16, 16), colour) for colour in ("red", "blue"))
    first.save(file := io.BytesIO(), "GIF", save_all=True, append_images=[second])
    found = read(file.getvalue())
    assert is_near(Image.open(io.BytesIO(found.images[0])).getpixel((8, 8)), (255, 0, 0))
    assert "first frame" in found.note


@pytest.mark.slow
def test_even_noise_stays_within_the_size_that_every_provider_takes():
    noise = Image.frombytes("RGB", (1600, 1600), random.Random(1).randbytes(3 * 1600 * 1600))
    [image] = read(saved(noise, "BMP")).images
    assert len(image) <= 300_000


def png_that_claims(width, height):
    data = png()
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


def locked_pdf():
    canvas = Canvas(file := io.BytesIO(), encrypt="password")
    canvas.drawString(60, 700, "Invoice")
    canvas.save()
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "make", "note"),
    [
        ("bomb.png", lambda: png_that_claims(60_000, 60_000), "too large"),
        ("half.jpg", lambda: phone_photo(size=(200, 200))[:-200], "damaged"),
        ("broken.pdf", lambda: b"%PDF-1.7\nnothing", "damaged"),
        ("locked.pdf", locked_pdf, "password"),
        ("empty.txt", lambda: b" \n", "no text"),
        ("app.html", lambda: b'<div id="root"></div><script src="app.js"></script>', "no text"),
        ("all.zip", lambda: archive({"a.txt": "Hello"}), "kind that cannot be read"),
        ("IMG_1.heic", lambda: b"\0\0\0\x18ftypheic\0\0\0\0mif1heic", "kind that cannot be read"),
    ],
)
def test_a_file_that_cannot_be_read_gives_only_the_reason(name, make, note):
    found = read(make(), name)
    assert (found.text, found.images) == ("", ())
    assert note in found.note


@pytest.mark.parametrize(
    ("name", "make", "text"),
    [
        ("a.pdf", lambda: pdf(["Invoice RE-2041"]), "Invoice RE-2041"),
        (
            "a.docx",
            lambda: docx("# Claim", "Lid", "## Cause", "Hail"),
            "# Claim\n\nLid\n\n## Cause\n\nHail",
        ),
        ("a.xlsx", lambda: xlsx([["Item", "Price"], ["Lamp", 12]]), "Lamp"),
        ("a.txt", lambda: "Größe 42".encode("utf-16"), "Größe 42"),
        ("app.log", lambda: b"ERROR E-4012", "ERROR E-4012"),
    ],
)
def test_a_document_gives_its_text(name, make, text):
    found = read(make(), name)
    assert text in found.text
    assert (found.is_cut, found.images, found.note) == (False, (), "")


def test_a_text_that_begins_like_an_image_is_a_text():
    assert read(b"BMW 320d, first registered in 2019", "car", "text/plain").text.startswith("BMW")


def test_a_long_document_is_cut_and_says_so():
    found = read(b"word " * 5_000, "long.txt")
    assert (len(found.text), found.is_cut) == (20_000, True)
    found = read(pdf([f"Chapter {'x' * number}" for number in range(1, 41)]))
    assert "40 pages, and only the first 30" in found.note
    assert "x" * 30 in found.text
    assert "x" * 31 not in found.text


def test_a_scans_first_pages_become_images():
    page = Image.new("RGB", (60, 80), "red")
    page.save(file := io.BytesIO(), "PDF", save_all=True, append_images=[page] * 3)
    found = read(file.getvalue())
    assert (found.text, len(found.images)) == ("", 3)
    assert is_near(Image.open(io.BytesIO(found.images[0])).getpixel((500, 500)), (255, 0, 0))
    assert "no text on pages 1, 2, 3, 4: probably a scan" in found.note


async def test_a_reader_that_takes_too_long_is_ended():
    found = await extract_in_child(png(), "a.png", "image/png", seconds=0.001)
    assert "too large" in found.note
